"""One line of the table of speed, and the targets that it is held to."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Target:
    """`faster` and `slower` bound a ratio to the baseline; `under` and `over` bound our figure."""

    kind: Literal["faster", "slower", "under", "over"]
    bound: float

    def ratio(self, ours: float, baseline: float) -> float:
        return baseline / ours if self.kind == "faster" else ours / baseline

    def is_met(self, ours: float, baseline: float | None) -> bool:
        value = ours if baseline is None else self.ratio(ours, baseline)
        return value >= self.bound if self.kind in ("faster", "over") else value <= self.bound

    def wording(self, unit: str) -> str:
        return {
            "faster": f"{self.bound:g}× faster",
            "slower": f"at most {self.bound:g}×",
            "under": f"under {self.bound:g} {unit}",
            "over": f"at least {self.bound:g} {unit}",
        }[self.kind]


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """`ours` and `baseline` are means. `first` is our warm-up, which the mean leaves out."""

    measure: str
    target: Target
    ours: float
    unit: str = "ms"
    shape: str | None = None
    size: int | None = None
    repeats: int | None = None
    p95: float | None = None
    first: float | None = None
    lit: float | None = None
    against: str | None = None
    baseline: float | None = None
    baseline_p95: float | None = None
    baseline_size: int | None = None
    baseline_lit: float | None = None
    note: str | None = None
