"""Telling each column's role from its name and its values."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

from workbench.errors import InvalidInputError
from workbench.formats.batch import Column
from workbench.formats.records import FIELDS
from workbench.formats.tables import dates, numbers
from workbench.formats.tables.cells import FLAGS, Values, is_name
from workbench.formats.tables.table import (
    CHAT_ROLES,
    EDGE_ROLES,
    END_NAMES,
    NAMES,
    PROSE_NAMES,
    SHARED_ROLES,
    TIME_ROLES,
    WRITER_NAMES,
    Table,
    plain_name,
    role_named,
    words_of,
)
from workbench.graph import ids
from workbench.graph.records import MEMORY_TYPES

CHOSEN = "set by columns="

_NODES = {"id", "kind", "text", "memory_type", "importance", "metadata"}
_SYNAPSES = {"source", "target", "kind", "weight", "learned_weight", "directed"}
_HYPEREDGES = {"id", "kind", "label", "members", "weight", "salience"}

DIRECTIONS = {**FLAGS, "1": True, "0": False, "directed": True, "undirected": False}
_GRAPH_WEIGHTS = ("weight", "strength", "w")
# Tables of mail, fares, families and goals have these too. The other names are those of graphs.
_EVERYDAY_STARTS = ("from", "parent")
# In doubt, a longer edge list is taken for a network, which passages would slow down and blur.
_MOST_ROWS_IN_DOUBT = 2_000

_FIELD_ROLES = {"entities": "entity", "aliases": "alias"}
_TIME_WORDS = frozenset(("date", "time", "timestamp", "datetime", "at", "datum"))


class Casting:
    """It starts with the user's choices. A column keeps the first role that it is given."""

    def __init__(self, values: Values) -> None:
        self.values, self.table = values, values.table
        self.roles: dict[str, str] = {}
        self.reasons: dict[str, str] = {}
        self._having: dict[str, list[str]] = {}
        self._named: dict[str, list[str]] = {}
        for column in self.table.columns:
            self._named.setdefault(plain_name(column), []).append(column)
        for name, role in values.options.columns.items():
            exact = [name] if name in self.table.columns else []
            for column in exact or self._named.get(plain_name(name), []):
                self.give(column, role_named(role), CHOSEN)

    def give(self, column: str, role: str, why: str) -> None:
        if role not in SHARED_ROLES and (other := self.first(role)) and other != column:
            raise InvalidInputError(
                f"{self.table.name}: only one column can be the {role}, but columns= names "
                f"{other!r} and {column!r}. Give one of them another role."
            )
        if column not in self.roles:
            self.roles[column], self.reasons[column] = role, why
            self._having.setdefault(role, []).append(column)

    def give_named(
        self, role: str, names: Iterable[str], fits: Callable[[str], object] = bool
    ) -> None:
        """Give the role, if it is still open, to the first fitting column with one of the names."""
        if not self.first(role) and (column := next(filter(fits, self.free(names)), None)):
            self.give(column, role, "by its name")

    def withdraw(self, roles: Iterable[str]) -> None:
        for role in roles:
            for column in self._having.pop(role, ()):
                del self.roles[column]

    def having(self, role: str) -> list[str]:
        return self._having.get(role, [])

    def first(self, role: str) -> str | None:
        return next(iter(self.having(role)), None)

    def free(self, names: Iterable[str] | None = None) -> list[str]:
        """The columns with no role yet: all, or those of these names."""
        named = (column for name in names or () for column in self._named.get(name, ()))
        return [c for c in (self.table.columns if names is None else named) if c not in self.roles]

    def holds(self, *contents: str) -> Callable[[str], bool]:
        return lambda column: self.values.contents[column] in contents

    def report(self) -> list[Column]:
        name = self.table.name
        return [
            Column(name, column, self.roles[column], self.reasons[column], self._example(column))
            for column in self.table.columns
        ]

    def _example(self, column: str) -> str:
        text = str(next(iter(self.table.sample(column)), ""))
        shown = re.sub(r"\s+", " ", text[:60]) + ("…" if len(text) > 60 else "")
        return shown.encode(errors="replace").decode()


# A memory's own tables of nodes and synapses, when they are read again.


def is_own(table: Table) -> bool:
    return table.columns.keys() >= _NODES or table.columns.keys() >= _SYNAPSES


def drop_derived(table: Table) -> None:
    """Leave out what the passages give again: entities, their links, and the order of turns."""
    columns = table.columns
    if columns.keys() >= _HYPEREDGES:
        raise InvalidInputError(
            f"{table.name} lists a memory's hyperedges, which are not read from a table. To copy "
            "a whole memory, export it to a .jsonl file and ingest that."
        )
    ends = ("id",) if "text" in columns else ("source", "target")
    cells = (cell for name in ends for cell in columns.get(name, {}).items())
    derived = {row for row, v in cells if isinstance(v, str) and ids.entity_key(v) is not None}
    if columns.keys() >= _SYNAPSES:
        derived |= {row for row, kind in columns["kind"].items() if kind == "next_turn"}
    if not is_own(table) and not (derived and table.columns.keys() >= {"kind"}):
        return
    table.has_fields = "text" in columns
    table.note("Left out extracted entities and links, which passages give again", sorted(derived))
    table.columns = {
        name: {row: value for row, value in cells.items() if row not in derived}
        for name, cells in columns.items()
    }


