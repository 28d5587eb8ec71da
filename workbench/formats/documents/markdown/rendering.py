"""Markdown as HTML whose lines are those of the source, so that passages cite them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from html import escape
from typing import Any

import regex

from workbench.formats.batch import Tally
from workbench.formats.documents.markdown import dialects
from workbench.formats.documents.markdown.dialects import masked, unmasked

# Addresses of our own, by which a wikilink and a tag pass through HTML.
NOTE, TAG = "wikilink:", "hashtag:"

_TAGS = {
    "BlockQuote": "blockquote",
    "DefinitionList": "dl",
    "DefinitionListDefinition": "dd",
    "DefinitionListTitle": "dt",
    "FootnoteDefinition": "div",
    "Item": "li",
    "Paragraph": "p",
    "Strikethrough": "del",
    "Strong": "b",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
}
_OPEN, _CLOSE = masked("[["), masked("]]")
_IN_TEXT = re.compile(
    rf"(?P<embed>{masked('!')})?{_OPEN}(?P<note>.{{1,500}}?){_CLOSE}"
    rf"|{masked('$$')}(?s:.*?){masked('$$')}"
    rf"|(?P<nothing>{masked('==')}|{masked(chr(92))}(?={masked('#')}))"
    r"|(?<!\S)#(?P<tag>[^\s#]{1,100})"
    r"|(?:^|\s)(?P<block>\^[A-Za-z0-9-]{1,100})$"
    r"|(?P<footnote>\^)(?=\[[^\[\]\s]{0,99}\s)"
)
_TAG = regex.compile(r"[\w\p{Extended_Pictographic}][\w\p{Extended_Pictographic}/-]*")
# Issue numbers, colours and the C preprocessor. Of hex digits alone, some words are spared.
_NO_TAG = re.compile(
    r"[\d_/-]+|\d+(st|nd|rd|th)|([\da-f])\2\2|[0f]{3}|(?!decade|facade)([\da-f]{6}|[\da-f]{8})"
    r"|include|define|ifn?def|endif|pragma",
    re.IGNORECASE,
)
_CALLOUT = re.compile(r"\[!([\w-]{1,40})(?:\|[^\]]{0,99})?\][+-]?\s*")
_HEADING_ATTRIBUTES = re.compile(r"\{(?:[#.:]|\s+[#.])[^{}]*\}\s*$")
_ID = re.compile(r"#([^\s}]+)")
_FILE = re.compile(r"\.(?!md$)\w{2,4}$")
_SIZE = re.compile(r"(^|\|)\d+(x\d+)?$")
# In a line of prose these are spoken of. As tags they would swallow what follows.
_RAW_TEXT = re.compile(r"</?(iframe|noembed|noframes|plaintext|textarea|title|xmp)\b", re.I)


def as_html(text: str, tally: Tally, *, has_comments: bool = True) -> str:
    source = dialects.as_commonmark(text, tally, has_comments=has_comments)
    return unmasked("".join(_Renderer(source).pieces()))


class _Renderer:
    def __init__(self, source: str) -> None:
        self._source = source.encode()
        self._events = dialects.events(source)
        self._line_ends = [match.end() for match in re.finditer(b"\n", self._source)]
        self._line = self._cell_end = 0
        # The name of each open element, and what ends it.
        self._open: list[tuple[str, str]] = []
        self._opening = ""
        self._is_in_head = self._awaits_callout = False

    def pieces(self) -> Iterator[str]:
        for kind, value, start, end in self._joined():
            at = max(start, end - 1) if kind == "End" and value == "CodeBlock" else start
            behind = max(bisect_right(self._line_ends, at) - self._line, 0)
            piece = "\n" * behind + self._piece(kind, value, start, end)
            self._line += piece.count("\n")
            yield piece

    def _joined(self) -> Iterator[tuple[str, Any, int, int]]:
        """The parser cuts text at each sign that might have been markup."""
        run: list[str] = []
        first = last = 0
        for kind, value, start, end in self._events:
            if kind == "Text":
                first, last = first if run else start, end
                run.append(value)
                continue
            if run:
                yield "Text", "".join(run), first, last
                run = []
            yield kind, value, start, end

    def _piece(self, kind: str, value: Any, start: int, end: int) -> str:
        if kind == "Start":
            name, details = (value, None) if isinstance(value, str) else next(iter(value.items()))
            opening, closing = self._element(name, details)
            self._open.append((name, closing))
            return opening
        if kind == "End":
            name, closing = self._open.pop()
            if name == "TableCell":
                self._cell_end = end
            return self._surplus_cells(end) + closing if name == "TableRow" else closing
        if kind == "Text":
            return self._text(value, start, end)
        self._awaits_callout &= kind == "SoftBreak"
        if self._is_in("Image"):
            return _escaped(value) if kind == "Code" else " "
        if kind in ("SoftBreak", "HardBreak"):
            is_after_label, self._awaits_callout = self._awaits_callout, False
            return "" if is_after_label else "<br>"
        return self._leaf(kind, value)

    def _surplus_cells(self, row_end: int) -> str:
        """The parser drops what a row has beyond the header's columns."""
        text = self._source[self._cell_end : row_end].decode().strip("| \t\r\n")
        cell = "".join(self._inline(text, self._cell_end, row_end))
        return f"<td>{cell}</td>" if text else ""

    def _leaf(self, kind: str, value: Any) -> str:
        if kind == "Html" or (kind == "InlineHtml" and not _RAW_TEXT.match(value)):
            return str(value).replace(masked("<"), "&lt;")
        if kind == "TaskListMarker":
            return "[x] " if value else "[ ] "
        if kind == "FootnoteReference":
            return f'<a href="#fn-{_escaped(value)}">[{_escaped(value)}]</a>'
        around = {"Code": ("<code>", "</code>"), "InlineMath": "$$", "DisplayMath": ("$$", "$$")}
        opening, closing = around.get(kind, ("", ""))
        return "<hr>" if kind == "Rule" else f"{opening}{_escaped(value)}{closing}"

    def _is_in(self, name: str) -> bool:
        return any(name == outer for outer, _ in self._open[-8:])

    def _element(self, name: str, details: Any) -> tuple[str, str]:
        if self._is_in("Image"):
            return "", ""
        if name in ("Link", "Image"):
            address = _escaped(details["dest_url"][:2001])
            if name == "Image":
                return f'<img src="{address}" alt="', '">'
            return (
                ("", "") if details["link_type"] == "Email" else (f'<a href="{address}">', "</a>")
            )
        if name == "CodeBlock":
            return "<pre>", "</pre>"
        if name == "List":
            return ("<ul>", "</ul>") if details is None else (f'<ol start="{details}">', "</ol>")
        if name == "FootnoteDefinition":
            self._opening = f"[{_escaped(details)}] "
            return f'<div id="fn-{_escaped(details)}">', "</div>"
        tag = self._tag(name, details)
        opening, self._opening = self._opening, ""
        return (f"<{tag}>{opening}", f"</{tag}>") if tag else ("", "")

    def _tag(self, name: str, details: Any) -> str:
        if name in ("TableHead", "TableRow"):
            self._is_in_head = name == "TableHead"
        if name == "Strong" and self._is_in("Strong"):
            return ""  # Rows of stars around a word would count as deep nesting.
        if name == "TableCell":
            return "th" if self._is_in_head else "td"
        if name == "Heading":
            # One in a quote or a list opens no section of the document.
            return "p" if self._open else str(details["level"]).lower()
        return _TAGS.get(name, "")

    def _text(self, text: str, start: int, end: int) -> str:
        within = self._open[-1][0] if self._open else ""
        self._awaits_callout = False
        if within == "HtmlBlock":
            return text
        if within == "CodeBlock" or self._is_in("Image"):
            return _escaped(text if within == "CodeBlock" else _SIZE.sub("", text))
        opening = ""
        if self._is_in("BlockQuote") and (callout := _CALLOUT.match(text)):
            label, text = callout[1].capitalize(), text[callout.end() :]
            text = "" if text.lower() == label.lower() else text
            opening, self._awaits_callout = f"{label}: ", not text
        if within == "Heading" and (attributes := _HEADING_ATTRIBUTES.search(text)):
            opening = "".join(map(_anchor, _ID.findall(attributes[0])))
            text = text[: attributes.start()]
        return opening + "".join(self._inline(text, start, end))

    def _inline(self, text: str, start: int, end: int) -> Iterator[str]:
        reached = 0
        for match in _IN_TEXT.finditer(text):
            # The text may start or end in the middle of a line.
            if match["tag"] and (
                self._is_in("Link")
                or not (match.start() or self._source[max(start - 1, 0) : start] in b" \t\n>|*")
            ):
                continue
            if match["block"] and self._source[end : end + 80].lstrip(b" \t")[:1] not in b"\n|":
                continue
            yield _escaped(text[reached : match.start()]) + _meaning(match)
            reached = match.end()
        yield _escaped(text[reached:])


