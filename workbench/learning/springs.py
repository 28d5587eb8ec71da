"""A memory's bonds as springs, at one moment and over time."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from random import Random
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from workbench import checks
from workbench.dynamics.bonds import anchor_of, energy
from workbench.errors import InvalidInputError
from workbench.index.index import Index
from workbench.learning.stats import BOND, bond_row
from workbench.text.words import counted

if TYPE_CHECKING:
    import igraph

_RANDOM_GRAPHS = 5
_FEWEST_LINKS = 3


class SmallWorld(NamedTuple):
    """Ratios to random graphs of as many nodes and links. `sigma` is the first over the second.

    A graph in pieces has a high sigma too, so read it with `connected`: the share of the nodes in
    the largest piece.

    >>> import workbench as wb
    >>> springs = wb.simulation.weeks(days=4, idle_days=0).snapshots[-1]
    >>> springs.small_world().clustering > 1
    True
    """

    sigma: float
    clustering: float
    path_length: float
    connected: float


@dataclass(frozen=True, eq=False, repr=False)
class Springs:
    """`nodes` has the position of each node that was used, and `bonds` each spring between two.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
    >>> glaze = memory.add("Glaze needs a day to dry.", id="glaze")
    >>> _ = memory.learn(memory.recall("kiln"), useful=[kiln, glaze])
    >>> memory.springs.bonds.select("source", "target").rows()
    [('glaze', 'kiln')]
    >>> clay = memory.add("Clay arrives on Mondays.")
    >>> _ = memory.learn(memory.recall("kiln"), useful=[kiln, glaze, clay])
    >>> memory.springs.small_world().clustering
    1.0
    """

    nodes: pl.DataFrame
    bonds: pl.DataFrame
    energy: float

    def small_world(self, seed: int = 0) -> SmallWorld:
        """Of the bonds that are links."""
        import igraph

        place = {node_id: i for i, node_id in enumerate(self.nodes["id"])}
        ends = self.bonds.filter("is_link").select("source", "target").iter_rows()
        graph = igraph.Graph(len(place), [(place[a], place[b]) for a, b in ends])
        if graph.ecount() < _FEWEST_LINKS:
            raise InvalidInputError("That needs three or more learned links. Call learn() first.")
        random = Random(seed)
        path = fmean(_mean_path(_random_like(graph, random)) for _ in range(_RANDOM_GRAPHS))
        # A random graph's clustering is its density, which a small sample would often put at 0.
        clustering = graph.transitivity_avglocal_undirected(mode="zero") / graph.density()
        path_length = _mean_path(graph) / path
        connected = max(graph.connected_components().sizes()) / graph.vcount()
        return SmallWorld(clustering / path_length, clustering, path_length, connected)

    def __repr__(self) -> str:
        bonds, nodes = counted(self.bonds.height, "spring"), counted(self.nodes.height, "node")
        return f"{bonds} among {nodes}, energy {self.energy:.2f}"


def springs_of(index: Index) -> Springs:
    held = index.learned.retentions
    found = sorted((b.source, b.target, *bond_row(index, b)) for b in index.learned.bonds.all())
    rows = [row for row in found if row[2]]
    node_ids = {*held, *(end for row in rows for end in row[:2])}
    places = {i: (i in held and held[i].position) or anchor_of(i) for i in sorted(node_ids)}
    nodes = pl.DataFrame(
        [(i, index.node(i).label, *place) for i, place in places.items()],
        schema={"id": pl.String, "label": pl.String, **dict.fromkeys("xyz", pl.Float64)},
        orient="row",
    )
    bonds = pl.DataFrame(
        [(*row, math.dist(places[row[0]], places[row[1]])) for row in rows],
        schema={"source": pl.String, "target": pl.String, **BOND, "length": pl.Float64},
        orient="row",
    )
    return Springs(
        nodes,
        bonds,
        energy(places, bonds.select("source", "target", "stiffness").rows()),
    )


def _mean_path(graph: "igraph.Graph") -> float:
    return float(graph.connected_components().giant().average_path_length())


def _random_like(graph: "igraph.Graph", random: Random) -> "igraph.Graph":
    """igraph's own generator draws on a global state, which is not ours to seed."""
    edges: set[tuple[int, ...]] = set()
    while len(edges) < graph.ecount():
        edges.add(tuple(sorted(random.sample(range(graph.vcount()), 2))))
    return type(graph)(graph.vcount(), sorted(edges))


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
        self._unit = "Snapshot" if days is None else "Day"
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

    def __repr__(self) -> str:
        span = f"{self._unit.lower()} {self.days[0]:g} to {self.days[-1]:g}"
        return f"{counted(len(self.snapshots), 'snapshot')} of springs, {span}"


def charted(history: SpringHistory) -> pl.DataFrame:
    """Its `table` without the ratios of a graph that is mostly in pieces, which mislead."""
    ratios = pl.col("sigma", "clustering", "path_length")
    return history.table.with_columns(pl.when(pl.col("connected") > 0.5).then(ratios))


def unit_of(history: SpringHistory) -> str:
    """What its `days` count."""
    return history._unit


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