def _cast_own_columns(casting: Casting) -> None:
    if not is_own(casting.table):
        return
    is_of_nodes = "text" in casting.table.columns
    for column in casting.free(["origin"] if is_of_nodes else ["origin", "id"]):
        casting.give(column, "ignore", "set anew on reading")
    for column in casting.free(["learnedweight"]):
        if not any(casting.values.typed(column).values()):
            casting.give(column, "ignore", "all zero")


# Telling whether a table lists edges, and the roles of its columns if it does.


def _cast_edges(casting: Casting) -> bool:
    """Whether it is an edge list."""
    _cast_ends(casting)
    if not (casting.first("from") and casting.first("to")):
        if role := next(filter(casting.first, EDGE_ROLES), None):
            if casting.values.options.is_for_many:
                casting.withdraw(EDGE_ROLES)
                return False
            raise InvalidInputError(
                f"{casting.table.name}: {casting.first(role)!r} has the role {role!r}, which is "
                "for edges. Name both of their ends, as in columns={'A': 'from', 'B': 'to'}."
            )
        return False

    def tells_direction(column: str) -> bool:
        sample = casting.table.sample(column)
        return bool(sample) and all(str(value).lower() in DIRECTIONS for value in sample)

    casting.give_named("directed", ["directed"], tells_direction)
    casting.give_named(
        "directed", ["type"], lambda c: casting.holds("names")(c) and tells_direction(c)
    )
    casting.give_named("relation", NAMES["relation"], casting.holds("names"))
    casting.give_named("at", ["at"], partial(_holds_times, casting))
    _cast_validity(casting)
    casting.give_named("weight", NAMES["weight"], lambda column: _holds_amounts(casting, column))
    if not casting.first("weight"):
        shares = (column for column in casting.free() if _holds_shares(casting, column))
        if column := next(shares, None):
            casting.give(column, "weight", "the first column with a share from 0 to 1 on every row")
    return True


def _cast_ends(casting: Casting) -> None:
    is_asked_for = any(map(casting.first, EDGE_ROLES))
    has_text = casting.first("text") or casting.free(NAMES["text"])
    if has_text and not is_asked_for:
        return
    for start_name, end_name in END_NAMES:
        starts = casting.having("from") or casting.free([start_name])
        ends = casting.having("to") or casting.free([end_name])
        if starts and ends and (is_asked_for or _are_ends(casting, starts[0], ends[0])):
            why = f"{starts[0]} and {ends[0]} name the ends of an edge"
            casting.give(starts[0], "from", why)
            casting.give(ends[0], "to", why)
            return


def _are_ends(casting: Casting, start: str, end: str) -> bool:
    """E-mails, periods, ranges, goals and translations have such columns too."""
    table, name = casting.table, plain_name(start)
    if name == "subject":
        return bool(casting.free(NAMES["relation"]))
    if not all(map(casting.holds("names", "numbers", "flags"), (start, end))):
        return False
    others = [c for c in casting.free() if c not in (start, end) and table.columns[c]]
    of_edges = casting.free([*NAMES["relation"], *NAMES["weight"], "directed", "id"])
    own = [column for column in others if column not in of_edges]
    described = list(filter(casting.holds("names", "prose"), own))
    is_weighted = bool(casting.free(_GRAPH_WEIGHTS))
    if name == "from" and casting.holds("numbers")(start):
        is_titled = any(map(casting.holds("names", "prose"), casting.free(NAMES["title"][:-1])))
        if is_titled or not _holds_ids(casting, start) or casting.values.time_unit(start):
            return False
        is_plain = not others or (is_weighted and not own)
        return is_plain or (not described and _branches(casting, start, end))
    if name == "from":
        is_log = described and any(map(casting.holds("dates", "prose"), own))
        if casting.free(["subject"]) or (is_log and not is_weighted):
            return False
    if name not in (*_EVERYDAY_STARTS, "source") or (is_weighted and not described):
        return True
    if any(_holds_quantities(casting, column) for column in (start, end)):
        return False
    kinds = {_holds_names(casting, column) for column in (start, end)}
    if others and len(kinds) > 1:
        return False
    # A row that opens with a name of its own is about that, unless its two ends are a network's.
    starts, ends = (set(map(str, table.columns[column].values())) for column in (start, end))
    return next(iter(table.columns)) not in described or (all(kinds) and bool(starts & ends))


