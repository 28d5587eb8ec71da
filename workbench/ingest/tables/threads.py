"""The thread of each turn, so that two conversations never chain into one."""

from workbench.graph import ids
from workbench.ingest.file import File
from workbench.ingest.tables import exports
from workbench.ingest.tables.casting import Casting
from workbench.ingest.tables.rows import written
from workbench.ingest.tables.table import plain_name


def thread_of_file(file: File) -> str:
    return _marked(file.document.rpartition("/")[2], file.document)


def threads(casting: Casting) -> list[str]:
    """One for each row; empty where the row is no turn, or is left to the shared dialogue."""
    table, column, speaker = casting.table, casting.first("thread"), casting.first("speaker")
    given = [""] * len(table.places)
    for row, value in table.columns.get(column or "", {}).items():
        given[row] = written(value).strip()
    # The record fields keep their meaning: `thread` may span sources, and so may `speaker` alone.
    is_field = table.has_fields and plain_name(speaker) == "speaker" and not table.file
    if not (column or speaker) or exports.is_own(table) or is_field:
        return given
    is_shared = plain_name(column) == "thread"
    lists = table.conversations or [""] * len(given)
    if table.file:
        whole = " ".join(filter(None, (thread_of_file(table.file), table.part)))
        stems = {name: f"{whole} {name}".strip() for name in lists}
    else:
        stems = _by_content(casting, lists)
    return [
        name if name and is_shared else f"{stems[own]} {name}".strip()
        for name, own in zip(given, lists, strict=True)
    ]


def _by_content(casting: Casting, lists: list[str]) -> dict[str, str]:
    """Without a file, a conversation is known by what was said in it."""
    said: dict[str, list[object]] = {name: [] for name in lists}
    for column in (*casting.having("speaker"), *casting.having("text")):
        for row, value in casting.table.columns[column].items():
            said[lists[row]].append(value)
    return {name: _marked("conversation", words) for name, words in said.items()}


def _marked(label: str, identity: object) -> str:
    return f"{label} #{ids.generated('thread', identity)[-10:]}"
