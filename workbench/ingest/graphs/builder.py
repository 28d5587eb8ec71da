"""Any tool's nodes, edges and groups as a batch."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from workbench.encoders.embedder import unpack
from workbench.graph import ids
from workbench.graph.records import Synapse
from workbench.ingest.batch import Batch
from workbench.ingest.file import File
from workbench.ingest.graphs import synapses
from workbench.ingest.graphs.attributes import hyperedge_of, node_of, synapse_of
from workbench.ingest.graphs.tally import Tally
from workbench.ingest.graphs.values import number_of, present, text_of

Attributes = Mapping[Any, Any]

# A graph with no hyperedges of its own holds each as a marked vertex, joined to the members.
HYPEREDGE_MARK = "is_hyperedge"


class GraphBuilder:
    """Edges and groups name their nodes by `key`, and may come before them.

    With `keep_parallel`, edges of one kind between the same nodes stay apart and do not add up.
    """

    def __init__(self, file: File | None = None, *, keep_parallel: bool = False) -> None:
        self.tally = Tally()
        self._file = file
        self._keep_parallel = keep_parallel
        self._batch = Batch()
        self._ids: dict[Hashable, str] = {}
        self._uses: Counter[Hashable] = Counter()
        self._turns: set[str] = set()
        self._vectors: dict[str, dict[str, Any]] = {}
        self._edges: list[tuple[Hashable, Hashable, dict[str, Any], bool]] = []
        self._groups: list[tuple[list[Hashable], dict[str, Any]]] = []
        self._hubs: dict[Hashable, list[Hashable]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._ids or key in self._hubs

    def node(self, key: Hashable, attributes: Attributes, *, name: object = None) -> None:
        """Its id is `name`, or else `key`."""
        wanted, values = text_of(key if name is None else name), present(attributes)
        if values.get("name") == wanted:
            del values["name"]
        if values.pop(HYPEREDGE_MARK, None) is True:
            self._groups.append((self._hubs.setdefault(key, []), values | {"id": wanted}))
        elif ids.entity_key(wanted) is not None:
            self._ids[key] = wanted
            self.tally.add("Extracted entities left out, to be found again in their passages")
        else:
            self._add_node(key, wanted, values)

    def edge(self, a: Hashable, b: Hashable, attributes: Attributes, *, directed: bool) -> None:
        self._edges.append((a, b, present(attributes), directed))

    def group(self, keys: Iterable[Hashable], attributes: Attributes) -> None:
        self._groups.append((list(keys), present(attributes)))

    def batch(self) -> Batch:
        given = filter(None, (self._synapse(*edge) for edge in self._edges))
        self._batch.synapses = synapses.settled(list(given), self.tally, self._keep_parallel)
        for keys, attributes in self._groups:
            self._add_hyperedge(keys, attributes)
        if len({unpack(packed).shape[1] for _, packed in self._batch.vectors.values()}) > 1:
            self._move_vectors_to_metadata()
        self._batch.notes = self.tally.notes()
        return self._batch

    def _add_node(self, key: Hashable, name: str, attributes: dict[str, Any]) -> None:
        is_reserved = name.startswith(ids.PREFIX) and not ids.is_of_passage(name)
        node_id = self._unused(f"_{name}" if is_reserved or not name.strip() else name)
        if node_id != name:
            self.tally.add("Nodes given another id, as theirs is taken, blank or reserved", node_id)
        self._ids.setdefault(key, node_id)
        given_vector = {k: v for k, v in attributes.items() if k.strip().lower() == "vector"}
        node, vector, misfits = node_of(node_id, name, attributes)
        for misfit in misfits:
            self.tally.add(f"Values of {misfit!r} that fit no field, kept as metadata", node_id)
        if self._file and not node.source and not node.is_bare:
            node = replace(node, source=self._file.source(f"node {len(self._batch.nodes) + 1}"))
        if node.speaker or node.thread:
            self._turns.add(node_id)
        if vector:
            self._vectors[node_id] = given_vector
        self._batch.add(node, vector)

    def _unused(self, name: str, within: Hashable = None) -> str:
        free = name
        while self._uses[within, free]:
            self._uses[within, name] += 1
            number = self._uses[within, name]
            is_generated = ids.is_of_passage(name)
            free = ids.generated("note", name, number) if is_generated else f"{name} ({number})"
        self._uses[within, free] = 1
        return free

    def _synapse(
        self, a: Hashable, b: Hashable, attributes: dict[str, Any], directed: bool
    ) -> Synapse | None:
        if a in self._hubs or b in self._hubs:
            hub, member = (a, b) if a in self._hubs else (b, a)
            self._hubs[hub].append(member)
        elif missing := [key for key in (a, b) if key not in self._ids]:
            self.tally.add("Edges left out because an end is no node", missing[0])
        elif (source := self._ids[a]) == (target := self._ids[b]):
            self.tally.add("Edges from a node to itself left out", source)
        elif not self._is_derived([source, target], text_of(attributes.get("id"))):
            if text_of(attributes.get("id")).startswith(ids.PREFIX):
                del attributes["id"]
            if number_of(weight := attributes.get("weight", 1)) is None:
                self.tally.add("Weights that are no number, taken as 1", weight)
            return synapse_of(source, target, attributes, directed)
        return None

    def _add_hyperedge(self, keys: list[Hashable], attributes: dict[str, Any]) -> None:
        for key in keys:
            if key not in self._ids:
                self.tally.add("Hyperedge members left out because they are no node", key)
        members = sorted({self._ids[key] for key in keys if key in self._ids})
        edge = hyperedge_of(tuple(members), attributes)
        if len(members) < 2:
            self.tally.add("Hyperedges with under two members left out", edge.label or edge.id)
        elif not self._is_derived(members, edge.id):
            # The store holds one hyperedge for each set of members and label.
            label = self._unused(edge.label, within=edge.members)
            is_free = not edge.id.startswith(ids.PREFIX) and not self._uses["hyperedge", edge.id]
            self._uses["hyperedge", edge.id] = 1
            edge_id = edge.id if is_free else ids.generated("group", label, edge.members)
            self._batch.hyperedges.append(replace(edge, id=edge_id, label=label))

    def _is_derived(self, node_ids: list[str], record_id: str) -> bool:
        """Whether another memory's edge or group will follow from the passages here too."""
        if record_id.startswith((f"{ids.PREFIX}next_turn:", f"{ids.PREFIX}thread:")):
            return self._turns.issuperset(node_ids)
        return any(ids.entity_key(node_id) is not None for node_id in node_ids)

    def _move_vectors_to_metadata(self) -> None:
        self._batch.vectors = {}
        for node in self._batch.nodes:
            if node.id in self._vectors:
                node.metadata.update(self._vectors[node.id])
                self.tally.add("Vectors of differing lengths, kept as metadata", node.id)
