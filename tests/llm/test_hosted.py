"""Gemini, Groq, Nebius and OpenAI, as a fake speaks for them."""

import httpx
import pytest

import workbench as wb
from tests.llm.fake_server import (
    KEY,
    Response,
    Script,
    delta,
    events,
    failure_of,
    gemini_error,
    hosted_error,
    hosted_says,
    lines,
)

DAILY = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}
DATES = {"date": "Fri, 01 May 2026 10:00:00 GMT", "retry-after": "Fri, 01 May 2026 10:00:07 GMT"}


@pytest.mark.parametrize(
    ("provider", "url", "length"),
    [
        ("gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "max_tokens"),
        ("groq", "https://api.groq.com/openai/v1", "max_tokens"),
        ("nebius", "https://api.tokenfactory.nebius.com/v1", "max_tokens"),
        ("openai", "https://api.openai.com/v1", "max_completion_tokens"),
    ],
)
def test_each_preset_streams(provider, url, length):
    script, pieces = Script(hosted_says("Zo", "ë")), []
    llm = script.llm(f"{provider}:org/model:free")
    reply = llm.complete(wb.Prompt("Hi", max_tokens=5), pieces.append)
    assert (pieces, reply.text, reply.prompt_tokens, reply.reply_tokens) == (
        ["Zo", "ë"],
        "Zoë",
        11,
        7,
    )
    (request,), (body,) = script.requests, script.bodies
    assert request.url == f"{url}/chat/completions"
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert set(body) == {"model", "messages", "stream", "stream_options", length}
    assert body["model"] == "org/model:free"


def test_options_override_the_prompt_and_none_removes_a_field(server):
    server.script.responses = [hosted_says("Cut", reason="length")]
    options = {"temperature": None, "max_completion_tokens": 99}
    llm = wb.LLM("openai:m", host=f"{server.url}/v1/", options=options)
    assert llm.complete(wb.Prompt("Hi", max_tokens=5, temperature=0)).cut_off
    (body,) = server.script.bodies
    assert (body["max_completion_tokens"], "temperature" in body) == (99, False)


@pytest.mark.parametrize(("provider", "mode"), [("groq", "json_object"), ("gemini", "json_schema")])
def test_a_schema_is_asked_for_in_the_providers_way(provider, mode):
    script = Script(lines({"choices": [{"message": {"content": '{"a": 1}'}}]}))
    reply = script.llm(f"{provider}:m").complete(wb.Prompt("Hi", {"type": "object"}))
    assert (reply.data, reply.call.tokens_estimated) == ({"a": 1}, True)
    assert script.bodies[0]["response_format"]["type"] == mode
    assert script.bodies[0]["stream"] == (provider != "groq")


@pytest.mark.parametrize(
    ("first", "wait"),
    [
        (hosted_error(429, "Limit on tokens per minute", {"retry-after": "12"}), 12),
        (hosted_error(503, "Overloaded", DATES), 7),
        (gemini_error(429, "Quota exceeded", {"retryDelay": "45.83s"}), 45.83),
        (hosted_error(429, "Slow down", {"retry-after": "nan"}), 0.5),
        (Response("<html>Bad gateway</html>", 502), 0.5),
        (events({"error": {"code": 503, "message": "Overloaded"}}), 0.5),
        (httpx.ConnectError("No route"), 0.5),
    ],
)
def test_a_passing_failure_is_retried_after_the_servers_delay(first, wait):
    script = Script(first, hosted_says("Yes"))
    call = script.llm("gemini:m").complete("Hi").call
    assert (script.waits, call.retries, call.status) == ([wait], 1, "ok")


def test_retries_are_bounded():
    script = Script(hosted_error(500, "Broken"))
    assert "Tried 3 times" in str(failure_of(script.llm("nebius:m")))
    assert script.waits == [0.5, 1]


@pytest.mark.parametrize(
    ("response", "status", "words"),
    [
        (hosted_error(401, "Invalid API Key"), "unauthorized", "GEMINI_API_KEY"),
        (Response('{"detail": "No access"}', 403), "unauthorized", "403: No access."),
        (gemini_error(400, "API key not valid."), "unauthorized", "400: API key not valid."),
        (gemini_error(400, 'Unknown name "seed"'), "rejected", '400: Unknown name "seed".'),
        (hosted_error(404, "No such model"), "not_found", "No such model"),
        (gemini_error(429, "Exceeded", DAILY, {"retryDelay": "3s"}), "quota", "daily quota"),
        (hosted_error(429, "On tokens per day (TPD)"), "quota", "daily quota"),
        (hosted_error(429, "Pay", type="insufficient_quota"), "quota", "credit"),
        (hosted_error(429, "Wait", {"retry-after": "900"}), "rate_limited", "900 s"),
        (hosted_error(400, "Reduce it", type="context_length_exceeded"), "too_long", "lower k"),
        (hosted_error(413, "Request too large"), "too_long", "lower k"),
        (Response("", 307, {"location": "https://other.example/"}), "rejected", "not followed"),
        (events(delta("Half"), {"error": {"message": "Lost"}}), "server_error", "Lost"),
        (events(delta("Half"), done=False), "interrupted", "before the reply was complete"),
        (events(delta("", "length", reasoning_content="Hm")), "only_thinking", "max_tokens"),
        (hosted_says(reason="content_filter"), "filtered", "content filter"),
        (events(delta([1])), "bad_reply", "not text"),
        (httpx.ReadTimeout(""), "timeout", "timeout="),
    ],
)
def test_a_lasting_failure_is_reported_as_what_it_is_and_not_retried(response, status, words):
    script = Script(response)
    llm = script.llm("gemini:m")
    assert words in str(failure_of(llm))
    assert (llm.calls.counts, len(script.requests)) == ({status: 1}, 1)


def test_keep_alive_lines_do_not_put_off_the_time_out():
    script = Script(Response(": still here\n\n" * 5000))
    assert failure_of(script.llm("nebius:m", timeout=0.001)).call.status == "timeout"
