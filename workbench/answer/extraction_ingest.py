"""The model extractor in an ingest. It reads passages once they are stored and screened."""

import json
import warnings
from collections import Counter, deque
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.answer.extraction_asking import Asking, Response
from workbench.answer.extraction_asking import require_allowed as require_allowed
from workbench.answer.extraction_finds import Finds, checked
from workbench.answer.extraction_storing import Keeper, Tally, drop_superseded
from workbench.errors import ModelError, WorkbenchWarning
from workbench.graph import ids
from workbench.graph.logs import Message
from workbench.graph.records import Name, Node
from workbench.graph.where import Where
from workbench.ingest.embedding import Embedding
from workbench.ingest.progress import Progress
from workbench.llm.calls import FailedCallError
from workbench.llm.prompt import Prompt
from workbench.llm.templates import Prompts
from workbench.parallel.workers import Workers
from workbench.safety.controls import TRUST, stored_firewall
from workbench.safety.rules import Verdict
from workbench.store.tables import MESSAGES, NODES, SCREENINGS
from workbench.store.workspace import Workspace

if TYPE_CHECKING:
    from workbench.answer.extraction import ModelExtractor

# Replies are kept as messages that drew on their passage, so whatever removes it blanks them.
_CACHE = f"{ids.PREFIX}extraction"
# These say something of one passage. Any other failure will probably meet the next one too.
_BAD_REPLIES = ("not_json", "wrong_shape", "cut_off", "empty", "only_thinking", "too_long")
_MOST_ERRORS_IN_A_ROW = 3


