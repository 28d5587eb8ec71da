"""What the rows of passages and of edges have in common."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from workbench.ingest.tables.dates import spelled
from workbench.ingest.tables.table import Table, is_blank, plain_name
from workbench.ingest.tables.values import from_json


def written(value: Any) -> str:
    """A cell as it reads in a sentence."""
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return f"({', '.join(f'{k}: {written(v)}' for k, v in value.items() if v is not None)})"
    if isinstance(value, list | tuple):
        return ", ".join(written(item) for item in value if item is not None)
    if isinstance(value, date):
        return spelled(value)
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def rendering(cells: Mapping[str, Any]) -> str:
    """Such as "Name: Mara. City: Lund."."""
    sentences = []
    for column, value in cells.items():
        if not is_blank(value):
            label = " ".join(column.replace("_", " ").replace(".", " ").split()).capitalize()
            text = written(value).strip()
            sentences.append(f"{label}: {text}{'' if text.endswith(tuple('.!?。')) else '.'}")
    return " ".join(sentences)


class Keys(dict[str, str]):
    """Each column's key in metadata."""

    def __init__(self, table: Table) -> None:
        super().__init__((column, table.key(column)) for column in table.columns)
        self._holders = [column for column in table.columns if plain_name(column) == "metadata"]

    def metadata(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """A column that is itself named metadata gives its entries."""
        metadata = {self[column]: value for column, value in cells.items()}
        for column in self._holders:
            if isinstance(entries := from_json(cells.get(column)), Mapping):
                del metadata[self[column]]
                metadata |= entries
        return metadata
