"""Writing a user's decisions about entities. Each can be taken back."""

from collections.abc import Iterable
from dataclasses import dataclass

from workbench import checks
from workbench.errors import InvalidInputError, UnknownIdError
from workbench.graph import ids
from workbench.graph.provenance import Version
from workbench.graph.records import EntityRule, Node
from workbench.index.index import Index
from workbench.index.own_names import BUILT_IN
from workbench.store.tables import ENTITY_RULES, NODES
from workbench.store.transactions import Writer
from workbench.text.names import finder_for
from workbench.text.words import count_terms, is_unspaced, key_of

_NODES_AT_ONCE = 500


@dataclass(frozen=True)
class RuleEditor:
    writer: Writer
    index: Index

    def merge(self, name: object, aliases: Iterable[object]) -> str:
        kept, others = self._spelling(name), list(map(self._spelling, aliases))
        others = [alias for alias in others if key_of(alias) != key_of(kept)]
        if not others:
            raise InvalidInputError(
                "Give two or more different names, such as merge('Sherlock Holmes', 'Mr. Holmes')."
            )
        self._require_any([kept, *others])
        rules = self.index.entities.rules
        # Each alias points straight at a name, so that taking one back leaves the others.
        if (key := rules.merged.get(key_of(kept))) and key not in map(key_of, others):
            kept = rules.spellings[key]
        keys = set(map(key_of, others))
        others += [rules.spellings[alias] for alias, key in rules.merged.items() if key in keys]
        _remove(self.writer, "merge", kept)
        for alias in others:
            if key_of(alias) != key_of(kept):
                _put(self.writer, "merge", alias, kept)
        return ids.entity_id(key_of(kept))

    def unmerge(self, name: object) -> None:
        spelling, entities = self._spelling(name), self.index.entities
        key, rules = key_of(spelling), entities.rules
        entity = entities.get(key)
        aliases = {a: rules.spellings[a] for a, kept in rules.merged.items() if key in (a, kept)}
        if entities.resolved(key) != key:
            aliases[key] = spelling
        elif entity:
            aliases = {alias.key: alias.label for alias in entity.aliases} | aliases
        if not aliases:
            raise UnknownIdError(
                f"{spelling!r} is merged with nothing. memory.entities lists aliases."
            )
        for alias in aliases.values():
            _remove(self.writer, "merge", alias)
            if entities.is_defined_as_alias(key_of(alias)):
                _put(self.writer, "apart", alias)

    def ignore(self, name: object) -> None:
        spelling = self._spelling(name)
        self._require_any([spelling])
        _put(self.writer, "ignore", spelling)

    def restore(self, name: object) -> None:
        spelling, entities = self._spelling(name), self.index.entities
        key = entities.resolved(key_of(spelling))
        ignored = [k for k in entities.rules.ignored if entities.resolved(k) == key]
        if not ignored:
            raise UnknownIdError(f"{spelling!r} is not ignored. memory.entity_rules lists what is.")
        for other in ignored:
            _remove(self.writer, "ignore", other)

    def _spelling(self, given: object) -> str:
        """From a name, an entity's id, or the id of a node that has a title."""
        name = checks.label("A name", given).strip()
        if (key := ids.entity_key(name)) is not None:
            entity = self.index.entity(name)
            name = entity.label if entity and key_of(entity.label) == key else key
        elif name in self.index.slots and not self.index.entities.is_mentioned(key_of(name)):
            name = self.index.node(name).title or name
        if not key_of(name):
            raise InvalidInputError(f"{name!r} has no letter or digit, so it is no entity's name.")
        return name

    def _require_any(self, names: list[str]) -> None:
        """Catches a misspelling. An empty memory takes any rule, for what is still to come."""
        index, keys = self.index, list(map(key_of, names))
        if index.nodes and not any(
            index.entities.is_mentioned(key) or index.terms.holding_all(count_terms(key))
            for key in keys
        ):
            close = checks.suggestion(names[0], (entity.label for entity in index.entities.all()))
            raise UnknownIdError(
                f"No passage holds {' or '.join(map(repr, names))}.{close} "
                "memory.entities lists the names."
            )


