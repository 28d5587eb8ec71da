"""Questions with gold passages, and the corpora that they are asked of."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from workbench import checks
from workbench.memory import Memory

Passage = dict[str, Any]


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    gold_ids: frozenset[str]
    type: str | None = None


@dataclass(frozen=True)
class Corpus:
    """What goes into one memory. `fill` stands in for `ingest` where there are links to add."""

    passages: tuple[Passage, ...]
    questions: tuple[Question, ...]
    fill: Callable[[Memory], None] | None = None


@dataclass(frozen=True, repr=False)
class Benchmark:
    """One or more corpora, each with its questions."""

    name: str
    corpora: tuple[Corpus, ...]
    credit: str = ""

    @property
    def questions(self) -> list[Question]:
        return [question for corpus in self.corpora for question in corpus.questions]

    def slice(self, questions: int, passages: int) -> "Benchmark":
        """A fixed part of the first corpus: some questions, their gold, and other passages.

        Both are chosen by a hash of their ids. Scores on it are higher than on the whole.
        """
        checks.whole_number("questions", questions, low=1)
        checks.whole_number("passages", passages, low=0)
        corpus = self.corpora[0]
        asked = sorted(corpus.questions, key=lambda question: _hash(question.id))[:questions]
        gold = {gold_id for question in asked for gold_id in question.gold_ids}
        by_hash = sorted((str(p["id"]) for p in corpus.passages), key=_hash)
        kept = gold | set([i for i in by_hash if i not in gold][: max(0, passages - len(gold))])
        part = Corpus(tuple(p for p in corpus.passages if str(p["id"]) in kept), tuple(asked))
        return replace(self, name=f"{self.name} (slice)", corpora=(part,))

    def __repr__(self) -> str:
        passages = sum(len(corpus.passages) for corpus in self.corpora)
        credit = f" ({self.credit})" if self.credit else ""
        return f"{self.name}: {len(self.questions):,} questions, {passages:,} passages{credit}"


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
