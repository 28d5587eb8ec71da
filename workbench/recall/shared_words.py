"""Links made of shared words, for where names are spelt apart or cannot be told from prose."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from workbench.index.bm25 import CASELESS_WORD, Floats, Slots
from workbench.index.index import Index
from workbench.index.ragged import Rows32, Rows64, runs
from workbench.index.weights import DISTINCTIVE_IDF
from workbench.kernels import kernel
from workbench.settings import Settings

_SUBJECT = 0.4
_RARE_WORDS = 0.2
# A word in more passages than this starts no link, which also bounds the cost.
_MOST_HOLDERS = 100
_RARE_HOLDERS = 30
_RARE_SHARE = 0.005
# At the default sliders, one word that only two passages share is then enough to conduct.
_CASELESS_WORDS = 0.75
_CASELESS_SHARE = 0.02
_FEW_HOLDERS = 4
_WEAKEST = 0.05

# Kernels give evidence for links: `sender's place << 32 | target`, and a strength for each.
Evidence = tuple[Slots, Floats]


def shared_words(
    index: Index, slots: Slots, asked: Collection[str], settings: Settings
) -> tuple[Slots, Slots, Floats]:
    """For each link from these passages: its sender's place in `slots`, its target and strength.

    The words of the query link nothing: passages that share them are only look-alikes.
    """
    terms, subjects = index.terms, index.subjects
    barred = terms.vocabulary.numbers([*asked, *index.entities.rules.ignored_terms])
    words = np.ascontiguousarray(slots), barred, terms.in_order.flat, terms.postings.flat
    evidence: list[Evidence] = [(slots[:0], np.zeros(0))]
    if settings.use_partial_names:
        about = subjects.of.flat, subjects.holding.flat, subjects.keys, subjects.is_titled
        evidence.append(_by_subjects(*words, *about, settings.use_openings, terms.count))
    if settings.use_rare_words:
        for full, most, as_names in (
            (_RARE_WORDS, _RARE_SHARE * terms.count, False),
            # Where no capital tells a name, a rare word stands for one, in a small memory too.
            (_CASELESS_WORDS, max(_FEW_HOLDERS, _CASELESS_SHARE * terms.count), True),
        ):
            found = _by_rare_words(*words, terms.kinds, float(min(_RARE_HOLDERS, most)), as_names)
            links, shares = _added_up(*found)
            evidence.append((links, full * np.sqrt(np.minimum(1.0, shares))))
    links, strengths = _added_up(*map(np.concatenate, zip(*evidence, strict=True)))
    links, strengths = links[strengths >= _WEAKEST], strengths[strengths >= _WEAKEST]
    return links >> 32, links & 0xFFFFFFFF, np.minimum(1.0, strengths)


@kernel
def _by_subjects(
    slots: Slots,
    barred: NDArray[np.int32],
    in_order: Rows32,
    postings: Rows64,
    subjects: Rows32,
    holding: Rows32,
    keys: NDArray[np.uint64],
    is_titled: NDArray[np.bool_],
    use_openings: bool,
    count: int,
) -> Evidence:
    """To the passages whose subject a sender holds in part, and to those that hold its own."""
    asked, holders, entries = set(barred), postings[1], postings[2]

    def row(rows: Rows32, number: int) -> NDArray[np.int32]:
        return rows[2][rows[0][number] : rows[0][number] + rows[1][number]]

    def holds(slot: int, term: int) -> bool:
        low = postings[0][term]
        high = end = low + holders[term]
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if entries[middle] >> 32 < slot else (low, middle)
        return bool(low < end and entries[low] >> 32 == slot)

    def likeness(about: int, slot: int) -> float:
        """Higher the more of the subject is in the passage, and the rarer that part is."""
        whole = held = unasked = 0.0
        for term in row(subjects, about):
            idf = math.log(1 + (count - holders[term] + 0.5) / (holders[term] + 0.5))
            whole += idf
            if holds(slot, term):
                held += idf
                unasked += 0.0 if term in asked else idf
        return _SUBJECT * (held / whole) ** 2 * min(1.0, unasked / DISTINCTIVE_IDF)

    links, strengths = [], []
    for place, slot in enumerate(slots):
        targets = set()
        for written in row(in_order, slot):
            term = max(written, ~written)
            if holders[term] <= _MOST_HOLDERS and term not in asked:
                for target in row(holding, term):
                    targets.add(target)
        namesakes = {keys[target]: 0 for target in targets}
        for target in targets:
            namesakes[keys[target]] += 1
        for target in targets:
            if use_openings or is_titled[target]:
                links.append(place << 32 | int(target))
                strengths.append(likeness(target, slot) / math.sqrt(namesakes[keys[target]]))
        targets.clear()
        for term in row(subjects, slot):
            is_lead = holders[term] <= _MOST_HOLDERS and term not in asked
            if is_lead and (use_openings or is_titled[slot]):
                for at in range(postings[0][term], postings[0][term] + holders[term]):
                    targets.add(np.int32(entries[at] >> 32))
        for target in targets:
            links.append(place << 32 | int(target))
            strengths.append(likeness(slot, target))
    return np.array(links, np.intp), np.array(strengths, np.float64)


@kernel
def _by_rare_words(
    slots: Slots,
    barred: NDArray[np.int32],
    in_order: Rows32,
    postings: Rows64,
    kinds: NDArray[np.uint8],
    most: float,
    as_names: bool,
) -> Evidence:
    """A share for each word that has at most so many holders. Not yet added up."""
    starts, holders, entries = postings
    asked, links, shares = set(barred), [], []
    for place, slot in enumerate(slots):
        # In the order of the text, so that no sum depends on the terms' numbers.
        terms, seen, caseless = [], set(), 0
        for written in in_order[2][in_order[0][slot] : in_order[0][slot] + in_order[1][slot]]:
            term = max(written, ~written)
            if term not in seen:
                seen.add(term)
                terms.append(term)
                caseless += int(kinds[term] > 0)
        if not as_names or caseless >= len(terms) / 2:
            for term in terms:
                is_rare = holders[term] <= most and term not in asked
                if is_rare and (not as_names or kinds[term] == CASELESS_WORD):
                    for entry in entries[starts[term] : starts[term] + holders[term]]:
                        links.append(place << 32 | entry >> 32)
                        shares.append(1 / holders[term])
    return np.array(links, np.intp), np.array(shares, np.float64)


def _added_up(links: Slots, amounts: Floats) -> Evidence:
    """Each link once, ascending. Its amounts are added in the order in which they came."""
    order = links.argsort(kind="stable")
    links = links[order]
    firsts = runs(links)[0]
    return links[firsts], np.add.reduceat(amounts[order], firsts)
