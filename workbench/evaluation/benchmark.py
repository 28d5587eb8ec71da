"""Questions with gold passages, and the corpora that they are asked of."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.graph.records import Node
from workbench.graph.where import Where
from workbench.index.index import Index
from workbench.memory import Memory
from workbench.text.words import count_terms, counted, is_minor, is_unspaced, key_of

_POSITION = re.compile(r":([a-z]+ )?\d+(-\d+)?$")
# Of a quote that a new cut has split, a chunk must hold this share, or lie wholly inside it.
_ENOUGH_OF_QUOTE = 0.5
_FEWEST_WORDS = 5

Passage = dict[str, Any]


@dataclass(frozen=True)
class Label:
    """A passage by `id`, or by `source` and `quote`, which still holds after re-chunking."""

    id: str | None = None
    source: str | None = None
    quote: str | None = None

    @classmethod
    def of(cls, node: Node, quote: str | None = None) -> "Label":
        if quote is not None and not (key_of(quote) and _holds(key_of(node.text), key_of(quote))):
            raise InvalidInputError(
                f"The quote is not in “{node.label}”. Copy whole words from it."
            )
        is_lasting = not node.id.startswith(ids.PREFIX) or not key_of(node.text)
        source = node.source and _POSITION.sub("", node.source)
        return cls(node.id if is_lasting else None, source, quote or node.text)

    @classmethod
    def read(cls, written: object) -> "Label":
        if not isinstance(written, Mapping):
            return cls(id=checks.label("A gold id", written))
        given = {
            k: written[k] for k in ("id", "source", "quote") if written.get(k) not in (None, "")
        }
        if not given.keys() & {"id", "quote"}:
            raise InvalidInputError(
                f"A label needs an id, or a quote and its source; got {written}."
            )
        return cls(**{name: checks.label(name, value) for name, value in given.items()})

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    def passages(self, index: Index) -> set[str]:
        """The quote decides where the id's passage no longer holds it but another does."""
        own = index.slots.keys() & [self.id]
        words = key_of(self.quote or "")
        if not words or (own and _holds(key_of(index.node(min(own)).text), words)):
            return own
        is_from = Where({"source": self.source} if self.source else {})
        terms = [term for term in count_terms(words) if not is_minor(term)]
        rare = sorted(terms, key=index.terms.idf)[len(terms) // 2 :] or list(count_terms(words))
        slots = {slot for term in rare for slot in index.terms.holding_all([term])}
        texts = {n.id: key_of(n.text) for n in map(index.nodes.__getitem__, slots) if is_from(n)}
        whole = {node_id for node_id, text in texts.items() if _holds(text, words)}
        parts = {i for i, text in texts.items() if _holds_part(text.split(), words.split())}
        return whole or own or parts


def _holds(text: str, words: str) -> bool:
    """As whole words, in scripts that have spaces."""
    return f" {words} " in f" {text} " or (is_unspaced(words) and words in text)


def _holds_part(text: list[str], quote: list[str]) -> bool:
    """Whether a cut through the quote could have made this chunk, and left it enough."""
    sizes = range(max(2, math.floor(_ENOUGH_OF_QUOTE * len(quote))), min(len(quote), len(text)) + 1)
    if any(text[-size:] == quote[:size] or text[:size] == quote[-size:] for size in sizes):
        return True
    return len(text) >= _FEWEST_WORDS and _holds(" ".join(quote), " ".join(text))


@dataclass(frozen=True)
class Gold:
    """One thing that a question needs. Any of the labels supplies it. `gain` weighs it in nDCG."""

    labels: tuple[Label, ...]
    gain: float = 1.0

    @classmethod
    def read(cls, written: object) -> "Gold":
        """An id, a label as a dict, or a list of these that means "any of"."""
        many = written if isinstance(written, list | tuple) and written else [written]
        return cls(tuple(map(Label.read, many)))

    def passages(self, index: Index) -> frozenset[str]:
        return frozenset().union(*(label.passages(index) for label in self.labels))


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
    _needs: tuple[Gold, ...] = field(repr=False)
    type: str | None = None
    answers: tuple[str, ...] = ()
    # BEIR's rule, for sets such as ArguAna whose queries are in the corpus too.
    _ignores_own_id: bool = field(default=False, repr=False)

    @property
    def gold_ids(self) -> frozenset[str]:
        """The passages that it needs, as far as the benchmark names them by id."""
        return frozenset(label.id for gold in self._needs for label in gold.labels if label.id)


def needs_of(question: Question) -> tuple[Gold, ...]:
    return question._needs


def with_needs(question: Question, needs: Iterable[Gold]) -> Question:
    return replace(question, _needs=tuple(needs))


def gold_of(node_ids: Iterable[object]) -> tuple[Gold, ...]:
    """Each of these is needed."""
    return tuple(dict.fromkeys(map(Gold.read, node_ids)))


@dataclass(frozen=True)
class Corpus:
    """What goes into one memory: `passages`, or else a `source`, which may be a `Memory`.

    `before_ingest` and `add_links` run before and after they are ingested. The memory's clock
    stands at `now`, if that is given.
    """

    passages: tuple[Passage, ...]
    questions: tuple[Question, ...]
    source: Any = None
    before_ingest: Callable[[Memory], None] | None = None
    add_links: Callable[[Memory], None] | None = None
    now: datetime | None = None


class Loaded(NamedTuple):
    """What a reader found. `dropped` counts the questions that cannot be scored, by reason."""

    corpora: list[Corpus]
    dropped: Counter[str]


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
    _corpora: tuple[Corpus, ...]
    credit: str = ""
    metric: str = "recall@5"
    _dropped: Counter[str] = field(default_factory=Counter)
    _built: dict[object, Any] = field(default_factory=dict, init=False)

    @property
    def questions(self) -> list[Question]:
        """Those of every corpus, in order."""
        return [question for corpus in self._corpora for question in corpus.questions]

    @property
    def corpora(self) -> Sequence[Any]:
        """What goes into each memory: its `passages`, as dicts, and its `questions`."""
        return self._corpora

    def slice(self, questions: int, *, passages: int | None = None) -> "Benchmark":
        """A fixed part of the first corpus: some questions, their gold, and other passages.

        Both are chosen by a hash of their ids. With fewer passages, scores are higher. Where each
        question has a corpus of its own, it takes that many corpora.
        """
        count = checks.whole_number("questions", questions, 1)
        if all(len(corpus.questions) == 1 for corpus in self._corpora):
            parts = sorted(self._corpora, key=lambda corpus: _hash(corpus.questions[0].id))[:count]
        else:
            by_hash = sorted(self._corpora[0].questions, key=lambda question: _hash(question.id))
            parts = [replace(self._corpora[0], questions=tuple(by_hash[:count]))]
        if passages is not None:
            parts = [_thinned(part, checks.whole_number("passages", passages, 0)) for part in parts]
        return replace(self, name=f"{self.name} (slice)", _corpora=tuple(parts), _dropped=Counter())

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
            for corpus in self._corpora
        )
        return replace(self, name=f"{self.name}-{suffix}", _corpora=corpora)

    def __repr__(self) -> str:
        count = sum(len(corpus.passages) for corpus in self._corpora)
        passages = f", {count:,} passages" if count else ""
        credit = f" ({self.credit})" if self.credit else ""
        dropped = f" ({self._dropped.total():,} more left out)" if self._dropped.total() else ""
        return f"{self.name}: {len(self.questions):,} questions{dropped}{passages}{credit}"


