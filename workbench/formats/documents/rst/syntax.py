"""The layout of reStructuredText: which lines make a paragraph, an item, a directive or a table.

Any text has a reading, so that a mistake in the markup loses no words.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_RULE = re.compile(r"([!-/:-@\[-`{-~])\1*+")
_ENUMERATOR = r"(?:\d{1,9}|#|[a-zA-Z]|[ivxlc]{2,8}|[IVXLC]{2,8})"
_FLAG = r"(?:--?\w[\w-]*+|/[A-Z?]\b)(?:[ =]?(?:<[^<>]++>|[a-zA-Z][\w-]*+))?"
# What opens an element that goes on in the indented lines below. The group names its kind.
_MARKER = re.compile(
    r"(?:(?P<bullet>[-*+•‣⁃])"
    rf"|(?P<number>{_ENUMERATOR}[.)]|\({_ENUMERATOR}\))"
    r"|:(?P<field>(?![: ])(?:[^:\\]|\\.|:(?![ `]|$)){1,200}+)(?<! ):"
    r"|\.\. +\[(?P<footnote>[#*]?[\w.-]*)\]"
    r"|\.\. +_(?P<target>`[^`]+`|(?:[^:\\]|\\.|:(?! |$))++):"
    r"|\.\. +\|(?P<substitution>[^|]+)\|"
    r"|\.\. +(?P<directive>\w[\w.+-]*+(?::[\w.+-]++)*+) ?::(?P<glued>(?=\S))?"
    r"|(?P<comment>\.\.)|(?P<anonymous>__)|(?P<verse>\|)"
    rf"|(?P<option>{_FLAG}(?:, {_FLAG})*+)(?=  |$)"
    r")(?(glued)|(?: +|$))"
)
_OPTION = re.compile(r":([\w -]+):(?: +|$)")
_GRID_BORDER = re.compile(r"\+[-=][-=+]*\+")
SIMPLE_BORDER = re.compile(r"=++(?: ++=++)++")


class Line(NamedTuple):
    number: int
    indent: int
    text: str


class Element(NamedTuple):
    """Its `lines` are not parsed yet. `mark` is its bullet, number, name or style of heading."""

    kind: str
    place: int
    lines: list[Line]
    mark: str = ""
    terms: Sequence[Line] = ()


class Directive(NamedTuple):
    name: str
    place: int
    arguments: list[Line]
    options: dict[str, list[Line]]
    content: list[Line]

    @property
    def below(self) -> list[Line]:
        """The content, with any that was taken for an argument for lack of a blank line."""
        return [line for line in self.arguments if line.number > self.place] + self.content

    def option(self, name: str) -> str:
        return joined(self.options.get(name, []))


def lines_of(text: str) -> list[Line]:
    return [line_of(number, line.expandtabs()) for number, line in enumerate(text.split("\n"), 1)]


def line_of(number: int, text: str) -> Line:
    return Line(number, len(text) - len(text.lstrip()), text.strip())


def joined(lines: Sequence[Line]) -> str:
    return " ".join(line.text for line in lines if line.text)


def as_written(lines: Sequence[Line]) -> str:
    margin = _margin(lines)
    return "\n".join(line.text and " " * (line.indent - margin) + line.text for line in lines)


def trimmed(lines: list[Line]) -> list[Line]:
    filled = [i for i, line in enumerate(lines) if line.text]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _margin(lines: Sequence[Line], default: int = 0) -> int:
    return min((line.indent for line in lines if line.text), default=default)


# Elements.


def elements(lines: list[Line]) -> list[Element]:
    """Those at the outermost level."""
    margin, at = _margin(lines), 0
    found: list[Element] = []
    while at < len(lines):
        if not (line := lines[at]).text:
            at += 1
            continue
        before = found[-1].lines[-1].text if found and found[-1].kind == "paragraph" else ""
        is_literal = before.endswith("::")
        if line.indent > margin:
            end = _end_of_indented(lines, at, margin)
            element = Element("code" if is_literal else "quote", line.number, lines[at:end])
        elif line.text.startswith(">>> ") or (is_literal and line.text[0] in ">$%!"):
            end = _end_of_filled(lines, at)
            element = Element("code", line.number, lines[at:end])
        else:
            element, end = (
                _table(lines, at) or _heading(lines, at) or _marked(lines, at) or _text(lines, at)
            )
        found.append(element)
        at = end
    return found


def definitions(lines: list[Line]) -> Iterator[Element]:
    """Targets, substitutions, footnotes and roles at any depth. They may be used further up."""
    for at, line in enumerate(lines):
        if line.text.startswith((".. _", ".. |", ".. [", ".. role::", "__ ")):
            end = at + 1
            while end < min(len(lines), at + 50) and lines[end].indent > line.indent:
                end += 1
            if found := _marked(lines[at:end], 0):
                yield found[0]


def _end_of_indented(lines: list[Line], start: int, margin: int) -> int:
    end = start
    for at in range(start, len(lines)):
        if lines[at].text:
            if lines[at].indent <= margin:
                break
            end = at + 1
    return end


def _end_of_filled(lines: list[Line], start: int) -> int:
    return next((at for at in range(start, len(lines)) if not lines[at].text), len(lines))


def _below(lines: list[Line], at: int) -> Line:
    return lines[at + 1] if at + 1 < len(lines) else Line(0, 0, "")


def _table(lines: list[Line], at: int) -> tuple[Element, int] | None:
    first = lines[at]
    if _GRID_BORDER.fullmatch(first.text) and _below(lines, at).text.startswith("|"):
        end = at
        while _below(lines, end).text.startswith(("+", "|")):
            end += 1
        return Element("grid", first.number, lines[at : end + 1]), end + 1
    if SIMPLE_BORDER.fullmatch(first.text):
        has_header = False
        for end in range(at + 1, len(lines)):
            if SIMPLE_BORDER.fullmatch(lines[end].text):
                if has_header or not _below(lines, end).text:
                    return Element("columns", first.number, lines[at : end + 1]), end + 1
                has_header = True
    return None


def _heading(lines: list[Line], at: int) -> tuple[Element, int] | None:
    first, second = lines[at], _below(lines, at)
    if _RULE.fullmatch(first.text) and first.text != "..":
        third = _below(lines, at + 1)
        if second.text and third.text[:1] == first.text[0] and _underlines(third, second):
            return Element("heading", second.number, [second], first.text[0] * 2), at + 3
        if len(first.text) >= 4:
            return Element("rule", first.number, []), at + 1
    elif second.indent == first.indent and _underlines(second, first) and first.text[:2] != "..":
        return Element("heading", first.number, [first], second.text[0]), at + 2
    return None


def _underlines(rule: Line, title: Line) -> bool:
    return len(rule.text) >= min(len(title.text), 3) and bool(_RULE.fullmatch(rule.text))


def _marked(lines: list[Line], at: int) -> tuple[Element, int] | None:
    first, second = lines[at], _below(lines, at)
    if not (marker := _MARKER.match(first.text)):
        return None
    kind, rest = (marker.lastgroup or "").replace("glued", "directive"), first.text[marker.end() :]
    runs_on = second.text and second.indent <= first.indent
    if kind == "number" and runs_on and not _MARKER.match(second.text):
        return None
    is_empty = not second.text and (kind in ("target", "anonymous") or first.text == "..")
    end = at + 1 if is_empty else _end_of_indented(lines, at + 1, first.indent)
    below, column = lines[at + 1 : end], first.indent + marker.end()
    if kind == "option" and not (rest or below):
        return None
    indent = _margin(below, column)
    if kind in ("bullet", "number"):
        indent = min(indent, column)
    return Element(
        kind, first.number, [Line(first.number, indent, rest), *below], marker[kind]
    ), end


def _text(lines: list[Line], at: int) -> tuple[Element, int]:
    """A paragraph, or the terms of a definition if indented lines follow at once."""
    first, end = lines[at], at + 1
    while end < len(lines) and lines[end].text and lines[end].indent == first.indent:
        if lines[end].text.startswith(".. ") and _MARKER.match(lines[end].text):
            break
        end += 1
    below = _below(lines, end - 1)
    if below.text and below.indent > first.indent and not lines[end - 1].text.endswith("::"):
        last = _end_of_indented(lines, end, first.indent)
        return Element("definition", first.number, lines[end:last], terms=lines[at:end]), last
    return Element("paragraph", first.number, lines[at:end]), end


def directive_of(element: Element) -> Directive:
    """Up to the first blank line come the arguments and then the options."""
    lines = element.lines
    end = _end_of_filled(lines, 1)
    arguments: list[Line] = []
    options: dict[str, list[Line]] = {}
    current = arguments
    for at, line in enumerate(lines[:end]):
        if line.indent == lines[0].indent and (option := _OPTION.match(line.text)):
            current = options.setdefault(option[1].lower(), [])
            line = line._replace(text=line.text[option.end() :])
        elif options and line.indent == lines[0].indent:
            end = at
            break
        current.append(line)
    return Directive(element.mark.lower(), element.place, trimmed(arguments), options, lines[end:])
