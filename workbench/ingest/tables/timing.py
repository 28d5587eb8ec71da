"""When each row happened."""

from datetime import date

from workbench.ingest.tables import dates
from workbench.ingest.tables.casting import CHOSEN, Casting
from workbench.ingest.tables.table import plain_name


def moments(casting: Casting) -> tuple[dict[int, date], set[int]]:
    """Each row's time, and the rows whose cells say more than that time does."""
    table, columns = casting.table, casting.having("at")
    clocks = list(filter(casting.holds("times"), columns))
    day = next((column for column in columns if column not in clocks), None)
    if day is None:
        if clocks:
            table.notes.append("Times of day without a date stay in metadata.")
        return {}, set(range(len(table.places)))
    if table.has_fields and day.strip().lower() == "at" and casting.holds("numbers")(day):
        return table.columns[day], set()
    read = casting.values.moments(day)
    unread = [row for row, moment in read.items() if moment is None]
    if unread and (casting.reasons[day] == CHOSEN or plain_name(day) == "at"):
        raise casting.values.error(day, unread[0], "is not a date. Write it as 2026-03-01 14:30.")
    found = {row: moment for row, moment in read.items() if moment}
    for row, clock in (table.columns[clocks[0]] if clocks else {}).items():
        try:
            found[row] = dates.at_time(found[row], str(clock).strip())
        except (KeyError, ValueError, OverflowError):
            unread.append(row)
    table.note(f"Kept in metadata what is no date or time in {day!r}", sorted(set(unread)))
    is_more = len(columns) > 1 + len(clocks[:1]) or plain_name(day) == "year"
    return found, set(range(len(table.places)) if is_more else unread)


def fill_gaps(found: dict[int, date], threads: list[str]) -> list[int]:
    """Give an untimed turn the time of its neighbour, or it would be ordered after all others."""
    latest = {threads[row]: found[row] for row in sorted(found, reverse=True)}
    filled = []
    for row, thread in enumerate(threads):
        if row in found:
            latest[thread] = found[row]
        elif thread in latest:
            found[row] = latest[thread]
            filled.append(row)
    return filled
