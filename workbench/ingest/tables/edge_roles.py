"""Telling whether a table lists edges, and the roles of its columns if it does."""

from workbench.errors import InvalidInputError
from workbench.ingest.tables import numbers
from workbench.ingest.tables.casting import Casting
from workbench.ingest.tables.roles import EDGE_ROLES, END_NAMES, NAMES
from workbench.ingest.tables.table import plain_name
from workbench.ingest.tables.values import FLAGS

DIRECTIONS = {**FLAGS, "1": True, "0": False, "directed": True, "undirected": False}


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
    """E-mails, periods, ranges and translations have such columns too."""
    if plain_name(start) == "subject":
        return bool(casting.free(NAMES["relation"]))
    if not all(map(casting.holds("names", "numbers", "flags"), (start, end))):
        return False
    if plain_name(start) != "from":
        return True
    is_described = any(map(casting.holds("names", "prose"), casting.free(NAMES["title"][:-1])))
    if not casting.holds("numbers")(start):
        return not casting.free(["subject"])
    is_whole = all(str(value).isdigit() for value in casting.table.sample(start))
    return is_whole and not is_described and not casting.values.time_unit(start)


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
