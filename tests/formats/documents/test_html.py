import pytest

import workbench as wb

PAGE = """<!doctype html>
<title>Site | Kiln</title><style>p {}</style><script>let a = "<p>x</p>"</script>
<header><ul><li>Home</ul><h1>Kiln</h1></header><nav><a href="b.html">Menu</a></nav>
<p>It is <b>very</b>
   hot &amp; dry.<p hidden>Secret.
<h2>Care<a href="#care">¶</a></h2>
<ul><li>Dust<ul><li>weekly</ul><li><p>Oil</ul>
<table><tr><th>Cone<th>Heat
<tr><td><p>6<td>1222<br>C</table>
<pre>if hot:
    wait()</pre>
<footer>Imprint</footer>
"""


def test_a_page_keeps_its_structure_and_loses_its_surroundings(cited):
    opening, *care = cited("a.html", PAGE)
    assert opening == ("Kiln", "4-5", "It is very hot & dry.")
    assert all(title.startswith("Kiln > Care") for title, _, _ in care)
    assert "\n\n".join(text for _, _, text in care) == (
        "- Dust\n  - weekly\n- Oil\n\nCone: 6. Heat: 1222 C.\n\n```\nif hot:\n    wait()\n```"
    )


def test_relative_links_become_synapses(read, links):
    read("a.html", '<a href="sub/b.htm?x=1#hours">b</a> <a href="https://example.org/c.html">c</a>')
    read("sub/b.htm", "<p>Coffee.\n<h2>Hours</h2><p>Nine.")
    read("c.html", "<nav><a href='a.html'>a</a></nav>Tea.")
    assert links() == {("a.html:1", "sub/b.htm:2")}


@pytest.mark.parametrize(
    ("head", "text", "encoding"),
    [
        ('<meta charset="windows-1251">', "Привет", "cp1251"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>', "東京", "shift_jis"),
        ('<meta content="text/html; charset=ISO-8859-1">', "“€5”", "cp1252"),
        ('<meta charset="ISO-8859-1">', "Zoë", "utf-8"),
        ('<meta charset="ISO-8859-2">', "šťastný", "iso8859-2"),
        ('<meta charset="no-such">', "Zoë runs the café", "cp1252"),
    ],
)
def test_the_declared_charset_counts(cited, head, text, encoding):
    assert cited("a.xhtml", f"{head}<title>T</title><p>{text}".encode(encoding)) == [
        ("T", "1", text)
    ]


def test_a_table_that_lays_out_the_page_keeps_its_headings(cited):
    page = "<table><tr><td><h2>A</h2><p>One.<p>Two.</table>"
    assert cited("a.html", page) == [("A", "1", "One.\n\nTwo.")]


def test_nothing_is_cut_off(cited):
    page = "<div>" * 200 + "Deep." + "</div>" * 200 + "</html>" + "\n" * 70_000 + "<p>Late."
    assert cited("a.html", page) == [("a", "1-70001", "Deep.\n\nLate.")]


def test_deep_nesting_is_refused(ingest):
    with pytest.raises(wb.InvalidInputError, match=r"a\.html is nested more than 200"):
        ingest("a.html", "<div>" * 100_000)


def test_an_open_comment_is_noted_and_an_empty_page_skipped(ingest):
    assert "never closed" in ingest("a.html", "<p>Text <!-- oops <p>More").notes[0]
    assert ingest("b.html", "").skipped == {"b.html": "holds no text."}
