"""What each row of the benchmark is given."""

import math
from dataclasses import dataclass

from workbench.speed.stopwatch import Profiles, Stopwatch
from workbench.speed.stores import Stores


@dataclass(frozen=True)
class Session:
    """A row states its full sizes, and `scale` is the share of them to use."""

    scale: float
    stores: Stores
    profiles: Profiles | None
    progress: bool | None

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def repeats(self, full: int) -> int:
        """Falls more slowly than the sizes, so that a small run still has a mean to speak of."""
        return math.ceil(full * math.pow(self.scale, 0.25))

    def stopwatch(self, shape: str | None = None) -> Stopwatch:
        return Stopwatch(shape, self.profiles)
