"""An edit erases nothing, and `forget` still reaches what quoted the earlier text."""

import json
from pathlib import Path

import pytest

import workbench as wb
from tests.store.helpers import bytes_of, pairs, stored_ids
from workbench.index import saved_index

pytestmark = pytest.mark.usefixtures("in_a_folder")

OLD = "The kiln is fired on Fridays by the potter from zanzibar, at noon."
NEW = "The kiln is fired on Fridays by the potter from timbuktu, at noon."
QUESTION = "Who fires the kiln on Fridays?"
COPY = [
    wb.Step("retrieve_context", {"query": "kiln"}),
    wb.Step("write_memory", {"text": "{{step 1}}"}),
]


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.fixture
def memory(monkeypatch, tmp_path):
    monkeypatch.setattr(saved_index, "WORTH_SAVING", 1)
    with wb.Memory(tmp_path / "team.db", embedder=None) as on_disk:
        yield on_disk


@pytest.fixture
def llm():
    return wb.LLM(lambda prompt: "The potter from zanzibar [1].")


def in_its_file(memory, text):
    return memory.ingest(write("notes/kiln.md", text)).ids


def in_a_row(memory, text):
    return memory.ingest(write("notes/kiln.jsonl", json.dumps({"id": "kiln", "text": text}))).ids


def by_hand(memory, text):
    if stored_ids(memory):
        memory.update("kiln", text=text)
    else:
        memory.add(text, id="kiln", source="notes")
    return ("kiln",)


each_way = pytest.mark.parametrize("store", [in_its_file, in_a_row, by_hand])


@each_way
def test_a_turn_stays_says_that_its_source_changed_and_leaves_later_prompts(memory, llm, store):
    store(memory, OLD)
    chat = memory.chat(llm, min_support=0)
    chat.send(QUESTION)
    assert not chat.history[0].outdated
    store(memory, NEW)
    (turn,) = chat.history
    assert (turn.question, turn.reply) == (QUESTION, "The potter from zanzibar [1].")
    assert (turn.status, turn.outdated, "has changed" in repr(chat)) == ("answered", True, True)
    assert "zanzibar" in llm.calls[0].sent
    chat.send("And when?")
    assert QUESTION in llm.calls[1].sent
    assert "zanzibar" not in llm.calls[1].sent
    assert not chat.history[1].outdated


@each_way
@pytest.mark.parametrize("by", ["id", "source"])
@pytest.mark.parametrize("via_dump", [False, True])
def test_forget_reaches_what_quoted_any_earlier_version(memory, llm, store, by, via_dump, tmp_path):
    store(memory, OLD)
    memory.merge("zanzibar", "Spice Island")
    memory.chat(llm, min_support=0).send(QUESTION)
    agent = wb.Agent(memory)
    task = agent.approve(agent.run(wb.Plan("Copy the kiln's note", COPY)).ticket)
    store(memory, NEW)
    (last,) = store(memory, NEW.replace("noon", "dusk"))
    assert "zanzibar" in task.steps[0].output
    assert "has changed since" in repr(task)
    copy = task.steps[1].output
    assert (last, copy) in pairs(memory, "supersedes")
    if via_dump:
        memory.export("all.jsonl")
        memory = wb.Memory(tmp_path / "loaded.db", embedder=None)
        memory.ingest("all.jsonl")
    with memory:
        memory.forget(last) if by == "id" else memory.forget(source="notes")
        assert b"zanzibar" not in bytes_of(memory.path)
        assert [turn.status for turn in memory.chat().history] == ["removed"]
        assert (copy in stored_ids(memory), memory.check() + memory.verify_audit()) == (False, [])
    assert (llm.calls[0].sent == "") is not via_dump


@pytest.mark.parametrize("way", ["source", "id", "forget_missing"])
def test_whatever_was_ever_read_can_be_wiped(memory, llm, way):
    (kiln,) = in_its_file(memory, OLD)
    memory.chat(llm, min_support=0).send(QUESTION)
    assert in_its_file(memory, "") == ()
    Path("notes/kiln.md").unlink()
    assert memory.chat().history[0].outdated
    if way == "forget_missing":
        memory.ingest("notes", forget_missing=True)
    else:
        assert memory.forget(kiln) if way == "id" else memory.forget(source="notes/kiln.md")
    assert b"zanzibar" not in bytes_of(memory.path)


def test_the_earlier_text_is_in_no_export(memory):
    in_its_file(memory, OLD)
    in_its_file(memory, NEW)
    memory.export("all.jsonl")
    assert "zanzibar" not in Path("all.jsonl").read_text("utf-8")


