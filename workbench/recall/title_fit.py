"""How far a passage's text bears out a title that others have too. Anyone can copy a title."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import CONTRADICTION, SUPERSEDES
from workbench.index.bm25 import Floats, Slots
from workbench.index.index import TURN, Index
from workbench.index.ragged import Rows32, Rows64
from workbench.index.synapses import Ints
from workbench.index.weights import DISTINCTIVE_IDF, HUB_MENTIONS
from workbench.kernels import in_kernels, kernel
from workbench.recall.run import RunState
from workbench.recall.shared_words import Subjects, row_of
from workbench.text.names import subject_in, without_parenthesis
from workbench.text.words import key_of

# A title that more passages have gives each too little to be worth copying.
_MOST_NAMESAKES = 12
_LEAST_FIT = 0.1
# A word must be this many times as common as by chance, or a long text would gather support.
_MARGIN = 2.0

# By slot: its terms. By term: its postings. And the number of passages.
_Text = tuple[Rows32, Rows64, int]


def title_fits(run: RunState, slots: Slots) -> Floats:
    """1, unless a passage has little support for its title and a namesake has more."""
    known, wanted = run.title_fits, slots.tolist()
    if new := sorted(set(wanted).difference(known)):
        terms, about = run.index.terms, run.index.subjects
        text = terms.in_order.flat, terms.postings.flat, terms.count
        subjects = about.of.flat, about.keys, about.is_titled, about.holding.flat
        fits = _fits(np.array(new, np.intp), run.asked_terms, text, subjects).tolist()
        for slot, fit in zip(new, fits, strict=True):
            is_spared = fit == 1 or _is_placed(run.index, slot) or _owns_title(run.index, slot)
            known[slot] = 1.0 if is_spared else fit
    anchors = set(run.slots_of(run.anchors))
    return np.array([1.0 if slot in anchors else known[slot] for slot in wanted])


def _is_placed(index: Index, slot: int) -> bool:
    """A turn and a correction belong where they are, whatever their words, as does the focus."""
    around = index.synapses.special.at(index.nodes.ids[slot])
    is_in_conflict = any(synapse.kind in (CONTRADICTION, SUPERSEDES) for synapse in around)
    return is_in_conflict or bool(index.nodes.marks[slot] & TURN)


def _owns_title(index: Index, slot: int) -> bool:
    """Whether its document has more on the subject, or it is another subject of the same name.

    The latter is a band beside its album: no other title is written so, and its text has the name.
    """
    about, node = index.subjects, index.nodes[slot]
    holders = min(map(about.holding.__getitem__, about.of[slot].tolist()), key=len)
    namesakes = holders[(about.keys[holders] == about.keys[slot]) & (holders != slot)]
    others = list(map(index.nodes.__getitem__, namesakes.tolist()))
    if node.document and any(other.document == node.document for other in others):
        return True
    title = node.title or ""
    is_copied = any(key_of(other.title or "") == key_of(title) for other in others)
    return not is_copied and key_of(without_parenthesis(subject_in(title))) in key_of(node.text)


@kernel
def _fits(slots: Slots, asked: Ints, text: _Text, subjects: Subjects) -> Floats:
    (of, keys, is_titled, holding), postings, fits = subjects, text[1], np.ones(len(slots))
    for place, slot in enumerate(slots):
        title = row_of(of, slot)
        if not (is_titled[slot] and len(title)):
            continue
        rarest = title[0]
        for term in title:
            rarest = term if postings[1][term] < postings[1][rarest] else rarest
        if holding[1][rarest] < 2 or postings[1][rarest] >= HUB_MENTIONS:
            continue
        namesakes = [np.intp(s) for s in row_of(holding, rarest) if keys[s] == keys[slot]]
        if not 1 < len(namesakes) <= _MOST_NAMESAKES:
            continue
        witnesses = row_of(postings, rarest) >> 32
        for term in title[title != rarest]:
            witnesses = witnesses[_holding(row_of(postings, term), witnesses)]
        own = best = _support(slot, title, witnesses, asked, text)
        for other in namesakes:
            if best < DISTINCTIVE_IDF:
                best = max(best, _support(other, title, witnesses, asked, text))
        if own < best:
            fits[place] = max(_LEAST_FIT, own / best)
    return fits


@in_kernels
def _support(slot: Any, title: Ints, witnesses: Ints, asked: Ints, text: _Text) -> float:
    """What its other words share with the question, and with the passages that hold the title.

    A word counts by the log of how much more often they have it than chance would give.
    """
    in_order, postings, count = text
    terms, others, support = row_of(in_order, slot), witnesses[witnesses != slot], 0.0
    seen = set(title)
    # Those of the question first, as they cost nothing and often suffice.
    for is_asked in (True, False):
        for term in terms:
            if term < 0 or (term in asked) != is_asked or term in seen:
                continue
            seen.add(term)
            holders = postings[1][term]
            if is_asked:
                support += math.log(count / holders)
            elif holders > 1:
                by_chance = _MARGIN * (holders - 1) * (len(witnesses) - 1) / count
                sharing = _holding(row_of(postings, term), others).sum()
                support += math.log(sharing / by_chance) if sharing > by_chance else 0.0
            if support >= DISTINCTIVE_IDF:
                return DISTINCTIVE_IDF
    return support


@in_kernels
def _holding(posting: NDArray[np.int64], slots: Ints) -> NDArray[np.bool_]:
    """Which of these slots, which ascend, are in the posting."""
    found, places = np.zeros(len(slots), np.bool_), np.searchsorted(posting, slots << 32)
    for at, place in enumerate(places):
        found[at] = place < len(posting) and posting[place] >> 32 == slots[at]
    return found
