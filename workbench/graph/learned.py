"""What use leaves behind. Each record holds its values as of a time, and fades on reading."""

import textwrap
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from workbench.graph import ids
from workbench.graph.records import Node, Record

Layer = Literal["working", "core", "archive"]
Phase = Literal["explore", "inference", "consolidate"]

HEBBIAN = "hebbian"
CAUSAL = "causal"
# Joins a causal memory to the two passages that it quotes.
EVIDENCE = "evidence"
_QUOTED_CHARACTERS = 100


def bond_id(a: str, b: str) -> str:
    return ids.generated("bond", *sorted((a, b)))


def is_causal_memory(node: Node) -> bool:
    """One that consolidation made, as against a user's memory of that type."""
    return node.origin == "learned" and node.memory_type == CAUSAL


def wording_digest(node: Node) -> str:
    return ids.generated("text", node.title, node.text).rpartition(":")[2]


def is_as_extracted(node: Node) -> bool:
    """Once a person has changed it, it is no longer the model's to change."""
    return node.origin == "model" and node.metadata.get("digest") == wording_digest(node)


def quoted(node: Node) -> str:
    """Its first words, as a causal memory gives them."""
    words = " ".join((node.text or node.label)[: 2 * _QUOTED_CHARACTERS].split())
    short = textwrap.shorten(words, _QUOTED_CHARACTERS, placeholder="…")
    short = words[:_QUOTED_CHARACTERS] + "…" if short == "…" else short
    return f"“{short.removesuffix('.')}”"


@dataclass(frozen=True, kw_only=True, slots=True)
class Retention(Record):
    """How well one node is remembered. It has the node's id.

    `pending` is what the working trace has passed on since the last consolidation, which adds it
    to `core`. `peak` is the most that the two have been together. `uses` holds the latest times,
    and `older_uses` counts those between `since` and them. `spacing` counts uses by how far apart
    they were. `leads` counts the turns in which this node was the event.
    """

    kind: str = "retention"
    as_of: datetime
    since: datetime
    refreshed: datetime
    slept: datetime | None = None
    working: float = 0.0
    core: float = 0.0
    pending: float = 0.0
    peak: float = 0.0
    layer: Layer = "working"
    pinned: bool = False
    uses: tuple[datetime, ...] = ()
    older_uses: int = 0
    spacing: float = 0.0
    reward: float = 0.0
    leads: int = 0
    position: tuple[float, float, float] | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Bond(Record):
    """What a pair of nodes has learned, with `source` the lesser id.

    It has a trace for each timescale. Until it `is_link`, it only strengthens a synapse that is
    there. `forward` counts the times that `source` came shortly before `target`, and `backward`
    the reverse; `ordered` is the last of these. The last two are each end's `leads` from before
    this counting began.
    """

    kind: str = "bond"
    source: str
    target: str
    as_of: datetime
    touched: datetime
    day: float = 0.0
    week: float = 0.0
    month: float = 0.0
    coactivations: int = 0
    is_link: bool = False
    forward: int = 0
    backward: int = 0
    ordered: datetime | None = None
    source_leads: int = 0
    target_leads: int = 0

    @classmethod
    def between(cls, a: str, b: str, time: datetime) -> "Bond":
        source, target = sorted((a, b))
        return cls(
            id=bond_id(a, b),
            origin="learned",
            source=source,
            target=target,
            as_of=time,
            touched=time,
        )

    def other_end(self, node_id: str) -> str:
        return self.target if node_id == self.source else self.source


@dataclass(frozen=True, kw_only=True, slots=True)
class Turn(Record):
    """One recent `learn`: the nodes that it `used`, and those of them that were its `events`."""

    kind: str = "turn"
    number: int
    at: datetime
    used: tuple[str, ...]
    events: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class Attention(Record):
    """A workspace has one. Nothing fades before `started`, the time of its first turn."""

    id: str = "attention"
    kind: str = "attention"
    started: datetime | None = None
    turns: int = 0
    phase: Phase = "explore"
    held: tuple[str, ...] = ()
    heat: tuple[tuple[str, float], ...] = ()
    heated: datetime | None = None


def is_extracted_once(node: Node) -> bool:
    """Unchanged, and supported by one text alone."""
    return is_as_extracted(node) and node.metadata.get("times") == 1


def cause_and_effect(memory: Node) -> tuple[str, str]:
    """The ids that a causal memory joins."""
    return str(memory.metadata.get("cause_id")), str(memory.metadata.get("effect_id"))
