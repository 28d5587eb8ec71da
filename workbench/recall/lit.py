"""What a spread lit, as arrays. A node's step is made when it is first asked for."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.index.bm25 import Floats, Slots
from workbench.recall.results import Spread, Step, path_to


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
        passed = {node_id for step in spread.arrivals.values() for node_id in path_to(step)}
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

    def raised_by(self, steps: Sequence[Step], slots: Slots) -> "Lit":
        """With these arrivals at these slots, in place of any that were there."""
        kept = np.isin(self.slots, slots, invert=True).nonzero()[0]
        arrivals = {step.node: step for step in steps}
        fired = {*self.fired, *(step.previous.node for step in steps if step.previous)}

        def step_at(place: int) -> Step:
            return self.step(int(kept[place])) if place < len(kept) else steps[place - len(kept)]

        def in_full() -> Spread:
            return replace(self.spread, arrivals=self.spread.arrivals | arrivals, fired=fired)

        return replace(
            self,
            slots=np.append(self.slots[kept], slots),
            energies=np.append(self.energies[kept], [step.energy for step in steps]),
            step=step_at,
            in_full=in_full,
            ids={*self.ids, *arrivals},
            fired=fired,
            roots=None if self.roots is None else np.append(self.roots[kept], [-1] * len(steps)),
        )

    @cached_property
    def spread(self) -> Spread:
        return self.in_full()


NOTHING_LIT = Lit.of(Spread(), {})
