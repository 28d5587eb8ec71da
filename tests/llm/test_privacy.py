import functools
import pickle
import traceback

import pytest

import workbench as wb
from tests.llm.fake_server import KEY, Script, failure_of, hosted_error, hosted_says, ollama_says
from workbench.llm.model import llm_for

PRIVATE = "Write to mara@example.org or ring +44 20 7946 0958."
REDACTED = "Write to [redacted email] or ring [redacted phone]."


@pytest.mark.parametrize(
    ("spec", "options", "sent"),
    [
        ("ollama:m", {}, PRIVATE),
        ("ollama:m", {"local": False}, REDACTED),
        ("ollama:m", {"host": "box.example"}, REDACTED),
        ("ollama:gpt-oss:120b-cloud", {}, REDACTED),
        ("ollama:glm:cloud", {}, REDACTED),
        ("openai:m", {"host": "http://localhost:1/v1"}, PRIVATE),
        ("groq:m", {}, REDACTED),
    ],
)
def test_what_leaves_the_machine_is_redacted(spec, options, sent):
    script = Script(ollama_says("Yes") if spec.startswith("ollama") else hosted_says("Yes"))
    assert script.llm(spec, **options).complete(PRIVATE).call.sent == sent
    assert script.bodies[0]["messages"][0]["content"] == sent


def test_a_function_is_local_unless_declared_otherwise():
    assert wb.LLM(str).complete(PRIVATE).text == PRIVATE
    assert wb.LLM(str, local=False).complete(PRIVATE).text == REDACTED


def test_the_schema_and_every_role_are_redacted_too():
    script = Script(hosted_says("1"))
    messages = [{"role": role, "content": PRIVATE} for role in ("system", "assistant", "user")]
    script.llm("nebius:m").complete(wb.Prompt(messages, {"description": PRIVATE}))
    assert b"mara@" not in script.requests[0].content


@pytest.mark.parametrize("spec", ["groq:m", "ollama:big:120b-cloud"])
def test_local_only_refuses_before_any_request(spec):
    script = Script()
    with pytest.raises(wb.ModelError, match="local_only"):
        script.llm(spec, local_only=True)
    with pytest.raises(wb.ModelError, match="local_only"):
        llm_for(script.llm(spec), local_only=True)
    assert script.requests == []


def test_a_renamed_cloud_model_is_found_out_before_the_prompt_is_sent():
    script = Script(ollama_says("Yes"))
    script.shown = {"remote_host": "https://ollama.com:443"}
    llm = script.llm("ollama:mine")
    failure_of(llm_for(llm, local_only=True), PRIVATE)
    assert (script.bodies, llm.calls.counts) == ([], {"not_local": 1})
    assert llm.complete(PRIVATE).call.sent == REDACTED


def test_a_presets_key_goes_to_another_host_only_when_named():
    script = Script(hosted_says("Yes"))
    script.llm("groq:m", host="https://other.example").complete("Hi")
    script.llm("groq:m", host="https://other.example", key_variable="GROQ_API_KEY").complete("Hi")
    assert [each.headers.get("authorization") for each in script.requests] == [
        None,
        f"Bearer {KEY}",
    ]


@pytest.mark.parametrize("unusable", ["", "two\nlines", "ключ"])
def test_the_key_is_read_at_each_call(monkeypatch, unusable):
    script = Script(hosted_says("Yes"))
    llm = script.llm("groq:m")
    monkeypatch.setenv("GROQ_API_KEY", unusable)
    assert "GROQ_API_KEY" in str(failure_of(llm))
    monkeypatch.setenv("GROQ_API_KEY", "renewed\n")
    llm.complete("Hi")
    assert [each.headers["authorization"] for each in script.requests] == ["Bearer renewed"]


@pytest.mark.parametrize(
    "echo", [KEY, f"{KEY[:3]}***{KEY[-4:]}", f"{KEY[-12:]}.", "x " * 295 + KEY]
)
def test_an_echoed_key_shows_nowhere(server, echo):
    server.script.responses = [hosted_error(401, f"Bad: {echo}")]
    llm = wb.LLM("groq:m", host=server.url, key_variable="GROQ_API_KEY")
    error = failure_of(llm)
    in_full = traceback.TracebackException.from_exception(error, capture_locals=True)
    assert (error.__cause__, error.__context__) == (None, None)
    shown = f"{list(in_full.format())}{llm.calls.table.rows()}{pickle.dumps((llm, error))}"
    assert KEY[-4:] not in shown
    assert KEY[:4] not in shown


def test_a_key_in_a_prompt_or_a_reply_is_not_kept():
    reply = wb.LLM(str).complete(f"It is {KEY}")
    assert (reply.text, reply.call.sent, reply.call.reply) == ("It is [key]",) * 3


def test_a_functions_error_keeps_its_cause_unless_that_holds_a_key():
    def broken(word, prompt):
        raise RuntimeError(f"No {word}")

    assert isinstance(failure_of(wb.LLM(functools.partial(broken, "luck"))).__cause__, RuntimeError)
    error = failure_of(wb.LLM(functools.partial(broken, KEY)))
    assert str(error) == "partial: The function raised RuntimeError: No [key]"
    assert (error.__cause__, error.__context__) == (None, None)


@pytest.mark.parametrize(
    "options",
    [{"key_variable": KEY}, {"host": f"https://u:{KEY}@a.example"}, {"host": f"http://a?k={KEY}"}],
)
def test_a_key_given_as_an_argument_is_refused_and_not_repeated(options):
    with pytest.raises(wb.InvalidInputError, match="environment variable") as raised:
        wb.LLM("openai:m", **options)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("ending", [OSError("down"), KeyboardInterrupt()])
def test_a_stream_that_breaks_off_leaves_no_secret_in_the_log(memory, ending):
    def model(prompt):
        yield "The token is ghp_a1B2c3"
        raise ending

    llm = wb.LLM(model)
    memory.add("The kiln is fired on Fridays.")
    with pytest.raises((wb.ModelError, KeyboardInterrupt)):
        memory.ask("When is the kiln fired?", llm=llm, min_support=0)
    assert "a1B2c3" not in str(llm.calls.table.rows())
    assert llm.calls[0].reply_tokens > 0
