"""Reading and writing the datasets of the Synapse Context Engine."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch
from workbench.formats.file import File, document_of
from workbench.formats.graphs.attributes import number_of, text_of
from workbench.formats.graphs.builder import GraphBuilder
from workbench.formats.graphs.sqlite_files import Tables
from workbench.graph import ids
from workbench.graph.frames import batches
from workbench.graph.records import Hyperedge, Node, Record, Synapse
from workbench.index import weights, whole_graph
from workbench.index.index import Index

_Json = dict[str, Any]

# Where a record's metadata keeps SCE's other keys, and where our export keeps our other fields.
_SCE_KEYS = "sce"
_MESSAGE_KEYS = "sce_message"
_OWN_FIELDS = "workbench"
_ARCHIVED = "isArchived"

_IMPORTED = ("id", "name", "graph", "chatHistory", "created", "lastActive", "storageType")
_GRAPH_PARTS = ("nodes", "synapses", "hyperedges")
# A node's other keys describe it, as `category` does, and are there for filters.
_STATE = frozenset(
    """
    id type created lastAccessed activation salience heat isNew isArchived origin pulseIndex
    previousEnergy energyHistory x y z vx vy vz fx fy fz index
    """.split()
)
_WITHOUT_EFFECT = ("embedding", "activationThreshold", "connectTo")

# The first of each is the default.
_NODE_TYPES = "concept entity event constraint preference goal".split()
_SYNAPSE_TYPES = (
    "association contradiction inference causal compositional temporal preference".split()
)
_HYPEREDGE_TYPES = "group context causal temporal cluster".split()
_NODE_FIELDS = "title source speaker thread at valid_until memory_type importance names".split()
_SYNAPSE_FIELDS = "id weight learned_weight directed at valid_until".split()

_to_json = json.JSONEncoder(ensure_ascii=False, default=datetime.isoformat).encode


# Reading: its JSON exports and its desktop database.


def is_sce_graph(graph: _Json) -> bool:
    nodes = graph.get("nodes")
    if "synapses" in graph or "hyperedges" in graph:
        has_synapses = isinstance(graph.get("synapses"), list)
        return isinstance(nodes, dict | list) or ("nodes" in graph and has_synapses)
    return isinstance(nodes, dict) and all(
        isinstance(node, dict) and node.keys() & {"label", "content"} for node in nodes.values()
    )


def read_sce(file: File, datasets: list[_Json]) -> Batch:
    # SCE adds parallel synapses up past 1, which one synapse could not hold.
    builder = GraphBuilder(file, keep_parallel=True)
    if len(datasets) > 1:
        builder.tally.remark("There are several datasets, so each id starts with its dataset's.")
    for number, dataset in enumerate(datasets, 1):
        prefix = f"{text_of(dataset.get('id') or number)}/" if len(datasets) > 1 else ""
        _Dataset(file, builder, prefix).add(dataset)
    return builder.batch()


def read_sce_database(file: File, tables: Tables) -> Batch:
    graphs = {row["dataset_id"]: row["graph_json"] for row in tables.rows("dataset_graphs")}
    datasets = [
        {
            "id": row["id"],
            "name": row.get("name"),
            "graph": json.loads(graphs.get(row["id"]) or "{}"),
            "chatHistory": json.loads(row.get("chat_history_json") or "[]"),
            "auditLogs": json.loads(row.get("audit_logs_json") or "[]"),
        }
        for row in tables.rows("datasets")
    ]
    return read_sce(file, datasets)


class _Dataset:
    def __init__(self, file: File, builder: GraphBuilder, prefix: str) -> None:
        self._file, self._builder, self._prefix = file, builder, prefix

    def add(self, dataset: _Json) -> None:
        graph = dataset["graph"]
        for key, node in self._items(graph, "nodes"):
            self._add_node(key if isinstance(key, str) else node.get("id", key), node)
        for _, synapse in self._items(graph, "synapses"):
            ends = self._key(synapse.pop("source", None)), self._key(synapse.pop("target", None))
            self._builder.edge(*ends, _synapse_fields(synapse), directed=False)
        for _, edge in self._items(graph, "hyperedges"):
            members = edge.pop("nodes", None)
            keys = map(self._key, members if isinstance(members, list) else [])
            self._builder.group(keys, _hyperedge_fields(edge))
        self._add_chat(dataset)
        left_out = [key for key, value in dataset.items() if value and key not in _IMPORTED]
        left_out += [key for key, value in graph.items() if value and key not in _GRAPH_PARTS]
        if left_out:
            self._builder.tally.remark(f"Not imported: {', '.join(map(text_of, left_out))}.")

    def _items(self, holder: _Json, part: str) -> Iterator[tuple[str | int, _Json]]:
        items = holder.get(part) or []
        if not isinstance(items, dict | list):
            raise InvalidInputError(
                f"{self._file.path} has {items!r:.40} where SCE has its {part}. Export it again."
            )
        for key, item in items.items() if isinstance(items, dict) else enumerate(items):
            if isinstance(item, dict):
                yield key, dict(item)
            else:
                self._builder.tally.add(f"Entries of {part} left out because they are no object")

    def _key(self, end: object) -> str:
        """SCE's view puts the node itself in place of its id."""
        return self._prefix + text_of(end.get("id") if isinstance(end, dict) else end)

    def _add_node(self, key: object, node: _Json) -> None:
        fields: _Json = {"text": _take_string(node, "content")}
        fields["title"] = _take_string(node, "label")
        if isinstance(own := node.get(_OWN_FIELDS), dict):
            # Our export makes up a label for a passage that has no title.
            fields |= own | {"title": fields["title"] if "title" in own else None}
        else:
            if node.get("id") == key:
                del node["id"]
            fields |= {"kind": node.get("type") or "concept", "metadata": self._metadata(node)}
            if milliseconds := number_of(node.get("created")):
                with suppress(InvalidInputError):
                    fields["at"] = checks.moment("created", milliseconds / 1000).isoformat()
        self._builder.node(self._key(key), fields)
        self._builder.set_archived(self._key(key), node.get(_ARCHIVED) is True)

    def _metadata(self, node: _Json) -> _Json:
        for key in filter(node.get, _WITHOUT_EFFECT):
            self._builder.tally.add(f"Values of {key!r} kept for export, with no effect here")
        described = node.keys() - _STATE - set(_WITHOUT_EFFECT)
        return {key: value for key, value in node.items() if key in described} | {_SCE_KEYS: node}

    def _add_chat(self, dataset: _Json) -> None:
        """Its timestamps have no date, so only the order of arrival tells the order of turns."""
        thread = text_of(dataset.get("name") or dataset.get("id") or self._file.path.stem)[:200]
        turn_id = document_of(self._file) + self._prefix
        for number, (_, message) in enumerate(self._items(dataset, "chatHistory"), 1):
            text, role = _take_string(message, "content"), _take_string(message, "role")
            if not text or not text.strip():
                self._builder.tally.add("Chat messages with no text left out", number)
                continue
            # With an id that follows from the turn before, those after an edit arrive again.
            turn_id = ids.generated("turn", turn_id, role, text)
            fields = {"text": text, "speaker": role, "thread": self._prefix + thread}
            source = self._file.source(f"message {number}")
            self._builder.node(
                turn_id, fields | {"source": source, "metadata": {_MESSAGE_KEYS: message}}
            )


