"""Telling whether a table lists edges, and the roles of its columns if it does."""

from collections import Counter
from itertools import chain

from workbench.errors import InvalidInputError
from workbench.ingest.tables import numbers
from workbench.ingest.tables.casting import CHOSEN, Casting
from workbench.ingest.tables.roles import EDGE_ROLES, END_NAMES, NAMES
from workbench.ingest.tables.table import plain_name
from workbench.ingest.tables.values import FLAGS, is_name

DIRECTIONS = {**FLAGS, "1": True, "0": False, "directed": True, "undirected": False}
_GRAPH_WEIGHTS = ("weight", "strength", "w")
# Tables of mail, fares, families and goals have these too. The other names are those of graphs.
_EVERYDAY_STARTS = ("from", "parent")


def cast_edges(casting: Casting) -> bool:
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
    others = [c for c, r in casting.roles.items() if r not in (*EDGE_ROLES, "ignore")]
    others = [c for c in others if table.columns[c] and plain_name(c) not in ("id", "metadata")]
    if not all(map(casting.holds("numbers", "flags", "vectors"), others)):
        return True
    if casting.reasons[start] == CHOSEN or casting.holds("numbers")(start):
        return False
    is_weighted = plain_name(casting.first("weight")) in _GRAPH_WEIGHTS
    if name in _EVERYDAY_STARTS:
        return bool(others or (not is_weighted and any(map(casting.first, ("weight", "relation")))))
    return name == "source" and bool(others) and not is_weighted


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
