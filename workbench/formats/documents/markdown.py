"""Markdown files, with their links, tags and front matter."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import regex
from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference, unescapeAll
from markdown_it.token import Token

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.files import read_text
from workbench.formats.batch import Batch, Tally
from workbench.formats.documents.blocks import LONGEST_HEADING, Block, Reference, is_real_name
from workbench.formats.documents.html import html_blocks
from workbench.formats.documents.html_tree import Tree
from workbench.formats.documents.links import Links
from workbench.formats.documents.passages import passages
from workbench.formats.file import MAX_NESTING, File, options_of, too_deep
from workbench.formats.tables import dates
from workbench.graph.records import Name, Node
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.words import key_of

_TAG_KIND = "tag"
_WIKILINK = r"\[\[(?P<note>[^\[\]\n]{1,500}+)\]\](?!\()"
_DESTINATION = (
    r"\(\s{0,9}(?P<address><[^<>\n]{0,999}+>|(?:[^\s()]{1,999}+|\([^\s()]{0,99}+\)){0,9}+)"
    r"""(?:\s{1,9}(?:"[^"]{0,500}+"|'[^']{0,500}+'))?\s{0,9}\)"""
)

_INLINE = MarkdownIt("commonmark")
_DEEPEST = MAX_NESTING
_BLOCKS = MarkdownIt("commonmark", {"inline_definitions": True, "maxNesting": _DEEPEST + 2})

# Before a blank line or a heading, the dashes are a rule, unless a key follows.
_FENCED = re.compile(r"\s*+---[ \t]*\n(?=[ \t]*+[^\s#]|(?:[ \t]*\n|#.*\n){1,20}+[\w-]+:\s)")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_LONGEST = 100_000
_NULLS = ("", "~", "null", "Null", "NULL")

_STRUCTURE = ("title", "alias", "aliases", "tag", "tags")
_PROSE = ("description", "summary", "abstract", "subtitle", "author", "authors", "keywords")
_DATES = ("date", "created", "published")
_TWO_WORDS = re.compile(r"[^\W\d]{2}\W? \w|[^\0-\u2e7f]{4}")
_CONTENTS = ("contents", "table of contents", "toc")
_ENTRY = re.compile(r"\s*(?:[-*+]|\d+\.) \[.*\]\(#[^\s]*\)\s*|\s*")
# Every passage repeats the metadata, so a long value stays with the first.
_SHARED_CHARACTERS = 2000


# Links, wikilinks and tags in a paragraph of Markdown.
#
# One bounded pattern finds them: markdown-it knows neither wikilinks nor tags, and its inline
# parser takes seconds for each megabyte of brackets.

