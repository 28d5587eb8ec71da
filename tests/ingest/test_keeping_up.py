"""Ingesting a folder again, sharing ids between files, forgetting by source, and interrupts."""

import json
from pathlib import Path

import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from tests.store.helpers import graph_of, stored_ids
from workbench.formats.file import MAX_FILE_BYTES
from workbench.ingest import pipeline

pytestmark = pytest.mark.usefixtures("in_a_folder")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def write_records(name, **texts):
    return write(name, "\n".join(json.dumps({"id": i, "text": t}) for i, t in texts.items()))


def statuses(report):
    return dict(report.files.select("file", "status").iter_rows())


def fresh_graph(source, **options):
    with wb.Memory(embedder=None) as fresh:
        fresh.ingest(source, **options)
        return graph_of(fresh)


def test_only_what_changed_is_embedded_and_the_report_names_it():
    for name in ("same", "edited", "gone"):
        write(f"notes/{name}.md", f"## One\nThe {name} kiln.\n## Two\nThe {name} glaze.")
    with wb.Memory(embedder=(embedder := WordEmbedder())) as memory:
        memory.ingest("notes")
        embedder.seen.clear()
        write("notes/edited.md", "## One\nThe edited kiln.\n## Two\nA new glaze.")
        write("notes/new.txt", "Clay.")
        write("notes/empty.txt", "")
        Path("notes/gone.md").unlink()
        report = memory.ingest("notes")
        assert "notes/gone.md is gone, but what it held stays" in repr(report)
        assert (report.added, report.updated, report.removed) == (1, 1, 0)
        assert sorted(embedder.seen) == ["edited > Two: A new glaze.", "new: Clay."]
        assert statuses(report) == {
            "notes/edited.md": "updated",
            "notes/empty.txt": "skipped",
            "notes/gone.md": "missing",
            "notes/new.txt": "added",
            "notes/same.md": "unchanged",
        }
        report = memory.ingest("notes", forget_missing=True)
        assert (statuses(report)["notes/gone.md"], report.removed) == ("removed", 2)
        assert (graph_of(memory), memory.check()) == (fresh_graph("notes"), [])


def test_forget_missing_keeps_to_its_folder_and_to_files_that_are_gone(memory):
    for name in ("notes/a.jsonl", "notes-old/b.jsonl"):
        memory.ingest(write(name, '{"text": "Tea"}'))
    Path("notes-old/b.jsonl").unlink()
    write("notes/a.jsonl", '{"text": "Te')
    assert memory.ingest("notes", forget_missing=True).removed == 0
    with pytest.raises(wb.InvalidInputError, match="applies to folders"):
        memory.ingest([{"text": "Tea"}], forget_missing=True)


def test_a_moved_file_is_not_embedded_again_and_keeps_its_own_ids():
    write("notes/a.txt", "Tea.")
    write_records("notes/b.jsonl", x="Cups")
    with wb.Memory(embedder=(embedder := WordEmbedder())) as memory:
        memory.ingest("notes")
        embedder.seen.clear()
        Path("notes/old").mkdir()
        for name in ("a.txt", "b.jsonl"):
            Path("notes", name).rename(f"notes/old/{name}")
        memory.ingest("notes", forget_missing=True)
        assert (embedder.seen, graph_of(memory)) == ([], fresh_graph("notes"))


@pytest.mark.parametrize("source", ["notes/old/a.md", "notes/old", Path("notes/old/../old/a.md")])
def test_a_source_is_erased_whether_or_not_its_file_remains(source, tmp_path):
    write("notes/old/a.md", "# A\nThe zanzibar plan.\n## More\nOn zanzibar.")
    write("notes/older.md", "Tea.")
    with wb.Memory("team.db", embedder=None) as memory:
        memory.ingest("notes")
        Path("notes/old/a.md").unlink()
        assert memory.forget(source=source)
        assert graph_of(memory) == fresh_graph("notes")
        assert not any(b"zanzibar" in path.read_bytes() for path in tmp_path.glob("team.db*"))
        with pytest.raises(wb.UnknownIdError, match="Nothing came from"):
            memory.forget(source=source)


@pytest.mark.parametrize("in_a_file", [False, True])
def test_a_source_is_what_cites_it_or_its_lines_and_pages_and_no_longer_name(memory, in_a_file):
    own = ["", ":12", ":12-18", ":page 3", ": p. 3", ":L4-L9"]
    others = [" 2", ": The Clone Wars", ":Rebels", ": 1313", ": Episode 4", ":Rebels:12"]
    others += [": Section 9", ":2405.14831"]
    records = [
        {"id": f"x{end}", "text": "Tea", "source": f"Star Wars{end}"} for end in own + others
    ]
    lines = "\n".join(map(json.dumps, records))
    memory.ingest(write("films.jsonl", lines) if in_a_file else records)
    memory.forget(source="Star Wars")
    assert set(stored_ids(memory)) == {f"x{end}" for end in others}


def test_a_name_that_two_files_were_read_by_is_refused(memory, tmp_path, monkeypatch):
    for folder in "ab":
        write(tmp_path / folder / "plan.md", f"The plan of {folder}.")
        monkeypatch.chdir(tmp_path / folder)
        memory.ingest("plan.md")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(wb.InvalidInputError, match=r"Several files .* .*a/plan.md, .*b/plan.md"):
        memory.forget(source="plan.md")
    memory.forget(source="a/plan.md")
    memory.forget(source="plan.md")
    assert stored_ids(memory) == []


