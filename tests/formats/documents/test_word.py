import zipfile

import docx
import pytest

import workbench as wb
from workbench.graph.records import ASIDE

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
W += ' xmlns:m="math" xmlns:r="relationships"'


def write_parts(body, addresses=(), **parts):
    def relations(targets):
        listed = "".join(f'<Relationship Type="x/{k}" Target="{v}"/>' for k, v in targets.items())
        for number, address in enumerate(addresses):
            listed += f'<Relationship Id="{number}" Type="x/hyperlink" Target="{address}"/>'
        return f"<Relationships>{listed}</Relationships>"

    with zipfile.ZipFile("a.docx", "w") as archive:
        archive.writestr("_rels/.rels", relations({"officeDocument": "/word/d.xml"}))
        archive.writestr("word/_rels/d.xml.rels", relations({k: f"{k}.xml" for k in parts}))
        for name, xml in {"d": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {W}>{xml}</w:{name}>")
    return "a.docx"


def setting(**values):
    return "".join(f'<w:{name} w:val="{value}"/>' for name, value in values.items())


def run(text, properties="", **values):
    return f"<w:r><w:rPr>{properties}{setting(**values)}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, style="", properties=""):
    content = content if "<" in content else run(content)
    return f"<w:p><w:pPr>{setting(pStyle=style)}{properties}</w:pPr>{content}</w:p>"


def style(name, look="", properties="", **values):
    inside = f"{setting(name=name, **values)}<w:pPr>{properties}</w:pPr><w:rPr>{look}</w:rPr>"
    return f'<w:style w:styleId="{name}">{inside}</w:style>'


def field(instruction, result=""):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    said = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return begin + said + (result and separate + result) + end


@pytest.fixture
def text_of(read):
    return lambda *body, **parts: "\n".join(n.text for n in read(write_parts(*body, **parts)))


def test_headings_lists_and_tables(cited):
    document = docx.Document()
    document.add_heading("Kiln", 0)
    document.add_paragraph("It is hot.")
    document.add_paragraph("")
    document.add_heading("Care", 1)
    document.add_heading("Weekly", 2)
    document.add_paragraph("Dust", "List Bullet")
    document.add_paragraph("Oil", "List Number")
    document.add_heading("Cones", 1)
    table = document.add_table(2, 2)
    table.cell(0, 0).text, table.cell(0, 1).text = "Cone", "Heat\nin C"
    table.cell(1, 0).text, table.cell(1, 1).text = "Six", "1222"
    document.save("a.docx")
    found = [(title.split(" > ")[:3], place, text) for title, place, text in cited("a.docx")]
    assert found[:2] == [
        (["Kiln"], "paragraph 2", "It is hot."),
        (["Kiln", "Care", "Weekly"], "paragraph 5-6", "- Dust\n1. Oil"),
    ]
    assert [row[1:] for row in found[2:]] == [("paragraph 9", "Cone: Six. Heat in C: 1222.")]


def test_localised_and_derived_heading_styles(read):
    styles = (
        '<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>'
        '<w:style w:styleId="T3"><w:name w:val="Titre 3"/></w:style>'
        '<w:style w:styleId="Own"><w:basedOn w:val="berschrift2"/></w:style>'
        '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
    )
    headings = {"berschrift2": "A", "T3": "B", "Own": "C"}
    body = "".join(paragraph(h, style) + paragraph("x", "Loop") for style, h in headings.items())
    assert [n.title for n in read(write_parts(body, styles=styles))] == [
        "a > A",
        "a > A > B",
        "a > C",
    ]


def test_tracked_changes_text_boxes_and_footnotes(cited):
    box = f"<w:txbxContent>{paragraph('In a box.')}</w:txbxContent>"
    body = (
        f"<w:sdt><w:p>{run('It is ')}<w:del>{run('cold')}</w:del><w:ins>{run('hot.')}</w:ins>"
        f'<w:r><w:footnoteReference w:id="2"/>{box}<Fallback>{box}</Fallback></w:r></w:p></w:sdt>'
    )
    notes = f'<w:footnote w:id="2">{paragraph("Very.")}</w:footnote>'
    assert cited(write_parts(body, footnotes=notes)) == [
        ("a", "paragraph 1", "It is hot.\n\nVery.\n\nIn a box.")
    ]


def test_bad_files_are_named(ingest):
    with pytest.raises(wb.InvalidInputError, match="nested more than 200"):
        ingest(write_parts("<w:sdt>" * 300 + "</w:sdt>" * 300))
    with pytest.raises(wb.InvalidInputError, match="encrypted"):
        ingest("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600))
    with pytest.raises(wb.InvalidInputError, match=r"cannot be read as \.docx"):
        ingest("a.docx", "Plain text.")


UP, DOWN = setting(vertAlign="superscript"), setting(vertAlign="subscript")
STYLES = (
    style("Up", UP)
    + style("Exponent", basedOn="Up")
    + style("Secret", "<w:vanish/>")
    + style("Void", "<w:strike/>")
    + style("Greek", '<w:rFonts w:ascii="Symbol"/>')
    + "".join(map(style, ("Source Code", "HTML Code", "caption", "Definition Term", "Definition")))
    + style("heading 1")
)


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (run("10") + run("6", UP), "10⁶"),
        (run("10") + run("-", UP) + run("1", UP, b=1) + run("2", rStyle="Exponent"), "10⁻¹²"),
        (run("10") + run("6", rStyle="Up", vertAlign="baseline"), "106"),
        (run("10") + run("6", position=8), "10⁶"),
        (run("H") + run("2", DOWN) + run("O, 1") + run("st", UP), "H₂O, 1st"),
        (run("5 ") + symbol("Symbol", "F06D") + run("g"), "5 µg"),
        (symbol("Symbol", "F02D") + run("20") + symbol("Symbol", "00B0"), "−20°"),
        (run("5 ") + run("\uf0b1\uf032", '<w:rFonts w:ascii="Symbol"/>'), "5 ±2"),
        (run("4 k") + run("W", rStyle="Greek"), "4 kΩ"),
        (run("Paid ") + symbol("Wingdings", "F0FC") + symbol("Arial", "20AC"), "Paid ✓€"),
        (run("5 ") + field('SYMBOL 179 \\f "Symbol"') + run(" 4"), "5 ≥ 4"),
        (
            run("Run ") + run("ls", rStyle="HTML Code") + run(" -l", rStyle="HTML Code"),
            "Run `ls -l`",
        ),
        (run("On ") + field("DATE", run("1 May")), "On 1 May"),
    ],
)
def test_no_number_or_symbol_changes(ingest, memory, content, shown):
    report = ingest(write_parts(paragraph(content), styles=STYLES))
    assert ([memory.get(i).text for i in report.ids], list(report.notes)) == ([shown], [])


