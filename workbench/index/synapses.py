"""The stored synapses: plain ones in arrays, and as records those that do more than conduct."""

from collections.abc import Iterable
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Synapse
from workbench.index.adjacency import Adjacency, part_of
from workbench.index.freezing import PART, Form
from workbench.index.incidence import SynapseIncidence
from workbench.index.slots import NodeTable
from workbench.index.terms import Floats
from workbench.store.changes import NO_SYNAPSES, Changes

# The small block is sorted anew with each write, and the large one when the small has this many.
_MOST_RECENT = 4096


class Fan(NamedTuple):
    """The plain synapses at one node, by id. One that conducts only inwards has strength 0."""

    rows: NDArray[np.int32]
    others: NDArray[np.int32]
    strengths: Floats

    def where(self, kept: NDArray[np.bool_] | NDArray[np.intp]) -> "Fan":
        return Fan(self.rows[kept], self.others[kept], self.strengths[kept])


NO_FAN = Fan(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))


class Blocks(NamedTuple):
    """The rows of `recent` are numbered on from those of `settled`."""

    settled: Adjacency
    recent: Adjacency

    def holding(self, row: int) -> tuple[Adjacency, int]:
        count = len(self.settled)
        return (self.settled, row) if row < count else (self.recent, row - count)


class SynapseTable:
    FROZEN: ClassVar = {
        "special": PART,
        "blocks": Form(
            lambda blocks: blocks.settled.arrays,
            lambda arrays, empty: Blocks(Adjacency(arrays), empty.recent),
        ),
    }

    def __init__(self, nodes: NodeTable) -> None:
        self._nodes = nodes
        self.special = SynapseIncidence()
        self.blocks = Blocks(self._empty(), self._empty())

    def apply(self, changes: Changes) -> None:
        self.special.update(changes.synapses)
        for block in self.blocks if changes.synapses else ():
            block.remove(np.fromiter(changes.synapses, np.int64))
        if len(changes.plain_synapses.rows):
            settled, recent = self.blocks
            parts = [recent.left(), part_of(changes.plain_synapses, self._nodes)]
            if len(recent) + len(changes.plain_synapses.rows) > _MOST_RECENT:
                self.blocks = Blocks(Adjacency.of([settled.left(), *parts]), self._empty())
            else:
                self.blocks = Blocks(settled, Adjacency.of(parts))

    def settle(self) -> None:
        """Leave one block, with no trace of the synapses that are gone."""
        if len(self.blocks.recent) or self.blocks.settled.gone_count:
            merged = Adjacency.of([block.left() for block in self.blocks])
            self.blocks = Blocks(merged, self._empty())

    def fan(self, slot: int) -> Fan:
        settled, recent = self.blocks
        old, new = _fan(settled, slot), _fan(recent, slot)
        if not len(new.rows):
            return old
        digests = np.append(settled.digests[old.rows], recent.digests[new.rows])
        both = Fan(
            np.append(old.rows, new.rows + len(settled)),
            np.append(old.others, new.others),
            np.append(old.strengths, new.strengths),
        )
        return both.where(np.argsort(digests, kind="stable"))

    def records(self, rows: Iterable[int]) -> list[Synapse]:
        return [block.synapse(row, self._nodes) for block, row in map(self.blocks.holding, rows)]

    def at(self, node_id: str) -> list[Synapse]:
        slot = self._nodes.slots.get(node_id)
        plain = [] if slot is None else self.records(self.fan(slot).rows.tolist())
        return sorted((*plain, *self.special.at(node_id)), key=lambda synapse: synapse.id)

    def all(self) -> list[Synapse]:
        is_gone = np.append(*(block.is_gone for block in self.blocks))
        return [*self.records((~is_gone).nonzero()[0].tolist()), *self.special.all()]

    def _empty(self) -> Adjacency:
        return Adjacency.of([part_of(NO_SYNAPSES, self._nodes)])


def _fan(block: Adjacency, slot: int) -> Fan:
    entries = block.entries_at(slot)
    if entries is None:
        return NO_FAN
    return Fan(block.rows[entries], block.others[entries], block.strengths[entries])
