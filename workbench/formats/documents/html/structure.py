"""What an element of a page is for: a table of data, a box, an index, a definition."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from workbench.formats.documents.blocks import terms_in
from workbench.formats.documents.html.tree import Element, Text
from workbench.text.markup import plain

_BOXES = frozenset(
    """
    admonition admonitionblock alert attention callout caution danger hint important markdown-alert
    note notice sidebar tip warning
    """.split()
)
# These head a part of something else, and define nothing.
_LABELS = frozenset(
    """
    a answer args arguments attention author authors caution danger default deprecated description
    example examples hint important info input n.b. nb note notes output overrides parameters
    problem ps q question raises remark result return returns see since solution source specified
    step summary throws tip tl;dr todo type update usage version warning yields
    """.split()
)
_INDEXES = re.compile(r"(?:gen|print)?index(?:table|div|-\w\w)?|toctree-\w+")
_REFERENCES = frozenset({"references", "reflist", "bibliography", "doc-bibliography"})
_FEWEST_LINKS, _MANY_LINKS = 4, 30
_FEW_ROWS = 3
# Beyond this, a cell of paragraphs is a part of the page.
_LONGEST_CELL = 1000
_SHORTEST_DEFINITION = 60
_LONGEST_TERM, _MOST_WORDS = 60, 5
_TERM_TAGS = ("strong", "b", "code", "dfn", "tt")
_AFTER_TERM = re.compile(r"\s*(?:\([^()]{0,60}\)\s*)?(?::|[-–—]{1,2}\s|—)")

_LIST_STYLE = re.compile(r"(lower|upper)-?(alpha|latin|roman)")
_UNMARKED = re.compile(r"list-style(-type)?: ?none")
_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        "m cm d cd c xc l xl x ix v iv i".split(),
        strict=True,
    )
)


def is_box(element: Element) -> bool:
    """Whether it is set beside the text, so that its heading opens no section."""
    is_marked = element.tag == "aside" or not _BOXES.isdisjoint(element.classes)
    return is_marked and element.has_blocks and element.headings <= 1


def is_title(element: Element) -> bool:
    return any(name.endswith(("title", "heading")) for name in element.classes)


def is_label(text: str) -> bool:
    words = text.lower().replace(":", " ").split()
    return 0 < len(words) <= 2 and words[0] in _LABELS


def is_aside(element: Element) -> bool:
    """Whether it is a table of contents, an index or a list of references."""
    if not _REFERENCES.isdisjoint((*element.classes, element.get("role"))):
        return True
    if element.links < _FEWEST_LINKS:
        return False
    if any(map(_INDEXES.fullmatch, element.classes)):
        return element.linked > 0.3 * element.size
    # A short list of whole pages, such as the members of a team, says something.
    is_contents = 2 * element.to_parts >= element.links or element.links >= _MANY_LINKS
    return (
        element.tag in ("ul", "ol", "dl") and is_contents and element.linked > 0.85 * element.size
    )


# Tables.


def row_groups(table: Element, strays: list[Element | Text]) -> Iterator[list[list[Element]]]:
    """The rows of cells, in the groups that a merged cell cannot leave. `strays` gets the rest."""
    loose: list[list[Element]] = []
    footers: list[list[list[Element]]] = []
    for child in table.children:
        if isinstance(child, Text) or child.tag not in ("thead", "tbody", "tfoot"):
            _gather(child, loose, strays)
            continue
        rows: list[list[Element]] = []
        _gather(child, rows, strays)
        for cell in (cell for row in rows for cell in row) if child.tag == "thead" else ():
            cell.tag = "th"
        yield loose
        loose = []
        if child.tag == "tfoot":
            footers.append(rows)
        else:
            yield rows
    yield from (loose, *footers)


def _gather(node: Element | Text, rows: list[list[Element]], strays: list[Element | Text]) -> None:
    if isinstance(node, Element) and node.tag in ("td", "th"):
        if not rows:
            rows.append([])
        rows[-1].append(node)
    elif isinstance(node, Element) and node.tag in ("tr", "thead", "tbody", "tfoot", "form"):
        if node.tag == "tr":
            rows.append([])
        before = len(rows)
        for child in node.children:
            _gather(child, rows, strays)
        if node.tag == "tr" and node.get("id") and rows[before - 1]:
            rows[before - 1][0].children.insert(0, Element("a", {"id": node.get("id")}, node.line))
    else:
        strays.append(node)


def as_table(grid: Element) -> Element:
    """Javadoc sets its cells in one run, and leaves the rows to a style sheet."""
    cells = [
        replace(cell, tag="th" if "table-header" in cell.classes else "td")
        for cell in grid.elements()
    ]
    width = sum(cell.tag == "th" for cell in cells) or 1
    rows: list[Element | Text] = [
        Element("tr", {}, grid.line, children=[*cells[at : at + width]])
        for at in range(0, len(cells), width)
    ]
    return replace(grid, children=rows)


def lays_out_page(table: Element, rows: list[list[Element]]) -> bool:
    if table.get("role") in ("presentation", "none") or len(rows) < 2:
        return True
    cells = [cell for row in rows for cell in row]
    if sum(cell.tag == "th" and cell.size > 0 for cell in cells) > 1:
        return False
    if all(len(row) < 2 for row in rows):
        return True
    return any(
        cell.headings
        or (cell.has_blocks and cell.size > _LONGEST_CELL and 2 * cell.size > table.size)
        or (cell.has_table and 2 * cell.size > table.size and len(rows) <= _FEW_ROWS)
        for cell in cells
    )


def mark_bold_header(rows: list[list[Element]]) -> None:
    """Editors mark no header cells, and authors set the first row in bold instead."""
    first, second = ([cell for cell in row if cell.size] for row in rows[:2])
    if len(first) > 1 and all(map(_is_bold, first)) and not all(map(_is_bold, second)):
        for cell in first:
            cell.tag = "th"


def _is_bold(node: Element | Text) -> bool:
    return isinstance(node, Element) and (
        node.tag in ("b", "strong") or all(map(_is_bold, node.shown()))
    )


def number_in(element: Element, attribute: str, default: int) -> int:
    with suppress(ValueError):
        return int(element.get(attribute)[:10])
    return default


# Lists.


def markers(listing: Element) -> Iterator[str]:
    """What the page shows before each item."""
    items = [child for child in listing.elements() if child.tag == "li"]
    step = -1 if "reversed" in listing.attributes else 1
    number = number_in(listing, "start", len(items) if step < 0 else 1)
    style = _style_of(listing) or "1"
    for item in items:
        number = number_in(item, "value", number)
        shown = _style_of(item) or style
        if shown == "none":
            yield ""
        else:
            yield f"{_numeral(number, shown)}. " if listing.tag == "ol" else "- "
        number += step


def _style_of(element: Element) -> str:
    if _UNMARKED.search(element.get("style")):
        return "none"
    if not (named := _LIST_STYLE.search(f"{element.get('style')} {element.get('class')}")):
        return element.get("type")
    letter = "i" if named[2] == "roman" else "a"
    return letter.upper() if named[1] == "upper" else letter


def _numeral(number: int, style: str) -> str:
    text = ""
    if style in ("a", "A"):
        while number > 0:
            number, letter = divmod(number - 1, 26)
            text = chr(ord("a") + letter) + text
    elif style in ("i", "I") and 0 < number < 4000:
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            text += letters * times
    return (text.upper() if style.isupper() else text) or str(number)


# Definitions.


def terms_of(head: Element, text: str) -> list[str]:
    """The names that a <dt> gives. Sphinx has the full one in its id."""
    *owners, name = head.get("id").split(".")
    if owners and name.isidentifier() and name in text and not name[0].isdigit():
        if not owners[-1][:1].isupper():
            return [name, head.get("id")]
        return [f"{owners[-1]}.{name}", *([name] if "_" in name.strip("_") else [])]
    lines = re.split(r"\n|(?<=`), (?=`)", text) if "(" not in text else text.split("\n")
    return [term for line in lines for term in terms_in(plain(line))]


def definitions_among(parent: Element) -> dict[Element, str]:
    """The paragraphs or items that open with a term in bold or as code, and then explain it."""
    if parent.tag in ("ol", "li") or not parent.has_blocks:
        return {}
    children = [child for child in parent.elements() if child.tag in ("p", "li")]
    terms = {child: term for child in children if (term := _defined_by(child))}
    # A name that comes again is a speaker's, or a field's.
    times = Counter(terms.values())
    terms = {child: term for child, term in terms.items() if times[term] == 1}
    full = {c: term for c, term in terms.items() if c.size - len(term) >= _SHORTEST_DEFINITION}
    if parent.tag != "ul":
        return full
    return terms if 2 * len(full) > len(children) else {}


def _defined_by(element: Element) -> str:
    shown = element.shown()
    if shown and isinstance(shown[0], Element) and shown[0].tag == "p":
        shown = shown[0].shown() + shown[1:]
    if len(shown) < 2 or isinstance(head := shown[0], Text) or head.size > _LONGEST_TERM:
        return ""
    inner = head.shown()[0] if head.tag == "a" else head
    if isinstance(inner, Text) or inner.tag not in _TERM_TAGS:
        return ""
    term = " ".join(head.text().split())
    after = "".join(node.text if isinstance(node, Text) else "x" for node in shown[1:6])
    is_parted = term.endswith(":") or _AFTER_TERM.match(after)
    is_term = len(term.split()) <= _MOST_WORDS and (inner.tag == "code" or not is_label(term))
    return term.rstrip(": ") if is_parted and is_term else ""
