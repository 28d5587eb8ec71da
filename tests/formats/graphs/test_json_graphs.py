import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import networkx as nx
import pytest

import workbench as wb
from tests.recall.test_classic_and_paper import CASES
from tests.store.helpers import pairs

NODES = {
    "p": {"id": "p", "type": "planet", "label": "Mercury", "content": "Hot.", "heat": 0.4},
    "m": {"id": "m", "type": "tool", "label": "Mercury", "content": "", "category": "Metals"},
    "s": {"id": "s", "type": "entity", "label": "Sun", "content": "Big.", "created": 1.7e12},
}
SOUND = {
    "nodes": NODES,
    "synapses": [
        {"source": "p", "target": "s", "weight": 0.8, "coActivations": 2, "type": "orbits"},
        {"source": "s", "target": "m", "weight": 0.7, "coActivations": 0},
        {"source": "m", "target": "s", "weight": 0.6, "coActivations": 1},
    ],
    "hyperedges": [{"id": "h", "nodes": ["m", "p"], "weight": 0.9, "label": "Two", "type": "odd"}],
}
CHAT = [
    {"id": str(number), "role": role, "content": text, "timestamp": "10:15:00 AM"}
    for number, (role, text) in enumerate([("user", "ok"), ("assistant", "so?"), ("user", "ok")])
]
DATASET = {"id": "d", "name": "Sky", "graph": SOUND, "chatHistory": CHAT, "auditLogs": [{"id": 1}]}


@pytest.fixture
def ingest(memory, tmp_path):
    def of(value):
        path = tmp_path / "graph.json"
        path.write_text(json.dumps(value))
        return memory.ingest(path)

    return of


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_classic_on_an_imported_graph_matches_sce(memory, ingest, case):
    ingest(case["graph"])
    config = case["config"]
    sliders = {"decay": config["gamma"], "threshold": config["theta"]}
    trace = memory.spread(
        case["seeds"], rule="classic", depth=config["maxActivationDepth"], **sliders
    )
    assert trace.energy == pytest.approx(case["expected"]["energies"], abs=1e-6)


def test_a_dataset_keeps_its_types_keys_and_chat(memory, ingest):
    report = ingest(DATASET)
    assert [memory.get(i).kind for i in "pms"] == ["planet", "tool", "entity"]
    assert memory.get("p").metadata == {"sce": {"type": "planet", "heat": 0.4}}
    assert memory.get("s").at == datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)
    assert pairs(memory, "orbits") == {("p", "s")}
    first, second, third = report.ids[3:]
    assert pairs(memory, "next_turn") == {(first, second), (second, third)}
    assert (memory.get(second).speaker, memory.get(second).thread) == ("assistant", "Sky")
    assert report.notes[-1].endswith("Not imported: auditLogs.")
    revision = memory.revision
    ingest(DATASET)
    assert memory.revision == revision


def test_an_imported_dataset_comes_out_as_it_went_in(memory, ingest, tmp_path):
    ingest(DATASET)
    memory.export(tmp_path / "out.json")
    out = json.loads((tmp_path / "out.json").read_text("utf-8"))
    out["graph"]["synapses"].sort(key=lambda synapse: -synapse["weight"])
    assert (out["id"], out["graph"], out["chatHistory"]) == ("out", SOUND, CHAT)


def test_what_dangles_is_dropped_with_a_note(memory, ingest):
    synapses = [
        {"source": {"id": "p", "x": 3}, "target": {"id": "s"}, "weight": 0.5},
        {"source": "p", "target": "gone", "weight": 0.5},
        {"source": "p", "target": "p", "weight": 0.5},
        None,
    ]
    groups = [
        {"id": "a", "nodes": ["p", "s", "lost"], "label": "Same"},
        {"id": "b", "nodes": ["s", "p"], "label": "Same"},
        {"id": "c", "nodes": ["p"], "label": "Alone"},
    ]
    notes = " ".join(ingest({"nodes": NODES, "synapses": synapses, "hyperedges": groups}).notes)
    assert pairs(memory, "association") == {("p", "s")}
    assert memory.hyperedges.select("id", "label").rows() == [("a", "Same"), ("b", "Same (2)")]
    assert all(word in notes for word in ("'gone'", "'lost'", "'Alone'", "itself", "no object"))
    assert memory.check() == []


@pytest.mark.parametrize("rest", [{}, {"synapses": []}, {"synapses": None, "hyperedges": None}])
def test_a_graph_may_have_only_nodes(ingest, rest):
    assert ingest({"nodes": NODES, **rest}).ids == ("p", "m", "s")


def test_half_an_emoji_is_replaced(memory, ingest):
    ingest({"nodes": {"a": {"label": "Tea \ud83d", "content": "x"}}})
    assert memory.get("a").title == "Tea \ufffd"


def test_a_part_of_the_wrong_shape_is_named(ingest):
    with pytest.raises(wb.InvalidInputError, match=r"graph\.json has 7 where SCE has its synapses"):
        ingest({"nodes": NODES, "synapses": 7})


def test_the_desktop_database_keeps_its_datasets_apart(memory, tmp_path):
    with closing(sqlite3.connect(tmp_path / "sce.db")) as db, db:
        db.execute("CREATE TABLE datasets (id, name, chat_history_json, audit_logs_json)")
        db.execute("CREATE TABLE dataset_graphs (dataset_id, graph_json)")
        for name in "ab":
            db.execute("INSERT INTO datasets VALUES (?, 'Sky', ?, NULL)", (name, json.dumps(CHAT)))
            db.execute("INSERT INTO dataset_graphs VALUES (?, ?)", (name, json.dumps(SOUND)))
    assert memory.ingest(tmp_path / "sce.db").added == 12
    assert pairs(memory, "orbits") == {("a/p", "a/s"), ("b/p", "b/s")}


@pytest.mark.parametrize("key", ["links", "edges"])
def test_node_link_json_of_networkx(memory, ingest, key):
    ingest(nx.node_link_data(nx.DiGraph([((0, 1), 0, {"weight": 0.5}), (0, "a")]), edges=key))
    assert pairs(memory, "association") == {("(0, 1)", "0"), ("0", "a")}
    assert memory.synapses.filter(directed=True)["weight"].to_list() == [0.5, 1]


@pytest.mark.parametrize(
    ("key", "ends"),
    [("name", (1, 0)), ("id", (1, 0)), ("id", ("b", "a")), ("id", ({"id": "b"}, {"id": "a"}))],
)
def test_node_link_json_of_d3(memory, ingest, key, ends):
    link = {"source": ends[0], "target": ends[1], "value": 0.5}
    ingest({"nodes": [{key: "a", "group": 1}, {key: "b"}], "links": [link]})
    assert memory.synapses.filter(source="b", target="a", weight=0.5).height == 1
    assert memory.get("a").metadata == {"group": 1}
