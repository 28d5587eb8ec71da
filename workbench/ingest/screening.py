"""The firewall at the ingest stage: masks, flags and the quarantine."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from workbench.graph.records import Node
from workbench.graph.safety import Screening, State
from workbench.index.guards import FIREWALL, firewall_from
from workbench.safety.firewall import Firewall
from workbench.store import audit
from workbench.store.reader import Reader
from workbench.store.rows import NODES, SCREENINGS
from workbench.store.writer import Writer


class Screened(NamedTuple):
    """The node after masking, and the rules that matched it."""

    node: Node
    rules: tuple[str, ...]
    is_blocked: bool


def stored_firewall(reader: Reader) -> Firewall:
    """Shared between writes, so only for inspecting."""
    return _firewall_of(json.dumps(reader.preference(FIREWALL)))


@lru_cache(maxsize=8)
def _firewall_of(rules: str) -> Firewall:
    return firewall_from(json.loads(rules))


def screen(node: Node, firewall: Firewall) -> Screened:
    text = firewall.inspect(node.text, "ingest")
    title = firewall.inspect(node.title, "ingest") if node.title else None
    verdicts = [verdict for verdict in (text, title) if verdict is not None and verdict.findings]
    if not verdicts:
        return Screened(node, (), is_blocked=False)
    rules = sorted({finding.rule for verdict in verdicts for finding in verdict.findings})
    masked = replace(node, text=text.text, title=node.title if title is None else title.text)
    return Screened(masked, tuple(rules), any(verdict.action == "block" for verdict in verdicts))


def note(writer: Writer, node: Node, screened: Screened) -> State | None:
    """Store the verdict on a stored node, unless the user's own stands. Gives its state."""
    found = writer.find(SCREENINGS, node.id)
    held = found[1] if found else None
    if (
        held
        and held.origin == "user"
        and (held.state != "released" or held.digest == _digest(node))
    ):
        return held.state
    if not screened.rules:
        if held:
            writer.delete(SCREENINGS, node.id)
        return None
    state: State = "quarantined" if screened.is_blocked else "flagged"
    writer.put(
        SCREENINGS, Screening(id=node.id, origin="document", state=state, rules=screened.rules)
    )
    if screened.is_blocked and not (held and held.state == state):
        audit.add(writer, "quarantine", {"rules": screened.rules}, [node.id])
    return state


def screen_again(writer: Writer, firewall: Firewall) -> None:
    """After the rules have changed. Text that is already stored is not masked."""
    for node in writer.select(NODES).values():
        note(writer, node, screen(node, firewall))


def decide(writer: Writer, node_ids: Iterable[str], state: State) -> None:
    for node in list(map(writer.node, node_ids)):
        found = writer.find(SCREENINGS, node.id)
        rules = found[1].rules if found else ()
        writer.put(
            SCREENINGS, Screening(id=node.id, state=state, rules=rules, digest=_digest(node))
        )
        audit.add(writer, "quarantine" if state == "quarantined" else "release", {}, [node.id])


def _digest(node: Node) -> str:
    return hashlib.blake2b(f"{node.title}\0{node.text}".encode(), digest_size=16).hexdigest()
