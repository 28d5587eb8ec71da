"""Entities, relations and memories from a text, by a language model."""

from collections.abc import Callable, Iterable
from typing import Any

from workbench import checks
from workbench.answer.extraction_finds import Finds, Limits, checked, schema_for
from workbench.answer.extraction_ingest import IngestReading
from workbench.answer.extraction_storing import Tally
from workbench.graph.records import Node
from workbench.hiding import hides
from workbench.ingest.embedding import Embedding
from workbench.ingest.naming import ResumingExtractor
from workbench.llm.backend import AttemptError, ModelFunction
from workbench.llm.calls import FailedCallError
from workbench.llm.json_replies import read_data
from workbench.llm.model import LLM, llm_for
from workbench.llm.prompt import Message, Prompt
from workbench.llm.templates import DEFAULTS, checked_template, fill
from workbench.parallel.workers import Workers
from workbench.store.workspace import Workspace

_GUIDE = """\
Give at most {} entities, {} relations and {} memories. Spell each name as the text does. A
relation reads as source, verb, target. An entity's kind is a word such as "person".
Call whoever says "I" "the user". A question states nothing.
Confidence is 0.6 for what is vague, 0.75 for what is implied, and 0.9 for what is said outright."""
_TOKENS_PER_ITEM = 50
_MOST_ITEMS = 100
_ANY_OF_THE_LISTS = {
    "type": "object",
    "anyOf": [
        {"required": [part], "properties": {part: {"type": "array"}}} for part in Limits._fields
    ],
}


@hides("ask begin_ingest limits prompt_for")
class ModelExtractor(ResumingExtractor):
    """An `extractor` for `ingest`, and the `extract` of a chat. The limits are per text.

    `prompt` is a template; by default it is the memory's own "extraction". After an ingest,
    `tally` has its counts.

    >>> reply = '{"entities": [{"name": "Mara", "kind": "person", "confidence": 0.9}]}'
    >>> ModelExtractor(lambda prompt: reply).extract("Mara leads it.").entities
    [Entity(name='Mara', kind='person', confidence=0.9)]
    """

    def __init__(
        self,
        llm: LLM | str | ModelFunction,
        *,
        prompt: str | None = None,
        max_entities: int = 8,
        max_relations: int = 6,
        max_memories: int = 3,
    ) -> None:
        self.llm = llm_for(llm)
        self.prompt = None if prompt is None else checked_template("extraction", prompt)
        self.limits = Limits(
            checks.whole_number("max_entities", max_entities, 0, _MOST_ITEMS),
            checks.whole_number("max_relations", max_relations, 0, _MOST_ITEMS),
            checks.whole_number("max_memories", max_memories, 0, _MOST_ITEMS),
        )
        self.tally = Tally()

    def extract(self, text: str) -> Finds:
        """What the model finds in a text and the checks let through. Nothing is stored."""
        prompt = self.prompt_for(checks.label("text", text), DEFAULTS["extraction"])
        return checked(self.ask(prompt), text, self.limits)

    def prompt_for(self, text: str, stored: str, node_ids: Iterable[str] = ()) -> Prompt:
        filled = fill(self.prompt or stored, {"context": text})
        return Prompt(
            [Message("system", _GUIDE.format(*self.limits)), Message("user", filled)],
            schema=schema_for(self.limits),
            purpose="extraction",
            max_tokens=_TOKENS_PER_ITEM * (sum(self.limits) + 1),
            temperature=0,
            node_ids=node_ids,
        )

    def ask(
        self,
        prompt: Prompt,
        *,
        local_only: bool = False,
        owner: str | None = None,
        on_text: Callable[[str], object] | None = None,
    ) -> dict[str, Any]:
        """The reply's JSON. One item too many, or one that is malformed, does not cost the rest."""
        try:
            model = llm_for(self.llm, local_only=local_only, owner=owner)
            return dict(model.complete(prompt, on_text).data)
        except FailedCallError as error:
            if error.call.status != "wrong_shape":
                raise
            try:
                return dict(read_data(error.call.reply, _ANY_OF_THE_LISTS, is_cut_off=False).value)
            except AttemptError:
                raise error from None

    def begin_ingest(
        self, workspace: Workspace, embedding: Embedding, workers: Workers
    ) -> IngestReading:
        reading = IngestReading(self, workspace, embedding, workers)
        self.tally = reading.tally
        return reading

    def __call__(self, passage: Node) -> list[tuple[str, str]]:
        """Only the names, with no cache and no guards: for use inside an extractor of your own."""
        return [(entity.name, entity.kind) for entity in self.extract(passage.text).entities]

    def __repr__(self) -> str:
        return f"ModelExtractor({self.llm.name!r})"