def test_an_unknown_symbol_is_marked_and_noted(ingest, memory):
    report = ingest(write_parts(paragraph(run("1") + symbol("Runes", "F041") + run("2"))))
    assert memory.get(report.ids[0]).text == "1\ufffd2"
    assert "unknown symbols: 1" in report.notes[0]


def math(name, **parts):
    def inside(part):
        return part if "<" in part else f"<m:r><m:t>{part}</m:t></m:r>"

    children = "".join(f"<m:{key}>{inside(part)}</m:{key}>" for key, part in parts.items())
    return f"<m:{name}>{children}</m:{name}>"


def sign(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


HALF, SQUARE = math("f", num="1", den="2"), math("sSup", e="x", sup="2")


@pytest.mark.parametrize(
    ("equation", "shown"),
    [
        (HALF, "1/2"),
        (sign("2") + HALF, "2 1/2"),
        (HALF + SQUARE, "(1/2)x²"),
        (sign("1/") + HALF, "1/(1/2)"),
        (math("f", num="a+b", den="2c"), "(a+b)/(2c)"),
        (math("f", num=HALF, den="3"), "(1/2)/3"),
        (math("sSup", e="10", sup="-6"), "10⁻⁶"),
        (math("sSup", e="2", sup="k") + sign("3"), "2^k 3"),
        (math("sSup", e="2", sup=SQUARE), "2^(x²)"),
        (math("rad", deg="", e="2") + sign("3"), "√2 3"),
        (sign("2") + math("rad", deg="3", e="x+1"), "2 ³√(x+1)"),
        (math("nary", naryPr='<m:chr m:val="∑"/>', sub="i=1", sup="n", e="i"), "∑_(i=1)ⁿ i"),
        (math("d", e=f"<m:m>{math('mr', e='1') * 2}</m:m>"), "(1; 1)"),
        (math("func", fName=math("sSub", e="log", sub="2"), e="8"), "log₂(8)"),
    ],
)
def test_equations_are_written_on_one_line(text_of, equation, shown):
    assert text_of(paragraph(f"<m:oMath>{equation}</m:oMath>")) == shown


def test_an_equation_does_not_run_into_the_figure_before_it(text_of):
    assert text_of(paragraph(f"{run('3')}<m:oMath>{HALF}</m:oMath>{run(' cups')}")) == "3 1/2 cups"


@pytest.mark.parametrize(
    "old",
    [
        run("900", "<w:strike/>"),
        run("9", dstrike="true") + run("00", dstrike=1),
        run("900", "<w:vanish/>"),
        run("900", rStyle="Secret"),
        run("900", rStyle="Void"),
        "<w:del><w:r><w:delText>900</w:delText></w:r></w:del>",
    ],
)
def test_struck_and_hidden_text_is_left_out_and_noted(ingest, memory, old):
    content = run("Rent: ") + old + run("950", rStyle="Void", strike=0)
    report = ingest(write_parts(paragraph(content), styles=STYLES))
    assert memory.get(report.ids[0]).text == "Rent: 950"
    assert list(report.notes) == ["a.docx: Left out deleted, struck or hidden text: 1."]


def level(depth, form, label, start=1, more=""):
    inside = setting(start=start, numFmt=form, lvlText=label)
    return f'<w:lvl w:ilvl="{depth}">{inside}{more}</w:lvl>'


def numbering(*levels, **overrides):
    lists = "".join(
        f'<w:num w:numId="{name}">{setting(abstractNumId=7)}{inside}</w:num>'
        for name, inside in {"main": "", **overrides}.items()
    )
    return f'<w:abstractNum w:abstractNumId="7">{"".join(levels)}</w:abstractNum>{lists}'


def numbered(depth=0, name="main"):
    return f"<w:numPr>{setting(ilvl=depth, numId=name)}</w:numPr>"


def labels(text):
    return [line.strip().removesuffix(" x") for line in text.splitlines() if line]


def test_numbers_count_start_and_restart_as_in_word(text_of):
    lists = numbering(
        level(0, "decimal", "%1.", start=8),
        level(1, "decimal", "%1.%2"),
        level(2, "lowerLetter", "(%3)"),
        again=f'<w:lvlOverride w:ilvl="0">{setting(startOverride=1)}</w:lvlOverride>',
        roman=f'<w:lvlOverride w:ilvl="0">{level(0, "upperRoman", "Part %1")}</w:lvlOverride>',
    )
    items = [
        (0,),
        (1,),
        (2,),
        (2,),
        (1,),
        (2,),
        (0,),
        (1,),
        (0, "again"),
        (0, "again"),
        (0, "roman"),
    ]
    body = "".join(paragraph("x", properties=numbered(*item)) for item in items)
    assert labels(text_of(body, numbering=lists)) == (
        ["8.", "8.1", "(a)", "(b)", "8.2", "(a)", "9.", "9.1", "1.", "2.", "Part III"]
    )


def test_a_deleted_item_has_no_number_but_a_struck_one_has(text_of):
    gone = paragraph(f"<w:del>{run('y')}</w:del>", "", numbered() + "<w:rPr><w:del/></w:rPr>")
    struck, item = (paragraph(run("x", strike=on), "", numbered()) for on in (1, 0))
    lists = numbering(level(0, "decimal", "%1."))
    assert labels(text_of(item + gone + item + struck + item, numbering=lists)) == [
        "1.",
        "2.",
        "4.",
    ]


def test_headings_are_numbered_through_their_styles(read):
    in_list = f"<w:numPr>{setting(numId='main')}</w:numPr>"
    styles = style("heading 1", "", in_list) + style("heading 2", basedOn="heading 1")
    lists = numbering(
        level(0, "upperRoman", "Article %1", 4, setting(pStyle="heading 1")),
        level(1, "decimalZero", "Section %1.%2", 1, setting(pStyle="heading 2") + "<w:isLgl/>"),
    )
    body = paragraph("Rent", "heading 1") + paragraph("Due", "heading 2") + paragraph("Monthly.")
    body += paragraph("Annex", "heading 1", numbered(0, "0")) + paragraph("A plan.")
    assert [node.title for node in read(write_parts(body, styles=styles, numbering=lists))] == [
        "a > Article IV Rent > Section 4.01 Due",
        "a > Annex",
    ]


def cell(content, properties=""):
    content = content if content.startswith(("<w:p>", "<w:tbl>")) else paragraph(content)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content}</w:tc>"


