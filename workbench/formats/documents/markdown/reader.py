"""Markdown files, with their links, tags and front matter."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.files import read_text
from workbench.formats.batch import Batch, Tally
from workbench.formats.documents.blocks import LONGEST_HEADING, Block, is_real_name
from workbench.formats.documents.html.reader import html_blocks
from workbench.formats.documents.html.tree import Tree
from workbench.formats.documents.links import Links
from workbench.formats.documents.markdown.dialects import WIKILINK
from workbench.formats.documents.markdown.front_matter import FrontMatter, front_matter_of
from workbench.formats.documents.markdown.rendering import NOTE, TAG, as_html, shown_of
from workbench.formats.documents.passages import passages
from workbench.formats.file import File, options_of
from workbench.formats.tables import dates
from workbench.graph.records import Name, Node
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.words import key_of

_TAG_KIND = "tag"
_STRUCTURE = ("title", "alias", "aliases", "tag", "tags")
_PROSE = ("description", "summary", "abstract", "subtitle", "author", "authors", "keywords")
_DATES = ("date", "created", "published")
_TWO_WORDS = re.compile(r"[^\W\d]{2}\W? \w|[^\0-\u2e7f]{4}")
# Every passage repeats the metadata, so a long value stays with the first.
_SHARED_CHARACTERS = 2000


def markdown_blocks(
    file: File, text: str, tally: Tally, first_line: int = 1, *, has_comments: bool = True
) -> list[Block]:
    links = Links(file)

    def targets_of(address: str) -> Iterable[str | Name]:
        if address.startswith(TAG):
            return [Name(address.removeprefix(TAG), _TAG_KIND)]
        if address.startswith(NOTE):
            return links.to_note(address.removeprefix(NOTE))
        return links.to_address(address, by_name=True)

    html = as_html(text, tally, has_comments=has_comments)
    return html_blocks(Tree(file, html, tally, first_line), targets_of)


def read_markdown(file: File) -> Batch:
    text, links, tally = read_text(file.path), Links(file), Tally()
    front = front_matter_of(text)
    fields = {key.lower(): value for key, value in front.values.items()}
    title = " ".join(" ".join(_texts(fields.get("title"))).split())
    body = markdown_blocks(file, text[front.end :], tally, text.count("\n", 0, front.end) + 1)
    blocks = [*_front_blocks(front, links), *body]
    usable = title if len(title) <= LONGEST_HEADING else None
    nodes = passages(file, blocks, usable) or passages(file, [_as_text(front, links)], usable)
    batch = Batch(notes=tally.notes())
    if front.fault:
        batch.notes.append(f"The front matter {front.fault}, so it is kept as text.")
    at = _date(fields, file, batch.notes)
    tags = [tag.lstrip("#") for tag in _listed(fields, ("tags", "tag"), r"[,\s]+")]
    metadata = {k: v for k, v in front.values.items() if k.lower() not in _STRUCTURE}
    metadata |= {"tags": _distinct(tags)} if any(tags) else {}
    metadata |= {"title": title} if title and not usable else {}
    shared = _shared(metadata)
    for node in nodes:
        batch.add(_described(node, shared if batch.nodes else metadata, at))
    if nodes:
        aliases = _aliases(file, nodes[0], usable, _listed(fields, ("aliases", "alias"), ","))
        names = (*aliases, *(Name(tag, _TAG_KIND) for tag in tags if tag), *nodes[0].names)
        batch.nodes[0] = replace(batch.nodes[0], names=tuple(dict.fromkeys(names)))
    return batch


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


def _front_blocks(front: FrontMatter, links: Links) -> Iterator[Block]:
    """The values that someone might search for: prose, names and wikilinks."""
    if front.fault:
        yield _as_text(front, links)
    for key, value in front.values.items():
        said = ", ".join(_texts(value))
        is_prose = key.lower() in _PROSE or "[[" in said or _TWO_WORDS.search(said)
        if said and is_prose and key.lower() not in (*_STRUCTURE, *_DATES):
            yield _with_wikilinks(Block(f"{key}: {said}\n\n", front.lines[key]), links)


def _as_text(front: FrontMatter, links: Links) -> Block:
    return _with_wikilinks(Block(front.text + "\n", front.first_line, counts_lines=True), links)


def _with_wikilinks(block: Block, links: Links) -> Block:
    found = [to for inside in re.findall(WIKILINK, block.text) for to in links.to_note(inside)]
    text = re.sub(WIKILINK, lambda link: shown_of(link[1]), block.text)
    return replace(block, text=text).declaring(found)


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
        metadata = metadata | {"tags": _distinct((*metadata.get("tags", ()), *inline))}
    return replace(node, metadata=metadata, at=at) if metadata or at else node


def _distinct(tags: Iterable[str]) -> list[str]:
    """Each in its first spelling, since case makes no other tag."""
    spellings: dict[str, str] = {}
    for tag in filter(None, tags):
        spellings.setdefault(tag.casefold(), tag)
    return list(spellings.values())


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
