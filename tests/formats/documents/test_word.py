import zipfile

import docx
import pytest

import workbench as wb

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def write_parts(body, **parts):
    def relations(targets):
        listed = "".join(f'<Relationship Type="x/{k}" Target="{v}"/>' for k, v in targets.items())
        return f"<Relationships>{listed}</Relationships>"

    with zipfile.ZipFile("a.docx", "w") as archive:
        archive.writestr("_rels/.rels", relations({"officeDocument": "/word/d.xml"}))
        archive.writestr("word/_rels/d.xml.rels", relations({k: f"{k}.xml" for k in parts}))
        for name, xml in {"d": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {W}>{xml}</w:{name}>")
    return "a.docx"


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def paragraph(text, style=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{run(text)}</w:p>'


def test_headings_lists_and_tables(cited):
    document = docx.Document()
    document.add_heading("Kiln", 0)
    document.add_paragraph("It is hot.")
    document.add_paragraph("")
    document.add_heading("Care", 1)
    document.add_heading("Weekly", 2)
    document.add_paragraph("Dust", "List Bullet")
    table = document.add_table(2, 2)
    table.cell(0, 0).text, table.cell(0, 1).text = "Cone", "Heat\nin C"
    table.cell(1, 0).merge(table.cell(1, 1)).text = "None"
    document.add_paragraph("Done.")
    document.save("a.docx")
    assert cited("a.docx") == [
        ("Kiln", "paragraph 2", "It is hot."),
        (
            "Kiln > Care > Weekly",
            "paragraph 5-8",
            "- Dust\n| Cone | Heat in C |\n| None |\n\nDone.",
        ),
    ]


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
