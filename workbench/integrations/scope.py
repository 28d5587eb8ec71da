"""The part of a memory that one client may see."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError, UnknownIdError
from workbench.graph import ids
from workbench.graph.records import Node
from workbench.graph.where import FIELDS, OneOf, Where
from workbench.index import whole_graph
from workbench.index.index import Index
from workbench.text.words import key_of

# The keys of a filter that are not those of metadata.
_OWN_KEYS = (*FIELDS, "source", "since", "before")


class Scope:
    """The nodes whose metadata has these values. With none, it is the whole memory."""

    def __init__(self, values: Mapping[str, Any] | None) -> None:
        self.values = checks.json_object("scope", values)
        if values is not None and not self.values:
            raise InvalidInputError("The scope is empty. Give one such as {'user': 'ana'}.")
        for key, value in self.values.items():
            if key in (*_OWN_KEYS, "at", "metadata") or key.startswith("metadata."):
                raise InvalidInputError(
                    f"A scope takes plain keys of your own metadata, such as 'user'; got {key!r}."
                )
            if not isinstance(value, str | int) or value == "":
                raise InvalidInputError(
                    f"A scope takes one text or whole number for {key!r}; got {value!r:.200}."
                )
        self.holds = Where({"metadata": self.values})

    def node(self, index: Index, node_id: str) -> Node:
        """A stored node. One outside the scope is as unknown as one that does not exist."""
        slot = index.slots.get(checks.label("id", node_id))
        if slot is None or not self.holds(index.nodes[slot]):
            raise UnknownIdError(f"There is no passage {node_id!r}. recall gives the ids.")
        return index.nodes[slot]

    def require_kept(self, metadata: Mapping[str, Any]) -> None:
        for key, value in self.values.items():
            if metadata.get(key, value) != value:
                raise InvalidInputError(
                    f"This server keeps {key!r} at {value!r}. Leave that key out of metadata."
                )

    def narrowed(self, index: Index, where: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
        """One dict for both, which the index can answer without reading the nodes."""
        if not self.values:
            return where or None
        wanted = {key: [value] for key, value in self.values.items()}
        for test in Where(where or {}).tests:
            if isinstance(test, OneOf) and test.in_metadata:
                known = wanted.get(test.key, test.options)
                wanted[test.key] = [option for option in known if option in test.options]
        # The warning about a key that nobody has would suggest the keys of other users.
        for key in [key for key in wanted if key not in index.metadata_keys]:
            if None not in wanted.pop(key):
                return {"id": []}
        own = {key: value for key, value in (where or {}).items() if key in _OWN_KEYS}
        return own | {f"metadata.{key}": options for key, options in wanted.items()}

    def anchors(self, index: Index, focus: str) -> list[str]:
        """What a focus stands for, had the memory held nothing but the scope."""
        if not self.values:
            return [focus]
        for anchors in self._readings(index, focus):
            if anchors:
                return anchors
        raise UnknownIdError(f"The focus {focus!r} is no passage, group or known name.")

    def _readings(self, index: Index, focus: str) -> Iterator[list[str]]:
        def inside(node_ids: Iterable[str]) -> list[str]:
            return [i for i in node_ids if i in index.slots and self.holds(index.node(i))]

        yield inside([focus])
        if entity := index.entities.get(ids.entity_key(focus) or key_of(focus)):
            yield inside(index.ids_of(entity.about))
            if any(self.holds(index.nodes[slot]) for slot in entity.mentions):
                yield [ids.entity_id(entity.key)]
        if focus in index.threads:
            yield inside(index.ids_of(index.threads.members(focus)))
        for edge in whole_graph.all_hyperedges(index):
            if focus in (edge.id, edge.label):
                yield inside(edge.members)
