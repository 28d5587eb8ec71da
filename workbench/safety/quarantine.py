"""The firewall at the ingest stage: masks, flags and the quarantine."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from workbench.graph.logs import Screening, State
from workbench.graph.records import Node
from workbench.safety.firewall import Firewall
from workbench.store import audit
from workbench.store.tables import NODES, SCREENINGS
from workbench.store.transactions import Reader, Writer


class Screened(NamedTuple):
    """The node after masking, and the rules that matched it."""

    node: Node
    rules: tuple[str, ...]
    is_blocked: bool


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


def screened_frame(reader: Reader) -> pl.DataFrame:
    rows = []
    for held in sorted(reader.select(SCREENINGS).values(), key=lambda held: held.id):
        node, by = reader.node(held.id), "user" if held.origin == "user" else "firewall"
        if not node.version_of:
            rows.append((held.id, held.state, by, held.rules, node.source, node.text))
    schema: dict[str, Any] = dict.fromkeys(("id", "state", "by"), pl.String)
    schema |= {"rules": pl.List(pl.String), "source": pl.String, "text": pl.String}
    return pl.DataFrame(rows, schema=schema, orient="row")
