"""Telling each column's role from its name and its values."""

from workbench.graph.records import MEMORY_TYPES
from workbench.ingest.records import FIELDS
from workbench.ingest.tables import exports, numbers
from workbench.ingest.tables.casting import Casting
from workbench.ingest.tables.edge_roles import cast_edges
from workbench.ingest.tables.roles import CHAT_ROLES, NAMES, PROSE_NAMES, WRITER_NAMES
from workbench.ingest.tables.table import plain_name, words_of
from workbench.ingest.tables.values import Values, is_name

_FIELD_ROLES = {"entities": "entity", "aliases": "alias"}
_TIME_WORDS = frozenset(("date", "time", "timestamp", "datetime", "at", "datum"))


def cast(values: Values) -> Casting:
    casting, table = Casting(values), values.table
    exports.cast_own_columns(casting)
    if not cast_edges(casting):
        if table.has_fields:
            _cast_fields(casting)
        else:
            _cast_text(casting)
        casting.give_named("vector", NAMES["vector"], casting.holds("vectors"))
        if table.infers_entities:
            _cast_dialogue(casting)
            if not table.has_fields:
                _cast_record(casting)
            _cast_entities(casting)
    for column in casting.free():
        content = values.contents[column]
        casting.give(
            column, "metadata", "no other role" if content == "names" else f"holds {content}"
        )
    return casting


def _cast_fields(casting: Casting) -> None:
    for column in sorted(casting.free(FIELDS), key=lambda column: column not in FIELDS):
        name = column.strip().lower()
        role = _FIELD_ROLES.get(name, name)
        if name in FIELDS and (role in ("entity", "metadata") or not casting.first(role)):
            casting.give(column, role, "a record field")


def _cast_text(casting: Casting) -> None:
    table = casting.table
    casting.give_named("text", ["text"])
    casting.give_named("text", NAMES["text"], casting.holds("prose", "names"))
    if casting.free(["from", "role", "speaker"]):
        casting.give_named("text", NAMES["text"])
    if casting.free(["from"]) and not casting.free(["to"]):
        casting.give_named("text", ["value"], casting.holds("prose", "names"))
    if casting.free(["speaker", "sender"]):
        casting.give_named("text", PROSE_NAMES, casting.holds("prose", "names"))
    titles = casting.free(NAMES["title"])
    prose = [c for c in casting.free() if c not in titles and _is_writing(casting, c)]
    # Of several, none is the passage. The whole row is written out, so that each can be found.
    if not casting.first("text") and len(prose) == 1 and len(table.places) > 1:
        casting.give(prose[0], "text", "the only column of prose")


def _is_writing(casting: Casting, column: str) -> bool:
    sample = casting.table.sample(column)
    if len(casting.table.columns[column]) * 2 <= len(casting.table.places) or not sample:
        return False
    words = sum(len(value[:200].split()) for value in sample if isinstance(value, str))
    if plain_name(column) in PROSE_NAMES and words >= 4 * len(sample):
        return True
    is_spaced = words > len(sample) or not str(sample[0]).isascii()
    return casting.holds("prose")(column) and is_spaced


def _cast_dialogue(casting: Casting) -> None:
    table, text = casting.table, casting.first("text")
    if not text or exports.is_own(table):
        return

    def speaks(column: str) -> bool:
        if plain_name(column) == "role":
            said = [str(value).lower() in CHAT_ROLES for value in table.sample(column)]
            is_bare = len(table.columns) == 2 and not table.has_fields
            return is_bare or bool(table.conversations) or sum(said) * 2 > len(said)
        if plain_name(column) == "from":
            return casting.holds("names")(column) and not (table.has_fields and not is_timed)
        return casting.holds("names", "numbers")(column)

    clocks = ["timestamp", "time", "ts", "datetime"]
    is_timed = bool(casting.free(clocks if table.has_fields else NAMES["at"][:-1]))
    is_said = plain_name(text) in ("message", "msg", "utterance") or bool(table.conversations)
    casting.give_named("speaker", NAMES["speaker"], speaks)
    if is_said:
        casting.give_named("speaker", WRITER_NAMES, speaks)
    elif is_timed and not casting.free(["title"]) and not casting.first("title"):
        casting.give_named("speaker", WRITER_NAMES[:-1], speaks)
    if casting.first("speaker"):
        casting.give_named("thread", NAMES["thread"], casting.holds("names", "numbers", "prose"))
        _cast_time(casting)


def _cast_record(casting: Casting) -> None:
    table = casting.table

    def is_unique(column: str) -> bool:
        cells = table.columns[column].values()
        is_simple = casting.holds("numbers", "names")(column)
        return is_simple and len(set(map(str, cells))) == len(cells)

    def is_share(column: str) -> bool:
        found = (numbers.number_in(value) for value in table.columns[column].values())
        return all(number is not None and 0 <= number <= 1 for number in found)

    def is_memory_type(column: str) -> bool:
        return all(value in MEMORY_TYPES for value in table.columns[column].values())

    casting.give_named("id", NAMES["id"], is_unique)
    for column in casting.free(["id"]):
        casting.give(column, "metadata", "is no id: its values repeat, or another column is")
    titles = ["title", "subject"] if casting.first("speaker") else NAMES["title"]
    casting.give_named("title", titles, casting.holds("names", "prose"))
    casting.give_named("alias", NAMES["alias"], casting.holds("names", "lists", "prose"))
    _cast_time(casting)
    if casting.first("text"):
        casting.give_named("source", ["source"], casting.holds("names", "prose"))
        casting.give_named("kind", ["kind"], casting.holds("names"))
        casting.give_named("thread", ["thread"], casting.holds("names", "numbers"))
        casting.give_named("importance", ["importance"], is_share)
        casting.give_named("memory_type", ["memorytype"], is_memory_type)


def _cast_time(casting: Casting) -> None:
    def tells_day(column: str) -> bool:
        if not casting.holds("numbers")(column):
            return casting.holds("dates")(column)
        unit = casting.values.time_unit(column)
        # A number under "time" may be a duration, unless it is as large as Unix time.
        return bool(unit) and not (isinstance(unit, str) and words_of(column)[-1] == "time")

    casting.give_named("at", NAMES["at"][:-1], tells_day)
    dated = (plain_name(c) for c in casting.free() if _TIME_WORDS.intersection(words_of(c)))
    casting.give_named("at", [*dated, "year"], tells_day)
    if len(casting.having("at")) == 1 and not casting.table.has_fields:
        for column in filter(casting.holds("times"), casting.free(["time"])[:1]):
            casting.give(column, "at", "the time of day")


def _cast_entities(casting: Casting) -> None:
    if exports.is_own(casting.table):
        return
    for column in filter(casting.holds("names", "lists", "prose"), casting.free(NAMES["entity"])):
        casting.give(column, "entity", "a list of names")
    # What else a turn carries, such as a model or a call's id, says little about its words.
    for column in casting.free(["to", "recipient"] if casting.first("speaker") else None):
        sample = casting.table.sample(column)
        if casting.holds("lists")(column):
            sample = [item for cell in sample if isinstance(cell, list) for item in cell[:20]]
        is_open = casting.holds("names", "lists")(column) and plain_name(column) != "metadata"
        if is_open and sum(map(is_name, sample)) * 2 >= max(len(sample), 1):
            casting.give(column, "entity", "holds names")
