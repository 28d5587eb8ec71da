from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from pypdf import PdfWriter
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

import workbench as wb

SCAN = None
# The built-in fonts have no ligatures.
registerFont(TTFont("Vera", "Vera.ttf"))


def write_pdf(*pages, title="untitled", header=None):
    """Lines that start with # are headings, and enter the outline."""
    canvas = Canvas("a.pdf")
    canvas.setTitle(title)
    for number, page in enumerate(pages, 1):
        canvas.setFont("Vera", 12)
        if page is SCAN:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 500, 800)
        if header:
            canvas.drawString(72, 800, header)
            canvas.drawString(72, 40, f"Page {number} of {len(pages)}")
        for i, line in enumerate(page.split("\n") if page else ()):
            canvas.drawString(72, 740 - 14 * i, line.lstrip("# "))
            if line.startswith("#"):
                canvas.bookmarkPage(line)
                canvas.addOutlineEntry(line.lstrip("#1. "), line, line.count("#") - 1)
        canvas.showPage()
    canvas.save()
    return "a.pdf"


def test_passages_cite_their_pages_under_the_outline(cited):
    pdf = write_pdf("# 1. Care\nDust it.\n## Oil\nYearly.", "", "Use little.", title="Kiln manual")
    assert cited(pdf) == [
        ("Kiln manual > 1. Care", "page 1", "Dust it."),
        ("Kiln manual > 1. Care > Oil", "page 1", "Yearly."),
        ("Kiln manual > 1. Care > Oil", "page 3", "Use little."),
    ]


@pytest.mark.parametrize("title", ["untitled", "Microsoft Word - x.doc", "thesis.dvi", " "])
def test_a_title_that_nobody_chose_is_not_used(cited, title):
    assert cited(write_pdf("Text.", title=title)) == [("a", "page 1", "Text.")]


def test_split_words_and_ligatures_are_mended(cited):
    pdf = write_pdf(
        "A well-known ﬁre tem-\nperature is well-\nknown to Anglo-\nSaxon pot-", "ters here."
    )
    ((_, place, text),) = cited(pdf)
    assert place == "page 1-2"
    assert text.replace("\xad", "") == (
        "A well-known fire temperature is well-known to Anglo-Saxon potters here."
    )


def test_a_running_header_is_kept_once_and_lines_that_only_look_alike_stay(read):
    pages = [f"Firing {n} went well.\nIt cooled." for n in (1, 2, 3)]
    nodes = read(write_pdf(*pages, header="Studio handbook"))
    assert [node.text.split() for node in nodes] == [
        text.split() for text in (f"Studio handbook {pages[0]}", *pages[1:])
    ]


def test_scanned_pages_are_named(ingest):
    report = ingest(write_pdf("Text.", SCAN, SCAN, "", SCAN))
    assert (report.added, "text layer: 2-3, 5." in report.notes[0]) == (1, True)
    with pytest.raises(wb.InvalidInputError, match=r"a\.pdf has no text layer: it is scanned"):
        ingest(write_pdf(SCAN, SCAN))


def test_only_a_password_for_opening_stops_it(ingest):
    for name, password in (("open.pdf", ""), ("locked.pdf", "secret")):
        writer = PdfWriter(clone_from=write_pdf("Text."))
        writer.encrypt(password, "owner")
        writer.write(name)
    assert ingest("open.pdf").added == 1
    with pytest.raises(wb.InvalidInputError, match=r"locked\.pdf is encrypted"):
        ingest("locked.pdf")


def test_a_damaged_file_is_named_as_such(ingest):
    with pytest.raises(wb.InvalidInputError, match=r"a\.pdf is damaged"):
        ingest("a.pdf", b"%PDF-1.4\nnothing")


def test_threads_may_read_at_once():
    pdf = write_pdf(*(f"Firing {n} went well." for n in range(20)))

    def ids(_):
        with wb.Memory(embedder=None) as memory:
            return memory.ingest(pdf).ids

    with ThreadPoolExecutor(4) as pool:
        assert [len(found) for found in set(pool.map(ids, range(8)))] == [20]
