"""The answer without a model: the best evidence, word for word."""

from collections.abc import Callable, Iterable

from workbench.answer.citations import Citation, Sentence
from workbench.answer.evidence import Evidence, Excerpt

LABEL = "Quoted from the sources, with no model:"
_HISTORY = "Superseded: "
_MOST_SOURCES = 4
_WHOLE = 0.8
_ROOM, _LONGEST = 320, 1200


def quote(
    evidence: Evidence, best: int, screen: Callable[[str], str]
) -> tuple[str, list[Sentence]]:
    """The text and its quotations. `best` is the source that fits the question best by itself."""
    text, sentences = LABEL, []
    for excerpt in _excerpts(evidence, best):
        node, words = excerpt.node, screen(_with_neighbours(evidence, excerpt))
        mark = _HISTORY if excerpt.number in evidence.successors else ""
        line = f"{mark}“{words}” [{excerpt.number}]"
        citation = Citation(excerpt.number, node.id, node.title, node.source, words, supported=True)
        span = (len(text) + 1, len(text) + 1 + len(line))
        sentences.append(Sentence(line, span, "supported", citations=(citation,)))
        text += f"\n{line}"
    return text, sentences


def _excerpts(evidence: Evidence, best: int) -> list[Excerpt]:
    """The path that covers most of the question, if it beats the best source; then that source."""
    terms = evidence.with_predecessors().terms

    def share(numbers: Iterable[int]) -> float:
        return evidence.share(term for number in numbers for term in terms[number])

    path = max(evidence.paths, key=share, default=())
    numbers = [*(path if share(path) > share([best]) else ()), best]
    if share([best]) < _WHOLE:
        # The passage that holds a chain's answer often has no word of the question.
        numbers += next((onward for onward in evidence.paths if onward[0] == best), ())
    # A question about two things is answered by two sources that no path joins.
    numbers += [n for n in list(evidence.terms)[:2] if share([*numbers, n]) > share(numbers)]
    chosen: list[Excerpt] = []
    for number in _history_last(evidence, numbers)[:_MOST_SOURCES]:
        covered = {term for excerpt in chosen for term in excerpt.terms}
        excerpts = evidence.excerpts[number]
        chosen.append(
            max(excerpts, key=lambda e: (evidence.share(e.terms - covered), len(e.terms)))
        )
    return chosen


def _history_last(evidence: Evidence, numbers: list[int]) -> list[int]:
    """A superseded source brings its successor, and a successor the source that it was found by."""
    numbers = [n for number in numbers for n in (*evidence.successors.get(number, ()), number)]
    replaced = {old.id for number, old in evidence.predecessors.items() if number in numbers}
    numbers += [n for n, node in enumerate(evidence.passages, 1) if node.id in replaced]
    return sorted(dict.fromkeys(numbers), key=evidence.successors.__contains__)


def _with_neighbours(evidence: Evidence, excerpt: Excerpt) -> str:
    """A short sentence seldom stands alone, so it brings those around it, as far as they fit."""
    spans = [other.span for other in evidence.excerpts[excerpt.number]]
    (start, end), place = excerpt.span, spans.index(excerpt.span)
    for first, last in (*spans[place + 1 : place + 2], *spans[max(0, place - 1) : place]):
        if max(end, last) - min(start, first) <= _ROOM:
            start, end = min(start, first), max(end, last)
    words = excerpt.node.text[start:end] or excerpt.node.label
    return words if len(words) <= _LONGEST else f"{words[:_LONGEST]}…"
