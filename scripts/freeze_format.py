"""Keep a small store of the newest format in tests/store/formats/, with what it holds.

Run it when you add a migration. `--again` replaces the files of a format that is not yet released.
"""

import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import workbench as wb
from tests.store.frozen import FOLDER, WORKSPACES, contents_of, opened
from workbench.store.sqlite.migrations import APPLICATION_ID, MIGRATIONS


def fill(memory: wb.Memory) -> None:
    memory.add("Ilse Marrow keeps the ferry at Tarn Quay.", id="ferry", title="Ferry")
    memory.add("The ferry leaves at dawn.", id="dawn", memory_type="factual", importance=0.8)
    memory.add("The ferry leaves at noon.", id="noon", supersedes="dawn", source="timetable")
    memory.add("Zoë mends the ropes.", id="ropes", speaker="Ilse", thread="quay", metadata={"n": 2})
    memory.link("ferry", "ropes", weight=0.5, kind="needs", directed=True)
    memory.group(["ferry", "noon", "ropes"], label="crossing")


def use(memory: wb.Memory, folder: Path) -> None:
    for text in ("The bell rings twice.", "The bell rings three times."):
        (folder / "bell.md").write_text(text, encoding="utf-8")
        memory.ingest(folder / "bell.md", chunk_size=100)
    memory.forget(memory.add("A note that was taken back."))
    for vector in ([1, 0], [0, 1]):
        memory.add("The tide table hangs by the door.", id="tide", vector=vector)
    memory.quarantine(memory.add("The quay is closed for good.", id="rumour"))
    memory.merge("Ilse Marrow", "the ferrywoman")
    memory.trust("timetable", 0.5)
    memory.learn(memory.spread(["ferry", "ropes"]), useful=["ferry", "ropes"])
    memory.pin("ferry")
    memory.chat(lambda _: "At noon [1].", conversation="quay").send("When does the ferry leave?")
    memory.hold("noon")
    plan = wb.Plan("Plan the repairs", [wb.Step("create_project", {"name": "Repairs"})])
    wb.Agent(memory, user="ilse").run(plan)


def dump_of(path: Path) -> str:
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        # As a crash in the middle of `forget` leaves it.
        db.execute("INSERT INTO pending_erasures DEFAULT VALUES")
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            if not db.execute(f"SELECT 1 FROM {table}").fetchall():
                sys.exit(f"The table {table} is empty. Add a step to use() that writes to it.")
        stamps = [f"application_id = {APPLICATION_ID}", f"user_version = {len(MIGRATIONS)}"]
        return "\n".join([*(f"PRAGMA {stamp};" for stamp in stamps), *db.iterdump(), ""])


def main() -> None:
    target = FOLDER / f"{len(MIGRATIONS)}.sql"
    if target.exists() and "--again" not in sys.argv:
        sys.exit(f"{target} exists. If that format is not yet released, add --again.")
    contents = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        for workspace in WORKSPACES:
            with opened(path, workspace) as memory:
                fill(memory)
                if workspace == "words":
                    use(memory, Path(folder))
                    memory.export(Path(folder, "dump.jsonl"))
                contents[workspace] = contents_of(memory)
        texts = {
            ".sql": dump_of(path),
            ".json": json.dumps(contents, indent=1, ensure_ascii=False) + "\n",
            ".jsonl": Path(folder, "dump.jsonl").read_text("utf-8"),
        }
    FOLDER.mkdir(exist_ok=True)
    for suffix, text in texts.items():
        placed = text.replace(Path(folder).as_posix(), "/notes")
        target.with_suffix(suffix).write_text(placed, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
