"""Bonds as springs. Each node is tied to a fixed anchor, and its bonds pull it towards others."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from statistics import NormalDist

import numpy as np

Point = tuple[float, float, float]
# Two ids and a stiffness.
Spring = tuple[str, str, float]


def anchor_of(node_id: str) -> Point:
    """A point on the unit sphere, which follows from the id alone."""
    digest = hashlib.blake2b(node_id.encode(), digest_size=12).digest()
    shares = ((int.from_bytes(digest[i : i + 4]) + 0.5) / 2**32 for i in (0, 4, 8))
    x, y, z = map(NormalDist().inv_cdf, shares)
    length = math.hypot(x, y, z)
    return x / length, y / length, z / length


def energy(positions: Mapping[str, Point], springs: Iterable[Spring]) -> float:
    stretched = (k * math.dist(positions[a], positions[b]) ** 2 for a, b, k in springs)
    displaced = (math.dist(point, anchor_of(i)) ** 2 for i, point in positions.items())
    return (math.fsum(stretched) + math.fsum(displaced)) / 2


def relaxed(node_id: str, position: Point, pulls: Iterable[tuple[Point, float]]) -> Point:
    """Half-way to where its anchor and springs balance. Any nodes may take this step at once."""
    (x, y, z), total = anchor_of(node_id), 1.0
    for point, k in pulls:
        x, y, z, total = x + k * point[0], y + k * point[1], z + k * point[2], total + k
    return (
        (position[0] + x / total) / 2,
        (position[1] + y / total) / 2,
        (position[2] + z / total) / 2,
    )


def at_rest(springs: list[Spring]) -> dict[str, Point]:
    """Where the steps lead: the one state of least energy, (L + I)⁻¹ times the anchors."""
    if not springs:
        return {}
    from scipy import sparse
    from scipy.sparse.csgraph import laplacian
    from scipy.sparse.linalg import cg

    node_ids = sorted({end for a, b, _ in springs for end in (a, b)})
    place, size = {node_id: i for i, node_id in enumerate(node_ids)}, len(node_ids)
    rows, columns, weights = zip(*((place[a], place[b], k) for a, b, k in springs), strict=True)
    one_way = sparse.csr_array((weights, (rows, columns)), shape=(size, size))
    system = laplacian(one_way + one_way.T) + sparse.eye_array(size)
    anchors = np.array([anchor_of(node_id) for node_id in node_ids])
    axes = [cg(system, axis, rtol=1e-12)[0].tolist() for axis in anchors.T]
    return dict(zip(node_ids, zip(*axes, strict=True), strict=True))


def contraction(a: str, b: str, at_a: Point | None, at_b: Point | None) -> float:
    """The share of the distance between their anchors that two nodes have closed."""
    start_a, start_b = anchor_of(a), anchor_of(b)
    length = math.dist(at_a or start_a, at_b or start_b)
    return max(0.0, 1 - length / math.dist(start_a, start_b))
