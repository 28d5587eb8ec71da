"""Seeing and correcting the entities."""

from collections.abc import Iterator

import polars as pl

from workbench.index import entity_tables
from workbench.ingest.entity_rules import RuleEditor, add_pattern, remove_pattern
from workbench.methods.parts import Parts
from workbench.store.interrupts import contextmanager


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
        """Make the aliases count as `name`, in all passages now and later. Returns its id.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("The kiln was lit by Bob.", id="bob")
        >>> _ = memory.add("The keys are with Robert Ash.", id="keys")
        >>> memory.merge("Robert Ash", "Bob")
        'wb:entity:robert ash'
        >>> memory.spread("bob").ids
        ['bob', 'keys']
        """
        with self._editing_rules() as rules:
            return rules.merge(name, aliases)

    def unmerge(self, name: str) -> None:
        """Split an alias from its entity, or all aliases from this one. Acronyms split too.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("The kiln was lit by Bob.", id="bob")
        >>> _ = memory.add("The keys are with Robert Ash.", id="keys")
        >>> _ = memory.merge("Robert Ash", "Bob")
        >>> memory.unmerge("Bob")
        >>> memory.spread("bob").ids
        ['bob']
        """
        with self._editing_rules() as rules:
            rules.unmerge(name)

    def ignore_entity(self, name: str) -> None:
        """Let a name link nothing. Search still finds its words.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("Mara leads Project Heron.", id="mara")
        >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
        >>> memory.ignore_entity("Project Heron")
        >>> memory.spread("mara").ids
        ['mara']
        """
        with self._editing_rules() as rules:
            rules.ignore(name)

    def restore_entity(self, name: str) -> None:
        """Undo `ignore_entity`.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("Mara leads Project Heron.", id="mara")
        >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
        >>> memory.ignore_entity("Project Heron")
        >>> memory.restore_entity("Project Heron")
        >>> memory.spread("mara").ids
        ['mara', 'heron']
        """
        with self._editing_rules() as rules:
            rules.restore(name)

    def add_entity_rule(self, name: str, pattern: str | None = None) -> None:
        """Make each match of an RE2 pattern, or its first group, an entity of the type `name`.

        Without a pattern, this switches a built-in rule on again.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("Shelve batch 12 by the door.")
        >>> memory.add_entity_rule("batch", "batch [0-9]+")
        >>> memory.entities["name"].to_list()
        ['batch 12']
        """
        with self._store.write() as writer:
            add_pattern(writer, name, pattern)

    def remove_entity_rule(self, name: str) -> None:
        """Remove a rule of your own, or switch off a built-in one.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.add_entity_rule("batch", "batch [0-9]+")
        >>> memory.remove_entity_rule("batch")
        >>> "batch" in memory.entity_rules["name"]
        False
        """
        with self._store.write() as writer:
            remove_pattern(writer, name)

    @contextmanager
    def _editing_rules(self) -> Iterator[RuleEditor]:
        with self._index.current() as index, self._store.write() as writer:
            yield RuleEditor(writer, index)
