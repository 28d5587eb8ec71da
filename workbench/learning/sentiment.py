"""Reading praise or blame from an English phrase, by whole words."""

import re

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


def sentiment(phrase: str) -> float:
    """From -1 to 1; 0 if it holds no cue, or as many of each kind.

    >>> sentiment("Perfect, thanks!"), sentiment("That isn't right"), sentiment("I know")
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
