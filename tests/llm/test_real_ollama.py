"""Against a real server. The model is tiny and not repeatable, so no test reads what it says."""

import re

import polars as pl
import pytest

import workbench as wb
from tests.llm.real_server import MODEL

STORY = "Tell a long story about a lighthouse."


def test_a_reply_streams_and_is_counted(ollama):
    pieces = []
    reply = ollama.complete(wb.Prompt(STORY, temperature=0), pieces.append)
    assert len(pieces) > 1
    assert "".join(pieces).strip() == reply.text
    assert reply.prompt_tokens > 8
    assert len(pieces) <= reply.reply_tokens <= 32
    assert not reply.call.tokens_estimated
    assert ollama.is_local


def test_a_reply_that_reaches_max_tokens_is_marked(ollama):
    llm = wb.LLM(ollama.name, host=ollama.host)
    reply = llm.complete(wb.Prompt(STORY, max_tokens=3, temperature=0))
    assert (reply.cut_off, reply.reply_tokens) == (True, 3)


def test_structured_output_matches_its_schema(ollama):
    colours = ["red", "blue"]
    schema = {
        "type": "object",
        "properties": {"colour": {"enum": colours}},
        "required": ["colour"],
        "additionalProperties": False,
    }
    reply = ollama.complete(wb.Prompt("What colour is the sky?", schema, temperature=0))
    assert reply.data["colour"] in colours


def test_a_call_can_be_cancelled(ollama):
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ollama.complete(wb.Prompt(STORY, temperature=0), stop)
    assert ollama.calls[-1].status == "cancelled"


def test_a_prompt_beyond_the_models_own_window_is_not_sent(ollama):
    with pytest.raises(wb.ModelError, match=r"window of 8,192\. It was not sent"):
        ollama.complete("The kiln is hot. " * 3000)


# Each digit is a token, so these pass our estimate, and only the server can refuse them.
@pytest.mark.parametrize(
    "texts", [["1234567890" * 900], ["1234567890" * 900, "Noted.", "And now?"]], ids=["one", "chat"]
)
def test_the_server_refuses_what_it_would_otherwise_cut(ollama, texts):
    roles = ["user", "assistant", "user"]
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]
    with pytest.raises(wb.ModelError, match=r"HTTP 400.*too long"):
        wb.LLM(ollama.name, host=ollama.host, context=4096).complete(wb.Prompt(messages))


def test_a_model_that_is_not_pulled_gives_the_command(ollama):
    with pytest.raises(wb.ModelError, match=f"ollama pull absent:1b`. It has: {MODEL}"):
        wb.LLM("ollama:absent:1b", host=ollama.host).complete("Hello")


def test_ask_streams_an_answer_from_the_context(ollama, memory):
    memory.add("The kiln is fired on Fridays.", id="kiln")
    answer = memory.ask("When is the kiln fired?", llm=ollama, on_text=(pieces := []).append)
    (call,) = answer.calls
    assert "The kiln is fired on Fridays." in call.sent
    assert call is ollama.calls[-1]
    assert call.reply_tokens > 0
    assert answer.model == ollama.name
    assert pieces


def test_ingest_extracts_with_the_model_once(ollama, memory):
    llm = wb.LLM(ollama.name, host=ollama.host)
    extractor = wb.ModelExtractor(llm, max_entities=1, max_relations=0, max_memories=0)
    notes = [{"id": "mara", "text": "Mara Lind leads Project Heron."}]
    memory.ingest(notes, extractor=extractor)
    assert extractor.tally.read == 1
    memory.ingest(notes, extractor=extractor)
    assert [call.purpose for call in llm.calls] == ["extraction"]
    assert memory.check() == []


def test_a_plan_is_valid_or_refused_with_the_reason(ollama, memory):
    memory.add("The kiln is fired on Fridays.", id="kiln")
    llm = wb.LLM(ollama.name, host=ollama.host, options={"num_predict": 96})
    agent = wb.Agent(memory, llm, max_steps=1)  # Planning runs no step.
    revision, plan, reason = memory.revision, None, ""
    try:
        plan = agent.plan("Find out when the kiln is fired.")
    except wb.PlanError as error:
        reason = str(error)
    if plan is None:
        assert re.search(r"Step 1 \(\w+\): \w|cut off|found no way|withheld", reason), reason
    else:
        assert plan == agent.plan(plan)
        assert plan.steps[0].tool in agent.tools.filter(pl.col("rule") != "deny")["name"]
    # The server took the schema, and held the model to it.
    assert llm.calls[-1].status in ("ok", "cut_off")
    assert memory.revision == revision
