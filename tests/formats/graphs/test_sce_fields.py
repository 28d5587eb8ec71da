"""What SCE's keys and its other files do here."""

import json

import pytest

import workbench as wb


def graph(**old):
    node = {"type": "concept", "label": "Kiln", "content": "The kiln is fired on Fridays."}
    new = node | {"content": "The kiln is now fired on Mondays.", "category": "Rota"}
    return {"nodes": {"old": node | old, "new": new}, "synapses": []}


@pytest.fixture
def write(tmp_path):
    def write(value):
        (tmp_path / "sce.json").write_text(json.dumps(value))
        return tmp_path / "sce.json"

    return write


def archived_on_export(memory, path):
    memory.export(path)
    nodes = json.loads(path.read_text("utf-8"))["graph"]["nodes"]
    return {key for key, node in nodes.items() if node.get("isArchived")}


def test_an_archived_node_is_archived_here_and_goes_back_so(memory, write, tmp_path):
    memory.ingest(write(graph(isArchived=True)))
    assert memory.recall("When is the kiln fired?").ids[0] == "new"
    memory.archive(memory.add("Tea is at four.", id="tea"))
    assert archived_on_export(memory, tmp_path / "out.json") == {"old", "tea"}
    other = wb.Memory(embedder=None)
    other.ingest(tmp_path / "out.json")
    assert other.archive(["old", "new", "tea"]) == ["new"]


def test_only_a_changed_flag_overrules_what_was_done_here(memory, write, tmp_path):
    memory.ingest(write(graph(isArchived=True)))
    memory.restore("old")
    memory.archive("new")
    memory.ingest(write(graph(isArchived=True)))
    assert archived_on_export(memory, tmp_path / "out.json") == {"new"}
    for flag, archived in ((False, {"new"}), (True, {"old", "new"}), (False, {"new"})):
        memory.ingest(write(graph(isArchived=flag)))
        assert archived_on_export(memory, tmp_path / "out.json") == archived


@pytest.mark.parametrize("key", ["category", "subtype", "dbSource", "undeclared"])
def test_what_describes_a_node_is_a_filter(memory, write, key):
    memory.ingest(write(graph(**{key: "Past"})))
    assert memory.recall("kiln", where={key: "Past"}).ids == ["old"]


def test_a_key_without_effect_is_named(memory, write):
    [note] = memory.ingest(write(graph(embedding=[0.1, 0.2]))).notes
    assert "'embedding'" in note


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ({"ruleNumber": 1, "pattern": {}, "patternString": "x"}, r"firewall\.import_rules"),
        ({"ruleNumber": 1, "pattern": r"\d+", "targetLabel": "$0"}, "extractor="),
        ({"name": "ours", "pattern": "x", "whole_words": True}, r"firewall\.import_rules"),
    ],
)
def test_a_file_of_rules_is_no_passages(memory, write, tmp_path, rule, advice):
    with pytest.raises(wb.InvalidInputError, match=advice):
        memory.ingest(write([rule]))
    [reason] = memory.ingest(tmp_path).skipped.values()
    assert ("rules" in reason, len(memory.nodes)) == (True, 0)
