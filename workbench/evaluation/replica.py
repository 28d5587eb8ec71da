"""A memory as bytes, which a worker opens in RAM."""

import threading
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple

from workbench.engine import Engine, engine_of, index_of
from workbench.errors import InvalidInputError
from workbench.memory import Memory, memory_on
from workbench.store import audit, workspace_from_bytes
from workbench.store.tables import AUDIT

_opening = threading.Lock()


class Logged(NamedTuple):
    """An entry of a replica's audit log, for the original's."""

    event: str
    detail: dict[str, Any]
    node_ids: list[str]


class Replica:
    """It has the vectors of these `queries`, and the model too if it `encodes` others.

    Its clock stands at the time of copying, so that the workers' own clocks do not matter.
    """

    def __init__(self, original: Memory, queries: Iterable[str], *, encodes: bool) -> None:
        embedder = original.embedder
        self.embedder = embedder and embedder.for_workers(queries, encodes=encodes)
        store = engine_of(original).store
        self._now, self._settings, self._seed = store.now(), original.settings, original.seed
        self._data, self._name, self._identity = store.as_bytes(), store.name, store.identity
        self._memory: Memory | None = None
        self._revision = self._last_entry = 0
        self._passages: dict[str, tuple[str, str]] = {}

    @property
    def memory(self) -> Memory:
        with _opening:
            if self._memory is None:
                self._memory, self._data = self._open(), b""
        return self._memory

    def take_log(self) -> list[Logged]:
        """What has been logged since the last call. Raises if anything else was written."""
        with engine_of(self.memory).store.read() as reader:
            if reader.revision != self._revision:
                raise InvalidInputError(
                    "A retriever changed its memory, which on a worker is a copy. Let it only "
                    "read, or leave out executor=."
                )
            entries = reader.select(AUDIT, after=self._last_entry)
            self._last_entry = max(entries, default=self._last_entry)
            if entries and not self._passages:
                self._passages = audit.passages_by_mark(reader)
        return [
            Logged(e.kind, e.metadata, [self._passages[mark][0] for mark, _ in e.passages])
            for _, e in sorted(entries.items())
        ]

    def _open(self) -> Memory:
        now = self._now
        store = workspace_from_bytes(self._data, self._name, lambda: now)
        # Model calls are made for the original, whose `forget` must reach them.
        store.identity = self._identity
        memory = memory_on(Memory, Engine(store, self.embedder), self._settings, self._seed)
        weakref.finalize(self, memory.close)
        with store.read() as reader:
            self._revision = reader.revision
        # Built now, so that it counts in no question's latency.
        with index_of(memory):
            return memory
