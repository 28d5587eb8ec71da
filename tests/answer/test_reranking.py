"""Where re-ranking is on unasked, and how it is turned off."""

import asyncio

import pytest
from mcp import Client

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.integrations.mcp import MemoryServer

QUESTION = "Who signed off the budget of the project that Mara leads?"
LOOK_UP = wb.Step("retrieve_context", {"query": QUESTION})


def through_mcp(memory):
    async def talk():
        async with Client(MemoryServer(memory)) as client:
            return await client.call_tool("recall", {"query": QUESTION})

    assert not asyncio.run(talk()).is_error


WAYS = {
    "ask": lambda memory: memory.ask(QUESTION, judge="words"),
    "calibrate": lambda memory: memory.calibrate([QUESTION], [QUESTION], judge="words"),
    "chat": lambda memory: memory.chat(judge="words").send(QUESTION),
    "agent": lambda memory: wb.Agent(memory).run(wb.Plan("Look it up", [LOOK_UP])),
    "mcp": through_mcp,
}


@pytest.mark.parametrize("way", WAYS)
def test_it_is_on_with_a_named_embedder_unless_turned_off(demo, pairs_read, way):
    with demo.fork() as memory:
        memory.recall(QUESTION)
        memory.settings = wb.Settings(rerank=False)
        WAYS[way](memory)
        assert pairs_read == []
        memory.settings = wb.Settings()
        WAYS[way](memory)
        assert pairs_read


@pytest.mark.parametrize("embedder", [None, WordEmbedder()], ids=["none", "own"])
def test_any_other_memory_loads_no_model_unless_told_to(pairs_read, embedder):
    with wb.Memory(embedder=embedder) as memory:
        memory.add("Mara leads Project Heron.")
        for way in WAYS.values():
            way(memory)
        assert pairs_read == []
        assert memory.ask(QUESTION, rerank=True).trace.settings.rerank is True
        assert pairs_read


def test_a_keyword_or_a_rank_stage_turns_it_off_and_another_model_stays(demo, pairs_read):
    def setting(**options):
        return demo.ask(QUESTION, judge="words", **options).trace.settings.rerank

    own = {"rank": lambda run: run.built_in}
    assert (setting(rerank=False), setting(stages=own), pairs_read) == (False, None, [])
    assert setting(stages=own, rerank=True) is True
    assert setting(stages={"select": lambda run: run.built_in}) is True
    assert setting(settings=wb.Settings(rerank="a/b")) == "a/b"


def test_a_trace_is_answered_as_it_is(demo, pairs_read):
    trace = demo.recall(QUESTION, k=3)
    answer = demo.ask(trace, judge="words")
    assert (answer.status, answer.trace.context, pairs_read) == ("quoted", trace.context, [])
    with pytest.raises(wb.InvalidInputError, match="Give k to its recall"):
        demo.ask(trace, k=5)
    with pytest.raises(wb.InvalidInputError, match="another memory"):
        wb.Memory(embedder=None).ask(trace)
    with pytest.raises(wb.InvalidInputError, match="needs a question"):
        demo.ask(demo.spread("project-heron"))
