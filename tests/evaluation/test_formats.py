import json
from datetime import UTC, datetime

import polars as pl
import pytest

import workbench as wb
from workbench.evaluation.benchmark import corpora_of, needs_of, note_on_dropped
from workbench.evaluation.report import case_of

ROW = {
    "_id": "q1",
    "question": "Where is the kiln?",
    "answer": "Shed",
    "type": "bridge",
    "supporting_facts": [["Kiln", 0]],
    "context": [["Kiln", ["In the shed.", " It is hot."]], ["Wheel", ["By the door."]]],
}


def write(path, value):
    path.parent.mkdir(exist_ok=True)
    lines = value if path.suffix == ".jsonl" else [value]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return path


def gold_texts(benchmark):
    texts = {p["id"]: p["text"] for corpus in corpora_of(benchmark) for p in corpus.passages}
    return [sorted(texts[i] for i in question.gold_ids) for question in benchmark.questions]


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("hotpotqa.json", "hotpotqa"),
        ("2wikimultihopqa.json", "2wiki"),
        ("musique.jsonl", "musique"),
    ],
)
def test_the_authors_formats_give_the_same_gold_as_the_prepared_sets(data_folder, file, name):
    native, prepared = wb.load_benchmark(data_folder / "native" / file), wb.load_benchmark(name)
    known = dict(zip((q.id for q in prepared.questions), gold_texts(prepared), strict=True))
    assert len(native.questions) == 12
    shared = [
        (known[q.id], texts)
        for q, texts in zip(native.questions, gold_texts(native), strict=True)
        if q.id in known
    ]
    assert shared
    # 2Wiki spaces one passage differently from question to question.
    assert all("".join(a).replace(" ", "") == "".join(b).replace(" ", "") for a, b in shared)
    assert all(
        set(passage) == {"id", "title", "text"} for passage in corpora_of(native)[0].passages
    )


@pytest.mark.usefixtures("data_folder")
def test_locomo_and_squad():
    locomo, squad = wb.load_benchmark("locomo"), wb.load_benchmark("squad")
    assert (len(corpora_of(locomo)), len(locomo.questions), locomo.metric) == (5, 760, "recall@10")
    assert "CC BY-NC 4.0" in repr(locomo)
    assert (len(corpora_of(squad)[0].passages), len(squad.questions)) == (294, 1278)
    assert "outside categories 1 to 4" in note_on_dropped(locomo)[0]
    assert "whose evidence names no turn" in note_on_dropped(locomo)[0]
    assert "questions with no answer" in note_on_dropped(squad)[0]


@pytest.mark.usefixtures("data_folder")
@pytest.mark.parametrize(
    ("name", "questions", "memories", "k", "licence"),
    [
        ("timeqa", 830, 1, 10, "BSD-3-Clause"),
        ("entailmentbank", 527, 1, 10, "Apache-2.0"),
        ("scifact", 809, 1, 10, "ODC-By"),
        ("longmemeval", 162, 162, 10, "MIT"),
        *((f"xquad_{language}", 1190, 1, 5, "CC BY-SA") for language in ("de", "zh", "ar")),
        ("hotpotqa_train", 988, 1, 5, "CC BY-SA"),
        ("2wiki_train", 440, 1, 5, "Apache-2.0"),
        ("musique_train", 100, 1, 5, "CC BY 4.0"),
    ],
)
def test_sets_by_name(name, questions, memories, k, licence):
    found = wb.load_benchmark(name)
    assert (found.name, found.metric) == (name, f"recall@{k}")
    assert (len(found.questions), len(found.corpora)) == (questions, memories)
    assert licence in found.credit


def test_each_question_searches_its_own_memory_at_its_own_time(tmp_path):
    turns = [{"id": m, "memory": m, "speaker": "user", "text": f"My kiln {m}."} for m in "abc"]
    write(tmp_path / "corpus.jsonl", turns)
    asked = {"question": "kiln?", "asked_at": "2023-04-02T23:49:00"}
    rows = [asked | {"memory": m, "gold_ids": [m] * (m != "c")} for m in "abc"]
    write(tmp_path / "questions.jsonl", rows)
    report = wb.compare(tmp_path, methods="sce", embedder=None)
    assert (report.metric, report.results["ids"].to_list()) == ("recall@10", [["a"], ["b"]])
    assert report.trace("q2").time == datetime(2023, 4, 2, 23, 49, tzinfo=UTC)
    assert "Left out: 1 question with no gold passage." in report.warnings
    sizes = [len(wb.load_benchmark(tmp_path).slice(n, passages=5).corpora) for n in (1, 2)]
    assert sizes == [1, 2]
    write(tmp_path / "questions.jsonl", [rows[0] | {"memory": "z"}])
    with pytest.raises(wb.WorkbenchError, match="no passage has the memory 'z'"):
        wb.load_benchmark(tmp_path)


