"""Finding the tables and the chat messages in JSON values and dicts."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from workbench.formats.file import File, is_too_deep, too_deep
from workbench.formats.records import FIELDS, is_missing
from workbench.formats.tables.frames import plain
from workbench.formats.tables.headers import table_in
from workbench.formats.tables.passages import written
from workbench.formats.tables.table import NAMES, WRITER_NAMES, Table, plain_name

_LISTS = ("messages", "conversations", "conversation", "turns", "chatmessages", "dialogue", "chat")
_SPEAKERS = frozenset((*NAMES["speaker"], *WRITER_NAMES[:-1]))
_CONTENTS = frozenset((*NAMES["text"], "value", "parts"))

Placed = Sequence[tuple[str, Any]]

TOP = "top"
"""The part of a file that stands beside its lists."""

_WRAPPERS = frozenset("data items records rows results values entries documents objects".split())


def conversation_in(item: object) -> tuple[list[Any], dict[str, Any]] | None:
    """The messages, and whatever else is said about them. `None` if this is no conversation."""
    if not isinstance(item, Mapping):
        return (item, {}) if isinstance(item, list) and _are_messages(item) else None
    for key, value in item.items():
        if isinstance(value, list) and plain_name(key) in _LISTS and _are_messages(value):
            return value, {other: v for other, v in item.items() if other != key}
    return None


def _is_empty_conversation(item: Mapping[Any, Any]) -> bool:
    lists = [value for key, value in item.items() if plain_name(key) in _LISTS]
    return bool(lists) and all(v is None or (isinstance(v, list) and not v) for v in lists)


def _are_messages(items: list[Any]) -> bool:
    return all(isinstance(item, Mapping) for item in items) and any(map(_is_message, items))


def _is_message(item: Mapping[Any, Any]) -> bool:
    names = set(map(plain_name, item))
    return bool(names & _SPEAKERS and names & _CONTENTS)


def _as_turn(message: Mapping[Any, Any]) -> tuple[dict[Any, Any], bool]:
    """The message with its content as text, and whether a part, such as an image, had none."""
    turn = dict(message)
    keys = {plain_name(key): key for key in message}
    key = next((keys[name] for name in ("content", "parts", "text") if name in keys), None)
    calls = message.get("tool_calls") or message.get("function_call")
    if not calls and not isinstance(message.get(key), list | Mapping):
        return turn, False
    texts = _texts([turn.pop(key, None), calls])
    turn["content" if key in (None, keys.get("parts")) else key] = "\n\n".join(filter(None, texts))
    return turn, None in texts


def _texts(part: Any) -> list[str | None]:
    if isinstance(part, list):
        return [text for item in part for text in _texts(item)]
    if not isinstance(part, Mapping):
        return [] if part is None else [str(part)]
    for key in ("text", "content", "parts", "function", "refusal", "thinking"):
        if part.get(key) is not None:
            return _texts(part[key])
    if part.get("name") and part.keys() & {"arguments", "input"}:
        given = part.get("arguments") or part.get("input") or ""
        shown = (
            given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
        )
        return [f"Calls {part['name']}({shown})"]
    return [None]


def has_text(item: object) -> bool:
    return isinstance(item, Mapping) and any(str(key).strip().lower() == "text" for key in item)


def tables_of_items(items: Placed, file: File | None, part: str = "") -> list[Table]:
    """One table of the conversations among the items, and one of the other rows."""
    rows, turns, names = [], [], []
    for number, (place, item) in enumerate(items, 1):
        if not (found := conversation_in(item)):
            rows.append((place, item if isinstance(item, Mapping) else {"text": item}))
            continue
        said, about = found
        turns += [(place, message) for message in _introduced(said, about)]
        names += [f"conversation {number}"] * len(said)
    if not turns:
        return [_table(rows, file, part, [])] if rows else []
    chats = _table(turns, file, part, names)
    others = [(place, row) for place, row in rows if not _is_empty_conversation(row)]
    if len(others) < len(rows):
        chats.notes.append(f"Empty conversations left out: {len(rows) - len(others):,}.")
    return [chats, _table(others, file, part, [])] if others else [chats]


def _introduced(said: list[Any], about: dict[str, Any]) -> list[Any]:
    """What is known of a whole conversation goes into its first turn's metadata."""
    held = said[0].get("metadata")
    metadata = {**(held if isinstance(held, Mapping) else {}), "conversation": about}
    return [{**said[0], "metadata": metadata}, *said[1:]] if about else said


