"""Notes that count their cases, so that a large graph gives a short report."""

from collections import Counter


class Tally:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, object] = {}
        self._remarks: dict[str, None] = {}

    def add(self, what: str, example: object = None, *, count: int = 1) -> None:
        if count:
            self._counts[what] += count
            self._first.setdefault(what, example)

    def remark(self, sentence: str) -> None:
        self._remarks[sentence] = None

    def notes(self) -> list[str]:
        return [*map(self._note, self._counts), *self._remarks]

    def _note(self, what: str) -> str:
        example = "" if self._first[what] is None else f" (the first is {self._first[what]!r:.80})"
        return f"{what}: {self._counts[what]:,}{example}."