def test_a_file_is_read_as_it_was_last_time_unless_told_otherwise():
    def ingested(source="data", **options):
        with wb.Memory("team.db", embedder=None) as memory:
            return memory.ingest(source, **options)

    rows = "Ref,Code,Item,When\nR1,K7,Clay,01/02/2026\nR2,K8,Glaze,03/02/2026\n"
    ingested(write("data/orders.csv", rows), columns={"Ref": "id"}, day_first=True)
    ingested(write("data/long.txt", "The kiln is hot. " * 40), chunk_size=40)
    again = ingested()
    assert (again.added, again.updated, again.removed) == (0, 0, 0)
    assert (
        "Read data/orders.csv as before, with columns={'Ref': 'id'}, day_first=True." in again.notes
    )
    assert ingested("data/orders.csv", columns={"Item": "title"}).ids == ("R1", "R2")
    assert ingested("data/orders.csv", columns={"Code": "id"}).ids == ("K7", "K8")
    assert ingested(write("data/orders.csv", rows.replace("Item", "Goods"))).ids == ("K7", "K8")
    with pytest.raises(wb.InvalidInputError, match="has no column 'Item'"):
        ingested("data/orders.csv", columns={"Item": "title"})
    assert ingested("data/orders.csv", columns={}).ids == ingested("data/orders.csv").ids
    assert "K7" not in ingested().ids
    assert len(ingested("data/long.txt", chunk_size=200).ids) == 1


def test_files_that_count_alike_lose_nothing(memory):
    write_records("data/a.jsonl", **{"1": "Tea", "2": "Cups"})
    write_records("data/b.jsonl", **{"1": "Kiln"})
    write_records("data/copy.jsonl", **{"2": "Cups"})
    report = memory.ingest("data")
    assert {i: memory.get(i).text for i in report.ids} == {
        "1": "Tea",
        "2": "Cups",
        "b.jsonl:1": "Kiln",
    }
    assert "start with 'b.jsonl:'" in repr(report)
    revision = memory.revision
    memory.ingest("data")
    assert memory.revision == revision
    memory.forget(source="data/a.jsonl")
    assert memory.ingest("data/b.jsonl").ids == ("b.jsonl:1",)


def test_an_edge_list_and_its_nodes_meet_in_any_order_and_part_cleanly(memory):
    edges = write("data/edges.csv", "source,target,weight\nann,bo,0.5\nbo,cy,0.5\n")
    people = write_records("data/people.jsonl", ann="Runs the kiln.")
    memory.ingest(edges)
    memory.ingest(people)
    assert graph_of(memory) == fresh_graph([people, edges])
    assert memory.get("ann").text == "Runs the kiln."
    memory.forget(source=people)
    assert graph_of(memory) == fresh_graph(edges)
    memory.ingest(write(edges, "source,target,weight\nann,bo,0.25\n"))
    assert graph_of(memory) == fresh_graph(edges)
    memory.link("ann", "bo", weight=1, directed=True)
    memory.ingest(edges)
    assert memory.synapses.filter(kind="association")["weight"].to_list() == [1]


@pytest.mark.parametrize("store", ["team.db", "team.json"])
def test_clutter_and_stores_are_passed_over(store):
    for name in ("a.txt", ".ipynb_checkpoints/a-checkpoint.txt", "__pycache__/a.txt", "~$a.docx"):
        write(f"notes/{name}", "Tea.")
    wb.Memory("notes/other.db", embedder=None).close()
    with wb.Memory(f"notes/{store}", embedder=None) as memory:
        before = set(Path("notes").iterdir())
        assert statuses(memory.ingest("notes")) == {"notes/a.txt": "added"}
        assert set(Path("notes").iterdir()) == before
        with pytest.raises(wb.InvalidInputError, match="is a store"):
            memory.ingest(f"notes/{store}")


def test_an_interrupt_keeps_whole_documents_and_a_second_run_finishes(monkeypatch):
    class Interrupted(WordEmbedder):
        def encode(self, texts):
            if len(self.seen) == 6:
                self.seen.append("interrupt")
                raise KeyboardInterrupt
            return super().encode(texts)

    monkeypatch.setattr(pipeline, "_PASSAGES_PER_WRITE", 4)
    for name in "abcd":
        write(f"notes/{name}.md", "".join(f"## Part {n}\nOn {name}{n}.\n" for n in range(3)))
    with wb.Memory(embedder=Interrupted()) as memory:
        with pytest.raises(KeyboardInterrupt):
            memory.ingest("notes")
        assert memory.hyperedges["members"].list.len().to_list() == [3, 3]
        report = memory.ingest("notes")
        assert (report.added, report.unchanged, graph_of(memory)) == (6, 6, fresh_graph("notes"))


def test_files_past_the_limits_are_refused(memory):
    write("notes/deep.json", '{"text": "a", "x": ' + "[" * 300 + "]" * 300 + "}")
    write("notes/deeper.jsonl", "[" * 100_000)
    with Path("notes/huge.txt").open("wb") as sparse:
        sparse.truncate(MAX_FILE_BYTES + 1)
    reasons = memory.ingest("notes").skipped
    assert ["limit" in reason for reason in reasons.values()] == [True] * 3


def test_a_node_that_stays_only_as_a_name_keeps_nothing_learned(memory):
    write("data/edges.csv", "source,target\nann,bo\n")
    people = write_records("data/people.jsonl", ann="Runs the kiln.", cy="Fires the kiln.")
    memory.ingest("data")
    memory.learn(memory.recall("kiln"), useful=["ann", "bo"])
    memory.forget(source=people)
    assert (memory.springs.bonds.height, "ann" in memory.retention["id"]) == (0, False)
