"""The graph as a dataset of the Synapse Context Engine.

A record that came from SCE goes back with its own keys. Any other gets one of SCE's types, and
carries the fields that SCE lacks under one key, from which they are read back.
"""

import json
from collections import Counter
from datetime import datetime
from typing import Any

from workbench.exporting.snapshot import Snapshot
from workbench.graph import ids
from workbench.graph.records import Hyperedge, Node, Record, Synapse
from workbench.ingest.graphs.sce import MESSAGE_KEYS, OWN_FIELDS, SCE_KEYS, Json
from workbench.ingest.graphs.values import text_of

# The first of each is the default.
_NODE_TYPES = "concept entity event constraint preference goal".split()
_SYNAPSE_TYPES = (
    "association contradiction inference causal compositional temporal preference".split()
)
_HYPEREDGE_TYPES = "group context causal temporal cluster".split()
_NODE_FIELDS = "title source speaker thread at memory_type importance names".split()


def sce_text(graph: Snapshot, name: str) -> str:
    messages = _messages(graph)
    left_out = {node.id for node in messages}
    left_out |= _idle_entities(graph, left_out)
    groups = ((edge, [m for m in edge.members if m not in left_out]) for edge in graph.hyperedges)
    times = [time for node in graph.nodes for time in (node.created, node.updated) if time]
    dataset = {
        "id": text_of(name),
        "name": text_of(name),
        "created": min(map(_milliseconds, times), default=0),
        "lastActive": max(map(_milliseconds, times), default=0),
        "graph": {
            "nodes": {node.id: _node(node) for node in graph.nodes if node.id not in left_out},
            "synapses": [
                _synapse(s) for s in graph.synapses if left_out.isdisjoint((s.source, s.target))
            ],
            "hyperedges": [_hyperedge(edge, nodes) for edge, nodes in groups if len(nodes) > 1],
        },
        "chatHistory": [
            {**node.metadata[MESSAGE_KEYS], "role": node.speaker, "content": node.text}
            for node in messages
        ],
        "auditLogs": [],
        "debugLogs": [],
        "telemetry": [],
    }
    return json.dumps(dataset, ensure_ascii=False, default=datetime.isoformat) + "\n"


def _messages(graph: Snapshot) -> list[Node]:
    """The turns that came from SCE's chat. One that has been linked since stays a node."""
    linked = {end for s in graph.synapses if s.created for end in (s.source, s.target)}
    linked.update(member for edge in graph.hyperedges if edge.created for member in edge.members)
    turns = (node for node in graph.nodes if isinstance(node.metadata.get(MESSAGE_KEYS), dict))
    return [node for node in turns if node.id not in linked]


def _idle_entities(graph: Snapshot, messages: set[str]) -> set[str]:
    """Extracted entities that join nothing, or only nodes that SCE has its own synapses for."""
    others = {node.id for node in graph.nodes if _keys_of(node) is None}
    links = [s for s in graph.synapses if s.source not in messages]
    mentions = Counter(synapse.target for synapse in links)
    needed = {s.target for s in links if s.source in others and mentions[s.target] > 1}
    return {node.id for node in graph.nodes if ids.entity_key(node.id) is not None} - needed


def _node(node: Node) -> Json:
    core = {"id": node.id, "label": node.label, "content": node.text}
    if (keys := _keys_of(node)) is not None:
        return core | keys | core
    time = node.at or node.created
    return {
        **core,
        "activation": 0,
        "salience": 0.5 if node.importance is None else node.importance,
        **({"created": _milliseconds(time)} if time else {}),
        **_type_and_fields(node, _NODE_TYPES, *_NODE_FIELDS),
    }


def _synapse(synapse: Synapse) -> Json:
    core = {"source": synapse.source, "target": synapse.target, "weight": synapse.total_weight}
    if (keys := _keys_of(synapse)) is not None:
        return core | keys | core
    own = _type_and_fields(synapse, _SYNAPSE_TYPES, "id", "weight", "learned_weight", "directed")
    return core | {"coActivations": 0} | own


def _hyperedge(edge: Hyperedge, members: list[str]) -> Json:
    core = {"id": edge.id, "nodes": members, "weight": edge.weight, "label": edge.label}
    if (keys := _keys_of(edge)) is not None:
        return core | keys | core
    return core | {"salience": edge.salience} | _type_and_fields(edge, _HYPEREDGE_TYPES)


def _keys_of(record: Record) -> Json | None:
    keys = record.metadata.get(SCE_KEYS)
    return keys if isinstance(keys, dict) else None


def _type_and_fields(record: Record, types: list[str], *names: str) -> Json:
    fields: dict[str, Any] = {n: getattr(record, n) for n in ("kind", *names, "origin", "metadata")}
    return {
        "type": record.kind if record.kind in types else types[0],
        OWN_FIELDS: {name: value for name, value in fields.items() if value not in (None, (), {})},
    }


def _milliseconds(time: datetime) -> int:
    return round(time.timestamp() * 1000)
