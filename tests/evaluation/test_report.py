import json

import ir_measures
import numpy as np
import polars as pl
import pytest
from ir_measures import AP, RR, R, nDCG
from scipy import stats

import workbench as wb
from tests.fakes import WordEmbedder
from workbench import demo_memory
from workbench.cli import main
from workbench.encoders.embedder import vectorizer_for
from workbench.evaluation import metrics
from workbench.evaluation.benchmark import corpora_of
from workbench.evaluation.report import case_of

METHODS = ["bm25", "dense", "rrf", "hybrid", "ppr", "sce-classic", "sce-paper", "sce"]


@pytest.mark.parametrize("method", METHODS)
def test_metrics_agree_with_ir_measures_through_the_trec_files(report, tmp_path, method):
    report.export(tmp_path / "run.trec", method=method)
    report.export(tmp_path / "gold.qrels")
    measures = {"recall@1": R @ 1, "recall@5": R @ 5, "ndcg@10": nDCG @ 10, "mrr@10": RR @ 10}
    measures["map@10"] = AP @ 10
    theirs = ir_measures.calc_aggregate(
        measures.values(),
        list(ir_measures.read_trec_qrels(str(tmp_path / "gold.qrels"))),
        list(ir_measures.read_trec_run(str(tmp_path / "run.trec"))),
    )
    ours = report.table.row(by_predicate=pl.col("method") == method, named=True)
    assert [ours[name] for name in measures] == pytest.approx(
        [100 * theirs[m] for m in measures.values()]
    )


def test_graded_ndcg_agrees_with_ir_measures():
    run, qrels = {"q": {"a": 3.0, "x": 2.0, "b": 1.0}}, {"q": {"a": 1, "b": 3, "c": 2}}
    ours = metrics.scores(pl.DataFrame({"ranks": [[1, 3, None]], "gains": [[1, 3, 2]]}), "ndcg@10")
    assert ours.item() == pytest.approx(
        100 * ir_measures.calc_aggregate([nDCG @ 10], qrels, run)[nDCG @ 10]
    )


@pytest.mark.parametrize("k", [1, 2, 3, 10])
def test_map_agrees_with_ir_measures_at_any_cut_off(k):
    run, qrels = {"q": {"a": 3.0, "x": 2.0, "b": 1.0}}, {"q": {"a": 1, "b": 3, "c": 2}}
    # In the second row, one passage supplies two needs.
    ranks, gains = [[3, 1, None], [3, 1, 1, None]], [[3, 1, 2], [3, 1, 1, 2]]
    ours = metrics.scores(pl.DataFrame({"ranks": ranks, "gains": gains}), f"map@{k}")
    theirs = 100 * ir_measures.calc_aggregate([AP @ k], qrels, run)[AP @ k]
    assert ours.to_list() == pytest.approx([theirs] * 2)


def test_all_found_needs_every_passage():
    results = pl.DataFrame({"ranks": [[1, 5], [1, 6], [None, 1]], "gains": [[1, 1]] * 3})
    assert metrics.scores(results, "all@5").to_list() == [100, 0, 0]


def test_statistics_agree_with_scipy():
    gaps = np.random.default_rng(1).normal(0.3, 1, 60)
    theirs = stats.bootstrap([gaps], np.mean, method="percentile", rng=0).confidence_interval
    assert metrics.interval(gaps) == pytest.approx(tuple(theirs), abs=0.02)
    exact = stats.permutation_test([gaps[:12]], np.mean, permutation_type="samples").pvalue
    assert metrics.paired_p(gaps[:12]) == pytest.approx(exact, abs=0.02)
    assert metrics.paired_p([0, 0]) == 1


def test_methods_are_tested_against_the_strongest_baseline(report):
    table = {row["method"]: row for row in report.table.iter_rows(named=True)}
    assert list(table) == METHODS
    assert report.reference == max(METHODS[:5], key=lambda name: table[name]["recall@5"])
    sce, reference = table["sce"], table[report.reference]
    assert sce["gain"] == pytest.approx(sce["recall@5"] - reference["recall@5"])
    assert sce["low"] <= sce["recall@5"] <= sce["high"]
    assert (reference["p"], table["bm25"]["p"] < 0.05) == (None, True)
    assert min(sce["tokens"], sce["latency_ms"], sce["build_s"]) > 0


