"""Edge lists that have no header row."""

from collections.abc import Mapping, Sequence
from itertools import chain

from workbench.ingest.tables.numbers import number_in
from workbench.ingest.tables.roles import END_NAMES, NAMES, PROSE_NAMES, role_named
from workbench.ingest.tables.table import plain_name
from workbench.ingest.tables.values import is_name

_HEADINGS = frozenset(chain(*NAMES.values(), *END_NAMES, PROSE_NAMES))
# Of the values in the column that has fewer, this share must also be at the other end of a row.
_LEAST_SHARED = 0.1


def edge_header(rows: Sequence[list[str]], chosen: Mapping[str, str]) -> list[str] | None:
    """The names that these rows lack, if the first is an edge like the rest. `chosen` are roles."""
    first, named = rows[0], set(map(plain_name, chosen))
    width = len(list(filter(None, first)))
    if width not in (2, 3) or not all(all(row[:width]) and len(row) >= width for row in rows):
        return None
    if any(any(row[width:]) for row in rows) or any(n.startswith("column") for n in named):
        return None
    if not (named | _HEADINGS).isdisjoint(map(plain_name, first)):
        return None
    is_weighted = width == 3 and all(number_in(row[2]) is not None for row in rows)
    if _are_ends(rows, 0, 1, has_no_header=is_weighted):
        return ["source", "target", "weight" if is_weighted else "relation"][:width]
    if width == 3 and _are_ends(rows, 0, 2, has_no_header=False):
        return ["subject", "predicate", "object"]
    return None


def numbers_the_ends(chosen: Mapping[str, str], first: list[str]) -> bool:
    """Whether the user gave both ends as "column 1" and the like, which this row does not name."""
    places = {f"column{number}" for number, cell in enumerate(first, 1) if cell}
    numbered = places - set(map(plain_name, first))
    roles = {role_named(role) for name, role in chosen.items() if plain_name(name) in numbered}
    return roles >= {"from", "to"}


def _are_ends(rows: Sequence[list[str]], a: int, b: int, *, has_no_header: bool) -> bool:
    """Names stand in both columns, and those of the first row come again."""
    first, *others = ((row[a], row[b]) for row in rows)
    others = [pair for pair in others if pair != first and pair[0] != pair[1]]
    if not others or not all(map(_is_an_id, {*first, *chain(*others)})):
        return False
    starts, ends = (set(column) for column in zip(first, *others, strict=True))
    is_data = has_no_header or not set(first).isdisjoint(chain(*others))
    return is_data and len(starts & ends) >= _LEAST_SHARED * min(len(starts), len(ends))


def _is_an_id(cell: str) -> bool:
    return cell.isdigit() if number_in(cell) is not None else is_name(cell)
