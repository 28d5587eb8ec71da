"""The folder of synthetic stores. They are built when first needed, and never written to again."""

import glob
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from workbench.encoders.embedder import Vectors
from workbench.memory import Memory
from workbench.speed import synthetic
from workbench.speed.synthetic import Corpus, Graph, Shape
from workbench.speed.vectors import synthetic_vectors

# Passages at the end of a corpus that its store lacks, for the benchmark to add.
_SPARE = 128


class Stores:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._graphs: dict[tuple[int, Shape], Graph] = {}
        self._indexed: set[Path] = set()

    def graph(self, count: int, shape: Shape) -> tuple[Path, Graph]:
        path = self._kept(
            f"graph-{shape}-{count}", lambda new: synthetic.write_graph(new, count, shape)
        )
        if (count, shape) not in self._graphs:
            self._graphs[count, shape] = synthetic.synthetic_graph(count, shape)
        return path, self._graphs[count, shape]

    def corpus(self, count: int, shape: Shape) -> tuple[Path, Corpus, Vectors]:
        """The store holds the first `count` passages of the corpus, and their vectors."""
        corpus = synthetic.synthetic_corpus(count + _SPARE, shape)
        vectors = synthetic_vectors(count + _SPARE, seed=0)

        def write(new: Path) -> None:
            synthetic.write_passages(new, corpus.texts[:count], corpus.titles, vectors[:count])

        return self._kept(f"corpus-{shape}-{count}", write, vectors[-1]), corpus, vectors

    def vectors(self, count: int) -> tuple[Path, Vectors]:
        vectors = synthetic_vectors(count, seed=0)

        def write(new: Path) -> None:
            synthetic.write_passages(new, synthetic.short_texts(count), None, vectors)

        return self._kept(f"vectors-{count}", write, vectors[-1]), vectors

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """On the disk of the stores, since the system's temporary folder may be in RAM."""
        with TemporaryDirectory(prefix="scratch-", dir=self._folder) as folder:
            yield Path(folder)

    @contextmanager
    def copy_of(self, path: Path) -> Iterator[Path]:
        """A copy to write to, with the store's index files."""
        with self.scratch() as folder:
            for file in self._folder.glob(f"{glob.escape(path.name)}*"):
                # Flushed now, or the first commits would wait for the copy to reach the disk.
                with shutil.copyfile(file, folder / file.name).open("r+b") as copy:
                    os.fsync(copy.fileno())
            yield folder / path.name

    def _kept(
        self, name: str, write: Callable[[Path], object], vector: Vectors | None = None
    ) -> Path:
        path = self._folder / f"{name}.db"
        if not path.exists():
            write(path)
        if path not in self._indexed:
            # The first use builds the index and leaves its files, where they are missing or stale.
            with Memory(path) as memory:
                memory.spread(synthetic.node_id(0))
                if vector is not None:
                    memory.recall("first", vector=vector)
            self._indexed.add(path)
        return path


def start_nodes(graph: Graph, seed: int) -> Iterator[str]:
    """Nodes with enough synapses to light many others. None comes again until all have come."""
    degrees = np.bincount(graph.edges.ravel(), minlength=graph.count)
    numbers = np.flatnonzero(degrees >= synthetic.SYNAPSES_PER_NODE)
    return map(synthetic.node_id, cycle(np.random.default_rng(seed).permutation(numbers)))
