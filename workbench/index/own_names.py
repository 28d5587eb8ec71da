"""The names that a passage gives by itself, and what it is about."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from workbench.graph.records import ASIDE, EntityRule, Name, Node
from workbench.index.documents import NUMBERED
from workbench.text import names
from workbench.text.names import (
    TITLE_SEPARATOR,
    marked_without_capitals,
    names_in_opening,
    names_in_title,
    without_parenthesis,
)
from workbench.text.prose import can_be_name
from workbench.text.words import is_unspaced, key_of, major_terms

BUILT_IN = {
    "capitals": "Runs of capitalised words",
    "acronym": "Words followed by their initials in brackets",
    "alias": "A name followed by 'also known as' and another",
    "email": "E-mail addresses",
    "url": "Web addresses",
    "date": "Dates with a named month, or in ISO 8601",
    "ticket": "Ids such as ABC-123",
    "code": "Names such as SECRET_KEY or --dry-run, and names between backticks",
    "clause": "Numbered clauses, as in 'clause 8'",
}

CLAUSE = "clause "

# A table's cell that holds a date, as in "Due: 2026-02-13." or "Due: 13 Feb 2026 (2026-02-13).".
_DATE_CELL = re.compile(
    r": (?:(?:(?!: )[^\n()]){1,40} \()?(\d{4}-\d\d-\d\d)(?:[T ][\d:.+Z-]{4,22}?)?\)?\.(?!\S)"
)


# A workspace's entity rules, ready for use.


class Rules:
    def __init__(self, records: Iterable[EntityRule] = ()) -> None:
        self.records = sorted(records, key=lambda rule: (rule.kind, rule.name))

        def of(kind: str) -> list[EntityRule]:
            return [rule for rule in self.records if rule.kind == kind]

        self.merged = {key_of(rule.name): key_of(rule.value) for rule in of("merge")}
        self.merged_into: dict[str, list[str]] = {}
        for alias, name in self.merged.items():
            self.merged_into.setdefault(name, []).append(alias)
        self.spellings = {key_of(n): n for rule in of("merge") for n in (rule.name, rule.value)}
        self.apart = {key_of(rule.name) for rule in of("apart")}
        self.ignored = {key_of(rule.name) for rule in of("ignore")}
        self.ignored_terms = {term for key in self.ignored for term in major_terms(key)}
        self.built_in = BUILT_IN.keys() - {rule.name for rule in of("off")}
        self.patterns = {rule.name: rule.value for rule in of("pattern")}
        self.finders = {n: find for n, find in names.BUILT_IN.items() if n in self.built_in}
        self.finders |= {name: names.finder_for(value) for name, value in self.patterns.items()}


# What each passage is about.


def names_of(node: Node) -> dict[str, str]:
    """From the title; failing that from the opening words, which in dialogue only greet."""
    if node.version_of:
        return {}
    if node.title or node.speaker:
        return names_in_title(node.title)
    return names_in_opening(node.text)


# The names that a passage gives by itself, whatever other passages there are.


@dataclass(slots=True)
class Declarations:
    """All by key.

    `subjects` and `certain` give spellings: of what the passage is about, and of the mentions that
    need no further evidence; `likely`, of those that count as a capital does. `phrases` are worth
    looking for elsewhere, in any letter case. `aliases` pairs an alias with its name.
    """

    subjects: dict[str, str]
    certain: dict[str, str] = field(default_factory=dict)
    likely: dict[str, str] = field(default_factory=dict)
    types: set[tuple[str, str]] = field(default_factory=set)
    phrases: set[str] = field(default_factory=set)
    aliases: set[tuple[str, str]] = field(default_factory=set)

    def mention(self, spelling: str, kind: str = "", *, is_phrase: bool = False) -> str:
        if key := key_of(spelling):
            self.certain.setdefault(key, spelling)
            if kind:
                self.types.add((key, kind))
            if is_phrase and (" " in key or is_unspaced(key)):
                self.phrases.add(key)
        return key

    def alias(self, alias: str, name: str) -> None:
        if alias and name and alias != name:
            self.aliases.add((alias, name))


def text_for_names(node: Node) -> str:
    """Its text less the cells that hold a date: rows that only share a day are not related.

    Nor are the passages that a list of references or an index happens to share a name with.
    """
    if node.kind == ASIDE:
        return ""
    if not (node.at or node.metadata) or ": " not in node.text:
        return node.text
    days = {str(value)[:10] for value in node.metadata.values()}
    if node.at:
        # The cell's time zone may put it on the day before or after.
        day = node.at.toordinal()
        near = range(max(day - 1, 1), min(day + 1, date.max.toordinal()) + 1)
        days.update(date.fromordinal(number).isoformat() for number in near)
    text = _DATE_CELL.sub(lambda cell: "." if cell[1] in days else cell[0], node.text)
    for value in node.metadata.values():
        if isinstance(value, str) and len(value) <= 20 and any(names.BUILT_IN["date"](value)):
            text = text.replace(f": {value}.", ".")
    return text


def declarations_of(node: Node, rules: Rules) -> Declarations | None:
    """None where a cheap test shows that there are none."""
    subjects = names_of(node)
    may_hold_finds = bool(rules.patterns) or names.may_hold_finds(node.text)
    if not (subjects or node.names or may_hold_finds):
        return None
    found = Declarations(subjects)
    for name in node.names:
        if name.role in ("anchor", "term"):
            if (subject := _subject_given(name)) and can_be_name(key := key_of(subject)):
                found.subjects.setdefault(key, subject)
            continue
        key = found.mention(name.text, name.kind, is_phrase=True)
        if name.role == "alias" and key:
            found.subjects.setdefault(key, name.text)
            found.alias(
                key, key_of(without_parenthesis((node.title or "").split(TITLE_SEPARATOR)[0]))
            )
    if may_hold_finds and node.kind != ASIDE:
        _add_finds(found, node, rules)
    return found


def _subject_given(name: Name) -> str:
    """An entry is about its term, and a numbered one is what "clause 8" means."""
    if name.role == "term":
        return name.text
    number = name.text.removeprefix(NUMBERED)
    return f"{CLAUSE}{number}" if number != name.text and number[0].isdigit() else ""


def _add_finds(found: Declarations, node: Node, rules: Rules) -> None:
    for kind, find in rules.finders.items():
        for spelling in find(_text_for(kind, node)):
            found.mention(spelling, kind)
    if "code" in rules.built_in:
        _add_code(found, node.text)
    if "capitals" in rules.built_in:
        for spelling in marked_without_capitals(node.text):
            found.mention(spelling, is_phrase=True)
    for acronym in names.acronyms_in_plural(node.text) if "acronym" in rules.built_in else ():
        found.alias(key_of(f"{acronym}s"), key_of(acronym))
    for rule, define in (("acronym", names.acronyms), ("alias", names.other_names)):
        for alias, spelling in define(node.text) if rule in rules.built_in else ():
            found.alias(found.mention(alias), found.mention(spelling, is_phrase=True))


def _add_code(found: Declarations, text: str) -> None:
    for spelling in names.identifiers(text):
        found.mention(spelling)
    for spelling in names.in_code(text):
        if can_be_name(key := key_of(spelling)):
            found.likely.setdefault(key, spelling)


def declaring_otherwise(nodes: Mapping[int, Node], old: Rules, new: Rules) -> list[int]:
    """The passages in which other rules may find other names. Only changed finders are run."""
    switched = old.built_in ^ new.built_in
    if switched - names.BUILT_IN.keys():
        return list(nodes)
    changed = switched | {kind for kind, _ in old.patterns.items() ^ new.patterns.items()}
    finders = [
        (k, rules.finders[k]) for rules in (old, new) for k in changed & rules.finders.keys()
    ]
    return [
        slot
        for slot, node in (nodes.items() if finders else ())
        if any(any(find(_text_for(kind, node))) for kind, find in finders)
    ]


def _text_for(kind: str, node: Node) -> str:
    return text_for_names(node) if kind == "date" else node.text
