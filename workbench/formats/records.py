"""Dicts as nodes."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice
from typing import Any, NamedTuple

from workbench import checks
from workbench.encoders.embedder import own_vectors
from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch
from workbench.formats.chunking import Chunker, Section
from workbench.graph import ids
from workbench.graph.records import MEMORY_TYPES, Name, Node, Origin, require_in_order
from workbench.store.transactions import Packed

# Past this many characters, metadata and names are not copied to each chunk of a long record.
_MOST_COPIED = 5_000
_LONGEST_COPIED_CELL = 80
_LONGEST_LABELLED_CELL = _LONGEST_COPIED_CELL + 40


def _memory_type(name: str, value: object) -> object:
    if value not in MEMORY_TYPES:
        raise InvalidInputError(f"{name} must be one of {', '.join(MEMORY_TYPES)}; got {value!r}.")
    return value


def _keyword(name: str, value: object) -> str:
    return checks.label(name, value).strip()


def _metadata(name: str, value: object) -> dict[str, Any]:
    # A frame's column, such as that of `memory.nodes`, holds it as JSON text.
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return checks.json_object(name, value)


def names_from(field: str, value: object, **fixed: Any) -> tuple[Name, ...]:
    """From a name, or a list of names and of (name, type) pairs."""
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Name)
    items: Any = value if is_many else [value]
    names = []
    for item in items:
        parts = item if isinstance(item, tuple | list) else [item]
        if isinstance(item, Name):
            names.append(item)
        elif len(parts) in (1, 2) and all(isinstance(part, str) for part in parts):
            text, kind, *_ = (checks.text(field, part).strip() for part in (*parts, ""))
            names.append(Name(text, kind, **fixed))
        else:
            raise InvalidInputError(
                f"{field} must be a list of names or of (name, type) pairs; got {item!r:.200}."
            )
    return tuple(dict.fromkeys(name for name in names if name.text))


FIELDS: dict[str, Callable[[str, Any], Any]] = {
    "id": checks.label,
    "text": checks.text,
    "title": checks.label,
    "kind": _keyword,
    "source": checks.source,
    "speaker": checks.label,
    "thread": _keyword,
    "at": checks.moment,
    "valid_until": checks.moment,
    "memory_type": _memory_type,
    "importance": checks.number,
    "metadata": _metadata,
    "entities": names_from,
    "aliases": partial(names_from, role="alias"),
    "vector": checks.unit_vectors,
}


def node_from(record: Mapping[str, Any], origin: Origin) -> tuple[Node, Packed | None]:
    """A checked node, and its own vector if it has one.

    Unknown keys join its metadata. Without an id, its content gives one.
    """
    values: dict[str, Any] = {}
    extras, ends = {}, {}
    for key, value in record.items():
        name = key if key in FIELDS else str(key).strip().lower()
        if name not in FIELDS or (name != key and name in record):
            extras[key] = value
            continue
        if not _is_blank(name, value):
            values[name] = FIELDS[name](name, value)
        if name == "valid_until" and not is_missing(value):
            ends[key] = value
    if "text" not in values:
        keys = ", ".join(map(str, record)) or "none"
        raise InvalidInputError(f"'text' is missing or null. Put the passage there (keys: {keys}).")
    extras = {key: value for key, value in extras.items() if not is_missing(value)}
    if metadata := checks.json_object("metadata", extras) | values.pop("metadata", {}):
        values["metadata"] = metadata
    vector = own_vectors(values.pop("vector")) if "vector" in values else None
    if names := (*values.pop("aliases", ()), *values.pop("entities", ())):
        values["names"] = names
    if "id" not in values:
        identity = {"kind": "passage", **values}
        if ends:
            # The first release kept it in the metadata, and its ids must still come out.
            identity.pop("valid_until", None)
            identity["metadata"] = checks.json_object("metadata", ends) | metadata
        values["id"] = ids.generated("note", identity)
    node = Node(origin=origin, **values)
    require_in_order(node)
    return node, vector


def is_missing(value: object) -> bool:
    # pandas has three spellings of "no value".
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def _is_blank(name: str, value: object) -> bool:
    is_empty = isinstance(value, str) and not value.strip()
    return is_missing(value) or (is_empty and name not in ("text", "id"))


class Entry(NamedTuple):
    """A checked record. Its place is for errors, and in a file for its source.

    A table's row has `cells`: the sentences that are to follow its text, if any. They are kept
    apart until here so that they change neither its id nor where its text is cut.
    """

    place: str
    node: Node
    vector: Packed | None
    has_id: bool
    cells: list[str] | None = None


def entry_from(place: str, record: object) -> Entry:
    if not isinstance(record, Mapping):
        raise InvalidInputError(
            f"{place}: expected a dict such as {{'text': '...'}}; got {type(record).__name__}."
        )
    try:
        node, vector = node_from(record, "document")
    except InvalidInputError as error:
        raise InvalidInputError(f"{place}: {error}") from None
    has_id = not node.id.startswith(ids.PREFIX) or node.id == record.get("id")
    return Entry(place, node, vector, has_id)


def batch_from(
    entries: Iterable[Entry], chunker: Chunker, file: str | None, part: str = ""
) -> Batch:
    """`part` sets these apart from the equal rows of another table in the file."""
    batch = Batch()
    seen: Counter[str] = Counter()
    latest: dict[object, str] = {}
    for place, node, vector, has_id, cells in entries:
        if file and node.source is None:
            node = replace(node, source=place)
        if has_id:
            batch.add(_followed_by(cells, node), vector)
            continue
        if file:
            node = replace(node, id=ids.generated("note", node.id, file, *filter(None, [part])))
        # The same words said twice are two turns, and equal rows are two rows. The same note given
        # twice is one note.
        if (node.speaker or node.thread) and file:
            # Turns of equal time are ordered by arrival. With an id that follows from the turn
            # before, those after an edit arrive again, in the file's order.
            run = (node.thread, node.at)
            latest[run] = ids.generated("turn", node.id, latest.get(run))
            node = replace(node, id=latest[run])
        elif node.speaker or node.thread:
            seen[node.id] += 1
            node = replace(node, id=ids.generated("turn", node.id, seen[node.id]))
        elif file or cells is not None:
            seen[node.id] += 1
            if (number := seen[node.id]) > 1:
                node = replace(node, id=ids.generated("note", node.id, number))
                # Recall gives true copies one place, and a reader must see that there are two.
                cells = cells and [*cells, f"Occurrence: {number}."]
        whole = replace(node, document=node.id)
        # A vector stands for the whole text, which therefore stays in one piece.
        for piece in [_followed_by(cells, whole)] if vector else _in_chunks(whole, cells, chunker):
            batch.add(piece, vector)
        # Either replaces what another chunk size made of it. A file's records go with the file.
        batch.documents += [] if file else [node.id]
    return batch


def _followed_by(cells: Sequence[str] | None, node: Node) -> Node:
    if not cells:
        return node
    written = " ".join(cells)
    return replace(node, text=f"{node.text}\n\n{written}" if node.text.strip() else written)


def _in_chunks(whole: Node, cells: list[str] | None, chunker: Chunker) -> list[Node]:
    """A row's short cells follow each chunk, outside its span. The others are cut like its text."""

    def fits(text: str) -> bool:
        return len(chunker.spans(whole.heading, text)) < 2

    in_one = _followed_by(cells, whole)
    # Most rows are short, and making a chunk of each costs more than this.
    if len(whole.text) < 500 and all(map(fits, filter(None, (whole.text, " ".join(cells or ()))))):
        return [in_one]
    short = [cell for cell in cells or () if len(cell) <= _LONGEST_LABELLED_CELL]
    if not fits(" ".join(short)):
        # The first cells of a wide row tell which it is. They get about a quarter of each chunk.
        short = short[: sum(end <= chunker.size for end in accumulate(map(len, short)))]
    repeated = set(short)
    others = [cell for cell in cells or () if cell not in repeated]
    # They stay with the end of the text, unless they need chunks of their own.
    own, last = ([], cells) if fits(" ".join(cells or ())) else (others, short)
    body = _followed_by(own, whole)
    chunks = list(chunker.chunks(body, [Section(body.title, 0, len(body.text))]))
    if len(chunks) < 2:
        return [in_one]
    chunks = [_followed_by(last if chunk is chunks[-1] else short, chunk) for chunk in chunks]
    return _sharing_metadata(chunks, in_one, is_row=cells is not None)


def is_long_cell(value: object) -> bool:
    return isinstance(value, str) and len(value) > _LONGEST_COPIED_CELL


def _sharing_metadata(chunks: list[Node], whole: Node, *, is_row: bool) -> list[Node]:
    """Each chunk can be filtered by the row's short cells. A long one stays where it is written."""
    written = {
        key: value
        for key, value in whole.metadata.items()
        if is_row and is_long_cell(value) and value.strip() in whole.text
    }
    first = later = {key: value for key, value in whole.metadata.items() if key not in written}
    names = whole.names
    if len(repr((first, names))) > _MOST_COPIED:
        later, names = dict(item for item in islice(first.items(), 50) if len(repr(item)) < 100), ()
    return [
        replace(
            chunk,
            metadata=(later if number else first)
            | {key: value for key, value in written.items() if value.strip() in chunk.text},
            names=names if number else whole.names,
        )
        for number, chunk in enumerate(chunks)
    ]
