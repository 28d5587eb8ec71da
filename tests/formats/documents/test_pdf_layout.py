"""What a PDF shows only by how its pages look."""

import random
import textwrap

import pytest
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

BOLD, CODE = "Helvetica-Bold", "Courier"
STYLES = getSampleStyleSheet()
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
BOOKTABS = [
    ("LINEABOVE", (0, 0), (-1, 1), 0.5, "black"),
    ("LINEBELOW", (0, -1), (-1, -1), 1, "black"),
]
PROSE = (
    "The glaze was mixed from ash and clay that we had dug beside the river in the spring and "
    "left to dry under the roof of the old barn until the first frost came over the hills and "
    "the wood for the kiln was split and stacked along the northern wall of the yard"
)


def lines(text, y=100, x=72, size=10, font="Helvetica"):
    return [(x, y + 1.2 * size * at, line, size, font) for at, line in enumerate(text.split("\n"))]


def wrapped(text, width=90, **place):
    return lines(textwrap.fill(text, width), **place)


def draw(*pages, title="untitled"):
    """A page is a list of lines, and of functions that draw anything else."""
    canvas = Canvas("a.pdf", pagesize=(600, 800))
    canvas.setTitle(title)
    for page in pages:
        for item in page:
            if callable(item):
                item(canvas)
            else:
                x, y, text, size, font = item
                canvas.setFont(font, size)
                canvas.drawString(x, 800 - y, text)
        canvas.showPage()
    canvas.save()
    return "a.pdf"


def flow(*items):
    story = [Paragraph(i, STYLES["BodyText"]) if isinstance(i, str) else i for i in items]
    SimpleDocTemplate("a.pdf").build(story)
    return "a.pdf"


@pytest.fixture
def text(read):
    return lambda pdf: "\n\n".join(node.text for node in read(pdf))


def paper(*more):
    return [
        *lines("Tenmoku: Iron Glazes\nat Low Heat", y=80, x=200, size=18, font=BOLD),
        *lines("Mara Lind", y=135, x=260, size=12, font=BOLD),
        *lines("Harbour College", y=150, x=250),
        *lines("Abstract. We fired forty tiles.", y=180),
        *lines("1 Introduction", y=220, size=12, font=BOLD),
        *wrapped(f"{PROSE}.", y=240),
        *lines("1.1 Earlier work", y=300, font=BOLD),
        *lines("Little is known.", y=320),
        *lines("2 Results", y=350, size=12, font=BOLD),
        *lines("Most tiles held.", y=370),
        *more,
    ]


SECTIONS = ["", "Abstract", "1 Introduction", "1 Introduction > 1.1 Earlier work", "2 Results"]


def sections(nodes):
    return list(dict.fromkeys(node.title.partition(" > ")[2] for node in nodes))


def test_a_paper_has_its_title_and_headings_from_the_page(read):
    nodes = read(draw(paper()))
    assert (nodes[0].title, sections(nodes)) == ("Tenmoku: Iron Glazes at Low Heat", SECTIONS)
    assert nodes[0].text.split() == ["Mara", "Lind", "Harbour", "College"]
    assert nodes[1].text == "We fired forty tiles."


@pytest.mark.parametrize(
    ("declared", "title"),
    [("Conference template", "Tenmoku: Iron Glazes at Low Heat"), ("Iron glazes", "Iron glazes")],
)
def test_a_title_left_over_from_a_template_is_passed_over(read, declared, title):
    assert read(draw(paper(), title=declared))[0].title == title


def test_the_page_fills_in_what_the_outline_leaves_out(read):
    def outline(canvas):
        canvas.bookmarkPage("results")
        canvas.addOutlineEntry("Results", "results")

    assert sections(read(draw(paper(outline)))) == SECTIONS


