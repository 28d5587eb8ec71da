"""What a spread lit, as arrays. A node's step is made when it is first asked for."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from workbench.index.terms import Floats, Slots
from workbench.recall.results import Spread, Step


@dataclass(frozen=True, eq=False)
class Lit:
    """A place for each stored node at which energy arrived. `step` takes such a place.

    `roots` has the slot at which each one's path began, if a query steered it. `entities` has
    every entity that lit or was crossed.
    """

    slots: Slots
    energies: Floats
    step: Callable[[int], Step]
    in_full: Callable[[], Spread]
    ids: Collection[str] = ()
    fired: Collection[str] = ()
    entities: Collection[str] = ()
    leads: Mapping[str, float] = field(default_factory=dict)
    roots: Slots | None = None
    energy_of_entities: float = 0.0

    @classmethod
    def of(cls, spread: Spread, slots: Mapping[str, int]) -> "Lit":
        steps = [step for step in spread.arrivals.values() if step.node in slots]
        passed = {node_id for step in spread.arrivals.values() for node_id in step.path()}
        return cls(
            slots=np.array([slots[step.node] for step in steps], np.intp),
            energies=np.array([step.energy for step in steps]),
            step=steps.__getitem__,
            in_full=lambda: spread,
            ids=spread.arrivals.keys(),
            fired=spread.fired,
            entities=[node_id for node_id in passed if node_id not in slots],
            energy_of_entities=sum(s.energy for i, s in spread.arrivals.items() if i not in slots),
        )

    @cached_property
    def spread(self) -> Spread:
        return self.in_full()


NOTHING_LIT = Lit.of(Spread(), {})
