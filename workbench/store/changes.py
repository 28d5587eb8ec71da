"""Reading the change log, from which derived structures catch up."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.graph.learned import Attention, Bond, Retention
from workbench.graph.records import EntityRule, Hyperedge, Node, Synapse
from workbench.graph.safety import Preference, Screening
from workbench.store import rows
from workbench.store.plain_synapses import IS_PLAIN, NO_SYNAPSES, PlainSynapses, read_plain
from workbench.store.reader import Reader
from workbench.store.rows import R, Table

# Logged with each revision, under a random key. It tells this history from that of a copy.
STAMP = "stamp"

_LOGGED = "SELECT record_key FROM changes WHERE workspace = ? AND revision > ? AND record_table = ?"


@dataclass(frozen=True)
class Changes:
    """Records by their keys in the store. `None` stands for one that is gone.

    A plain synapse is in `plain_synapses`; in `synapses` it counts as gone.
    """

    revision: int
    stamp: int | None
    erasures: int
    is_complete: bool
    nodes: Mapping[int, Node | None]
    vectors: dict[int, bytes]
    plain_synapses: PlainSynapses
    synapses: Mapping[int, Synapse | None]
    hyperedges: Mapping[int, Hyperedge | None]
    entity_rules: Mapping[int, EntityRule | None]
    retentions: Mapping[int, Retention | None]
    bonds: Mapping[int, Bond | None]
    attention: Mapping[int, Attention | None]
    preferences: Mapping[int, Preference | None]
    screenings: Mapping[int, Screening | None]


def changes_since(reader: Reader, revision: int | None) -> Changes:
    """What changed after a revision; everything, if the log does not reach that far back."""
    log = _Log(reader, revision if revision is not None and reaches(reader, revision) else None)
    return Changes(
        revision=reader.revision,
        stamp=stamp_of(reader, reader.revision),
        erasures=erasure_count(reader),
        is_complete=log.since is None,
        nodes=log.records(rows.NODES),
        vectors=log.vectors(),
        plain_synapses=log.plain_synapses(),
        synapses=log.records(rows.SYNAPSES, f"NOT {IS_PLAIN}"),
        hyperedges=log.records(rows.HYPEREDGES),
        entity_rules=log.records(rows.ENTITY_RULES),
        retentions=log.records(rows.RETENTIONS),
        bonds=log.records(rows.BONDS),
        attention=log.records(rows.ATTENTION),
        preferences=log.records(rows.PREFERENCES),
        screenings=log.records(rows.SCREENINGS),
    )


def reaches(reader: Reader, revision: int) -> bool:
    """Whether the log has all that came after this revision."""
    query = "SELECT min(revision) FROM changes WHERE workspace = ?"
    oldest = reader.db.execute(query, (reader.workspace,)).fetchall()[0][0]
    return oldest is not None and bool(oldest - 1 <= revision <= reader.revision)


def stamp_of(reader: Reader, revision: int) -> int | None:
    query = (
        "SELECT record_key FROM changes WHERE workspace = ? AND revision = ? AND record_table = ?"
    )
    found = reader.db.execute(query, (reader.workspace, revision, STAMP)).fetchall()
    return found[0][0] if found else None


def erasure_count(reader: Reader) -> int:
    """How many erasures were ever asked for, in any workspace."""
    query = "SELECT max(seq) FROM sqlite_sequence WHERE name = 'pending_erasures'"
    return int(reader.db.execute(query).fetchall()[0][0] or 0)


class _Log:
    def __init__(self, reader: Reader, since: int | None) -> None:
        self._db, self._workspace, self.since = reader.db, reader.workspace, since
        self._keys: dict[str, list[int]] = {}
        query = "SELECT record_table, record_key FROM changes WHERE workspace = ? AND revision > ?"
        if since is not None:
            for name, key in self._db.execute(query, (self._workspace, since)).fetchall():
                self._keys.setdefault(name, []).append(key)

    def records(self, table: Table[R], condition: str = "1") -> Mapping[int, R | None]:
        if not (scope := self._scope(table)):
            return {}
        query = f"{table.select} WHERE {condition} AND {scope[0]}"
        present = table.decode(self._db.execute(query, scope[1]).fetchall())
        return {**dict.fromkeys(self._keys.get(table.name, ())), **present}

    def vectors(self) -> dict[int, bytes]:
        if not (scope := self._scope(rows.NODES)):
            return {}
        query = "SELECT node, vectors FROM nodes AS r CROSS JOIN vectors ON node = r.key WHERE "
        return dict(self._db.execute(query + scope[0], scope[1]).fetchall())

    def plain_synapses(self) -> PlainSynapses:
        scope = self._scope(rows.SYNAPSES)
        return read_plain(self._db, scope[0], *scope[1]) if scope else NO_SYNAPSES

    def _scope(self, table: Table[R]) -> tuple[str, tuple[object, ...]] | None:
        if self.since is None:
            # The plus makes SQLite read the table in order, and not hop about by the index of ids.
            return "+r.workspace = ?", (self._workspace,)
        if table.name in self._keys:
            return f"r.key IN ({_LOGGED})", (self._workspace, self.since, table.name)
        return None
