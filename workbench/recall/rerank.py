"""The rerank stage: a cross-encoder reads the best candidates along their paths."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np
from xxhash import xxh3_128_intdigest

from workbench.encoders import cross_encoder
from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.index.index import Index
from workbench.recall.rank import RANK
from workbench.recall.results import Activation, steps_to
from workbench.recall.run import RunState, Stage
from workbench.settings import Reranker
from workbench.text.markup import plain
from workbench.text.words import count_terms, is_minor, split, terms_of_word

_READ = 20
# A logit more multiplies the score by e to this power.
_WEIGHT = 0.2
# The usual distance from the best logit to the worst, to which a function's scores are stretched.
_SPAN = 15.0
_REMEMBERED = 50_000

# A question and a text.
_Pair = tuple[str, str]

# Only hashes are kept, so a forgotten text leaves nothing here.
_known: WeakKeyDictionary[Index, dict[tuple[object, int], float]] = WeakKeyDictionary()


def _rerank(run: RunState) -> None:
    if not (run.settings.rerank and run.match and run.query and run.activations):
        return
    best = [run.activations[node_id] for node_id in islice(run.activations, _READ)]
    readings = [_readings(run, run.query, activation) for activation in best]
    logits = _logits(run, (pair for each in readings for reading in each for pair in reading))
    fits = np.array([max(np.mean([logits[p] for p in r]) for r in each) for each in readings])
    if callable(run.settings.rerank):
        fits *= _SPAN / (np.ptp(fits) or 1.0)
    factors = np.exp(_WEIGHT * (fits - fits.max())).tolist()
    run.activations = run.activations.scaled("rerank", factors, min(factors), run.index.nodes)


def _readings(run: RunState, question: str, activation: Activation) -> list[list[_Pair]]:
    """The ways in which a passage may answer. Each is worth the mean of its pairs."""
    node = activation.node
    readings = [[(question, _text(node))]]
    steps = steps_to(activation.arrival) if activation.arrival else []
    path = [run.node(step.node) for step in steps[:-1] if step.node in run.index.slots]
    if path and steps[-1].via:
        name = steps[-1].via.label if steps[-1].via.kind == "entity" else ""
        readings.append([(_left_of(question, path, name), _text(node)), (question, _text(path[0]))])
    return readings


def _left_of(question: str, path: Sequence[Node], name: str) -> str:
    """The question less the words that the path has matched, with the name that led on."""
    matched = {term for node in path for term in count_terms(_text(node)) if not is_minor(term)}
    words = [word for word in split(question)[0] if matched.isdisjoint(terms_of_word(word))]
    return " ".join([*words, name]).strip()


def _text(node: Node) -> str:
    return f"{node.heading}: {plain(node.text)}" if node.heading else plain(node.text)


def _logits(run: RunState, pairs: Iterable[_Pair]) -> dict[_Pair, float]:
    """Each pair is read once, so that moving a slider costs only what is new."""
    reader, known = run.settings.rerank, _known.setdefault(run.index, {})
    keys = {pair: (reader, xxh3_128_intdigest("\0".join(pair).encode())) for pair in pairs}
    logits = {pair: known[key] for pair, key in keys.items() if key in known}
    if new := [pair for pair in keys if pair not in logits]:
        if callable(reader):
            logits |= _by_function(reader, new)
        else:
            model = cross_encoder.MODEL if reader is True else str(reader)
            logits |= zip(new, cross_encoder.logits(new, model), strict=True)
        if len(known) > _REMEMBERED:
            known.clear()
        known |= {keys[pair]: logits[pair] for pair in new}
    return logits


def _by_function(score: Reranker, pairs: list[_Pair]) -> dict[_Pair, float]:
    found: dict[_Pair, float] = {}
    for question in dict.fromkeys(question for question, _ in pairs):
        texts = [text for asked, text in pairs if asked == question]
        answer = score(question, list(texts))
        try:
            scores = [float(number) for number in answer]
        except (TypeError, ValueError):
            scores = []
        if len(scores) != len(texts) or not all(map(math.isfinite, scores)):
            raise InvalidInputError(
                "A rerank function takes a question and a list of texts, and must return a number "
                f"for each of them. For {len(texts)} it returned {answer!r:.200}."
            )
        found |= zip(((question, text) for text in texts), scores, strict=True)
    return found


RERANK = Stage("rerank", _rerank, RANK.result, RANK.checked, RANK.adopt)
