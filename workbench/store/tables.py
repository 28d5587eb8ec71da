"""The tables of records, and a record as plain cells."""

import json
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import MISSING, dataclass, fields
from datetime import datetime
from functools import cached_property
from itertools import compress
from typing import Any, Generic, TypeVar

from workbench.graph.learned import Attention, Bond, Retention, Turn
from workbench.graph.logs import AuditEntry, Message, Preference, Screening
from workbench.graph.provenance import KnownFile, Version
from workbench.graph.records import EntityRule, Hyperedge, Name, Node, Record, Synapse

R = TypeVar("R", bound=Record)

_Codec = tuple[Callable[[Any], Any], Callable[[Any], Any]]


_to_json = json.JSONEncoder(ensure_ascii=False).encode
_TIME: _Codec = (datetime.isoformat, datetime.fromisoformat)
_TUPLE: _Codec = (_to_json, lambda text: tuple(json.loads(text)))
_PAIRS: _Codec = (_to_json, lambda text: tuple(map(tuple, json.loads(text))))
_CODECS: dict[str, _Codec] = {
    **dict.fromkeys(("created", "updated", "at", "as_of", "since", "refreshed", "slept"), _TIME),
    **dict.fromkeys(("touched", "ordered", "started", "heated", "valid_until"), _TIME),
    **dict.fromkeys(("span", "links", "position", "used", "events", "held"), _TUPLE),
    **dict.fromkeys(("rules", "drew_on", "ruled"), _TUPLE),
    **dict.fromkeys(("directed", "pinned", "is_link"), (int, bool)),
    "uses": (
        lambda times: " ".join(map(datetime.isoformat, times)),
        lambda text: tuple(map(datetime.fromisoformat, text.split())),
    ),
    **dict.fromkeys(("heat", "passages"), _PAIRS),
    "names": (_to_json, lambda text: tuple(Name(*name) for name in json.loads(text))),
    "metadata": (_to_json, json.loads),
    "members": (_to_json, lambda text: tuple(sorted(json.loads(text)))),
}


@dataclass(frozen=True)
class Table(Generic[R]):
    """A table of records. `joined` are the fields that refer to nodes.

    `since` is the first format that has it, and `added` pairs each later field with its own.
    """

    name: str
    record: type[R]
    joined: tuple[str, ...] = ()
    since: int = 1
    added: tuple[tuple[str, int], ...] = ()

    @cached_property
    def fields(self) -> list[str]:
        return [field.name for field in fields(self.record)]

    def decode(self, rows: Iterable[Sequence[Any]]) -> dict[int, R]:
        return {row[0]: self.record_in(row) for row in rows}

    def record_in(self, row: Sequence[Any]) -> R:
        """A row is a key, and then a cell for each field."""
        cells = row[1:]
        is_unusual = map(operator.ne, cells, self._usual_cells)
        return self.expanded(dict(compress(zip(self.fields, cells, strict=True), is_unusual)))

    def condensed(self, record: R) -> dict[str, Any]:
        """The cells that differ from their defaults, for `expanded`."""
        return {
            name: _CODECS[name][0](value) if name in _CODECS and value is not None else value
            for name, default in self._defaults.items()
            if (value := getattr(record, name)) != default
        }

    def expanded(self, cells: dict[str, Any]) -> R:
        for name in cells.keys() & _CODECS.keys():
            if cells[name] is not None:
                cells[name] = _CODECS[name][1](cells[name])
        return self.record(**cells)

    def encode(self, record: R) -> dict[str, Any]:
        """The record's own columns, without the joined ones."""
        values = {name: getattr(record, name) for name in self.fields if name not in self.joined}
        for name in self._encoded:
            if values[name] is not None:
                values[name] = _CODECS[name][0](values[name])
        return values

    def columns(self, records: Sequence[R]) -> dict[str, list[Any]]:
        """What `encode` gives for each, by column."""
        columns = {}
        for (name, default), usual in zip(self._defaults.items(), self._usual_cells, strict=True):
            if name not in self.joined:
                columns[name] = values = list(map(operator.attrgetter(name), records))
                if name in _CODECS:
                    encode = _CODECS[name][0]
                    values[:] = [
                        v if v is None else usual if v == default else encode(v) for v in values
                    ]
        return columns

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        return {
            field.name: field.default
            if field.default_factory is MISSING
            else field.default_factory()
            for field in fields(self.record)
        }

    @cached_property
    def _usual_cells(self) -> list[Any]:
        return [
            _CODECS[name][0](value) if name in _CODECS and value not in (None, MISSING) else value
            for name, value in self._defaults.items()
        ]

    @cached_property
    def _encoded(self) -> list[str]:
        return [name for name in self.fields if name in _CODECS and name not in self.joined]


NODES = Table("nodes", Node, added=(("valid_until", 3), ("version_of", 3)))
SYNAPSES = Table("synapses", Synapse, ("source", "target"), added=(("at", 3), ("valid_until", 3)))
HYPEREDGES = Table("hyperedges", Hyperedge, ("members",))
ENTITY_RULES = Table("entity_rules", EntityRule)
RETENTIONS = Table("retentions", Retention)
BONDS = Table("bonds", Bond, ("source", "target"))
TURNS = Table("turns", Turn)
ATTENTION = Table("attention", Attention)
PREFERENCES = Table("preferences", Preference)
SCREENINGS = Table("screenings", Screening)
MESSAGES = Table("messages", Message)
AUDIT = Table("audit", AuditEntry)
VERSIONS = Table("versions", Version, since=2)
FILES = Table("files", KnownFile, since=2)
