"""Markdown as blocks. The text stays as written, less what a rendered page would not say."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from workbench.ingest import limits
from workbench.ingest.documents.blocks import LONGEST_HEADING, Block
from workbench.ingest.documents.html_blocks import html_blocks
from workbench.ingest.documents.inline import references_in
from workbench.ingest.documents.links import Links
from workbench.ingest.file import File

_INLINE = MarkdownIt("commonmark")
_DEEPEST = limits.MAX_NESTING
_BLOCKS = MarkdownIt("commonmark", {"inline_definitions": True, "maxNesting": _DEEPEST + 2})
_BLOCKS.disable(["inline", "text_join"])
_LONG_LINE = 2000

_HEADING_ATTRIBUTES = re.compile(r"\{(?:[#.:]|\s+[#.])[^{}]*\}$")
_INLINE_MARKUP = re.compile(r"[*_`\[<&\\{]")
_WIKILINK_AS_SHOWN = re.compile(r"\[\[(?:[^\[\]|]*+\|)?([^\[\]]++)\]\]")
_TARGET = r"(?:\([^()\n]{0,999}+\)|\[[^\[\]\n]{0,200}+\])"
_ALT = r"!\[[^\[\]\n]{0,200}+\]"
_BADGE = re.compile(
    rf"\[{_ALT}{_TARGET}?\]{_TARGET}|{_ALT}\((?=[^()\n]{{0,200}}(?:shields\.io|badge))[^()\n]*+\)"
)
_DECORATION = re.compile(
    rf"(?:{_BADGE.pattern}|</?(?:a|img|br|p|div|picture|source)\b[^<>]*+>|<!--[^<>]*+>|[\s|]++)++"
)
_EMBEDDED_DATA = re.compile(r"(;base64,)[A-Za-z0-9+/=]{20,}")


def markdown_blocks(file: File, text: str, links: Links, first_line: int = 1) -> Iterator[Block]:
    lines = _EMBEDDED_DATA.sub(r"\1…", text).split("\n")
    found: dict[str, Any] = {}
    tokens = _BLOCKS.parse("\n".join(map(_shortened, lines)), found)
    definitions = found.get("references", {})

    def verbatim(start: int, end: int) -> Block:
        return Block("\n".join([*lines[start:end], ""]), first_line + start, counts_lines=True)

    reached = 0
    for i, token in enumerate(tokens):
        if token.level > _DEEPEST:
            raise limits.too_deep(file.path)
        if not token.map or not (token.type == "inline" or _is_unspoken(token)):
            continue
        opening = tokens[i - 1] if token.type == "inline" else token
        start, end = opening.map or token.map
        if reached < start:
            yield verbatim(reached, start)
        reached, block = end, verbatim(start, end)
        if token.type == "html_block":
            yield from html_blocks(file, block.text, links, block.place).blocks
        elif token.type == "inline" and not _DECORATION.fullmatch(block.text):
            if references := list(references_in(block.text, links, definitions)):
                block = replace(block, references=references)
            if opening.type == "heading_open" and not opening.level:
                block = block.as_heading(int(opening.tag[1]), _plain(token.content, found))
            yield block
    yield verbatim(reached, len(lines))


def _shortened(line: str) -> str:
    """The parser is slow by the character, and only HTML ends a block in mid-line."""
    if len(line) <= _LONG_LINE or "</" in line or "->" in line:
        return line
    return line[: _LONG_LINE // 2] + line[-_LONG_LINE // 2 :]


def _is_unspoken(token: Token) -> bool:
    """Whether it is HTML, or the definition of a link. A footnote looks like the latter."""
    if token.level:
        return False
    if token.type == "html_block":
        return token.content.count("<!--") <= token.content.count("-->")
    if token.type != "definition" or token.meta["label"].startswith("^"):
        return False
    return any(sign in token.meta["url"] for sign in "/#.")


def _plain(heading: str, found: dict[str, Any]) -> str:
    heading = _WIKILINK_AS_SHOWN.sub(r"\1", _BADGE.sub("", heading))
    if len(heading) > 5 * LONGEST_HEADING or not _INLINE_MARKUP.search(heading):
        return heading.strip()
    words = (
        " " if token.type == "softbreak" else token.content
        for token in _INLINE.parseInline(heading, found)[0].children or ()
        if token.type in ("text", "code_inline", "softbreak")
    )
    return _HEADING_ATTRIBUTES.sub("", "".join(words)).strip()
