import random
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
import xlsxwriter

import workbench as wb
from workbench.formats.tables.number_formats import NumberFormat


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


@contextmanager
def sheet_of(path, *rows, merged=(), **options):
    """A cell is a value, or a value and its number format."""
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet("S")
        for cells in merged:
            sheet.merge_range(cells, "")
        for number, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                value, code = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.write(number, column, value, book.add_format({"num_format": code}))
        yield book, sheet


@pytest.fixture
def rows_of(read, path):
    def written(*rows, **options):
        with sheet_of(path, *rows, **options):
            pass
        return read(path)

    return written


@pytest.mark.parametrize(
    ("number", "code", "shown", "value"),
    [
        (0.0425, "0.00%", "4.25%", 0.0425),
        (0.07, 9, "7%", 0.07),
        (0.04257, "0.0%", "4.3% (4.257%)", 0.04257),
        (2.675, "0.00", "2.68 (2.675)", 2.675),
        (12.5, "[$€-407] 0.00", "€ 12.50", 12.5),
        (1234.5, "$#,##0.00", "$1,234.50 (1234.5)", 1234.5),
        (-20, "#,##0_);[Red](#,##0)", "(20) (-20)", -20),
        (-20, '0" °C"', "-20 °C", -20),
        (7.5, 'General" mm"', "7.5 mm", 7.5),
        (1_250_000, '0.0,," M"', "1.3 M (1250000)", 1_250_000),
        (1500, '[>999]0.0,"k";0', "1.5k (1500)", 1500),
        (0.00012, "0.0E+00", "1.2E-04 (0.00012)", 0.00012),
        (1.5, "# ?/?", "1 1/2 (1.5)", 1.5),
        (0.25, "?/16", "4/16 (0.25)", 0.25),
        (3, ";;;", "3", 3),
        (42, "00000", "00042", "00042"),
        (42, '"INV-"0000', "INV-0042", "INV-0042"),
        (5551234, "000-0000", "555-1234", "555-1234"),
        (1.5, "[h]:mm:ss", "36:00:00", "36:00:00"),
        (400.5, "[h]:mm", "9612:00", "9612:00:00"),
        (-0.25, "[h]:mm", "-6:00", "-06:00:00"),
        (1.5, "h:mm", "12:00 (36:00:00)", "36:00:00"),
        (1.5, "yyyy-mm-dd hh:mm", "36:00:00", "36:00:00"),
        (1.5, 'd" days "h" hours"', "1 days 12 hours", "36:00:00"),
        (0.75, "h:mm AM/PM", "6:00 PM", "18:00:00"),
        (83.5 / 86_400, "mm:ss.0", "01:23.5", "00:01:23.500"),
        (0, "dd/mm/yyyy", "0", 0),
        (45293, 14, "2024-01-02", "2024-01-02"),
        (45293, "dd/mm/yyyy", "02/01/2024 (2024-01-02)", "2024-01-02"),
        (45293, "ddd d mmm", "Tue 2 Jan (2024-01-02)", "2024-01-02"),
    ],
)
def test_a_cell_reads_as_shown_and_keeps_its_value(rows_of, number, code, shown, value):
    (row,) = rows_of(["Pot", "Size"], ["Jug", (number, code)])
    assert (row.text, row.metadata["size"]) == (f"Pot: Jug. Size: {shown}.", value)


def test_formats_change_no_id_and_no_filter(rows_of, memory):
    plain = rows_of(["Loan", "Rate"], ["Kiln", 0.0425], ["Van", 0.06])
    shown = rows_of(["Loan", "Rate"], ["Kiln", (0.0425, "0.00%")], ["Van", (0.06, "0%")])
    assert [row.id for row in shown] == [row.id for row in plain]
    assert "4.25%" in memory.recall("loan", where={"rate": 0.0425}).context


def test_dates_count_from_the_workbooks_own_first_day(rows_of):
    (row,) = rows_of(["Pot", "Date"], ["Jug", (43831, "m/d/yy")], date_1904=True)
    assert row.at == datetime(2024, 1, 2, tzinfo=UTC)


def test_no_format_code_fails_or_loses_the_number():
    chance = random.Random(18)
    pieces = [*'0#?.,%/;@"\\_* -dmyhs5', "E+", "[h]", "[>1]", "[$€]", "AM/PM", "General", "["]
    for _ in range(3000):
        code = "".join(chance.choices(pieces, k=chance.randint(1, 7)))
        number = chance.choice([0, 1, -1.5, 0.004, 45293.25, 2_956_999, 1e300, -1e-300])
        assert all(NumberFormat(code).of_number(number)), (code, number)


