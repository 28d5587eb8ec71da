import socket

import pytest

import workbench as wb
from tests.llm.fake_server import Response, Script, failure_of, lines, message, ollama_says


@pytest.mark.parametrize(
    ("given", "address", "is_local"),
    [
        ("", "http://127.0.0.1:11434", True),
        (":8000", "http://127.0.0.1:8000", True),
        ("0.0.0.0", "http://127.0.0.1:11434", True),
        ("::", "http://[::1]:11434", True),
        ("[::1]:8000/llm/", "http://[::1]:8000/llm", True),
        (' "LocalHost:8000" ', "http://localhost:8000", True),
        ("box.example", "http://box.example:11434", False),
        ("http://box.example", "http://box.example", False),
        ("https://box.example:443/llm", "https://box.example/llm", False),
        ("192.0.2.7", "http://192.0.2.7:11434", False),
        ("127.0.0.1.example", "http://127.0.0.1.example:11434", False),
        ("ollama.com", "https://ollama.com", False),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, given, address, is_local):
    monkeypatch.setenv("OLLAMA_HOST", given)
    llm = wb.LLM("ollama:m")
    assert (llm.host, llm.is_local) == (address, is_local)


def test_a_reply_streams_from_loopback_past_any_proxy(server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url)  # A proxy would be sent the whole URL as its path.
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    server.script.responses = [ollama_says("Zoë\u2028", "\x85北京")]
    llm, pieces = wb.LLM("ollama:hf.co/org/model:Q4_K_M", host=server.url), []
    reply = llm.complete(wb.Prompt("Hi", max_tokens=9, temperature=0), pieces.append)
    assert pieces == ["Zoë\u2028", "\x85北京"]
    assert (reply.prompt_tokens, reply.reply_tokens, reply.cut_off) == (11, 7, False)
    assert server.script.requests[-1].url.path == "/api/chat"
    assert server.script.bodies == [
        {
            "model": "hf.co/org/model:Q4_K_M",
            "messages": [{"role": "user", "content": "Hi"}],
            "stream": True,
            "truncate": False,
            "shift": False,
            "think": False,
            "options": {"num_predict": 9, "temperature": 0, "num_ctx": 4096},
        }
    ]


def test_the_window_grows_with_the_prompt_and_never_shrinks():
    script = Script(ollama_says("Yes"))
    llm = script.llm("ollama:m")
    for text in ("Hi", "1234567890" * 900, "Hi"):
        llm.complete(text)
    assert [body["options"]["num_ctx"] for body in script.bodies] == [4096, 16384, 16384]


@pytest.mark.parametrize(("context", "window"), [(None, "32,768"), (512, "512")])
def test_a_prompt_that_does_not_fit_is_not_sent(context, window):
    script = Script(ollama_says("Yes"))
    error = failure_of(script.llm("ollama:m", context=context), "word " * 40_000)
    assert f"window of {window}." in str(error)
    assert (error.call.status, error.call.sent, script.bodies) == ("too_long", "", [])


@pytest.mark.parametrize(
    ("response", "status"),
    [
        (lines({"error": "the input length exceeds the context length"}, code=400), "too_long"),
        (ollama_says("From half a prompt", prompt_eval_count=4096), "too_long"),
        (lines(message("", thinking="Hm"), {"done": True}), "only_thinking"),
        (ollama_says(" \n"), "empty"),
        (lines(message("Half"), {"error": "the runner has stopped"}), "server_error"),
        (lines(message("Half")), "interrupted"),
        (Response("<html>It works!</html>"), "bad_reply"),
        (lines({"message": "Hello"}), "bad_reply"),
    ],
)
def test_each_failure_is_reported_as_what_it_is_and_not_retried(response, status):
    script = Script(response)
    assert failure_of(script.llm("ollama:m")).call.status == status
    assert len(script.bodies) == 1


def test_a_full_queue_is_retried():
    script = Script(lines({"error": "server busy"}, code=503), ollama_says("Yes"))
    assert script.llm("ollama:m").complete("Hi").call.retries == 1


def test_a_model_that_is_not_pulled_gives_the_command():
    script = Script(lines({"error": "model 'llama3.2:3b' not found"}, code=404))
    error = failure_of(script.llm("ollama:llama3.2:3b"))
    assert "Run `ollama pull llama3.2:3b`. It has: other:1b." in str(error)
    assert not any("authorization" in request.headers for request in script.requests)


def test_ollama_not_running_gives_the_command():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Held, but not listening.
        error = failure_of(wb.LLM("ollama:m", host=f"127.0.0.1:{ours.getsockname()[1]}"))
    assert "ollama serve`" in str(error)
    assert (error.call.status, error.call.retries) == ("unreachable", 0)


@pytest.mark.parametrize(("then", "status"), [("hang", "timeout"), ("drop", "interrupted")])
def test_a_server_that_stops_in_mid_reply_is_not_asked_again(server, then, status):
    server.script.responses = [lines(message("Half"), then=then)]
    call = failure_of(wb.LLM("ollama:m", host=server.url, timeout=1)).call
    assert (call.status, call.reply, call.retries) == (status, "", 0)
