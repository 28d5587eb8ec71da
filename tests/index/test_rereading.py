"""A change reads again only the passages that it bears on, and gives what a fresh build gives."""

import random
from contextlib import suppress

import numpy as np
import pytest

import workbench as wb
from tests.store.helpers import graph_of
from workbench.engine import engine_of
from workbench.index import documents, index, mentions, saved_index
from workbench.ingest import entity_rules
from workbench.text.prose import Prose

WORDS = "Mara Lind Street Bank of OF The the mara lind met Lund (BL) (ML) OPS-1 北京 大学".split()
NAMES = ["Mara", "Lind", "Mara Lind", "Lind Street", "Bank of Lund", "the Bank", "BL", "北京"]


@pytest.fixture
def read(monkeypatch):
    """Grows by each text that is read for names."""
    texts, prose_of = [], Prose.of
    monkeypatch.setattr(Prose, "of", lambda text: (texts.append(text), prose_of(text))[1])
    return texts


def state_of(memory):
    return graph_of(memory), memory.entities.rows()


def fillers(count):
    return [
        {"id": f"f{i}", "title": f"Note {i}", "text": f"Filler {i} on what Mara Lind said."}
        for i in range(count)
    ]


def random_step(memory, chance):
    def text():
        parts = chance.choices([*WORDS, *NAMES], k=chance.randrange(7))
        return "".join(part + chance.choice([" ", " ", " ", ", ", ". "]) for part in parts)

    def add():
        title = chance.choice([*NAMES, None, None])
        tags, aliases = (chance.sample(NAMES, chance.random() < 0.2) for _ in range(2))
        memory.add(
            f"{text()}.", id=chance.choice("abcdefgh"), title=title, entities=tags, aliases=aliases
        )

    name, other = chance.sample(NAMES, 2)
    rule = chance.choice(["capitals", "ticket", "acronym", "own"])
    steps = [
        *[add] * 10,
        *[lambda: memory.merge(name, other), lambda: memory.unmerge(name)] * 2,
        lambda: memory.forget(chance.choice("abcdefgh")),
        lambda: memory.ignore_entity(name),
        lambda: memory.restore_entity(name),
        lambda: memory.add_entity_rule(rule, chance.choice([None, "met", r"Lind \w+"])),
        lambda: memory.remove_entity_rule(rule),
    ]
    with suppress(wb.UnknownIdError, wb.InvalidInputError):
        chance.choice(steps)()


@pytest.mark.parametrize("seed", range(8))
def test_overlapping_names_that_come_and_go_give_a_fresh_build(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(mentions, "_SLOTS_AT_ONCE", 3)
    monkeypatch.setattr(index, "_NODES_AT_ONCE", 2)
    with wb.Memory(embedder=None) as memory:
        for _ in range(25):
            for _ in range(chance.choice([1, 1, 3])):
                random_step(memory, chance)
            with (
                engine_of(memory).index.current() as live,
                engine_of(memory).store.read() as reader,
            ):
                fresh = index.Index(live.now)
                fresh.apply(reader.changes_since(None))
                assert entities_of(live) == entities_of(fresh)
                shared = {s for e in live.entities.all() if len(e.mentions) > 1 for s in e.mentions}
                assert all(
                    entity in list(live.entities.shared_by(slot))
                    for entity in live.entities.all()
                    for slot in (entity.mentions if len(entity.mentions) > 1 else ())
                )
                assert live.entities.may_link(np.array(list(shared), np.intp)).all()


def entities_of(built):
    def by_id(spellings):
        return {built.nodes.ids[slot]: spelling for slot, spelling in spellings.items()}

    return [
        (e.key, e.label, by_id(e.about), by_id(e.mentions), built.entities.types_of(e))
        for e in built.entities.all()
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda memory: memory.merge("Odile", "the potter"),
        lambda memory: memory.merge("Mara Lind", "Odile"),
        lambda memory: memory.unmerge("BOL"),
        lambda memory: memory.ignore_entity("Mara Lind"),
        lambda memory: memory.restore_entity("Zed"),
        lambda memory: memory.add_entity_rule("part", r"X\d+"),
        lambda memory: memory.remove_entity_rule("ticket"),
        lambda memory: memory.add("She leads.", title="Mara Lind"),
        lambda memory: memory.add("She left.", entities=["Mara Lind"]),
        lambda memory: memory.forget("odile"),
    ],
)
def test_a_change_reads_no_other_passage_here_or_in_another_process(
    change, read, tmp_path, monkeypatch
):
    monkeypatch.setattr(saved_index, "WORTH_SAVING", 1000)
    path = tmp_path / "team.db"
    with wb.Memory(path, embedder=None) as memory:
        memory.ingest(fillers(60))
        memory.add("We saw Odile, the potter, fix X12 for OPS-1.", id="odile")
        memory.add("Ask Zed at the Bank of Lund (BOL).")
        memory.ignore_entity("Zed")
        assert memory.entities.height
    with wb.Memory(path, embedder=None) as memory, wb.Memory(path, embedder=None) as other:
        before = state_of(other)
        read.clear()
        change(memory)
        after = state_of(memory)
        assert state_of(other) == after != before
        assert not [text for text in read if "Filler" in text]
        with memory.fork() as built:
            assert state_of(built) == after


