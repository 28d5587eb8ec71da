"""Where the sentences of a passage or an answer start and end."""

import re

from workbench.answer.marks import MARK

# Citation marks after a full stop belong to the sentence that they follow.
_END = re.compile(
    r"""(?:[.!?…]["'”’)*_]{0,3}(?=\s|$|[\[【])|[。！？])"""
    rf"(?:(?:[ \t]?{MARK.pattern})+\.?)?"
    r"|\n(?=[ \t]{0,8}(?:\n|[-*+•>|#]|\d{1,3}[.)] ))|(?<=\d\])\n"
)
_SHORT_FORM = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|Mt|vs|e\.g|i\.e|[A-Z])|(?:^|\n)[ \t]*\d{1,3})\.$"
)
_RUNS_ON = re.compile(r" {1,3}[a-z]")
_BEFORE_NUMBER = re.compile(r"\b(?:No|Fig|approx|ca?|pp?)\. \d")
_LONGEST_SHORT_FORM = 8


def sentence_spans(text: str) -> list[tuple[int, int]]:
    spans, start = [], 0
    for end in [*(found.end() for found in _END.finditer(text) if _ends(text, found)), len(text)]:
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _ends(text: str, found: re.Match[str]) -> bool:
    if found[0] != ".":
        return True
    near, end = max(0, found.start() - _LONGEST_SHORT_FORM), found.end()
    # A text that is all in lower case still has sentences.
    runs_on = _RUNS_ON.match(text, end) and not text[near:end].split()[-1][:-1].islower()
    return not (
        runs_on or _SHORT_FORM.search(text, near, end) or _BEFORE_NUMBER.search(text, near, end + 2)
    )
