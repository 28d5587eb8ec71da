"""Text files and reStructuredText."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from workbench.files import read_text, real_path
from workbench.formats.batch import Batch
from workbench.formats.documents.blocks import Block, Reference
from workbench.formats.documents.links import Links
from workbench.formats.documents.passages import passages
from workbench.formats.file import File

_MARK = r"[!-/:-@\[-`{-~]"
_HEADING = (
    rf"^(?:(?P<over>{_MARK})(?P=over){{2,}}+ *\n *)?"
    rf"(?P<heading>(?!\.\. |{_MARK}+ *\n)\S.*)\n(?P<under>{_MARK})(?P=under){{2,}}+ *(?:\n|\Z)"
)
# A label, the definition of a link, or a directive that shows nothing.
_UNSPOKEN = r"^\.\. (?:_[^:\n]+:|(?:current)?module::|highlight::).*\n?"
_STRUCTURE = re.compile(f"{_HEADING}|{_UNSPOKEN}", re.MULTILINE)
_DOC_ROLE = re.compile(r":doc:`(?:[^`<]{0,200}<)?([^`<>\s:#]{1,200})>?`")
_INLINE_MARKUP = re.compile(r":[\w:]{1,30}:`~?|`|\*\*")


def read_plain(file: File, text: str) -> Batch:
    return Batch(nodes=passages(file, [Block(text, 1, counts_lines=True)], None))


# reStructuredText. The text stays as written, and only its headings and links are read.
#
# docutils is not used: it runs directives such as `include`, and knows none of Sphinx's.


def read_restructured(file: File) -> Batch:
    return Batch(nodes=passages(file, list(_blocks(file, read_text(file.path))), None))


def _blocks(file: File, text: str) -> Iterator[Block]:
    links, root = Links(file), _way_to_root(file.path)

    def references(part: str) -> Iterator[Reference]:
        for role in _DOC_ROLE.finditer(part):
            page = root + role[1] if role[1].startswith("/") else role[1]
            yield from ((role.start(), link) for link in links.to_address(f"{page}.rst"))

    def verbatim(part: str, line: int) -> Block:
        return Block(part, line, counts_lines=True, references=list(references(part)))

    # A style's level is the order of its first use.
    levels: dict[tuple[str | None, str], int] = {}
    reached, line = 0, 1
    for found in _STRUCTURE.finditer(text):
        if before := text[reached : found.start()]:
            yield verbatim(before, line)
        line += before.count("\n")
        if found["heading"]:
            level = levels.setdefault((found["over"], found["under"]), len(levels) + 1)
            heading = _INLINE_MARKUP.sub("", found["heading"])
            yield verbatim(found[0], line).as_heading(level, heading)
        reached, line = found.end(), line + found[0].count("\n")
    yield verbatim(text[reached:], line)


def _way_to_root(path: Path) -> str:
    """Up to the folder of Sphinx's conf.py, where a link that opens with a slash starts."""
    for steps, folder in enumerate(real_path(path).parents):
        if os.path.isfile(folder / "conf.py"):  # noqa: PTH113 - Path's raises without the right
            return "." + "/.." * steps
    return "."
