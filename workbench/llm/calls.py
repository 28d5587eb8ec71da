"""The record of each call to a model."""

import threading
import weakref
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from workbench.errors import ModelError
from workbench.hiding import hides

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
_LOGS: "weakref.WeakSet[CallLog]" = weakref.WeakSet()


@hides("blank is_blanked owner")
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
    is_blanked: bool = field(default=False, repr=False)
    # The workspace that `node_ids` are of. A prompt that the user wrote does not say.
    owner: str | None = field(default=None, repr=False)

    def blank(self) -> None:
        self.is_blanked = True
        self.sent = self.reply = ""
        self.error = self.error and ""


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


@hides("adopt begin blank end")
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

    def begin(self, call: Call) -> None:
        with _LOCK:
            self._running.append(call)

    def end(self, call: Call) -> None:
        with _LOCK:
            self._running = [other for other in self._running if other is not call]
            if call.is_blanked:  # Its passage was forgotten while the model wrote.
                call.blank()
            self._calls.append(call)
            self._counts[call.status] += 1

    def adopt(self, calls: Iterable[Call]) -> None:
        """Calls that a worker made."""
        for call in calls:
            self.end(call)

    def blank(self, node_ids: Iterable[str], owners: Collection[str | None]) -> None:
        """Erase the texts of the calls that drew on any of these nodes of a workspace."""
        gone = set(node_ids)
        with _LOCK:
            for call in (*self._calls, *self._running):
                if call.owner in owners and not gone.isdisjoint(call.node_ids):
                    call.blank()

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


def blank_calls(node_ids: Iterable[str], owner: str, is_fork: bool = False) -> None:
    """In every log of this process, since a model may outlive the memory that it was used with.

    A prompt that the user wrote has no owner. A fork spares it, as the original has that text too.
    """
    gone = set(node_ids)
    with _LOCK:
        for log in _LOGS:
            log.blank(gone, [owner] if is_fork else [owner, None])