_MARKUP = re.compile(
    "|".join(
        (
            r"\\[\\\[#`]",
            r"(?P<ticks>`++)(?:(?:[^`]++|(?!(?P=ticks)(?!`))`++){1,20}+(?P=ticks))?",
            r"<!--(?:[^<>]|>(?<!-->)){0,2000}+>|</?[A-Za-z][^<>]{0,999}+>",
            _WIKILINK,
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


def _references_in(text: str, links: Links, definitions: Mapping[str, Any]) -> Iterator[Reference]:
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
    return [Name(tag, _TAG_KIND)] if tag and not _NO_TAG.fullmatch(tag) else []


# Markdown as blocks. The text stays as written, less what a rendered page would not say.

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
            raise too_deep(file.path)
        if not token.map or not (token.type == "inline" or _is_unspoken(token)):
            continue
        opening = tokens[i - 1] if token.type == "inline" else token
        start, end = opening.map or token.map
        if reached < start:
            yield verbatim(reached, start)
        reached, block = end, verbatim(start, end)
        if token.type == "html_block":
            yield from html_blocks(Tree(file, block.text, Tally(), block.place), links)
        elif token.type == "inline" and not _DECORATION.fullmatch(block.text):
            if references := list(_references_in(block.text, links, definitions)):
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


# The YAML at the top of a Markdown file.


@dataclass(frozen=True)
class _FrontMatter:
    """`lines` has the line of each key. With a `fault`, there are no values."""

    text: str = ""
    first_line: int = 1
    end: int = 0
    values: dict[str, Any] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    fault: str | None = None


class _UnusableError(Exception):
    pass


def _front_matter_of(text: str) -> _FrontMatter:
    opening = _FENCED.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return _FrontMatter()
    inside, first_line = text[opening.end() : closing.start()], opening[0].count("\n") + 1
    try:
        return _FrontMatter(inside, first_line, closing.end(), *_parsed(inside, first_line))
    except _UnusableError as error:
        return _FrontMatter(inside, first_line, closing.end(), fault=str(error))


def _parsed(text: str, first_line: int) -> tuple[dict[str, Any], dict[str, int]]:
    import yaml

    if len(text) > _LONGEST:
        raise _UnusableError(f"is longer than {_LONGEST:,} characters")
    try:
        # Composing builds no objects, and leaves an alias as a second pointer to its node.
        root = yaml.compose(text, yaml.BaseLoader)
    except RecursionError:
        raise _UnusableError("is nested too deeply") from None
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + (mark.line if mark else 0)
        raise _UnusableError(f"is not valid YAML at line {line}") from None
    if root is None:
        return {}, {}
    if not isinstance(root, yaml.MappingNode):
        raise _UnusableError("is no list of keys and values")
    values = _Expansion(10 * len(text)).value(root, 0)
    return values, {_text(key): first_line + key.start_mark.line for key, _ in root.value}


@dataclass
class _Expansion:
    """Turns YAML's nodes into JSON values, until `room` characters are used up."""

    room: int

    def value(self, node: Any, depth: int) -> Any:
        self.room -= 1 + len(node.value)
        if self.room < 0:
            raise _UnusableError("repeats itself too often through aliases")
        if depth > MAX_NESTING:
            raise _UnusableError("is nested too deeply")
        if node.id == "scalar":
            return _text(node) if node.style else _typed(node.value)
        if node.id == "mapping":
            return self._mapping(node, depth)
        items = [self.value(item, depth + 1) for item in node.value]
        # YAML reads a wikilink without quotes as a list in a list.
        if node.flow_style and len(items) == 1 and node.value[0].id == "sequence":
            return f"[[{', '.join(map(str, items[0]))}]]" if isinstance(items[0], list) else items
        return items

    def _mapping(self, node: Any, depth: int) -> dict[str, Any]:
        values = {}
        for key, item in node.value:
            if key.id != "scalar" or _text(key) in values:
                raise _UnusableError("has a key that is repeated, or is not text")
            self.room -= len(key.value)
            values[_text(key)] = self.value(item, depth + 1)
        return values


def _text(node: Any) -> str:
    """An escape may give half of a surrogate pair."""
    return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _typed(word: str) -> Any:
    """Only what reads back the same is a number, so 007, 1.10, 12:30 and "no" stay text."""
    if word in _NULLS:
        return None
    if word.lower() in ("true", "false"):
        return word.lower() == "true"
    with suppress(ValueError):
        if word[-1].isdigit() and str(number := json.loads(word)) == word:
            return number
    return word


def read_markdown(file: File) -> Batch:
    text, links = read_text(file.path), Links(file)
    front = _front_matter_of(text)
    fields = {key.lower(): value for key, value in front.values.items()}
    title = " ".join(" ".join(_texts(fields.get("title"))).split())
    body = list(markdown_blocks(file, text[front.end :], links, text.count("\n", 0, front.end) + 1))
    blocks = [*_front_blocks(front, links), *body]
    usable = title if len(title) <= LONGEST_HEADING else None
    nodes = passages(file, blocks, usable) or passages(file, [_as_text(front, links)], usable)
    nodes = [node for node in nodes if not _lists_the_contents(node)] or nodes
    batch = Batch()
    if front.fault:
        batch.notes.append(f"The front matter {front.fault}, so it is kept as text.")
    at = _date(fields, file, batch.notes)
    tags = [tag.lstrip("#") for tag in _listed(fields, ("tags", "tag"), r"[,\s]+")]
    metadata = {k: v for k, v in front.values.items() if k.lower() not in _STRUCTURE}
    metadata |= {"tags": list(filter(None, tags))} if any(tags) else {}
    metadata |= {"title": title} if title and not usable else {}
    shared = _shared(metadata)
    for node in nodes:
        batch.add(_described(node, shared if batch.nodes else metadata, at))
    if nodes:
        aliases = _aliases(file, nodes[0], usable, _listed(fields, ("aliases", "alias"), ","))
        names = (*aliases, *(Name(tag, _TAG_KIND) for tag in tags if tag), *nodes[0].names)
        batch.nodes[0] = replace(batch.nodes[0], names=tuple(dict.fromkeys(names)))
    return batch


def _lists_the_contents(node: Node) -> bool:
    """Such a list only repeats the headings. It would match any question and link to all."""
    heading = key_of((node.title or "").rpartition(TITLE_SEPARATOR)[2])
    lines = node.text.split("\n")
    return (heading in _CONTENTS or len(lines) > 3) and all(map(_ENTRY.fullmatch, lines))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif value is not None:
        yield str(value).strip()


def _listed(fields: dict[str, Any], keys: tuple[str, ...], separator: str) -> list[str]:
    items: list[str] = []
    for value in map(fields.get, keys):
        items += re.split(separator, value) if isinstance(value, str) else _texts(value)
    return list(dict.fromkeys(filter(None, (item.strip("[] ") for item in items))))


def _front_blocks(front: _FrontMatter, links: Links) -> Iterator[Block]:
    """The values that someone might search for: prose, names and wikilinks."""
    if front.fault:
        yield _as_text(front, links)
    for key, value in front.values.items():
        said = ", ".join(_texts(value))
        is_prose = key.lower() in _PROSE or "[[" in said or _TWO_WORDS.search(said)
        if said and is_prose and key.lower() not in (*_STRUCTURE, *_DATES):
            yield _with_wikilinks(Block(f"{key}: {said}\n\n", front.lines[key]), links)


def _as_text(front: _FrontMatter, links: Links) -> Block:
    return _with_wikilinks(Block(front.text + "\n", front.first_line, counts_lines=True), links)


def _with_wikilinks(block: Block, links: Links) -> Block:
    found = re.finditer(_WIKILINK, block.text)
    return replace(block, references=[(m.start(), to) for m in found for to in links.to_note(m[1])])


def _aliases(file: File, opening: Node, title: str | None, declared: list[str]) -> list[Name]:
    shown = key_of((opening.title or "").split(TITLE_SEPARATOR)[0])
    others = (title, file.path.stem if is_real_name(file.path.stem) else None)
    names = (*declared, *(name for name in others if name and key_of(name) != shown))
    return [Name(name, role="alias") for name in names]


def _shared(metadata: dict[str, Any]) -> dict[str, Any]:
    shared, room = {}, _SHARED_CHARACTERS
    for size, key in sorted((len(json.dumps(item)), item[0]) for item in metadata.items()):
        if (room := room - size) >= 0:
            shared[key] = metadata[key]
    return shared


def _described(node: Node, metadata: dict[str, Any], at: datetime | None) -> Node:
    if inline := [name.text for name in node.names if name.kind == _TAG_KIND]:
        metadata = metadata | {"tags": list(dict.fromkeys((*metadata.get("tags", ()), *inline)))}
    return replace(node, metadata=metadata, at=at) if metadata or at else node


def _date(fields: dict[str, Any], file: File, notes: list[str]) -> datetime | None:
    written = next((fields[key] for key in _DATES if isinstance(fields.get(key), str)), "")
    if not written.strip():
        return None
    with suppress(InvalidInputError):
        return checks.moment("date", re.sub(r" (?=[+-]\d)", "", written.strip("[]")))
    plain = written.strip("[] ")
    day_first = dates.is_day_first([plain], options_of(file).day_first)
    found = dates.date_in(plain, day_first=bool(day_first))
    if found and day_first is not None:
        return checks.moment("date", found)
    advice = "Pass day_first=True or False" if found else "Write it as 2026-03-01"
    notes.append(f"The date {written[:50]!r} is unclear, and is kept as metadata only. {advice}.")
    return None
