"""Places for marks. A mark keeps its place once it has one."""

from collections.abc import Iterable
from itertools import combinations

import igraph
import numpy as np
from numpy.typing import NDArray

from workbench.graph import ids
from workbench.widgets.view.picture import Line, Picture

WIDTH, HEIGHT = 1000, 700

Point = tuple[float, float]
Points = NDArray[np.float64]

_SIZE = np.array([WIDTH, HEIGHT])
# Labels are wide and low, so marks need more room sideways.
_ROOM = np.array([95.0, 52.0])
_TURNS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_AROUND = np.concatenate(
    [reach * np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]) for reach in (60, 95, 135, 185, 250)]
)
_RELAXATIONS = 10
_FEW = 8


class Layout:
    def __init__(self, first: Iterable[Picture]) -> None:
        """Arrange these pictures as one, so that changing between them moves nothing."""
        together = Picture()
        for picture in first:
            together.marks |= picture.marks
            together.lines |= picture.lines
            together.hulls += picture.hulls
        self.places = _arranged(together)

    def place(self, picture: Picture) -> None:
        """Put each new mark in the best gap beside those that it is joined to."""
        for mark_id in picture.marks:
            if mark_id not in self.places:
                joined = (other for ends in picture.lines if mark_id in ends for other in ends)
                anchors = sorted(self.places[other] for other in joined if other in self.places)
                taken = [self.places[other] for other in picture.marks if other in self.places]
                self.places[mark_id] = _best_gap(anchors, taken, list(self.places.values()))


def _grid(side: int) -> Points:
    """Points that cover the unit square."""
    return np.stack(np.meshgrid(*[np.linspace(0, 1, side)] * 2), axis=-1).reshape(-1, 2)


def _best_gap(anchors: list[Point], shown: list[Point], reserved: list[Point]) -> Point:
    spots = np.mean(anchors, axis=0) + _AROUND if anchors else _grid(13) * _SIZE
    spots = np.clip(spots, 0, _SIZE)
    merit = _clearance(spots, shown) + 0.6 * _clearance(spots, reserved)
    if anchors:
        merit -= np.linalg.norm(spots - np.mean(anchors, axis=0), axis=1) / 400
    x, y = spots[merit.argmax()].round()
    return float(x), float(y)


def _clearance(spots: Points, taken: list[Point]) -> Points:
    gaps = np.linalg.norm((spots[:, np.newaxis] - np.reshape(taken, (-1, 2))) / _ROOM, axis=2)
    clearance: Points = gaps.min(axis=1, initial=1.0)
    return clearance


def _arranged(picture: Picture) -> dict[str, Point]:
    order = {mark_id: i for i, mark_id in enumerate(picture.marks)}
    if len(order) < 2:
        return dict.fromkeys(order, (WIDTH / 2, HEIGHT / 2))
    lengths = {
        (order[line.source], order[line.target]): _length(line) for line in picture.lines.values()
    }
    for hull in picture.hulls:
        for a, b in combinations(hull.members[:8], 2):
            lengths.setdefault((order[a], order[b]), 1.0)
    graph = igraph.Graph(len(order), list(lengths), edge_attrs={"length": list(lengths.values())})
    # A hidden hub holds separate parts together.
    hub = graph.add_vertex().index
    parts = [part[0] for part in graph.connected_components() if part != [hub]]
    graph.add_edges([(hub, part) for part in parts], {"length": [0.9] * len(parts)})
    start = graph.spanning_tree().layout_reingold_tilford_circular(mode="all", root=[0])
    solved = graph.layout_kamada_kawai(seed=np.round(start.coords, 2).tolist(), weights="length")
    points = _spaced(_filling_the_page(np.array(solved.coords[:hub])))
    return {mark_id: (x, y) for mark_id, (x, y) in zip(order, points.round().tolist(), strict=True)}


def _length(line: Line) -> float:
    if any(ids.entity_key(end) is not None for end in (line.source, line.target)):
        return 0.6
    return 1.15 if line.role == "seed" else 1.0


def _filling_the_page(points: Points) -> Points:
    """Turned so that the long side is level, with the first mark on the left, then stretched."""
    centred = points - points.mean(axis=0)
    turned = centred @ np.linalg.svd(centred, full_matrices=False)[2].T
    turned *= np.where(turned[0] > 0, -1, 1)
    span = np.ptp(turned, axis=0)
    filled = _SIZE * min(1.0, 0.35 + len(points) / 20) * np.minimum(1.0, 2 * span / span.max())
    middle = (turned.max(axis=0) + turned.min(axis=0)) / 2
    stretched: Points = (turned - middle) / np.maximum(span, 1e-6) * filled + _SIZE / 2
    return stretched


def _spaced(points: Points) -> Points:
    """Lloyd's relaxation: each mark moves to the middle of the area that is nearest to it."""
    low = np.minimum(points.min(axis=0), _SIZE / 2 - _ROOM)
    high = np.maximum(points.max(axis=0), _SIZE / 2 + _ROOM)
    area = low - _ROOM / 2 + _grid(48) * (high - low + _ROOM)
    points = points + np.random.default_rng(0).uniform(-1, 1, points.shape)
    for _ in range(_RELAXATIONS if len(points) > _FEW else 0):
        nearest = (((area[:, np.newaxis] - points) / _ROOM**0.5) ** 2).sum(axis=2).argmin(axis=1)
        sums, counts = points.copy(), 1 + np.bincount(nearest, minlength=len(points))
        np.add.at(sums, nearest, area)
        points = sums / counts[:, np.newaxis]
    clipped: Points = np.clip(points, 0, _SIZE)
    return clipped
