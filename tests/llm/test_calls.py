import pickle
import subprocess
import sys

import pytest

import workbench as wb
from tests.llm.fake_server import failure_of
from workbench.llm.calls import blank_calls


def test_a_function_may_yield_and_its_thinking_is_not_shown():
    def thinker(prompt):
        yield from ("\n<th", "ink>Hm</thi", "nk>\n", "<b>", str(prompt))

    reply = wb.LLM(thinker).complete("Hi", (pieces := []).append)
    assert (pieces, reply.text, reply.call.model) == (["<b>", "Hi"], "<b>Hi", "thinker")
    assert reply.call.tokens_estimated


def test_a_conversation_says_who_speaks():
    turns = [{"role": "assistant", "content": "Yes?"}, {"role": "user", "content": "Why?"}]
    assert wb.Prompt(turns).text == "assistant: Yes?\n\nuser: Why?"


def test_an_exception_from_on_text_cancels_the_call():
    closed = []

    def endless(prompt):
        try:
            while True:
                yield "la"
        finally:
            closed.append(True)

    llm = wb.LLM(endless)
    with pytest.raises(ZeroDivisionError):
        llm.complete("Sing", lambda text: 1 / 0)
    assert (closed, llm.calls[0].status, llm.calls[0].reply) == ([True], "cancelled", "")


async def later(prompt):
    return "Hello"


@pytest.mark.parametrize("function", [later, lambda p: None, lambda p: {"a": 1}, lambda p: [b"x"]])
def test_a_function_that_gives_no_text_is_reported(function):
    assert "must return a string" in str(failure_of(wb.LLM(function)))


def test_a_context_bounds_any_model():
    assert failure_of(wb.LLM(str, context=100), "word " * 100).call.status == "too_long"


def test_the_log_is_bounded_reads_as_a_frame_and_is_not_pickled():
    llm = wb.LLM(str, keep=2)
    assert llm.calls.table.is_empty()
    for text in "abc":
        llm.complete(wb.Prompt(text, purpose="test"))
    rows = llm.calls.table.select("purpose", "sent", "reply", "status", "retries", "error").rows()
    assert rows == [("test", text, text, "ok", 0, None) for text in "bc"]
    assert llm.calls.counts == {"ok": 3}
    assert len(pickle.loads(pickle.dumps(llm)).calls) == 0


def test_calls_that_drew_on_a_node_are_blanked_even_while_they_run():
    llm = wb.LLM(str)
    llm.complete(wb.Prompt("Earlier", node_ids=["gone", "kept"]))
    llm.complete(wb.Prompt("Other", node_ids=["kept"]))
    llm.complete(wb.Prompt("Running", node_ids=["gone"]), lambda text: blank_calls(["gone"], "any"))
    assert llm.calls.table.select("sent", "reply").rows() == [("", ""), ("Other",) * 2, ("", "")]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: wb.LLM("llama3.2:3b"), "provider:model"),
        (lambda: wb.LLM("olama:m"), "Did you mean 'ollama'"),
        (lambda: wb.LLM("ollama:"), "provider:model"),
        (lambda: wb.LLM(None), "provider:model"),
        (lambda: wb.LLM("ollama:m", host="box:port"), "host must be"),
        (lambda: wb.LLM("openai:m", host="box.example/v1"), "host must be"),
        (lambda: wb.LLM("groq:m", local=True), "loopback"),
        (lambda: wb.LLM("groq:m", think=True), "reasoning_effort"),
        (lambda: wb.LLM("ollama:m", think="hard"), "think must be"),
        (lambda: wb.LLM("ollama:m", options={"num_ctx": 9}), "context="),
        (lambda: wb.LLM("ollama:m", timeout=0), "timeout"),
        (lambda: wb.LLM(str, host="box.example"), "function"),
        (lambda: wb.Prompt(" "), "no text"),
        (lambda: wb.Prompt([{"role": "robot", "content": "Hi"}]), "role"),
        (lambda: wb.Prompt(["Hi"]), "Message"),
        (lambda: wb.Prompt("Hi", max_tokens=0), "max_tokens"),
    ],
)
def test_bad_arguments_are_named(make, words):
    with pytest.raises(wb.InvalidInputError, match=words):
        make()


def test_no_client_is_imported_before_the_first_call():
    code = "import sys, workbench; workbench.LLM('ollama:m'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"httpx", "ollama", "jsonschema"} & set(loaded)
