"""Stored synapses and hyperedges, by the nodes that they touch."""

from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

from workbench.graph.records import Record
from workbench.index.tally import discard

R = TypeVar("R", bound=Record)


class Incidence(Generic[R]):
    def __init__(self, ends: Callable[[R], Iterable[str]]) -> None:
        self._ends = ends
        self._records: dict[int, R] = {}
        self._keys_at: dict[str, set[int]] = {}

    def update(self, changes: Mapping[int, R | None]) -> None:
        for key, record in changes.items():
            if old := self._records.pop(key, None):
                for node_id in self._ends(old):
                    discard(self._keys_at, node_id, key)
            if record:
                self._records[key] = record
                for node_id in self._ends(record):
                    self._keys_at.setdefault(node_id, set()).add(key)

    def at(self, node_id: str) -> list[R]:
        records = (self._records[key] for key in self._keys_at.get(node_id, ()))
        return sorted(records, key=lambda record: record.id)

    def all(self) -> list[R]:
        return list(self._records.values())
