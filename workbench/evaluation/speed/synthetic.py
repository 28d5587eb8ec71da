"""Seeded graphs, corpora and vectors of any size, and the stores that hold them."""

import glob
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench import checks
from workbench.encoders.embedder import Vectors, own_vectors
from workbench.memory import Memory
from workbench.store import bulk_store
from workbench.store.transactions import Packed

Shape: TypeAlias = Literal["random", "hubs"]
SHAPES: tuple[Shape, ...] = ("random", "hubs")
_SYNAPSES_PER_NODE = 5

# The chance of the node of rank r falls as r ** -0.8, so degrees follow a power law of 2.25.
_HUB_EXPONENT = 0.8
_VOCABULARY = 50_000
_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprtvz", "aiou")]
_COMMONEST = "the of and in to a for on as by with that at from".split()
_SENTENCES, _SENTENCE_WORDS = 4, 13

# Fitted to all-MiniLM-L6-v2 on questions and passages: the cosines of the 10th and the 200th
# neighbour among 4,000 and among 35,000 rows, and how often sign codes miss a neighbour.
_MEANINGS = 16
_CURVATURE = 1.7
_NOISE_SHARE = 0.15
_SPREAD_DECAY = 2.0
_CHUNK = 2048


# Passages at the end of a corpus that its store lacks, for the benchmark to add.
_SPARE = 128


def node_id(number: int) -> str:
    return f"n{number}"


def node_number(id: str) -> int:
    return int(id[1:])


@dataclass(frozen=True, eq=False)
class Graph:
    """`edges` has a row of two node numbers for each synapse."""

    count: int
    edges: NDArray[np.int64]
    weights: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Corpus:
    titles: list[str]
    texts: list[str]

    def question(self, number: int) -> str:
        """A question with the passage's title and six of its words."""
        words = [word.rstrip(".") for word in self.texts[number].split() if word.islower()]
        chosen = np.random.default_rng([number, 3]).choice(words, 6, replace=False)
        return f"Which {' '.join(chosen)} of {self.titles[number]}?"

    def questions(self, count: int, seed: int = 0) -> list[tuple[int, str]]:
        """Passages' numbers, each with its question."""
        numbers = np.random.default_rng([seed, 4]).permutation(len(self.texts))[:count]
        return [(number, self.question(number)) for number in numbers.tolist()]


