import polars as pl
import pytest

import workbench as wb
from workbench import plots
from workbench.errors import InvalidInputError, ModelError, UnknownIdError
from workbench.evaluation.metrics import answer_scores

PASSAGES = {
    "kiln": "The kiln is fired by Ilse Brandt.",
    "clay": "The clay costs 40 pounds.",
    "van": "The van is parked in Mill Lane.",
}
KILN, CLAY, VAN = "Who fired the kiln?", "What does the clay cost?", "Where is the van parked?"
GLAZE, REGATTA = "Which glaze suits the kiln?", "Who won the regatta?"
QUESTIONS = [
    {"id": "q1", "question": KILN, "gold": ["kiln"], "answer": "Ilse Brandt"},
    {"id": "q2", "question": CLAY, "gold": ["clay"], "answer": "40 pounds"},
    {"id": "q3", "question": VAN, "gold": ["van"], "answer": "Mill Lane"},
]
REPLIES = {
    KILN: "Ilse Brandt [1].",
    CLAY: "The clay costs 90 pounds [1].",
    VAN: "It is in Mill Lane.",
    GLAZE: "NOT IN SOURCES",
}
SUPPORTS = {KILN: 0.9, CLAY: 0.7, VAN: 0.3, GLAZE: 0.2}


def scripted(prompt):
    return next(reply for question, reply in REPLIES.items() if question in prompt.text)


def judge(evidence):
    return SUPPORTS[evidence.question]


@pytest.fixture
def studio():
    memory = wb.Memory(embedder=None)
    for node_id, text in PASSAGES.items():
        memory.add(text, id=node_id)
    return memory


def compare(memory, questions=QUESTIONS, **options):
    usual = {"llm": scripted, "judge": judge, "min_support": 0, "progress": False}
    return wb.compare(questions, corpus=memory, **usual | options)


def first_row(report, *names):
    return report.table.select(names).row(0)


@pytest.mark.parametrize(
    ("text", "golds", "expected"),
    [
        ("“The Mill LANE!” [1, 2]", ["mill lane"], (100, 100, 100)),
        ("It is in Mill Lane [1].", ["Mill Lane"], (0, 400 / 7, 100)),
        ("Lane Mill", ["Mill Lane"], (0, 100, 0)),
        ("mill mill mill", ["Mill Lane"], (0, 40, 0)),
        ("Ilse", ["Ilse Brandt", "Ilse"], (100, 100, 100)),
        ("140 pounds", ["40 pounds"], (0, 50, 0)),
        ("Several [2].", ["2"], (0, 0, 0)),
        ("", ["the"], (0, 0, 0)),
    ],
)
def test_scores_of_one_answer(text, golds, expected):
    assert answer_scores(text, golds) == pytest.approx(expected)


def test_the_table_has_the_values_worked_out_by_hand(studio):
    report = compare(studio)
    assert report.per_question["f1"].to_list() == pytest.approx([100, 100 / 3, 400 / 7])
    assert first_row(report, "answered", "exact_match", "f1", "contains") == pytest.approx(
        (100, 100 / 3, (100 + 100 / 3 + 400 / 7) / 3, 200 / 3)
    )
    # Two citations, both of gold passages, one with a swapped number. One sentence cites nothing.
    assert first_row(report, "citation_precision", "citation_gold", "supported") == pytest.approx(
        (50, 100, 100 / 3)
    )


def test_an_answer_under_min_support_scores_nothing(studio):
    report = compare(studio, min_support=0.8, unanswerable=[GLAZE, REGATTA])
    names = ("answered", "refused", "f1", "citation_precision")
    assert first_row(report, *names) == pytest.approx((100 / 3, 100, 100 / 3, 100))
    assert report.results["text"][1] == REPLIES[CLAY]


def test_the_curve_and_its_chart(studio):
    report = compare(studio, llm=None, unanswerable=[GLAZE, REGATTA], min_support=0.5)
    points = report.curve.filter(pl.col("min_support").is_in([0.0, 0.3, 0.8, 1.0]))
    assert points["answered"].to_list() == pytest.approx([100, 100, 100 / 3, 0])
    assert points["refused"].to_list() == [50, 100, 100, 100]
    assert points["contains"].to_list() == [75, 100, 100, None]
    plot = plots.abstention(report)
    assert plot.frame.filter(measure="refused", min_support=0)["percent"].item() == 50
    assert plot.chart.to_dict()["concat"][0]["title"] == "sce, quoted"


def test_a_calibration_is_used_and_charted(studio):
    calibration = studio.calibrate([KILN, CLAY], [VAN], judge=judge)
    assert compare(studio, min_support=None).per_question["answered"].to_list() == [1, 1, 0]
    frame = plots.abstention(calibration).frame
    assert frame.filter(min_support=0.8)["percent"].to_list() == [50, 100]
    with pytest.raises(InvalidInputError, match="calibrate"):
        plots.abstention(studio)


