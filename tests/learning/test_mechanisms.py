"""For each mechanism, a ranking that flips when it alone is switched off."""

import math

import pytest

import workbench as wb
from tests.learning.helpers import QUERIES, busy, in_order, memory_of, use

OFF = wb.Settings.switches(learning=True)
# In each case "z" beats "a" with the mechanism, and loses without it.
CASES = {}


def case(factor, **off):
    """A function builds the case in the memory that it is given, and returns the trace."""

    def register(build):
        CASES[build.__name__] = build, factor, off or {build.__name__: OFF[build.__name__]}
        return build

    return register


def rivals(memory, lead=1.0, **options):
    """A recall in which "a" matches better than "z", by this factor."""
    return memory.recall("", stages={"seed": lambda _: {"a": 0.5 * lead, "z": 0.5}}, **options)


def notes(memory, a=None, z=None):
    memory.add("qaq", id="a", **a or {})
    memory.add("qzq", id="z", **z or {})
    use(memory, "x")


def from_s(memory, weight, **options):
    """A recall that reaches "a" by a synapse of this weight, and "z" by what was learned."""
    memory.link("s", "a", weight=weight)
    return memory.recall("", stages={"seed": lambda _: {"s": 1}}, **options)


@case("activation")
def activation(memory, clock):
    use(memory, "z", times=8)
    use(memory, "a")
    clock.advance(2)
    return rivals(memory, 1.01)


@case("trace_strength")
def trace_strength(memory, clock):
    use(memory, "z")
    clock.advance(1)
    return rivals(memory, 1.045)


@case("retrievability")
def forgetting(memory, clock):
    notes(memory, a={"memory_type": "opinion"})
    clock.advance(20)
    return rivals(memory, 1.01)


@case("importance")
def importance_weight(memory, _):
    notes(memory, z={"importance": 0.9})
    return rivals(memory, 1.1)


@case("reward")
def reward_weight(memory, _):
    use(memory, "az")
    memory.reward("thanks", "z")
    return rivals(memory, 1.05)


@case("heat")
def heat(memory, clock):
    use(memory, "a")
    clock.advance(hours=5)
    use(memory, "z")
    return rivals(memory, 1.04)


@case("pinned")
def pinned(memory, _):
    memory.pin("z")
    return rivals(memory, 1.3)


@case("archived")
def archived(memory, _):
    memory.archive("a")
    return rivals(memory, 2)


@case("hop 1 hebbian")
def use_hebbian(memory, _):
    use(memory, "sz", times=3)
    return from_s(memory, 0.4)


@case("hop 1 hebbian")
def use_learning(memory, clock):
    return use_hebbian(memory, clock)


@case("hop 1 spring")
def spring(memory, clock):
    use(memory, "sz", times=3)
    memory.consolidate()
    return from_s(memory, 0.84)


@case("link 1 month")
def use_rehearsal(memory, clock):
    use(memory, "sz", times=5)
    clock.advance(7)
    return from_s(memory, 0.3)


@case("hop 1 learned_group")
def use_learned_groups(memory, _):
    memory.phase = "inference"
    use(memory, "sxz", times=5)
    memory.consolidate()
    return from_s(memory, 0.3)


@case("hop 1 causal")
def use_causes(memory, clock):
    in_order(memory, clock, "sz")
    memory.consolidate()
    return from_s(memory, 0.3)


@case("focus")
def use_working_memory(memory, _):
    memory.hold("z")
    return rivals(memory, 1.5)


@case("superseded", superseded=1)
def superseded(memory, _):
    memory.link("z", "a", kind="supersedes", directed=True)
    return rivals(memory, 1.5, depth=0)


@case("retrievability", spacing=0)
def spacing(memory, clock):
    notes(memory)
    for _ in range(5):
        clock.advance(2)
        use(memory, "z")
    use(memory, "a", times=5)
    clock.advance(40)
    return rivals(memory, 1.01)


@case("trace_strength", downscale_factor=1)
def downscale(memory, clock):
    use(memory, "a")
    memory.downscale(memory.settings.downscale_factor**40)
    use(memory, "z")
    clock.advance(1)
    return rivals(memory, 1.01)


@case("trace_strength", replay_share=0)
def replay(memory, clock):
    notes(memory)
    memory.archive("z")
    clock.advance(60)
    memory.consolidate()
    return rivals(memory, 1.0002)


@case("trace_strength", transfer=0)
def transfer(memory, clock):
    use(memory, "z")
    clock.advance(30)
    memory.consolidate()
    return rivals(memory, 1.012)


@case("heat", diffusion=0)
def diffusion(memory, _):
    memory.link("s", "z")
    use(memory, "s")
    return rivals(memory, 1.004, depth=0)


