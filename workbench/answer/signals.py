"""Signs that the evidence holds the answer. Each is one number."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean

from workbench.answer.evidence import Evidence, Excerpt
from workbench.text.names import Prose, capitalised_runs
from workbench.text.words import major_terms

Scorer = Callable[[str, Sequence[str]], list[float]]

_PASSAGES_READ = 3
_CHARACTERS_READ = 1600
# To lead passages that are plainly unrelated is no sign, so lower logits count as this.
_UNRELATED = -2.0


def by_words(evidence: Evidence) -> dict[str, float]:
    """The question's share in one passage or path, in one sentence, and as pairs of words.

    `stranger` is 1 if the question has a name that the evidence lacks, wholly or in part.
    """
    groups = [*((number,) for number in evidence.terms), *evidence.paths]
    asked = set(pairwise(major_terms(evidence.question)))
    texts = [f"{node.heading} {node.text}" for node in evidence.passages]
    phrases = asked & {pair for text in texts for pair in pairwise(major_terms(text))}
    return {
        "path": max(
            evidence.share(t for n in group for t in evidence.terms[n]) for group in groups
        ),
        "sentence": evidence.share(_best_sentence(evidence).terms),
        "phrases": len(phrases) / len(asked) if asked else evidence.share(evidence.terms[1]),
        "stranger": float(_has_stranger(evidence)),
        "followed": evidence.followed,
        "cosine": evidence.cosine or 0.0,
    }


def by_model(evidence: Evidence, scorer: Scorer) -> tuple[dict[str, float], int]:
    """`fit` is the best logit of a passage, a sentence or a path, and `lead` how far the best
    passage is ahead of the mean. Also gives that passage's number.
    """
    numbers = list(evidence.terms)[:_PASSAGES_READ]
    texts = [_around(evidence.best_excerpt(number)) for number in numbers]
    for excerpts in filter(None, ([_best_sentence(evidence)], evidence.best_path)):
        texts.append(" ".join(_headed(excerpt, excerpt.text) for excerpt in excerpts))
    distinct = list(dict.fromkeys(texts))
    logits = dict(zip(distinct, scorer(evidence.question, distinct), strict=True))
    whole = [logits[text] for text in texts[: len(numbers)]]
    floored = [max(logit, _UNRELATED) for logit in whole]
    signals = {"fit": max(logits.values()), "lead": max(floored) - fmean(floored)}
    return signals, numbers[whole.index(max(whole))]


def _best_sentence(evidence: Evidence) -> Excerpt:
    return max(map(evidence.best_excerpt, evidence.terms), key=lambda e: evidence.share(e.terms))


def _has_stranger(evidence: Evidence) -> bool:
    prose, held = Prose.of(evidence.question), set().union(*evidence.terms.values())
    for start, end in capitalised_runs(prose):
        # The capital of a first word marks no name, as in "Describe the kiln".
        words = prose.words[start + prose.opens_sentence(start) : end]
        if not held.issuperset(major_terms(" ".join(words))):
            return True
    return False


def _around(excerpt: Excerpt) -> str:
    """The passage; or, of one too long for the model, the part around this sentence."""
    text = excerpt.node.text
    start = max(0, min(excerpt.span[0] - _CHARACTERS_READ // 4, len(text) - _CHARACTERS_READ))
    return _headed(excerpt, text[start : start + _CHARACTERS_READ])


def _headed(excerpt: Excerpt, text: str) -> str:
    heading = excerpt.node.heading
    return f"{heading}: {text[:_CHARACTERS_READ]}" if heading else text[:_CHARACTERS_READ]
