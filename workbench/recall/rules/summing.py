"""SCE's two rules, in which inputs add up and are squashed. Their results never change.

Both treat an entity as a node like any other, so passage to entity to passage is two hops.
"""

import math
from collections.abc import Iterable, Iterator
from types import MappingProxyType

from workbench.graph.records import Hyperedge, Synapse
from workbench.index import weights, whole_graph
from workbench.recall.results import (
    Spread,
    Step,
    Via,
    by_energy,
    steps_to,
    via_hyperedge,
    via_synapse,
)
from workbench.recall.routes import weight_factors
from workbench.recall.run import RunState
from workbench.recall.screen import trust_share

_CLASSIC_MIN_SENDER = 0.01
_CLASSIC_MIN_MEMBER = 0.1
_CLASSIC_QUORUM = 3
_SWITCH_OF_KIND = {"about": "use_entities", "mentions": "use_entities", "next_turn": "use_dialogue"}


class Lighting:
    """Lights nodes on behalf of a summing rule, and records those that it turns away."""

    def __init__(self, run: RunState, starts: Iterable[Step], given: Iterable[Step]) -> None:
        self._settings = run.settings
        self.spread = Spread({step.node: step for step in given})
        self._lit = {step.node for step in starts}

    def passes(self, step: Step, level: float) -> bool:
        """Whether `level` reaches the threshold."""
        if level > 0 and level >= self._settings.threshold:
            return True
        earlier = self.spread.faint.get(step.node)
        if earlier is None or level > earlier.energy:
            self.spread.faint[step.node] = step
        return False

    def admit(self, steps: Iterable[Step]) -> list[Step]:
        """Light as many as `max_lit` has room for, strongest first."""
        admitted = []
        for step in by_energy(steps):
            if step.node in self._lit or len(self._lit) < self._settings.max_lit:
                self._lit.add(step.node)
                self.spread.arrivals[step.node] = step
                admitted.append(step)
            else:
                self.spread.capped.setdefault(step.node, step)
        return admitted


def spread_classic(run: RunState, starts: list[Step], lighting: Lighting) -> None:
    """SCE 0.6.2, less its side effect: the salience that firing adds is not kept."""
    lit, fired_hyperedges = lighting.spread.arrivals, set[str]()
    frontier = [start._replace(energy=1.0) for start in starts]
    lit.update({step.node: step for step in frontier})
    for hop in range(1, run.settings.depth + 1):
        lighting.spread.fired.update(sender.node for sender in frontier)
        parts: dict[str, list[Step]] = {}
        for sender in frontier:
            if sender.energy >= _CLASSIC_MIN_SENDER:
                for synapse in synapses_of(run, sender.node):
                    if synapse.other_end(sender.node) not in lit:
                        part = _along(run, sender, synapse, hop)
                        parts.setdefault(part.node, []).append(part)
        inputs = {node_id: _summed(steps) for node_id, steps in parts.items()}
        touched = {h.id: h for sender in frontier for h in hyperedges_of(run, sender.node)}
        for hyperedge in (touched[key] for key in sorted(touched.keys() - fired_hyperedges)):
            for offer in _fire_classic_hyperedge(run, lit, hyperedge, hop):
                fired_hyperedges.add(hyperedge.id)
                if offer.node not in inputs or offer.energy > inputs[offer.node].energy:
                    inputs[offer.node] = offer
        frontier = lighting.admit(
            _scaled(step, "squash", step.energy / (1 + step.energy))
            for step in inputs.values()
            if run.allows(step.node) and lighting.passes(step, step.energy)
        )


def _fire_classic_hyperedge(
    run: RunState, lit: dict[str, Step], hyperedge: Hyperedge, hop: int
) -> Iterator[Step]:
    members = by_energy(lit[member] for member in hyperedge.members if member in lit)
    active = [step for step in members if step.energy > _CLASSIC_MIN_MEMBER]
    if len(active) < _CLASSIC_QUORUM:
        return
    mean = math.fsum(step.energy for step in active) / len(active)
    salience = min(1.0, (hyperedge.salience or 0.5) + 0.05 * mean)
    weight = _named(hyperedge, hyperedge.weight)
    for member in hyperedge.members:
        sender = next(step for step in active if step.node != member)
        offer = _offer(run, sender, member, hop, via_hyperedge(hyperedge), weight)
        offer = _scaled(offer, "salience", offer.energy * salience)
        yield _scaled(offer, "other inputs", offer.energy * mean / sender.energy)


