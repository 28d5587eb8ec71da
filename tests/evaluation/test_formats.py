import json

import polars as pl
import pytest

import workbench as wb
from workbench.evaluation.benchmark import corpora_of, needs_of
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
