"""What Obsidian and site generators add to Markdown, made fit for a CommonMark parser.

No line is added or removed. A sign that the parser would misread is masked by a stand-in, which
is turned back afterwards, so masking does no harm in code.
"""

import re
import string
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from workbench.formats.batch import Tally

# Unicode sets these 32 aside for a program's own use, and ASCII has 32 signs.
_STAND_INS = "".join(map(chr, range(0xFDD0, 0xFDF0)))
_MASK = str.maketrans(string.punctuation, _STAND_INS)
_UNMASK = str.maketrans(_STAND_INS, string.punctuation)
_STAND_IN = re.compile(f"[{_STAND_INS}]")

WIKILINK = r"\[\[(?P<note>[^\[\]\n]{1,500}+)\]\](?!\()"
_NO_MARKUP = re.compile(
    "|".join(
        (
            r"\\\\|(?P<escape>\\#)|\\\[",
            rf"(?P<wikilink>!?{WIKILINK})",
            r"(?P<maths>\$\$(?:[^$`\n]|\n(?![ \t]*+[\n>])){1,5000}+\$\$)",
            # 2*3*4, 5~10, __init__.py, and a colon that opens no definition.
            r"(?P<sign>\*(?<=[A-Za-z0-9)]\*)(?:(?=[A-Za-z0-9(])|(?<=\d\*)\*(?=\d))|~(?<!~~)(?!~)"
            r"|__[a-z_]{1,40}__(?=\(|\.py)|\.__[a-z_]{1,40}__|:(?<![^\n ]:)(?=[^\s-]))",
        )
    )
)
_HIGHLIGHT = re.compile(r"==(?<![=A-Za-z0-9]==)([^\s=](?:[^=\n]|=(?!=)){0,999}+)(?<!\s)==(?!=)")
_ROW_WITH_CODE = re.compile(r"^\|[^`\n]*+`.*", re.MULTILINE)
_CODE, _BARE_BAR = re.compile(r"`[^`]++`"), re.compile(r"(?<![\s\\`])\|(?![\s`])")
_HTML_TAG = re.compile(r"<(?<!\]\(<)(?<!\]: <)(/?)([A-Za-z][\w-]{0,40})(?:\s[^<>]{0,999}+)?>|<!--")
_NEEDS_NO_END = frozenset("br center dd div dt hr li p td th tr wbr".split())
# Without attributes, these are more often placeholders, as in "copy <source> to <table>".
_TOLD_BY_ATTRIBUTES = frozenset("a b col font i img input source span table".split())
_EMBEDDED_DATA = re.compile(r"(;base64,)[A-Za-z0-9+/=]{20,}")

_COMMENT_SIGN = re.compile(r"%%(?<![%\\]%%)(?!%)")
_GENERATOR_LINE = re.compile(
    r"^[ \t]*+(?:\{:[^{}\n]*+\}|\{\{[<%][^\n]{0,300}[>%]\}\}|\{%[^{}\n]{0,300}%\}|\[TOC\]"
    r"|:{3,}+(?:[ \t]*+\{?(?P<kind>note|tip|info|warning|caution|danger|important)\}?"
    r"(?P<title>[ \[][^\n]*+)?)?)[ \t]*+$",
    re.MULTILINE,
)
_INDENTED_BOX = re.compile(
    r'^(?P<indent> {0,12})(?:(?:!!!|\?\?\?\+?) (?P<kind>[\w-]++)[\w -]*+|===(?= "))'
    r'(?: ?"(?P<title>[^\n]*)")?[ \t]*+$(?P<body>(?:\n++(?P=indent)(?: {4}|\t)[^\n]*+)*+)',
    re.MULTILINE,
)


def masked(text: str) -> str:
    return text.translate(_MASK)


def unmasked(text: str) -> str:
    return _STAND_IN.sub(lambda match: match[0].translate(_UNMASK), text)


def events(text: str) -> Iterator[tuple[str, Any, int, int]]:
    """The kind and value of each of the parser's events, and the bytes that it comes from."""
    import pyromark
    from pyromark import Options

    options = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH
    options |= Options.ENABLE_TASKLISTS | Options.ENABLE_MATH | Options.ENABLE_DEFINITION_LIST
    for event, where in pyromark.events_with_range(text, options=options):
        kind, value = (event, "") if isinstance(event, str) else next(iter(event.items()))
        yield kind, value, where["start"], where["end"]