def spread_paper(run: RunState, starts: list[Step], lighting: Lighting) -> None:
    """E(t+1) = s(decay x sum of w x E(t)), where s(x) = (x - threshold) / (1 + x - threshold)."""
    lit = lighting.spread.arrivals
    held = {start.node: start for start in starts}
    for hop in range(1, run.settings.depth + 1):
        state = held | lit
        lighting.spread.fired.update(state)
        parts: dict[str, list[Step]] = {}
        for part in _paper_inputs(run, state, hop):
            if part.node not in held and run.allows(part.node):
                parts.setdefault(part.node, []).append(part)
        gains = []
        for node_id, steps in parts.items():
            step = _summed(steps)
            excess = step.energy - run.settings.threshold
            if lighting.passes(step, step.energy if excess else 0.0):
                first_hop = lit[node_id].hop if node_id in lit else hop
                gains.append(_scaled(step, "squash", excess / (1 + excess))._replace(hop=first_hop))
        lighting.admit(gains)


def _paper_inputs(run: RunState, state: dict[str, Step], hop: int) -> Iterator[Step]:
    touched: dict[str, Hyperedge] = {}
    for node_id, sender in sorted(state.items()):
        touched |= {hyperedge.id: hyperedge for hyperedge in hyperedges_of(run, node_id)}
        for synapse in synapses_of(run, node_id):
            if synapse.conducts_from(node_id):
                yield _along(run, sender, synapse, hop)
    # The paper has no equation for a hyperedge. It counts as one input, from its strongest member.
    for hyperedge in touched.values():
        active = by_energy(state[member] for member in hyperedge.members if member in state)
        via, strength = via_hyperedge(hyperedge), _named(hyperedge, hyperedge.strength)
        for member in hyperedge.members:
            if source := next((step for step in active if step.node != member), None):
                yield _offer(run, source, member, hop, via, strength)


def synapses_of(run: RunState, node_id: str) -> Iterator[Synapse]:
    for synapse in whole_graph.synapses_at(run.index, node_id, run.settings):
        switch = _SWITCH_OF_KIND.get(synapse.kind) if synapse.origin == "document" else None
        entity = run.index.entity(synapse.other_end(node_id))
        leads_nowhere = entity is not None and len(entity.mentions) == 1
        if getattr(run.settings, switch or "use_synapses") and not leads_nowhere:
            yield synapse


def hyperedges_of(run: RunState, node_id: str) -> list[Hyperedge]:
    found = whole_graph.hyperedges_at(run.index, node_id) if run.settings.use_hyperedges else []
    return [edge for edge in found if weights.is_switched_on(edge, run.settings)]


def _along(run: RunState, sender: Step, synapse: Synapse, hop: int) -> Step:
    via = via_synapse(synapse)
    return _offer(run, sender, synapse.other_end(sender.node), hop, via, weight_factors(synapse))


def _named(hyperedge: Hyperedge, strength: float) -> dict[str, float]:
    return {"learned_group" if hyperedge.origin == "learned" else "strength": strength}


def _offer(
    run: RunState, sender: Step, target: str, hop: int, via: Via, strength: dict[str, float]
) -> Step:
    decay = run.settings.decay
    energy = sender.energy * decay * math.prod(strength.values())
    step = Step(target, energy, hop, sender, via, MappingProxyType({"decay": decay, **strength}))
    trust = trust_share(run, sender.node, sender.energy)
    return step if trust == 1 else _scaled(step, "trust", step.energy * trust)


def _summed(parts: list[Step]) -> Step:
    """All inputs as one step, along the strongest that is no echo of the receiver's own energy."""

    def rank(part: Step) -> tuple[bool, float]:
        return all(step.node != part.node for step in steps_to(part)[:-1]), part.energy

    if len(parts) == 1:
        return parts[0]
    carrying = [part for part in parts if part.energy > 0] or parts
    return _scaled(max(carrying, key=rank), "other inputs", math.fsum(p.energy for p in parts))


def _scaled(step: Step, name: str, energy: float) -> Step:
    """The step with a new energy, and the factor that accounts for it."""
    factors = {**step.factors, name: energy / step.energy if step.energy else 1.0}
    return step._replace(energy=energy, factors=MappingProxyType(factors))