def row(*cells, properties=""):
    inside = "".join(c if c.startswith("<w:tc>") else cell(c) for c in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{inside}</w:tr>"


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


HEADER, STARTS, GOES_ON = "<w:tblHeader/>", setting(vMerge="restart"), cell("", "<w:vMerge/>")


def test_each_row_has_its_merged_cells_and_column_names(text_of):
    rows = [
        row(cell("Kiln", STARTS), cell("Heat", setting(gridSpan=2)), properties=HEADER),
        row(GOES_ON, "low", "high"),
        row(cell("Anna", STARTS), "900", "950"),
        row("Gone", "1", "2", properties="<w:del/>"),
        row(GOES_ON, "1000", "1200"),
        row("5", "6", properties=setting(gridBefore=1)),
    ]
    assert labels(text_of(table(*rows))) == [
        "Kiln: Anna. Heat low: 900. Heat high: 950.",
        "Kiln: Anna. Heat low: 1000. Heat high: 1200.",
        "Heat low: 5. Heat high: 6.",
    ]


def test_every_passage_of_a_long_table_has_the_header_and_the_caption(read):
    rows = (row(f"Glaze {n}", "matt") for n in range(70))
    body = table(row(run("Name", b=1), run("Finish", b=1)), *rows)
    nodes = read(write_parts(body + paragraph("Table 2: Glazes", "caption"), styles=STYLES))
    lines = [line for node in nodes for line in labels(node.text) if "matt" in line]
    assert lines == [f"Name: Glaze {n}. Finish: matt." for n in range(70)]
    assert all("Table 2: Glazes" in node.title for node in nodes)


def test_nested_tables_stay_in_their_row_and_frames_are_no_tables(text_of):
    inner = table(row("Cone", "Hours", properties=HEADER), row("6", "9"))
    outer = table(row("Kiln", "Plan", properties=HEADER), row("Anna", inner))
    framed = table(row(paragraph("Read this.") + outer))
    assert labels(text_of(framed)) == ["Read this.", "Kiln: Anna. Plan: Cone: 6. Hours: 9."]


@pytest.mark.parametrize(
    "link",
    [
        f'<w:hyperlink w:anchor="_Ref1">{run("there")}</w:hyperlink>',
        f'<w:fldSimple w:instr=" REF _Ref1 \\h ">{run("there")}</w:fldSimple>',
        field("REF _Ref1 \\r \\h", run("there")),
        field('HYPERLINK \\l "_Ref1"', run("there")),
    ],
)
def test_a_reference_links_to_its_bookmark(ingest, links, link):
    body = paragraph("One", "heading 1") + paragraph(run("See ") + link)
    body += paragraph("Two", "heading 1") + paragraph("Other.")
    body += paragraph('<w:bookmarkStart w:name="_Ref1"/>' + run("Three"), "heading 1")
    ingest(write_parts(body + paragraph("Here."), styles=STYLES))
    assert links() == {("a.docx:paragraph 2", "a.docx:paragraph 6")}


def test_hyperlinks_reach_files_and_keep_web_addresses(ingest, text_of, links):
    ingest("b.md", "The plan.")
    body = "".join(f'<w:hyperlink r:id="{n}">{run("this ")}</w:hyperlink>' for n in (0, 1))
    assert "https://example.org/x" in text_of(paragraph(body), ["b.md", "https://example.org/x"])
    assert links() == {("a.docx:paragraph 1", "b.md:1")}


def test_a_table_of_contents_is_an_aside(read):
    lines = run("Care 1") + "</w:p><w:p>" + run("Use 2")
    contents, text = read(write_parts(paragraph(field("TOC \\o", lines)) + paragraph("Dust it.")))
    assert (contents.kind, contents.text, text.kind) == (ASIDE, "Care 1\n\nUse 2", "passage")


def test_lines_in_a_code_style_are_one_listing(text_of):
    body = "".join(paragraph(line, "Source Code") for line in ("if hot:", "", "    wait()"))
    assert text_of(body, styles=STYLES) == "```\nif hot:\n\n    wait()\n```"


def test_definitions_are_entries_and_mere_emphasis_is_not(read):
    body = [
        paragraph(run("Warning:", b=1) + run(" the door of the kiln gets hot.")),
        paragraph(run("“") + run("Goods", b=1) + run("” means the pots.")),
        paragraph(run("Slip", b=1) + run(": clay that is thinned with water.")),
        paragraph("Grog", "Definition Term") + paragraph("Fired clay.", "Definition"),
        paragraph("It is ground.", "Definition") + paragraph(run("Never", b=1) + run(" eat it.")),
    ]
    assert [(n.title, n.text[-10:]) for n in read(write_parts("".join(body), styles=STYLES))] == [
        ("a", " gets hot."),
        ("a > Goods", " the pots."),
        ("a > Slip", "ith water."),
        ("a > Grog", "is ground."),
        ("a", "er eat it."),
    ]


@pytest.mark.parametrize(("ending", "is_inside"), [(" these:", True), (" pots.", False)])
def test_a_definition_takes_only_the_list_that_it_announces(read, ending, is_inside):
    body = paragraph(run("Goods", b=1) + run(f" means{ending}")) + paragraph("x", "", numbered())
    nodes = read(write_parts(body, numbering=numbering(level(0, "lowerLetter", "(%1)"))))
    assert ("(a) x" in nodes[0].text) == is_inside


def test_odd_spans_numbers_and_open_fields_lose_no_text(text_of):
    wide = table(row(cell("a", setting(gridSpan=999_999_999)), "b"), row(GOES_ON, "c"), row())
    opened = paragraph('<w:r><w:fldChar w:fldCharType="begin"/></w:r>' * 5000)
    lists = numbering(level(0, "upperLetter", "%1%9", start=999_999_999))
    text = text_of(wide + opened + paragraph("last", "", numbered()), numbering=lists)
    assert text.endswith("999999999 last")
    assert set("abc") <= set(text.replace("last", ""))
