"""Backups, and scratch copies for experiments."""

import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from types import EllipsisType
from typing import Any, Self, TypeVar

from workbench import checks
from workbench.errors import EmbedderError
from workbench.methods.parts import Parts
from workbench.store.copying import copy_to_file, copy_to_ram
from workbench.store.database import Database
from workbench.text.embedder import Embedder

M = TypeVar("M", bound="CopyingMethods")


class CopyingMethods(Parts):
    _clock: Callable[[], datetime]
    _start: Callable[..., None]

    def backup(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Copy the store, with all its workspaces, to one file. Others may go on writing.

        The file appears whole or not at all. A later `forget` does not reach it.

        >>> import tempfile, workbench as wb
        >>> with wb.Memory(embedder=None) as memory, tempfile.TemporaryDirectory() as folder:
        ...     memory.backup(f"{folder}/monday.db").name
        'monday.db'
        """
        return copy_to_file(self._database, path, overwrite=checks.flag("overwrite", overwrite))

    def fork(self, path: str | os.PathLike[str] | None = None) -> Self:
        """A writable copy, in RAM or in a new file. Nothing done to one reaches the other.

        It has this memory's workspace, embedder, settings, clock and seed.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> with memory.fork() as scratch:
        ...     scratch.forget(kiln)
        ...     scratch.recall("kiln").ids, memory.recall("kiln").ids
        True
        ([], ['kiln'])
        """
        with self._database.lock:
            embedder = self._embedder_to_share()
            if path is None:
                database = copy_to_ram(self._database)
            else:
                file = copy_to_file(self._database, path, overwrite=False)
                database = Database(file, read_only=False)
        return _fork_on(
            type(self),
            database,
            workspace=self._store.name,
            embedder=embedder,
            settings=self.settings,
            clock=self._clock,
            seed=self.seed,
        )

    def _embedder_to_share(self) -> Embedder | EllipsisType | None:
        with self._store.read() as reader:
            self._embedding.check(reader.embedder)
        try:
            return self.embedder
        except EmbedderError:  # The store's is an object that this memory was not given.
            return ...


def memory_from_bytes(kind: type[M], data: bytes, **options: Any) -> M:
    """A fork in RAM of what `store.copying.as_bytes` gave. Not a public name.

    `kind` is `Memory`, and `options` are its `workspace`, `embedder`, `settings`, `clock`, `seed`.
    """
    return _fork_on(kind, Database.from_bytes(data), **options)


def _fork_on(kind: type[M], database: Database, **options: Any) -> M:
    database.is_fork = True
    memory = kind.__new__(kind)
    memory._start(lambda: database, **options)
    return memory
