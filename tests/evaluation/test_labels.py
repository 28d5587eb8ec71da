import json

import pytest

import workbench as wb
from workbench.evaluation.report import case_of

QUESTION = "When is the kiln fired?"
QUOTE = "The kiln is fired on Fridays by Ilse."


@pytest.fixture
def view(memory, manual):
    memory.ingest(manual, chunk_size=40)
    return wb.show(memory.recall(QUESTION))


def gold_texts(path, corpus, **options):
    report = wb.compare(path, corpus=corpus, embedder=None, methods=["sce"], **options)
    case = case_of(report, report.results["question"][0])
    return [sorted(case.memory.get(i).text for i in passages) for passages in case.gold]


@pytest.mark.parametrize("chunk_size", [8, 16, 40, 200])
def test_a_label_survives_rechunking(view, manual, tmp_path, chunk_size):
    view.mark(view.trace.ids[0], quote=QUOTE)
    view.save_benchmark(tmp_path / "q.jsonl")
    [texts] = gold_texts(tmp_path / "q.jsonl", manual, chunk_size=chunk_size)
    assert texts
    assert all("fired" in text or "Fridays" in text for text in texts)


def test_a_quote_is_looked_for_only_in_its_source(manual):
    (manual / "copy.md").write_text(QUOTE + " Again.", encoding="utf-8")
    questions = [{"question": QUESTION, "source": "copy.md", "quote": QUOTE.upper()}]
    assert gold_texts(questions, manual) == [[QUOTE + " Again."]]


def test_any_of_these_counts_once(view):
    first, second = view.trace.ids[:2]
    view.mark(second)
    view.mark(first, instead_of=second)
    assert len(view._scene["gold"]) == 1
    assert wb.compare(view.benchmark(), methods=["sce"]).table["recall@1"].item() == 100
    view.mark(first)
    assert wb.compare(view.benchmark(), methods=["sce"]).table["recall@1"].item() == 50
    for passage in (first, second):
        view.unmark(passage)
    with pytest.raises(wb.WorkbenchError, match="Nothing is marked"):
        view.benchmark()


def test_saving_keeps_the_questions_that_the_file_holds(view, tmp_path):
    file = tmp_path / "q.jsonl"
    file.write_text(
        '{"question": "Older?", "gold_ids": ["x"], "answer": "Yes"}\n', encoding="utf-8"
    )
    view.mark(view.trace.ids[0])
    for _ in range(2):
        view.save_benchmark(file)
    older, newer = wb.load_benchmark(file, corpus=view.memory).questions
    assert (older.answers, older.gold_ids, newer.text) == (("Yes",), {"x"}, QUESTION)


def test_saving_does_not_overwrite_another_kind_of_file(view, tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"text": "mine"}\n', encoding="utf-8")
    view.mark(view.trace.ids[0])
    with pytest.raises(wb.WorkbenchError):
        view.save_benchmark(tmp_path / "notes.jsonl")
    assert "mine" in (tmp_path / "notes.jsonl").read_text("utf-8")


@pytest.mark.parametrize("options", [{"quote": "not in it"}, {"instead_of": "unmarked"}])
def test_a_bad_mark_is_an_error(view, options):
    with pytest.raises(wb.WorkbenchError):
        view.mark(view.trace.ids[0], **options)


def test_a_report_opens_a_question_with_its_gold_marked(report):
    explorer = wb.show(report)
    explorer.question = "q01"
    marked = {mark["id"] for mark in explorer.view._scene["marks"] if mark["is_gold"]}
    assert marked == case_of(report, "q01").question.gold_ids
    assert explorer.view.trace.ids == report.trace("q01").ids


@pytest.mark.parametrize("quote", ["5 million euros", "The contract was signed in April"])
def test_a_quote_does_not_match_a_different_fact(memory, quote):
    memory.add("It cost 25 million euros. The contract was signed in March.", id="other")
    report = wb.compare([{"question": "cost", "gold": ["other", {"quote": quote}]}], corpus=memory)
    assert report.failures()["cause"].to_list() == ["unmatched"]


def test_the_quote_outranks_an_id_that_has_moved(memory):
    memory.ingest([{"id": "1", "text": "Owls hunt."}, {"id": "2", "text": QUOTE}])
    questions = [{"question": QUESTION, "gold": [{"id": "1", "quote": QUOTE}]}]
    assert case_of(wb.compare(questions, corpus=memory), "q1").gold == ({"2"},)


def test_a_second_view_adds_to_the_labels_and_keeps_other_columns(view, tmp_path):
    file, (first, second) = tmp_path / "q.jsonl", view.trace.ids[:2]
    file.write_text(json.dumps({"question": QUESTION, "gold": [first], "split": "test"}), "utf-8")
    view.mark(second)
    for expected in (2, 2, 1):
        if expected == 1:
            view.unmark(first)
        view.save_benchmark(file)
        row = json.loads(file.read_text("utf-8"))
        assert (len(row["gold"]), row["split"]) == (expected, "test")


def needs(view):
    shown = view._scene["marking"]["needs"]
    return [[option["ids"] for option in need["options"]] for need in shown]


@pytest.mark.parametrize("is_opened", [True, False])
def test_marking_saved_alternatives_again_keeps_them_alternatives(view, tmp_path, is_opened):
    file, (first, second) = tmp_path / "q.jsonl", view.trace.ids[:2]
    view.mark(first)
    view.mark(second, instead_of=first)
    view.save_benchmark(file)
    later = wb.show(view.trace)
    if is_opened:
        later.load_benchmark(file)
    later.mark(second)
    later.mark(first)
    later.save_benchmark(file)
    assert needs(later) == [[[first], [second]]]


def test_two_views_of_one_file_keep_each_others_changes(view, tmp_path):
    file, (first, second) = tmp_path / "q.jsonl", view.trace.ids[:2]
    view.mark(first)
    view.save_benchmark(file)
    other = wb.show(view.trace)
    other.load_benchmark(file)
    other.unmark(first)
    view.mark(second)
    other.save_benchmark(file)
    view.save_benchmark(file)
    assert needs(view) == [[[second]]]


def test_a_stale_mark_stays_in_the_file_and_shows_no_quote(view, tmp_path):
    file, (first, second) = tmp_path / "q.jsonl", view.trace.ids[:2]
    view.mark(first, quote=QUOTE)
    view.save_benchmark(file)
    view.memory.forget(first)
    view.mark(second)
    view.save_benchmark(file)
    assert needs(view) == [[[]], [[second]]]
    assert QUOTE in file.read_text("utf-8")
    assert QUOTE not in json.dumps(view._scene["marking"])


def test_a_damaged_file_is_named_and_not_overwritten(view, tmp_path):
    file = tmp_path / "q.jsonl"
    with pytest.raises(wb.InvalidInputError, match="There is no file"):
        view.load_benchmark(file)
    view.mark(view.trace.ids[0])
    view.save_benchmark(file)
    file.write_text("{oops", encoding="utf-8")
    view.mark(view.trace.ids[1])
    assert "q.jsonl" in view._scene["marking"]["problem"]
    with pytest.raises(wb.InvalidInputError):
        view.save_benchmark(file)
    assert file.read_text("utf-8") == "{oops"
