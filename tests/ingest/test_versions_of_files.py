"""What a file's passage said before an update goes when the passage or the file is forgotten."""

import pytest

import workbench as wb

OLD, NEW = "The quokka lives behind the kiln.", "The wombat lives behind the kiln."


def rows(*lines):
    return "\n".join(["id,text", "van,The van is blue.", *lines])


CHANGES = {
    "none": {},
    "as it was": {"a.csv": rows(f"pet,{OLD}")},
    "edited": {"a.csv": rows("pet,The numbat lives behind the kiln.")},
    "cut": {"a.csv": rows()},
    "left as a name": {"links.csv": "source,target\npet,shed\n", "a.csv": rows()},
    "taken over": {"a.csv": rows(), "b.csv": f"id,text\npet,{NEW}\n"},
}


@pytest.mark.parametrize("way", ["source", "missing"])
@pytest.mark.parametrize("change", CHANGES)
def test_an_earlier_text_and_its_quotations_go_with_the_file(tmp_path, monkeypatch, change, way):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "notes").mkdir()
    (folder / "a.csv").write_text(rows(f"pet,{OLD}"), encoding="utf-8")
    with wb.Memory(tmp_path / "m.db", embedder=None) as memory:
        memory.ingest("notes")
        memory.update("pet", text=NEW, at="2025-06-01")
        chat = memory.chat(lambda _: f"{OLD} [1]", as_of="2025-01-01", min_support=0)
        assert OLD in chat.send("Who lives behind the kiln?").trace.context
        for name, text in CHANGES[change].items():
            (folder / name).write_text(text, encoding="utf-8")
            memory.ingest(f"notes/{name}")
        if way == "source":
            memory.forget(source=folder / "a.csv")
        else:
            (folder / "a.csv").unlink()
            memory.ingest("notes", forget_missing=True)
        assert not any(b"quokka" in file.read_bytes() for file in tmp_path.glob("m.db*"))


def test_a_text_that_moved_leaves_its_earlier_one_to_the_missing_file(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "a.txt").write_text(OLD, encoding="utf-8")
    with wb.Memory(tmp_path / "m.db", embedder=None) as memory:
        memory.update(memory.ingest(folder).ids[0], text=NEW)
        (folder / "a.txt").unlink()
        (folder / "b.txt").write_text(NEW, encoding="utf-8")
        memory.ingest(folder, forget_missing=True)
        assert memory.recall("wombat").ids
        assert not any(b"quokka" in file.read_bytes() for file in tmp_path.glob("m.db*"))


def test_a_namesake_of_a_forgotten_file_keeps_its_history(memory, tmp_path, monkeypatch):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        (tmp_path / name / "a.csv").write_text(f"id,text\n{name},{OLD}\n", encoding="utf-8")
        memory.ingest("a.csv")
        memory.update(name, text=NEW)
    memory.forget(source="a.csv")
    assert len(memory.history("one")) == 2


def test_forgetting_an_earlier_version_reaches_what_quoted_it_while_it_held(tmp_path):
    with wb.Memory(tmp_path / "m.db", embedder=None) as memory:
        memory.add(OLD, id="pet")
        memory.chat(lambda _: f"{OLD} [1]", min_support=0).send("Who lives behind the kiln?")
        memory.update("pet", text=NEW, at="2025-06-01")
        memory.forget(memory.recall("kiln", as_of="2025-01-01").ids)
        assert memory.get("pet").text == NEW
        assert not any(b"quokka" in file.read_bytes() for file in tmp_path.glob("m.db*"))
