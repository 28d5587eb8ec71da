"""A report's results and record in one Parquet file."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from workbench.errors import InvalidInputError
from workbench.files import bytes_from, path_of, replacing


@dataclass(frozen=True)
class ReportFormat:
    """`key` marks the record among the file's metadata, and `name` is for messages."""

    key: str
    name: str

    def write(self, path: str | os.PathLike[str], results: pl.DataFrame, record: object) -> None:
        write = partial(results.write_parquet, metadata={self.key: json.dumps(record)})
        with replacing(path_of(path, ".parquet")) as draft:
            draft.write_bytes(bytes_from(write))

    def read(
        self, name_or_path: str | os.PathLike[str], shipped: Iterable[Path]
    ) -> tuple[pl.DataFrame, dict[str, Any]]:
        stored = {file.stem: file for file in shipped}
        path = stored.get(str(name_or_path), str(name_or_path))
        try:
            record = json.loads(pl.read_parquet_metadata(path)[self.key])
            return pl.read_parquet(path), record
        except (OSError, KeyError, pl.exceptions.PolarsError):
            names = f", or one of: {', '.join(sorted(stored))}" if stored else ""
            raise InvalidInputError(
                f"{str(name_or_path)!r} is no saved {self.name}. Give what its save() wrote{names}."
            ) from None