def winner(trace):
    return next(node_id for node_id in trace.ranking if node_id in ("a", "z"))


def built(build, **knobs):
    return build(*memory_of("asxz", settings=wb.Settings(**knobs)))


@pytest.mark.parametrize("name", CASES)
def test_a_ranking_flips_when_one_mechanism_is_switched_off(name):
    build, factor, off = CASES[name]
    trace = built(build)
    assert winner(trace) == "z"
    assert factor in trace.why("z").factors | trace.why("a").factors
    assert winner(built(build, **off)) == "a"
    if name in OFF:
        without = trace.rerun(**off)
        assert winner(without) == "a"
        assert all(factor not in without.why(i).factors for i in without.ranking)


def test_no_switch_lacks_a_case():
    assert OFF.keys() <= CASES.keys()


def test_the_phase_decides_whether_a_link_is_learned():
    winners = {}
    for phase in ("explore", "consolidate", "inference"):
        memory, clock = memory_of("asz")
        memory.phase = phase
        trace = use_hebbian(memory, clock)
        winners[phase] = winner(trace), trace.why("z").factors.get("hop 1 hebbian")
    assert winners == {
        "explore": ("z", pytest.approx(1 - 0.7**3)),
        "consolidate": ("a", pytest.approx(1 - 0.94**3)),
        "inference": ("a", None),
    }


def test_resolving_a_conflict_flips_the_ranking():
    memory, _ = memory_of("az")
    memory.link("a", "z", kind="contradiction")
    assert winner(rivals(memory, 1.5)) == "a"
    memory.resolve("z", "a")
    assert winner(rivals(memory, 1.5)) == "z"
    assert rivals(memory, 1.5).why("a").factors["superseded"] == 0.3


SCALES = {
    *("activation", "trace_strength", "retrievability", "importance", "reward", "heat"),
    *("pinned", "archived", "causal"),
}


@pytest.fixture(scope="module")
def learned():
    memory, clock = busy()
    clock.advance(minutes=30)
    return memory


@pytest.mark.parametrize("rule", ["guided", "classic", "paper", lambda hop: hop.strength / 2])
def test_every_score_follows_from_its_factors(learned, rule):
    seen = set()
    for query in (*QUERIES, "qnoteq qvitalq"):
        trace = learned.recall(query, rule=rule, depth=3)
        for node_id, score in trace.table.select("id", "score").rows():
            f = trace.why(node_id).factors
            hybrid = (f["words"] + f["meaning"] + f["name"] + f["phrase"]) / f["best"]
            direct = max(hybrid ** f["sharpness"], f["named"]) + f.get("focus", 0)
            carried = f.get("start", 0) * math.prod(f[k] for k in f if k.startswith("hop "))
            scale = math.prod(f.get(name, 1) for name in (*SCALES, "credit", "look_alike"))
            energy = max(direct, carried) + f["agreement"] * min(direct, carried)
            assert energy * scale == pytest.approx(score)
            seen |= {name.split()[-1] for name in f}
    assert seen >= {*SCALES, "hebbian"}


@pytest.mark.parametrize("rule", ["classic", "paper"])
@pytest.mark.parametrize("name", ["use_hebbian", "use_learning", "use_rehearsal", "use_causes"])
def test_the_switches_of_links_hold_under_the_other_rules(rule, name):
    build, factor, off = CASES[name]
    trace = built(build, rule=rule)
    assert winner(trace) == "z"
    assert factor in trace.why("z").factors
    assert winner(trace.rerun(**off)) == "a"


@pytest.mark.parametrize("rule", ["classic", "paper"])
def test_a_learned_group_fires_under_the_other_rules(rule):
    memory, _ = memory_of("abcz")
    memory.phase = "inference"
    use(memory, "abcz", times=5)
    memory.consolidate()
    trace = memory.spread(list("abc"), rule=rule, depth=1)
    assert "hop 1 learned_group" in trace.why("z").factors
    assert "z" not in trace.rerun(use_learned_groups=False).ranking


@pytest.mark.parametrize("rule", ["guided", "classic", "paper"])
def test_all_switches_off_is_a_memory_that_never_learned(learned, rule):
    fresh, _ = memory_of("abcdefg")
    fresh.add("qnoteq qaq", id="note")
    fresh.add("qvitalq qbq", id="vital")
    fresh.link("c", "g", weight=0.5)
    each = {name: value for name, value in OFF.items() if name != "use_learning"}
    for query in ("qaq", "qcq", "qeq", "followed"):
        found = learned.recall(query, rule=rule, use_learning=False)
        assert found.table.equals(learned.recall(query, rule=rule, **each).table)
        # Not the scores, as a causal memory's words still count in the statistics of BM25.
        assert found.ranking == fresh.recall(query, rule=rule).ranking
