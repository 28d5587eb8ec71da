"""Questions with gold passages, and the corpora that they are asked of."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.evaluation.gold import Gold
from workbench.hiding import hides
from workbench.memory import Memory

Passage = dict[str, Any]


@hides("gold")
@dataclass(frozen=True)
class Question:
    """A benchmark's question, with the `answers` that count as right.

    >>> import workbench as wb
    >>> question = wb.load_benchmark("demo").questions[1]
    >>> question.text, sorted(question.gold_ids)
    ('Why was Project Grebe shelved?', ['project-grebe'])
    """

    id: str
    text: str
    gold: tuple[Gold, ...]
    type: str | None = None
    answers: tuple[str, ...] = ()

    @property
    def gold_ids(self) -> frozenset[str]:
        """The passages that it needs, as far as the benchmark names them by id."""
        return frozenset(label.id for gold in self.gold for label in gold.labels if label.id)


def gold_of(node_ids: Iterable[object]) -> tuple[Gold, ...]:
    """Each of these is needed."""
    return tuple(dict.fromkeys(map(Gold.read, node_ids)))


@dataclass(frozen=True)
class Corpus:
    """What goes into one memory: `passages`, or else a `source`, which may be a `Memory`.

    `before_ingest` and `add_links` run before and after they are ingested.
    """

    passages: tuple[Passage, ...]
    questions: tuple[Question, ...]
    source: Any = None
    before_ingest: Callable[[Memory], None] | None = None
    add_links: Callable[[Memory], None] | None = None


@hides("built corpora")
@dataclass(frozen=True, repr=False, eq=False)
class Benchmark:
    """One or more corpora, each with its questions. `metric` is the one that it is known by.

    >>> import workbench as wb
    >>> wb.load_benchmark("demo").slice(3, passages=10)
    demo (slice): 3 questions, 10 passages (fictional, model-written and model-labelled)
    >>> len(wb.load_benchmark("demo").untitled().lowercase().questions)
    40
    """

    name: str
    corpora: tuple[Corpus, ...]
    credit: str = ""
    metric: str = "recall@5"
    # The memories last built from it, which the next comparison or sweep can use again.
    built: dict[object, Any] = field(default_factory=dict, init=False)

    @property
    def questions(self) -> list[Question]:
        """Those of every corpus, in order."""
        return [question for corpus in self.corpora for question in corpus.questions]

    def slice(self, questions: int, *, passages: int | None = None) -> "Benchmark":
        """A fixed part of the first corpus: some questions, their gold, and other passages.

        Both are chosen by a hash of their ids. With fewer passages, scores are higher.
        """
        corpus = self.corpora[0]
        by_hash = sorted(corpus.questions, key=lambda question: _hash(question.id))
        part = replace(
            corpus, questions=tuple(by_hash[: checks.whole_number("questions", questions, 1)])
        )
        if passages is not None:
            labels = (label for q in part.questions for needed in q.gold for label in needed.labels)
            if not all(label.id for label in labels) or not all("id" in p for p in corpus.passages):
                raise InvalidInputError(
                    "To thin out passages, they and the gold need ids. Omit passages=."
                )
            gold = {gold_id for question in part.questions for gold_id in question.gold_ids}
            room = max(0, checks.whole_number("passages", passages, 0) - len(gold))
            others = sorted({str(p["id"]) for p in _passages_of(corpus)} - gold, key=_hash)
            kept = gold.union(others[:room])
            held = tuple(passage for passage in corpus.passages if str(passage["id"]) in kept)
            part = replace(part, passages=held, add_links=None)
        return replace(self, name=f"{self.name} (slice)", corpora=(part,))

    def untitled(self) -> "Benchmark":
        """The same, with the titles removed altogether."""
        return self._rewritten("untitled", lambda passage: {**passage, "title": None}, str)

    def lowercase(self) -> "Benchmark":
        """The same, with passages, titles and questions all in lower case."""

        def lowered(passage: Passage) -> Passage:
            keys = ("title", "text", "speaker")
            return {
                k: v.lower() if k in keys and isinstance(v, str) else v for k, v in passage.items()
            }

        return self._rewritten("lowercase", lowered, str.lower)

    def _rewritten(
        self, suffix: str, passage: Callable[[Passage], Passage], text: Callable[[str], str]
    ) -> "Benchmark":
        corpora = tuple(
            replace(
                corpus,
                passages=tuple(map(passage, _passages_of(corpus))),
                questions=tuple(replace(q, text=text(q.text)) for q in corpus.questions),
            )
            for corpus in self.corpora
        )
        return replace(self, name=f"{self.name}-{suffix}", corpora=corpora)

    def __repr__(self) -> str:
        count = sum(len(corpus.passages) for corpus in self.corpora)
        passages = f", {count:,} passages" if count else ""
        credit = f" ({self.credit})" if self.credit else ""
        return f"{self.name}: {len(self.questions):,} questions{passages}{credit}"


def _passages_of(corpus: Corpus) -> tuple[Passage, ...]:
    if corpus.source is not None:
        raise InvalidInputError("This needs a benchmark that holds its own passages, with ids.")
    return corpus.passages


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
