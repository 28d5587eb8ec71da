"""Each public class has a short, stable repr, and shows something of use in a notebook."""

import re

import pytest
from IPython.core.formatters import DisplayFormatter

from tests.public.instances import instances
from tests.public.surface import entries

CLASSES = {
    entry.name: entry.value
    for entry in entries()
    if entry.kind == "class" and not issubclass(entry.value, Exception)
}
# These print as a table, with a line for each measure.
TABLES = ("wb.LearningReport", "wb.SpeedReport")
# Words that the repr of the instance must hold.
SAYS = dict(
    line.split(": ", 1)
    for line in """\
wb.Agent: 1 pending
wb.Benchmark: 5 questions
wb.FetchReport: 91 MB
wb.File: kiln.log
wb.Firewall: rules active
wb.Health: Isolated passages: 1
wb.Hop: from 'mara' to 'heron'
wb.IngestReport: 3 added
wb.LLM: local
wb.LearningReport: held out
wb.Lookup: query=
wb.ModelExtractor: <lambda>
wb.Node: fired on Fridays
wb.Prompt: Answer the question
wb.Run: 'kiln or Mara'
wb.Settings: rule=
wb.SimulatedClock: 2026-01-01
wb.SpringHistory: 1 snapshot of
wb.Step: create_project
wb.Tool: consequential
wb.Tuning: Held-out
wb.integrations.langchain.MemoryRetriever: 3 passages
wb.integrations.mcp.MemoryServer: recall, why, history, add
Calibration: min_support
Call: status='ok'
CallLog: 'ok'
ChatTurn: status='answered'
Citation: id='mara'
Confidence: certain
Consolidation: 0 promoted
Embedder: all-MiniLM-L6-v2
Entity: Odile
Evidence: 3 passages
Fact: thanks Odile
Finding: injection
Finds: thanks Odile
Impact: Buys clay
Learned: new links: 3
Message: Answer the question
Name: The chief
PendingTurn: What does Mara lead?
Persona: a potter
Personas: Ada
Prompts: answer, chat
Question: type='depth-3'
Relation: thanks
Reply: Project Heron
Sentence: status='supported'
SmallWorld: sigma=
Springs: 3 springs
Tally: 0 read
Target: question=
Verdict: Blocked by
Via: Project Heron
recall.Step: 'heron', hop 1""".splitlines()
)


@pytest.fixture(scope="module")
def twice(tmp_path_factory):
    return [instances(tmp_path_factory.mktemp("files")) for _ in range(2)]


@pytest.mark.parametrize("name", CLASSES)
def test_a_public_class_has_a_short_stable_repr_and_a_useful_display(name, twice):
    first, second = ([x for x in found if isinstance(x, CLASSES[name])] for found in twice)
    assert first, "Add one to instances.py."
    text = repr(first[-1])
    assert text == repr(second[-1])
    assert not re.search(r"0x[0-9a-f]{6}| object at |<function", text, re.IGNORECASE)
    assert len(text) <= 600 or name in TABLES
    if name in SAYS:
        assert SAYS[name] in text
    else:
        shown, _ = DisplayFormatter().format(first[-1])
        assert shown["text/plain"] == text
        assert shown.keys() - {"text/plain"}, "Give it a rich display, or list it in SAYS."
