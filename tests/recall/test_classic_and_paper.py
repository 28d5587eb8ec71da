import json
from pathlib import Path

import pytest

CASES = json.loads(Path(__file__).with_name("sce_vectors.json").read_text("utf-8"))["cases"]


def build(memory, graph):
    memory.ingest(
        {"id": node["id"], "title": node["label"], "text": node["content"], "kind": node["type"]}
        for node in graph["nodes"].values()
    )
    for number, synapse in enumerate(graph["synapses"]):
        # A kind each, so that parallel synapses stay apart.
        memory.link(
            synapse["source"], synapse["target"], weight=synapse["weight"], kind=f"k{number}"
        )
    for edge in graph["hyperedges"]:
        memory.group(
            edge["nodes"], label=edge["id"], weight=edge["weight"], salience=edge.get("salience")
        )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_classic_matches_sce(memory, case):
    build(memory, case["graph"])
    config = case["config"]
    before = memory.revision
    trace = memory.spread(
        case["seeds"],
        rule="classic",
        decay=config["gamma"],
        threshold=config["theta"],
        depth=config["maxActivationDepth"],
    )
    assert trace.energy == pytest.approx(case["expected"]["energies"], abs=1e-6)
    assert dict(trace.table.select("id", "hop").iter_rows()) == case["expected"]["depths"]
    assert memory.revision == before


def test_classic_on_a_chain_of_unit_weights(chain):
    energy = chain.spread("a", rule="classic", decay=0.85, threshold=0.3, depth=4).energy
    assert energy == pytest.approx({"a": 1, "b": 0.4595, "c": 0.2809}, abs=1e-4)


def test_classic_hyperedge_needs_three_members_and_overwrites_them(memory):
    memory.group([memory.add(name, id=name) for name in "wxyz"], salience=1)
    settings = {"rule": "classic", "decay": 0.85, "threshold": 0.3}
    assert memory.spread(["w", "x"], **settings).energy == {"w": 1, "x": 1}
    energy = memory.spread(["w", "x", "y"], **settings).energy
    assert energy == pytest.approx(dict.fromkeys("wxyz", 0.4595), abs=1e-4)


def test_classic_ignores_direction_and_kind(memory):
    memory.link(
        memory.add("one", id="a"), memory.add("two", id="b"), kind="contradiction", directed=True
    )
    assert "a" in memory.spread("b", rule="classic").energy


def test_paper_follows_its_equation(memory):
    for name in "abcd":
        memory.add(name, id=name)
    weights = {"ab": 0.9, "ac": 0.8, "bd": 1.0, "cd": 0.7, "bc": 0.5}
    for (a, b), weight in weights.items():
        memory.link(a, b, weight=weight, directed=True)
    state = {"a": 1.0, "b": 0.0, "c": 0.0, "d": 0.0}
    for depth in (1, 2, 3):
        inputs = {
            n: 0.8 * sum(w * state[e[0]] for e, w in weights.items() if e[1] == n) for n in "bcd"
        }
        state |= {n: (x - 0.1) / (1 + x - 0.1) if x > 0.1 else 0.0 for n, x in inputs.items()}
        trace = memory.spread("a", rule="paper", decay=0.8, threshold=0.1, depth=depth)
        assert trace.energy == pytest.approx({n: e for n, e in state.items() if e})


@pytest.mark.parametrize("rule", ["classic", "paper"])
def test_an_entity_is_a_hop_of_its_own(memory, rule):
    memory.add("Mara leads Project Heron.", id="mara")
    memory.add("A radar gauge.", id="heron", title="Project Heron")
    options = {"rule": rule, "threshold": 0.01}
    assert "heron" not in memory.spread("mara", depth=1, **options).ranking
    trace = memory.spread("mara", depth=2, **options)
    assert trace.why("heron").path == ["mara", "wb:entity:project heron", "heron"]
    assert trace.ranking == ["mara", "heron"]


def test_a_focus_follows_direction_though_the_classic_rule_does_not(memory):
    for name in "ab":
        memory.add(f"word{name}", id=name)
    memory.link("b", "a", directed=True)
    assert memory.spread("a", rule="classic").ids == ["a", "b"]
    assert memory.spread("a", rule="classic", focus="a", confine=True).ids == ["a"]
