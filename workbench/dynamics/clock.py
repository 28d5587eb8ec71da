"""Elapsed time, and a clock for experiments."""

from datetime import UTC, datetime, timedelta

from workbench import checks
from workbench.errors import InvalidInputError

SECONDS_PER_DAY = 86_400


def days_between(earlier: datetime, later: datetime) -> float:
    """Never negative, so that a clock that is set back fades nothing and revives nothing."""
    # Subtraction within one time zone would follow the wall clock across a change to summer time.
    return max(0.0, (later.timestamp() - earlier.timestamp()) / SECONDS_PER_DAY)


class SimulatedClock:
    """A clock that stands still until it is moved. Pass it as `Memory(clock=...)`.

    >>> clock = SimulatedClock("2026-03-01")
    >>> clock.advance(days=7, hours=6)
    >>> clock
    SimulatedClock('2026-03-08T06:00:00+00:00')
    """

    def __init__(self, start: datetime | str = "2026-01-01") -> None:
        self.start = self.now = checks.moment("start", start).astimezone(UTC)

    def __call__(self) -> datetime:
        return self.now

    def advance(
        self, days: float = 0, *, hours: float = 0, minutes: float = 0, seconds: float = 0
    ) -> None:
        """Move forward by the sum of these."""
        given = {"days": days, "hours": hours, "minutes": minutes, "seconds": seconds}
        amounts = {name: checks.number(name, value, high=1e12) for name, value in given.items()}
        try:
            self.now += timedelta(**amounts)
        except OverflowError:
            raise InvalidInputError("That is past the year 9999. Take a smaller step.") from None

    @property
    def days(self) -> float:
        """Since its start."""
        return days_between(self.start, self.now)

    def __repr__(self) -> str:
        return f"SimulatedClock({self.now.isoformat()!r})"