def _synapse_fields(synapse: _Json) -> _Json:
    weight = synapse.pop("weight", None)
    if not isinstance(own := synapse.get(_OWN_FIELDS), dict):
        return {"weight": weight, "kind": synapse.get("type"), "metadata": {_SCE_KEYS: synapse}}
    # Our export gives SCE the sum of the two weights, which SCE may have changed since.
    total = sum(number_of(own.get(part)) or 0.0 for part in ("weight", "learned_weight"))
    return own if min(1.0, total) == weight else own | {"weight": weight, "learned_weight": None}


def _hyperedge_fields(edge: _Json) -> _Json:
    fields = {name: edge.pop(name, None) for name in ("id", "label", "weight")}
    fields["salience"] = edge.get("salience")
    if isinstance(own := edge.get(_OWN_FIELDS), dict):
        return own | fields
    return fields | {"kind": edge.get("type"), "metadata": {_SCE_KEYS: edge}}


def _take_string(record: _Json, key: str) -> str | None:
    value = record.pop(key, None)
    is_text = value is None or isinstance(value, str)
    return value if is_text else json.dumps(value, ensure_ascii=False)


# The graph as a dataset of the Synapse Context Engine.
#
# A record that came from SCE goes back with its own keys. Any other gets one of SCE's types, and
# carries the fields that SCE lacks under one key, from which they are read back.


