import http.server
import json
import threading
from functools import partial

import pytest

import workbench as wb
from tests.evaluation.test_formats import ROW
from workbench.evaluation import public_sets

FILES = {
    "hotpotqa.json": json.dumps([ROW]).encode(),
    "hotpotqa_corpus.json": json.dumps([{"title": "Kiln", "text": "In the shed."}]).encode(),
}


@pytest.fixture
def served(tmp_path, monkeypatch, private_cache):
    """A folder that a local server offers in place of the real host."""
    folder = tmp_path / "served"
    folder.mkdir()
    for name, data in FILES.items():
        (folder / name).write_bytes(data)
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        monkeypatch.delenv("WORKBENCH_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("WORKBENCH_MIRROR", f"http://127.0.0.1:{server.server_port}")
        checksums = {name: public_sets.blob_id(data) for name, data in FILES.items()}
        monkeypatch.setitem(public_sets.DOWNLOADS, "hipporag-hotpotqa", checksums)
        yield folder
        server.shutdown()


def test_the_checksum_is_gits_blob_id():
    assert public_sets.blob_id(b"") == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


def test_a_set_is_downloaded_once_with_its_licence_and_a_bar(served, capsys):
    benchmark = wb.load_benchmark("hotpotqa", progress=True)
    assert repr(benchmark).startswith("hipporag-hotpotqa: 1 questions")
    shown = capsys.readouterr().err
    assert "CC BY-SA 4.0" in shown
    assert "100%" in shown
    (served / "hotpotqa.json").unlink()
    assert wb.load_benchmark("hipporag-hotpotqa").questions == benchmark.questions


def test_a_damaged_copy_is_fetched_again(served, private_cache):
    wb.load_benchmark("hotpotqa")
    next(private_cache.rglob("hotpotqa.json")).write_bytes(b"[")
    assert len(wb.load_benchmark("hotpotqa").questions) == 1


def test_a_wrong_or_missing_file_is_not_kept(served, private_cache):
    (served / "hotpotqa.json").write_bytes(b"[]")
    with pytest.raises(wb.WorkbenchError, match="checksum"):
        wb.load_benchmark("hotpotqa")
    (served / "hotpotqa.json").unlink()
    with pytest.raises(wb.WorkbenchError, match="could not be downloaded"):
        wb.load_benchmark("hotpotqa")
    assert list(private_cache.rglob("*.json*")) == []


def test_local_data_comes_first(served, tmp_path, monkeypatch):
    (tmp_path / "data" / "hotpotqa").mkdir(parents=True)
    (tmp_path / "data" / "hotpotqa" / "dev.json").write_bytes(FILES["hotpotqa.json"])
    monkeypatch.setenv("WORKBENCH_DATA", str(tmp_path / "data"))
    assert wb.load_benchmark("hotpotqa").name == "hotpotqa"