def test_each_row_and_column_has_the_cell_that_is_merged_over_it(rows_of):
    rows = rows_of(
        ["Firing plan"],
        ["Kiln", "Mon", "Tue"],
        ["Anna", "bisque", "glaze"],
        ["", "closed"],
        ["Ask Bo first"],
        merged=["A1:C1", "A3:A4", "B4:C4", "A5:C5"],
    )
    assert [row.text for row in rows] == [
        "Kiln: Anna. Mon: bisque. Tue: glaze.",
        "Kiln: Anna. Mon: closed. Tue: closed.",
        "Kiln: Ask Bo first.",
    ]


@pytest.mark.parametrize(
    ("top", "below", "merged"),
    [("Shop", "", ["A2:A3"]), ("Shop", "", []), ("", "Shop", [])],
)
def test_merged_header_cells_name_the_columns_under_them(rows_of, top, below, merged):
    rows = rows_of(
        ["Sales by year"],
        [top, 2023, "", 2024],
        [below, "Jugs", "Cups", "Jugs", "Cups"],
        ["Lund", 1, 2, 3, 4],
        ["Oslo", 5, 6, 7, 8],
        merged=["A1:E1", "B2:C2", "D2:E2", *merged],
    )
    assert [row.text for row in rows] == [
        "Shop: Lund. 2023 jugs: 1. 2023 cups: 2. 2024 jugs: 3. 2024 cups: 4.",
        "Shop: Oslo. 2023 jugs: 5. 2023 cups: 6. 2024 jugs: 7. 2024 cups: 8.",
    ]


def test_a_row_of_words_under_a_merged_header_stays_a_row(rows_of):
    people = ["Ida", "Berg", "Lund"], ["Bo", "Ek", "Oslo"]
    assert len(rows_of(["Potter", "", "Town"], *people, merged=["A1:B1"])) == 2


def test_merges_that_only_make_room_repeat_nothing(rows_of):
    merged = ["A1:B1", "A2:B3", "C2:C3"]
    (row,) = rows_of(["Pot", "", "Price"], ["Jug", "", 9], merged=merged)
    assert row.text == "Pot: Jug. Price: 9."


def test_raised_and_struck_text(memory, path):
    with sheet_of(path, ["Pot", "Count", "Price"], ["Jug"], ["Cup", 1]) as (book, sheet):
        raised, struck = book.add_format({"font_script": 1}), book.add_format({"font_strikeout": 1})
        sheet.write_rich_string("B2", "10", raised, "6")
        sheet.write_rich_string("C2", struck, "900", "950")
        sheet.write("C3", 7, struck)
        sheet.write("A3", "Skål", struck)
    report = memory.ingest(path)
    assert [memory.get(i).text for i in report.ids] == [
        "Pot: Jug. Count: 10⁶. Price: 950.",
        "Pot: Skål (struck out). Count: 1. Price: 7 (struck out).",
    ]
    assert "struck words within cells" in report.notes[0]


def test_errors_and_formulas_without_a_value_are_noted(memory, path):
    with sheet_of(path, ["Pot", "A", "B", "C"], ["Jug"]) as (_, sheet):
        for address, value in {"B2": "#DIV/0!", "C2": "", "D2": 4}.items():
            sheet.write_formula(address, "=1", None, value)
    report = memory.ingest(path)
    assert memory.get(report.ids[0]).text == "Pot: Jug. C: 4."
    assert "'#DIV/0! in B2'" in report.notes[0]
    assert "without a value: 1 (the first is 'C2')" in report.notes[1]


def test_formulas_that_were_never_calculated_are_doubted(memory, path):
    with sheet_of(path, ["Pot", "Sum"], ["Jug", "=1+2"]):
        pass
    assert "never have been calculated" in memory.ingest(path).notes[0]


def test_a_far_cell_and_a_huge_merge_cost_nothing(read, path, tmp_path):
    with sheet_of(path, ["Pot", "Shelf"], ["Jug", "top"], merged=["B2:B3"]) as (_, sheet):
        sheet.write("A1000000", "Cup")
    with zipfile.ZipFile(path) as small, zipfile.ZipFile(tmp_path / "huge.xlsx", "w") as huge:
        for name in small.namelist():
            huge.writestr(name, small.read(name).replace(b"B2:B3", b"B2:XFD1048576"))
    assert read(tmp_path / "huge.xlsx")[1].text == "Pot: Cup. Shelf: top."


def test_a_sheet_too_large_as_a_rectangle_is_refused(memory, path, monkeypatch):
    with sheet_of(path) as (_, sheet):
        for number in range(300):
            sheet.write(number, number, 1)
    monkeypatch.setattr("workbench.formats.file.MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(wb.InvalidInputError, match="over the limit"):
        memory.ingest(path)