class IngestReading:
    def __init__(
        self,
        extractor: "ModelExtractor",
        workspace: Workspace,
        embedding: Embedding,
        workers: Workers,
    ) -> None:
        self._asking = Asking(extractor, workspace, workers)
        self._is_parallel = workers.is_parallel
        self.tally = Tally()
        self._extractor, self._workspace = extractor, workspace
        self._keeper = Keeper(workspace, embedding, extractor.llm.name, self.tally)
        self._template = Prompts(workspace)["extraction"]
        self._errors_in_a_row = 0
        with workspace.write() as writer:
            self._distrusted = Where({"source": list(writer.preference(TRUST))})
            self._firewall = stored_firewall(writer)
            self._replies: dict[str, str] = {}
            for message in writer.select(MESSAGES, conversation=_CACHE).values():
                if message.drew_on:
                    # The hash is in the metadata and not in the id, since blanking leaves the id.
                    self._replies[message.metadata.get("asked", "")] = message.id
                else:
                    writer.delete(MESSAGES, message.id)

    def known_names(self, passage: Node) -> list[Name]:
        reply = self._cached(self._prompt(passage))
        return _names(self._checked(json.loads(reply.text), passage)) if reply else []

    def finish(self, node_ids: Sequence[str], progress: Progress) -> list[str]:
        tally, stops = self.tally, []
        # Only the calls overlap. What they find is stored in order, since it builds on the rest.
        ahead = self._asked_ahead(node_ids if self._is_parallel else ())
        with closing(ahead), progress("Extracting", len(node_ids), "passage") as advance:
            for done, node_id in enumerate(node_ids):
                try:
                    self._read(node_id, next(ahead, {}))
                except ModelError as error:
                    tally.skipped["after the stop"] = len(node_ids) - done
                    stops.append(f"Extraction stopped. {error} Ingest again to resume.")
                    break
                advance(1)
        model = self._extractor.llm.name
        if tally.read + tally.cached and not tally.entities:
            stops.append(f"{model} found no entity in any passage. Try a stronger model.")
        counts = {"read": tally.read, "cached": tally.cached, "failed": tally.failed.total()}
        self._workspace.log("extract", {"model": model, **counts})
        opening = f"{model}: passages {', '.join(f'{n} {what}' for what, n in counts.items())}."
        notes = [opening, *tally.lines(), *stops]
        if stops or tally.failed:
            warnings.warn(" ".join(notes), WorkbenchWarning, stacklevel=4)
        return notes

    def _asked_ahead(self, node_ids: Sequence[str]) -> Generator[dict[str, Response], None, None]:
        """For each passage, what workers got for it, under the hash of the prompt as it was."""
        hashes: deque[str] = deque()
        seen: set[str] = set()

        def unanswered(node_id: str) -> Prompt | None:
            passage = self._readable(node_id, Counter())
            prompt = self._prompt(passage) if passage else None
            hashes.append(self._hash(prompt) if prompt else "")
            if prompt is None or hashes[-1] in seen or self._cached(prompt):
                return None
            seen.add(hashes[-1])
            return prompt

        with closing(self._asking.responses(map(unanswered, node_ids))) as responses:
            for response in responses:
                yield {hashes.popleft(): response}

    def _readable(self, node_id: str, skipped: Counter[str]) -> Node | None:
        with self._workspace.read() as reader:
            found, screening = reader.find(NODES, node_id), reader.find(SCREENINGS, node_id)
        if found is None or not found[1].text.strip() or found[1].origin in ("model", "learned"):
            return None
        state = screening and screening[1].state
        if state == "quarantined":
            skipped["quarantined"] += 1
            return None
        if state != "released" and self._verdict(found[1]).action == "block":
            skipped["blocked by the firewall"] += 1
            return None
        return found[1]

    def _read(self, node_id: str, ahead: Mapping[str, Response]) -> None:
        if (passage := self._readable(node_id, self.tally.skipped)) is None:
            return
        prompt = self._prompt(passage)
        reply = self._cached(prompt)
        data = json.loads(reply.text) if reply else self._ask(prompt, ahead)
        if data is None:
            return
        finds = self._checked(data, passage)
        if not self._remember(passage, prompt, data, _names(finds)):
            self.tally.skipped["changed meanwhile"] += 1
            return
        self.tally.cached += reply is not None
        self.tally.read += reply is None
        self.tally.entities += len(finds.entities)
        self.tally.dropped += finds.dropped
        if self._distrusted(passage):
            # Under the model's name they would escape the cap on their source.
            lost = len(finds.relations) + len(finds.memories)
            self.tally.dropped += Counter({"from a distrusted source": lost})
            finds = Finds()
        drop_superseded(self._workspace, passage.id, self._keeper.keep(finds, passage))

    def _ask(self, prompt: Prompt, ahead: Mapping[str, Response]) -> dict[str, Any] | None:
        if self._errors_in_a_row == _MOST_ERRORS_IN_A_ROW:
            raise ModelError(f"{_MOST_ERRORS_IN_A_ROW} calls in a row failed.")
        data, _ = ahead.get(self._hash(prompt)) or next(self._asking.responses([prompt]))
        if isinstance(data, FailedCallError):
            self.tally.fail(data.call.status, data)
            is_bad_reply = data.call.status in _BAD_REPLIES
            self._errors_in_a_row = 0 if is_bad_reply else self._errors_in_a_row + 1
            return None
        self._errors_in_a_row = 0
        return data

    def _remember(
        self, passage: Node, prompt: Prompt, data: dict[str, Any], names: list[Name]
    ) -> bool:
        """Store the reply and the names, unless the passage has changed or gone since."""
        reply, asked = self._cached(prompt), self._hash(prompt)
        named = replace(passage, names=tuple(dict.fromkeys((*passage.names, *names))))
        if reply and passage.id in reply.drew_on and named == passage:
            return True
        with self._workspace.write() as writer:
            found = writer.find(NODES, passage.id)
            if found is None or found[1] != passage:
                return False
            writer.put_node(named, writer.vectors_of(found[0]))
            reply = reply or Message(
                id=ids.generated("extraction", writer.now, writer.last_key(MESSAGES)),
                kind="extraction",
                origin="model",
                conversation=_CACHE,
                role="assistant",
                text=json.dumps(data),
                at=writer.now,
                metadata={"asked": asked},
            )
            drew_on = tuple(dict.fromkeys((*reply.drew_on, passage.id)))
            writer.put(MESSAGES, replace(reply, drew_on=drew_on))
        self._replies[asked] = reply.id
        return True

    def _cached(self, prompt: Prompt) -> Message | None:
        with self._workspace.read() as reader:
            found = reader.find(MESSAGES, self._replies.get(self._hash(prompt), ""))
        return found[1] if found and found[1].drew_on else None

    def _prompt(self, passage: Node) -> Prompt:
        return self._extractor.prompt_for(self._shown(passage), self._template, [passage.id])

    def _hash(self, prompt: Prompt) -> str:
        return ids.generated("prompt", self._extractor.llm.name, prompt.text)

    def _checked(self, data: dict[str, Any], passage: Node) -> Finds:
        return checked(data, self._shown(passage), self._extractor.limits)

    def _shown(self, passage: Node) -> str:
        return self._verdict(passage).text

    def _verdict(self, passage: Node) -> Verdict:
        """A model reads it, so it is masked or blocked as it would be in a context."""
        return self._firewall.inspect(f"{passage.heading}\n{passage.text}".strip(), "context")


def _names(finds: Finds) -> list[Name]:
    known = {entity.name: entity.kind for entity in finds.entities}
    ends = {end: "" for relation in finds.relations for end in (relation.source, relation.target)}
    return sorted(Name(*name) for name in (ends | known).items())
