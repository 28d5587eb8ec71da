"""One contract for every stage: what a function of one's own is shown, and what it may change."""

import math

import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.recall.pipeline import STAGES

QUESTION = "Who signed off the budget of the project that Mara leads?"


def seen_of(trace, lost=()):
    reasons = [trace.why(i) for i in trace.ranking[:8]] + [trace.why_not(i) for i in lost]
    return (
        (trace.ids, trace.context, trace.confidence, trace.energy, trace.table.rows()),
        [(why.reason, why.cause, why.stage, why.path, why.factors, why.steps) for why in reasons],
    )


def hand_back(run):
    return run.built_in


@pytest.fixture(scope="module")
def words():
    with wb.demo(embedder=None) as memory:
        yield memory


@pytest.fixture(scope="module")
def vectors():
    with wb.demo(embedder=WordEmbedder()) as memory:
        yield memory


@pytest.mark.parametrize("focus", [None, "Project Heron"])
@pytest.mark.parametrize("name", ["words", "vectors"])
def test_handing_back_any_stage_gives_the_built_in_result(request, name, focus):
    memory, questions = request.getfixturevalue(name), wb.load_benchmark("demo").questions
    assert len(questions) == 40
    for question in questions:
        trace = memory.recall(question.text, focus=focus)
        expected = seen_of(trace)
        for stage in STAGES:
            assert seen_of(trace.rerun(stages={stage: hand_back})) == expected, stage


@pytest.mark.parametrize(
    "options",
    [
        {"focus": "Project Heron", "confine": True},
        {"rule": "classic"},
        {"rule": "paper"},
        {"max_lit": 5},
        {"k": 2, "budget": 100, "mmr_lambda": 0.6},
    ],
    ids=str,
)
def test_so_does_handing_back_all_under_other_settings(vectors, options):
    stages = dict.fromkeys(STAGES, hand_back)
    for trace in (vectors.recall(QUESTION, **options), vectors.spread("project-heron", **options)):
        lost = trace.ranking[2:6]
        assert seen_of(trace.rerun(stages=stages), lost) == seen_of(trace, lost)


@pytest.mark.parametrize("stage", ["seed", "focus", "spread", "rank"])
def test_changing_one_entry_leaves_the_others_their_scores_and_reasons(words, stage):
    def less_the_weakest(run):
        del run.built_in[min(run.built_in, key=run.built_in.get)]
        return run.built_in

    trace = words.recall(QUESTION, focus="Project Heron")
    changed = trace.rerun(stages={stage: less_the_weakest})
    assert any(trace.why(i).cause == "graph" for i in trace.ids)
    assert changed.to_dict() == trace.to_dict()


def test_the_seeds_of_another_run_give_its_result(vectors):
    seeds = {}
    trace = vectors.recall(QUESTION, stages={"focus": lambda run: seeds.update(run.seeds) or {}})
    assert seen_of(trace.rerun(stages={"seed": lambda run: seeds})) == seen_of(trace)


def test_seeds_of_ones_own_still_steer_the_spread(words):
    doubled = {"seed": lambda run: {i: energy * 2 for i, energy in run.seeds.items()}}
    trace = words.recall(QUESTION, stages=doubled)
    factors = [trace.why(i).factors for i in trace.ranking]
    assert any(f.get("hop 1 gate", 1) != 1 for f in factors)
    assert any("look_alike" in f for f in factors)
    assert all(f["direct"] == f["seed"] and "words" not in f for f in factors)


@pytest.mark.parametrize("focus", [None, "a", "e"])
def test_confine_follows_a_focus_of_ones_own(chain, focus):
    options = {"focus": focus, "confine": True, "focus_radius": 1}
    trace = chain.recall("origin", stages={"focus": lambda run: {"e": 1.0}}, **options)
    assert trace.ids == ["e", "d"]
    shut = chain.recall(
        "origin", where=lambda n: n.id != "e", stages={"focus": lambda run: {"e": 1.0}}, **options
    )
    assert "e" not in shut.ranking


def test_a_seed_that_shares_no_word_with_the_question_is_trusted(memory):
    memory.link(memory.add("The car needs diesel.", id="car"), memory.add("Buy some.", id="buy"))
    memory.add("Which way to the kiln?", id="kiln")
    stages = {"seed": lambda run: {"car": 1.0}}
    trace = memory.recall("Which fuel for the kiln?", stages=stages, min_confidence=0.3)
    assert trace.ids == ["car", "buy"]
    assert "your seed stage" in trace.why_not("kiln").reason
    plain = memory.recall("kiln")
    assert plain.rerun(stages={"seed": hand_back}).why_not("car") == plain.why_not("car")


def test_adjusting_the_energies_of_the_spread_keeps_credit_and_look_alikes(words):
    nudged = {"spread": lambda run: {i: e * 1.000001 for i, e in run.built_in.items()}}
    for question in wb.load_benchmark("demo").questions:
        trace = words.recall(question.text)
        scores = trace.rerun(stages=nudged).table["score"][:5].to_list()
        assert scores == pytest.approx(trace.table["score"][:5].to_list(), rel=1e-4)


def test_a_rank_stage_sets_the_scores_and_the_trace_accounts_for_them(chain):
    trace = chain.recall("origin", stages={"rank": lambda run: {"a": 0.25, "c": 2.0}})
    assert (trace.ids, trace.table["score"].to_list()) == (["c", "a"], [2.0, 0.25])
    factors = trace.why("c").factors
    assert math.isclose(factors["carried"] * factors["rank_stage"], 2.0)
    assert trace.why("c").path == ["a", "b", "c"]
    assert (trace.why_not("b").stage, trace.why_not("b").cause) == ("rank", "unranked")
    assert list(trace.timings) == [stage for stage in STAGES if stage != "rerank"]


def test_a_rank_stage_holds_where_copies_widen_the_ranking(memory):
    memory.ingest({"id": f"copy{n}", "text": "The spare key."} for n in range(80))
    memory.ingest({"id": i, "text": f"Key {i} is lost somewhere else."} for i in "xyz")
    stages = {"rank": lambda run: {i: s for i, s in run.scores.items() if i != "y"}}
    assert memory.recall("spare key", stages=stages).ids == ["copy0", "x", "z"]


@pytest.mark.parametrize("answer", [["a"], {"lone": 1.0}, {"a": -1.0}, {"a": math.nan}])
def test_a_bad_rank_stage_is_an_error(chain, answer):
    with pytest.raises(wb.InvalidInputError, match="rank stage"):
        chain.recall("origin", stages={"rank": lambda run: answer})


@pytest.mark.parametrize("budget", [0, 100, 300])
def test_the_budget_holds_after_any_select(words, budget):
    trace = words.recall(QUESTION, budget=budget, stages={"select": lambda run: run.ranking[::-1]})
    assert trace.tokens <= budget
    assert bool(trace.ids) == bool(budget)
    assert trace.ids == [i for i in trace.ranking[::-1] if i in trace.ids]
    assert trace.why_not(next(i for i in trace.ranking if i not in trace.ids)).cause == "budget"
