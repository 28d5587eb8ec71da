"""Seeing and correcting the entities."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from workbench.index import entity_tables
from workbench.ingest.entity_rules import RuleEditor, add_pattern, remove_pattern
from workbench.methods.parts import Parts


class EntityMethods(Parts):
    @property
    def entities(self) -> pl.DataFrame:
        """Each entity with its types, its aliases and its count of passages, commonest first."""
        with self._index.current() as index:
            return entity_tables.entity_frame(index)

    @property
    def entity_rules(self) -> pl.DataFrame:
        """The rules in force: built-in ones, patterns, merges and ignored names."""
        with self._index.current() as index:
            return entity_tables.rule_frame(index)

    def merge(self, name: str, *aliases: str) -> str:
        """Make the aliases count as `name`, in all passages now and later. Returns its id."""
        with self._editing_rules() as rules:
            return rules.merge(name, aliases)

    def unmerge(self, name: str) -> None:
        """Split an alias from its entity, or all aliases from this one. Acronyms split too."""
        with self._editing_rules() as rules:
            rules.unmerge(name)

    def ignore_entity(self, name: str) -> None:
        """Let a name link nothing. Search still finds its words."""
        with self._editing_rules() as rules:
            rules.ignore(name)

    def restore_entity(self, name: str) -> None:
        """Undo `ignore_entity`."""
        with self._editing_rules() as rules:
            rules.restore(name)

    def add_entity_rule(self, name: str, pattern: str | None = None) -> None:
        """Make each match of an RE2 pattern, or its first group, an entity of the type `name`.

        Without a pattern, this switches a built-in rule on again.
        """
        with self._store.write() as writer:
            add_pattern(writer, name, pattern)

    def remove_entity_rule(self, name: str) -> None:
        """Remove a rule of your own, or switch off a built-in one."""
        with self._store.write() as writer:
            remove_pattern(writer, name)

    @contextmanager
    def _editing_rules(self) -> Iterator[RuleEditor]:
        with self._index.current() as index, self._store.write() as writer:
            yield RuleEditor(writer, index)
