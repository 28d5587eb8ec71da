"""Links, wikilinks and tags in a paragraph of Markdown.

One bounded pattern finds them: markdown-it knows neither wikilinks nor tags, and its inline
parser takes seconds for each megabyte of brackets.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import regex
from markdown_it.common.utils import normalizeReference, unescapeAll

from workbench.graph.records import Name
from workbench.ingest.documents.blocks import Reference
from workbench.ingest.documents.links import Links

TAG = "tag"
WIKILINK = r"\[\[(?P<note>[^\[\]\n]{1,500}+)\]\](?!\()"
_DESTINATION = (
    r"\(\s{0,9}(?P<address><[^<>\n]{0,999}+>|(?:[^\s()]{1,999}+|\([^\s()]{0,99}+\)){0,9}+)"
    r"""(?:\s{1,9}(?:"[^"]{0,500}+"|'[^']{0,500}+'))?\s{0,9}\)"""
)
_MARKUP = re.compile(
    "|".join(
        (
            r"\\[\\\[#`]",
            r"(?P<ticks>`++)(?:(?:[^`]++|(?!(?P=ticks)(?!`))`++){1,20}+(?P=ticks))?",
            r"<!--(?:[^<>]|>(?<!-->)){0,2000}+>|</?[A-Za-z][^<>]{0,999}+>",
            WIKILINK,
            r"!\[[^\[\]]{0,999}+\](?:\([^()]{0,2000}+\)|\[[^\[\]]{0,999}+\])",
            rf"\]{_DESTINATION}",
            r"\[(?P<label>[^\[\]]{1,999}+)\](?:\[\])?(?![(\[])",
            r"#(?<!\S#)(?P<tag>[^\s#]{1,100})",
        )
    )
)
_TAG = regex.compile(r"[\w\p{Extended_Pictographic}][\w\p{Extended_Pictographic}/-]*")
# Issue numbers, colours and the C preprocessor. Of hex digits alone, some words are spared.
_NO_TAG = re.compile(
    r"[\d_/-]+|\d+(st|nd|rd|th)|(?!(ace|add|bad|bed|bee|cab|dad|fee|decade|facade)$)"
    r"([\da-f]{3}|[\da-f]{6}|[\da-f]{8})|include|define|ifn?def|endif|pragma",
    re.IGNORECASE,
)


def references_in(text: str, links: Links, definitions: Mapping[str, Any]) -> Iterator[Reference]:
    if "]" not in text and "#" not in text:
        return
    known: dict[str, list[Any]] = {}
    for match in _MARKUP.finditer(text):
        if match.lastgroup in (None, "ticks"):
            continue
        if match[0] not in known:
            known[match[0]] = _meaning(match, links, definitions)
        for reference in known[match[0]]:
            yield match.start(), reference


def _meaning(match: re.Match[str], links: Links, definitions: Mapping[str, Any]) -> list[Any]:
    if match["note"]:
        return links.to_note(match["note"])
    if match["address"]:
        return links.to_address(unescapeAll(match["address"].strip("<>")))
    if match["label"] and definitions:
        definition = definitions.get(normalizeReference(match["label"]))
        return links.to_address(definition["href"]) if definition else []
    found = _TAG.match(match["tag"] or "")
    tag = found[0].rstrip("/-") if found else ""
    return [Name(tag, TAG)] if tag and not _NO_TAG.fullmatch(tag) else []
