"""The names that a passage gives by itself, whatever other passages there are."""

from dataclasses import dataclass, field
from typing import Any

from workbench.graph.records import Node
from workbench.index.rules import Rules
from workbench.index.subjects import names_of
from workbench.text import names
from workbench.text.names import TITLE_SEPARATOR, marked_without_capitals, without_parenthesis
from workbench.text.words import is_unspaced, key_of


@dataclass(slots=True)
class Declarations:
    """All by key.

    `subjects` and `certain` give spellings: of what the passage is about, and of the mentions that
    need no further evidence. `phrases` are worth looking for elsewhere, in any letter case.
    `aliases` pairs an alias with its name.
    """

    subjects: dict[str, str]
    certain: dict[str, str] = field(default_factory=dict)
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

    def condensed(self) -> list[Any]:
        sets = [list(self.phrases), list(self.types), list(self.aliases)]
        return [self.subjects, self.certain, *sets]

    @classmethod
    def expanded(cls, values: list[Any]) -> "Declarations":
        subjects, certain, phrases, types, aliases = values
        return cls(
            subjects, certain, set(map(tuple, types)), set(phrases), set(map(tuple, aliases))
        )


def declarations_of(node: Node, rules: Rules) -> Declarations:
    found = Declarations(names_of(node))
    for name in node.names:
        key = found.mention(name.text, name.kind, is_phrase=True)
        if name.role == "alias" and key:
            found.subjects.setdefault(key, name.text)
            found.alias(
                key, key_of(without_parenthesis((node.title or "").split(TITLE_SEPARATOR)[0]))
            )
    for kind, find in rules.finders.items():
        for spelling in find(node.text):
            found.mention(spelling, kind)
    if "capitals" in rules.built_in:
        for spelling in marked_without_capitals(node.text):
            found.mention(spelling, is_phrase=True)
    for acronym in names.acronyms_in_plural(node.text) if "acronym" in rules.built_in else ():
        found.alias(key_of(f"{acronym}s"), key_of(acronym))
    for rule, define in (("acronym", names.acronyms), ("alias", names.other_names)):
        for alias, spelling in define(node.text) if rule in rules.built_in else ():
            found.alias(found.mention(alias), found.mention(spelling, is_phrase=True))
    return found
