"""The rerank stage: a cross-encoder reads the best candidates along their paths."""

import math
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np
from xxhash import xxh3_128_intdigest

from workbench.encoders import cross_encoder, statements
from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.index.index import Index
from workbench.recall.order import scale_by_order
from workbench.recall.rank import RANK
from workbench.recall.results import SHARED_WORDS, Activation, steps_to
from workbench.recall.run import RunState, Stage
from workbench.recall.statements import Reader, by_vectors
from workbench.settings import Reranker
from workbench.text.asked_time import without_pivot
from workbench.text.changes import is_first_person
from workbench.text.markup import plain
from workbench.text.words import estimate_tokens, major_terms, split, terms_of_word

# The best are read, until there are this many or their tokens use up the time allowed.
_MOST_READ, _MOST_TOKENS = 30, 3000
# For someone's question about their own messages, most of the time goes to the model that was
# adapted to those. Its logit is added to the usual model's and the vectors', with these weights.
_TOKENS_IF_PERSONAL, _USUAL, _STATED, _BY_VECTORS = 600, 0.6, 1.45, 0.65
_LONGEST_TEXT = 1200
# A logit more multiplies the score by e to this power.
_WEIGHT = 0.25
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
    is_adapted, question = run.settings.rerank is True, run.timing.matter
    best = list(islice(run.activations.values(), _MOST_READ))
    is_personal = is_adapted and bool(best[0].node.speaker) and is_first_person(question)
    budget = _TOKENS_IF_PERSONAL if is_personal else _MOST_TOKENS
    pairs = list(_within(budget, (_reading(run, question, activation) for activation in best)))
    logits = _logits(run, run.settings.rerank, pairs)
    fits = np.array([logits[pair] for pair in pairs])
    read = [activation.node.id for activation in best]
    if is_personal:
        read += [i for i in run.oblique if i not in read and i in run.activations]
        stated = _stated(run, question, statements.by_reading, list(map(run.node, read)))
        fits = _USUAL * np.pad(fits, (0, len(read) - len(fits)), "minimum")
        fits += _STATED * np.array(stated) + _BY_VECTORS * by_vectors(run, run.slots_of(read))
    if callable(run.settings.rerank):
        fits *= _SPAN / (np.ptp(fits) or 1.0)
    factors = dict(zip(read, np.exp(_WEIGHT * (fits - fits.max())).tolist(), strict=False))
    least = min(factors.values())
    run.activations = run.activations.scaled("rerank", factors, least, run.index.nodes)
    if run.timing.pivot and run.timing.is_of_a_state:
        # Which came before is for the dates to say. To the model, none would be an answer.
        question = without_pivot(question)
    scale_by_order(run, partial(_stated, run, question) if is_adapted else None)


def _stated(run: RunState, question: str, reader: Reader, nodes: Sequence[Node]) -> list[float]:
    pairs = [_as_own(question[:_LONGEST_TEXT], node) for node in nodes]
    return list(map(_logits(run, reader, pairs).__getitem__, pairs))


def _as_own(question: str, node: Node) -> _Pair:
    """The adapted model has learnt from people who ask about their own messages."""
    if not node.speaker:
        return question, _text(node)
    name = rf"(?i)(?<!\w)(?:the )?{re.escape(node.speaker)}(['’]s)?(?!\w)"
    question = re.sub(name, lambda found: "my" if found[1] else "I", question)
    return question, plain(node.text[:_LONGEST_TEXT])


def _within(budget: int, pairs: Iterable[_Pair]) -> Iterator[_Pair]:
    tokens = 0
    for pair in pairs:
        if tokens >= budget:
            return
        tokens += sum(map(estimate_tokens, pair))
        yield pair


def _reading(run: RunState, question: str, activation: Activation) -> _Pair:
    """A turn is read after the one before it, and a later link of a chain for its own part."""
    node, index, text = activation.node, run.index, _text(activation.node)
    if node.thread or node.speaker:
        before = index.threads.neighbour(index.slots[node.id], -1)
        if before is not None and before in run.allowed:
            text = f"{_text(index.nodes[before])[: _LONGEST_TEXT // 3]} {text}"
    elif activation.hop and (arrival := activation.arrival) and (via := arrival.via):
        path = [run.node(step.node) for step in steps_to(arrival)[:-1]]
        is_inferred = via.kind == "entity" or via == SHARED_WORDS
        if is_inferred and _whole(path[-1]) != _whole(node):
            question = _left_of(question, path, via.label if via.kind == "entity" else "")
    return question[:_LONGEST_TEXT], text


def _whole(node: Node) -> str:
    """Within one document a name leads to more of the same, and not to a next step."""
    return (node.file and node.document) or node.title or node.id


def _left_of(question: str, path: Sequence[Node], name: str) -> str:
    """The question less the words that the path has matched, with the name that led on."""
    matched = {term for node in path for term in major_terms(_text(node))}
    words = [word for word in split(question)[0] if matched.isdisjoint(terms_of_word(word))]
    return " ".join([*words, name]).strip() or question


def _text(node: Node) -> str:
    text = plain(node.text[:_LONGEST_TEXT])
    return f"{node.heading[:_LONGEST_TEXT]}: {text}" if node.heading else text


def _logits(
    run: RunState, reader: bool | str | Reranker, pairs: Iterable[_Pair]
) -> dict[_Pair, float]:
    """Each pair is read once, so that moving a slider costs only what is new."""
    known = _known.setdefault(run.index, {})
    if not isinstance(reader, Hashable):
        return _by_function(reader, list(dict.fromkeys(pairs)))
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
            scores = [] if isinstance(answer, Mapping) else [float(number) for number in answer]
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
