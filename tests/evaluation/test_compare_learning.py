import polars as pl
import pytest

import workbench as wb

FACTS = {
    "kiln": "The kiln is fired on Fridays.",
    "rota": "Ilse takes the last shift each week.",
    "glaze": "The glaze is mixed in the shed.",
    "key": "Tomas holds every spare key.",
    "clay": "The clay arrives by barge.",
    "dock": "Petra unloads at dawn.",
}
# No word leads from a question to the second passage that it needs.
QUESTIONS = [
    {"id": "fire", "question": "When is the kiln fired?", "gold_ids": ["kiln", "rota"]},
    {"id": "mix", "question": "Where is the glaze mixed?", "gold_ids": ["glaze", "key"]},
    {"id": "ship", "question": "How does the clay arrive?", "gold_ids": ["clay", "dock"]},
]
PARAPHRASES = {"fire": "kiln day", "mix": "glaze place", "ship": "clay transport"}


def studio(path=None, **options):
    memory = wb.Memory(path, embedder=None, clock=wb.SimulatedClock(), **options)
    memory.ingest([{"id": name, "text": text} for name, text in FACTS.items()])
    return memory


def compared(memory=None, questions=QUESTIONS, **options):
    return wb.compare_learning(questions, corpus=memory or studio(), progress=False, **options)


def score(report, group, stage):
    return report.table.filter(group=group, stage=stage)["score"].item()


def taught(report):
    return set(report.results.filter(half="taught")["question"])


@pytest.fixture(scope="module")
def learned():
    return compared(paraphrases=PARAPHRASES)


def test_feedback_reaches_the_taught_half_and_its_paraphrases_only(learned):
    after = learned.table.filter(stage="feedback").select("group", "questions", "score", "gain")
    assert after.rows() == [
        ("taught", 2, 100, 50),
        ("taught, reworded", 2, 100, 50),
        ("held out", 1, 50, 0),
        ("held out, reworded", 1, 50, 0),
        ("held out, other gold", 1, 50, 0),
    ]


def test_use_without_feedback_is_told_no_gold(learned):
    used = learned.per_question.filter(pl.col("stage").str.starts_with("used"))
    assert used["stage"].n_unique() == 4
    assert set(used["gain"]) == {0}


def test_a_switch_takes_the_gain_away():
    assert score(compared(use_learning=False), "taught", "feedback") == 50


def test_the_seed_alone_decides_the_split(learned):
    assert taught(compared(questions=QUESTIONS[::-1])) == taught(learned)
    assert any(taught(compared(seed=seed)) != taught(learned) for seed in range(1, 6))


def test_held_out_questions_that_share_gold_are_counted():
    questions = [{**question, "gold_ids": ["kiln"]} for question in QUESTIONS]
    groups = dict(compared(questions=questions).table.select("group", "questions").rows())
    assert groups == {"taught": 2, "held out": 1, "held out, shared gold": 1}


def test_a_memory_is_copied_with_what_it_learned_and_is_not_changed(tmp_path):
    with studio(tmp_path / "studio.db", workspace="pottery") as memory:
        for question in QUESTIONS:
            memory.learn(memory.recall(question["question"]), useful=question["gold_ids"])
        before = memory.revision, memory.stats()
        assert score(compared(memory), "held out", "before") == 100
        assert (memory.revision, memory.stats()) == before


def test_a_saved_report_loads_equal(learned, tmp_path):
    learned.save(tmp_path / "learning.parquet")
    loaded = wb.LearningReport.load(tmp_path / "learning.parquet")
    assert loaded.table.equals(learned.table)
    assert repr(loaded) == repr(learned)
    assert "too few" in repr(loaded)


def test_the_chart_has_each_stage_after_the_first(learned):
    plot = wb.plots.learning_gains(learned)
    assert plot.frame.height == 4 * 7
    assert plot.chart.to_dict()["facet"]["column"]["sort"][0] == "taught (2), from 50.0"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compared(paraphrases={"fry": "kiln day"}), "'fry', which is no question's id"),
        (lambda: compared(paraphrases={"fire": " "}), "paraphrase of 'fire' is empty"),
        (lambda: compared(paraphrases=["kiln day"]), "must be a dict"),
        (lambda: compared(questions=QUESTIONS[:1]), "two or more"),
        (lambda: compared(seed=-1), "seed"),
        (lambda: wb.LearningReport.load("long-use"), "no saved LearningReport.* musique"),
        (lambda: wb.plots.learning_gains("musique"), "compare_learning"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(wb.InvalidInputError, match=message):
        call()
