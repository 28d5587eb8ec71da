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
_TARGET = 0xFFFFFFFF

Terms = NDArray[np.int32]


def shared_words(
    index: Index, slots: Slots, asked: Collection[str], settings: Settings
) -> tuple[Slots, Slots, Floats]:
    """For each link from these passages: its sender's place in `slots`, its target and strength.

    The words of the query link nothing: passages that share them are only look-alikes.
    """
    terms, slots = index.terms, np.ascontiguousarray(slots)
    barred = terms.vocabulary.numbers([*asked, *index.entities.rules.ignored_terms])
    postings, count = terms.postings.flat, terms.count
    senders, leads, is_name = _leads(slots, barred, terms.in_order.flat, postings, terms.kinds)
    evidence: list[Evidence] = [(slots[:0], np.zeros(0))]
    if settings.use_partial_names:
        subjects = index.subjects
        of, holding = subjects.of.flat, subjects.holding.flat
        links, abouts, others, namesakes = _by_subjects(
            slots, senders, leads, postings, of, holding, subjects.keys
        )
        strengths = _likeness(abouts, others, barred, postings, of, count) / np.sqrt(namesakes)
        is_kept = slice(None) if settings.use_openings else subjects.is_titled[abouts]
        evidence.append((links[is_kept], strengths[is_kept]))
    if settings.use_rare_words:
        evidence.append(_sharing(senders, leads, postings, _RARE_SHARE * count, _RARE_WORDS))
        # Where no capital tells a name, a rare word stands for one, in a small memory too.
        if is_name.any():
            most, names = max(_FEW_HOLDERS, _CASELESS_SHARE * count), is_name.nonzero()[0]
            evidence.append(
                _sharing(senders[names], leads[names], postings, float(most), _CASELESS_WORDS)
            )
    return _added_up(*map(np.concatenate, zip(*evidence, strict=True)))


@kernel
def _leads(
    slots: Slots, barred: Terms, in_order: Rows32, postings: Rows64, kinds: NDArray[np.uint8]
) -> tuple[Slots, Terms, NDArray[np.bool_]]:
    """The terms that may start a link: each one's sender, and whether it stands for a name.

    They are in the order of the text, so that no sum depends on the terms' numbers.
    """
    starts, sizes, terms = in_order
    asked = set(barred)
    senders, leads, is_name = [], [], []
    for place, slot in enumerate(slots):
        written = terms[starts[slot] : starts[slot] + sizes[slot]]
        written = np.maximum(written, ~written)
        left, caseless = set(written), 0
        for term in left:
            caseless += int(kinds[term] > 0)
        is_caseless = caseless >= len(left) / 2
        for term in written:
            if postings[1][term] <= _MOST_HOLDERS and term in left and term not in asked:
                left.remove(term)
                senders.append(place)
                leads.append(term)
                is_name.append(is_caseless and kinds[term] == CASELESS_WORD)
    return np.array(senders, np.intp), np.array(leads, np.int32), np.array(is_name, np.bool_)


@kernel
def _by_subjects(
    slots: Slots,
    senders: Slots,
    leads: Terms,
    postings: Rows64,
    subjects: Rows32,
    holding: Rows32,
    keys: NDArray[np.uint64],
) -> tuple[Slots, Slots, Slots, Slots]:
    """Links to passages whose subject has a lead, and to those that hold a lead of one's own.

    With each: the passage whose subject it is, the other, and how many share the link's strength.
    """
    inward, outward = set(), set()
    for at, term in enumerate(leads):
        sender, slot = senders[at] << 32, slots[senders[at]]
        for target in holding[2][holding[0][term] : holding[0][term] + holding[1][term]]:
            inward.add(sender | int(target))
        if term in subjects[2][subjects[0][slot] : subjects[0][slot] + subjects[1][slot]]:
            for entry in postings[2][postings[0][term] : postings[0][term] + postings[1][term]]:
                outward.add(sender | entry >> 32)
    links = np.array(list(inward) + list(outward), np.intp)
    sources, targets = slots[links >> 32], links & _TARGET
    is_inward = np.arange(len(links)) < len(inward)
    # A lead finds all passages about a subject at once, so they can be counted for each sender.
    groups = keys[targets[is_inward]] + (links[is_inward] >> 32).astype(np.uint64)
    ordered, namesakes = np.sort(groups), np.ones(len(links), np.intp)
    firsts = np.searchsorted(ordered, groups)
    namesakes[is_inward] = np.searchsorted(ordered, groups, "right") - firsts
    abouts, others = np.where(is_inward, targets, sources), np.where(is_inward, sources, targets)
    return links, abouts, others, namesakes


@kernel
def _likeness(
    abouts: Slots, others: Slots, barred: Terms, postings: Rows64, subjects: Rows32, count: int
) -> Floats:
    """Higher the more of one passage's subject is in the other, and the rarer that part is."""
    starts, holders, entries = postings
    asked, likeness = set(barred), np.zeros(len(abouts))
    for at, about in enumerate(abouts):
        whole = held = unasked = 0.0
        for term in subjects[2][subjects[0][about] : subjects[0][about] + subjects[1][about]]:
            idf = math.log(1 + (count - holders[term] + 0.5) / (holders[term] + 0.5))
            whole += idf
            posting = entries[starts[term] : starts[term] + holders[term]]
            place = np.searchsorted(posting, others[at] << 32)
            if place < len(posting) and posting[place] >> 32 == others[at]:
                held += idf
                unasked += 0.0 if term in asked else idf
        likeness[at] = _SUBJECT * (held / whole) ** 2 * min(1.0, unasked / DISTINCTIVE_IDF)
    return likeness


@kernel
def _sharing(senders: Slots, leads: Terms, postings: Rows64, most: float, full: float) -> Evidence:
    """Each lead with few holders gives each of them an equal share."""
    starts, holders, entries = postings
    shares = {-1: 0.0}  # An entry, by which numba knows the types.
    shares.clear()
    for at, term in enumerate(leads):
        if holders[term] <= min(_RARE_HOLDERS, most):
            for entry in entries[starts[term] : starts[term] + holders[term]]:
                link = senders[at] << 32 | entry >> 32
                shares[link] = shares.get(link, 0.0) + 1 / holders[term]
    strengths = full * np.sqrt(np.minimum(1.0, np.array(list(shares.values()), np.float64)))
    return np.array(list(shares), np.intp), strengths


def _added_up(links: Slots, strengths: Floats) -> tuple[Slots, Slots, Floats]:
    order = links.argsort(kind="stable")
    firsts = runs(links[order])[0]
    totals = np.add.reduceat(strengths[order], firsts)
    is_strong = totals >= _WEAKEST
    links = links[order[firsts[is_strong]]]
    return links >> 32, links & _TARGET, np.minimum(1.0, totals[is_strong])
