"""Letters and numbers that name a thing, as in "building D" or "section 4.1"."""

import re

# Any other letter is a word like all others. These are stop words: "a", "I", and the ends of
# I'd, I'm, it's and can't.
_ALONE = r"(?!\w|[.'’](?!s\b)[^\W\d])"
# Neither the article nor the pronoun stands before these.
_NAME_ENDS = r"(?=\s*\Z|\n \n|[^\w\s]|\s+(?:is|has|does|or|of|for|in)\b)"
# Nor does the article before these.
_NO_NOUN = r"(?=\s+(?:and|are|was|were|have|had|do|did|can|to|at|on|with|from|the)\b)"
_LETTER = re.compile(
    rf" (?=[ADIMSTadimst]\b)(?:(?P<sure>[DMSTdmt]|s(?!\))|[AIai]{_NAME_ENDS}|[Aa]{_NO_NOUN}"
    rf"|(?<=[\w,-] )A|A(?=\n))|I){_ALONE}"
)
_ANY_LETTER = re.compile(rf" [ADIMSTadimst]{_ALONE}")
# A pattern that opens with a plain space is twice as fast, so each of these is given one.
_BEFORE_A_LETTER = '\n-("`“\xa0'
_BETWEEN = f"{_BEFORE_A_LETTER} :*)"
_LONGEST_WORD = 40

_NUMBER = r"(?:[A-Z]\.)?\d{1,3}(?:\.\d{1,3}){0,5}"
_PART = (
    r"(?i:§|(?:sub)?section|sec\.|clause|article|art\.|chapter|paragraph|para\.?|rule|part|item"
    r"|step|annex|appendix|version|release|v)"
)
_OPENS_HEADING = re.compile(rf"(?:{_PART}\s?)?({_NUMBER})(?:[.:)]?\s|\.?$)")
# A number that a line wrap has put first is not followed by a capital.
_OPENS_LINE = re.compile(
    rf"\n(?: *(\d+\.{_NUMBER})[.)]? +[A-Z“\"]|\n(?=[A-Z§]){_PART} ?({_NUMBER})(?:[.:]?\s|\.?$))"
)
# "Python 3.11" is no section, but the 4.1 in "What does 4.1 say?" is.
_ASKED_FOR = re.compile(
    rf"(?:(?<!\w){_PART}\s?|(?:^|\b(?:does|in|of|under|about|is)\s)(?=\w+\.\d))"
    rf"((?>{_NUMBER}))(?!\w)",
    re.IGNORECASE,
)


def letters(text: str, *, doubtful: bool = False) -> list[str]:
    """Each such letter that is a name, alone and after the word before it.

    >>> list(letters("A bus stops at building A. So I'd take plan I there."))
    ['A', 'building A', 'plan I']

    With `doubtful`, just the pairs, also where the letter may be an article or a pronoun.
    """
    text, labels = f" {text}", []
    for sign in _BEFORE_A_LETTER:
        if sign in text:
            text = text.replace(sign, f"{sign} ")
    for found in (_ANY_LETTER if doubtful else _LETTER).finditer(text):
        start, letter = found.start(), found[0][1].upper()
        if found.lastgroup:
            labels.append(letter)
        word = text[max(0, start - _LONGEST_WORD) : start].rstrip(_BETWEEN).rpartition(" ")[2]
        if word[-1:].isalnum():
            labels.append(f"{word} {letter}")
    return labels


def own_numbers(text: str) -> list[str]:
    """Those of the clauses in it, and of the last heading in its first line.

    >>> own_numbers("Lease > 4 Money > 4.1 Fees\\n\\nSee 2.3.\\n4.1.1 Late fees are 5%.")
    ['4.1', '4.1.1']
    """
    numbers = [bare or named for bare, named in _OPENS_LINE.findall(text)]
    heading = _OPENS_HEADING.match(text.partition("\n")[0].rpartition(" > ")[2])
    return [heading[1], *numbers] if heading else numbers


def numbers_asked_for(query: str) -> list[str]:
    """
    >>> numbers_asked_for("Does section 4.1 hold for Python 3.11?")
    ['4.1']
    """
    return [number.upper() for number in _ASKED_FOR.findall(query)]
