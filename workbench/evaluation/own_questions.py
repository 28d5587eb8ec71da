"""A user's own questions: a table with a `question` column, and `gold_ids`, `gold` or `quote`."""

import hashlib
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from workbench import checks
from workbench.errors import InvalidInputError, WorkbenchWarning
from workbench.evaluation.benchmark import (
    Corpus,
    Gold,
    Label,
    Loaded,
    Passage,
    Question,
    gold_of,
    needs_of,
    with_needs,
)
from workbench.formats.file import read_json_lines
from workbench.formats.records import is_missing
from workbench.formats.tables.csv import split_lines
from workbench.text.words import counted

Row = dict[str, Any]
Rows = Iterable[tuple[str, Any]]

_QUESTION = ("question", "query")
_UNMARKED = "with no gold passage"
_GOLD = ("gold_ids", "gold", "gold_id")


def rows_of(path: Path) -> Rows:
    if path.suffix.lower() == ".parquet":
        try:
            return numbered(pl.read_parquet(path).to_dicts())
        except pl.exceptions.PolarsError as error:
            raise InvalidInputError(f"{path} is not a Parquet file ({error}).") from None
    return _csv_rows(path) if path.suffix.lower() in (".csv", ".tsv") else read_json_lines(path)


def numbered(rows: Iterable[Any]) -> Rows:
    return ((f"Row {number}", row) for number, row in enumerate(rows, 1))


def _csv_rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """The header is the first line with a question column."""
    separator, lines = split_lines(path)
    for above, (_, names) in enumerate(lines):
        header = list(map(_column, names))
        if len(header) > 1 and set(header) & set(_QUESTION):
            for number, cells in lines[above + 1 :]:
                place = f"{path.as_posix()}:{number}"
                if any(cells[len(header) :]):
                    raise InvalidInputError(
                        f"{place} has more cells than the header. Put quotes around a cell "
                        f"that holds {separator!r}."
                    )
                if any(cells) and list(map(_column, cells)) != header:
                    yield place, dict(zip(header, cells, strict=False))
            return
    raise InvalidInputError(f"{path} needs a header with the columns question and gold_ids.")


def _column(name: object) -> str:
    return "_".join(str(name).lower().replace("-", " ").split())


def read_questions(rows: Rows, passages: Iterable[Passage] = ()) -> Loaded:
    """Rows that repeat a question add to what it needs. An empty list means "not marked yet"."""
    questions = _read(rows, needs_gold=True)
    if unmarked := [question.text for question in questions if not needs_of(question)]:
        warnings.warn(
            f"Left out {counted(len(unmarked), 'question')} with nothing marked, such as "
            f"{unmarked[0]!r}.",
            WorkbenchWarning,
            stacklevel=2,
        )
    marked = tuple(filter(needs_of, questions))
    return Loaded([Corpus(tuple(passages), marked)], Counter({_UNMARKED: len(unmarked)}))


def read_by_memory(rows: Rows, passages: Iterable[Passage]) -> Loaded:
    """Each question searches the passages of its own `memory`, at the time `asked_at`."""
    held: dict[str, list[Passage]] = {}
    for passage in passages:
        record = dict(passage)
        memory = checks.label("Each passage's memory", record.pop("memory", None))
        held.setdefault(memory, []).append(record)
    asked: dict[tuple[str, datetime | None], list[tuple[str, Row]]] = {}
    for number, (place, written) in enumerate(rows, 1):
        row = {"id": f"q{number}"} | _filled(written)
        memory = checks.label(f"{place}: memory", row.get("memory"))
        if memory not in held:
            raise InvalidInputError(f"{place}: no passage has the memory {memory!r}. Add some.")
        now = checks.moment(f"{place}: asked_at", row["asked_at"]) if "asked_at" in row else None
        asked.setdefault((memory, now), []).append((place, row))
    loaded = Loaded([], Counter())
    for (memory, now), own in asked.items():
        questions = _read(own, needs_gold=True)
        if marked := tuple(filter(needs_of, questions)):
            loaded.corpora.append(Corpus(tuple(held[memory]), marked, now=now))
        loaded.dropped[_UNMARKED] += len(questions) - len(marked)
    return loaded


def read_for_marking(rows: Rows) -> tuple[Question, ...]:
    """As `read_questions`, with the questions that have no gold yet."""
    return _read(rows, needs_gold=False)


def _read(rows: Rows, *, needs_gold: bool) -> tuple[Question, ...]:
    questions: dict[str, Question] = {}
    for place, written in rows:
        try:
            row = _filled(written)
            question = _question(row, len(questions) + 1, questions)
            if needs_gold and not _needed(row) and _gold_cell(row) != []:
                raise InvalidInputError(
                    "it has no gold. Fill in gold_ids, or a quote and its source."
                )
        except InvalidInputError as error:
            raise InvalidInputError(f"{place}: {error}") from None
        questions[question.id] = question
    return tuple(questions.values())


