"""Every stored record as JSON Lines. The same records always give the same bytes."""

import base64
import json
from collections.abc import Iterator
from typing import Any

from workbench.ingest.graphs.dump_format import FORMAT, TABLES, VERSION, encode
from workbench.store.tables import NODES
from workbench.store.transactions import Reader


def dump_lines(reader: Reader) -> Iterator[str]:
    yield _line({"format": FORMAT, "version": VERSION, "embedder": reader.embedder.name})
    counts = {}
    for name, table in TABLES.items():
        records = reader.select(table)
        counts[name] = len(records)
        for key, record in records.items():
            values = {"table": name, **encode(table, record)}
            if table is NODES and (vectors := reader.vectors_of(key)):
                content_hash, data = (base64.b64encode(part).decode() for part in vectors)
                values["vectors"] = {"key": content_hash, "data": data}
            if table is NODES:
                values["salt"] = next(reader.salted([key])).salt.hex()
            yield _line(values)
    yield _line({"format": FORMAT, "counts": counts})


def _line(values: dict[str, Any]) -> str:
    text = json.dumps(values, ensure_ascii=False)
    # JSON allows these as they are, but `str.splitlines` and some editors end a line there.
    for character in "\x85\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text + "\n"
