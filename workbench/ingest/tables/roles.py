"""The parts that a column can play."""

from collections.abc import Mapping, Sequence

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.ingest.options import Options
from workbench.ingest.tables.table import Table, plain_name

ROLES = (
    "text",
    "title",
    "id",
    "entity",
    "alias",
    "speaker",
    "thread",
    "at",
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