def _filled(written: object) -> dict[str, Any]:
    """The cells that hold something, under the usual spelling of their column."""
    if not isinstance(written, Mapping):
        raise InvalidInputError(f"expected a dict with a question; got {type(written).__name__}.")
    present = ((_column(key), value) for key, value in written.items() if not is_missing(value))
    return {key: value for key, value in present if not isinstance(value, str) or value.strip()}


def _text(row: Mapping[str, Any]) -> str:
    if not row.keys() & set(_QUESTION):
        raise InvalidInputError("the question is missing. Put it in a column named question.")
    return checks.label("question", row.get("question", row.get("query")))


def _question(row: Mapping[str, Any], number: int, earlier: Mapping[str, Question]) -> Question:
    text, gold = _text(row), gold_of(_needed(row))
    same_text = (question.id for question in earlier.values() if question.text == text)
    question_id = checks.label("id", row["id"] if "id" in row else next(same_text, f"q{number}"))
    if first := earlier.get(question_id):
        if first.text != text:
            raise InvalidInputError(f"the id {question_id!r} is used for two questions.")
        return with_needs(first, dict.fromkeys((*needs_of(first), *gold)))
    aliases = row.get("answer_aliases", ())
    answers = (row.get("answer"), *(aliases if isinstance(aliases, list | tuple) else [aliases]))
    kind = str(row["type"]) if "type" in row else None
    return Question(question_id, text, gold, kind, tuple(str(a) for a in answers if a is not None))


def _gold_cell(row: Mapping[str, Any]) -> list[Any] | None:
    cell: Any = next((row[name] for name in _GOLD if name in row), None)
    if isinstance(cell, str):
        cell = _cell_as_list(cell)
    if cell is None:
        return None
    return list(cell) if isinstance(cell, Iterable) and not isinstance(cell, Mapping) else [cell]


def _needed(row: Mapping[str, Any]) -> list[Any]:
    quoted = [{"source": row.get("source"), "quote": row["quote"]}] if "quote" in row else []
    return [*(_gold_cell(row) or ()), *quoted]


def _cell_as_list(cell: str) -> Any:
    """JSON, or "a; b | c", which needs a, and either b or c."""
    if cell.lstrip().startswith(("[", "{")):
        try:
            return json.loads(cell)
        except ValueError:
            raise InvalidInputError(f"{cell!r} is not valid JSON. Write ids as: a; b") from None
    parts = (part for part in re.split(r"[;,\n]", cell) if part.strip())
    return [[option.strip() for option in part.split("|")] for part in parts]


def with_question(rows: Sequence[Row], question: Question) -> list[Row]:
    """The rows, changed as little as can be so that the question needs just its `gold`.

    A need stays in the row that held it, and a new one joins the question's first row.
    """
    text, needs = question.text.strip(), needs_of(question)
    held = {
        number: gold_of(_needed(row))
        for number, row in enumerate(map(_filled, rows))
        if _text(row).strip() == text
    }
    if not held:
        is_taken = any(other.id == question.id for other in read_for_marking(numbered(rows)))
        new = {"id": id_for(text) if is_taken else question.id, "question": text}
        return [*rows, _with_gold(new, needs)] if needs else list(rows)
    wanted = {number: [n for n in olds if n in needs] for number, olds in held.items()}
    for need in needs:
        if not any(need in kept for kept in wanted.values()):
            homes = (i for i in held for old in held[i] if set(old.labels) & set(need.labels))
            wanted[next(homes, min(held))].append(need)
    result = []
    for number, row in enumerate(rows):
        if number in held and tuple(wanted[number]) != held[number]:
            row = _with_gold(row, sorted(wanted[number], key=needs.index))
            # A row goes with its last mark, unless the user wrote something else in it.
            if row == {"id": id_for(text), "question": text, "gold": []}:
                continue
        result.append(row)
    return result


def id_for(text: str) -> str:
    return f"q-{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def _with_gold(row: Row, needs: Iterable[Gold]) -> Row:
    """A label that stays is written as it was, with any keys that the user gave it."""
    filled = _filled(row)
    items = (item for n in _needed(filled) for item in (n if isinstance(n, list) else [n]))
    written = {Label.read(item): item for item in items}
    gold = [[written.get(label, label.to_dict()) for label in need.labels] for need in needs]
    name = next((name for name in _GOLD if name in filled), "gold")
    column = next((key for key in row if _column(key) == name), name)
    # The quote has moved into the list, or was unmarked.
    moved = {key for key in row if _column(key) == "quote" and "quote" in filled}
    return {key: value for key, value in row.items() if key not in moved} | {column: gold}
