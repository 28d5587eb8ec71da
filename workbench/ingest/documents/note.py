"""A Markdown file, with what its front matter and tags say about it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph.records import Name, Node
from workbench.ingest.batch import Batch
from workbench.ingest.documents.blocks import LONGEST_HEADING, Block, passages
from workbench.ingest.documents.front_matter import FrontMatter, front_matter_of
from workbench.ingest.documents.inline import TAG, WIKILINK
from workbench.ingest.documents.links import Links
from workbench.ingest.documents.markdown import markdown_blocks
from workbench.ingest.documents.titles import is_real_name
from workbench.ingest.file import File
from workbench.ingest.tables import dates
from workbench.ingest.textfile import read_text
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.words import key_of

_STRUCTURE = ("title", "alias", "aliases", "tag", "tags")
_PROSE = ("description", "summary", "abstract", "subtitle", "author", "authors", "keywords")
_DATES = ("date", "created", "published")
_TWO_WORDS = re.compile(r"[^\W\d]{2}\W? \w|[^\0-\u2e7f]{4}")
_CONTENTS = ("contents", "table of contents", "toc")
_ENTRY = re.compile(r"\s*(?:[-*+]|\d+\.) \[.*\]\(#[^\s]*\)\s*|\s*")
# Every passage repeats the metadata, so a long value stays with the first.
_SHARED_CHARACTERS = 2000


def read_markdown(file: File) -> Batch:
    text, links = read_text(file.path), Links(file)
    front = front_matter_of(text)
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
        names = (*aliases, *(Name(tag, TAG) for tag in tags if tag), *nodes[0].names)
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
    found = re.finditer(WIKILINK, block.text)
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
    if inline := [name.text for name in node.names if name.kind == TAG]:
        metadata = metadata | {"tags": list(dict.fromkeys((*metadata.get("tags", ()), *inline)))}
    return replace(node, metadata=metadata, at=at) if metadata or at else node


def _date(fields: dict[str, Any], file: File, notes: list[str]) -> datetime | None:
    written = next((fields[key] for key in _DATES if isinstance(fields.get(key), str)), "")
    if not written.strip():
        return None
    with suppress(InvalidInputError):
        return checks.moment("date", re.sub(r" (?=[+-]\d)", "", written.strip("[]")))
    plain = written.strip("[] ")
    day_first = dates.is_day_first([plain], file.options.day_first)
    found = dates.date_in(plain, day_first=bool(day_first))
    if found and day_first is not None:
        return checks.moment("date", found)
    advice = "Pass day_first=True or False" if found else "Write it as 2026-03-01"
    notes.append(f"The date {written[:50]!r} is unclear, and is kept as metadata only. {advice}.")
    return None
