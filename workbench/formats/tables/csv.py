"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from workbench.errors import InvalidInputError
from workbench.files import read_text
from workbench.formats.file import MAX_FILE_BYTES, File
from workbench.formats.tables.headers import Line, table_in
from workbench.formats.tables.table import NAMES, Table, plain_name

# No decoded text holds a lone surrogate, so as a separator it leaves each line whole.
_NO_SEPARATOR = "\ud800"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_FORMULA_GUARD = re.compile(r"'+[=+\-@\t\r\n]")


def read_delimited(file: File) -> list[Table]:
    separator, lines = split_lines(file.path)
    # Where cells end at semicolons, the comma is often the decimal mark.
    return [table_in(lines, file.source, file=file, decimal=None if separator == ";" else ".")]


def split_lines(path: Path) -> tuple[str, list[Line]]:
    """The separator, and each row with the line on which it starts."""
    # Our exports keep a NUL that a passage holds.
    text = read_text(path, keeps_nul=True).lstrip("\ufeff")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = _separator(text)
    try:
        return separator, _lines(path, text, separator, strict=True)
    except csv.Error:
        # Quotes stand inside a cell. Tab-separated files mostly mean them as plain characters.
        quoting = csv.QUOTE_NONE if separator in ("\t", _NO_SEPARATOR) else csv.QUOTE_MINIMAL
        return separator, _lines(path, text, separator, quoting=quoting)


def _lines(path: Path, text: str, separator: str, **dialect: Any) -> list[Line]:
    # A quote that is never closed swallows this last line.
    stream = io.StringIO(f"{text}\n\n")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, **dialect)
    lines: list[Line] = []
    start = 1
    for cells in reader:
        lines.append((start, [_unguarded(cell.strip()) for cell in cells]))
        start = reader.line_num + 1
    if lines[-1][1]:
        raise InvalidInputError(
            f"{path.as_posix()}:{lines[-1][0]} opens a quote that is never closed. Close it, or "
            'write a quote inside a cell as "".'
        )
    return lines


def _unguarded(cell: str) -> str:
    """Exports put an apostrophe before what a spreadsheet would run as a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA_GUARD.match(cell) else cell


def _separator(text: str) -> str:
    """The one that gives the most rows of one width."""
    if plain_name(text.lstrip()[:40].partition("\n")[0]) in NAMES["text"]:
        return _NO_SEPARATOR
    fits = {separator: _fit(text[:1_000_000], separator) for separator in "\t;,|"}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][0] else _NO_SEPARATOR


def _fit(sample: str, separator: str) -> tuple[int, int]:
    reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    widths = [len(cells) for cells in islice(filter(None, reader), 100)]
    split = [width for width in widths if width > 1]
    if not split or (widths[0] == 1 and (len(split) < 2 or len(split) * 3 < len(widths))):
        return 0, 0
    width, count = max(Counter(split).items(), key=lambda item: item[::-1])
    return len(split) + count, width
