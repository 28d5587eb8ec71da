"""Among passages on one matter, putting first the one that the question's time asks for.

That two passages are on one matter is a guess, so it moves one of them up, and retires nothing.
"""

import math
from collections.abc import Iterable
from itertools import islice

from workbench.index.times import seconds
from workbench.recall.periods import tells_of_the_period
from workbench.recall.results import Activation
from workbench.recall.run import RunState
from workbench.recall.statements import Passage, Read, Statements, best_of, is_held_down
from workbench.recall.validity import end_of, start_of
from workbench.text.words import major_terms

# So many of the best may be put first for an event's period, or for news of a change.
_FOR_A_PERIOD, _FOR_NEWS = 12, 4
# The chosen one gets this many times the best score.
_AHEAD = 1.05
# For an event: how the factor `time` counts again in choosing the first, and the models' doubt.
# Their approval adds nothing, as it goes to a like event of another day as well.
_FITS_EVENT, _IS_DOUBTED = 1.5, 1.0
# A question with "before" or "after" takes for granted that there is such a passage, so the chance
# that there is none counts only by this share.
_IS_NONE = 0.1
# A pivot must have this much evidence.
_LEAST_FOR_A_PIVOT = -3.0


def scale_by_order(run: RunState, read: Read | None = None) -> None:
    timing, index, run.put_ahead = run.timing, run.index, {}
    if not (run.match and run.activations and index.times.dated_count):
        return
    if not (timing.order or timing.periods):
        return
    statements = Statements(run, run.match, read)
    is_event = not (timing.order or timing.is_of_a_state)
    if is_event and _lead_with_the_period(run, statements):
        return
    top = next(iter(run.activations))
    if start_of(index, top) or end_of(index, top):
        _lead_by_order(run, statements)


def _lead_by_order(run: RunState, statements: Statements) -> None:
    if not statements.passages:
        return
    pivot = _pivot(run.timing.pivot, statements.passages)
    best = pivot or best_of(statements.passages)
    odds = statements.odds(best)
    chosen = _chosen(run, odds, best, pivot) or best
    peers = (p for p in odds if odds[p] > 0 and p.start != chosen.start)
    run.put_ahead = {peer.node.id: chosen.node.id for peer in peers}
    _put_first(run, chosen.node.id, run.timing.order or "latest")


def _chosen(
    run: RunState, odds: dict[Passage, float], best: Passage, pivot: Passage | None
) -> Passage | None:
    # Of those with one date, the likelier comes first in either direction.
    earliest = sorted(odds, key=lambda p: (p.start, -odds[p]))
    latest = sorted(odds, key=lambda p: (-p.start, -odds[p]))
    if run.timing.order == "first":
        return _first_to_state(earliest, odds)
    if run.timing.order not in ("before", "after"):
        return _first_to_state((p for p in latest if _is_by_then(run, p)), odds)
    if run.timing.order == "after":
        return _first_to_state((p for p in earliest if p.start > best.start), odds, _IS_NONE)
    end = (pivot or _first_to_state(latest, odds) or best).start
    return _first_to_state((p for p in latest if p.start < end), odds, _IS_NONE)


def _first_to_state(
    passages: Iterable[Passage], odds: dict[Passage, float], or_none: float = 0.0
) -> Passage | None:
    """The one for which it is likeliest that it states the matter, and none before it does."""
    chances, none_yet = dict[Passage | None, float](), 1.0
    for passage in passages:
        chances[passage] = none_yet / (1 + math.exp(-odds[passage]))
        none_yet -= chances[passage]
    chances[None] = none_yet * or_none
    return max(chances, key=chances.__getitem__)


def _is_by_then(run: RunState, passage: Passage) -> bool:
    """What was said afterwards counts if it tells of the period."""
    return passage.start <= run.then.end or tells_of_the_period(run, passage.slot)


def _pivot(words: str, passages: list[Passage]) -> Passage | None:
    """For "before Globex" the passage that names it; for "before I left", one that has news."""
    if not words:
        return None
    terms = set(major_terms(words))
    naming = [p for p in passages if not terms.isdisjoint(major_terms(p.node.text))]
    news = (p for p in passages[:_FOR_NEWS] if p.cues.announces and p.evidence > _LEAST_FOR_A_PIVOT)
    found = naming or list(news)
    return best_of(found) if found else None


def _lead_with_the_period(run: RunState, statements: Statements) -> bool:
    """The period counts for more in first place. If it did for all, it would crowd out the rest.

    False if the best is from before the period. Then the question was about a state after all, as
    "Who insured the car in May?" is.
    """
    top, *others = islice(run.activations.values(), _FOR_A_PERIOD)
    rivals = [top, *(other for other in others if not is_held_down(run, other))]
    evidence = statements.evidence([rival.node.id for rival in rivals])

    def merit(rival: Activation) -> float:
        fit = math.log(rival.rank_factors.get("time", 1.0)) * (rival.node.at is not None)
        doubt = min(0.0, evidence[rival.node.id])
        return math.log(rival.score) + _FITS_EVENT * fit + _IS_DOUBTED * doubt

    best = max(rivals, key=merit)
    slot, start = run.index.slots[best.node.id], start_of(run.index, best.node.id)
    if seconds(start, math.inf) < run.then.start and not tells_of_the_period(run, slot):
        return False
    _put_first(run, best.node.id, "period")
    return True


def _put_first(run: RunState, node_id: str, name: str) -> None:
    ranking = run.activations
    if node_id != (top := next(iter(ranking))):
        factor = _AHEAD * ranking[top].score / ranking[node_id].score
        run.activations = ranking.lifted(node_id, name, factor, run.index.nodes)
