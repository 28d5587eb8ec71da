"""Any tool's nodes, edges and groups as a batch; and the graphs of igraph and networkx."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from workbench.encoders.embedder import unpack
from workbench.formats.batch import Batch, Tally, span_of
from workbench.formats.file import File
from workbench.formats.graphs.attributes import (
    hyperedge_of,
    node_of,
    number_of,
    present,
    synapse_of,
    text_of,
)
from workbench.formats.records import is_missing
from workbench.graph import ids
from workbench.graph.records import (
    CONTRADICTION,
    SUPERSEDES,
    Hyperedge,
    Synapse,
    is_bare,
    synapse_id,
)

_Attributes = Mapping[Any, Any]

# A graph with no hyperedges of its own holds each as a marked vertex, joined to the members.
HYPEREDGE_MARK = "is_hyperedge"


# Edges as the store holds them: one for each pair and kind, with a weight from 0 to 1.


def _settled(given: list[Synapse], tally: Tally, keep_parallel: bool) -> list[Synapse]:
    bundles = _bundles(given)
    if keep_parallel:
        bundles = [part for bundle in bundles for part in _numbered(bundle, tally)]
    is_scaled = any(not 0 <= synapse.weight <= 1 for synapse in given)
    # Dividing before adding keeps a sum of huge weights finite.
    unit = max([1.0, *(abs(synapse.weight) for synapse in given)])
    sums = [sum(abs(synapse.weight) / unit for synapse in bundle) for bundle in bundles]
    largest = max([1.0, *sums]) if is_scaled else 1.0
    if is_scaled:
        is_signed = any(synapse.weight < 0 for synapse in given)
        tally.remark(
            f"Weights lie outside 0 to 1, so all were divided by {unit * largest:g}"
            f"{' and lost their sign' if is_signed else ''}. The metadata has each 'given_weight'."
        )
    tally.add("Parallel edges added to another of their kind", count=len(given) - len(bundles))
    return [
        _folded(bundle, min(1.0, total / largest), is_scaled)
        for bundle, total in zip(bundles, sums, strict=True)
    ]


def _bundles(given: list[Synapse]) -> list[list[Synapse]]:
    """Two directed edges may run opposite ways, but not beside an undirected one."""
    both_ways = {(s.kind, *sorted((s.source, s.target))) for s in given if not s.directed}
    bundles: dict[tuple[str, ...], list[Synapse]] = {}
    for synapse in given:
        pair = (synapse.kind, *sorted((synapse.source, synapse.target)))
        key = pair if pair in both_ways else (synapse.kind, synapse.source, synapse.target)
        bundles.setdefault(key, []).append(synapse)
    return list(bundles.values())


def _numbered(bundle: list[Synapse], tally: Tally) -> Iterator[list[Synapse]]:
    # Under another name these two kinds would conduct like any other.
    if bundle[0].kind in (CONTRADICTION, SUPERSEDES):
        yield bundle
        return
    yield bundle[:1]
    for number, synapse in enumerate(bundle[1:], 2):
        kind = f"{synapse.kind} #{number}"
        tally.add("Repeated synapses kept under a numbered kind", kind)
        yield [replace(synapse, kind=kind)]


def _folded(bundle: list[Synapse], weight: float, is_scaled: bool) -> Synapse:
    first, *others = (
        s.metadata | {"given_weight": s.weight} if is_scaled else s.metadata for s in bundle
    )
    synapse, directed = bundle[0], all(s.directed for s in bundle)
    return replace(
        synapse,
        id=synapse_id(synapse.kind, synapse.source, synapse.target, directed),
        weight=weight,
        learned_weight=max(s.learned_weight for s in bundle),
        directed=directed,
        metadata=first | {"parallel": others} if any(others) else first,
        **span_of(bundle),
    )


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

    def node(self, key: Hashable, attributes: _Attributes, *, name: object = None) -> None:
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

    def set_archived(self, key: Hashable, is_archived: bool) -> None:
        if (node_id := self._ids.get(key)) and ids.entity_key(node_id) is None:
            self._batch.archived[node_id] = is_archived

    def edge(self, a: Hashable, b: Hashable, attributes: _Attributes, *, directed: bool) -> None:
        self._edges.append((a, b, present(attributes), directed))

    def group(self, keys: Iterable[Hashable], attributes: _Attributes) -> None:
        self._groups.append((list(keys), present(attributes)))

    def batch(self) -> Batch:
        given = filter(None, (self._synapse(*edge) for edge in self._edges))
        self._batch.synapses = _settled(list(given), self.tally, self._keep_parallel)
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
        if self._file and not node.source and not is_bare(node):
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


# Graphs of igraph and of networkx. Neither library is imported.


def read_igraph(graph: Any) -> Batch:
    builder = GraphBuilder()
    vertices = [vertex.attributes() for vertex in graph.vs]
    names = take_names(vertices, builder) or [str(number) for number in range(len(vertices))]
    groups = graph["hyperedges"] if "hyperedges" in graph.attributes() else None
    is_of_a_memory = isinstance(groups, list) and all(isinstance(g, Hyperedge) for g in groups)
    for name, attributes in zip(names, vertices, strict=True):
        if is_of_a_memory:
            attributes.pop("label", None)
        builder.node(name, attributes)
    for edge in graph.es:
        ends = names[edge.source], names[edge.target]
        builder.edge(*ends, edge.attributes(), directed=graph.is_directed())
    for group in groups if groups and is_of_a_memory else ():
        left_out = dict.fromkeys(("members", "file", "created", "updated"))
        builder.group(group.members, asdict(group) | left_out)
    return builder.batch()


def read_networkx(graph: Any) -> Batch:
    builder = GraphBuilder()
    for key, attributes in graph.nodes(data=True):
        builder.node(key, attributes)
    for a, b, attributes in graph.edges(data=True):
        builder.edge(a, b, attributes, directed=graph.is_directed())
    return builder.batch()


def take_names(vertices: list[dict[str, Any]], builder: GraphBuilder) -> list[str] | None:
    """Remove and return the names of numbered vertices, if each has one of its own."""
    names = ["" if is_missing(v.get("name")) else text_of(v["name"]) for v in vertices]
    different = set(filter(str.strip, names))
    if len(different) == len(names):
        for vertex in vertices:
            del vertex["name"]
        return names
    if different:
        builder.tally.remark(
            "Names repeat or are missing, so they are titles, and ids are numbers."
        )
    return None