def test_the_baselines_are_what_they_say(report, demo_benchmark):
    question = demo_benchmark.questions[0]
    traces = {name: report.trace(question.id, name).rerun(k=100) for name in METHODS[:4]}
    memory = traces["dense"].memory
    vectors = np.load(demo_memory.FOLDER / "vectors.npz")["passages"]
    ids = [passage["id"] for passage in corpora_of(demo_benchmark)[0].passages]
    by_cosine = [
        ids[i] for i in np.argsort(-vectors @ vectorizer_for(memory.embedder).query(question.text))
    ]
    assert traces["dense"].ids[:10] == by_cosine[:10]
    fused = dict.fromkeys(ids, 0.0)
    for name in ("bm25", "dense"):
        for rank, node_id in enumerate(traces[name].ids, 1):
            fused[node_id] += 1 / (60 + rank)
    assert traces["rrf"].ids[:10] == sorted(ids, key=lambda i: (-fused[i], i))[:10]
    factors = traces["hybrid"].why(traces["hybrid"].ids[0]).factors
    assert max(factors["words"], factors["meaning"]) == 0.5
    assert factors["best"] == factors["words"] + factors["meaning"]


def test_the_breakdown_adds_up(report):
    types = report.by_type
    assert types["questions"].sum() == 40
    total = (types["sce"] * types["questions"]).sum() / 40
    assert total == pytest.approx(report.table.filter(method="sce")["recall@5"].item())


def test_a_win_opens_as_a_trace_and_failures_are_explained(report):
    win = report.wins.row(0, named=True)
    gold = case_of(report, win["question"]).question.gold_ids
    found = [
        len(gold & set(report.trace(win["question"], m).ids)) for m in ("sce", report.reference)
    ]
    assert found[0] > found[1]
    failures = report.failures("hybrid")
    assert len(failures) == sum(
        r is None or r > 5
        for ranks in report.results.filter(method="hybrid")["ranks"]
        for r in ranks
    )
    assert failures["reason"].str.len_chars().min() > 20


def test_retrievers_of_ones_own_see_no_gold(demo_benchmark):
    seen = []

    def first_two(ask):
        seen.append(set(vars(ask)))
        return ask.memory.recall(ask.query, 2).ids

    mine = {"two": first_two, "flat": wb.Settings(depth=0)}
    table = wb.compare(demo_benchmark, methods=["sce"], retrievers=mine).table
    assert seen[0] == {"query", "k", "memory", "settings"}
    sce, two, flat = table.iter_rows(named=True)
    assert two["recall@10"] == sce["recall@2"]
    assert flat["gain"] < 0


def test_it_scores_what_the_user_dragged_to(demo, demo_benchmark):
    view = wb.show(demo)
    view.depth = 0
    dragged = wb.compare(demo_benchmark, methods=["sce"], settings=view.settings)
    assert dragged.record["settings"]["depth"] == 0
    assert (
        dragged.table["recall@5"].item()
        < wb.compare(demo_benchmark, methods="sce").table["recall@5"].item()
    )


def test_the_record_tells_data_apart(report):
    other = wb.compare("demo-untitled", embedder=None, methods=["bm25"]).record
    assert other["questions_sha256"] == report.record["questions_sha256"]
    assert other["passages_sha256"] != report.record["passages_sha256"]
    assert report.record["versions"]["sce-workbench"] == wb.__version__


def test_each_question_is_embedded_once():
    embedder = WordEmbedder()
    wb.compare("demo", embedder=embedder)
    # One is also embedded without its words of time.
    assert len(embedder.seen) == len(set(embedder.seen)) == 153 + 40 + 1


