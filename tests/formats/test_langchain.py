from itertools import pairwise
from pathlib import Path
from uuid import UUID

import pytest

pytest.importorskip("langchain_core")

from langchain_core.documents import Document
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    ChatMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
)

from tests.store.helpers import stored_ids


def test_a_document_keeps_its_id_metadata_source_and_title(memory):
    about = {"source": Path("rota.pdf"), "title": "Kiln", "page": 3, "run": UUID(int=1)}
    documents = [Document("Fired on Fridays.", id="kiln", metadata=about), Document("Tea at ten.")]
    report = memory.ingest(item for item in [*documents, Document(" "), {"text": "A dict."}])
    kiln = memory.get("kiln")
    assert (kiln.source, kiln.title, kiln.metadata["page"]) == ("rota.pdf", "Kiln", 3)
    assert report.added == 3
    assert "Documents with no text left out: 1" in str(report)
    assert memory.ingest(documents).unchanged == 2
    assert memory.ingest(documents[0]).unchanged == 1


def test_a_documents_metadata_may_date_it(memory):
    about = {"at": "2020-05-10", "valid_until": "never"}
    memory.ingest(Document("I live in Berlin.", id="berlin", metadata=about))
    assert memory.recall("Berlin", as_of="2020-06-01").ids == ["berlin"]
    assert memory.recall("Berlin", as_of="2020-03-01").ids == []


def test_messages_become_turns_and_the_report_says_what_was_left_out(memory):
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    messages = [
        SystemMessage("Be brief."),
        HumanMessage([{"type": "text", "text": "Is it glazed?"}, picture], name="Mara"),
        AIMessage("", tool_calls=[{"name": "look", "args": {}, "id": "1"}]),
        ToolMessage("celadon", tool_call_id="1", name="look"),
        AIMessageChunk("Yes."),
        HumanMessage("Sure?"),
        AIMessage(["Yes."]),
        ChatMessage("Agreed.", role="critic"),
    ]
    report = memory.ingest(iter(messages))
    turns = [memory.get(node_id) for node_id in report.ids]
    assert [(turn.speaker, turn.text) for turn in turns] == [
        ("Mara", "Is it glazed?"),
        ("assistant", "Yes."),
        ("user", "Sure?"),
        ("assistant", "Yes."),
        ("critic", "Agreed."),
    ]
    links = memory.synapses.filter(kind="next_turn").select("source", "target").rows()
    assert set(links) == {(a.id, b.id) for a, b in pairwise(turns)}
    for note in ("tool messages left out: 2", "not text left out: 1", "no text left out: 1"):
        assert note in str(report)
    assert memory.ingest(messages).unchanged == 5
    assert "tool messages left out: 1" in str(memory.ingest(messages[0]))


def test_a_history_with_ids_grows_and_two_stay_apart(memory):
    history = [HumanMessage("Hello.", id="a"), AIMessage("Welcome.", id="b")]
    memory.ingest(history)
    assert memory.ingest([*history, HumanMessage("Thanks.", id="c")]).added == 1
    assert memory.ingest([HumanMessage("Hello.", id="d")]).added == 1
    assert len({memory.get(node_id).thread for node_id in stored_ids(memory)}) == 2