def note_on_dropped(benchmark: Benchmark) -> list[str]:
    """A sentence, if the source holds questions that are not scored."""
    parts = [f"{counted(n, 'question')} {reason}" for reason, n in benchmark._dropped.items() if n]
    return [f"Left out: {'; '.join(parts)}."] if parts else []


def corpora_of(benchmark: Benchmark) -> tuple[Corpus, ...]:
    return benchmark._corpora


def with_corpora(benchmark: Benchmark, corpora: Iterable[Corpus]) -> Benchmark:
    return replace(benchmark, _corpora=tuple(corpora))


def built_from(benchmark: Benchmark) -> dict[object, Any]:
    """The memories last built from it, which the next comparison or sweep can use again."""
    return benchmark._built


def _thinned(corpus: Corpus, passages: int) -> Corpus:
    """With the gold of its questions, and others up to this many passages."""
    labels = (label for q in corpus.questions for needed in q._needs for label in needed.labels)
    if not all(label.id for label in labels) or not all("id" in p for p in corpus.passages):
        raise InvalidInputError("To thin out passages, they and the gold need ids. Omit passages=.")
    gold = {gold_id for question in corpus.questions for gold_id in question.gold_ids}
    others = sorted({str(p["id"]) for p in _passages_of(corpus)} - gold, key=_hash)
    kept = gold.union(others[: max(0, passages - len(gold))])
    held = tuple(passage for passage in corpus.passages if str(passage["id"]) in kept)
    return replace(corpus, passages=held, add_links=None)


def _passages_of(corpus: Corpus) -> tuple[Passage, ...]:
    if corpus.source is not None:
        raise InvalidInputError("This needs a benchmark that holds its own passages, with ids.")
    return corpus.passages


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


@dataclass(frozen=True)
class Case:
    """A question with its memory and, for each thing that it needs, the passages that supply it."""

    question: Question
    memory: Memory
    gold: tuple[frozenset[str], ...]

    def depth_for(self, k: int) -> int:
        """How many hits to ask for, so that k are left to be `scored`."""
        return k + self.question._ignores_own_id

    def scored(self, ids: Sequence[str]) -> list[str]:
        return [i for i in ids if not (self.question._ignores_own_id and i == self.question.id)]

    def found(self, ids: Sequence[str]) -> tuple[list[int | None], list[float]]:
        """For each thing that it needs: its first rank among these ids, if any, and its gain."""
        ranks = [next((n for n, i in enumerate(ids, 1) if i in gold), None) for gold in self.gold]
        return ranks, [needed.gain for needed in needs_of(self.question)]