def rows_are_passages(casting: Casting) -> bool:
    """Whether an edge list says more than a graph does, so that a question must find its rows."""
    start = casting.first("from") or ""
    name, table = plain_name(start), casting.table
    filled = [c for c, r in casting.roles.items() if r not in (*EDGE_ROLES, "ignore")]
    filled = [c for c in filled if table.columns[c] and plain_name(c) != "metadata"]
    if is_own(table):
        filled = [c for c in filled if casting.roles[c] not in TIME_ROLES]
    others = [column for column in filled if plain_name(column) != "id"]
    if not all(map(casting.holds("numbers", "flags", "vectors"), others)):
        return True
    is_everyday, is_long = name in _EVERYDAY_STARTS, len(table.places) > _MOST_ROWS_IN_DOUBT
    if casting.reasons[start] == CHOSEN or is_own(table) or not (is_everyday or name == "source"):
        return False
    if casting.holds("numbers")(start) and (start.islower() or is_long):
        return False
    if not others and all(map(table.numbers_rows, filled)) and _is_plain_graph(casting, start):
        return False
    if not is_long:
        return True
    weight = casting.first("weight")
    is_weighted = plain_name(weight) in _GRAPH_WEIGHTS
    says_more = others or (is_everyday and (weight or casting.first("relation")))
    if (says_more and not is_weighted) or (others and is_everyday):
        return True
    as_rows = dict.fromkeys((start, casting.first("to")), "entity")
    table.notes.append(f"Read a long edge list as a graph alone. For rows, pass columns={as_rows}.")
    return False


def _is_plain_graph(casting: Casting, start: str) -> bool:
    """Whether it is headed as networkx or Gephi would head it, or has a synapse's own weights."""
    weight = casting.first("weight")
    if weight and plain_name(weight) not in _GRAPH_WEIGHTS:
        return False
    if start == "source" or casting.first("directed"):
        return True
    if weight:
        return all(abs(amount) <= 1 for amount in casting.values.amounts(weight).values())
    are_numbered = all(map(casting.holds("numbers"), (start, *casting.having("to"))))
    return (start.islower() or are_numbered) and not casting.first("relation")


def _holds_ids(casting: Casting, column: str) -> bool:
    return all(str(value).removesuffix(".0").isdigit() for value in casting.table.sample(column))


def _holds_quantities(casting: Casting, column: str) -> bool:
    """Such as 2.5, 40% or 5 kg. A whole number may be an id."""
    if _holds_ids(casting, column) or _holds_names(casting, column):
        return False
    has_units = any(str(value)[-1:].isalpha() for value in casting.table.sample(column))
    return has_units or _holds_amounts(casting, column)


def _holds_names(casting: Casting, column: str) -> bool:
    sample = casting.table.sample(column)
    return sum(map(is_name, sample)) * 2 > len(sample)


def _branches(casting: Casting, start: str, end: str) -> bool:
    """Ranges lie end to end, so no number bounds three of them."""
    starts, ends = casting.table.columns[start], casting.table.columns[end]
    pairs = {(str(value), str(ends[row])) for row, value in starts.items() if row in ends}
    return max(Counter(chain.from_iterable(pairs)).values(), default=0) > 2


def _holds_amounts(casting: Casting, column: str) -> bool:
    sample = casting.table.sample(column)
    return casting.holds("numbers")(column) or any(str(value).endswith("%") for value in sample)


def _holds_shares(casting: Casting, column: str) -> bool:
    cells = casting.table.columns[column]
    if not casting.holds("numbers")(column) or len(cells) < len(casting.table.places):
        return False
    found = [numbers.number_in(value) for value in casting.values.typed(column).values()]
    shares = [number for number in found if number is not None and 0 <= number <= 1]
    return len(shares) == len(cells) and not set(shares) <= {0, 1}


# The roles in any other table.


def cast(values: Values) -> Casting:
    casting, table = Casting(values), values.table
    _cast_own_columns(casting)
    if not _cast_edges(casting):
        if table.has_fields:
            _cast_fields(casting)
        else:
            _cast_text(casting)
        casting.give_named("vector", NAMES["vector"], casting.holds("vectors"))
        if table.infers_entities:
            _cast_dialogue(casting)
            if not table.has_fields:
                _cast_record(casting)
            _cast_validity(casting)
            _cast_entities(casting)
    for column in casting.free():
        content = values.contents[column]
        casting.give(
            column, "metadata", "no other role" if content == "names" else f"holds {content}"
        )
    return casting


def _cast_fields(casting: Casting) -> None:
    names = [*FIELDS, "validuntil", *(["memorytype"] if is_own(casting.table) else [])]
    for column in sorted(casting.free(names), key=lambda column: column not in FIELDS):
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
    if not text or is_own(table):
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


def _cast_validity(casting: Casting) -> None:
    # A turn's time is when it was said, and its id follows from that.
    if not (casting.first("speaker") or casting.first("thread")):
        casting.give_named("at", ["validfrom"], partial(_holds_times, casting))
    casting.give_named("valid_until", NAMES["valid_until"], partial(_holds_times, casting))


def _holds_times(casting: Casting, column: str) -> bool:
    """One date is enough, since most rows of such a column may say "open"."""
    if casting.holds("numbers")(column):
        return bool(casting.values.time_unit(column))
    return any(map(dates.is_date, casting.table.sample(column)))


def _cast_entities(casting: Casting) -> None:
    if is_own(casting.table):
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