def test_multihop_rag_is_scored_on_the_chunks_that_hold_its_facts(tmp_path):
    fact, filler = "The kiln was sold to Ilse.", "Shelves hold spare jars and brushes. " * 80
    about = {"author": None, "category": "business", "published_at": "2023-10-01T12:00:00+00:00"}
    heads = [
        about | {"title": title, "source": "The Potter", "url": f"https://example.org/{n}?p=1"}
        for n, title in enumerate(("Sale", "Reprint"))
    ]
    asked = {"query": "Who was the kiln sold to?", "answer": "Ilse"}
    rows = [
        asked | {"question_type": "inference_query", "evidence_list": [heads[0] | {"fact": fact}]},
        asked | {"question_type": "null_query", "evidence_list": []},
    ]
    file = write(tmp_path / "MultiHopRAG.json", rows)
    with pytest.raises(wb.WorkbenchError, match=r"corpus\.json"):
        wb.load_benchmark(file)
    bodies = (filler + fact, f"So they say. {fact}")
    write(tmp_path / "corpus.json", [h | {"body": b} for h, b in zip(heads, bodies, strict=True)])
    assert wb.load_benchmark(file).questions == wb.load_benchmark(tmp_path).questions
    report = wb.compare(file, methods="bm25", embedder=None)
    case = case_of(report, "q1")
    [[gold]] = case.gold
    [text] = case.memory.nodes.filter(id=gold)["text"]
    assert text.endswith(fact)
    assert len(fact) <= len(text) < len(filler)
    assert (case.question.type, case.question.answers) == ("inference_query", ("Ilse",))
    assert report.table["recall@5"].item() == 100
    assert "Left out: 1 question with no evidence." in report.warnings


def test_unanswerable_and_unmarked_questions_are_noted(tmp_path, memory):
    rows = [ROW, ROW | {"_id": "q2", "answerable": False}, ROW | {"supporting_facts": []}]
    benchmark = wb.load_benchmark(write(tmp_path / "set.json", rows))
    assert "(2 more left out)" in repr(benchmark)
    assert note_on_dropped(benchmark.lowercase()) == [
        "Left out: 1 question with no answer; 1 question with no supporting passage."
    ]
    assert note_on_dropped(benchmark.slice(1)) == []
    table = [{"question": "kiln?", "gold": [memory.add("kiln")]}, {"question": "?", "gold": []}]
    with pytest.warns(wb.WorkbenchWarning, match="nothing marked"):
        report = wb.compare(table, corpus=memory, methods="bm25")
    assert "Left out: 1 question with no gold passage." in repr(report)


def test_only_beir_drops_a_hit_with_the_querys_own_id(tmp_path):
    texts = {"1": "kilns are too hot", "2": "kilns are safe", "3": "wheels"}
    write(tmp_path / "beir" / "corpus.jsonl", [{"_id": i, "text": t} for i, t in texts.items()])
    queries = [{"_id": "1", "text": texts["1"]}, {"_id": "9", "text": "of another split"}]
    write(tmp_path / "beir" / "queries.jsonl", queries)
    (tmp_path / "beir" / "qrels").mkdir()
    (tmp_path / "beir" / "qrels" / "test.tsv").write_text("1\t2\t1\n7\t3\t1\n", "utf-8")
    options = {"methods": "bm25", "embedder": None, "metric": "recall@1", "ks": 1, "k": 1}
    report = wb.compare(tmp_path / "beir", **options)
    assert report.results["ids"].to_list() == [["2"]]
    assert report.trace("1").ids == ["1", "2"]
    assert report.warnings[-1] == (
        "Left out: 1 question with no relevant passage in test.tsv; "
        "1 question of test.tsv with no row in queries.jsonl."
    )
    mine = [{"id": "1", "question": texts["1"], "gold_ids": ["2"]}]
    report = wb.compare(mine, corpus=[{"id": i, "text": t} for i, t in texts.items()], **options)
    assert report.results["ids"].to_list() == [["1"]]


def test_hipporags_corpus_is_used_where_it_lies_beside_the_questions(tmp_path):
    file = write(tmp_path / "set.json", [ROW])
    assert len(corpora_of(wb.load_benchmark(file))[0].passages) == 2
    corpus = [{"title": "Kiln", "text": text} for text in ("Another.", "In the shed.  It is hot.")]
    write(tmp_path / "set_corpus.json", [*corpus, {"title": "Clay", "text": "Damp."}])
    for path in (file, tmp_path):
        benchmark = wb.load_benchmark(path)
        assert len(corpora_of(benchmark)[0].passages) == 3
        assert gold_texts(benchmark) == [["In the shed.  It is hot."]]