def _table(items: Placed, file: File | None, part: str, conversations: list[str]) -> Table:
    is_chat = bool(conversations) or any(_is_message(row) for _, row in items[:20])
    rows, partial = [], []
    for number, (place, row) in enumerate(items):
        if is_chat:
            row, has_other_parts = _as_turn(row)
            partial += [number] if has_other_parts else []
        if not file and is_too_deep(row):
            raise too_deep(place)
        rows.append((place, dict(_flattened(plain(row)))))
    table = Table.of_rows(rows, file=file, part=part, conversations=conversations)
    table.has_fields = not conversations and {"text"} <= table.columns.keys() <= FIELDS.keys()
    table.note("Left out parts of a message that are not text", partial)
    return table


def _flattened(row: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping) and name.lower() != "metadata" and len(name) < 200:
            yield from _flattened(value, f"{name}.")
        else:
            yield name, value


def tables_of_json(file: File, value: Any, part: str = "") -> list[Table]:
    def cite(number: int) -> str:
        return file.source(f"{part} item {number}".strip())

    if not value:
        return []
    if _is_grid(value):
        lines = ([written(cell).strip() if cell is not None else "" for cell in r] for r in value)
        return [table_in(enumerate(lines, 1), cite, file=file, part=part)]
    if isinstance(value, dict) and (found := conversation_in(value)):
        placed = [(cite(number), turn) for number, turn in enumerate(_introduced(*found), 1)]
        return [_table(placed, file, part, [""] * len(placed))]
    items = _rows_in(value) if isinstance(value, dict) else value
    if items is None and (tables := _wrapped(file, value)):
        return tables
    listed = enumerate(items if isinstance(items, list) else [value], 1)
    return tables_of_items([(cite(n), v) for n, v in listed if not is_missing(v)], file, part)


def _is_grid(value: object) -> bool:
    if not isinstance(value, list) or not value or not all(isinstance(r, list) for r in value):
        return False
    return not any(isinstance(cell, dict) for row in value for cell in row)


def _rows_in(value: Mapping[Any, Any]) -> list[Any] | None:
    """The rows of an object that holds them by column or by id. `None` for any other."""
    members = list(value.values())
    if isinstance(value.get("columns"), list) and _is_grid(value.get("data")):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    if members and all(isinstance(member, list) for member in members):
        is_even = len(set(map(len, members))) == 1 and len(members) > 1
        if is_even and not any(map(_is_list_of_objects, members)):
            return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)]
    if len(members) < 2 or not all(isinstance(member, dict) for member in members):
        return None
    if all(str(key).isdigit() for member in members for key in member):
        # This is how pandas writes a frame: each column, by row number.
        rows: dict[str, dict[str, Any]] = {}
        for column, cells in value.items():
            for number, cell in cells.items():
                rows.setdefault(number, {})[column] = cell
        return list(rows.values())
    if len({key for member in members for key in member}) * 4 > sum(map(len, members)) * 3:
        return None  # They share few keys, as the sections of one object do.
    return [{"key" if "id" in row else "id": key, **row} for key, row in value.items()]


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _wrapped(file: File, value: dict[str, Any]) -> list[Table]:
    """The lists of objects that an object wraps. What stands beside them is one more row."""
    if has_text(value):
        return []
    if len(value) == 1 and isinstance(only := next(iter(value.values())), dict | list):
        is_named_list = isinstance(only, list) and plain_name(min(value)) not in _WRAPPERS
        if not is_named_list or _is_list_of_objects(only) or _is_grid(only):
            return tables_of_json(file, only) if only else []
    rest = dict(_flattened(value))
    lists = {key: rest.pop(key) for key in list(rest) if _is_list_of_objects(rest[key])}
    parts = {key: key.replace(":", " ") if len(lists) > 1 else "" for key in lists}
    tables = [table for key in lists for table in tables_of_json(file, lists[key], parts[key])]
    is_envelope = any(key.rpartition(".")[2].lower() in _WRAPPERS for key in lists)
    if tables and rest and is_envelope:
        tables[0].notes.append(f"Left out what stands beside the rows: {', '.join(rest):.200}.")
    elif tables and rest:
        tables += tables_of_items([(file.source(TOP), rest)], file, TOP)
    return tables
