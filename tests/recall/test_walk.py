"""The kernels give what the rules say, compiled or plain, at a cost that follows the input."""

import math
import random
from collections import defaultdict
from datetime import timedelta

import pytest

import workbench as wb
from tests.fakes import fixed_clock
from workbench import kernels
from workbench.recall import routes, walk

NAMES = ["Mara Lind", "Odile Voss", "Project Heron", "Net Loft", "Tern Bay"]
WORDS = ["kiln", "glaze", "budget", "harbour", "lamp", *(f"rare{n}" for n in range(40))]


def sentence(chance):
    names = (f"with {name}" for name in chance.sample(NAMES, chance.choice([0, 0, 1, 2])))
    return " ".join([*chance.sample(WORDS, 4), *names]) + "."


@pytest.fixture(scope="module", params=range(4))
def tangle(request):
    """A memory with every kind of link, and requests to put to it."""
    chance, ids = random.Random(request.param), [f"p{n}" for n in range(60)]
    chance.shuffle(ids)
    with wb.Memory(embedder=None, clock=fixed_clock) as memory:
        for node_id in ids:
            at = fixed_clock() - timedelta(hours=chance.randrange(20))
            turn = {"speaker": "Ada", "thread": chance.choice("tu"), "at": at}
            extra = chance.choice([{}, {"title": chance.choice(NAMES)}, turn, {"source": "web"}])
            memory.add(sentence(chance), id=node_id, **extra)
        for _ in range(100):
            weight, directed = chance.choice([1, 0.5, chance.random()]), chance.random() < 0.2
            ends, kind = chance.sample(ids, 2), chance.choice("xy")
            memory.link(*ends, kind=kind, weight=weight, directed=directed)
        for size in (3, 8):
            memory.group(chance.sample(ids, size))
        for _ in range(4):
            memory.learn(memory.spread(ids[0]))
        memory.trust("web", 0.4)
        yield memory, [a_request(chance, memory, ids) for _ in range(12)]


def a_request(chance, memory, ids):
    options = {
        "depth": chance.choice([1, 2, 4]),
        "threshold": chance.choice([0, 0.1]),
        "max_lit": chance.choice([10, 2000]),
        "width": chance.choice([2, 5, 50]),
        "focus": chance.choice([None, None, "t", *NAMES[:2]]),
    }
    call, subject = chance.choice([(memory.recall, sentence(chance)), (memory.spread, ids[:3])])
    return lambda **more: call(subject, **options, **more)


def test_the_guided_rule_written_as_a_function_gives_the_same_spread(tangle):
    for request in tangle[1]:
        built_in, own = request(), request(rule=lambda hop: min(1, hop.strength * hop.gate))
        assert len(built_in.energy) > 1
        assert own.energy == pytest.approx(built_in.energy, rel=1e-12)
        scores = (dict(trace.table["id", "score"].rows()) for trace in (own, built_in))
        assert next(scores) == pytest.approx(next(scores), rel=1e-12)


@pytest.mark.parametrize("rule", ["guided", "classic", "paper"])
def test_compiled_and_plain_kernels_agree_to_the_last_bit(tangle, rule, monkeypatch):
    def results():
        traces = [request(rule=rule) for request in tangle[1]]
        return [(t.energy, t.table.rows(), [t.why(i).steps for i in t.ranking]) for t in traces]

    kernels.load()
    compiled = results()
    monkeypatch.setattr(kernels, "_compiled", {})
    monkeypatch.setattr(kernels, "_SLOW", math.inf)
    monkeypatch.setattr(kernels, "_is_wanted", False)
    assert results() == compiled
    assert not kernels._compiled


@pytest.mark.parametrize("rule", ["guided", "classic", "paper"])
def test_each_steps_factors_account_for_its_energy(tangle, rule):
    traces = (request(rule=rule) for request in tangle[1])
    steps = [s for t in traces for i in t.ranking for s in t.why(i).steps if s.previous]
    assert len(steps) > 50
    for step in steps:
        assert step.energy == pytest.approx(step.previous.energy * math.prod(step.factors.values()))


def test_inputs_add_up_exactly_in_any_order(memory):
    chance = random.Random(0)
    starts, weights = [f"s{n}" for n in range(40)], defaultdict(list)
    memory.ingest([{"id": i, "text": f"word{i}"} for i in (*starts, *"abcdefgh")])
    for start in starts:
        for target in "abcdefgh":
            weights[target].append(weight := chance.random() ** 6)
            memory.link(start, target, weight=weight)
    energy = memory.spread(starts, rule="classic", depth=1).energy
    for target, inputs in weights.items():
        total = math.fsum(0.8 * weight for weight in inputs)
        assert energy[target] == total / (1 + total)


def test_a_step_is_made_only_when_it_is_asked_for(memory, monkeypatch):
    memory.ingest([{"id": f"n{n}", "text": f"word{n}"} for n in range(200)])
    for n in range(1, 200):
        memory.link("n0", f"n{n}")
    made, real = [], walk.Step
    monkeypatch.setattr(walk, "Step", lambda *parts: made.append(parts) or real(*parts))
    trace = memory.spread("n0")
    assert len(trace.energy) == 200
    assert len(made) < 10
    assert trace.why("n99").path == ["n0", "n99"]


def in_a_thread(n):
    return {"id": f"n{n}", "text": f"word{n}", "speaker": "Ada", "thread": "standup"}


@pytest.mark.parametrize(
    ("record", "focus"),
    [
        (lambda n: {"id": f"n{n}", "text": f"word{n} went to Mara Lind."}, "Mara Lind"),
        (lambda n: {"id": f"n{n}", "text": f"word{n}", "title": "Mara Lind"}, "Mara Lind"),
        (in_a_thread, "standup"),
        (in_a_thread, "n3"),
    ],
    ids=["mentioned", "title", "thread", "turn"],
)
def test_a_focus_on_a_large_group_is_not_quadratic(record, focus, monkeypatch):
    ways, real = [], routes.Ways.__init__

    def counted(self, found):
        real(self, found)
        ways.append(len(self.targets))

    monkeypatch.setattr(routes.Ways, "__init__", counted)
    with wb.Memory(embedder=None) as memory:
        memory.ingest([*map(record, range(1200)), {"id": "apart", "text": "word7"}])
        trace = memory.recall("word7", focus=focus, confine=True)
    assert "n7" in trace.ids
    assert "apart" not in trace.ranking
    assert 0 < sum(ways) < 1200**2 / 8
