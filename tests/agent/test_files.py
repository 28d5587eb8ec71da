import difflib
import os
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.agent.helpers import plan
from workbench.agent.file_tool import diff_of

lines = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n"]), max_size=30)


def writing(path, text="New.\n"):
    return plan(("write_file", {"path": path, "text": text}))


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "kept.txt").write_bytes(b"Kept.")
    yield tmp_path / "outside"
    assert [file.read_bytes() for file in (tmp_path / "outside").iterdir()] == [b"Kept."]


def test_a_file_is_written_as_its_diff_showed(agent, folder):
    ticket = agent.run(writing("notes/größe.md", "One.\nTwo.\n")).ticket
    assert (ticket.impact, ticket.diff) == ("Creates out/notes/größe.md.", "+One.\n+Two.")
    assert list(folder.iterdir()) == []
    agent.approve(ticket)
    file = folder / "notes" / "größe.md"
    file.chmod(0o600)
    ticket = agent.run(writing("notes/größe.md", "One.\nThree.")).ticket
    assert ticket.diff == "@@ -1,2 +1,2 @@\n One.\n-Two.\n+Three.\n\\ No newline at the end"
    agent.approve(ticket)
    assert (file.read_bytes(), list(file.parent.iterdir())) == (b"One.\nThree.", [file])
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.parametrize("existed", [False, True])
def test_a_file_that_changed_after_the_diff_needs_a_new_approval(agent, folder, existed):
    file = folder / "a.txt"
    if existed:
        file.write_bytes(b"Old.\n")
    task = agent.run(writing("a.txt"))
    stale = task.ticket
    file.write_bytes(b"Edited by hand.\n")
    for message in ("has changed since it was shown", "withdrawn"):
        with pytest.raises(wb.TicketError, match=message):
            agent.approve(stale)
    assert file.read_bytes() == b"Edited by hand.\n"
    assert "-Edited by hand." in task.ticket.diff
    agent.approve(task.ticket)
    assert file.read_bytes() == b"New.\n"


@pytest.mark.parametrize("old", [b"password=hunter2abc\n", b"\0hunter2abc"])
def test_a_change_that_the_diff_does_not_show_counts_too(agent, folder, old):
    (folder / "a.txt").write_bytes(old)
    ticket = agent.run(writing("a.txt")).ticket
    assert "hunter" not in ticket.diff
    (folder / "a.txt").write_bytes(old.replace(b"2", b"3"))
    with pytest.raises(wb.TicketError, match="has changed"):
        agent.approve(ticket)


def test_a_ticket_is_for_the_folder_that_was_shown(agent, opened, tmp_path):
    ticket = agent.run(writing("a.txt")).ticket
    (other := tmp_path / "other" / "out").mkdir(parents=True)
    with pytest.raises(wb.TicketError, match="has changed"):
        wb.Agent(opened(), user="mara", folder=other).approve(ticket)
    assert list(other.iterdir()) == []


def test_an_earlier_output_is_shown_and_written_as_it_was_then(agent, folder):
    agent.memory.add("The kiln is fired on Fridays.", id="kiln")
    write = ("write_file", {"path": "a.txt", "text": "Found {{step 1}}"})
    ticket = agent.run(plan(("search_memory", {"query": "kiln"}), write)).ticket
    assert ticket.arguments["text"] == "Found kiln: The kiln is fired on Fridays."
    agent.memory.add("The kiln is new.")
    agent.approve(ticket)
    assert (folder / "a.txt").read_text("utf-8") == ticket.arguments["text"]


def test_no_path_leads_out_of_the_folder(agent, folder, outside):
    (folder / "door").symlink_to(outside, target_is_directory=True)
    (folder / "soft.txt").symlink_to(outside / "kept.txt")
    (folder / "dangling.txt").symlink_to(outside / "new.txt")
    (folder / "loop").symlink_to(folder / "loop")
    (folder / "sub").mkdir()
    (folder / "file").touch()
    os.link(outside / "kept.txt", folder / "hard.txt")
    agent.policy = {"write_file": "allow"}
    paths = """
        ../outside/new.txt sub/../../outside/new.txt ..\\outside\\new.txt C:new.txt door/new.txt
        soft.txt dangling.txt hard.txt loop loop/a sub sub/ . file/a .git/config NUL.txt a\0b
    """
    for path in (*paths.split(), str(outside / "new.txt"), "", "x" * 5000):
        with pytest.raises(wb.PlanError, match="inside the agent's folder"):
            agent.run(writing(path))


def test_a_link_that_appears_after_the_ticket_is_caught(agent, folder, outside):
    ticket = agent.run(writing("sub/new.txt")).ticket
    (folder / "sub").symlink_to(outside, target_is_directory=True)
    with pytest.raises(wb.TicketError, match="leads out of the folder"):
        agent.approve(ticket)


def test_a_path_from_an_earlier_step_is_checked_too(memory, folder, outside):
    name = wb.Tool(lambda: "../outside/new.txt", safe=True, name="name")
    agent = wb.Agent(memory, tools=[name], folder=folder, policy={"write_file": "allow"})
    task = agent.run(plan(("name", {}), ("write_file", {"path": "{{step 1}}", "text": "A"})))
    assert "no plain relative path" in task.steps[1].error


def test_a_link_within_the_folder_names_its_target(agent, folder):
    (folder / "alias.txt").symlink_to(folder / "real.txt")
    ticket = agent.run(writing("alias.txt")).ticket
    assert ticket.impact == "Creates out/real.txt."
    agent.approve(ticket)
    assert (folder / "alias.txt").is_symlink()
    assert (folder / "real.txt").read_bytes() == b"New.\n"


def test_a_write_protected_file_is_left_alone(agent, folder):
    (folder / "a.txt").touch(0o444)
    with pytest.raises(wb.PlanError, match="write-protected"):
        agent.run(writing("a.txt"))


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(lines.filter(bool), lines)
def test_a_diff_is_difflibs(old, new):
    expected = "".join(list(difflib.unified_diff(old, new))[2:]).rstrip("\n")
    assert diff_of("".join(old), "".join(new)) == expected


def test_a_table_on_which_difflib_takes_minutes_gets_a_true_diff():
    old = [str(row % 120) for row in range(12_000)]
    new = [line if row % 2 else "x" for row, line in enumerate(old)]
    shown = diff_of("\n".join([*old, ""]), "\n".join([*new, ""])).split("\n")
    assert [line[1:] for line in shown if line[0] in " -"] == old
    assert [line[1:] for line in shown if line[0] in " +"] == new


def test_the_store_itself_cannot_be_written(opened, tmp_path):
    agent = wb.Agent(opened(), folder=tmp_path)
    for path in ("team.db", "team.db-wal"):
        with pytest.raises(wb.PlanError, match="the memory's own store"):
            agent.run(writing(path))


def test_a_new_folder_is_made_by_the_first_approved_write(memory, tmp_path):
    agent = wb.Agent(memory, folder=tmp_path / "briefs")
    ticket = agent.run(writing("a.md")).ticket
    assert not (tmp_path / "briefs").exists()
    agent.approve(ticket)
    assert (tmp_path / "briefs" / "a.md").read_bytes() == b"New.\n"
