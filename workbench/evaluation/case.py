"""One question of a benchmark, ready to be asked."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.evaluation.benchmark import Question
from workbench.memory import Memory


@dataclass(frozen=True)
class Case:
    """A question with its memory and, for each thing that it needs, the passages that supply it."""

    question: Question
    memory: Memory
    gold: tuple[frozenset[str], ...]

    def found(self, ids: Sequence[str]) -> tuple[list[int | None], list[float]]:
        """For each thing that it needs: its first rank among these ids, if any, and its gain."""
        ranks = [next((n for n, i in enumerate(ids, 1) if i in gold), None) for gold in self.gold]
        return ranks, [needed.gain for needed in self.question.gold]
