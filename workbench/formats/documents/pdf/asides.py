"""Tables of contents, indexes and lists of references, which have many words and say little."""

import re
from itertools import groupby, pairwise

from workbench.formats.documents.pdf.lines import LEADER, Part, ends_sentence
from workbench.formats.documents.pdf.outline import key

_LISTING = re.compile(r"(?:tableof)?contents|listof(?:tables|figures)|(?:\w+)?index")
_PAGE_REFERENCE = re.compile(r"[ …,](\d{1,4}|[ivx]{1,6})$")
_CITED = re.compile(r"\[\w{1,8}\] .*\b(?:19|20)\d\d\b", re.S)


def mark_lists(parts: list[Part]) -> None:
    """Runs of lines that end with a rising page number, or that cite a work."""

    def kind(part: Part) -> str:
        if part.kind == "margin" or (
            part.kind not in ("heading", "code")
            and part.lines
            and _PAGE_REFERENCE.search(part.lines[-1].text)
        ):
            return "pages"
        return "cited" if part.kind == "text" and _CITED.match(part.text) else ""

    for name, group in groupby(parts, kind):
        run = list(group)
        lines = [line.text for part in run for line in part.lines] if name == "pages" else []
        numbers = [
            int(n[1]) for text in lines if (n := _PAGE_REFERENCE.search(text)) and n[1].isdigit()
        ]
        is_rising = sum(a > b for a, b in pairwise(numbers)) <= len(numbers) / 10
        is_contents = is_rising and sum(bool(LEADER.search(text)) for text in lines) >= 3
        for part in run if is_contents or (name == "cited" and len(run) >= 3) else ():
            part.is_aside = True


def mark_listing_sections(parts: list[Part]) -> None:
    """Under "Contents" or "Index", what looks like a heading is one of the lines."""
    for start in [at for at, p in enumerate(parts) if p.level and _LISTING.fullmatch(key(p.text))]:
        for at in range(start + 1, len(parts)) if parts[start].level else ():
            part = parts[at]
            ends = [bool(_PAGE_REFERENCE.search(line.text)) for line in part.lines]
            is_listed = (
                part.is_aside
                or (len(part.text) < 3 and not part.rows)
                or 2 * sum(ends) >= len(ends) > 0
            )
            if not is_listed and (part.level or len(part.text) > 200 or ends_sentence(part.text)):
                break
            if is_listed:
                part.is_aside, part.level = True, 0
                part.kind = "text" if part.kind == "heading" else part.kind
