"""One turn, from the moment that its question is stored."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from workbench.answer import chat_context
from workbench.answer.asking import answer_from
from workbench.answer.chat_history import ChatTurn, Conversation, Status
from workbench.answer.citations import check_citations
from workbench.answer.grounds import store_of
from workbench.answer.personas import Personas
from workbench.answer.result import Answer
from workbench.engine import engine_of
from workbench.errors import ModelError, UnknownIdError, WorkbenchError
from workbench.ingest.extracted_memories import Keeper, Tally
from workbench.ingest.extraction_checks import checked, holds
from workbench.ingest.model_extractor import ModelExtractor, require_allowed
from workbench.llm.calls import FailedCallError, blank_calls
from workbench.llm.templates import Prompts
from workbench.recall.trace import Trace
from workbench.safety.controls import stored_firewall
from workbench.safety.firewall import without_secrets
from workbench.text.words import key_of

if TYPE_CHECKING:
    from workbench.answer.chat import Chat


class StoppedError(ModelError):
    """`Chat.stop` or the kill switch ended the turn."""


class PendingTurn:
    """`trace` shows what the model is about to see. `finish` may run in another thread.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
    >>> turn = memory.chat(lambda prompt: "On Fridays [1].").begin("When is the kiln fired?")
    >>> turn.trace.ids, turn.finish().text
    (['kiln'], 'On Fridays [1].')
    >>> memory.chat().begin("Who fires the kiln?").stop()
    """

    def __init__(
        self,
        chat: "Chat",
        conversation: Conversation,
        turn_id: str,
        text: str,
        trace: Trace,
        window: list[ChatTurn],
    ) -> None:
        self.id, self.trace, self.is_over = turn_id, trace, False
        self._chat, self._conversation, self._text, self._window = chat, conversation, text, window
        self._memory, self._store = trace.memory, store_of(trace)
        self._pieces: list[str] = []
        self._lock = threading.RLock()
        self._has_reply = False

    def finish(self, on_text: Callable[[str], object] | None = None) -> Answer:
        """Answer, store, learn and extract. If it raises, the history says so too."""

        def pass_on(piece: str) -> None:
            self._require_running()
            self._pieces.append(piece)
            try:
                if on_text:
                    on_text(piece)
            except BaseException:
                self._break_off("stopped", None)
                raise

        try:
            self._require_running()
            answer = self._answer(pass_on)
            with self._lock:
                self._require_running()
                self._keep(answer)
            if answer.blocked is None and self._chat.extractor:
                self._extract(self._chat.extractor)
            return answer
        except BaseException as error:
            is_failure = isinstance(error, Exception) and not isinstance(error, StoppedError)
            # The store may be what failed, and the first error is the one to show.
            with suppress(WorkbenchError):
                self._break_off("failed" if is_failure else "stopped", error)
            raise
        finally:
            self.is_over = True
            with suppress(WorkbenchError):
                if not self._conversation.has(self.id):  # Cleared while the model wrote.
                    blank_calls([self.id], self._store.identity)

    def stop(self) -> None:
        """Ends the turn at once. The model's call ends when it next writes."""
        with self._lock:
            if not self.is_over:
                self.is_over = True
                self._break_off("stopped", None)
                self._store.log("stop", {}, self.trace.ids)

    def __repr__(self) -> str:
        return f"PendingTurn({self._text!r}, {'over' if self.is_over else 'not over'})"

    def _require_running(self, _: str = "") -> None:
        if self.is_over:
            raise StoppedError("The turn was stopped. Send the message again to have an answer.")

    def _answer(self, on_text: Callable[[str], None]) -> Answer:
        chat, personas = self._chat, Personas(self._store)
        sides = {"char": personas.active("ai"), "user": personas.active("user")}
        values = {name: str(persona) for name, persona in sides.items() if persona}
        values["chat.history"] = chat_context.transcript(self._window) or "(none yet)"
        is_gated = chat.llm is None or chat_context.needs_evidence(self._text, self._window)
        return answer_from(
            self.trace,
            llm=chat.llm,
            prompt=chat.prompt,
            values=values,
            # The prompt also holds this turn and those before it, so erasing them must reach it.
            drew_on=[self.id, *(i for turn in self._window for i in (turn.id, *turn.drew_on))],
            min_support=chat.min_support if is_gated else 0,
            judge=chat.judge,
            on_text=on_text,
            event="chat",
        )

    def _keep(self, answer: Answer) -> None:
        text, trace = without_secrets(answer.text), answer.trace
        sentences = answer.sentences
        if text != answer.text:
            sentences = tuple(check_citations(text, trace.passages, self._text, trace.outcome))
        about: dict[str, Any] = {
            "status": answer.status,
            "reason": answer.reason,
            "model": answer.model,
            "blocked_at": answer.blocked and (trace.blocked_at or "answer"),
            "sentences": [
                {"span": s.span, "status": s.status, "reason": s.reason}
                | {
                    "citations": [
                        asdict(c) | {"quote": without_secrets(c.quote)} for c in s.citations
                    ]
                }
                for s in sentences
            ],
        }
        drew_on = [*trace.ids, *chat_context.echoed(answer, self._window)]
        self._conversation.reply(self.id, text, about, drew_on)
        self.trace, self._has_reply = trace, True
        if self._chat.learn and not answer.abstained:
            useful = [c.id for c in answer.citations if c.id and c.supported]
            with suppress(UnknownIdError):  # Forgotten a moment ago.
                self._memory.learn(trace, useful=useful or None)

    def _break_off(self, status: Status, error: BaseException | None) -> None:
        with self._lock:
            if self._has_reply:
                return
            self._has_reply = True
            reason = without_secrets(str(error)) if status == "failed" else None
            earlier = [i for turn in self._window if self._pieces for i in turn.drew_on]
            text, about = (
                without_secrets("".join(self._pieces)),
                {"status": status, "reason": reason},
            )
            self._conversation.reply(self.id, text, about, [*self.trace.ids, *earlier])

    def _extract(self, extractor: ModelExtractor) -> None:
        """From what the user stated, and nothing else. A failure here does not cost the answer."""
        said, tally, made = chat_context.statements_in(self._text), Tally(), []
        if not said:
            return
        with self._store.read() as reader:
            # Masked only as it is stored, a word would live on among the names and the metadata.
            said = stored_firewall(reader).inspect(said, "ingest").text
        try:
            local_only = require_allowed(self._store, extractor.llm)
            prompt = extractor.prompt_for(said, Prompts(self._store)["extraction"], [self.id])
            data = extractor.ask(
                prompt,
                local_only=local_only,
                owner=self._store.identity,
                on_text=self._require_running,
            )
            finds = checked(data, said, extractor.limits)
            with self._lock:
                self._require_running()
                keeper = Keeper(
                    self._store, engine_of(self._memory).embedding, extractor.llm.name, tally
                )
                made = keeper.keep(finds)
            texts = [r.text for r in finds.relations] + [fact.text for fact in finds.memories]
            held = key_of(" ".join(texts))
            tally.entities = sum(holds(held, entity.name) for entity in finds.entities)
            finds.dropped["a name with nothing said of it"] = len(finds.entities) - tally.entities
            tally.dropped += finds.dropped
        except StoppedError as error:
            tally.fail("stopped", error)
        except WorkbenchError as error:
            tally.fail(error.call.status if isinstance(error, FailedCallError) else "error", error)
        for call in extractor.llm.calls:
            if self.id in call.node_ids:
                call.node_ids += tuple(made)
        self._conversation.note_extraction(self.id, made, tally.lines())
        counts = {"added": len(tally.added), "updated": len(tally.updated), "failed": tally.failed}
        self._store.log("extract", {"model": extractor.llm.name, **counts}, made)
