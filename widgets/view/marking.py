"""Passages marked as relevant in a view, which become a benchmark.

The file is the record. A view keeps only what was done since the last save, and plays that over
the file as it is now, so a save undoes nothing that was written meanwhile.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.errors import InvalidInputError
from workbench.evaluation.benchmark import Gold, Label, Question, needs_of, with_needs
from workbench.evaluation.own_questions import id_for, read_for_marking, rows_of, with_question
from workbench.files import path_of, real_path, write_text
from workbench.index.index import Index
from workbench.ingest.report import printable

_USUAL_FILE = "questions.jsonl"
_MOST_LISTED = 200

Needs = tuple[Gold, ...]


@dataclass(frozen=True)
class _Change:
    """A label to remove, or to add: as a need of its own, or `beside` the labels of one."""

    label: Label
    beside: tuple[Label, ...] = ()
    is_removal: bool = False


class _File:
    """The questions of a file by their text, read again whenever it has changed."""

    def __init__(self, path: Path) -> None:
        self.name, self.path = path.as_posix(), real_path(path)
        self.questions: dict[str, Question] = {}
        self.rows: list[dict[str, Any]] = []
        self.problem = ""
        self._stamp: object = None

    def look(self) -> None:
        """A fault is only noted, so that the view still draws."""
        try:
            status = self.path.stat()
            stamp: object = (status.st_ino, status.st_mtime_ns, status.st_size)
        except (OSError, ValueError):
            stamp = None
        if stamp != self._stamp:
            self._stamp = stamp
            try:
                self.read()
            except InvalidInputError as error:
                self.problem = str(error)

    def read(self) -> None:
        rows = list(rows_of(self.path)) if os.path.lexists(self.path) else []
        questions: dict[str, Question] = {}
        for question in read_for_marking(rows):
            first = questions.get(question.text.strip(), question)
            gold = tuple(dict.fromkeys((*needs_of(first), *needs_of(question))))
            questions[question.text.strip()] = with_needs(first, gold)
        self.questions, self.rows, self.problem = questions, [row for _, row in rows], ""


class Marks:
    def __init__(self) -> None:
        self._file, self._is_chosen = _File(Path(_USUAL_FILE)), False
        # Questions from a report, or from the file that was open before.
        self._given: dict[str, Question] = {}
        self._changes: dict[str, list[_Change]] = {}
        self._dropped: set[str] = set()
        self._matches: dict[Label, set[str]] = {}
        self._matched_in: object = None

    def questions(self, index: Index) -> tuple[Question, ...]:
        self._file.look()
        now = (self._question(index, text) for text in self._own(index))
        if marked := [question for question in now if needs_of(question)]:
            # Those from a report and those from the file may have the same ids.
            is_clash = len({question.id for question in marked}) < len(marked)
            return tuple(replace(q, id=id_for(q.text)) if is_clash else q for q in marked)
        raise _nothing_marked()

    def adopt(self, question: Question) -> None:
        self._given.setdefault(question.text.strip(), question)

    def gold(self, index: Index, query: str) -> list[frozenset[str]]:
        """For each thing that the question needs, the passages that supply it."""
        self._file.look()
        return [self._supply(index, need.labels) for need in self._needs(index, query)]

    def shown(self, index: Index, query: str, found: Iterable[str]) -> dict[str, Any]:
        """What the page lists. A stale mark shows no quote, which may have been forgotten."""
        question, context = query.strip(), set(found)

        def option(label: Label) -> dict[str, Any]:
            passages = sorted(self._passages(index, label))
            names = dict.fromkeys(index.node(node_id).label for node_id in passages)
            name = " or ".join(names) or label.source or label.id or "A passage"
            return {"key": _key(label), "ids": passages, "name": name}

        needs = [
            {
                "options": list(map(option, need.labels)),
                "isFound": not context.isdisjoint(self._supply(index, need.labels)),
            }
            for need in self._needs(index, question)
        ]
        texts = list({**self._file.questions, **self._given, **self._changes})
        return {
            "question": question,
            "needs": needs,
            "questions": texts[-_MOST_LISTED:],
            "total": len(texts),
            "unsaved": sum(map(len, self._changes.values())),
            "isSaved": bool(self._file.questions or self._is_chosen) and not self._given,
            "hasDropped": question in self._dropped,
            "file": printable(self._file.name),
            "path": printable(str(self._file.path)),
            "isChosen": self._is_chosen,
            "problem": printable(self._file.problem),
        }

    def mark(
        self, index: Index, question: str, id: str, quote: str | None, instead_of: str | None
    ) -> None:
        """This takes the place of an unsaved mark of the passage. A saved one keeps its place."""
        if not question.strip() or id not in index.slots:
            raise InvalidInputError("Ask a question first, and mark one of the memory's passages.")
        label, needs = Label.of(index.node(id), quote), self._needs(index, question)
        beside: tuple[Label, ...] = ()
        if instead_of is not None:
            # The page names a need by the key of a label, which a stale one has too.
            for need in needs:
                if instead_of in {*self._supply(index, need.labels), *map(_key, need.labels)}:
                    beside = beside or need.labels
            if not beside:
                raise InvalidInputError(
                    f"Mark {instead_of!r} first; then another can stand for it."
                )
        self._withdraw(question, lambda other: id in self._passages(index, other))
        left = self._needs(index, question)
        if quote or beside or not any(id in self._supply(index, need.labels) for need in left):
            self._changes.setdefault(question.strip(), []).append(_Change(label, beside))

    def unmark(self, index: Index, question: str, id: str) -> None:
        """`id` is a passage's, or the one that a stale label names, or a label's key."""

        def is_meant(label: Label) -> bool:
            passages = self._passages(index, label)
            return id == _key(label) or (id in passages if passages else id == label.id)

        self._withdraw(question, is_meant)
        for need in self._needs(index, question):
            for label in filter(is_meant, need.labels):
                removal = _Change(label, is_removal=True)
                self._changes.setdefault(question.strip(), []).append(removal)

    def drop_unmatched(self, index: Index) -> None:
        """A quote that no file holds may not outlive its passage."""
        saved = {
            label for q in self._file.questions.values() for n in needs_of(q) for label in n.labels
        }

        def stays(label: Label) -> bool:
            return label in saved or bool(self._passages(index, label))

        for text, question in self._given.items():
            self._given[text] = with_needs(question, _keeping(needs_of(question), stays))
        for text, changes in list(self._changes.items()):
            kept = [change for change in changes if stays(change.label)]
            self._changes[text] = [replace(c, beside=tuple(filter(stays, c.beside))) for c in kept]
            if any(not change.is_removal for change in changes if change not in kept):
                self._dropped.add(text)
        self._matches = {}

    def load(self, path: object) -> None:
        """Unsaved marks stay, and will be saved to this file."""
        file = _File(path_of(path, ".jsonl"))
        if not os.path.lexists(file.path):
            raise InvalidInputError(f"There is no file {file.path}. Saving would make it.")
        file.read()
        self._file, self._is_chosen = file, True

    def save(self, index: Index, path: object) -> None:
        """Another file than the open one gets all the questions, beside its own."""
        file = _File(path_of(path, ".jsonl"))
        file.read()
        self._file.look()
        is_open = file.path == self._file.path
        texts = list({**self._given, **self._changes}) if is_open else self._own(index)
        if not texts and not (is_open and os.path.lexists(file.path)):
            raise _nothing_marked()
        rows = file.rows
        for text in texts:
            start = self._start(text)
            held = file.questions.get(text, with_needs(start, ()))
            brought = needs_of(start) if text in self._given or not is_open else ()
            needs = self._changed(index, self._merged(index, needs_of(held), brought), text)
            rows = with_question(rows, with_needs(held, needs))
        if rows != file.rows:
            lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            write_text(file.path, "".join(lines))
        self._file, self._is_chosen = file, True
        self._given, self._changes, self._dropped = {}, {}, set()

    def _own(self, index: Index) -> list[str]:
        """A file that nobody chose may hold questions for other memories too."""
        saved = (
            text
            for text, question in self._file.questions.items()
            if self._is_chosen
            or any(self._supply(index, need.labels) for need in needs_of(question))
        )
        return list(dict.fromkeys((*saved, *self._given, *self._changes)))

    def _start(self, text: str) -> Question:
        known = self._given.get(text) or self._file.questions.get(text)
        return known or Question(id_for(text), text, ())

    def _question(self, index: Index, text: str) -> Question:
        start = self._start(text)
        return with_needs(start, self._changed(index, needs_of(start), text))

    def _needs(self, index: Index, question: str) -> Needs:
        return needs_of(self._question(index, question.strip()))

    def _withdraw(self, question: str, is_meant: Callable[[Label], bool]) -> None:
        """Take back unsaved marks."""
        self._file.look()
        text = question.strip()
        self._dropped.discard(text)
        changes = self._changes.pop(text, [])
        if kept := [c for c in changes if c.is_removal or not is_meant(c.label)]:
            self._changes[text] = kept

    def _changed(self, index: Index, needs: Needs, text: str) -> Needs:
        for change in self._changes.get(text, ()):
            needs = self._applied(index, needs, change)
        return needs

    def _applied(self, index: Index, needs: Needs, change: _Change) -> Needs:
        def differs(label: Label) -> bool:
            return not self._meet(index, [label], [change.label])

        if change.is_removal:
            return _keeping(needs, lambda label: label != change.label)
        places = (
            place
            for labels in (change.beside, [change.label])
            for place, need in enumerate(needs)
            if self._meet(index, need.labels, labels)
        )
        place = next(places, None)
        if place is None:
            return (*needs, Gold((change.label,)))
        home = needs[place]
        labels = [label if differs(label) else change.label for label in home.labels]
        home = replace(home, labels=tuple(dict.fromkeys((*labels, change.label))))
        return (*_keeping(needs[:place], differs), home, *_keeping(needs[place + 1 :], differs))

    def _merged(self, index: Index, held: Needs, brought: Needs) -> Needs:
        """A need that shares a passage with one that is held adds only its other choices."""
        needs = list(held)
        for need in (need for need in brought if need not in held):
            places = (i for i, old in enumerate(held) if self._meet(index, old.labels, need.labels))
            if (place := next(places, None)) is None:
                needs.append(need)
            else:
                old = needs[place].labels
                new = (label for label in need.labels if not self._meet(index, old, [label]))
                needs[place] = replace(needs[place], labels=(*old, *new))
        return tuple(needs)

    def _meet(self, index: Index, some: Sequence[Label], others: Sequence[Label]) -> bool:
        shared = self._supply(index, some) & self._supply(index, others)
        return bool(shared or set(some) & set(others))

    def _supply(self, index: Index, labels: Iterable[Label]) -> frozenset[str]:
        return frozenset().union(*(self._passages(index, label) for label in labels))

    def _passages(self, index: Index, label: Label) -> set[str]:
        if self._matched_in != (id(index), index.revision):
            self._matched_in, self._matches = (id(index), index.revision), {}
        if label not in self._matches:
            self._matches[label] = label.passages(index)
        return self._matches[label]


def _nothing_marked() -> InvalidInputError:
    return InvalidInputError("Nothing is marked. Ask a question, then mark what it needs.")


def _key(label: Label) -> str:
    return hashlib.sha256(repr(label).encode()).hexdigest()[:16]


def _keeping(needs: Needs, keep: Callable[[Label], bool]) -> Needs:
    kept = (replace(need, labels=tuple(filter(keep, need.labels))) for need in needs)
    return tuple(need for need in kept if need.labels)
