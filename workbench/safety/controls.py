"""What a user has set for a workspace: its firewall, trust, `local_only` and the kill switch."""

import json
from functools import lru_cache, partial

from workbench import checks
from workbench.graph.logs import Preference
from workbench.safety import quarantine
from workbench.safety.firewall import Firewall, differences_of, firewall_from
from workbench.store import audit, tasks
from workbench.store.transactions import Reader
from workbench.store.workspace import Workspace

FIREWALL, TRUST, SWITCHES = "firewall", "trust", "switches"


def check_preference(preference: Preference) -> None:
    """For one that comes from a file."""
    if preference.id == FIREWALL:
        firewall_from(preference.metadata)
    for source, level in preference.metadata.items() if preference.id == TRUST else ():
        checks.number(f"The trust in {source!r}", level)


def stored_firewall(reader: Reader) -> Firewall:
    """Shared between writes, so only for inspecting."""
    return _firewall_of(json.dumps(reader.preference(FIREWALL)))


@lru_cache(maxsize=8)
def _firewall_of(rules: str) -> Firewall:
    return firewall_from(json.loads(rules))


def editable_firewall(store: Workspace) -> Firewall:
    """Each change to it is stored."""
    with store.read() as reader:
        return firewall_from(reader.preference(FIREWALL), partial(set_firewall, store))


def set_firewall(store: Workspace, firewall: Firewall) -> None:
    with store.write() as writer:
        writer.set_preference(FIREWALL, differences_of(firewall))
        audit.add(writer, "firewall", {})
        quarantine.screen_again(writer, firewall)


def set_trust(store: Workspace, source: str, level: float) -> None:
    with store.write() as writer:
        levels = writer.preference(TRUST) | {source: level}
        writer.set_preference(TRUST, {key: value for key, value in levels.items() if value < 1})
        audit.add(writer, "trust", {"level": level})


def switch(store: Workspace, event: str, **values: object) -> None:
    with store.write() as writer:
        writer.set_preference(SWITCHES, writer.preference(SWITCHES) | values)
        audit.add(writer, event, {name: bool(value) for name, value in values.items()})
        if values.get("halted"):
            tasks.halt_all(writer)


def is_halted(store: Workspace) -> bool:
    with store.read() as reader:
        return reader.preference(SWITCHES).get("halted") is not None


def is_local_only(store: Workspace) -> bool:
    with store.read() as reader:
        return bool(reader.preference(SWITCHES).get("local_only"))


def halted_because(reason: str | None = None) -> str:
    """What is said of anything that the kill switch stops."""
    why = "" if reason is None else f" ({reason})"
    return f"The kill switch is on{why}. memory.resume() turns it off."
