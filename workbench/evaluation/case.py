"""One question of a benchmark, ready to be asked."""

from dataclasses import dataclass

from workbench.evaluation.benchmark import Question
from workbench.memory import Memory


@dataclass(frozen=True)
class Case:
    """A question with its memory and, for each thing that it needs, the passages that supply it."""

    question: Question
    memory: Memory
    gold: tuple[frozenset[str], ...]
