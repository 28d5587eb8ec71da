"""What is drawn, before it has a place on the page."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from workbench.graph import ids
from workbench.graph.records import Node

QUESTION = f"{ids.PREFIX}question"

State = Literal["question", "context", "lit", "frontier", "idle", "community"]
Role = Literal["seed", "flow", "frontier", "structure"]

# Both ramps run from little energy to much, and are monotone in lightness, so they read the same
# with any colour vision. The strongest colour has the most contrast with its theme's background.
RAMPS = {
    "light": ["#fde3a7", "#fcab63", "#e85d5d", "#a52c7e", "#45127a"],
    "dark": ["#4a2a85", "#a5378b", "#ea625f", "#fdae61", "#fdf3b0"],
}
# Corners of each kind's shape, and its turn in degrees. No corners make a circle.
SHAPES = {
    "passage": (0, 0),
    "entity": (4, 0),
    "event": (4, 45),
    "preference": (3, 0),
    "constraint": (6, 30),
    "goal": (3, 180),
    "other": (5, 0),
}
# How each kind of line that use made is drawn. The dashes tell them apart without the colour.
LEARNED_INKS = {
    "light": {"use": "#2a8a2e", "order": "#a85f00"},
    "dark": {"use": "#7ddc74", "order": "#f2c94c"},
}
LEARNED: dict[str, dict[str, Any]] = {
    "link": {"name": "learned link", "ink": "use", "dash": [7, 6]},
    "strengthened": {"name": "strengthened by use", "ink": "use", "dash": []},
    "cause": {"name": "causal link", "ink": "order", "dash": [12, 6, 1, 6]},
    "evidence": {"name": "its evidence", "ink": "order", "dash": [1, 4]},
}


@dataclass
class Mark:
    """A node. `energies` has its energy after each hop; `weight` sets the size of one without."""

    id: str
    label: str
    kind: str
    state: State
    energies: list[float] = field(default_factory=list)
    rank: int | None = None
    weight: float = 0.0
    is_gold: bool = False

    @classmethod
    def of(cls, node: Node, state: State) -> "Mark":
        return cls(node.id, node.label, node.kind, state)

    @property
    def energy(self) -> float:
        return self.energies[-1] if self.energies else 0.0

    @property
    def radius(self) -> float:
        if self.state == "community":
            return 11 + 16 * self.weight
        if self.state == "question":
            return 11.0
        small = 0.62 if ids.entity_key(self.id) is not None else 1.0
        radius = small * (5 + 10 * math.pow(min(1.0, max(self.energy, self.weight)), 0.75))
        # A mark in the context needs room for its number.
        return max(radius, 9.5) if self.rank else radius

    @property
    def priority(self) -> float:
        """Who gets a label first."""
        by_state = {"question": 9, "context": 6, "community": 5, "lit": 2, "idle": 1, "frontier": 0}
        is_entity = ids.entity_key(self.id) is not None
        return (
            by_state[self.state]
            + max(self.energy, self.weight)
            - 2.5 * is_entity
            + 6 * self.is_gold
        )


@dataclass
class Line:
    """`learned` is a key of `LEARNED`, if use made it or added to it."""

    source: str
    target: str
    role: Role
    hop: int = 0
    energy: float = 0.0
    learned: str = ""


@dataclass
class Hull:
    label: str
    members: list[str]
    learned: bool = False


@dataclass
class Picture:
    marks: dict[str, Mark] = field(default_factory=dict)
    lines: dict[frozenset[str], Line] = field(default_factory=dict)
    hulls: list[Hull] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    last_hop: int = 0

    def add(self, mark: Mark) -> None:
        self.marks.setdefault(mark.id, mark)

    def join(self, line: Line) -> None:
        """The first line between two marks is drawn, unless it is idle and another says more."""
        if line.source != line.target and {line.source, line.target} <= self.marks.keys():
            ends = frozenset((line.source, line.target))
            drawn = self.lines.setdefault(ends, line)
            says_more = line.learned == "cause" or (line.learned and not drawn.learned)
            if drawn.role == "structure" and says_more:
                self.lines[ends] = line
