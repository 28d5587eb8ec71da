"""Passages marked as relevant in a view, which become a benchmark."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from workbench.errors import InvalidInputError
from workbench.evaluation.benchmark import Question
from workbench.evaluation.formats.table import as_row, gold_columns, read_questions, rows_of
from workbench.evaluation.gold import Gold, Label
from workbench.files import write_text
from workbench.index.index import Index


class Marks:
    def __init__(self) -> None:
        self._by_text: dict[str, Question] = {}
        # For each question, the passages that were marked or unmarked here.
        self._decided: dict[str, set[str]] = {}
        self._resolved: tuple[object, list[frozenset[str]]] = (None, [])

    @property
    def questions(self) -> tuple[Question, ...]:
        if not self._by_text:
            raise InvalidInputError("Nothing is marked. Ask a question, then mark what it needs.")
        return tuple(self._by_text.values())

    def __len__(self) -> int:
        return len(self._by_text)

    def adopt(self, question: Question) -> None:
        self._by_text.setdefault(question.text, question)

    def gold(self, index: Index, query: str) -> list[frozenset[str]]:
        """For each thing that the question needs, the passages that supply it."""
        needs = self._needs(query)
        if self._resolved[0] != (index.revision, needs):
            self._resolved = (index.revision, needs), [need.passages(index) for need in needs]
        return self._resolved[1]

    def mark(
        self, index: Index, query: str, node_id: str, quote: str | None, instead_of: str | None
    ) -> None:
        if not query or node_id not in index.slots:
            raise InvalidInputError("Ask a question first, and mark one of the memory's passages.")
        label, needs = Label.of(index.node(node_id), quote), self._without(index, query, node_id)
        if instead_of is None:
            needs.append(Gold((label,)))
        else:
            place = next((i for i, n in enumerate(needs) if instead_of in n.passages(index)), None)
            if place is None:
                raise InvalidInputError(
                    f"Mark {instead_of!r} first; then another can stand for it."
                )
            needs[place] = replace(needs[place], labels=(*needs[place].labels, label))
        self._set(query, needs)
        self._decided.setdefault(query, set()).add(node_id)

    def unmark(self, index: Index, query: str, node_id: str) -> None:
        self._set(query, self._without(index, query, node_id))
        self._decided.setdefault(query, set()).add(node_id)

    def drop_unmatched(self, index: Index) -> None:
        """A quote may not outlive its passage."""
        for query in list(self._by_text):
            self._set(
                query, _keeping(self._needs(query), lambda label: bool(label.passages(index)))
            )
        self._resolved = (None, [])

    def save(self, index: Index, path: Path) -> None:
        """Add to what the file holds. Only labels that were unmarked here leave it."""
        marked = {question.text: question for question in self.questions}
        rows = []
        for place, row in rows_of(path) if path.exists() else ():
            [old] = read_questions([(place, row)])
            if old.text not in marked and old.text not in self._decided:
                rows.append(row)
                continue
            decided = self._decided.get(old.text, set())
            kept = _keeping(old.gold, lambda label, d=decided: d.isdisjoint(label.passages(index)))
            needs = dict.fromkeys(
                (*kept, *(marked.pop(old.text).gold if old.text in marked else ()))
            )
            others = {name: row[name] for name in row if name not in gold_columns(row)}
            if needs:
                rows.append({**others, "gold": as_row(replace(old, gold=tuple(needs)))["gold"]})
        rows += map(as_row, marked.values())
        write_text(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))

    def _needs(self, query: str) -> tuple[Gold, ...]:
        return self._by_text[query].gold if query in self._by_text else ()

    def _without(self, index: Index, query: str, node_id: str) -> list[Gold]:
        return _keeping(self._needs(query), lambda label: node_id not in label.passages(index))

    def _set(self, query: str, needs: list[Gold]) -> None:
        blank = Question(f"q-{hashlib.sha256(query.encode()).hexdigest()[:8]}", query, ())
        self._by_text[query] = replace(self._by_text.get(query, blank), gold=tuple(needs))
        if not needs:
            del self._by_text[query]


def _keeping(needs: tuple[Gold, ...], keep: Callable[..., bool]) -> list[Gold]:
    kept = (replace(need, labels=tuple(filter(keep, need.labels))) for need in needs)
    return [need for need in kept if need.labels]
