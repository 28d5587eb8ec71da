"""A unified diff of two texts, in bounded time."""

import re
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from itertools import accumulate

_MOST_COMPARISONS = 3_000_000  # About half a second.


class _Matcher(SequenceMatcher[str]):
    """difflib can take minutes over a few thousand lines that repeat, as in a table.

    Past its budget this one finds no more matches, so the diff is longer but still true. It counts
    work and not seconds, since a ticket is bound to its diff.
    """

    b2j: dict[str, list[int]]

    def __init__(self, before: list[str], after: list[str]) -> None:
        super().__init__(None, before, after)
        self._cost_to = [0, *accumulate(1 + len(self.b2j.get(line, ())) for line in before)]
        self._left = _MOST_COMPARISONS

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        cost = self._cost_to[-1 if ahi is None else ahi] - self._cost_to[alo]
        if cost > self._left:
            return Match(alo, blo, 0)
        self._left -= cost
        return super().find_longest_match(alo, ahi, blo, bhi)


def diff_of(old: str, new: str) -> str:
    """Without the header that names the files. That of a new file is only its lines."""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    lines = _hunks(before, after) if old else (f"+{line}" for line in after)
    unended = "\n\\ No newline at the end\n" if old else "\n"
    return "".join(line if line.endswith("\n") else line + unended for line in lines).rstrip("\n")


def _hunks(before: list[str], after: list[str]) -> Iterator[str]:
    for group in _Matcher(before, after).get_grouped_opcodes():
        first, last = group[0], group[-1]
        yield f"@@ -{_span(first[1], last[2])} +{_span(first[3], last[4])} @@\n"
        for tag, start, end, new_start, new_end in group:
            yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in before[start:end])
            if tag != "equal":
                yield from (f"+{line}" for line in after[new_start:new_end])


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{min(start + 1, end)},{end - start}"
