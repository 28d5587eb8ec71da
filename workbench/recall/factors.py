"""What each number of a score means, and how much of the score is owed to it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from workbench.recall.results import Activation

# A scale that changes a score by less than this share goes unsaid.
_NOTABLE = 0.15


class Scale(NamedTuple):
    """`because` follows "It ranks higher because" or "lower", and `below` is for under 1."""

    name: str
    because: str
    below: str = ""

    def reason(self, value: float) -> str:
        return self.below if value < 1 and self.below else self.because


_SCALES = {
    "credit": Scale("Leads on", "it leads to a passage with more of the question's words"),
    "look_alike": Scale("Look-alike", "better passages match the same words"),
    "title_fit": Scale("Title fit", "its text has little to do with its title"),
    "trust": Scale("Trust", "its source is less trusted"),
    "turn_length": Scale("Length", "it is a long turn", "it is a short turn"),
    "first_turn": Scale("First turn", "it opens its conversation"),
    "asking_turn": Scale("Only asks", "it is a question itself"),
    "other_speaker": Scale("Speaker", "the question names another speaker"),
    "aside": Scale("Aside", "it is an aside"),
    "superseded": Scale("Superseded", "a newer fact has taken its place"),
    "expired": Scale("Expired", "it has expired"),
    "time": Scale("Time", "it fits the time asked about", "it came after the time asked about"),
    "period": Scale("Time", "it best fits the period asked about"),
    "present": Scale("Present", "it is the likeliest to hold now"),
    "latest": Scale("Latest", "it is the latest on the matter"),
    "first": Scale("First", "it is the first on the matter"),
    "before": Scale("Before", "it is the last before the time asked about"),
    "after": Scale("After", "it is the first after the time asked about"),
    "rerank": Scale("Re-ranker", "the re-ranker found another passage a better answer"),
    "rank_stage": Scale("Your stage", "your rank stage changed its score"),
    "activation": Scale("Recent use", "it was used often or lately"),
    "trace_strength": Scale("Long use", "use has strengthened it"),
    "retrievability": Scale("Fading", "it has faded since it was last used"),
    "importance": Scale("Importance", "it is marked as important", "it is marked as unimportant"),
    "reward": Scale("Feedback", "it was found helpful", "it was found unhelpful"),
    "pinned": Scale("Pinned", "it is pinned"),
    "archived": Scale("Archived", "it is archived"),
    "heat": Scale("Heat", "recent questions lit it"),
    "causal": Scale("Evidence", "it is a cause that is only as sure as its evidence"),
}
_OWN = {
    "words": "Its words",
    "meaning": "Its meaning",
    "name": "Named",
    "phrase": "Word pairs",
    "seed": "Start",
}
_MEANINGS = {
    "words": "how well its words match the question's (BM25)",
    "meaning": "how close it is to the question in meaning (cosine)",
    "name": "a bonus, as the question names its title",
    "phrase": "a bonus for pairs of words that stand as in the question",
    "named": "the least energy of a passage that the question names",
    "best": "the best passage's sum of words, meaning and bonuses, by which its own is divided",
    "sharpness": "the power to which that share is raised, so that weak matches fade",
    "seed": "the energy that it was started with",
    "focus": "the energy that the focus gives it",
    "direct": "the energy of its own match",
    "start": "the energy of the passage where the path begins",
    "carried": "the energy that arrived along the path",
    "agreement": "the share of the weaker of direct and carried that is added to the stronger",
    "score": "what it is ranked by",
    "behind_by": "how far its score is under that of the last passage in the context",
    "short_by": "how much energy is missing to reach the threshold",
    "hops": "how many hops its path takes",
    "likeness": "how alike it is to the passage that took its place",
    "confidence": "its match times its trust",
    "tokens_over": "by how many tokens it would pass the budget",
}
_OF_A_HOP = {
    "decay": "the share of energy that any hop keeps",
    "strength": "how strong the link is; a rare name makes a strong one",
    "overlap": "a bonus, as the two passages share rare words besides the name",
    "gate": "how far the question opens the way, by what the next passage adds to the match",
    "name_list": "a cut, as one of the two passages is mostly a list of names",
    "title_fit": "a cut, as the next passage has little to do with its title",
    "trust": "a cut, as the sender's source is less trusted",
    "rule": "what your rule passed on, over the link's strength",
    "other inputs": "the gain from what other senders added",
    "squash": "the rule's squeeze of the sum into 0 to 1",
    "salience": "how prominent the group is",
    "successor": "a newer fact gets all the energy of the one that it replaced",
    "history": "the fact that held then gets all the energy of the one that matched",
    "expired": "a cut, as the link has expired",
    "not_yet": "a cut, as the link did not hold yet",
    "hebbian": "the strength that use has given the link",
    "spring": "the pull between two passages that are often used together",
    "causal": "the strength of a learned causal link",
    "learned_group": "the strength of a group that use has made",
}
_NUMBERED = re.compile(r"(hop|link) \d+ (.+)")


def meaning_of(name: str, value: float) -> str:
    """Of a key of `Explanation.factors`."""
    if found := _NUMBERED.fullmatch(name):
        if found[1] == "link":
            return f"the part of the learned strength that is in its {found[2]} trace"
        return _OF_A_HOP.get(found[2], "the strength of a learned link")
    if name in _SCALES:
        return f"multiplies the score{f', as {_SCALES[name].reason(value)}' * (value != 1)}"
    return _MEANINGS.get(name, "")


def remark_on(scales: Mapping[str, float]) -> str:
    """A sentence on the scales that moved a score much, if any did."""
    notable = {n: v for n, v in scales.items() if n in _SCALES and abs(v - 1) > _NOTABLE}
    clauses = []
    for way, is_up in (("higher", True), ("lower", False)):
        if reasons := [_SCALES[n].reason(v) for n, v in notable.items() if (v > 1) == is_up]:
            clauses.append(f"{way} because {', and '.join(reasons)}")
    return f"It ranks {', but '.join(clauses)}." if clauses else ""


def shares_of(activation: Activation) -> list[tuple[str, float]]:
    """Named amounts that add up to the score: its energy by source, then what each scale did."""
    factors, scales = activation.seed_factors, dict(activation.rank_factors)
    direct, carried, agreement = activation.direct, activation.carried, scales.pop("agreement")
    own_weight, path_weight = (1.0, agreement) if direct >= carried else (agreement, 1.0)
    focus, whole = factors.get("focus", 0.0), sum(factors.get(name, 0.0) for name in _OWN)
    parts = {label: factors[name] / whole for name, label in _OWN.items() if factors.get(name)}
    shares = [(label, own_weight * (direct - focus) * part) for label, part in parts.items()]
    shares += [("The focus", own_weight * focus), ("The path", path_weight * carried)]
    shares.sort(key=lambda share: -share[1])
    total = sum(amount for _, amount in shares)
    for name, scale in scales.items():
        shares.append((_SCALES[name].name if name in _SCALES else name, total * (scale - 1)))
        total *= scale
    return [share for share in shares if share[1]]
