"""Any history of ordinary use, against a plain model of what the user would expect to be there.

Each version of each text has a word of its own, by which its bytes can be found.
"""

import re
import shutil
import tempfile
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import workbench as wb
from tests.fakes import fixed_clock
from tests.store.helpers import bytes_of, stored_ids
from workbench.index import saved_index

TOPICS = {
    "kiln": "The kiln is fired weekly by {}, who stacks its shelves with care.",
    "glaze": "Every glaze gets sieved twice before {} pours buckets for tomorrow's class.",
    "clay": "Wet clay arrives on pallets, which {} wheels down into our cellar.",
}
MARK = re.compile(r"zq\d+x")
files, topics = st.sampled_from(["a.md", "b.md", "c.jsonl"]), st.sampled_from(sorted(TOPICS))
picks = st.integers(0, 20)


@dataclass(eq=False)
class Passage:
    """The same one through all its edits. `marks` has the word of each version."""

    file: str | None
    topic: str
    marks: list
    id: str = ""
    is_pinned: bool = False


@dataclass(eq=False)
class Record:
    """A turn or a task: what it `said`, and the marks and the agent's notes that it drew on."""

    said: object
    marks: set
    notes: set
    own_marks: set = frozenset()


class Use(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.notes = self.folder / "notes"
        self.notes.mkdir()
        self.numbers = count()
        self.llm = wb.LLM(lambda prompt: " ".join(MARK.findall(self.context)) + " did it [1].")
        self.memory = self.open()
        self.on_disk, self.live, self.gone = {}, [], []
        self.links, self.turns, self.tasks, self.written = set(), [], {}, {}
        self.forgotten = set()

    def open(self):
        return wb.Memory(self.folder / "team.db", embedder=None, clock=fixed_clock)

    def teardown(self):
        self.memory.close()
        shutil.rmtree(self.folder)

    def mark(self):
        return f"zq{next(self.numbers)}x"

    def save(self, file):
        texts = {topic: TOPICS[topic].format(mark) for topic, mark in self.on_disk[file].items()}
        form = '{{"id": "{0}", "text": "{1}"}}\n' if file.endswith("l") else "## {0}\n{1}\n"
        text = "".join(form.format(*pair) for pair in texts.items())
        (self.notes / file).write_text(text, "utf-8")

    @initialize()
    def start(self):
        for file, topic in (("a.md", "kiln"), ("a.md", "clay"), ("c.jsonl", "glaze")):
            self.write(file, topic, is_read=True)

    @rule(file=files, topic=topics, is_read=st.booleans())
    def write(self, file, topic, is_read):
        self.on_disk.setdefault(file, {})[topic] = self.mark()
        self.save(file)
        if is_read:
            self.ingest(forget_missing=False)

    @rule(file=files, topic=topics)
    def cut(self, file, topic):
        if self.on_disk.get(file, {}).pop(topic, None):
            self.save(file)
            self.ingest(forget_missing=False)

    @rule(file=files)
    def delete(self, file):
        self.on_disk.pop(file, None)
        (self.notes / file).unlink(missing_ok=True)

    @rule(forget_missing=st.booleans())
    def ingest(self, forget_missing):
        self.memory.ingest(self.notes, forget_missing=forget_missing)
        for file, marks in self.on_disk.items():
            held = {passage.topic: passage for passage in self.live if passage.file == file}
            for topic in held.keys() - marks.keys():
                self.live.remove(held[topic])
                self.gone.append(held[topic])
            for topic, mark in marks.items():
                if topic not in held:
                    self.live.append(Passage(file, topic, [mark]))
                elif held[topic].marks[-1] != mark:
                    held[topic].marks.append(mark)
        if forget_missing:
            self.expect_erased(lambda passage: passage.file not in (None, *self.on_disk))

    @rule(topic=topics)
    def add(self, topic):
        self.live.append(Passage(None, topic, [mark := self.mark()]))
        self.memory.add(TOPICS[topic].format(mark))

    @rule(pick=picks)
    def update(self, pick):
        if own := [passage for passage in self.live if not passage.file]:
            passage = own[pick % len(own)]
            passage.marks.append(mark := self.mark())
            self.memory.update(passage.id, text=TOPICS[passage.topic].format(mark))

    @precondition(lambda self: self.live)
    @rule(first=picks, second=picks)
    def link_or_pin(self, first, second):
        a, b = (self.live[pick % len(self.live)] for pick in (first, second))
        if a is b:
            a.is_pinned = True
            self.memory.pin(a.id)
        else:
            self.memory.link(a.id, b.id, kind="mine")
            self.links.add(frozenset((a, b)))

    @rule(topic=topics)
    def chat(self, topic):
        question = f"Who handles the {topic} in week {next(self.numbers)}?"
        chat = self.memory.chat(self.llm, k=2, min_support=0, window=2)
        turn = chat.begin(question)
        self.context = turn.trace.context
        answer = turn.finish()
        self.context = answer.trace.context
        stale = {mark for t in self.turns if self.is_outdated(t) for mark in t.own_marks}
        repeated = {mark for t in self.turns if not self.is_outdated(t) for mark in t.marks}
        in_history = set(MARK.findall(self.llm.calls[-1].sent.replace(self.context, "")))
        assert in_history & stale <= repeated
        passages = [*turn.trace.passages, *answer.trace.passages]
        self.turns.append(self.record((question, answer.text), passages, answer.trace.passages))

    @rule(topic=topics, is_approved=st.booleans())
    def run_task(self, topic, is_approved):
        steps = [
            wb.Step("retrieve_context", {"query": topic, "k": 1}),
            wb.Step("write_memory", {"text": f"Note {next(self.numbers)}. {{{{step 1}}}}"}),
        ]
        read = self.memory.recall(topic, 1, where=lambda n: n.source != "agent:reflection").passages
        task = wb.Agent(self.memory).run(wb.Plan(f"Copy {topic} {next(self.numbers)}", steps))
        self.tasks[task.id] = self.record(
            (task.goal, task.steps[0].output), [*task.evidence, *read]
        )
        if is_approved:
            self.approve()

    @rule()
    def approve(self):
        agent = wb.Agent(self.memory)
        for task in [task for task in agent.tasks if task.status == "waiting"][-1:]:
            assert agent.approve(task.ticket).status == "done"
            self.written[task.steps[1].output] = self.tasks[task.id]

    @precondition(lambda self: self.live)
    @rule(pick=picks)
    def forget_a_passage(self, pick):
        passage = self.live[pick % len(self.live)]
        assert self.memory.forget(passage.id)
        # A row that was cut and came back under its id is the same row.
        is_row = passage.file == "c.jsonl"
        self.expect_erased(lambda other: other is passage or (is_row and other.id == passage.id))

    @rule(file=files)
    def forget_a_file(self, file):
        if any(passage.file == file for passage in self.live + self.gone):
            assert self.memory.forget(source=self.notes / file)
            self.expect_erased(lambda passage: passage.file == file)

    @rule()
    def consolidate(self):
        self.memory.consolidate()

    @rule()
    def reopen(self):
        self.memory.close()
        self.memory = self.open()

    def record(self, said, passages, shown=()):
        marks = {mark for node in passages for mark in MARK.findall(node.text)}
        own = {
            mark for n in shown if n.origin in ("user", "document") for mark in MARK.findall(n.text)
        }
        return Record(said, marks, {n.id for n in passages if n.origin == "model"}, own)

    def is_outdated(self, turn):
        return not turn.own_marks <= {passage.marks[-1] for passage in self.live}

    def expect_erased(self, is_meant):
        for passage in filter(is_meant, self.live + self.gone):
            self.forgotten.update(passage.marks)
            (self.live if passage in self.live else self.gone).remove(passage)
            # Or the next ingest would bring it back.
            if self.on_disk.get(passage.file, {}).get(passage.topic) in self.forgotten:
                del self.on_disk[passage.file][passage.topic]
                self.save(passage.file)

    def may_be_erased(self, record):
        """An agent's note goes with its own sources, and takes along what drew on it."""
        return record.marks & self.forgotten or record.notes - set(stored_ids(self.memory))

    @invariant()
    def the_passages_are_as_last_read_and_keep_their_links(self):
        nodes = self.memory.nodes.select("id", "text", "origin").rows()
        found = {text: i for i, text, origin in nodes if text and origin in ("user", "document")}
        assert set(found) == {TOPICS[p.topic].format(p.marks[-1]) for p in self.live}
        for passage in self.live:
            passage.id = found[TOPICS[passage.topic].format(passage.marks[-1])]
        links = self.memory.synapses.filter(kind="mine").select("source", "target").rows()
        assert set(map(frozenset, links)) == {
            frozenset(end.id for end in link) for link in self.links if link <= set(self.live)
        }
        pinned = self.memory.retention.filter(pinned=True)["id"]
        assert set(pinned) == {passage.id for passage in self.live if passage.is_pinned}

    @invariant()
    def only_forgetting_erases_turns_tasks_and_notes(self):
        for turn, expected in zip(self.memory.chat().history, self.turns, strict=True):
            if not self.may_be_erased(expected):
                assert (turn.question, turn.reply) == expected.said
                assert turn.outdated == self.is_outdated(expected) or expected.notes
        for task in wb.Agent(self.memory).tasks:
            if not self.may_be_erased(self.tasks[task.id]):
                assert (task.goal, task.steps[0].output) == self.tasks[task.id].said
                assert task.status in ("waiting", "done")
        kept = {note for note, task in self.written.items() if not self.may_be_erased(task)}
        assert kept <= set(stored_ids(self.memory))

    @invariant()
    def what_was_forgotten_is_gone(self):
        logged = " ".join(call.sent + call.reply for call in self.llm.calls)
        left = bytes_of(self.memory.path).decode("latin-1") + logged
        assert self.forgotten.isdisjoint(MARK.findall(left))
        assert self.memory.check() + self.memory.verify_audit() == []


@pytest.mark.parametrize(
    "worth_saving", [saved_index.WORTH_SAVING, 1], ids=["built", "saved index"]
)
def test_only_forgetting_destroys_and_it_leaves_nothing(worth_saving, monkeypatch):
    monkeypatch.setattr(saved_index, "WORTH_SAVING", worth_saving)
    quick = settings(
        max_examples=15,
        stateful_step_count=30,
        derandomize=True,
        database=None,
        # Shrinking a history takes minutes.
        phases=[Phase.generate],
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Use, settings=quick)
