"""A conversation with a memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Protocol

from workbench import checks
from workbench.answer import chat_context
from workbench.answer.asking import Model
from workbench.answer.chat_history import ChatTurn, Conversation
from workbench.answer.chat_transcript import as_html, as_text
from workbench.answer.chat_turn import PendingTurn
from workbench.answer.grounds import with_limits
from workbench.answer.result import Answer
from workbench.answer.support import JudgeSpec
from workbench.engine import HasEngine, engine_of
from workbench.errors import InvalidInputError, UnknownIdError, WorkbenchError
from workbench.graph import ids
from workbench.graph.where import Where, WhereSpec
from workbench.hiding import hides
from workbench.ingest.model_extractor import ModelExtractor
from workbench.llm.model import llm_for
from workbench.llm.templates import Prompts, template_for
from workbench.recall.trace import Trace
from workbench.safety.firewall import without_secrets
from workbench.settings import Settings, resolve

TURNS_SHOWN = 50
_LONGEST_MESSAGE = 20_000


class Recalling(HasEngine, Protocol):
    """What a chat needs of a `Memory`."""

    settings: Settings

    def recall(self, query: str, *, where: WhereSpec | None, settings: Settings) -> Trace: ...

    def learn(self, trace: Trace, *, useful: list[str] | None) -> object: ...


@hides("has_trace title watchers")
class Chat:
    """Made by `memory.chat()`; docs/answers.md explains the arguments. It displays as a panel.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> _ = memory.add("The kiln is fired on Fridays.")
    >>> chat = memory.chat(lambda prompt: "It is fired on Fridays [1].")
    >>> chat.send("When is the kiln fired?").text
    'It is fired on Fridays [1].'
    >>> [turn.status for turn in memory.chat().history]
    ['answered']
    >>> chat.trace_of(chat.latest(1)[0]).query
    'When is the kiln fired?'
    >>> turn = chat.begin("Who fires the kiln?")
    >>> chat.stop()
    >>> chat.clear(), chat.history
    (True, [])
    """

    def __init__(
        self,
        memory: Recalling,
        llm: Model | None = None,
        *,
        conversation: str = "default",
        extract: bool | ModelExtractor = False,
        window: int = 6,
        window_tokens: int = 1_000,
        learn: bool = True,
        prompt: str = "chat",
        min_support: float | None = None,
        judge: JudgeSpec = None,
        where: WhereSpec | None = None,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> None:
        self.memory: Any = memory
        self._memory, self._engine = memory, engine_of(memory)
        self.llm = None if llm is None else llm_for(llm)
        self.conversation = checks.label("conversation", conversation)
        if self.conversation.startswith(ids.PREFIX):
            raise InvalidInputError(
                f"Names that start with {ids.PREFIX!r} are reserved. Change it."
            )
        self.extractor = self._extractor_for(extract)
        self.window = checks.whole_number("window", window, 0, 1_000)
        self.window_tokens = checks.whole_number("window_tokens", window_tokens, 0)
        self.learn = checks.flag("learn", learn)
        template_for(prompt, Prompts(self._engine.store))
        self.prompt, self.judge = prompt, judge
        self.where = None if where is None else Where(where).spec
        self.min_support = (
            None if min_support is None else checks.number("min_support", min_support)
        )
        self.settings = resolve(memory.settings, settings, overrides)
        self._stored = Conversation(self._engine.store, self.conversation)
        self._recent: OrderedDict[str, PendingTurn] = OrderedDict()
        self._lock = threading.Lock()
        self.watchers: list[Callable[[], object]] = []

    @property
    def history(self) -> list[ChatTurn]:
        """Every turn, oldest first."""
        return self._stored.turns()

    def latest(self, count: int) -> list[ChatTurn]:
        """The end of the history, without reading the rest."""
        return self._stored.turns(checks.whole_number("count", count, 0, 2**31))

    def send(self, text: str, on_text: Callable[[str], object] | None = None) -> Answer:
        """Take a turn. `on_text` gets the reply piece by piece, and stops the turn by raising."""
        checks.listener(on_text)
        try:
            return self.begin(text).finish(on_text)
        finally:
            self._tell_watchers()

    def begin(self, text: str) -> PendingTurn:
        """Store the question, and recall. No model sees anything before the result's `finish()`."""
        said = checks.label("The message", checks.text("The message", text)).strip()
        if len(said) > _LONGEST_MESSAGE:
            raise InvalidInputError(
                f"The message is over {_LONGEST_MESSAGE:,} characters. Ingest a text this long, "
                "and then ask about it."
            )
        with self._lock:
            if self.pending:
                raise InvalidInputError("The last turn is not over. Wait for it, or stop() it.")
            turns = self.latest(max(1, self.window))
            with self._engine.index.current() as index:
                verdict = index.guards.firewall.inspect(said, "query")
                safe = without_secrets(verdict.text)
                # A mask may cover the very words that another rule blocks.
                is_blocked = verdict.action == "block" and self.settings.use_firewall
                said = said if is_blocked else verdict.text
                turns = chat_context.usable(index, turns, use_firewall=self.settings.use_firewall)
                subject = chat_context.subject_for(index, safe, turns[-1]) if turns else ()
            turn_id = self._stored.ask(safe, subject, turns[-1].drew_on if subject else ())
            try:
                trace = self._recall(said, subject)
            except WorkbenchError as error:
                about = {"status": "failed", "reason": without_secrets(str(error))}
                self._stored.reply(turn_id, "", about, ())
                raise
            window = chat_context.within(turns, self.window_tokens) if self.window else []
            turn = PendingTurn(self, self._stored, turn_id, safe, trace, window)
            self._recent[turn_id] = turn
            while len(self._recent) > TURNS_SHOWN:
                self._recent.popitem(last=False)
            return turn

    @property
    def pending(self) -> PendingTurn | None:
        """The turn that is not over yet, if any."""
        return next((turn for turn in list(self._recent.values()) if not turn.is_over), None)

    def stop(self) -> None:
        """End the pending turn, from any thread. What has been written of its reply is kept."""
        if turn := self.pending:
            turn.stop()

    def trace_of(self, turn: ChatTurn) -> Trace:
        """As it ran, for this object's latest turns; for any other, as it would run now."""
        if turn.status == "removed":
            raise UnknownIdError("This turn drew on a passage that is gone, so it has no trace.")
        recent = self._recent.get(turn.id)
        return recent.trace if recent else self._recall(turn.question, turn.subject)

    def has_trace(self, turn: ChatTurn) -> bool:
        """Whether `trace_of` gives the trace as it ran."""
        return turn.id in self._recent

    def clear(self) -> bool:
        """Erase the conversation as `forget` would, and with its result. Memories stay."""
        self.stop()
        self._recent.clear()
        self._stored.erase()
        self._tell_watchers()
        return self._engine.finish_forgetting()

    def __repr__(self) -> str:
        return as_text(self.title, self.latest(TURNS_SHOWN))

    def _repr_html_(self) -> str:
        return as_html(self.title, self.latest(TURNS_SHOWN))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from workbench.widgets.chat import ChatPanel

        return ChatPanel(self)._repr_mimebundle_(**options)

    @property
    def title(self) -> str:
        return f"Chat {self.conversation!r}, with {self.llm.name if self.llm else 'no model'}"

    def _tell_watchers(self) -> None:
        """Panels listen, so that they show what is done from Python."""
        for watcher in list(self.watchers):
            watcher()

    def _recall(self, text: str, subject: tuple[str, ...]) -> Trace:
        query = chat_context.query_of(text, subject)
        return self._memory.recall(query, where=self.where, settings=with_limits(self.settings))

    def _extractor_for(self, extract: bool | ModelExtractor) -> ModelExtractor | None:
        if isinstance(extract, ModelExtractor):
            return extract
        if not isinstance(extract, bool):
            raise InvalidInputError(
                f"extract must be True, False or a ModelExtractor; got {type(extract).__name__}."
            )
        if extract and self.llm is None:
            raise InvalidInputError("extract=True needs a model. Give llm=, or a ModelExtractor.")
        return ModelExtractor(self.llm) if extract and self.llm else None
