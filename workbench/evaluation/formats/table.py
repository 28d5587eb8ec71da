"""A user's own questions: a table with a `question` column, and `gold_ids`, `gold` or `quote`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.evaluation.benchmark import Question, gold_of
from workbench.evaluation.gold import Gold
from workbench.ingest.records import is_missing
from workbench.ingest.tables.delimited import split_lines
from workbench.ingest.textfile import read_json_lines

Rows = Iterable[tuple[str, Any]]

_QUESTION = ("question", "query")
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


def read_questions(rows: Rows) -> tuple[Question, ...]:
    """Rows that repeat a question add to what it needs."""
    questions: dict[str, Question] = {}
    for place, row in rows:
        try:
            question = _question(row, len(questions) + 1, questions)
        except InvalidInputError as error:
            raise InvalidInputError(f"{place}: {error}") from None
        questions[question.id] = question
    return tuple(questions.values())


def _question(written: object, number: int, earlier: Mapping[str, Question]) -> Question:
    if not isinstance(written, Mapping):
        raise InvalidInputError(f"expected a dict with a question; got {type(written).__name__}.")
    present = ((_column(key), value) for key, value in written.items() if not is_missing(value))
    row = {key: value for key, value in present if not isinstance(value, str) or value.strip()}
    if not row.keys() & set(_QUESTION):
        raise InvalidInputError("the question is missing. Put it in a column named question.")
    text = checks.label("question", row.get("question", row.get("query")))
    gold = _gold(row)
    same_text = (question.id for question in earlier.values() if question.text == text)
    question_id = checks.label("id", row["id"] if "id" in row else next(same_text, f"q{number}"))
    if first := earlier.get(question_id):
        if first.text != text:
            raise InvalidInputError(f"the id {question_id!r} is used for two questions.")
        return replace(first, gold=tuple(dict.fromkeys((*first.gold, *gold))))
    aliases = row.get("answer_aliases", ())
    answers = (row.get("answer"), *(aliases if isinstance(aliases, list | tuple) else [aliases]))
    kind = str(row["type"]) if "type" in row else None
    return Question(question_id, text, gold, kind, tuple(str(a) for a in answers if a is not None))


def _gold(row: Mapping[str, Any]) -> tuple[Gold, ...]:
    cell: Any = next((row[name] for name in _GOLD if name in row), [])
    if isinstance(cell, str):
        cell = _cell_as_list(cell)
    needed = list(cell) if isinstance(cell, Iterable) and not isinstance(cell, Mapping) else [cell]
    if "quote" in row:
        needed.append({"source": row.get("source"), "quote": row["quote"]})
    if not needed:
        raise InvalidInputError("it has no gold. Fill in gold_ids, or a quote and its source.")
    return gold_of(needed)


def _cell_as_list(cell: str) -> Any:
    """JSON, or "a; b | c", which needs a, and either b or c."""
    if cell.lstrip().startswith(("[", "{")):
        try:
            return json.loads(cell)
        except ValueError:
            raise InvalidInputError(f"{cell!r} is not valid JSON. Write ids as: a; b") from None
    parts = (part for part in re.split(r"[;,\n]", cell) if part.strip())
    return [[option.strip() for option in part.split("|")] for part in parts]


def as_row(question: Question) -> dict[str, Any]:
    gold = [[label.to_dict() for label in needed.labels] for needed in question.gold]
    return {"id": question.id, "question": question.text, "gold": gold}


def gold_columns(row: Mapping[str, Any]) -> set[str]:
    return {name for name in row if _column(name) in (*_GOLD, "source", "quote")}
