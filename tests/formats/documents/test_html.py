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


@pytest.fixture
def said(read):
    return lambda page: "\n".join(node.text for node in read("a.html", page))


@pytest.fixture
def entries(read):
    """The text of each entry, by its terms."""

    def found(page):
        nodes = read("a.html", page)
        return {tuple(n.text for n in x.names if n.role == "term"): x.text for x in nodes}

    return found


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("10<sup>6</sup> or 10<sup>&minus;3</sup> of H<sub>2</sub>O", "10⁶ or 10⁻³ of H₂O"),
        ("2<sup>k</sup> on the 2<sup>nd</sup>", "2^k on the 2nd"),
        ('10<span style="vertical-align: super">6</span>', "10⁶"),
        ("<style>.c1{vertical-align:super}</style>10<span class=c1>6</span>", "10⁶"),
        ('10<sup><a href="#n">2</a></sup> and 10<a href="#n"><sup>3</sup></a>', "10[2] and 10[3]"),
        ("<pre>10<sup>6</sup></pre>", "```\n10⁶\n```"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "2 1/2"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup><annotation>10^6</annotation></math>", "10⁶"),
        (
            "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt><mn>2</mn></msqrt>"
            "</mfrac></math>",
            "(a+1)/(√2)",
        ),
        ("<table><tr><td>1<td>2</table>", "1 | 2"),
        ("1<br>2<div>3</div>4", "1\n2\n\n3\n\n4"),
    ],
)
def test_no_number_changes(said, page, text):
    assert said(page) == text


@pytest.mark.parametrize(
    "gone",
    [
        "<del>900</del>",
        "<s><p>900</p></s>",
        "<strike>900</strike>",
        '<span style="text-decoration: line-through">900</span>',
        '<span style="visibility: hidden">900</span>',
        "<style>.old {display: none}</style><span class=old>900</span>",
        "<div hidden>900</div>",
    ],
)
def test_struck_and_hidden_text_is_left_out_with_a_note(ingest, memory, gone):
    report = ingest("a.html", f"{gone}<ins>950</ins>")
    assert memory.get(*report.ids).text == "950"
    assert "text left out: 1" in report.notes[0]


def test_what_a_click_shows_is_kept(said):
    style = "<style>.tab {display: none} .tab.on {display: block}</style>"
    assert said(f"{style}<p class=tab>One.<div role=tabpanel hidden>Two.</div>") == "One.\n\nTwo."


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        ("<ol start=7><li>a<li><p>b<li value=20>c<li>d</ol>", ["7. a", "8. b", "20. c", "21. d"]),
        ("<ol reversed><li>a<li>b</ol>", ["2. a", "1. b"]),
        ("<ol type=A start=26><li>a<li>b</ol>", ["Z. a", "AA. b"]),
        ("<ol><li>a<ol class=lowerroman start=4><li>b</ol><li>c</ol>", ["1. a", "iv. b", "2. c"]),
        ("<ol style='list-style: none'><li>(a) b</ol>", ["(a) b"]),
        ("<ol><li style='text-decoration: line-through'>a<li>b</ol>", ["2. b"]),
    ],
)
def test_items_have_the_numbers_that_the_page_shows(said, page, lines):
    assert [line.strip() for line in said(page).splitlines() if line] == lines


def test_each_row_has_a_merged_cell(said):
    text = said(
        "<table><caption>Firings</caption><thead><tr><td rowspan=2>Kiln<td colspan=2>Heat"
        "<tr><td>low<td>high<tbody><tr><td rowspan=0>Bertha<td>900<td>1200<tr><td colspan=2>950"
        "<tbody><tr><td>Olga<td><del>1</del><td>1100</table>"
    )
    assert [line for line in text.splitlines() if line] == [
        "Firings",
        "Kiln: Bertha. Heat low: 900. Heat high: 1200.",
        "Kiln: Bertha. Heat low, Heat high: 950.",
        "Kiln: Olga. Heat high: 1100.",
    ]