def test_a_waiting_task_outlasts_an_edit(memory):
    in_its_file(memory, OLD)
    agent = wb.Agent(memory)
    task = agent.run(wb.Plan("Copy the kiln's note", COPY))
    (kiln,) = in_its_file(memory, NEW)
    assert (task.status, [node.id for node in task.evidence]) == ("waiting", [kiln])
    assert "zanzibar" in memory.get(agent.approve(task.ticket).steps[1].output).text
    memory.forget(kiln)
    assert b"zanzibar" not in bytes_of(memory.path)


@each_way
def test_an_edit_while_the_model_writes_costs_no_question(memory, store):
    def slow(prompt):
        store(memory, NEW)
        return "The potter from zanzibar [1]."

    store(memory, OLD)
    chat = memory.chat(slow, min_support=0)
    assert "changed" in chat.send(QUESTION).reason
    assert [turn.question for turn in chat.history] == [QUESTION]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("zanzibar", "timbuktu"),
        lambda text: text.replace("## Kiln", "## Firing"),
        lambda text: f"## Clay\nIt comes in bags.\n{text.replace('noon', 'dusk')}",
        lambda text: text.replace(OLD, "Nobody uses that kiln any more."),
    ],
    ids=["word", "heading", "shifted", "rewritten"],
)
def test_what_the_user_built_on_a_passage_follows_its_edit(memory, edit):
    text = f"## Kiln\n{OLD}\n## Glaze\nIt needs a day to dry.\n"
    old, glaze = in_its_file(memory, text)
    mine = memory.add("Ask Mara first.", id="mine")
    memory.link(mine, old, weight=0.4, kind="needs", directed=True)
    group = memory.group([mine, old], label="Firing")
    memory.learn(memory.spread([old, glaze]), useful=[old, glaze])
    memory.pin(old)
    memory.hold(old)
    report = memory.ingest(write("notes/kiln.md", edit(text)))
    new = report.ids[-2]
    assert (report.removed, report.files["status"].to_list()) == (0, ["updated"])
    assert memory.synapses.filter(kind="needs").select("source", "target", "weight").rows() == [
        (mine, new, 0.4)
    ]
    assert set(memory.hyperedges.filter(id=group)["members"][0]) == {mine, new}
    assert memory.retention.filter(pinned=True)["id"].to_list() == memory.working_memory == [new]
    assert set(memory.springs.bonds.select("source", "target").row(0)) == {new, glaze}
    assert memory.check() + memory.verify_audit() == []
    with pytest.raises(wb.UnknownIdError, match=f"is now '{new}'"):
        memory.forget(old)


def test_a_row_that_goes_gives_its_links_to_no_other_and_the_report_says_so(memory):
    rows = ["Supplier,Item,Price", "Voss Clay,stoneware,40", "Amber Glass,frit,12", "Lund,wax,7"]
    *_, last = memory.ingest(write("orders.csv", "\n".join(rows))).ids
    memory.link(memory.add("Ask Mara first."), last, kind="needs")
    report = memory.ingest(write("orders.csv", "\n".join([*rows[:-1], "Odile,brushes,19"])))
    assert (report.added, report.updated, report.removed) == (1, 0, 1)
    assert pairs(memory, "needs") == set()
    assert "took your links and groups with them (1" in repr(report)


def test_a_quarantine_holds_for_each_piece_of_a_passage(memory):
    text = " ".join(f"The {word} rumour says that the kiln is free." for word in "abcdefgh")
    memory.quarantine(in_its_file(memory, text))
    report = memory.ingest("notes", chunk_size=30)
    assert len(report.ids) > 2
    assert memory.recall("kiln").ids == []


def test_a_moved_file_keeps_its_links_and_turns_when_the_missing_are_forgotten(memory, llm):
    (old,) = in_its_file(memory, f"# Kiln\n{OLD}")
    memory.link(memory.add("Ask Mara first.", id="mine"), old, kind="needs")
    memory.chat(llm, min_support=0).send(QUESTION)
    Path("notes/kiln.md").rename("notes/firing.md")
    (new,) = memory.ingest("notes", forget_missing=True).ids
    assert pairs(memory, "needs") == {("mine", new)}
    assert [(t.status, t.outdated) for t in memory.chat().history] == [("answered", False)]
    memory.forget(source="notes/firing.md")
    assert (b"zanzibar" in bytes_of(memory.path), llm.calls[0].sent) == (False, "")


def test_the_report_tells_when_a_file_undoes_an_edit_made_here(memory):
    (kiln,) = in_its_file(memory, OLD)
    memory.update(kiln, text=NEW)
    assert "edited only in the memory (1" in repr(memory.ingest("notes"))
    assert memory.ingest("notes").notes == []