def sce_pieces(index: Index, name: str) -> Iterator[str]:
    hyperedges, survey = whole_graph.all_hyperedges(index), _survey(index)
    messages = _messages(index, survey.turns, hyperedges)
    joining, idle = _entities(index, set(messages), survey.from_sce)
    left_out = {*messages, *idle}
    nodes = chain(whole_graph.stored_nodes(index, by_arrival=True), map(index.node, joining))
    synapses = whole_graph.all_synapses(index)
    groups = ((edge, [m for m in edge.members if m not in left_out]) for edge in hyperedges)

    head = {"id": text_of(name), "name": text_of(name), **survey.times}
    yield f'{_to_json(head)[:-1]}, "graph": {{"nodes": {{'
    yield from _members(((n.id, _node(n, index)) for n in nodes if n.id not in left_out), dict)
    yield '}, "synapses": ['
    yield from _members(_synapse(s) for s in synapses if left_out.isdisjoint((s.source, s.target)))
    yield '], "hyperedges": ['
    yield from _members(_hyperedge(edge, members) for edge, members in groups if len(members) > 1)
    yield ']}, "chatHistory": ['
    yield from _members(
        {**node.metadata[_MESSAGE_KEYS], "role": node.speaker, "content": node.text}
        for node in map(index.node, messages)
    )
    yield '], "auditLogs": [], "debugLogs": [], "telemetry": []}\n'


def _members(items: Iterable[Any], holder: Callable[[Any], object] = list) -> Iterator[str]:
    """A JSON array or object, without its brackets."""
    for number, batch in enumerate(batches(items)):
        yield ", " * bool(number) + _to_json(holder(batch))[1:-1]


class _Survey(NamedTuple):
    """What must be known of all nodes before the first is written. `turns` are of SCE's chat."""

    times: dict[str, int]
    turns: list[str]
    from_sce: set[str]


def _survey(index: Index) -> _Survey:
    times: list[datetime] = []
    turns, from_sce = [], set()
    for node in whole_graph.stored_nodes(index, by_arrival=True):
        times = sorted([*times, *filter(None, (node.created, node.updated))])
        del times[1:-1]
        if isinstance(node.metadata.get(_MESSAGE_KEYS), dict):
            turns.append(node.id)
        if _keys_of(node) is not None:
            from_sce.add(node.id)
    first, last = (_milliseconds(times[end]) if times else 0 for end in (0, -1))
    return _Survey({"created": first, "lastActive": last}, turns, from_sce)


def _messages(index: Index, turns: list[str], hyperedges: list[Hyperedge]) -> list[str]:
    """A turn that has been linked since stays a node."""
    grouped = {member for edge in hyperedges if edge.created for member in edge.members}
    return [
        turn
        for turn in turns
        if turn not in grouped and not any(s.created for s in weights.synapses_at(index, turn))
    ]


def _entities(index: Index, messages: set[str], from_sce: set[str]) -> tuple[list[str], list[str]]:
    """Those to write; and those that join nothing, or only nodes that SCE has synapses for."""
    joining: list[str] = []
    idle: list[str] = []
    for entity in index.entities.all():
        sources = set(index.ids_of(entity.mentions)) - messages
        is_idle = len(sources) < 2 or sources <= from_sce
        (idle if is_idle else joining).append(ids.entity_id(entity.key))
    return joining, idle


def _node(node: Node, index: Index) -> _Json:
    core: _Json = {"id": node.id, "label": node.label, "content": node.text}
    keys, is_archived = _keys_of(node), index.learned.is_archived(node.id)
    if is_archived or _ARCHIVED in (keys or ()):
        core[_ARCHIVED] = is_archived
    if keys is not None:
        return core | keys | core
    time = node.at or node.created
    return {
        **core,
        "activation": 0,
        "salience": 0.5 if node.importance is None else node.importance,
        **({"created": _milliseconds(time)} if time else {}),
        **_type_and_fields(node, _NODE_TYPES, *_NODE_FIELDS),
    }


def _synapse(synapse: Synapse) -> _Json:
    core = {"source": synapse.source, "target": synapse.target, "weight": synapse.total_weight}
    if (keys := _keys_of(synapse)) is not None:
        return core | keys | core
    own = _type_and_fields(synapse, _SYNAPSE_TYPES, *_SYNAPSE_FIELDS)
    return core | {"coActivations": 0} | own


def _hyperedge(edge: Hyperedge, members: list[str]) -> _Json:
    core = {"id": edge.id, "nodes": members, "weight": edge.weight, "label": edge.label}
    if (keys := _keys_of(edge)) is not None:
        return core | keys | core
    return core | {"salience": edge.salience} | _type_and_fields(edge, _HYPEREDGE_TYPES)


def _keys_of(record: Record) -> _Json | None:
    keys = record.metadata.get(_SCE_KEYS)
    return keys if isinstance(keys, dict) else None


def _type_and_fields(record: Record, types: list[str], *names: str) -> _Json:
    fields: dict[str, Any] = {n: getattr(record, n) for n in ("kind", *names, "origin", "metadata")}
    return {
        "type": record.kind if record.kind in types else types[0],
        _OWN_FIELDS: {name: value for name, value in fields.items() if value not in (None, (), {})},
    }


def _milliseconds(time: datetime) -> int:
    return round(time.timestamp() * 1000)
