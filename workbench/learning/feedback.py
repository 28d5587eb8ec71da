"""Changing by hand how nodes are remembered: reward, pins, the archive and downscaling."""

import re
from collections.abc import Sequence
from dataclasses import replace

from workbench import checks
from workbench.dynamics import retention
from workbench.dynamics.retention import is_memory
from workbench.errors import InvalidInputError
from workbench.graph.records import CONTRADICTION, SUPERSEDES, Synapse, synapse_from
from workbench.learning.learned_state import Ledger
from workbench.store.tables import SYNAPSES
from workbench.store.transactions import Writer
from workbench.text.words import key_of

_PRAISE = frozenset(
    """
    accurate awesome brilliant correct exactly excellent good great helped helpful helps nice
    perfect relevant right thank thanks true useful works yes
    """.split()
)
_BLAME = frozenset(
    """
    awful bad error false inaccurate incorrect irrelevant misleading mistake mistaken nope outdated
    terrible unhelpful useless wrong
    """.split()
)
# "That didn't help" blames, but "can you help" praises nothing.
_BLAME_IF_NEGATED = frozenset({"help", "work"})
_NEGATIONS = frozenset(
    "not never hardly nothing isnt arent wasnt werent didnt doesnt dont cant cannot wont".split()
)
_CLAUSE_END = re.compile(r"[.,;:!?\n]|\bbut\b", re.IGNORECASE)
_NEGATION_REACH = 3
_SIGNS = {"👍": 1, "👎": -1}

_MOST_REWARD = 0.9
_MOST_WORKING = 2.0


def _sentiment(phrase: str) -> float:
    """From -1 to 1; 0 if it holds no cue, or as many of each kind.

    >>> _sentiment("Perfect, thanks!"), _sentiment("That isn't right"), _sentiment("I know")
    (1.0, -0.75, 0.0)
    """
    balance = sum(map(_balance, _CLAUSE_END.split(phrase)))
    balance += sum(sign * phrase.count(symbol) for symbol, sign in _SIGNS.items())
    size = min(1.0, 0.5 + 0.25 * abs(balance))
    return size * ((balance > 0) - (balance < 0))


def _balance(clause: str) -> int:
    words = key_of(clause).replace("'", "").split()
    if words == ["no"]:
        return -1
    total, negated_to = 0, -1
    for i, word in enumerate(words):
        if word in _NEGATIONS:
            negated_to = i + _NEGATION_REACH
        elif word == "no":
            # Only "no good" and the like: in "no that's wrong" it negates nothing.
            negated_to = i + 1
        elif cue := (word in _PRAISE) - (word in _BLAME):
            total += -cue if i <= negated_to else cue
            negated_to = (
                i + 2 if i <= negated_to and words[i + 1 : i + 2] in (["or"], ["nor"]) else -1
            )
        elif word in _BLAME_IF_NEGATED and i <= negated_to:
            total, negated_to = total - 1, -1
    return total


def reward(ledger: Ledger, feedback: object, node_ids: Sequence[str] | None, turns: int) -> float:
    value = (
        _sentiment(feedback)
        if isinstance(feedback, str)
        else checks.number("feedback", feedback, low=-1)
    )
    if node_ids is not None:
        shares = dict.fromkeys(node_ids, 1.0)
    else:
        recent = list(enumerate(ledger.turns(turns)))
        shares = {i: 1 / (1 + age / 2) for age, turn in reversed(recent) for i in turn.used}
        if not recent:
            raise InvalidInputError(
                "Nothing has been used yet. Call learn(trace) first, or give the ids to reward."
            )
    for node_id, share in shares.items():
        held, step = ledger.retention(node_id), ledger.settings.reward_size * value * share
        if step:
            total = min(_MOST_REWARD, max(-_MOST_REWARD, held.reward + step))
            working = (
                min(_MOST_WORKING, held.working + step) if step > 0 else held.working * (1 + step)
            )
            ledger.set_retention(replace(held, reward=total, working=working))
    return value


def pin(ledger: Ledger, node_ids: Sequence[str], *, pinned: bool) -> None:
    for held in map(ledger.retention, node_ids):
        if held.pinned != pinned:
            kept = retention.revived(held, ledger.now) if pinned else held
            ledger.set_retention(replace(kept, pinned=pinned))


def archive(ledger: Ledger, node_ids: Sequence[str] | None, threshold: float) -> list[str]:
    if node_ids is None:
        node_ids = sorted(
            node.id
            for node in filter(is_memory, ledger.index.nodes.values())
            if not (held := ledger.retention(node.id)).pinned
            and retention.strength(held, node, ledger.settings) < threshold
        )
    moved = [held for held in map(ledger.retention, node_ids) if held.layer != "archive"]
    for held in moved:
        if held.pinned:
            raise InvalidInputError(f"{held.id!r} is pinned. To archive it, unpin it first.")
        ledger.set_retention(replace(held, layer="archive"))
    return [held.id for held in moved]


def restore(ledger: Ledger, node_ids: Sequence[str]) -> None:
    for held in map(ledger.retention, node_ids):
        if held.layer == "archive":
            ledger.set_retention(retention.revived(held, ledger.now))


def downscale(ledger: Ledger, factor: float) -> int:
    loose = [held for node in ledger.tracked() if not (held := ledger.retention(node.id)).pinned]
    for held in loose:
        working, core, pending = (
            factor * trace for trace in (held.working, held.core, held.pending)
        )
        ledger.set_retention(replace(held, working=working, core=core, pending=pending))
    return len(loose)


def resolve_conflict(writer: Writer, winner: str, loser: str) -> None:
    verdict = synapse_from(winner, loser, kind=SUPERSEDES, directed=True)
    if not _verdicts_and_conflicts(writer, verdict):
        raise InvalidInputError(
            f"{winner!r} and {loser!r} are in no conflict. Give a pair from trace.conflicts, or "
            "mark one with link(a, b, kind='contradiction')."
        )
    supersede(writer, verdict)


def supersede(writer: Writer, verdict: Synapse) -> None:
    """In place of any conflict or verdict between the two. A dated change back ends the first."""
    for synapse in _verdicts_and_conflicts(writer, verdict):
        if verdict.at and (synapse.kind, synapse.source) == (SUPERSEDES, verdict.target):
            writer.put_synapse(replace(synapse, valid_until=verdict.at))
        # A file would bring its contradiction back; the verdict outranks it where both stand.
        elif synapse.id != verdict.id and not (synapse.file and synapse.kind == CONTRADICTION):
            writer.delete(SYNAPSES, synapse.id)
    writer.put_synapse(verdict)


def _verdicts_and_conflicts(writer: Writer, verdict: Synapse) -> list[Synapse]:
    between = writer.synapses_between(verdict.source, verdict.target).values()
    return [synapse for synapse in between if synapse.kind in (CONTRADICTION, SUPERSEDES)]
