"""The record of each call to a model."""

import threading
import weakref
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from workbench.errors import ModelError

_COLUMNS: dict[str, Any] = {
    "purpose": pl.String,
    "model": pl.String,
    "status": pl.String,
    "sent": pl.String,
    "reply": pl.String,
    "prompt_tokens": pl.Int64,
    "reply_tokens": pl.Int64,
    "tokens_estimated": pl.Boolean,
    "seconds": pl.Float64,
    "retries": pl.Int64,
    "repairs": pl.List(pl.String),
    "error": pl.String,
}

# A view reads a log while another thread's call ends.
_LOCK = threading.RLock()
_LOGS: weakref.WeakSet["CallLog"] = weakref.WeakSet()


@dataclass
class Call:
    """One call. `sent` is the prompt after redaction; docs/models.md lists the statuses.

    >>> import workbench as wb
    >>> call = wb.LLM(lambda prompt: "Hi.").complete("Hello").call
    >>> call.status, call.reply
    ('ok', 'Hi.')
    """

    purpose: str
    model: str
    status: str = "running"
    sent: str = field(default="", repr=False)
    reply: str = field(default="", repr=False)
    prompt_tokens: int = 0
    reply_tokens: int = 0
    tokens_estimated: bool = False
    seconds: float = field(default=0.0, repr=False)
    retries: int = 0
    repairs: tuple[str, ...] = ()
    error: str | None = None
    node_ids: tuple[str, ...] = field(default=(), repr=False)
    _is_blanked: bool = field(default=False, repr=False)
    # The workspace that `node_ids` are of. A prompt that the user wrote does not say.
    _owner: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Reply:
    """What a model said. `data` is the validated JSON, if the prompt had a schema.

    >>> import workbench as wb
    >>> reply = wb.LLM(lambda prompt: "Hi.").complete("Hello")
    >>> reply.text, reply.cut_off
    ('Hi.', False)
    """

    text: str
    data: Any
    call: Call = field(repr=False)

    @property
    def cut_off(self) -> bool:
        """Whether the model was stopped before it had finished."""
        return self.call.status == "cut_off"

    @property
    def prompt_tokens(self) -> int:
        """The size of the prompt; an estimate if `call.tokens_estimated`."""
        return self.call.prompt_tokens

    @property
    def reply_tokens(self) -> int:
        """The size of the reply; an estimate if `call.tokens_estimated`."""
        return self.call.reply_tokens

    @property
    def seconds(self) -> float:
        """How long the call took."""
        return self.call.seconds

    def __str__(self) -> str:
        return self.text


class FailedCallError(ModelError):
    """A call gave no usable reply. `call.status` says which way it failed."""

    call: Call


class CallLog:
    """The latest calls, oldest first. It lives in RAM only, and is empty when unpickled.

    >>> import workbench as wb
    >>> llm = wb.LLM(lambda prompt: "Hi.")
    >>> _ = llm.complete("Hello")
    >>> llm.calls, llm.calls[-1].reply
    (CallLog({'ok': 1}), 'Hi.')
    """

    def __init__(self, keep: int) -> None:
        self._calls: deque[Call] = deque(maxlen=keep)
        self._running: list[Call] = []
        self._counts: Counter[str] = Counter()
        with _LOCK:
            _LOGS.add(self)

    @property
    def counts(self) -> dict[str, int]:
        """Status → number of calls, including those that the log no longer holds."""
        with _LOCK:
            return dict(self._counts)

    @property
    def table(self) -> pl.DataFrame:
        """A row for each call that the log holds."""
        calls = list(self)
        columns = {name: [getattr(call, name) for call in calls] for name in _COLUMNS}
        columns["repairs"] = [list(call.repairs) for call in calls]
        return pl.DataFrame(columns, schema=pl.Schema(_COLUMNS))

    def __iter__(self) -> Iterator[Call]:
        with _LOCK:
            return iter(list(self._calls))

    def __len__(self) -> int:
        return len(self._calls)

    def __getitem__(self, position: int) -> Call:
        return list(self)[position]

    def __reduce__(self) -> tuple[Any, ...]:
        return CallLog, (self._calls.maxlen,)

    def __repr__(self) -> str:
        return f"CallLog({self.counts})"


def begin_call(
    log: CallLog, purpose: str, model: str, node_ids: tuple[str, ...], owner: str | None
) -> Call:
    call = Call(purpose, model, node_ids=node_ids, _owner=owner)
    with _LOCK:
        log._running.append(call)
    return call


def end_calls(log: CallLog, calls: Iterable[Call]) -> None:
    """Those that were begun in this log, or that a worker made."""
    with _LOCK:
        for call in calls:
            log._running = [other for other in log._running if other is not call]
            if call._is_blanked:  # Its passage was forgotten while the model wrote.
                blank(call)
            log._calls.append(call)
            log._counts[call.status] += 1


def blank(call: Call) -> None:
    call._is_blanked = True
    call.sent = call.reply = ""
    call.error = call.error and ""


def is_blanked(call: Call) -> bool:
    return call._is_blanked


def blank_calls(node_ids: Iterable[str], owner: str, is_fork: bool = False) -> None:
    """Erase the texts of the calls that drew on any of these nodes of a workspace.

    In every log of this process, since a model may outlive the memory that it was used with.
    A prompt that the user wrote has no owner. A fork spares it, as the original has that text too.
    """
    gone, owners = set(node_ids), [owner] if is_fork else [owner, None]
    with _LOCK:
        for call in (call for log in _LOGS for call in (*log._calls, *log._running)):
            if call._owner in owners and not gone.isdisjoint(call.node_ids):
                blank(call)
