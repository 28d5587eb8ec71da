"""Whether an English sentence sounds like news of a change, or like a remark in passing."""

import re
from itertools import groupby
from typing import NamedTuple

_LONGEST = 1000
_SHARED_FRAME = 0.4
_SENTENCE = re.compile(r"[^.!?\n]+(?:\.(?=\S)[^.!?\n]*)*[.!?]?")


def _any_of(words: str) -> re.Pattern[str]:
    """Grouped by first letter, as `re` would otherwise try every word at every place."""
    groups = groupby(sorted(words.split()), key=lambda word: word[0])
    choices = (f"{first}(?:{'|'.join(word[1:] for word in group)})" for first, group in groups)
    return re.compile(rf"\b(?:{'|'.join(choices).replace('_', ' ')})\b")


_CHANGE = _any_of(
    r"""now new no_longer any_?more instead since these_days as_of officially going_forward for_good
    permanently from_(?:here|today|this|next) first_(?:day|shift|session|week) starting
    update[ds]?
    mov(?:ed|ing) switch(?:ed|ing) swapped chang(?:ed|ing) replace[ds] migrated upgraded downgraded
    left quit joined started stopped dropped raised lowered increased reduced cut
    up_to down_to gone_(?:up|down) went_(?:up|down) t(?:ook|aken)_over handed_over traded sold
    bought became turned promoted renamed postponed rescheduled retired ended g(?:iven|ave)_up
    ditched cancell?ed signed done_with transferred relocated elected appointed hired in_place_of"""
)
_MUSING = _any_of(
    r"""used_to miss(?:es|ed|ing)? remember\w* back_(?:when|in|then) nostalgi\w+ looking_back
    thinking_(?:about|of|back) wonder(?:ing)? wish might maybe someday one_day tempted considering
    dream(?:ing|t|ed)? if_i sometimes anyone anybody apparently reportedly says visit(?:ed|ing)?"""
)
_SOMEONE = _any_of(
    r"""friend sister brother mum mom mother dad father parents cousin neighbou?r colleague coworker
    roommate flatmate aunt uncle niece nephew boss wife husband partner son daughter
    grand(?:ma|pa|mother|father) his her their he she"""
)
_SELF = _any_of("i my we our me us")
_VALUE = re.compile(r"(?<=[\w,;:] )[A-Z]\w+|\d[\d:.,]*(?<=\d)")


class Cues(NamedTuple):
    """Of what a text states, leaving out what it asks. `values` are its names and numbers."""

    announces: bool
    muses: bool
    is_of_self: bool
    others: frozenset[str]
    values: frozenset[str]


def cues_in(text: str, terms: frozenset[str] = frozenset()) -> Cues:
    """Whose words they are, and in what mood, is read from the sentence with most of `terms`."""
    stated = [s for s in _SENTENCE.findall(text[:_LONGEST]) if not s.endswith("?")]
    whole = " ".join(stated)
    # Stemming every word would take longer than all the rest. The stem of "city" is "citi".
    starts = [f" {term.removesuffix('i')}" for term in terms]
    lowered = [f" {sentence.lower()}" for sentence in stated]
    counts = [sum(start in sentence for start in starts) for sentence in lowered]
    main = lowered[counts.index(max(counts))] if any(counts) else whole.lower()
    return Cues(
        announces=bool(_CHANGE.search(whole.lower())),
        muses=bool(_MUSING.search(main)),
        is_of_self=is_first_person(main),
        others=frozenset(_SOMEONE.findall(main)),
        values=frozenset(_VALUE.findall(whole)),
    )


def is_first_person(text: str) -> bool:
    return bool(_SELF.search(text.lower()))


def are_parallel(a: str, b: str) -> bool:
    """Whether two texts share a frame, as "My dog is called Rex" and "My cat is called Tom" do."""
    ours, theirs = (set(text[:_LONGEST].lower().rstrip(".").split()) for text in (a, b))
    return 2 * len(ours & theirs) >= _SHARED_FRAME * (len(ours) + len(theirs))
