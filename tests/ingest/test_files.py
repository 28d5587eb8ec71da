"""Text files and folders."""

from pathlib import Path

import pytest

import workbench as wb
from tests.store.helpers import graph_of, stored_ids

TEXT = "Zoë runs the café in Århus.\nShe charges €4 for a “flat white”.\n"
PARAGRAPHS = [f"Paragraph {n} tells how the kiln\nis loaded and then fired." for n in "ABC"]

pytestmark = pytest.mark.usefixtures("in_a_folder")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.mark.filterwarnings("ignore:.*read as cp1252, which is a guess")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_common_encodings_and_line_ends_read_alike(memory, encoding, line_end):
    Path("Cafe.TXT").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    node = memory.get(*memory.ingest("Cafe.TXT").ids)
    assert (node.text, node.title, node.source) == (TEXT.strip(), "Cafe", "Cafe.TXT:1-2")


def test_each_passage_cites_its_lines(memory):
    text = "\n" + "\n\n".join(PARAGRAPHS)
    nodes = [memory.get(i) for i in memory.ingest(write("log.txt", text), chunk_size=20).ids]
    assert [node.source for node in nodes] == ["log.txt:2-3", "log.txt:5-6", "log.txt:8-9"]
    assert [text[slice(*node.span)] for node in nodes] == PARAGRAPHS
    assert memory.hyperedges.select("kind", "label").rows() == [("document", "log")]


def test_twice_changes_nothing_by_any_spelling_of_the_path(memory, tmp_path, monkeypatch):
    write("notes/a.txt", TEXT)
    write("notes/b.md", "# B\nSee [a](a.txt).")
    write("notes/c.jsonl", '{"text": "Tea"}\n{"id": "x", "text": "Cups"}')
    Path("alias").symlink_to("notes")
    monkeypatch.setenv("HOME", str(tmp_path))
    memory.ingest("notes")
    before = graph_of(memory), memory.revision
    twice = ["notes/a.txt", tmp_path / "notes"]
    for spelling in ("notes/", tmp_path / "notes", "./notes/../notes", "alias", "~/notes", twice):
        assert memory.ingest(spelling).unchanged == 4
        assert (graph_of(memory), memory.revision) == before


def test_an_edited_file_equals_a_fresh_read_and_keeps_the_ids_of_the_rest(memory):
    a, _, c = memory.ingest(write("log.txt", "\n\n".join(PARAGRAPHS)), chunk_size=20).ids
    link = memory.link(a, c)
    write("log.txt", "\n\n".join([PARAGRAPHS[0].replace("A", "Z"), PARAGRAPHS[0], PARAGRAPHS[2]]))
    report = memory.ingest("log.txt", chunk_size=20)
    assert (report.added, report.removed, report.ids[1:]) == (0, 0, (a, c))
    memory.unlink(link)
    with wb.Memory(embedder=None) as fresh:
        fresh.ingest("log.txt", chunk_size=20)
        assert graph_of(memory) == graph_of(fresh)


def test_an_emptied_file_loses_its_passages(memory):
    memory.ingest(write("log.txt", TEXT))
    report = memory.ingest(write("log.txt", " \n"))
    assert (report.removed, report.skipped) == (1, {"log.txt": "holds no text."})
    assert stored_ids(memory) == []


def test_a_folder_reports_what_it_leaves_out(memory):
    for name in ("a.txt", "deep/er/a.txt", ".hidden.txt", ".git/b.txt", "photo.png", "bad.jsonl"):
        write(f"notes/{name}", "The same words.")
    Path("notes/binary.txt").write_bytes(bytes(range(256)))
    Path("notes/gone.md").symlink_to("nowhere.md")
    Path("notes/loop").symlink_to(".")
    report = memory.ingest("notes")
    assert [memory.get(i).source for i in report.ids] == ["notes/a.txt:1", "notes/deep/er/a.txt:1"]
    reasons = {
        "bad.jsonl": "not valid JSON",
        "binary.txt": "Save it as UTF-8",
        "gone.md": "not an ordinary file",
        "loop": "link to a folder",
        "photo.png": "no known type",
    }
    assert sorted(report.skipped) == [f"notes/{name}" for name in reasons]
    assert all(reason in report.skipped[f"notes/{name}"] for name, reason in reasons.items())
    assert "Skipped notes/photo.png" in repr(report)


def test_a_file_that_turns_bad_keeps_its_passages(memory):
    write("notes/a.jsonl", '{"text": "Tea"}')
    ids = memory.ingest("notes").ids
    write("notes/a.jsonl", '{"text": "Te')
    assert memory.ingest("notes").removed == 0
    assert stored_ids(memory) == list(ids)


@pytest.mark.parametrize(("name", "advice"), [("b.xyz", "Save it as"), ("b.txt", "NUL bytes")])
def test_a_bad_file_given_by_name_stops_the_ingest(memory, name, advice):
    with pytest.raises(wb.InvalidInputError, match=advice):
        memory.ingest([write("a.txt", TEXT), write(name, TEXT + "\0")])
    assert memory.revision == 0


def test_files_of_unknown_types_share_a_line_and_hide_no_fault(memory, tmp_path):
    for name in (*(f"{number}.png" for number in range(12)), "Makefile", "z.pdf"):
        (tmp_path / name).write_text("Not what it says.")
    _, unknown, damaged = repr(memory.ingest(tmp_path)).splitlines()
    assert unknown == "Skipped 13 files of no known type (.png, Makefile)."
    assert "z.pdf" in damaged


def test_a_folder_deeper_than_the_limit_on_recursion_loads(memory):
    folders = [Path(*["d"] * depth) for depth in range(1, 1_101)]
    for folder in folders:
        folder.mkdir()
    note = Path(write(folders[-1] / "deep.md", "The [[kiln]] is [down](a.md) here."))
    try:
        assert memory.ingest("d").added == 1
        assert "deep.md" in memory.recall("kiln").context
        memory.forget(source="d")
        assert not stored_ids(memory)
    finally:
        # pytest's own clearing up is recursive.
        note.unlink()
        for folder in reversed(folders):
            folder.rmdir()
