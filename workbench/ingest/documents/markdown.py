"""The structure of Markdown: sections under their headings, and links."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from workbench.ingest.chunking import Section
from workbench.text.names import TITLE_SEPARATOR

_PARSER = MarkdownIt("commonmark")
_BLOCKS = MarkdownIt("commonmark").disable("inline")
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?=[\w\"'-]+:).*?\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
_FRONT_TITLE = re.compile(r"""^title:[ \t]*(["']?)([^\s>|].{0,200}?)\1[ \t]*$""", re.MULTILINE)
_HEADING_ATTRIBUTES = re.compile(r"\{(?:[#.:]|\s+[#.])[^{}]*\}$")
# A rule right under a paragraph makes all of it a heading, which no author means.
_LONGEST_HEADING = 200


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    start: int
    end: int


class Markdown:
    def __init__(self, text: str) -> None:
        self._text = text
        self._references: dict[str, object] = {}
        front_matter = _FRONT_MATTER.match(text)
        # Its closing dashes would turn front matter into a heading, so it is parsed apart.
        self._body_start = front_matter.end() if front_matter else 0
        self._headings = self._parse_headings()

    def sections(self, file_title: str) -> list[Section]:
        """Each section is titled "Document > heading > subheading"."""
        headings = self._headings
        tops = [heading for heading in headings if heading.level == 1]
        own_title = tops[0] if len(tops) == 1 and tops[0] is headings[0] else None
        declared = _FRONT_TITLE.search(self._text, 0, self._body_start)
        title = (own_title and own_title.text) or (declared[2] if declared else file_title)
        ends = [heading.start for heading in headings] + [len(self._text)]
        sections = [Section(title, 0, ends[0])]
        trail: list[Heading] = []
        for i, heading in enumerate(headings):
            if heading is not own_title:
                trail = [above for above in trail if above.level < heading.level] + [heading]
            path = TITLE_SEPARATOR.join([title, *(above.text for above in trail if above.text)])
            has_body = bool(self._text[heading.end : ends[i + 1]].strip())
            has_child = i + 1 < len(headings) and headings[i + 1].level > heading.level
            # A heading that no title below it repeats becomes a passage, or it would be lost.
            start = heading.end if has_body or has_child else heading.start
            sections.append(Section(path, start, ends[i + 1]))
        return sections

    def links_in(self, passage: str) -> list[str]:
        """The addresses that a passage links to, through the document's references too."""
        if "]" not in passage:
            return []
        blocks = _PARSER.parse(passage, self._references)
        inline = (token for block in blocks for token in block.children or ())
        return [str(token.attrs["href"]) for token in inline if token.type == "link_open"]

    def _parse_headings(self) -> list[Heading]:
        body = self._text[self._body_start :]
        line_starts = [0, *(match.end() for match in re.finditer("\n", body)), len(body)]
        tokens = _BLOCKS.parse(body, self._references)
        headings = []
        for i, token in enumerate(tokens):
            if token.type == "heading_open" and token.level == 0 and token.map:
                start, end = (self._body_start + line_starts[line] for line in token.map)
                text = _plain(_PARSER.parseInline(tokens[i + 1].content, self._references)[0])
                if len(text) <= _LONGEST_HEADING:
                    headings.append(Heading(int(token.tag[1]), text, start, end))
        return headings


def _plain(inline: Token) -> str:
    words = (
        " " if token.type == "softbreak" else token.content
        for token in inline.children or ()
        if token.type in ("text", "code_inline", "softbreak")
    )
    return _HEADING_ATTRIBUTES.sub("", "".join(words)).strip()
