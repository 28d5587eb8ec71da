import json
import os
import runpy
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest

import workbench as wb
from workbench import kernels, plots
from workbench.cli import main
from workbench.evaluation.speed import starting, stopwatch, synthetic
from workbench.evaluation.speed.bench import ROWS, bench
from workbench.evaluation.speed.report import SpeedReport
from workbench.evaluation.speed.stopwatch import Session, Target, run_and_kill

TINY = {"scale": 0.001, "progress": False}


@pytest.fixture(scope="module", autouse=True)
def few_repeats_and_no_compiling():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "load", lambda: None)
        patch.setattr(Session, "repeats", lambda _, full: 2 if full > 10 else 1)
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("bench")


@pytest.fixture(scope="module")
def stores(folder):
    return folder / "kept [störes]"


@pytest.fixture(scope="module")
def report(folder, stores):
    return bench(["add", "turn", "spread"], stores=stores, save=folder / "speed.json", **TINY)


@pytest.fixture
def saved(report, folder, tmp_path):
    return shutil.copyfile(folder / "speed.json", tmp_path / "speed.json")


@pytest.fixture
def hotpotqa(tmp_path, monkeypatch, private_cache):
    corpus = synthetic.synthetic_corpus(12, "random")
    passages = [
        {"id": f"n{n}", "title": title, "text": text}
        for n, (title, text) in enumerate(zip(corpus.titles, corpus.texts, strict=True))
    ]
    questions = [{"id": f"q{n}", "question": q, "gold": [f"n{n}"]} for n, q in corpus.questions(4)]
    (tmp_path / "hotpotqa").mkdir()
    for name, rows in (("corpus", passages), ("questions", questions)):
        pl.DataFrame(rows).write_ndjson(tmp_path / "hotpotqa" / f"{name}.jsonl")
    monkeypatch.setenv("WORKBENCH_DATA", str(tmp_path))


@pytest.fixture
def commands(monkeypatch):
    """Runs the benchmark's commands in this process, which is quicker, and lists them."""

    def run(*arguments):
        is_ours = arguments[:2] == stopwatch.WORKBENCH
        names.append(arguments[2] if is_ours else "python")
        assert not (main(arguments[2:]) if is_ours else exec(arguments[1], {}))

    names = []
    for module in ("stopwatch", "hotpotqa"):
        monkeypatch.setattr(f"workbench.evaluation.speed.{module}.run_python", run)
    return names


def test_each_line_has_both_sides_their_ratio_and_its_verdict(report):
    table = report.table
    assert table["row"].unique(maintain_order=True).to_list() == ["spread", "turn", "add"]
    random, hubs = (set(table.filter(shape=shape)["measure"]) for shape in synthetic.SHAPES)
    assert random == hubs | {"classic rule, five starts"}
    for line in table.iter_rows(named=True):
        if line["row"] == "spread":
            assert line["ratio"] == line["baseline"] / line["ours"]
            assert line["met"] == (line["ratio"] >= (30 if "wide" in line["measure"] else 100))
            assert 1 < int(line["note"].removesuffix(" nodes fire")) <= line["lit"]
        else:
            assert line["size"] == 10 * line["baseline_size"]
            assert line["ratio"] == line["ours"] / line["baseline"]
            assert line["met"] == (line["ratio"] <= {"turn": 2, "add": 3}[line["row"]])
        assert line["lit"] > 1
        assert line["repeats"] == 2, "the warm-up is not counted"
    assert table.filter(row="turn")["lit"].equals(table.filter(row="turn")["baseline_lit"])


@pytest.mark.parametrize(
    ("target", "met", "missed"),
    [
        (Target("faster", 5), (2, 10), (2.1, 10)),
        (Target("slower", 2), (20, 10), (21, 10)),
        (Target("under", 2), (1.9, None), (2.1, None)),
        (Target("over", 95), (95, None), (94, None)),
    ],
)
def test_a_target_is_missed_just_past_its_bound(target, met, missed):
    assert (target.is_met(*met), target.is_met(*missed)) == (True, False)


def test_kept_stores_are_used_again_unchanged_and_no_start_or_question_repeats(
    report, stores, monkeypatch
):
    def contents():
        return {file.name: file.read_bytes() for file in stores.iterdir()}

    def spy(method):
        def call(memory, asked, **options):
            if memory.path.parent != stores:
                calls.append((memory.path, str(asked)))
            return method(memory, asked, **options)

        return call

    before, calls = contents(), []
    monkeypatch.setattr(wb.Memory, "spread", spy(wb.Memory.spread))
    monkeypatch.setattr(wb.Memory, "recall", spy(wb.Memory.recall))
    again = bench(["turn", "add"], stores=stores, **TINY).table
    assert contents() == before
    assert len(set(calls)) == len(calls) == 2 * (again["repeats"] + 1).sum()
    with wb.Memory(stores / "graph-hubs-1000.db") as memory:
        assert len(memory.nodes) == 1000


