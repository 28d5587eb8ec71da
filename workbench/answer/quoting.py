"""The answer without a model: the best evidence, word for word."""

from collections.abc import Callable, Iterable

from workbench.answer.citations import Citation, Sentence, sentences_of
from workbench.answer.evidence import Excerpt, MatchedEvidence
from workbench.text.markup import plain
from workbench.text.words import major_terms

_LABEL = "Quoted from the sources, with no model:"
_MOST_SOURCES = 4
_WHOLE, _ALIKE = 0.8, 0.5
_ROOM, _LONGEST = 320, 1200


def quote(
    evidence: MatchedEvidence, best: int, screen: Callable[[str], str]
) -> tuple[str, list[Sentence]]:
    """The text and its quotations. `best` is the source that fits the question best by itself."""
    text, sentences = _LABEL, []
    for excerpt in _excerpts(evidence, best):
        node, words = excerpt.node, screen(plain(_words(evidence, excerpt)))
        mark = _mark(evidence, excerpt.number)
        speaker = f"{screen(node.speaker)}: " if node.speaker else ""
        line = f"{mark}{speaker}“{words}” [{excerpt.number}]"
        citation = Citation(excerpt.number, node.id, node.title, node.source, words, supported=True)
        span = (len(text) + 1, len(text) + 1 + len(line))
        sentences.append(Sentence(line, span, "supported", citations=(citation,)))
        text += f"\n{line}"
    return text, sentences


def _mark(evidence: MatchedEvidence, number: int) -> str:
    if number in evidence.successors:
        has_expired = evidence.passages[number - 1].valid_until and not evidence.successors[number]
        return "Expired: " if has_expired else "Superseded: "
    return f"{evidence.days[number]}: " if number in evidence.days else ""


def _excerpts(evidence: MatchedEvidence, best: int) -> list[Excerpt]:
    """The path that covers most of the question, if it beats the best source; then that source."""
    if evidence.days:
        dated = _history_last(evidence, list(evidence.days))
        return list(
            map(evidence.best_excerpt, dated[: None if evidence.is_listing else _MOST_SOURCES])
        )
    weighed = evidence.with_predecessors()
    terms = weighed.terms

    def share(numbers: Iterable[int]) -> float:
        return evidence.share(term for number in numbers for term in terms[number])

    path = max(evidence.paths, key=share, default=())
    numbers = [*(path if share(path) > share([best]) else ()), best]
    if share([best]) < _WHOLE:
        # The passage that holds a chain's answer often has no word of the question.
        numbers += next((onward for onward in evidence.paths if onward[0] == best), ())
    # A question about two things is answered by two sources that no path joins.
    numbers += [n for n in list(evidence.terms)[:2] if share([*numbers, n]) > share(numbers)]
    rivals = [number for number in _rivals(weighed, best) if number not in numbers]
    chosen: list[Excerpt] = []
    for number in _history_last(evidence, numbers + rivals)[:_MOST_SOURCES]:
        # A rival answers the same part of the question, and any other source the rest.
        covered = {term for excerpt in chosen for term in excerpt.terms if number not in rivals}
        excerpts = evidence.excerpts[number]
        chosen.append(
            max(excerpts, key=lambda e: (evidence.share(e.terms - covered), len(e.terms)))
        )
    return chosen


def _rivals(evidence: MatchedEvidence, best: int) -> list[int]:
    """The current sources that fit the question as well as the best one, and say something else.

    Many passages share a part of a question, so a partial fit counts only in like words.
    """

    def fit(excerpt: Excerpt) -> tuple[frozenset[str], ...]:
        return excerpt.terms, evidence.asked_in(excerpt.node.heading)

    first = evidence.best_excerpt(best)
    is_whole = evidence.share(first.terms) >= _WHOLE
    said = {(first.node.heading, _words(evidence, first)): best}
    for other in map(evidence.best_excerpt, evidence.terms):
        is_equal = fit(other) == fit(first) and (is_whole or _are_alike(first.text, other.text))
        if is_equal and other.number not in evidence.successors:
            said.setdefault((other.node.heading, _words(evidence, other)), other.number)
    return list(said.values())[1:]


def _are_alike(a: str, b: str) -> bool:
    ours, theirs = set(major_terms(a)), set(major_terms(b))
    return len(ours & theirs) >= _ALIKE * len(ours | theirs)


def _history_last(evidence: MatchedEvidence, numbers: list[int]) -> list[int]:
    """A superseded source brings its successor, and a successor the source that it was found by."""
    newer = {**evidence.corrections, **evidence.successors}
    numbers = [n for number in numbers for n in (*newer.get(number, ()), number)]
    replaced = {old.id for number, old in evidence.predecessors.items() if number in numbers}
    numbers += [n for n, node in enumerate(evidence.passages, 1) if node.id in replaced]
    return sorted(dict.fromkeys(numbers), key=evidence.successors.__contains__)


def _words(evidence: MatchedEvidence, excerpt: Excerpt) -> str:
    """A correction is quoted whole, since its news may be in a sentence with no word of the
    question. Only a long one is not, if this sentence fits as well as any that it replaces.
    """
    replaced = [
        evidence.passages[n - 1] for n, new in evidence.successors.items() if excerpt.number in new
    ]
    replaced += filter(None, [evidence.predecessors.get(excerpt.number)])
    if replaced and (text := excerpt.node.text.strip()):
        before = (sentence for node in replaced for sentence in sentences_of(node.text))
        own, *others = (evidence.share(evidence.asked_in(s)) for s in (excerpt.text, *before))
        if len(text) <= _LONGEST or not own or own < max(others, default=0):
            return text
    return _with_neighbours(evidence, excerpt)


def _with_neighbours(evidence: MatchedEvidence, excerpt: Excerpt) -> str:
    """A short sentence seldom stands alone, so it brings those around it, as far as they fit."""
    spans = [other.span for other in evidence.excerpts[excerpt.number]]
    (start, end), place = excerpt.span, spans.index(excerpt.span)
    for first, last in (*spans[place + 1 : place + 2], *spans[max(0, place - 1) : place]):
        if max(end, last) - min(start, first) <= _ROOM:
            start, end = min(start, first), max(end, last)
    words = excerpt.node.text[start:end] or excerpt.node.label
    return words if len(words) <= _LONGEST else f"{words[:_LONGEST]}…"
