"""Reading praise or blame from an English phrase, by whole words."""

import re

from workbench.text.words import key_of

_PRAISE = frozenset(
    """
    accurate awesome brilliant correct exactly excellent good great help helped helpful helps nice
    perfect relevant right thank thanks true useful works yes
    """.split()
)
_BLAME = frozenset(
    """
    awful bad error false inaccurate incorrect irrelevant misleading mistake mistaken nope outdated
    terrible unhelpful useless wrong
    """.split()
)
_NEGATIONS = frozenset("no not never hardly nothing isnt wasnt didnt doesnt dont".split())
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
    total = 0
    for i, word in enumerate(words):
        is_negated = not _NEGATIONS.isdisjoint(words[max(0, i - _NEGATION_REACH) : i])
        total += ((word in _PRAISE) - (word in _BLAME)) * (-1 if is_negated else 1)
    return total
