import pytest


@pytest.fixture
def titled(read):
    return lambda text: [(node.title, node.text) for node in read("a.txt", text)]


def test_paragraphs_stay_whole_and_as_written_and_cite_their_lines(cited):
    paragraphs = [f"Number {i} has *stars*.\n" + "It goes on. " * 24 + "\nEnd." for i in range(3)]
    found = cited("a.txt", "\n" + "\n \n\n".join(paragraphs))
    assert found == list(zip("aaa", ["2-4", "7-9", "12-14"], paragraphs, strict=True))


def test_underlined_headings_open_sections(cited):
    text = "=====\nKilns\n=====\n\nGas\n---\nHot.\n\nWood firing\n-----\n\nSmoky."
    assert cited("a.txt", text) == [
        ("Kilns > Gas", "7", "Hot."),
        ("Kilns > Wood firing", "12", "Smoky."),
    ]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    ("first", "second"),
    [("1. Rent", "2. Pets"), ("Article 1 - Rent", "Article 2 - Pets"), ("PART IV", "PART V")],
)
def test_numbered_headings_open_sections(titled, first, second, gap):
    text = f"A lease.\n\n{first}{gap}It is due monthly.{gap}{second}{gap}None are allowed."
    assert titled(text) == [
        ("a", "A lease."),
        (f"a > {first}", "It is due monthly."),
        (f"a > {second}", "None are allowed."),
    ]


def test_numbered_headings_nest_and_leave_out_contents_and_lists(titled):
    contents = "1. Scope\n\n2. Use\n\n2.1. Care"
    steps = "Do this:\n\n1. Wash\n\n2. Dry\n\nDone."
    text = f"{contents}\n\n1. Scope\n\nAll.\n\n2. Use\n\n2.1. Care\n\n{steps}\n\n3. End\n\nBye."
    assert titled(text) == [
        ("a", contents),
        ("a > 1. Scope", "All."),
        ("a > 2. Use > 2.1. Care", steps),
        ("a > 3. End", "Bye."),
    ]


def test_a_clause_without_a_heading_is_not_under_the_one_before(titled):
    text = "1. Rent\n\nMonthly.\n\n2. Pets\n\nNone.\n\n3. Keys. They are returned at the end."
    assert titled(text)[-1] == ("a", "3. Keys. They are returned at the end.")


def test_a_section_whose_parent_is_missing_gets_no_other(titled):
    assert titled("1. Rent\n\nMonthly.\n\n2.1. Dogs\n\nNone.")[-1] == ("a > 2.1. Dogs", "None.")


@pytest.mark.parametrize(
    "text",
    [
        "1. Buy clay\n\n2. Wedge it\n\n3. Throw\n\nThat is all.",
        "1. Heat the kiln.\n2. Load it.\n3. Wait.",
        "The wheel turns\n    beneath my hand,\nThe clay climbs\n    and learns to stand.",
        "10:02:11 started\n--------------------------------\n10:02:12 failed\n    at fire()",
        "Gas     40\nWood    12\n----------\nSum     52",
        "As set out in section\n7. This holds for all.\n\nAnd in\n8. That too.",
        "cat a | sort\ncat b | uniq",
    ],
)
def test_lists_verse_logs_and_prose_are_left_alone(titled, text):
    assert titled(text) == [("a", text)]


@pytest.mark.parametrize(
    ("first", "second", "terms"),
    [
        ("grog\n    Fired clay.\n\n    It opens a body.", "slip\n    Wet clay.", ("grog", "slip")),
        ("-a, --all  \n      show all", "--size=N  how large,\n     in cm", ("--all", "--size")),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_hanging_definitions_are_entries(titled, first, second, terms, gap):
    assert titled(f"Before.\n\n{first}\n\n{second}\n\nAfter.".replace("\n\n--", f"{gap}--")) == [
        ("a", "Before."),
        (f"a > {terms[0]}", first),
        (f"a > {terms[1]}", second),
        ("a", "After."),
    ]


@pytest.mark.parametrize(
    "table",
    [
        "| Kiln | Cone |\n|---|--:|\n| Gas | 6 |\n| Wood | 10 |",
        " Kiln | Cone\n------+-----\n Gas  | 6\n Wood | 10",
        "+----+----+\n|Kiln|Cone|\n+----+----+\n|Gas |6   |\n|Wood|10  |\n+----+----+",
    ],
)
def test_each_row_of_a_table_with_bars_has_its_column_names(titled, table):
    rows = "\n".join(text for _, text in titled(table)).splitlines()
    assert rows == ["Kiln: Gas. Cone: 6.", "Kiln: Wood. Cone: 10."]