def test_beir_with_graded_relevance(tmp_path):
    write(tmp_path / "corpus.jsonl", [{"_id": n, "title": "", "text": f"kiln {n}"} for n in "abc"])
    write(tmp_path / "queries.jsonl", [{"_id": "1", "text": "kiln"}, {"_id": "2", "text": "train"}])
    (tmp_path / "qrels").mkdir()
    qrels = "query-id\tcorpus-id\tscore\n1\ta\t1\n1\tb\t2\n1\tc\t0\n"
    (tmp_path / "qrels" / "test.tsv").write_text(qrels, encoding="utf-8")
    [question] = wb.load_benchmark(tmp_path).questions
    assert [(gold.labels[0].id, gold.gain) for gold in needs_of(question)] == [("a", 1), ("b", 2)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", b'question,gold_ids\nWhere?,"007, b | c"\n'),
        ("q.csv", b'My questions\r\n\r\nQuestion;Gold IDs\r\n;\r\nWhere?;"007; b|c"\r\n'),
        ("q.csv", "question,gold_ids\nWhere?,007\nWhere?,b|c\n".encode("utf-16")),
        ("q.tsv", b'query\tgold\nWhere?\t["007", ["b", "c"]]\n'),
        ("q.jsonl", b'{"question": "Where?", "gold_ids": ["007", ["b", "c"]]}\n'),
        ("q.json", b'[{"question": "Where?", "gold": [{"id": "007"}, ["b", "c"]]}]'),
    ],
)
def test_a_users_table(tmp_path, memory, name, content):
    (tmp_path / name).write_bytes(content)
    [question] = wb.load_benchmark(tmp_path / name, corpus=memory).questions
    assert question.text == "Where?"
    assert [[label.id for label in gold.labels] for gold in needs_of(question)] == [
        ["007"],
        ["b", "c"],
    ]


def test_frames_dicts_and_parquet(tmp_path, memory):
    frame = pl.DataFrame({"question": ["kiln?"], "gold_ids": [[memory.add("kiln", id="k")]]})
    frame.write_parquet(tmp_path / "q.parquet")
    for table in (frame, frame.to_dicts(), tmp_path / "q.parquet"):
        assert wb.compare(table, corpus=memory).table["recall@1"].min() == 100


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("q.csv", "a,b\n1,2\n", "needs a header"),
        ("q.csv", "question,gold_ids\nWhere, then?,a\n", r"q.csv:2 has more cells"),
        ("q.csv", "question,gold_ids\nWhere?,\n", r"q.csv:2: it has no gold"),
        ("q.csv", "question,gold_ids\n", "no question"),
        ("q.csv", "question,gold_ids\nWhere?,a\n", "corpus=memory"),
        ("q.json", "{", "no format"),
        ("q.json", '{"a": 1}', "no format"),
        ("q.parquet", "text", "not a Parquet"),
    ],
)
def test_a_bad_file_says_what_to_do(tmp_path, name, content, advice):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(wb.WorkbenchError, match=advice):
        wb.load_benchmark(tmp_path / name)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(wb.WorkbenchError, match="hotpotqa, 2wiki"):
        wb.load_benchmark("hotpot")


def test_variants_and_slices(demo_benchmark):
    untitled, lower = wb.load_benchmark("demo-untitled"), wb.load_benchmark("demo-lowercase")
    assert {passage["title"] for passage in corpora_of(untitled)[0].passages} == {None}
    first = corpora_of(lower)[0].passages[0]
    assert (first["title"] + first["text"] + lower.questions[0].text).islower()
    part = demo_benchmark.slice(5, passages=30)
    assert (len(part.questions), len(corpora_of(part)[0].passages)) == (5, 30)
    assert all(gold_texts(part))


def test_gold_outside_a_questions_own_context_still_counts(tmp_path):
    row = {**ROW, "supporting_facts": [["Kiln", 0], ["Clay", 0], ["Absent", 0]]}
    other = {**ROW, "_id": "q2", "context": [*ROW["context"], ["Clay", ["Damp."]]]}
    report = wb.compare(write(tmp_path / "set.json", [row, other]), embedder=None, methods="bm25")
    assert [len(passages) for passages in case_of(report, "q1").gold] == [1, 0, 1]
    assert "counts as missed: q1" in repr(report)
