"""What the change log gives, from which derived structures catch up."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgpack
import numpy as np
from numpy.typing import NDArray

from workbench.graph.learned import Attention, Bond, Retention
from workbench.graph.logs import Preference, Screening
from workbench.graph.records import EntityRule, Hyperedge, Node, Synapse
from workbench.store.tables import NODES

# A reader that is further behind than this reloads the workspace.
LOGGED_REVISIONS = 10_000
# Logged with each revision, under a random key. It tells this history from that of a copy.
STAMP = "stamp"
ID_PREFIX = "wb:synapse:"
_COLUMNS = np.dtype(
    [
        ("key", np.int64),
        ("source", np.int64),
        ("target", np.int64),
        ("weight", np.float64),
        ("directed", np.bool_),
        ("digest", np.uint64),
        ("shape", np.int32),
    ]
)


class PlainSynapses(NamedTuple):
    """Those that only conduct, as columns, in which millions take little room.

    Ends are nodes' keys. A row's `digest` ends its id, and its `shape` is one of `shapes`:
    kind, origin, file and metadata, as JSON.
    """

    rows: NDArray[np.void]
    shapes: list[bytes]


NO_SYNAPSES = PlainSynapses(np.zeros(0, _COLUMNS), [])


def packed(rows: Iterable[Sequence[Any]]) -> dict[int, bytes]:
    """By key."""
    pack = msgpack.Packer().pack
    return {row[0]: pack(row) for row in rows}


def node_in(packed_row: bytes) -> Node:
    return NODES.record_in(msgpack.unpackb(packed_row))


@dataclass(frozen=True)
class Changes:
    """Records by their keys in the store. `None` stands for one that is gone.

    A node comes as its packed row, which takes a third of the room; see `node_in`. A plain synapse
    is in `plain_synapses`; in `synapses` it counts as gone.
    """

    revision: int
    stamp: int | None
    erasures: int
    is_complete: bool
    nodes: Mapping[int, bytes | None]
    vectors: dict[int, bytes]
    plain_synapses: PlainSynapses
    synapses: Mapping[int, Synapse | None]
    hyperedges: Mapping[int, Hyperedge | None]
    entity_rules: Mapping[int, EntityRule | None]
    retentions: Mapping[int, Retention | None]
    bonds: Mapping[int, Bond | None]
    attention: Mapping[int, Attention | None]
    preferences: Mapping[int, Preference | None]
    screenings: Mapping[int, Screening | None]
