from threading import Thread

import pytest

from tests.llm.fake_server import KEY, LoopbackServer


@pytest.fixture(autouse=True)
def made_up_keys(monkeypatch):
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    for provider in ("OLLAMA", "GEMINI", "GROQ", "NEBIUS", "OPENAI"):
        monkeypatch.setenv(f"{provider}_API_KEY", KEY)


@pytest.fixture
def server():
    with LoopbackServer() as running:
        Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.closing.set()
        running.shutdown()
