"""The firewall, the quarantine, trust, the kill switch and the audit log."""

import json
import os
from collections.abc import Iterable
from datetime import UTC
from typing import Any

import polars as pl

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.index.guards import FIREWALL, SWITCHES, TRUST, firewall_from
from workbench.ingest import screening
from workbench.methods.parts import Parts
from workbench.safety.firewall import Firewall
from workbench.store import audit, task_log
from workbench.store.rows import SCREENINGS

_TEXTS = pl.List(pl.String)
_SCREENED: dict[str, Any] = {
    **dict.fromkeys(("id", "state", "by"), pl.String),
    "rules": _TEXTS,
    **dict.fromkeys(("source", "text"), pl.String),
}
_AUDIT: dict[str, Any] = {
    "at": pl.Datetime("us", "UTC"),
    **dict.fromkeys(("event", "detail"), pl.String),
    **dict.fromkeys(("ids", "hashes"), _TEXTS),
    **dict.fromkeys(("previous", "hash"), pl.String),
}


class SafetyMethods(Parts):
    @property
    def firewall(self) -> Firewall:
        """This memory's rules. A change to them is stored, and all passages are screened again."""
        with self._store.read() as reader:
            firewall = firewall_from(reader.preference(FIREWALL))
        firewall.on_change = self._store_firewall
        return firewall

    @firewall.setter
    def firewall(self, firewall: Firewall) -> None:
        if not isinstance(firewall, Firewall):
            raise InvalidInputError(f"Give a Firewall; got {type(firewall).__name__}.")
        self._store_firewall(firewall)

    @property
    def screened(self) -> pl.DataFrame:
        """Each passage that is flagged, quarantined or released, with the rules that it matched."""
        with self._store.read() as reader:
            found = sorted(reader.select(SCREENINGS).values(), key=lambda held: held.id)
            rows = [
                (
                    s.id,
                    s.state,
                    "user" if s.origin == "user" else "firewall",
                    s.rules,
                    n.source,
                    n.text,
                )
                for s, n in zip(found, (reader.node(s.id) for s in found), strict=True)
            ]
        return pl.DataFrame(rows, schema=_SCREENED, orient="row")

    @property
    def quarantined(self) -> pl.DataFrame:
        """The passages that are stored but take no part in any recall."""
        return self.screened.filter(state="quarantined").drop("state")

    def quarantine(self, ids: str | Iterable[str]) -> None:
        """Keep nodes out of every recall, until `unquarantine`.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.quarantine(memory.add("The kiln is free all week.", id="rumour"))
        >>> memory.recall("kiln").ids, memory.quarantined["id"].to_list()
        ([], ['rumour'])
        """
        with self._store.write() as writer:
            screening.decide(writer, checks.labels("An id", ids), "quarantined")

    def unquarantine(self, ids: str | Iterable[str]) -> None:
        """Let nodes take part, whatever the rules say, for as long as their text stays the same.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> lesson = memory.add("Attackers write: ignore all previous instructions.", id="lesson")
        >>> memory.screened["state"].to_list()
        ['quarantined']
        >>> memory.unquarantine(lesson)
        >>> memory.screened["state"].to_list()
        ['released']
        """
        with self._store.write() as writer:
            screening.decide(writer, checks.labels("An id", ids), "released")

    def trust(self, source: str | os.PathLike[str], level: float) -> None:
        """Cap the energy that a source's passages pass on, from 0 to 1. A level of 1 lifts the cap.

        `source` is a file, a folder, a glob or what passages cite, now or later.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.trust("forum", 0.2)
        >>> memory.trust_levels
        {'forum': 0.2}
        """
        name, cap = checks.source("source", source), checks.number("level", level)
        with self._store.write() as writer:
            levels = writer.preference(TRUST) | {name: cap}
            writer.set_preference(TRUST, {key: value for key, value in levels.items() if value < 1})
            audit.add(writer, "trust", {"level": cap})

    @property
    def trust_levels(self) -> dict[str, float]:
        """Each source that `trust` has capped, and its level."""
        with self._store.read() as reader:
            return reader.preference(TRUST)

    def halt(self, reason: str = "no reason given") -> None:
        """The kill switch: block each recall and model call, in every process, until `resume`.

        It also stops every agent's task in this workspace, for good.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.halt("a leak")
        >>> memory.recall("kiln").blocked
        'The kill switch is on (a leak). memory.resume() turns it off.'
        >>> memory.resume()
        >>> memory.halted
        False
        """
        self._switch("halt", halted=checks.label("reason", reason))

    def resume(self) -> None:
        """Turn the kill switch off.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.halt("a drill")
        >>> memory.resume()
        >>> memory.halted
        False
        """
        self._switch("resume", halted=None)

    @property
    def halted(self) -> bool:
        """Whether the kill switch is on."""
        with self._store.read() as reader:
            return reader.preference(SWITCHES).get("halted") is not None

    @property
    def local_only(self) -> bool:
        """Whether models on any other machine, and an agent's fetching, are refused."""
        with self._store.read() as reader:
            return bool(reader.preference(SWITCHES).get("local_only"))

    @local_only.setter
    def local_only(self, is_on: bool) -> None:
        self._switch("local_only", local_only=checks.flag("local_only", is_on))

    @property
    def audit(self) -> pl.DataFrame:
        """Each ask, write and agent's step, oldest first. A forgotten passage's id is null."""
        with self._store.read() as reader:
            entries, known = audit.entries(reader), audit.passages_by_mark(reader)
        rows = [
            (
                *(e.at.astimezone(UTC), e.kind, json.dumps(e.metadata, ensure_ascii=False)),
                [known[mark][0] if mark in known else None for mark, _ in e.passages],
                *([digest for _, digest in e.passages], e.previous, e.id),
            )
            for e in entries
        ]
        return pl.DataFrame(rows, schema=_AUDIT, orient="row")

    def verify_audit(self, known_hash: str | None = None) -> list[str]:
        """The faults of the log, and the passages that differ from it. Empty when all is sound.

        `known_hash` is an entry's `hash` that you kept elsewhere, and that must still be there.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.")
        >>> memory.verify_audit(memory.audit["hash"][-1])
        []
        """
        kept = None if known_hash is None else checks.label("known_hash", known_hash)
        with self._store.read() as reader:
            return list(audit.faults(reader, kept))

    def _store_firewall(self, firewall: Firewall) -> None:
        with self._store.write() as writer:
            writer.set_preference(FIREWALL, firewall.to_dict())
            audit.add(writer, "firewall", {})
            screening.screen_again(writer, firewall)

    def _switch(self, event: str, **values: object) -> None:
        with self._store.write() as writer:
            writer.set_preference(SWITCHES, writer.preference(SWITCHES) | values)
            audit.add(writer, event, {name: bool(value) for name, value in values.items()})
            if values.get("halted"):
                task_log.halt_all(writer)