def synthetic_graph(count: int, shape: Shape, seed: int = 0) -> Graph:
    """Five synapses for each node, of weights from 0.5 to 1, with no loops and no twins."""
    random = np.random.default_rng([seed, 0])
    wanted = min(_SYNAPSES_PER_NODE * count, count * (count - 1) // 2)
    # Shuffled, or the hubs would lie side by side in RAM and on disk.
    by_rank = random.permutation(count)
    pairs = np.empty(0, np.int64)
    while len(pairs) < wanted:
        a, b = by_rank[_ranks(random, count, (2, wanted // 2 + 1), shape)]
        drawn = (np.minimum(a, b) * count + np.maximum(a, b))[a != b]
        pairs = np.sort(np.concatenate([pairs, drawn]))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    edges = np.column_stack(np.divmod(random.permutation(pairs)[:wanted], count))
    return Graph(count, edges, random.uniform(0.5, 1, wanted).round(3))


def short_texts(count: int, seed: int = 0) -> list[str]:
    """Eight words and no name, so that no entity joins the graph."""
    words = _words(np.random.default_rng([seed, 1]), (count, 7))
    return [f"The {' '.join(row)}." for row in words.tolist()]


def synthetic_corpus(count: int, shape: Shape, seed: int = 0) -> Corpus:
    """Passages of 60 words. Each opens with its own title and mentions three others."""
    random = np.random.default_rng([seed, 2])
    names = np.array([_name(number) for number in range(count)], dtype=object)
    mentioned = names[random.permutation(count)[_ranks(random, count, (count, _SENTENCES), shape)]]
    mentioned[:, 0] = names
    words = _words(random, (count, _SENTENCES, _SENTENCE_WORDS))
    texts = [
        " ".join(f"{name} {' '.join(rest)}." for name, rest in zip(subjects, rests, strict=True))
        for subjects, rests in zip(mentioned, words, strict=True)
    ]
    return Corpus(names.tolist(), texts)


def write_graph(path: Path, count: int, shape: Shape, seed: int = 0) -> Graph:
    graph = synthetic_graph(count, shape, seed)
    ids = list(map(node_id, range(count)))
    with bulk_store(path) as store:
        store.add_nodes(ids, short_texts(count, seed))
        store.add_synapses(ids, graph.edges, graph.weights)
    return graph


def write_passages(
    path: Path, texts: list[str], titles: list[str] | None, vectors: Vectors | None
) -> None:
    """The vectors are stored as the user's own: ask with `recall(question, vector=...)`."""

    def packed(numbers: range) -> Iterator[Packed]:
        assert vectors is not None
        unit = checks.unit_vectors("vector", vectors[numbers.start : numbers.stop])
        return (own_vectors(row[np.newaxis]) for row in unit)

    with bulk_store(path) as store:
        ids = list(map(node_id, range(len(texts))))
        store.add_nodes(ids, texts, titles, None if vectors is None else packed)


def _ranks(
    random: np.random.Generator, count: int, size: tuple[int, ...], shape: Shape
) -> NDArray[np.int64]:
    if shape == "random":
        return random.integers(count, size=size)
    return _by_power_law(random, count, size, _HUB_EXPONENT)


def _by_power_law(
    random: np.random.Generator, count: int, size: tuple[int, ...], exponent: float
) -> NDArray[np.int64]:
    chances = np.arange(1, count + 1) ** -exponent
    return random.choice(count, size, p=chances / chances.sum())


def _words(random: np.random.Generator, size: tuple[int, ...]) -> NDArray[np.object_]:
    return _vocabulary()[_by_power_law(random, _VOCABULARY, size, 1.0)]


@cache
def _vocabulary() -> NDArray[np.object_]:
    invented = (_word(number) for number in range(_VOCABULARY - len(_COMMONEST)))
    return np.array([*_COMMONEST, *invented], dtype=object)


def _word(number: int) -> str:
    """Another word for each number, of at least two syllables."""
    word, rest = "", number + len(_SYLLABLES)
    while rest:
        rest, syllable = divmod(rest, len(_SYLLABLES))
        word += _SYLLABLES[syllable]
    return word


def _name(number: int) -> str:
    """One of 1,000 first names, and a surname of its own. The endings keep them from the words."""
    return f"{_word(number % 1000)}n {_word(number)}x".title()


# Vectors for sizes that would take hours to embed.


def synthetic_vectors(count: int, seed: int, dimension: int = 384) -> Vectors:
    """Unit rows whose neighbours are about as hard to find as those of real text.

    They lie near a curved surface of few dimensions. There are no clusters, which would make the
    search easy once they fill up. Every seed draws from the same distribution, so a second seed
    gives queries.

    >>> synthetic_vectors(3, seed=0).shape
    (3, 384)
    """
    world, rng = np.random.default_rng([0, 0]), np.random.default_rng([seed, 1])
    waves = world.standard_normal((_MEANINGS, dimension), np.float32) * _CURVATURE / _MEANINGS**0.5
    phases = world.random(dimension, np.float32) * (2 * np.pi)
    spread = np.exp(np.linspace(0, -_SPREAD_DECAY, dimension, dtype=np.float32))
    noise = (_NOISE_SHARE / (1 - _NOISE_SHARE) / 2) ** 0.5  # a wave's variance is 1/2

    vectors = np.empty((count, dimension), np.float32)
    for start in range(0, count, _CHUNK):
        rows = vectors[start : start + _CHUNK]
        np.cos(rng.standard_normal((len(rows), _MEANINGS), np.float32) @ waves + phases, out=rows)
        rows += rng.standard_normal(rows.shape, np.float32) * noise
        rows *= spread
        rows /= np.sqrt(np.vecdot(rows, rows))[:, np.newaxis]
    return vectors


# The folder of synthetic stores. They are built when first needed, and never written to again.


class Stores:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._graphs: dict[tuple[int, Shape], Graph] = {}
        self._indexed: set[Path] = set()

    def graph(self, count: int, shape: Shape) -> tuple[Path, Graph]:
        path = self._with_index(self._graph(count, shape))
        if (count, shape) not in self._graphs:
            self._graphs[count, shape] = synthetic_graph(count, shape)
        return path, self._graphs[count, shape]

    def graph_without_index(self, count: int, shape: Shape) -> Path:
        path = self._graph(count, shape)
        for file in self._folder.glob(f"{glob.escape(path.name)}-index-*"):
            file.unlink()
        self._indexed.discard(path)
        return path

    def corpus(self, count: int, shape: Shape) -> tuple[Path, Corpus, Vectors]:
        """The store holds the first `count` passages of the corpus, and their vectors."""
        corpus = synthetic_corpus(count + _SPARE, shape)
        vectors = synthetic_vectors(count + _SPARE, seed=0)

        def write(new: Path) -> None:
            write_passages(new, corpus.texts[:count], corpus.titles, vectors[:count])

        path = self._kept(f"corpus-{shape}-{count}", write)
        return self._with_index(path, vectors[-1]), corpus, vectors

    def vectors(self, count: int) -> tuple[Path, Vectors]:
        vectors = synthetic_vectors(count, seed=0)

        def write(new: Path) -> None:
            write_passages(new, short_texts(count), None, vectors)

        return self._with_index(self._kept(f"vectors-{count}", write), vectors[-1]), vectors

    def ingested(self, name: str, source: Callable[[Path], Any]) -> Path:
        """A store without vectors. `source` is given a folder, and gives what `ingest` reads."""

        def write(new: Path) -> None:
            with self.scratch() as folder, Memory(embedder=None) as memory:
                memory.ingest(source(folder), progress=False)
                memory.backup(new)

        return self._with_index(self._kept(name, write))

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

    def _graph(self, count: int, shape: Shape) -> Path:
        return self._kept(f"graph-{shape}-{count}", lambda new: write_graph(new, count, shape))

    def _kept(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self._folder / f"{name}.db"
        if not path.exists():
            write(path)
        return path

    def _with_index(self, path: Path, vector: Vectors | None = None) -> Path:
        if path not in self._indexed:
            # The first use builds the index and leaves its files, where they are missing or stale.
            with Memory(path) as memory:
                memory.recall("first", vector=vector)
            self._indexed.add(path)
        return path


def start_nodes(graph: Graph, seed: int) -> Iterator[str]:
    """Nodes with enough synapses to light many others. None comes again until all have come."""
    degrees = np.bincount(graph.edges.ravel(), minlength=graph.count)
    numbers = np.flatnonzero(degrees >= _SYNAPSES_PER_NODE)
    return map(node_id, cycle(np.random.default_rng(seed).permutation(numbers)))