def _meaning(match: re.Match[str]) -> str:
    if match["note"]:
        inside = unmasked(match["note"]).replace("\\|", "|")
        shown = shown_of(inside)
        if match["embed"] and _FILE.search(target := inside.partition("|")[0]):
            alt = _SIZE.sub("", inside[len(target) + 1 :])
            if not target.endswith(".pdf"):
                return f'<img alt="{escape(alt)}">'
        return f'<a href="{NOTE}{escape(inside)}">{escape(shown)}</a>'
    if match["block"]:
        return _anchor(match["block"])
    if match["tag"]:
        found = _TAG.match(unmasked(match["tag"]))
        tag = found[0].rstrip("/-") if found else ""
        link = f'<a href="{TAG}{tag}"></a>' if tag and not _NO_TAG.fullmatch(tag) else ""
        return link + _escaped(match[0].replace(masked("=="), ""))
    return "" if match["nothing"] else " " if match["footnote"] else _escaped(match[0])


def shown_of(wikilink: str) -> str:
    """What Obsidian shows for [[wikilink]], less the id of a block."""
    target, _, label = wikilink.partition("|")
    parts = [part.strip() for part in target.split("#") if not part.startswith("^")]
    return label.strip() or " > ".join(filter(None, parts)) or target.lstrip("#^")


def _anchor(name: str) -> str:
    return f'<a name="{_escaped(name)}"></a>'


def _escaped(text: str) -> str:
    return escape(unmasked(text))