def test_a_report_prints_displays_and_loads_back(report, saved, tmp_path):
    loaded = SpeedReport.load(saved)
    assert loaded.table.equals(report.table)
    assert (loaded.record, repr(loaded)) == (report.record, repr(report))
    report.save(tmp_path / "speed.md")
    markdown = (tmp_path / "speed.md").read_text("utf-8")
    assert markdown.count("\n|") == len(report.table) + 2
    for shown in (repr(report), report._repr_html_(), markdown):
        for part in ("0.1% of the full sizes", "turn (hubs)", "100× faster", "cores", "igraph"):
            assert part in shown


def test_the_script_replaces_the_table_in_the_docs(report):
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "speed_table.py"))
    page = script["with_table"](script["PAGE"].read_text("utf-8"), report)
    assert report.to_markdown() in page
    assert script["with_table"](page, report) == page


def test_rows_are_saved_as_they_end_and_replace_only_themselves(report, saved, stores, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setitem(ROWS, "import", interrupt)
    with pytest.raises(KeyboardInterrupt):
        bench(["add", "import"], stores=stores, save=saved, **TINY)
    table = SpeedReport.load(saved).table
    assert table["measure"].equals(report.table["measure"])
    assert table.filter(row="turn").equals(report.table.filter(row="turn"))
    assert not table.filter(row="add").equals(report.table.filter(row="add"))


def test_a_file_of_another_run_or_program_is_left_alone(saved):
    with pytest.raises(wb.InvalidInputError, match="differs in its scale"):
        bench("add", scale=0.002, save=saved)
    saved.write_text("[1]")
    with pytest.raises(wb.InvalidInputError, match="no saved report of speed"):
        bench("add", save=saved, **TINY)
    assert json.loads(saved.read_text()) == [1]


def test_seeding_by_the_exact_scan_finds_all_that_the_baseline_finds():
    table = bench("seeding", **TINY).table
    assert table.filter(unit="%").select("ours", "met").rows() == [(100, True)]
    assert table["note"][0] == "approximate for 0% of the queries"
    assert table["ours"][0] < table["ours"][1], "the stage is a part of the whole recall"


def test_reopening_is_measured_and_profiled_in_fresh_processes(report, stores, monkeypatch):
    monkeypatch.setattr(starting, "SHAPES", ["random"])
    reopened = bench("reopen", stores=stores, profile=True, **TINY)
    timed = reopened.table.filter(against="igraph.Graph")["measure"].to_list()
    assert timed == ["reopen", "reopen after 30 writes and a kill"]
    assert "(spread)" in reopened.profiles["reopen, random"]
    if sys.platform != "win32":
        assert 0.02 < reopened.table.filter(unit="GB")["ours"].item() < 2
    assert not list(stores.glob("scratch*"))


def test_the_first_build_finds_no_index_file(tmp_path, monkeypatch):
    monkeypatch.setattr(starting, "SHAPES", ["hubs"])
    (stale := tmp_path / "graph-hubs-1000.db-index-7").write_bytes(b"")
    table = bench("build", stores=tmp_path, **TINY).table
    assert not stale.exists()
    targets = ["under 90 s"] if sys.platform == "win32" else ["under 90 s", "under 2 GB"]
    assert table["target"].to_list() == targets


def test_growth_is_timed_at_a_size_and_at_four_times_it(commands, monkeypatch):
    def in_this_process(*steps, profile):
        exec("; ".join([*steps, "memory.close()"]), {})
        return [stopwatch.Step(1, 10**8), stopwatch.Step(1, 2 * 10**8)]

    monkeypatch.setattr(stopwatch, "run_and_kill", in_this_process)
    table = bench(["focus", "crowds", "wikilinks", "merge", "saving", "export"], **TINY).table
    assert table["measure"].n_unique() == len(table) == 13
    assert (table["size"] == 4 * table["baseline_size"]).all()
    assert table["met"].equals(table["ours"] / table["baseline"] <= 5)
    assert commands == ["ingest", "recall", "recall"] * 2
    assert table["note"][-1] == "peak RAM goes from 0.10 to 0.20 GB"


def test_the_kernels_are_compiled_before_a_row_starts(monkeypatch):
    calls = []
    monkeypatch.setattr(kernels, "load", lambda: calls.append("load"))
    monkeypatch.setitem(ROWS, "add", lambda _: calls.append("row") or [])
    bench("add", **TINY)
    assert calls == ["load", "row"]


def test_the_writer_is_killed_with_its_store_open(tmp_path):
    synthetic.write_graph(path := tmp_path / "graph.db", 20, "random")
    writes = f"memory = write_mixed({str(path)!r}, ['n1', 'n2', 'n3'] * 2)"
    run_and_kill("from workbench.evaluation.speed.starting import write_mixed", writes)
    assert (tmp_path / "graph.db-wal").stat().st_size
    with wb.Memory(path) as memory:
        assert memory.revision == 2 + 6
        assert len(memory.nodes) == 22


def test_a_process_that_fails_is_reported_with_its_error():
    with pytest.raises(wb.WorkbenchError, match=r"ended early \(ZeroDivisionError"):
        run_and_kill("print('chatter', end='')", "1 / 0")
    with pytest.raises(wb.WorkbenchError, match=r"ended early \(ZeroDivisionError"):
        stopwatch.run_python("-c", "1 / 0")


def test_both_imports_are_held_against_one_baseline():
    table = bench("import", **TINY).table
    assert table["measure"].to_list() == ["import workbench", "from workbench import Memory"]
    assert table["baseline"].n_unique() == 1


def test_recall_and_ingest_run_on_the_real_embedder(hotpotqa, private_cache):
    table = bench(["recall", "words", "ingest"], **TINY).table
    assert table.select("against", "target").rows() == [
        ("bm25s and numpy", "at most 3×"),
        ("bm25s's indexing", "at most 3×"),
        ("SentenceTransformer.encode", "at most 1.15×"),
        ("SentenceTransformer.encode", "at most 0.75×"),
    ]
    assert table["note"][0].startswith("finds 100% of the gold passages, and the hybrid 100%; in")
    assert os.environ["WORKBENCH_CACHE"] == str(private_cache)


def test_the_command_recalls_from_the_store_that_it_ingested(hotpotqa, commands):
    table = bench("command", **TINY).table
    assert table.select("size", "repeats", "target").rows() == [(8, 1, "at most 0.25×")]
    assert commands == ["ingest", *["python", "recall"] * 2]


def test_rows_without_their_data_are_left_out_with_the_reason(monkeypatch):
    monkeypatch.delenv("WORKBENCH_DATA", raising=False)
    empty = bench(["recall", "words", "command", "ingest"], **TINY)
    assert empty.table.is_empty()
    assert "ingest was left out: it needs hotpotqa/ in the folder that WORKBENCH_DATA" in str(empty)
    with pytest.raises(wb.InvalidInputError, match="nothing to draw"):
        plots.speed(empty)


def test_a_missing_bm25s_names_the_extra_before_any_row_runs(hotpotqa, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "bm25s", None)
    with pytest.raises(wb.WorkbenchError, match=r"sce-workbench\[bench\]"):
        bench(stores=tmp_path / "stores", **TINY)
    assert not (tmp_path / "stores").exists()


@pytest.mark.usefixtures("in_a_folder")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": "sprad"}, "'spread'"),
        ({"rows": []}, "at least one row"),
        ({"scale": 0}, "scale must be"),
        ({"stores": 3}, "stores must be"),
        ({"stores": __file__}, "give a folder"),
        ({"save": "speed.csv"}, "ends in .json"),
        ({"save": "absent/speed.json"}, "cannot be written"),
        ({"save": "speed.json", "profile": True}, "Leave out save"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(wb.InvalidInputError, match=message):
        bench(**{"rows": "add", **TINY, **options})


def test_the_chart_has_a_point_for_each_side(report):
    plot = plots.speed([report, report])
    turn = report.table.filter(measure="turn", shape="hubs").row(0, named=True)
    points = plot.frame.filter(operation="turn", shape="hubs").select("size", "ms").rows()
    assert points == [(100, turn["baseline"]), (1000, turn["ours"])]
    assert plot.frame["operation"].n_unique() == 4
    assert "image/png" in plot._repr_mimebundle_()
    with pytest.raises(wb.InvalidInputError, match="what bench"):
        plots.speed(report.table)


def test_a_run_beyond_the_full_size_adds_no_more_passages_than_its_corpus_has(monkeypatch):
    monkeypatch.setattr(Session, "repeats", lambda *_: 5)
    monkeypatch.setattr("workbench.evaluation.speed.synthetic._SPARE", 3)
    assert bench("add", **TINY).table["repeats"].to_list() == [2, 2]
