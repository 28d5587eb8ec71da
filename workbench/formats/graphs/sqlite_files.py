"""Reading another program's SQLite file, and leaving it and its folder as they were."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from workbench.errors import InvalidInputError
from workbench.files import uri_of


class Tables:
    """Only plain tables are read: a view or a virtual table could run without end."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        self.names: list[str] = [name for (name,) in db.execute(query).fetchall()]

    def has(self, table: str, *columns: str) -> bool:
        if table not in self.names:
            return False
        found = self._db.execute("SELECT name FROM pragma_table_info(?)", (table,)).fetchall()
        return {name for (name,) in found}.issuperset(columns)

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        """None, if there is no such table."""
        if table in self.names:
            cursor = self._db.execute(f'SELECT * FROM "{table}"')
            columns = [column for column, *_ in cursor.description]
            yield from (dict(zip(columns, row, strict=True)) for row in cursor)

    def count(self, table: str) -> int:
        query = f'SELECT count(*) FROM "{table}"'
        return self._db.execute(query).fetchall()[0][0] if table in self.names else 0


@contextmanager
def tables_of(path: Path) -> Iterator[Tables]:
    """All reads inside the block see one moment."""
    with ExitStack() as stack:
        try:
            address = _address(path.resolve(), stack)
            db = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("PRAGMA trusted_schema = OFF")
            db.execute("BEGIN")
            yield Tables(db)
        except sqlite3.DatabaseError as error:
            raise InvalidInputError(
                f"{path} cannot be read as a SQLite database ({error}). Check that it is whole "
                "and not encrypted, and close the program that uses it."
            ) from None


def _address(path: Path, stack: ExitStack) -> str:
    """Plain `mode=ro` would create side files, and `immutable` does not look into a WAL."""
    beside = [end for end in ("-wal", "-shm", "-journal") if Path(f"{path}{end}").exists()]
    if not beside or beside == ["-shm"]:
        return f"{uri_of(path)}?immutable=1"
    if "-shm" in beside or "-wal" not in beside:
        return f"{uri_of(path)}?mode=ro&readonly_shm=1"
    # A WAL with no index is in nobody's use, and SQLite must write one to read it.
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy.db")
    for end in ("", "-wal"):
        shutil.copyfile(f"{path}{end}", f"{copy}{end}")
    return uri_of(copy)
