"""What a claim says that its passages do not."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from workbench.answer.clauses import Clause, Kind
from workbench.text.words import terms_of_word

_LEAST_SHARE = 0.5
_PRONOUNS = frozenset("he she they him them i we".split())
_OPENING_PRONOUNS = frozenset("it its his her their my our".split())
_OPPOSITES = """
    before/after above/below over/under more/less more/fewer most/least minimum/maximum
    approved/rejected accepted/rejected approved/refused allowed/forbidden increased/decreased
    rose/fell raised/lowered won/lost passed/failed opened/closed enabled/disabled bought/sold
    higher/lower earlier/later older/younger largest/smallest north/south east/west true/false
"""
_PAIRS = [[terms_of_word(w)[0].strip() for w in pair.split("/")] for pair in _OPPOSITES.split()]


@dataclass(frozen=True, eq=False)
class Statement:
    """A clause of the source `number`, with its sentence and the keys of its passage's heading."""

    number: int
    sentence: str
    clause: Clause
    content: Set[str]
    heading: Set[str]


def _anchors_of(claim: Clause, statements: Sequence[Statement]) -> list[Statement]:
    """The few statements that hold the claim's plain words, the closest first."""
    left, whole = set(claim.of("word") or claim.content), claim.content.keys()
    anchors: list[Statement] = []

    def closeness(statement: Statement) -> tuple[int, int, int, bool]:
        shared = whole & (statement.content | statement.heading)
        agrees = bool(claim.denied) == bool(statement.clause.denied & whole)
        return len(left & statement.content), len(shared), len(whole & statement.content), agrees

    while statements and (best := max(statements, key=closeness)).content & left:
        anchors.append(best)
        left -= best.content
    return anchors


def faults_of(
    claims: Sequence[Clause], statements: Sequence[Statement], asked: Set[str]
) -> Iterator[str]:
    """`asked` has the keys of the question."""
    held = {key for statement in statements for key in statement.content | statement.heading}
    said = {key: written for claim in claims for key, written in claim.content.items()}
    for claim in claims:
        for key, written in claim.of("name", "number").items():
            if key not in held:
                yield f"“{written}” is not in the cited text"
    for claim in claims:
        if anchors := _anchors_of(claim, statements):
            yield from _swaps(claim, anchors, statements, said)
            yield from _negations(claim, anchors)
            yield from _opposites(claim, anchors[0].clause)
            yield from _reversals(claim, anchors[0].clause)
            yield from _units(claim, anchors[0].clause)
    plain = [claim.of("word").keys() for claim in claims]
    new = said.keys() - asked
    if (
        len(said.keys() & held) <= _LEAST_SHARE * len(said)
        or any(len(words) > 1 and words.isdisjoint(held) for words in plain)
        or (new and new.isdisjoint(held))
    ):
        lacking = [f"“{written}”" for key, written in said.items() if key not in held]
        yield f"the cited text lacks {', '.join(lacking[:5])}"


def _swaps(
    claim: Clause,
    anchors: Sequence[Statement],
    statements: Sequence[Statement],
    said: Mapping[str, str],
) -> Iterator[str]:
    """A name or number from elsewhere in the passage, where the matching clause has another."""
    near = {key for anchor in anchors for key in anchor.content | anchor.heading}
    for anchor in filter(_refers_back, anchors):
        earlier = (s for s in statements[: statements.index(anchor)] if s.number == anchor.number)
        near.update(key for statement in earlier for key in statement.clause.of("name"))
    kinds: tuple[Kind, ...] = ("name", "number")
    for kind in kinds:
        rivals = [w for a in anchors for key, w in a.clause.of(kind).items() if key not in said]
        for key, written in claim.of(kind).items():
            if rivals and key not in near:
                yield f"where the cited text says this, it has “{rivals[0]}” and not “{written}”"


def _refers_back(statement: Statement) -> bool:
    clause = statement.clause
    return bool(_PRONOUNS & clause.of("minor").keys()) or clause.tokens[0].key in _OPENING_PRONOUNS


def _negations(claim: Clause, anchors: Sequence[Statement]) -> Iterator[str]:
    if claim.denied and not any(anchor.clause.denied for anchor in anchors):
        yield "it denies what the cited text does not"
    if not claim.denied and anchors[0].clause.denied & claim.content.keys():
        yield "the cited text denies it"


def _opposites(claim: Clause, source: Clause) -> Iterator[str]:
    ours, theirs = claim.of("word", "minor"), source.of("word", "minor")
    for pair in _PAIRS:
        for one, other in (pair, pair[::-1]):
            if one in ours.keys() - theirs.keys() and other in theirs.keys() - ours.keys():
                yield f"the cited text has “{theirs[other]}” and not “{ours[one]}”"


def _units(claim: Clause, source: Clause) -> Iterator[str]:
    theirs = source.units
    for number, unit in claim.units.items():
        if number in theirs and unit.key not in source.content:
            yield f"the cited text has “{theirs[number].written}” and not “{unit.written}”"


def _reversals(claim: Clause, source: Clause) -> Iterator[str]:
    theirs = _relations(source)
    for between, (before, after) in _relations(claim).items():
        their_before, their_after = theirs.get(between, (set(), set()))
        if before & their_after and after & their_before and not before & their_before:
            yield "the cited text has these names the other way round"


def _relations(clause: Clause) -> dict[tuple[str, ...], tuple[set[str], set[str]]]:
    """By the words between two names: those names."""
    runs: list[tuple[set[str], list[str]]] = []
    for token in clause.tokens:
        if token.kind == "name":
            runs += [(set(), [])] if not runs or runs[-1][1] else []
            runs[-1][0].add(token.key)
        elif runs:
            runs[-1][1].append(token.key)
    plain = clause.of("word").keys()
    return {tuple(gap): (a, b) for (a, gap), (b, _) in pairwise(runs) if plain & set(gap)}
