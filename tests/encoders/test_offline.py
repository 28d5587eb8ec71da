"""`fetch`, against a hub of the test's own."""

import hashlib
import json
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from huggingface_hub import constants, file_download, hf_hub_url, model_info

import workbench as wb
from workbench import cli
from workbench.encoders import cross_encoder, entailment, hub, minilm, reader, statements
from workbench.encoders.models import DEFAULT_MODEL

COMMIT = "a" * 40
NEEDED = {
    "model.safetensors": b"w" * 200_000,
    "config.json": b"{}",
    "tokenizer.json": b"[]",
    "modules.json": b'[{"path": "1_Pooling", "type": "Pooling"}]',
    "1_Pooling/config.json": b"{ }",
}
OTHERS = ("pytorch_model.bin", "tf_model.h5", "onnx/model.onnx", "openvino/config.json")


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        listing = {"id": "a/b", "siblings": [{"rfilename": name} for name in (*NEEDED, *OTHERS)]}
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        body = NEEDED.get(name, json.dumps(listing).encode())
        self.send_response(404 if "absent" in self.path else 200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


def point_at(monkeypatch, port):
    address = f"http://127.0.0.1:{port}"
    template = "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    for module in (constants, file_download):  # Older versions keep a copy in the second.
        monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", address + template, False)
    assert hf_hub_url("a/b", "c").startswith(address)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(model_info.__self__, "endpoint", address)


def cut_off(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        point_at(monkeypatch, closed.getsockname()[1])


@pytest.fixture
def asked(monkeypatch, in_a_folder):
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", "cache")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        point_at(monkeypatch, server.server_port)
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server.asked
        server.shutdown()


def statuses(report):
    return report.table["status"].to_list()


def files_in(cache, name=DEFAULT_MODEL):
    folder = Path(cache, f"models--{name.replace('/', '--')}", "snapshots", COMMIT)
    return {f.relative_to(folder).as_posix(): f for f in folder.rglob("*") if f.is_file()}


def test_only_what_loading_needs_is_downloaded_and_only_once(asked):
    report = wb.fetch(["a/b", "all-MiniLM-L6-v2", "all-MiniLM-L6-v2:int8"])
    size = sum(map(len, NEEDED.values()))
    names = (
        DEFAULT_MODEL,
        cross_encoder.MODEL,
        reader.MODEL,
        entailment.MODEL,
        statements.JUDGE,
        "a/b",
    )
    assert report.table.rows() == [(name, size, "downloaded") for name in names]
    assert files_in("cache").keys() == NEEDED.keys()
    asked.clear()
    assert (statuses(wb.fetch("a/b")), asked) == (["already here"] * 6, [])


@pytest.mark.parametrize("lost", ["model.safetensors", "tokenizer.json"])
def test_a_download_that_was_cut_short_is_finished(asked, lost):
    wb.fetch()
    files_in("cache")[lost].unlink()
    assert statuses(wb.fetch()) == ["downloaded", *["already here"] * 4]
    assert files_in("cache").keys() == NEEDED.keys()


def test_a_copy_carries_the_models_to_a_machine_with_no_network(asked, monkeypatch, capsys):
    assert cli.main(["fetch", "a/b", "--copy-to", "stick"]) == 0
    assert "   1 MB  in all" in capsys.readouterr().out
    assert not any(file.is_symlink() for file in Path("stick").rglob("*"))
    cut_off(monkeypatch)
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", "other")
    assert statuses(wb.fetch(copy_from="stick")) == ["copied"] * 6
    assert {name: f.read_bytes() for name, f in files_in("other", "a/b").items()} == NEEDED
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", "third")
    files_in("stick/hub")["model.safetensors"].unlink()
    with pytest.raises(wb.EmbedderError, match="or a part of it"):
        wb.fetch(copy_from="stick")


def test_first_use_downloads_what_fetch_would(asked, monkeypatch):
    monkeypatch.setattr(minilm, "MiniLM", lambda folder, *_, **__: folder)
    folder = minilm.load.__wrapped__(DEFAULT_MODEL, 256, int8=True)
    assert files_in("cache")["model.safetensors"].parent == folder
    assert statuses(wb.fetch()) == ["already here", *["downloaded"] * 4]


def test_with_no_network_the_errors_say_what_to_do(asked, monkeypatch):
    hub.require_reachable("a/absent")
    cut_off(monkeypatch)
    with pytest.raises(wb.EmbedderError, match="--copy-from"):
        wb.fetch()
    with pytest.raises(ConnectionError, match="`workbench fetch` gets models ahead"):
        hub.require_reachable("a/b")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"models": "a/absent"}, "Check its name"),
        ({"models": "ollama:llama3.2"}, "ollama pull llama3.2"),
        ({"models": "../b"}, "no model's name"),
        ({"copy_to": "file"}, "cannot be copied"),
        ({"copy_to": 3}, "folder's path"),
    ],
)
def test_bad_input_gets_advice(asked, arguments, advice):
    Path("file").touch()
    with pytest.raises(wb.WorkbenchError, match=advice):
        wb.fetch(**arguments)


def test_a_default_model_that_only_pytorch_could_load_is_completed(asked):
    wb.fetch()
    tokenizer = hub.folder_with(DEFAULT_MODEL) / "tokenizer.json"
    tokenizer.rename(tokenizer.with_name("vocab.txt"))
    assert wb.fetch().table["status"].to_list() == ["downloaded", *["already here"] * 4]
    assert tokenizer.exists()


@pytest.mark.parametrize("model", [True, "a/b"])
def test_a_missing_reranker_is_an_error_that_gives_both_ways_out(asked, memory, monkeypatch, model):
    cut_off(monkeypatch)
    monkeypatch.setattr(minilm, "load", minilm.load.__wrapped__)
    monkeypatch.setattr(minilm, "has_gpu", lambda: False)
    memory.add("The kiln is hot.")
    with pytest.raises(wb.EmbedderError, match=r"`workbench fetch.*rerank=False"):
        memory.ask("Is the kiln hot?", rerank=model)