def test_two_prompts_are_scored_on_the_same_context(studio):
    seen = []

    def obedient(prompt):
        seen.append(prompt.node_ids)
        gold = next(row["answer"] for row in QUESTIONS if row["question"] in prompt.text)
        return f"{gold} [1]." if prompt.text.startswith("Terse") else scripted(prompt)

    prompts = {"usual": "answer", "terse": "Terse. {{context}} {{query}}"}
    report = compare(studio, llm=obedient, prompts=prompts)
    usual, terse = report.table.iter_rows(named=True)
    assert len(seen) == 6
    assert seen[::2] == seen[1::2]
    assert (usual["gain"], terse["prompt"], terse["exact_match"]) == (None, "terse", 100)
    assert terse["gain"] == pytest.approx(100 - usual["f1"])
    assert terse["p"] == pytest.approx(0.5, abs=0.02)
    assert "+36.5" in repr(report)
    assert "<td>terse</td>" in report._repr_html_()


def test_gold_answers_reach_neither_model_nor_judge(studio):
    seen = []
    questions = [row | {"answer": "zugzwang", "answer_aliases": ["quokka"]} for row in QUESTIONS]
    compare(
        studio,
        questions,
        llm=lambda prompt: seen.append(f"{prompt.text} {vars(prompt)}") or "No.",
        judge=lambda evidence: seen.append(repr(vars(evidence))) or 1,
    )
    assert len(seen) == 6
    assert not any(word in text for text in seen for word in ("zugzwang", "quokka"))


@pytest.mark.parametrize("ids", [["van", "clay", "kiln"], ["clay"], []])
def test_the_model_reads_what_a_retriever_returns(studio, ids):
    seen = []
    options = {"methods": [], "retrievers": {"mine": lambda _: ids}}
    compare(studio, llm=lambda prompt: seen.append(list(prompt.node_ids)) or "No.", **options)
    assert seen == ([ids] * 3 if ids else [])


def test_a_retriever_that_returns_an_unknown_id_is_an_error(studio):
    with pytest.raises(UnknownIdError, match="nowhere"):
        compare(studio, methods=[], retrievers={"mine": lambda _: ["nowhere"]})


def test_one_failed_call_scores_nothing_and_is_reported(studio):
    report = compare(studio, llm=lambda prompt: None if CLAY in prompt.text else scripted(prompt))
    assert report.results["status"].to_list() == ["answered", "failed", "answered"]
    assert report.per_question["f1"][1] == 0
    assert "failed, and score 0: 1." in repr(report)


def test_a_model_that_never_works_is_an_error_though_the_first_question_finds_nothing(studio):
    questions = [{"id": "q0", "question": REGATTA, "gold": ["van"], "answer": "Ilse"}, *QUESTIONS]
    with pytest.raises(ModelError, match="NoneType"):
        compare(studio, questions, llm=lambda _: None)


def test_questions_with_no_gold_answer_are_counted(studio):
    bare = {"question": GLAZE, "gold": ["kiln"]}
    assert "left out: 1." in repr(compare(studio, [*QUESTIONS, bare]))
    with pytest.raises(InvalidInputError, match="Add the column `answer`"):
        compare(studio, [bare])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"llm": None, "prompts": {"a": "answer"}}, "needs llm="),
        ({"prompts": ["answer"]}, "must be a dict"),
        ({"prompts": {"a": "{{query}}"}}, "lacks"),
        ({"prompts": {"a": "{{context}} {{query}} {{answer}}"}}, "unknown placeholder"),
        ({"metric": "recall@5"}, "Leave out metric"),
        ({"min_support": 2}, "min_support"),
        ({"judge": "oracle"}, "judge must be"),
    ],
)
def test_bad_options(studio, options, message):
    with pytest.raises(InvalidInputError, match=message):
        compare(studio, **options)


def test_reports_of_retrieval_still_save_and_load(studio, tmp_path):
    report = wb.compare(QUESTIONS, corpus=studio, methods=["bm25", "sce"], progress=False)
    report.save(tmp_path / "report.parquet")
    assert repr(wb.Report.load(tmp_path / "report.parquet")) == repr(report)
    assert "<th>sce</th>" in wb.Report.load("hotpotqa")._repr_html_()


def test_a_report_of_answers_is_saved_and_exported(studio, tmp_path):
    report = wb.compare(QUESTIONS, corpus=studio, llm=scripted, judge=judge)
    report.save(tmp_path / "answers.parquet")
    again = wb.AnswerReport.load(tmp_path / "answers.parquet")
    assert again.results.equals(report.results)
    assert repr(again) == repr(report)
    with pytest.raises(InvalidInputError, match="no saved Report"):
        wb.Report.load(tmp_path / "answers.parquet")
    for suffix, start in {"csv": "sce,answer,", "md": "| sce | answer |", "tex": "sce & "}.items():
        report.export(file := tmp_path / f"answers.{suffix}")
        assert f"\n{start}" in file.read_text(encoding="utf-8")