def test_a_write_keeps_the_entities_that_it_does_not_touch(memory):
    memory.ingest(fillers(3))
    with engine_of(memory).index.current() as live:
        kept, touched = live.entities.get("mara lind"), live.entities.get("note 1")
    memory.add("We read Note 1 today.")
    with engine_of(memory).index.current() as live:
        assert live.entities.get("mara lind") is kept
        assert len(live.entities.get("note 1").mentions) == len(touched.mentions) + 1


def test_a_node_whose_only_name_is_its_own_may_not_link(memory):
    ids = [
        memory.add("it is hot.", title="Kiln"),
        memory.add("ok then"),
        memory.add("ok", title="Lathe"),
    ]
    ids.append(memory.add("We oil the Lathe."))
    with engine_of(memory).index.current() as live:
        slots = np.array([live.slots[node_id] for node_id in ids])
        assert live.entities.may_link(slots).tolist() == [False, False, True, True]


def test_links_among_namesakes_take_work_in_proportion(tmp_path, monkeypatch):
    calls, folded = [], documents._folded
    monkeypatch.setattr(documents, "_folded", lambda name: (calls.append(name), folded(name))[1])

    def work_for(count):
        for number in range(count):
            (folder := tmp_path / str(count) / str(number)).mkdir(parents=True)
            (folder / "index.md").write_text("See [[notes]] and [[./notes]].")
            (folder / "notes.md").write_text("See [[index]].")
        with wb.Memory(embedder=None) as memory:
            memory.ingest(tmp_path / str(count))
            with engine_of(memory).index.current() as live:
                calls.clear()
                assert [len(live.documents.links_to(slot)) for slot in live.nodes] == [
                    1
                ] * 2 * count
            first = len(calls)
            memory.add("Unrelated.")
            with engine_of(memory).index.current() as live:
                calls.clear()
                assert sum(len(live.documents.links_to(slot)) for slot in live.nodes) == 2 * count
                assert not calls
        return first

    assert 0 < work_for(40) <= 4 * work_for(10)


def test_a_rule_stays_while_a_passage_on_a_later_page_holds_its_name(memory, monkeypatch):
    monkeypatch.setattr(entity_rules, "_NODES_AT_ONCE", 2)
    memory.ingest(fillers(5))
    first, last = memory.add("Ask Odile."), memory.add("Ask ODILE again.")
    memory.ignore_entity("Odile")
    memory.forget(first)
    assert "Odile" in memory.entity_rules["name"]
    memory.forget(last)
    assert "Odile" not in memory.entity_rules["name"]