def test_a_heading_may_open_its_paragraph(cited):
    pdf = flow("<b>2.1. Drying.</b> Leave it a week.", "<b>2.2. Firing.</b> Go slowly at first.")
    assert [(title, text) for title, _, text in cited(pdf)] == [
        ("a > 2.1. Drying", "Leave it a week."),
        ("a > 2.2. Firing", "Go slowly at first."),
    ]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("order", ["columns", "rows", "backwards", "shuffled"])
def test_columns_are_read_in_order_however_they_are_stored(text, count, order):
    whole = f"{PROSE} while {PROSE.lower()}."
    rows = textwrap.wrap(whole, 96 // count)
    height = -(-len(rows) // count)
    page = [
        line
        for at in range(count)
        for line in lines("\n".join(rows[at * height :][:height]), x=50 + at * 510 // count)
    ]
    if order == "rows":
        page.sort(key=lambda line: line[1])
    elif order == "backwards":
        page.reverse()
    elif order == "shuffled":
        random.Random(1).shuffle(page)
    closing = "A line across the whole page closes it, and is read after all of the columns above."
    assert text(draw([*lines(closing, y=260, x=50), *page])) == f"{whole}\n\n{closing}"


def test_a_paragraph_runs_on_past_a_footnote_and_a_caption(cited):
    first = [
        *wrapped(PROSE, 60, y=660),
        *lines("1", y=727, size=5),
        *lines("Dug in May.", 730, 75, 8),
    ]
    second = [*lines("Figure 1: The barn.", y=200), *lines("where it stayed dry.", y=240)]
    ((_, place, found),) = cited(draw(first, second))
    assert place == "page 1-2"
    assert found == f"{PROSE} where it stayed dry.\n\n¹Dug in May.\n\nFigure 1: The barn."


def test_a_listing_is_fenced_and_keeps_its_shape(text):
    listing = "def fire(kiln):\n    heat = 900    # degrees\n\n    return heat"
    page = [*wrapped(f"{PROSE}:"), *lines(listing, y=150, font=CODE), *lines("That is all.", y=220)]
    assert text(draw(page)) == f"{PROSE}:\n\n```\n{listing}\n```\n\nThat is all."


@pytest.mark.parametrize("style", [GRID, BOOKTABS, []], ids=["grid", "booktabs", "bare"])
@pytest.mark.parametrize("repeated", [0, 1])
def test_each_row_of_a_table_over_pages_has_its_column_names(text, style, repeated):
    rows = [[f"Glaze {n}", f"{1000 + n}", "matt" if n % 2 else "high gloss"] for n in range(70)]
    found = text(
        flow(Table([["Name", "Heat", "Finish"], *rows], 110, style=style, repeatRows=repeated))
    )
    assert [line for line in found.split("\n") if line] == [
        f"Name: {name}. Heat: {heat}. Finish: {finish}." for name, heat, finish in rows
    ]


def test_cells_may_be_wrapped_and_merged(text):
    long = Paragraph("Cracks if it is cooled too fast after the firing", STYLES["BodyText"])
    rows = [
        ["Kiln", "Glaze", "Remark"],
        ["North", "Ash", long],
        ["", "Salt", "Runs"],
        ["South", "Tin", "Holds"],
    ]
    found = text(flow(Table(rows, 90, style=[*GRID, ("SPAN", (0, 1), (0, 2))])))
    assert [line for line in found.split("\n") if line] == [
        "Kiln: North. Glaze: Ash. Remark: Cracks if it is cooled too fast after the firing.",
        "Kiln: North. Glaze: Salt. Remark: Runs.",
        "Kiln: South. Glaze: Tin. Remark: Holds.",
    ]


def test_a_table_of_sentences_is_not_read_as_columns(text):
    cell = Paragraph(PROSE, STYLES["BodyText"])
    style = [*GRID, ("FONT", (0, 0), (-1, 0), BOLD)]
    found = text(flow(Table([["Fault", "Cure"], [cell, cell], [cell, cell]], 200, style=style)))
    assert found.count(f"Fault: {PROSE}. Cure: {PROSE}.") == 2


def test_a_term_with_its_description_under_it_is_an_entry(read):
    page = []
    for at, term in enumerate(("--soak", "--vent")):
        page += lines(term, y=100 + 80 * at, font=CODE) + wrapped(PROSE, y=112 + 80 * at, x=100)
    nodes = read(draw(page))
    assert {name.text for node in nodes for name in node.names} == {"--soak", "--vent"}
    assert f"--vent\n{PROSE}" in nodes[-1].text


def test_contents_and_references_are_asides(read):
    contents = "\n".join(
        f"{name} {'. ' * 20}{at}" for at, name in enumerate(("Ash", "Salt", "Tin"), 1)
    )
    cited = "\n".join(f"[{n}] M. Lind. Glazes, part {n}. 200{n}." for n in (1, 2, 3))
    nodes = read(draw([*lines(contents), *wrapped(f"{PROSE}.", y=200), *lines(cited, y=300)]))
    assert [node.kind for node in nodes] == ["aside", "passage", "aside"]


def test_raised_and_lowered_digits_change_no_number(text):
    pdf = flow(
        "Up to 10<super>6</super> cells, 10<super>-3</super> "
        "g of H<sub>2</sub>O in 5 m<super>2</super>."
    )
    assert text(pdf) == "Up to 10⁶ cells, 10⁻³ g of H₂O in 5 m²."


def test_a_footnote_mark_is_no_power(text):
    def marked(canvas):
        line = Paragraph("It costs 40<super>1</super> a day.", STYLES["BodyText"])
        line.wrap(400, 20)
        line.drawOn(canvas, 72, 600)

    page = [
        *wrapped(f"{PROSE}."),
        marked,
        *lines("1", y=727, size=5),
        *lines("In euros.", 730, 75, 8),
    ]
    assert text(draw(page)).endswith("It costs 40[1] a day.\n\n[1] In euros.")


@pytest.mark.parametrize("size", [10, 16])
@pytest.mark.parametrize(
    "head", ["Invoice 410{}", "Invoice no: {}", "Week {}", "Delivery note {}", "410{} Harbour Road"]
)
def test_headers_that_differ_are_kept_and_running_ones_go(read, head, size):
    pages = [
        [
            *lines(head.format(n), y=50, size=size),
            *lines("Voss Clay Ltd", y=50, x=450),
            *wrapped(f"{PROSE} {n}.", y=200),
            *lines(f"Page {n} of 4", y=770, x=280),
        ]
        for n in (1, 2, 3, 4)
    ]
    found = [f"{node.title} {node.text}" for node in read(draw(*pages))]
    for n in (1, 2, 3, 4):
        assert any(head.format(n) in each and f"yard {n}." in each for each in found)
    assert ("".join(found).count("Voss Clay"), "Page" in "".join(found)) == (1, False)


@pytest.mark.parametrize("query", ["salt", "resistant", "chunk size", "hyphenation", "temperature"])
def test_a_word_cut_at_a_hyphen_is_found_either_way(memory, ingest, query):
    ingest(
        draw(lines("It is salt-\nresistant at any chunk-\nsize, hyphen-\nation or tem-\nperature."))
    )
    assert "It is salt" in memory.recall(query).context


def turned(degrees, x, y, page):
    def drawn(canvas):
        canvas.saveState()
        canvas.translate(x, y)
        canvas.rotate(degrees)
        for left, top, line, size, font in page:
            canvas.setFont(font, size)
            canvas.drawString(left, -top, line)
        canvas.restoreState()

    return drawn


def test_a_stamp_in_the_margin_is_no_title(read):
    stamp = "arXiv:2101.00001v2 [cs.IR] 4 Jan 2021"
    *nodes, last = read(draw(paper(turned(90, 30, 250, lines(stamp, 0, 0, size=20)))))
    assert (sections(nodes), last.text, last.kind) == (SECTIONS, stamp, "aside")


@pytest.mark.parametrize("turn", [(90, 0, 0), (180, 600, 800), (270, 600, 800)])
def test_a_turned_page_is_read_upright(read, turn):
    assert sections(read(draw([turned(*turn, paper())]))) == SECTIONS


def test_a_scan_with_a_stamp_is_reported(ingest):
    def scan(canvas):
        canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 600, 800)

    stamp = lines("Scanned at the Harbour College library on 4 May 2021, page 2", y=780)
    assert "text layer: 2." in ingest(draw(paper(), [scan, *stamp])).notes[0]


def test_struck_words_are_left_out_and_counted(memory, ingest):
    report = ingest(flow("Fire to <strike>900</strike> 950 degrees, <u>slowly</u>."))
    assert memory.get(report.ids[0]).text == "Fire to 950 degrees, slowly."
    assert "struck words, left out: 1" in report.notes[0]


def test_the_numbers_beside_a_manuscript_are_left_out(text):
    page = wrapped(f"{PROSE}.", 50)
    numbers = [(50, line[1], str(n), 6, "Helvetica") for n, line in enumerate(page, 11)]
    assert text(draw(page + numbers)) == f"{PROSE}."


def test_a_row_at_the_edge_of_a_page_is_no_running_footer(text):
    def page(first):
        rows = [("Year", "Kiln", "Loads"), *((f"{first + n}", "North", "12") for n in range(30))]
        return [
            line
            for at, row in enumerate(rows)
            for column, cell in enumerate(row)
            for line in lines(cell, y=60 + 23 * at, x=72 + 100 * column)
        ]

    assert text(draw(page(1900), page(1930), page(1960))).count("Kiln: North. Loads: 12.") == 90


def first_page(title):
    return [
        *lines(title, y=60, size=18, font=BOLD),
        *lines("Ida Berg and Olle Lind", y=85),
        *lines("1 Introduction", y=120, size=12, font=BOLD),
        *wrapped(f"{PROSE}.", y=140),
    ]


@pytest.mark.parametrize("name", ["Kelpie", "ashR", "Cone Ten"])
def test_a_paper_is_about_the_name_that_opens_its_title(memory, ingest, name):
    ingest(draw(first_page(f"{name}: Glazes from Wood Ash")))
    memory.add(f"Mara chose {name} on Monday.")
    found = [memory.get(i).text for i in memory.recall("What did Mara do on Monday?").ids]
    assert f"{PROSE}." in found


def test_a_running_header_of_authors_is_no_passage(text):
    pages = [[*lines("Berg and Lind", y=40), *wrapped(f"{PROSE} {n}.", y=200)] for n in range(3)]
    assert "Berg and Lind" not in text(draw(first_page("Glazes from Wood Ash"), *pages))


def test_codes_of_one_width_do_not_make_the_text_a_listing(text):
    rows = [("Bin", "Part"), *((str(n), f"part{n}") for n in range(10, 80))]
    assert "`" not in text(flow("These are in stock.", Table(rows, style=GRID)))


@pytest.mark.parametrize("above", [[("Customer: Voss", "Date: 3 May")], [("7", "Rinse it.")] * 2])
def test_what_stands_above_a_grid_is_not_its_header(text, above):
    rows = [("Item", "Bin", "Count"), ("Jug", "A", "5"), ("Cup", "B", "7")]
    assert "\nItem: Cup. Bin: B. Count: 7." in text(flow(Table(above), Table(rows, style=GRID)))


def test_a_listing_keeps_its_first_line_and_is_no_table_of_contents(read):
    listing = "\n".join(f"[{n},] . . . . . . {n}" for n in range(1, 5))
    (node,) = read(draw([*lines(f"{PROSE[:80]}."), *lines(listing, y=112, x=100, font=CODE)]))
    assert (node.kind, f"```\n{listing}\n```" in node.text) == ("passage", True)


def test_an_accent_that_is_drawn_after_its_word_goes_on_its_letter(text):
    assert (
        text(draw([*lines("In Nurnberg now."), *lines("¨", x=91.5, y=99.6)])) == "In Nürnberg now."
    )
