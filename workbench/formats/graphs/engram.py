"""Engram's database, in every layout that its Rust and Python versions have written."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, get_args

from workbench import checks
from workbench.dynamics import retention
from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch
from workbench.formats.file import File
from workbench.formats.graphs.attributes import number_of, present, text_of
from workbench.formats.graphs.builder import GraphBuilder
from workbench.formats.graphs.sqlite_files import Tables
from workbench.graph.learned import HEBBIAN, Bond, Layer, Retention
from workbench.graph.records import CONTRADICTION, Node, Synapse

# Stands where Engram gives no time. The import sets the time of every trace to its own.
_UNKNOWN = datetime(1970, 1, 1, tzinfo=UTC)

_Row = dict[str, Any]

_STATE = ("layer", "working_strength", "core_strength", "consolidation_count", "namespace")
_COUNTERS = ("temporal_forward", "temporal_backward", "direction")
_NOT_IMPORTED = {
    "memory_embeddings": "Embeddings left out, as this memory makes its own",
    "engram_acl": "Access rights left out",
}
# As seconds this is the year 5138, and as milliseconds 1973.
_LEAST_MILLISECONDS = 1e11


# Engram's traces and Hebbian links as our own, so that they go on counting here.


def _as_learned(batch: Batch) -> Batch:
    links = [s for s in batch.synapses if s.kind == HEBBIAN and s.origin == "learned"]
    return replace(
        batch,
        synapses=[s for s in batch.synapses if s.kind != HEBBIAN or s.origin != "learned"],
        bonds=list(map(_bond, links)),
        retentions=list(filter(None, map(_retention, batch.nodes))),
    )


def _bond(link: Synapse) -> Bond:
    """Its counts of order stay in the metadata: they tell only which memory was made first."""
    return replace(
        Bond.between(link.source, link.target, _UNKNOWN),
        month=link.learned_weight,
        is_link=link.learned_weight > 0,
        coactivations=max(0, link.metadata["coactivation_count"]),
        metadata=link.metadata,
    )


def _retention(node: Node) -> Retention | None:
    state = node.metadata.get("engram", {})
    times = [datetime.fromisoformat(time) for time in state.get("accesses", ())]
    times = times or [node.at or _UNKNOWN]
    if not state:
        return None
    held = Retention(
        id=node.id, origin="learned", as_of=_UNKNOWN, since=times[0], refreshed=times[0]
    )
    for time in times:
        held = retention.used(held, time)
    working, core = (
        min(10.0, max(0.0, number_of(state.get(name)) or 0.0))
        for name in ("working_strength", "core_strength")
    )
    layer: Any = state.get("layer") if state.get("layer") in get_args(Layer) else "working"
    slept = (
        datetime.fromisoformat(state["last_consolidated"]) if "last_consolidated" in state else None
    )
    pinned = state.get("pinned", False)
    return replace(
        held, working=working, core=core, peak=core, layer=layer, slept=slept, pinned=pinned
    )


def read_engram(file: File, tables: Tables) -> Batch:
    return _as_learned(_Engram(file, tables).batch())


class _Engram:
    def __init__(self, file: File, tables: Tables) -> None:
        self._file, self._tables, self._builder = file, tables, GraphBuilder(file)
        self._entities = {row["id"]: row for row in tables.rows("entities")}
        self._accesses: dict[object, list[str]] = defaultdict(list)
        self._names: dict[object, list[list[str]]] = defaultdict(list)
        self._relations: dict[object, list[list[str]]] = defaultdict(list)

    def batch(self) -> Batch:
        for row in self._tables.rows("access_log"):
            if time := self._time(row["accessed_at"]):
                self._accesses[row["memory_id"]].append(time)
        mentioned = self._collect_names()
        contradictions: dict[tuple[object, object], None] = {}
        for number, row in enumerate(self._tables.rows("memories"), 1):
            self._add_memory(row, number)
            pairs = (row["id"], row.get("contradicts")), (row.get("contradicted_by"), row["id"])
            contradictions |= dict.fromkeys(filter(all, pairs))
        for a, b in contradictions:
            self._builder.edge(a, b, {"kind": CONTRADICTION}, directed=True)
        self._add_hebbian_links()
        self._add_entities(mentioned)
        orphans = sum(map(len, self._accesses.values())) + sum(map(len, self._names.values()))
        self._builder.tally.add("Accesses and names of deleted memories left out", count=orphans)
        for table, what in _NOT_IMPORTED.items():
            self._builder.tally.add(what, count=self._tables.count(table))
        return self._builder.batch()

    def _collect_names(self) -> set[object]:
        """Gives the ids of the entities that some memory mentions."""
        for row in self._tables.rows("graph_links"):
            name = text_of(row["node_id"])
            self._names[row["memory_id"]].append([name, ""])
            if row.get("relation"):
                self._relations[row["memory_id"]].append([name, row["relation"]])
        mentioned = set()
        for row in self._tables.rows("memory_entities"):
            if entity := self._entities.get(row["entity_id"]):
                kind = text_of(entity.get("entity_type") or "")
                self._names[row["memory_id"]].append([text_of(entity["name"]), kind])
                mentioned.add(row["entity_id"])
        return mentioned

    def _add_memory(self, row: _Row, number: int) -> None:
        state = {name: row.get(name) for name in (*_STATE, "summary")}
        state["pinned"] = bool(row["pinned"]) if "pinned" in row else None
        state["last_consolidated"] = self._time(row.get("last_consolidated"))
        if "access_log" in self._tables.names:
            state["accesses"] = sorted(self._accesses.pop(row["id"], []))
        metadata = _metadata_of(row)
        if "engram" in metadata:
            metadata = {"metadata": metadata}
        if relations := self._relations.get(row["id"]):
            metadata["engram_relations"] = relations
        content, source = row["content"], row.get("source") or row.get("source_file")
        fields = {
            "text": content.decode(errors="replace") if isinstance(content, bytes) else content,
            "kind": "passage",
            "memory_type": text_of(row["memory_type"] or "").lower(),
            "importance": row.get("importance"),
            "at": self._time(row.get("created_at")),
            "source": source or self._file.source(f"memory {number}"),
            "entities": self._names.pop(row["id"], None),
            "metadata": metadata | {"engram": present(state)},
        }
        self._builder.node(row["id"], fields)

    def _add_hebbian_links(self) -> None:
        pairs: dict[tuple[str, ...], list[_Row]] = defaultdict(list)
        for row in self._tables.rows("hebbian_links"):
            pairs[tuple(sorted(map(text_of, (row["source_id"], row["target_id"]))))].append(row)
        for rows in pairs.values():
            # The row with the smaller id first does the counting, and its mirror comes later.
            first = min(rows, key=lambda row: text_of(row["source_id"]))
            strength = max(number_of(row.get("strength")) or 0.0 for row in rows)
            if not 0 <= strength <= 1:
                self._builder.tally.add("Link strengths cut to lie within 0 to 1", strength)
            count = max(number_of(row.get("coactivation_count")) or 0 for row in rows)
            metadata = {name: first.get(name) for name in _COUNTERS}
            metadata |= {"coactivation_count": int(count)}
            metadata |= {"created_at": self._time(first.get("created_at"))}
            fields = {"kind": "hebbian", "origin": "learned", "metadata": present(metadata)}
            weights = {"weight": 0.0, "learned_weight": min(1.0, max(0.0, strength))}
            ends = first["source_id"], first["target_id"]
            self._builder.edge(*ends, fields | weights, directed=False)

    def _add_entities(self, mentioned: set[object]) -> None:
        """A name cannot be the end of a synapse, nor stand alone, so those entities are nodes."""
        related = set()
        for row in self._tables.rows("entity_relations"):
            ends = ("entity", row["source_id"]), ("entity", row["target_id"])
            fields = {"kind": row.get("relation"), "weight": row.get("confidence")}
            self._builder.edge(*ends, fields | {"metadata": _metadata_of(row)}, directed=True)
            related |= {row["source_id"], row["target_id"]}
        for key, row in self._entities.items():
            if key in related or key not in mentioned:
                fields = {"title": row["name"], "kind": "entity", "metadata": _metadata_of(row)}
                fields["entity_type"] = row.get("entity_type")
                self._builder.node(("entity", key), fields, name=key)

    def _time(self, value: object) -> str | None:
        """ISO 8601 in UTC, from RFC 3339 text or from Unix time."""
        if value is None or value == "":
            return None
        if (number := number_of(value)) is not None:
            value = number / 1000 if number > _LEAST_MILLISECONDS else number
        with suppress(InvalidInputError):
            return checks.moment("A time", value).astimezone(UTC).isoformat()
        self._builder.tally.add("Times left out because they cannot be read", value)
        return None


def _metadata_of(row: _Row) -> _Row:
    value = row.get("metadata") or None
    with suppress(TypeError, ValueError, RecursionError):
        value = json.loads(value or "null")
    if value is None:
        return {}
    return value if isinstance(value, dict) else {"metadata": value}
