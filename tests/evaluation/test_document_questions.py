"""The questions on real documents, and the scripts that gather and score them."""

import gzip
import hashlib
import json
import runpy
import subprocess
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

import workbench as wb

ROOT = Path(__file__).parents[2]
FILE = ROOT / "datasets" / "document_questions.jsonl"
ROWS = [json.loads(line) for line in FILE.read_text(encoding="utf-8").splitlines()]
KILN = {"source": "kiln.md", "quote": "fired on Fridays"}
GLAZE = {"source": "glaze.html", "quote": "wood ash"}


def script(name):
    return SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / f"{name}.py")))


@pytest.fixture
def folder(tmp_path):
    for name in ("pottery", "studio"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "kiln.md").write_text("The kiln is *fired* on\nFridays.", "utf-8")
        (tmp_path / name / "glaze.html").write_text("<p>The glaze is <b>wood</b> ash.</p>", "utf-8")
    return tmp_path


def row(name, collection, question, *labels, held_out=False):
    about = {"id": name, "collection": collection, "held_out": held_out}
    return about | {"question": question, "gold": [[label] for label in labels]}


def test_counts_and_shares():
    assert len({r["id"] for r in ROWS}) == len({r["question"] for r in ROWS}) == len(ROWS) == 168
    assert {r["type"] for r in ROWS} == {"table", "entry", "clause", "result", "prose"}
    assert Counter((r["collection"], len(r["gold"])) for r in ROWS) == {
        (name, needs): count
        for name in ("postgres", "docker", "policy", "papers")
        for needs, count in ((1, 28), (2, 14))
    }


def test_every_third_of_a_collection_and_kind_is_held_out():
    def place(r):
        digest = hashlib.sha256(r["id"].encode()).hexdigest()
        return r["collection"], r["type"], len(r["gold"]), digest

    assert [r["held_out"] for r in sorted(ROWS, key=place)] == [False, False, True] * 56


def test_quotes_are_short_and_no_file_meets_two_needs():
    for r in ROWS:
        assert r["answer"]
        assert all(0 < len(label["quote"].split()) <= 12 for need in r["gold"] for label in need)
        files = Counter(file for need in r["gold"] for file in {label["source"] for label in need})
        assert max(files.values()) == 1, r["id"]


def test_the_file_loads_as_a_benchmark(tmp_path):
    assert len(wb.load_benchmark(FILE, corpus=tmp_path).questions) == len(ROWS)


@pytest.mark.filterwarnings("ignore:.*questions?:workbench.errors.WorkbenchWarning")
def test_scoring_keeps_the_two_parts_apart(folder, capsys):
    rows = [
        row("a", "pottery", "When is the kiln fired?", KILN),
        row("b", "studio", "What is the glaze, and when is the kiln fired?", KILN, GLAZE),
        row("c", "studio", "What is the glaze?", GLAZE, held_out=True),
    ]
    path = folder / "questions.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)), "utf-8")
    main = script("score_documents").main
    options = {"embedder": None, "progress": False, "rerank": lambda _, texts: map(len, texts)}
    main([str(folder)], path, **options)
    header, _, *lines = capsys.readouterr().out.splitlines()
    assert header.endswith("| hybrid | sce | hybrid+rerank | sce+rerank |")
    full = " 100.0 |" * 4
    assert lines == [
        f"| pottery | 1 |{full}",
        f"| studio | 1 |{full}",
        f"| one document | 1 |{full}",
        f"| two documents | 1 |{full}",
        f"| all | 2 |{full}",
        "| 95% CI |  |" + " 100.0 to 100.0 |" * 4,
        "| gain over hybrid, 95% CI |  |  |" + " +0.0 (+0.0 to +0.0) |" * 3,
    ]
    main([str(folder), "--held-out"], path, **options)
    assert f"| all | 1 |{full}" in capsys.readouterr().out
    with pytest.raises(SystemExit):
        main([str(folder / "nowhere")], path)
    assert "Run scripts.gather_documents first" in capsys.readouterr().err


def test_a_lost_quote_or_file_is_named(folder):
    rows = [
        row("a", "pottery", "?", KILN, GLAZE),
        row("b", "pottery", "?", KILN | {"quote": "on Friday"}, KILN | {"source": "clay.md"}),
    ]
    assert script("gather_documents").check(rows, folder) == [
        "b: pottery/kiln.md no longer says 'on Friday'.",
        "pottery/clay.md is missing.",
    ]


def test_a_missing_package_costs_the_others_nothing(tmp_path, monkeypatch):
    def run(command, cwd, **_):
        if command[0] == "apt-get":
            if command[-1] != "docker-doc":
                raise subprocess.CalledProcessError(100, command, stderr="Unable to locate")
            (cwd / "docker-doc.deb").touch()
        elif command[1] == "-x":
            docs = command[-1] / "usr/share/doc/docker-doc"
            docs.mkdir(parents=True)
            (docs / "deprecated.md.gz").write_bytes(gzip.compress(b"Gone."))
        return SimpleNamespace(stdout="1.0\n")

    monkeypatch.setattr(subprocess, "run", run)
    problems = "\n".join(script("gather_documents").gather(tmp_path))
    assert "The package debian-policy is missing" in problems
    assert "docker-doc no longer holds usr/share/doc/docker-doc/reference" in problems
    assert (tmp_path / "docker" / "deprecated.md").read_bytes() == b"Gone."
    assert json.loads((tmp_path / "versions.json").read_bytes()) == {"docker-doc": "1.0"}


def test_documents_stay_out_of_the_checkout(capsys):
    with pytest.raises(SystemExit):
        script("gather_documents").main([str(ROOT / "documents")])
    assert "outside the checkout" in capsys.readouterr().err