def as_commonmark(text: str, tally: Tally, *, has_comments: bool) -> str:
    text = _EMBEDDED_DATA.sub(r"\1…", _STAND_IN.sub("\ufffd", text))
    text = _outside_code(_INDENTED_BOX, _as_callout, text)
    text = _outside_code(_GENERATOR_LINE, partial(_as_label, tally), text)
    if has_comments and "%%" in text:
        text = _without_comments(text, tally)
    text = _NO_MARKUP.sub(_kept_from_parser, _with_tags_as_words(text))
    text = _ROW_WITH_CODE.sub(lambda row: _CODE.sub(_with_bars_masked, row[0]), text)
    return _HIGHLIGHT.sub(_highlighted, text)


def _with_bars_masked(code: re.Match[str]) -> str:
    """A bar in `a|b` parts no cells. Lone backticks in two cells have one between spaces."""
    return _BARE_BAR.sub(masked("|"), code[0])


def _is_whole(text: str) -> bool:
    """Whether it neither starts nor ends in the middle of code."""
    return text.count("`") % 2 == 0


def _kept_from_parser(match: re.Match[str]) -> str:
    return masked(match[0]) if match.lastgroup and _is_whole(match[0]) else match[0]


def _highlighted(match: re.Match[str]) -> str:
    return f"{masked('==')}{match[1]}{masked('==')}" if _is_whole(match[1]) else match[0]


def _with_tags_as_words(text: str) -> str:
    """What is never closed, as in List<String> or <your name>, is no tag."""
    last_ends = {m[2].lower(): m.start() for m in _HTML_TAG.finditer(text) if m[1]}
    last_ends[""] = text.rfind("-->")

    def as_meant(match: re.Match[str]) -> str:
        name = (match[2] or "").lower()
        is_tag = match[1] or name in _NEEDS_NO_END or match[0].endswith("/>")
        is_tag = is_tag or (name in _TOLD_BY_ATTRIBUTES and "=" in match[0])
        is_closed = last_ends.get(name, -1) > match.start()
        return match[0] if is_tag or is_closed else masked("<") + match[0][1:]

    return _HTML_TAG.sub(as_meant, text)


def _code_finder(text: str) -> Callable[[int], bool]:
    """Tells of rising offsets whether they lie in code."""
    edges = [
        edge
        for kind, value, start, end in events(text)
        if kind == "Code" or (kind == "Start" and isinstance(value, dict) and "CodeBlock" in value)
        for edge in (start, end)
    ]
    reached = in_bytes = 0

    def is_code(offset: int) -> bool:
        nonlocal reached, in_bytes
        reached, in_bytes = offset, in_bytes + len(text[reached:offset].encode())
        return bisect_right(edges, in_bytes) % 2 == 1

    return is_code


def _outside_code(
    pattern: re.Pattern[str], rewrite: Callable[[re.Match[str]], str], text: str
) -> str:
    if not pattern.search(text):
        return text
    is_code = _code_finder(text)

    def rewritten(match: re.Match[str]) -> str:
        start = match.end() - len(match[0].lstrip())
        return match[0] if is_code(start) else rewrite(match)

    return pattern.sub(rewritten, text)


def _as_callout(box: re.Match[str]) -> str:
    """MkDocs indents the body of a note or a tab, which would make it code."""
    indent, label = box["indent"], f"[!{box['kind']}] " if box["kind"] else ""
    body = re.sub(rf"\n(?:{indent}(?: {{4}}|\t))?", f"\n{indent}> ", box["body"])
    return f"{indent}> {label}{box['title'] or ''}{body}"


def _as_label(tally: Tally, line: re.Match[str]) -> str:
    if line[0].lstrip().startswith(("{{", "{%")):
        tally.add("Template tags left out")
    title = (line["title"] or "").strip("[] ")
    return f"{line['kind'].capitalize()}: {title}" if line["kind"] else ""


def _without_comments(text: str, tally: Tally) -> str:
    is_code = _code_finder(text)
    kept, reached, opened = [], 0, None
    for sign in _COMMENT_SIGN.finditer(text):
        # "100%%" is a format string.
        if is_code(sign.start()) or (opened is None and text[sign.start() - 1].isdigit()):
            continue
        if opened is None:
            opened = sign.start()
            continue
        kept += [text[reached:opened], "\n" * text.count("\n", opened, sign.end())]
        tally.add("Comments left out")
        reached, opened = sign.end(), None
    return "".join(kept) + text[reached:]
