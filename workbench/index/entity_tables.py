"""The entities and their rules as frames."""

import polars as pl

from workbench.graph import ids
from workbench.index.index import Index
from workbench.index.rules import BUILT_IN

_NAMES = pl.List(pl.String)
_ENTITY = {
    "id": pl.String,
    "name": pl.String,
    "types": _NAMES,
    "passages": pl.Int64,
    "about": pl.Int64,
    "aliases": _NAMES,
}


def entity_frame(index: Index) -> pl.DataFrame:
    rows = [
        (
            ids.entity_id(entity.key),
            entity.label,
            index.entities.types_of(entity),
            len(entity.mentions),
            len(entity.about),
            [alias.label for alias in entity.aliases],
        )
        for entity in index.entities.all()
    ]
    frame = pl.DataFrame(rows, schema=_ENTITY, orient="row")  # type: ignore[arg-type]
    return frame.sort("passages", "id", descending=[True, False])


def rule_frame(index: Index) -> pl.DataFrame:
    rules = index.entities.rules
    rows = [("built-in", name, text) for name, text in BUILT_IN.items() if name in rules.built_in]
    rows += [(rule.kind, rule.name, rule.value) for rule in rules.records]
    return pl.DataFrame(rows, schema=["kind", "name", "value"], orient="row")
