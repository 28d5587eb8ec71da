"""Excel workbooks."""

import re
import zipfile
from functools import partial
from pathlib import Path

from workbench.formats.file import File, check_office_file, check_unpacked
from workbench.formats.tables.headers import table_in
from workbench.formats.tables.table import Table

_BYTES_PER_CELL = 32
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,7})"')
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
# Excel holds a time of day as a moment on its day zero.
_DAY_ZERO = re.compile(r"^1899-12-3[01] (?=\d\d:\d\d:\d\d)")


def read_workbook(file: File) -> list[Table]:
    import fastexcel

    check_office_file(file.path)
    _check_extent(file.path)
    book = fastexcel.read_excel(file.path)
    tables = []
    for sheet in book.sheet_names:
        load = partial(book.load_sheet, sheet, header_row=None, skip_rows=0)
        texts, numbers = load(dtypes="string").to_polars(), load(dtypes="float").to_polars()
        rows = zip(texts.iter_rows(), numbers.iter_rows(), strict=True)
        lines = ((number, list(map(_cell, *row))) for number, row in enumerate(rows, 1))
        tables.append(table_in(lines, partial(_place, file, sheet), file=file, part=sheet))
    return tables


def _place(file: File, sheet: str, row: int) -> str:
    return file.source(f"{sheet} row {row}")


def _cell(text: str | None, number: float | None) -> str:
    """As text, a number is rounded to nine places."""
    if text and number is not None and _NUMBER.fullmatch(text) and float(text) != number:
        return f"{number:.15g}"
    return _DAY_ZERO.sub("", text).strip() if text else ""


def _check_extent(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far cell can cost gigabytes."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as part:
                extent = _EXTENT.search(part.read(4096))
            if extent:
                letters = enumerate(reversed(extent[1]))
                width = sum((letter - ord("A") + 1) * 26**power for power, letter in letters)
                check_unpacked(path, width * int(extent[2]) * _BYTES_PER_CELL)
