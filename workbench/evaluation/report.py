"""The result of a comparison."""

from dataclasses import dataclass

import polars as pl

from workbench.settings import Settings


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """`table` has a row per method, with recall in percent. `per_question` has what it averages."""

    benchmark: str
    embedder: str | None
    settings: Settings
    per_question: pl.DataFrame

    @property
    def table(self) -> pl.DataFrame:
        return self.per_question.group_by("method", maintain_order=True).agg(
            pl.col(r"^recall@\d+$").mean()
        )

    def __repr__(self) -> str:
        table = self.table
        headers = [name.capitalize() for name in table.columns[1:]]
        lines = [self.benchmark, f"Embedder: {self.embedder or 'none (words only)'}", ""]
        lines.append(f"{'Method':<8}" + "".join(f"{header:>11}" for header in headers))
        for method, *scores in table.iter_rows():
            lines.append(f"{method:<8}" + "".join(f"{score:>11.1f}" for score in scores))
        return "\n".join(lines)