def add_pattern(writer: Writer, name: object, pattern: object) -> None:
    kind = checks.label("name", name).strip()
    if pattern is None and kind in BUILT_IN:
        _remove(writer, "off", kind)
        _remove(writer, "pattern", kind)
        return
    if pattern is None:
        raise InvalidInputError(
            f"Give a pattern for {kind!r}, or name a built-in rule: {', '.join(BUILT_IN)}."
        )
    expression = checks.label("pattern", pattern)
    finder_for(expression)
    _put(writer, "pattern", kind, expression)


def remove_pattern(writer: Writer, name: object) -> None:
    kind = checks.label("name", name).strip()
    if _remove(writer, "pattern", kind):
        return
    if kind not in BUILT_IN:
        raise UnknownIdError(f"There is no rule {kind!r}. memory.entity_rules lists them.")
    _put(writer, "off", kind)


def drop_orphaned_rules(
    writer: Writer, forgotten: Iterable[Node], versions: Iterable[Version]
) -> None:
    """A rule must not keep a name on disk that only forgotten passages held."""
    rules, keys = _rules_on_names(writer), names_in_rules(writer)
    gone = {key for node in (forgotten if keys else ()) for key in held_by(node, keys)}
    # These keys may be from a release that folded fewer letters, and cut words elsewhere.
    ruled = {key_of(key).replace(" ", "") for version in versions for key in version.ruled}
    gone.update(key for key in keys if key.replace(" ", "") in ruled)
    after = 0
    while gone and (page := writer.select(NODES, after=after, first=_NODES_AT_ONCE)):
        after = max(page)
        for node in page.values():
            gone -= held_by(node, gone)
    heirs: dict[str, str] = {}
    for rule in sorted(rules, key=lambda rule: rule.name):
        if gone.isdisjoint(map(key_of, (rule.name, rule.value))):
            continue
        writer.delete(ENTITY_RULES, rule.id)
        # The aliases of a forgotten name stay together, under the first of them.
        if key_of(rule.name) not in gone and heirs.setdefault(rule.value, rule.name) != rule.name:
            _put(writer, "merge", rule.name, heirs[rule.value])


def names_in_rules(writer: Writer) -> set[str]:
    rules = _rules_on_names(writer)
    return {key_of(name) for rule in rules for name in (rule.name, rule.value) if name}


def _rules_on_names(writer: Writer) -> list[EntityRule]:
    return [r for r in writer.select(ENTITY_RULES).values() if r.kind not in ("pattern", "off")]


def held_by(node: Node, keys: set[str]) -> set[str]:
    text = " ".join([node.heading, node.text, *(name.text for name in node.names)])
    if text.isascii():
        lower = text.lower()
        keys = {key for key in keys if key.partition(" ")[0] in lower}
    words = f" {key_of(text)} " if keys else ""
    return {key for key in keys if f" {key} " in words or (is_unspaced(key) and key in words)}


def _name_key(kind: str, name: str) -> str:
    return name if kind in ("pattern", "off") else key_of(name)


def _put(writer: Writer, kind: str, name: str, value: str = "") -> None:
    rule_id = ids.generated("rule", kind, _name_key(kind, name))
    _remove(writer, kind, name, but=rule_id)
    writer.put(ENTITY_RULES, EntityRule(id=rule_id, kind=kind, name=name, value=value))


def _remove(writer: Writer, kind: str, name: str, *, but: str | None = None) -> bool:
    """By name, as a stored id may have been made from an earlier release's key."""
    wanted = _name_key(kind, name)
    rules = (rule for rule in writer.select(ENTITY_RULES).values() if rule.kind == kind)
    found = [rule.id for rule in rules if rule.id != but and _name_key(kind, rule.name) == wanted]
    for rule_id in found:
        writer.delete(ENTITY_RULES, rule_id)
    return bool(found)
