"""The answer without a model: the best evidence, word for word."""

from collections.abc import Callable

from workbench.answer.citations import Citation, Sentence
from workbench.answer.evidence import Evidence, Excerpt

LABEL = "Quoted from the sources, with no model:"
_MOST_SOURCES = 3
_ROOM, _LONGEST = 240, 1200


def quote(
    evidence: Evidence, best: int, screen: Callable[[str], str]
) -> tuple[str, list[Sentence]]:
    """The text and its quotations. `best` is the source that fits the question best by itself."""
    text, sentences = LABEL, []
    for excerpt in _excerpts(evidence, best):
        node, words = excerpt.node, screen(_with_neighbours(evidence, excerpt))
        line = f"“{words}” [{excerpt.number}]"
        citation = Citation(excerpt.number, node.id, node.title, node.source, words, supported=True)
        span = (len(text) + 1, len(text) + 1 + len(line))
        sentences.append(Sentence(line, span, "supported", citations=(citation,)))
        text += f"\n{line}"
    return text, sentences


def _excerpts(evidence: Evidence, best: int) -> list[Excerpt]:
    """The best source, and those that add words of the question or lie on its best path."""
    on_path = [excerpt.number for excerpt in evidence.best_path]
    chosen = [evidence.best_excerpt(best)]
    covered = set(chosen[0].terms)
    for number, excerpts in evidence.excerpts.items():
        if number == best or len(chosen) == _MOST_SOURCES or evidence.share(covered) > 0.99:
            continue
        excerpt = max(excerpts, key=lambda e: (evidence.share(e.terms - covered), len(e.terms)))
        if number in on_path or (number <= _MOST_SOURCES and excerpt.terms - covered):
            chosen.append(excerpt)
            covered |= excerpt.terms
    return sorted(chosen, key=lambda excerpt: excerpt.number)


def _with_neighbours(evidence: Evidence, excerpt: Excerpt) -> str:
    """A short sentence seldom stands alone, so it brings those around it, as far as they fit."""
    spans = [other.span for other in evidence.excerpts[excerpt.number]]
    (start, end), place = excerpt.span, spans.index(excerpt.span)
    for first, last in (*spans[place + 1 : place + 2], *spans[max(0, place - 1) : place]):
        if max(end, last) - min(start, first) <= _ROOM:
            start, end = min(start, first), max(end, last)
    words = excerpt.node.text[start:end] or excerpt.node.label
    return words if len(words) <= _LONGEST else f"{words[:_LONGEST]}…"
