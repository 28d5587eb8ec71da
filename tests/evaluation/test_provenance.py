import json
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.encoders import cross_encoder
from workbench.encoders.embedder import vectorizer_for
from workbench.encoders.models import DEFAULT_MODEL, INT8
from workbench.evaluation import provenance


def code_at(source, monkeypatch):
    source.mkdir(parents=True, exist_ok=True)
    monkeypatch.setattr(provenance, "_SOURCE", source)
    provenance._commit.cache_clear()
    record = provenance.of_code()
    return record["commit"], record["modified"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_checkout_gives_its_commit_and_a_users_repository_does_not(tmp_path, monkeypatch):
    def git(*arguments):
        who = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *who, *arguments], cwd=tmp_path, text=True).strip()

    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        monkeypatch.delenv(name, raising=False)
    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "Start")
    head = git("rev-parse", "HEAD")
    (tmp_path / "results.csv").touch()
    assert code_at(tmp_path / "workbench", monkeypatch) == (head, False)
    (tmp_path / "workbench" / "new.py").touch()
    assert code_at(tmp_path / "workbench", monkeypatch) == (head, True)
    monkeypatch.setattr(provenance, "distribution", lambda _: installed(None))
    assert code_at(tmp_path / "site-packages" / "workbench", monkeypatch) == (None, None)


def installed(origin):
    return SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))


def test_an_install_from_git_gives_its_commit(tmp_path, monkeypatch):
    origin = {"url": "file:///clone", "vcs_info": {"vcs": "git", "commit_id": "abc123"}}
    monkeypatch.setattr(provenance, "distribution", lambda _: installed(origin))
    assert code_at(tmp_path / "workbench", monkeypatch) == ("abc123", False)


def test_a_named_model_has_the_hubs_revision(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path))
    for name, commit in ((DEFAULT_MODEL, "aaa"), (cross_encoder.MODEL, "bbb")):
        refs = tmp_path / f"models--{name.replace('/', '--')}" / "refs"
        refs.mkdir(parents=True)
        (refs / "main").write_text(commit, "utf-8")
    assert provenance.of_models(vectorizer_for(DEFAULT_MODEL + INT8), [True, None, True]) == {
        "rerankers": [cross_encoder.MODEL],
        "revisions": {DEFAULT_MODEL + INT8: "aaa", cross_encoder.MODEL: "bbb"},
    }


def test_a_folders_revision_follows_its_files(tmp_path):
    revisions = []
    for weights in (b"a", b"b", b"a"):
        (tmp_path / "model.safetensors").write_bytes(weights)
        revisions += provenance.of_models(None, [str(tmp_path)])["revisions"].values()
    assert revisions[0] == revisions[2] != revisions[1]


def test_the_record_names_what_ran(demo_benchmark):
    def by_length(_, texts):
        return map(len, texts)

    few, embedder = demo_benchmark.slice(2, passages=10), WordEmbedder()
    mine = {"mine": wb.Settings(rerank=by_length)}
    record = wb.compare(few, methods="bm25", retrievers=mine, embedder=embedder).record
    assert record["revisions"] == {embedder.name: None, "function:by_length": None}
    assert record["commit"] == provenance.of_code()["commit"]


def test_the_citation_is_of_this_version():
    citation = yaml.safe_load((Path(__file__).parents[2] / "CITATION.cff").read_bytes())
    assert citation["version"] == wb.__version__
