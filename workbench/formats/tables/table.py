"""Rows and columns from whichever format, and the parts that a column can play."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.formats.file import File, Options, document_of
from workbench.formats.records import is_missing
from workbench.text.words import counted

Cells = dict[int, Any]
"""A column's values by row number. An empty cell has no entry, so sparse tables stay small."""

_SAMPLE_SIZE = 200


@dataclass
class Table:
    """`places` cites each row, and `part` names a sheet or a list within the file.

    A table that `is_text` has only strings, whose types are yet to be found. `decimal` is the mark
    that its format makes likely. One that `has_fields` is of records with `text`, whose other keys
    keep their documented meaning. `conversations` names each row's, if they came in separate lists.
    One that `keeps_text` is of a program's own records, to which no cells are added. One that
    `is_one_of_several` in its file names its part in each row. One that `is_grid` came as rows and
    columns, as people keep them, and not as a program's objects. `shown` holds the cells that a
    sheet shows otherwise than their value is written, such as 4.25%.
    """

    columns: dict[str, Cells]
    places: list[str]
    file: File | None = None
    part: str = ""
    id_prefix: str = ""
    is_text: bool = False
    decimal: str | None = "."
    has_fields: bool = False
    infers_entities: bool = True
    keeps_text: bool = False
    is_grid: bool = False
    is_one_of_several: bool = False
    conversations: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    shown: dict[str, Cells] = field(default_factory=dict)

    @classmethod
    def of_rows(cls, rows: Iterable[tuple[str, Mapping[Any, Any]]], **settings: Any) -> "Table":
        table = cls({}, [], **settings)
        for number, (place, row) in enumerate(rows):
            table.places.append(place)
            for name, value in row.items():
                cells = table.columns.setdefault(str(name), {})
                if not is_missing(value):
                    cells[number] = value
        return table

    @property
    def name(self) -> str:
        if not self.file:
            return self.part or "the table"
        return self.file.source(self.part) if self.part else self.file.path.as_posix()

    @property
    def document(self) -> str | None:
        return document_of(self.file) if self.file else None

    def key(self, column: str) -> str:
        """The column's name in metadata. A typed header gives one key however it is spelled."""
        return "_".join(column.lower().split()) if self.is_text else column

    def as_shown(self, column: str, row: int) -> str | None:
        return self.shown[column].get(row) if column in self.shown else None

    def sample(self, column: str) -> list[Any]:
        """Filled cells from all along the column."""
        values = [v for v in self.columns[column].values() if not is_blank(v)]
        return values[:: len(values) // _SAMPLE_SIZE + 1]

    def numbers_rows(self, column: str) -> bool:
        """Whether it only counts 1, 2, 3, in any order and even after some rows were deleted."""
        counts = set(map(str, range(2 * len(self.places) + 1)))
        return all(str(v).removesuffix(".0") in counts for v in self.columns[column].values())

    def rows(self, columns: Mapping[str, Cells]) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [{} for _ in self.places]
        for name, cells in columns.items():
            for number, value in cells.items():
                rows[number][name] = value
        return rows

    def note(self, what: str, rows: list[int]) -> None:
        """Tell what was done to these rows, if there are any."""
        if rows:
            count = counted(len(rows), "row")
            self.notes.append(f"{what} ({count}, first at {self.places[rows[0]]}).")


def is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else isinstance(value, list) and not value


def plain_name(column: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(column).casefold())


def words_of(column: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column).lower()) or [""]


def distinct_names(header: Iterable[str]) -> list[str]:
    """A blank name becomes "column 3", and a second "City" becomes "City 2"."""
    names = []
    uses: dict[str, int] = {}
    for number, written in enumerate(header, 1):
        name = base = written or f"column {number}"
        while name.lower() in uses:
            uses[base.lower()] += 1
            name = f"{base} {uses[base.lower()]}"
        uses[name.lower()] = 1
        names.append(name)
    return names


# The parts that a column can play.


ROLES = (
    "text",
    "title",
    "id",
    "entity",
    "alias",
    "speaker",
    "thread",
    "at",
    "valid_until",
    "source",
    "kind",
    "memory_type",
    "importance",
    "vector",
    "from",
    "to",
    "relation",
    "weight",
    "directed",
    "metadata",
    "ignore",
)
SHARED_ROLES = ("text", "entity", "alias", "at", "metadata", "ignore")
"""Those that several columns of one table may have."""

TIME_ROLES = ("at", "valid_until")
EDGE_ROLES = ("from", "to", "relation", "weight", "directed")

# Names are as `plain_name` gives them, the likeliest first.
NAMES = {
    "text": "text content body message msg utterance passage pagecontent messagetext".split(),
    "title": "title name fullname subject headline heading label".split(),
    "id": "id uuid uid guid".split(),
    "entity": "entities tags tag keywords labels categories topics cc".split(),
    "alias": "aliases alias aka".split(),
    "speaker": "speaker sender sendername speakername from role".split(),
    "thread": (
        "thread threadid conversation conversationid chat chatid session sessionid dialogue "
        "dialogueid channel"
    ).split(),
    "at": (
        "at timestamp datetime date createdat created createtime sent sentat ts when time "
        "published day year"
    ).split(),
    "valid_until": ["validuntil", "validto"],
    "vector": "vector embedding embeddings".split(),
    "relation": "predicate relation relationship kind type rel edgetype label interaction".split(),
    "weight": (
        "weight strength w probability confidence similarity score count frequency freq value"
    ).split(),
}
PROSE_NAMES = (
    "description notes note comment comments summary abstract review bio details line said "
    "transcript"
).split()
WRITER_NAMES = "author authorname user username who person character name".split()
CHAT_ROLES = frozenset(
    "system developer user assistant tool function human gpt ai bot model agent customer".split()
)
END_NAMES = (
    ("subject", "object"),
    ("head", "tail"),
    ("source", "target"),
    ("sourceid", "targetid"),
    ("from", "to"),
    ("fromid", "toid"),
    ("fromnode", "tonode"),
    ("cue", "target"),
    ("cue", "response"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("source", "destination"),
    ("parent", "child"),
    ("node1", "node2"),
    ("nodea", "nodeb"),
)
UNDIRECTED_ENDS = ("node1", "nodea")


def check_roles(columns: Mapping[str, str]) -> None:
    for column, role in columns.items():
        if role_named(role) not in ROLES:
            raise InvalidInputError(
                f"columns gives {column!r} the unknown role {role!r}."
                f"{checks.suggestion(str(role).lower(), ROLES)} The roles are {', '.join(ROLES)}."
            )


def check_overrides(options: Options, tables: Sequence[Table]) -> None:
    names = [column for table in tables for column in table.columns]
    known = set(map(plain_name, names))
    # A file may have lost a column whose role is only remembered.
    for column in options.given.get("columns", ()):
        if names and not options.is_for_many and plain_name(column) not in known:
            where = tables[0].file.path.as_posix() if tables[0].file else "The table"
            raise InvalidInputError(
                f"{where} has no column {column!r}.{checks.suggestion(str(column), names)} "
                f"Choose from {', '.join(dict.fromkeys(names)):.300}."
            )


def role_named(role: object) -> str:
    return str(role).strip().lower()
