"""Use one memory for 10,000 simulated turns, and store how it grows.

Usage: python -m scripts.bench_learning; then python -m scripts.score_learning --tables-only
"""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

import polars as pl

import workbench as wb
from workbench.evaluation.learning import LONG_USE

_WORDS = ["".join(parts) for parts in product("bdfgklmnprtvz", "aiou", repeat=2)]
_PASSAGES_PER_TOPIC = 10
_QUESTIONS_PER_PASSAGE = 5
_FEEDBACK_SHARE = 0.2
_COUNTS = ("learned_links", "learned_groups", "causes", "counted_pairs")


def _passages(count: int, random: Random) -> list[list[str]]:
    """Each has words of its topic, and words of any topic."""
    topics = [random.sample(_WORDS, 20) for _ in range(0, count, _PASSAGES_PER_TOPIC)]
    return [
        random.sample(topics[n // _PASSAGES_PER_TOPIC], 8) + random.sample(_WORDS, 22)
        for n in range(count)
    ]


def _questions(passages: list[list[str]], random: Random) -> Iterator[tuple[str, list[str]]]:
    """Without end, by Zipf's law. Each has words of the two passages that it needs."""
    pool = []
    for _ in range(_QUESTIONS_PER_PASSAGE * len(passages)):
        needed = random.sample(range(len(passages)), 2)
        words = random.sample(passages[needed[0]], 4) + random.sample(passages[needed[1]], 2)
        pool.append((" ".join(words), [f"p{n}" for n in needed]))
    weights = [1 / rank for rank in range(1, len(pool) + 1)]
    while True:
        yield from random.choices(pool, weights, k=1000)


def _sizes(memory: wb.Memory, file: Path) -> dict[str, Any]:
    stats, links = memory.stats(), memory.springs.bonds.filter("is_link")
    degrees = Counter([*links["source"], *links["target"]])
    return {
        **{name: stats[name] for name in _COUNTS},
        "largest_degree": max(degrees.values(), default=0),
        "file_mb": file.stat().st_size / 1e6,
    }


def simulate(
    file: Path,
    *,
    turns: int = 10_000,
    passages: int = 1000,
    turns_per_day: int = 50,
    every: int = 1000,
    settings: wb.Settings | None = None,
) -> Iterator[dict[str, Any]]:
    """A row for `every` so many turns. The time of a turn includes its share of the night's."""
    random, clock = Random(0), wb.SimulatedClock()
    texts = _passages(passages, random)
    questions = _questions(texts, random)
    with wb.Memory(file, embedder=None, clock=clock, settings=settings) as memory:
        records = [{"id": f"p{n}", "text": " ".join(words)} for n, words in enumerate(texts)]
        memory.ingest(records, progress=False)
        started = time.process_time()
        for turn in range(1, turns + 1):
            question, needed = next(questions)
            useful = needed if random.random() < _FEEDBACK_SHARE else None
            memory.learn(memory.recall(question), useful=useful)
            clock.advance(hours=8 / turns_per_day)
            if turn % turns_per_day == 0:
                clock.advance(hours=16)
                memory.consolidate()
            if turn % every == 0:
                spent = 1000 * (time.process_time() - started) / every
                yield {"turns": turn, **_sizes(memory, file), "ms_per_turn": spent}
                started = time.process_time()
        if faults := memory.check():
            raise SystemExit(f"The store is not sound: {faults}")


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for row in simulate(Path(folder) / "memory.db"):
            print(row, flush=True)
            rows.append(row)
    pl.DataFrame(rows).write_parquet(LONG_USE)


if __name__ == "__main__":
    main()