def test_each_row_of_a_long_table_can_be_read_alone(said):
    rows = "".join(f"<tr><td>G{i}<td>{i + 900}\n" for i in range(70))
    page = f"<table><tr><td>Menu<td><table><tr><th>Glaze<th>Heat{rows}</table></table>"
    assert set(said(page).splitlines()) >= {f"Glaze: G{i}. Heat: {i + 900}." for i in range(70)}


def test_a_table_in_a_cell_stays_in_its_row(said):
    inner = "<table><tr><th>Day<th>Cone<tr><td>Monday<td>6</table>"
    page = f"<table><tr><th>Kiln<th>Use<tr><td>Olga<td>{inner}</table>"
    assert said(page) == "Kiln: Olga. Use: Day: Monday. Cone: 6."


def test_a_definition_stays_whole_and_is_about_its_terms(entries):
    page = (
        "<dl><dt><code>max_heat</code> (integer)<dd><p>The limit.<p>Default: 900"
        "<dt>-f<dt>--file=name<dd>The log.</dd><div><dt>Grog</dt><dd>Fired clay.</dd></div></dl>"
        "<details><summary>Is it hot?</summary>Very.</details><p>The end."
    )
    assert entries(page) == {
        ("max_heat",): "`max_heat` (integer)\nThe limit.\n\nDefault: 900",
        ("-f", "--file"): "-f\n--file=name\nThe log.",
        ("Grog",): "Grog\nFired clay.",
        ("Is it hot?",): "Is it hot?\nVery.",
        (): "The end.",
    }


def test_an_entry_of_sphinx_has_its_full_name_and_its_fields(entries):
    page = (
        '<dl><dt id="studio.Kiln.fire">fire(cone)<a class=headerlink href="#x">¶</a><dd><p>Heats.'
        "<dl class=field-list><dt>Return type<span>:</span><dd><p>None</dl></dl>"
    )
    assert entries(page) == {("Kiln.fire",): "fire(cone)\nHeats.\n\nReturn type: None"}


def test_a_link_reaches_an_id_or_a_name(read, links):
    read("a.html", '<a href="b.html#S1">x</a> <a href="b.html#old">y</a>')
    read(
        "b.html",
        "<h2>A</h2>1\n<div id=S1><h2>B</h2>2</div>\n<h2>C</h2><a name=old></a>3",
    )
    assert links() == {("a.html:1", "b.html:2"), ("a.html:1", "b.html:3")}


def test_a_web_address_follows_its_label(said):
    page = '<a href="https://example.org/x">The <code>kiln</code></a>'
    assert said(page) == "The `kiln` ⟨https://example.org/x⟩"


@pytest.mark.parametrize(
    "box",
    [
        "<div class=note><h3 class=title>Note</h3><p>Hot.</div>",
        "<div class='admonition note'><p class=admonition-title>Note<p>Hot.</div>",
        "<div class=note><table summary=Note><tr><td><img alt=[Note]><th>Note"
        "<tr><td>Hot.</table></div>",
    ],
    ids=["DocBook", "Sphinx", "table"],
)
def test_the_title_of_a_box_opens_no_section(cited, box):
    page = f"<title>Kiln - Studio</title><h2>Kiln</h2><h2>Care</h2>{box}<p>Dust it."
    assert cited("a.html", page) == [("Kiln > Care", "1", "Note: Hot.\n\nDust it.")]


def test_contents_and_references_are_asides_but_a_few_links_are_not(read):
    contents = "".join(f'<dt><a href="#s{i}">Part {i}</a>' for i in range(5))
    team = "".join(f'<li><a href="{name}.html">{name}</a>' for name in "ABCDE")
    page = f"<dl>{contents}</dl><ul>{team}</ul><ol class=references><li>Leach, 1940</ol>"
    assert [node.kind for node in read("a.html", page)] == ["aside", "passage", "aside"]


def test_a_summary_of_javadoc_is_a_table(said):
    head = "<div class=table-header>Method</div><div class=table-header>Description</div>"
    page = f"<div class=summary-table>{head}<div>fire()</div><div>Heats.</div></div>"
    assert said(page) == "Method: fire(). Description: Heats."
