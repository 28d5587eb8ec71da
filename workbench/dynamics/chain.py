"""The Memory Chain, solved exactly: a working trace that fades fast feeds a core trace."""

import math
from typing import NamedTuple

from workbench.settings import Settings


class Chain(NamedTuple):
    """dr₁/dt = -fast·r₁ and dr₂/dt = transfer·r₁ - slow·r₂, with rates per day."""

    fast: float
    slow: float
    transfer: float

    @classmethod
    def of(cls, importance: float, settings: Settings) -> "Chain":
        transfer = settings.transfer * (0.2 + importance**2)
        return cls(settings.working_fade, settings.core_fade, transfer)

    def working_after(self, working: float, days: float) -> float:
        return working * math.exp(-self.fast * days)

    def core_after(self, working: float, core: float, days: float) -> float:
        gap = abs(self.fast - self.slow)
        flow = -math.expm1(-gap * days) / gap if gap else days
        passed = self.transfer * working * flow * math.exp(-min(self.fast, self.slow) * days)
        return core * math.exp(-self.slow * days) + passed

    def peak(self, working: float, core: float, days: float) -> float:
        """The most that the core trace reaches within these days."""
        return self.core_after(working, core, min(days, self._days_rising(working, core)))

    def _days_rising(self, working: float, core: float) -> float:
        inflow, gap = self.transfer * working, self.fast - self.slow
        if inflow <= self.slow * core:
            return 0.0
        if not self.slow or not self.fast:
            return math.inf
        # The general form is all rounding error where the rates are nearly equal.
        if math.isclose(self.fast, self.slow, rel_tol=1e-7):
            return 1 / self.slow - core / inflow
        return (math.log(self.fast / self.slow) - math.log1p(gap * (core / inflow))) / gap
