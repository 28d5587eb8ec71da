"""The model extractor in an ingest. It reads passages once they are stored and screened."""

import json
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.answer.extraction_finds import Finds, checked
from workbench.answer.extraction_storing import Keeper, Tally, drop_superseded
from workbench.answer.prompts import Prompts
from workbench.errors import ModelError, WorkbenchWarning
from workbench.graph import ids
from workbench.graph.records import Name, Node
from workbench.graph.safety import Message
from workbench.index.guards import FIREWALL, SWITCHES, TRUST, firewall_from
from workbench.ingest.embedding import Embedding
from workbench.ingest.progress import Progress
from workbench.llm.calls import FailedCallError
from workbench.llm.model import LLM, llm_for
from workbench.llm.prompt import Prompt
from workbench.recall.where import Where
from workbench.store import audit
from workbench.store.rows import MESSAGES, NODES, SCREENINGS
from workbench.store.workspace import Workspace

if TYPE_CHECKING:
    from workbench.answer.extraction import ModelExtractor

# Replies are kept as messages that drew on their passage, so whatever removes it blanks them.
_CACHE = f"{ids.PREFIX}extraction"
# These say something of one passage. Any other failure will probably meet the next one too.
_BAD_REPLIES = ("not_json", "wrong_shape", "cut_off", "empty", "only_thinking", "too_long")
_MOST_ERRORS_IN_A_ROW = 3


def require_allowed(workspace: Workspace, llm: LLM) -> bool:
    """Raises if the model may not be called now. Gives `local_only`."""
    with workspace.read() as reader:
        switches = reader.preference(SWITCHES)
    if (reason := switches.get("halted")) is not None:
        raise ModelError(f"The kill switch is on ({reason}). memory.resume() turns it off.")
    llm_for(llm, local_only=bool(switches.get("local_only")))
    return bool(switches.get("local_only"))


class IngestReading:
    def __init__(
        self, extractor: "ModelExtractor", workspace: Workspace, embedding: Embedding
    ) -> None:
        require_allowed(workspace, extractor.llm)
        self.tally = Tally()
        self._extractor, self._workspace = extractor, workspace
        self._keeper = Keeper(workspace, embedding, extractor.llm.name, self.tally)
        self._template = Prompts(workspace)["extraction"]
        self._errors_in_a_row = 0
        with workspace.write() as writer:
            self._distrusted = Where({"source": list(writer.preference(TRUST))})
            self._firewall = firewall_from(writer.preference(FIREWALL))
            blanked = "r.conversation = ? AND r.drew_on = '[]'"
            for message in writer.select(MESSAGES, blanked, _CACHE).values():
                writer.delete(MESSAGES, message.id)
            # The hash is in the metadata and not in the id, since blanking leaves the id.
            query = """
                SELECT json_extract(metadata, '$.asked'), id FROM messages
                WHERE workspace = ? AND conversation = ?
            """
            self._replies = dict(writer.db.execute(query, (writer.workspace, _CACHE)).fetchall())

    def __call__(self, passage: Node) -> list[Name]:
        """The names known already, so that an unchanged passage is not written twice."""
        reply = self._cached(self._prompt(passage))
        return _names(self._checked(json.loads(reply.text), passage)) if reply else []

    def finish(self, node_ids: Sequence[str], progress: Progress) -> list[str]:
        """Read these passages, and store what is found as it comes. Gives the report's notes."""
        tally, stops = self.tally, []
        with progress("Extracting", len(node_ids), "passage") as advance:
            for done, node_id in enumerate(node_ids):
                try:
                    self._read(node_id)
                except ModelError as error:
                    tally.skipped["after the stop"] = len(node_ids) - done
                    stops.append(f"Extraction stopped. {error} Ingest again to resume.")
                    break
                advance(1)
        model = self._extractor.llm.name
        if tally.read + tally.cached and not tally.entities:
            stops.append(f"{model} found no entity in any passage. Try a stronger model.")
        counts = {"read": tally.read, "cached": tally.cached, "failed": tally.failed.total()}
        audit.record(self._workspace, "extract", {"model": model, **counts})
        opening = f"{model}: passages {', '.join(f'{n} {what}' for what, n in counts.items())}."
        notes = [opening, *tally.lines(), *stops]
        if stops or tally.failed:
            warnings.warn(" ".join(notes), WorkbenchWarning, stacklevel=4)
        return notes

    def _read(self, node_id: str) -> None:
        with self._workspace.read() as reader:
            found, screening = reader.find(NODES, node_id), reader.find(SCREENINGS, node_id)
        if found is None or not found[1].text.strip() or found[1].origin in ("model", "learned"):
            return
        if screening and screening[1].state == "quarantined":
            self.tally.skipped["quarantined"] += 1
            return
        passage = found[1]
        prompt = self._prompt(passage)
        reply = self._cached(prompt)
        data = json.loads(reply.text) if reply else self._ask(prompt)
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

    def _ask(self, prompt: Prompt) -> dict[str, Any] | None:
        if self._errors_in_a_row == _MOST_ERRORS_IN_A_ROW:
            raise ModelError(f"{_MOST_ERRORS_IN_A_ROW} calls in a row failed.")
        local_only = require_allowed(self._workspace, self._extractor.llm)
        try:
            data = self._extractor.ask(prompt, local_only=local_only)
        except FailedCallError as error:
            self.tally.fail(error.call.status, error)
            is_bad_reply = error.call.status in _BAD_REPLIES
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
        """Masked as it would be in a context."""
        return self._firewall.inspect(f"{passage.heading}\n{passage.text}".strip(), "context").text


def _names(finds: Finds) -> list[Name]:
    known = {entity.name: entity.type for entity in finds.entities}
    ends = {end: "" for relation in finds.relations for end in (relation.source, relation.target)}
    return sorted(Name(*name) for name in (ends | known).items())
