"""Snapshots of a memory's springs over time."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

import polars as pl

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.hiding import hides
from workbench.learning.springs import SmallWorld, Springs
from workbench.text.words import counted

_FEWEST_LINKS = 3


@hides("charted unit")
class SpringHistory:
    """A list of `memory.springs`, oldest first. `wb.show` puts it under a time slider.

    `days` says when each was taken; without it they count from 0. `topics` maps ids to names,
    which colour the nodes.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> SpringHistory([memory.springs, memory.springs], days=[0, 7])
    2 snapshots of springs, day 0 to 7
    """

    def __init__(
        self,
        snapshots: Iterable[Springs],
        *,
        days: Iterable[float] | None = None,
        topics: Mapping[str, str] | None = None,
    ) -> None:
        self.snapshots = tuple(snapshots) if isinstance(snapshots, Iterable) else ()
        if not self.snapshots or not all(isinstance(s, Springs) for s in self.snapshots):
            raise InvalidInputError("Give a list of one or more snapshots, each a memory.springs.")
        self.unit = "Snapshot" if days is None else "Day"
        self.days = _checked_days(days, len(self.snapshots))
        if not isinstance(topics, Mapping | None):
            raise InvalidInputError("topics must be a dict from ids to the names of their topics.")
        self.topics = {i: checks.label("A topic", name) for i, name in (topics or {}).items()}

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each snapshot. The small-world measures are null under three links."""
        rows = [(day, *_measures(s)) for day, s in zip(self.days, self.snapshots, strict=True)]
        schema: dict[str, Any] = {"day": pl.Float64, "energy": pl.Float64, "links": pl.Int64}
        schema |= dict.fromkeys(SmallWorld._fields, pl.Float64)
        return pl.DataFrame(rows, schema=schema, orient="row")

    @property
    def charted(self) -> pl.DataFrame:
        """`table` without the ratios of a graph that is mostly in pieces, which mislead."""
        ratios = pl.col("sigma", "clustering", "path_length")
        return self.table.with_columns(pl.when(pl.col("connected") > 0.5).then(ratios))

    def __repr__(self) -> str:
        span = f"{self.unit.lower()} {self.days[0]:g} to {self.days[-1]:g}"
        return f"{counted(len(self.snapshots), 'snapshot')} of springs, {span}"


def _checked_days(days: Iterable[float] | None, count: int) -> tuple[float, ...]:
    given = range(count) if days is None else days if isinstance(days, Iterable) else ()
    numbers = tuple(checks.number("A day", day, high=1e9) for day in given)
    if len(numbers) != count or any(a > b for a, b in pairwise(numbers)):
        raise InvalidInputError(f"days must list {count} numbers in order, one for each snapshot.")
    return numbers


def _measures(springs: Springs) -> tuple[float | None, ...]:
    links = int(springs.bonds["is_link"].sum())
    shape = springs.small_world() if links >= _FEWEST_LINKS else [math.nan] * 4
    return springs.energy, links, *(value if math.isfinite(value) else None for value in shape)
