"""A workspace's entity rules, ready for use."""

from collections.abc import Iterable

from workbench.graph.records import EntityRule
from workbench.text import patterns
from workbench.text.words import key_of, major_terms

BUILT_IN = {
    "capitals": "Runs of capitalised words",
    "acronym": "Words followed by their initials in brackets",
    "alias": "A name followed by 'also known as' and another",
    "email": "E-mail addresses",
    "url": "Web addresses",
    "date": "Dates with a named month, or in ISO 8601",
    "ticket": "Ids such as ABC-123",
}


class Rules:
    def __init__(self, records: Iterable[EntityRule] = ()) -> None:
        self.records = sorted(records, key=lambda rule: (rule.kind, rule.name))

        def of(kind: str) -> list[EntityRule]:
            return [rule for rule in self.records if rule.kind == kind]

        self.merged = {key_of(rule.name): key_of(rule.value) for rule in of("merge")}
        self.spellings = {key_of(n): n for rule in of("merge") for n in (rule.name, rule.value)}
        self.apart = {key_of(rule.name) for rule in of("apart")}
        self.ignored = {key_of(rule.name) for rule in of("ignore")}
        self.ignored_terms = {term for key in self.ignored for term in major_terms(key)}
        self.built_in = BUILT_IN.keys() - {rule.name for rule in of("off")}
        self.finders = {n: find for n, find in patterns.BUILT_IN.items() if n in self.built_in}
        self.finders |= {rule.name: patterns.finder_for(rule.value) for rule in of("pattern")}
