"""Writing what a source says was learned, set and said."""

from dataclasses import replace
from typing import Any

from workbench.formats.batch import Batch
from workbench.graph.learned import Attention, Bond, bond_id
from workbench.store import audit
from workbench.store.tables import (
    ATTENTION,
    BONDS,
    FILES,
    MESSAGES,
    PREFERENCES,
    RETENTIONS,
    SCREENINGS,
    TURNS,
    VERSIONS,
    Table,
)
from workbench.store.transactions import Writer


def renamed(batch: Batch, new: dict[str, str]) -> Batch:
    bonds = [renamed_bond(bond, new) for bond in batch.bonds]
    retentions = [replace(held, id=new.get(held.id, held.id)) for held in batch.retentions]
    return replace(batch, retentions=retentions, bonds=bonds)


def renamed_bond(bond: Bond, new: dict[str, str]) -> Bond:
    """Its counts go with their ends, which may now sort the other way."""
    source, target = (new.get(end, end) for end in (bond.source, bond.target))
    if source > target:
        source, target = target, source
        bond = replace(bond, forward=bond.backward, backward=bond.forward)
        bond = replace(bond, source_leads=bond.target_leads, target_leads=bond.source_leads)
    return replace(bond, id=bond_id(source, target), source=source, target=target)


def write_history(writer: Writer, batch: Batch) -> None:
    if not (batch.retentions or batch.bonds or batch.attention):
        return
    ours = next(iter(writer.select(ATTENTION).values()), None)
    if batch.is_verbatim:
        _restore(writer, batch, ours)
        return
    # Another program's traces go on from the moment of import. What was learned here since stays.
    for held in batch.retentions:
        if not writer.find(RETENTIONS, held.id):
            writer.put(RETENTIONS, replace(held, as_of=writer.now))
    for bond in batch.bonds:
        if not writer.find(BONDS, bond.id):
            writer.put(BONDS, replace(bond, as_of=writer.now, touched=writer.now))
    ours = ours or Attention()
    writer.put(ATTENTION, replace(ours, started=ours.started or writer.now))


def write_logs(writer: Writer, batch: Batch) -> None:
    """A dump never overrides what this memory has set, decided or logged."""
    tables: list[Table[Any]] = [PREFERENCES, SCREENINGS, VERSIONS, FILES, MESSAGES]
    audit.adopt(writer, batch.audit, batch.salts)
    for table in tables:
        for record in getattr(batch, table.name):
            if not writer.find(table, record.id):
                writer.put(table, record)


def _restore(writer: Writer, batch: Batch, ours: Attention | None) -> None:
    """A memory that has turns of its own keeps those, and its own attention."""
    for held in batch.retentions:
        writer.put(RETENTIONS, held)
    for bond in batch.bonds:
        writer.put(BONDS, bond)
    for theirs in batch.attention:
        if ours and ours.started:
            started = min(ours.started, theirs.started or ours.started)
            writer.put(ATTENTION, replace(ours, started=started))
            continue
        writer.put(ATTENTION, theirs)
        for turn in batch.turns:
            writer.put(TURNS, turn)
