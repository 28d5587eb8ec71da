"""Synapses, bonds and hyperedges as records, by the nodes that they touch."""

from collections.abc import Iterable, Mapping, MutableMapping
from typing import ClassVar, Generic, TypeVar

from workbench.graph.learned import Bond
from workbench.graph.records import Hyperedge, Synapse
from workbench.index.freezing import SET, on_shelf, records_of
from workbench.index.tally import discard
from workbench.store.tables import BONDS, HYPEREDGES, SYNAPSES

R = TypeVar("R", Synapse, Bond, Hyperedge)


class Incidence(Generic[R]):
    def __init__(self) -> None:
        self._records: MutableMapping[int, R] = {}
        self._keys_at: MutableMapping[str, set[int]] = {}

    def update(self, changes: Mapping[int, R | None]) -> None:
        for key, record in changes.items():
            if old := self._records.pop(key, None):
                for node_id in _ends(old):
                    discard(self._keys_at, node_id, key)
            if record:
                self._records[key] = record
                for node_id in _ends(record):
                    self._keys_at.setdefault(node_id, set()).add(key)

    def at(self, node_id: str) -> list[R]:
        keys = self._keys_at.get(node_id)
        return sorted((self._records[key] for key in keys), key=lambda r: r.id) if keys else []

    def all(self) -> list[R]:
        return [self._records[key] for key in sorted(self._records)]


class SynapseIncidence(Incidence[Synapse]):
    FROZEN: ClassVar = {"_records": on_shelf(records_of(SYNAPSES)), "_keys_at": on_shelf(SET)}


class BondIncidence(Incidence[Bond]):
    FROZEN: ClassVar = {"_records": on_shelf(records_of(BONDS)), "_keys_at": on_shelf(SET)}


class HyperedgeIncidence(Incidence[Hyperedge]):
    FROZEN: ClassVar = {"_records": on_shelf(records_of(HYPEREDGES)), "_keys_at": on_shelf(SET)}


def _ends(record: Synapse | Bond | Hyperedge) -> Iterable[str]:
    return record.members if isinstance(record, Hyperedge) else (record.source, record.target)
