"""The checks between stages. They are no stages themselves, so a user's stage cannot skip them."""

import math
from collections.abc import Callable

from workbench.graph.learned import EVIDENCE
from workbench.graph.where import Where
from workbench.index.index import Index
from workbench.recall.assemble import context_of
from workbench.recall.run import Run
from workbench.text.words import estimate_tokens


def shut_out(index: Index) -> set[str]:
    """The quarantined nodes, and the causal memories that quote them."""
    quarantined = index.guards.quarantined
    around = (synapse for node_id in quarantined for synapse in index.synapses.special.at(node_id))
    return quarantined | {s.source for s in around if s.kind == EVIDENCE and s.origin == "learned"}


def trust_share(run: Run, node_id: str, energy: float) -> float:
    """The share of this energy that a node may pass on. Of several levels the lowest counts."""
    levels = run.index.guards.trust
    if not levels or not run.settings.use_trust or not energy or node_id not in run.index.slots:
        return 1.0
    node = run.node(node_id)
    caps = (
        level for source, level in levels.items() if level < 1 and Where({"source": source})(node)
    )
    return min(1.0, min(caps, default=math.inf) / energy)


def _after_screen(run: Run) -> None:
    guards = run.index.guards
    if guards.halted is not None:
        run.blocked = f"The kill switch is on ({guards.halted}). memory.resume() turns it off."
    if run.blocked is not None or not run.settings.use_firewall:
        return
    if run.query is not None:
        verdict = guards.firewall.inspect(run.query, "query")
        run.findings += [("query", finding) for finding in verdict.findings]
        if verdict.action == "block":
            run.blocked = f"The firewall stopped the question. {verdict.reason}"
    if closed := shut_out(run.index):
        run.allowed.shut(run.slots_of(closed))


def _after_spread(run: Run) -> None:
    most = run.settings.max_energy
    if most is not None and (total := run.lit.energies.sum() + run.lit.energy_of_entities) > most:
        run.blocked = (
            f"The spread carried energy {total:.1f}, over the limit of {most:g}. "
            "Lower depth or decay, or raise max_energy."
        )


def _after_assemble(run: Run) -> None:
    most = run.settings.max_context
    if most is not None and (tokens := estimate_tokens(run.context)) > most:
        run.blocked = (
            f"The context grew to {tokens} tokens, over the limit of {most}. "
            "Lower k, set a budget, or raise max_context."
        )
    elif run.settings.use_firewall:
        _inspect_context(run)
    if run.blocked is not None:
        run.ids, run.context = [], ""


def _inspect_context(run: Run) -> None:
    guards = run.index.guards
    verdict = guards.firewall.inspect(run.context, "context")
    run.findings += [("context", finding) for finding in verdict.findings]
    run.context = verdict.text
    released = {
        i for i in run.ids if i in guards.screenings and guards.screenings[i].state == "released"
    }
    if verdict.action == "block" and released:
        others = context_of(run.node(node_id) for node_id in run.ids if node_id not in released)
        verdict = guards.firewall.inspect(others, "context")
    if verdict.action == "block":
        run.blocked = f"The firewall stopped the context. {verdict.reason}"


AFTER: dict[str, Callable[[Run], None]] = {
    "screen": _after_screen,
    "spread": _after_spread,
    "assemble": _after_assemble,
}