def test_exports_and_saving(demo_benchmark, tmp_path):
    report = wb.compare(
        demo_benchmark, methods=["bm25"], retrievers={"=my_rule & <b>|": wb.Settings()}
    )
    texts = {}
    for suffix in ("csv", "md", "tex"):
        report.export(tmp_path / f"table.{suffix}")
        texts[suffix] = (tmp_path / f"table.{suffix}").read_text("utf-8")
    assert pl.read_csv(tmp_path / "table.csv")["method"].to_list() == ["bm25", "'=my_rule & <b>|"]
    assert r"| =my\_rule & \<b>\| |" in texts["md"]
    assert r"=my\_rule \& $<$b$>$$|$ & " in texts["tex"]
    assert "{low:.1f}--{high:.1f}".format(**report.table.row(0, named=True)) in texts["tex"]
    assert texts["tex"].count("{") == texts["tex"].count("}")
    assert "&lt;b&gt;" in report._repr_html_()
    report.save(tmp_path / "report.parquet")
    again = wb.Report.load(tmp_path / "report.parquet")
    assert (repr(again), again.record) == (repr(report), report.record)
    with pytest.raises(wb.WorkbenchError, match="holds no passages"):
        again.trace("q01")


def test_a_report_of_the_first_release_loads(report, tmp_path):
    keys = "benchmark embedder settings versions passages_sha256 questions_sha256 warnings metric"
    record = {key: report.record[key] for key in [*keys.split(), "ks", "build_seconds"]}
    metadata = {"sce-workbench report 1": json.dumps(record)}
    report.results.write_parquet(tmp_path / "old.parquet", metadata=metadata)
    old = wb.Report.load(tmp_path / "old.parquet")
    old.export(tmp_path / "table.md")
    assert repr(old) == repr(report)
    assert "MAP@10" in (tmp_path / "table.md").read_text("utf-8")


def test_few_questions_and_stale_labels_are_warned_of(memory):
    memory.add("kiln", id="kiln")
    questions = [{"question": "kiln?", "gold_ids": ["kiln", "gone"]}]
    report = wb.compare(questions, corpus=memory)
    assert report.table["recall@5"].max() == 50
    assert "1 question is too few" in repr(report)
    assert "matches no passage" in repr(report)


@pytest.mark.parametrize(
    "options",
    [
        {"methods": ["bm26"]},
        {"methods": []},
        {"methods": ["dense"], "embedder": None},
        {"retrievers": {"sce": len}},
        {"retrievers": {"mine": lambda ask: None}},
        {"retrievers": {"mine": lambda ask: ["nope"]}},
        {"metric": "f1"},
        {"ks": [0]},
        {"decay": 7},
    ],
)
def test_bad_options_are_errors(demo_benchmark, options):
    with pytest.raises(wb.WorkbenchError):
        wb.compare(demo_benchmark, **options)


def test_the_command_prints_the_table_and_exports(tmp_path, capsys):
    assert (
        main(["eval", "demo", "--methods", "hybrid", "sce", "--export", str(tmp_path / "t.md")])
        == 0
    )
    header, hybrid, sce = capsys.readouterr().out.split("\n")[2:5]
    assert "Recall@5" in header
    assert float(sce.split()[3]) > float(hybrid.split()[3])
    assert (tmp_path / "t.md").exists()


def test_worse_settings_do_not_drag_the_baseline_down(report, demo_benchmark):
    worse = wb.compare(demo_benchmark, methods=["ppr"], sharpness=1)
    assert worse.results["ids"].equals(report.results.filter(method="ppr")["ids"])


def test_every_retriever_is_held_to_the_budget_and_scores_give_the_order(memory):
    memory.ingest({"id": name, "text": f"kiln note {name} of some length"} for name in "xyz")
    mine = {"scored": lambda ask: {"x": 0.1, "y": 0.2, "z": 0.9}, "set": wb.Settings()}
    questions = [{"question": "kiln", "gold_ids": ["z"]}]
    report = wb.compare(questions, corpus=memory, methods=["bm25"], retrievers=mine, budget=14)
    assert report.results["ids"].to_list() == [["x"], ["z"], ["x"]]