def test_memories_that_share_a_model_and_an_id_do_not_blank_each_others_calls(memory, llm):
    others = [wb.Memory(embedder=None), wb.Memory(memory.path, workspace="other")]
    for each in (memory, *others):
        each.add(OLD, id="1")
        each.ask(QUESTION, llm=llm, min_support=0)
    memory.close()
    with wb.Memory(memory.path) as reopened:
        reopened.forget("1")
    assert [bool(call.sent) for call in llm.calls] == [False, True, True]
    for other in others:
        other.close()


@pytest.mark.parametrize(("name", "is_same"), [("Sara Holm", False), ("Olle Dahll", True)])
def test_a_row_is_not_another_persons_for_a_few_cells_in_common(memory, name, is_same):
    rows = "Name,Dept,City\nIda Berg,Sales,Lund\n{},Design,Malmo\n"
    _, olle = memory.ingest(write("staff.csv", rows.format("Olle Dahl"))).ids
    memory.link(memory.add("Dismissed.", id="mine"), olle, kind="needs")
    memory.quarantine(olle)
    _, new = memory.ingest(write("staff.csv", rows.format(name))).ids
    assert pairs(memory, "needs") == ({("mine", new)} if is_same else set())
    assert (new in memory.recall(name).ids) != is_same


@pytest.mark.parametrize("store", [in_its_file, in_a_row])
def test_the_report_tells_when_an_edited_passage_is_still_superseded(memory, store):
    memory.add("It is fired on Mondays now.", supersedes=store(memory, OLD))
    file = next(Path("notes").iterdir())
    report = memory.ingest(write(file, file.read_text("utf-8").replace("Fridays", "Sundays")))
    assert "still superseded" in repr(report)


@pytest.mark.parametrize(("source", "target"), ["ab", "ba"])
@pytest.mark.parametrize("is_linked", [True, False])
def test_a_section_that_moves_to_another_note_keeps_its_links_and_can_be_wiped(
    memory, llm, source, target, is_linked
):
    section = f"## Kiln\n{OLD}\n"
    write(f"notes/{target}.md", "## Clay\nIn bags.\n")
    old, _ = memory.ingest(write(f"notes/{source}.md", f"{section}## Glaze\nIt dries.\n")).ids
    if is_linked:
        memory.link(memory.add("Ask Mara first.", id="mine"), old, kind="needs")
    memory.chat(llm, min_support=0, k=1).send(QUESTION)
    write(f"notes/{source}.md", "## Glaze\nIt dries.\n")
    write(f"notes/{target}.md", f"## Clay\nIn bags.\n{section}")
    memory.ingest("notes")
    (new,) = memory.recall("zanzibar", depth=0).ids
    assert pairs(memory, "needs") == ({("mine", new)} if is_linked else set())
    memory.forget(new)
    assert b"zanzibar" not in bytes_of(memory.path)


def test_a_turn_outlasts_an_edit_and_then_a_move_of_its_file(memory, llm):
    in_its_file(memory, f"# Kiln\n{OLD}")
    memory.chat(llm, min_support=0).send(QUESTION)
    in_its_file(memory, f"# Kiln\n{NEW}")
    Path("notes/kiln.md").rename("notes/firing.md")
    memory.ingest("notes", forget_missing=True)
    assert [(t.question, t.outdated) for t in memory.chat().history] == [(QUESTION, True)]
    memory.forget(source="notes/firing.md")
    assert b"zanzibar" not in bytes_of(memory.path)


def test_an_agents_copy_of_a_passage_that_was_cut_goes_to_the_archive(memory):
    in_its_file(memory, OLD)
    agent = wb.Agent(memory)
    copy = agent.approve(agent.run(wb.Plan("Copy", COPY)).ticket).steps[1].output
    in_its_file(memory, "")
    assert memory.retention.filter(layer="archive")["id"].to_list() == [copy]


@pytest.mark.parametrize(
    "names", [("http://localhost", "http://localhost:8080"), ("Standup at 10", "Standup at 10:30")]
)
def test_a_port_or_a_time_is_no_line_of_a_source(memory, names):
    for name in names:
        memory.add("Tea", id=name, source=name)
    memory.forget(source=names[0])
    assert stored_ids(memory) == [names[1]]


def test_forgetting_a_line_spares_the_row_that_once_stood_there(memory, llm):
    memory.ingest(write("staff.csv", "Name,Town\nIda,zanzibar\nOlle,Lund\n"))
    memory.chat(llm, min_support=0, k=1).send("Where does Ida live?")
    memory.ingest(write("staff.csv", "Name,Town\nSara,Oslo\nIda,timbuktu\nOlle,Lund\n"))
    memory.forget(source="staff.csv:2")
    assert [turn.status for turn in memory.chat().history] == ["answered"]
