import re

import pytest

from tests.store.helpers import pairs


@pytest.fixture
def read(memory, tmp_path):
    def ingested(text, name="page.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return [(n.title, n.text) for n in map(memory.get, memory.ingest(tmp_path / name).ids)]

    return ingested


def links(memory):
    return {(memory.get(a).title, memory.get(b).title) for a, b in pairs(memory, "links_to")}


def test_headings_become_titles(read):
    text = "# Guide\nIntro\n## The *big* `kiln` {#k}\n### Care\nDust it.\n\nGlaze\n---\nDip it."
    assert read(text) == [
        ("Guide", "Intro"),
        ("Guide > The big kiln > Care", "Dust it."),
        ("Guide > Glaze", "Dip it."),
    ]


def test_without_one_top_heading_the_file_gives_the_title(read):
    assert read("Intro\n# A\na\n# B\nb") == [
        ("page", "Intro"),
        ("page > A", "a"),
        ("page > B", "b"),
    ]


def test_front_matter_gives_a_title_and_is_no_heading(read):
    front = '---\ntags: [a]\ntitle: "Kiln: care"\n---'
    assert read(f"{front}\n## Dust\nWeekly.") == [("Kiln: care > Dust", "Weekly.")]


def test_braces_that_are_no_attributes_stay_in_a_heading(read):
    assert read("## GET /users/{id}\nOne user.") == [("page > GET /users/{id}", "One user.")]


def test_code_and_quotes_hold_no_headings(read):
    text = "```sh\n# comment\n```\n\n> # quoted"
    assert read(text) == [("page", "```\n# comment\n```\n\nquoted")]


def test_a_heading_with_nothing_under_it_is_kept(read):
    assert read("# Todo\n## Buy clay\n") == [("Todo > Buy clay", "Buy clay")]


def test_a_lone_rule_is_no_passage(read):
    assert read("# A\n\n---\n\n## B\n🎨") == [("A > B", "🎨")]


def test_a_rule_under_a_long_paragraph_makes_no_title(read):
    text = "The kiln is hot. " * 20 + "\n---\nMore."
    assert read(text) == [("page", text.replace(" \n---", "\n"))]


def test_links_reach_files_and_headings_that_come_later(read, memory):
    read(
        "# A\n## File\n[x](sub/my%20b.md)\n## Anchor\n[x](sub/my%20b.md#whats-new)\n"
        "## Reference\n[x][r]\n## Own\n[x](#file)\n## End\n[r]: <sub/my b#old>",
        "a.md",
    )
    assert links(memory) == {("A > Own", "A > File")}
    read("# B\n## What's new?\nNew.\n## Old\n[up](../a.md#end)", "sub/my b.md")
    assert links(memory) == {
        ("A > Own", "A > File"),
        ("A > File", "B > What's new?"),
        ("A > File", "B > Old"),
        ("A > Anchor", "B > What's new?"),
        ("A > Reference", "B > Old"),
        ("B > Old", "A > End"),
    }


def test_addresses_images_and_code_make_no_links(read, memory):
    read("Target.", "b.md")
    read("[x](https://example.org/b.md) ![x](b.md) `[x](b.md)` [x]() [x](%00) [x](/) [x](..)")
    assert links(memory) == set()


def test_recall_follows_a_link(read, memory):
    read("the flue cracked, so read [this](b.md)", "a.md")
    read("call the mason", "b.md")
    read("buy more clay", "c.md")
    assert [node.title for node in memory.recall("flue cracked").passages] == ["a", "b"]


def test_a_table_of_contents_is_an_aside(memory, tmp_path):
    text = "# Kiln\n" + "* [Care](#care)\n  * [Ash](#ash)\n" * 2 + "## Care\nSee [ash](#ash).\n"
    (tmp_path / "kiln.md").write_text(text)
    assert [memory.get(i).kind for i in memory.ingest(tmp_path).ids] == ["aside", "passage"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("**a** _b_ ==c **d**== [e](x.md) &amp; \\*f\\* \\#g", "a b c d e & *f* #g"),
        ("[[A|b]] [[A#B]] ![[C]] ![[k.png|200]] [[1]](x.md)", "b A > B C [1]"),
        ("10<sup>6</sup> ~~900~~ <del>925</del>950<br>°C", "10⁶ 950\n°C"),
        ("a %%b%% c\n\n%%\nd\n\ne\n%%\n\n`%%f%%`", "a c\n\n`%%f%%`"),
        ("> [!warning]- Very *hot*\n> Wait.", "Warning: Very hot\nWait."),
        ("> [!NOTE]\n> Wait.", "Note: Wait."),
        ("> **Note**\n>\n> Wait.", "Note: Wait."),
        ('!!! tip "Slowly"\n\n    Wait *long*.', "Tip: Slowly\n\nWait long."),
        (":::tip\nWait.\n:::\n{: .wide }", "Tip:\nWait."),
        ("Hot.[^a] ^id\n\n[^a]: *Very.*", "Hot.[a]\n\n[a] Very."),
        ("- [x] a\n- [ ] b", "- [x] a\n- [ ] b"),
        ("![A cracked flue|200](a.png) ![image](b.png)", "A cracked flue"),
        ("    a  *b*\n      [[c|d]]", "```\na  *b*\n  [[c|d]]\n```"),
    ],
)
def test_markup_stays_out_of_the_text(read, written, shown):
    assert read(written) == [("page", shown)]


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 and 2**3**4 in snake_case_words of __init__.py",
        "$a_1 * b_2 *c* \\{d\\}$ costs $5 or $6",
        "$$\na_1\n=\n- b *c*\n$$",
        "5~10 or 20~30, ~5 or 6~, if a == b or x==1 and y==2, 10%% or 20%%",
        "Copy <source> to List<String>, as <your name>, after <s> or <script>",
    ],
)
def test_what_only_looks_like_markup_is_unharmed(read, text):
    assert read(text) == [("page", text)]


def test_a_list_is_numbered_as_it_is_rendered(read):
    assert "\n".join(text for _, text in read("7. a\n1. b\n1. c")) == "7. a\n8. b\n9. c"


def test_each_row_of_a_long_table_can_be_read_alone(read):
    rows = "".join(f"| [[Glazes\\|G{i}]] | **{i + 900}** |\n" for i in range(70))
    lines = [line for _, text in read(f"Glaze | Heat\n-|-\n{rows}") for line in text.splitlines()]
    assert lines == [f"Glaze: G{i}. Heat: {i + 900}." for i in range(70)]


def test_a_table_of_html_may_hold_markdown(read):
    text = "<table><tr><th>Kiln<th>Heat\n<tr><td rowspan=2>Olga<td>\n\n*900*\n\n<tr><td>950</table>"
    assert (
        "\n".join(said for _, said in read(text))
        == "Kiln: Olga. Heat: 900.\nKiln: Olga. Heat: 950."
    )


LONG = "a sentence that is long enough to say something about the thing that it explains."


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Grog\n: Fired clay.\n\nSlip\n: Wet clay.", ["Grog", "Slip"]),
        (f"- `--cone`: {LONG}\n- **Grog:** {LONG}", ["--cone", "Grog"]),
        (f"**Grog** — {LONG}\n\n**Note**: {LONG}", ["Grog"]),
        ("- **Size**: big\n- **Colour**: red", []),
        (f"**Ida**: {LONG}\n\n**Ida**: {LONG}", []),
    ],
)
def test_definitions_are_entries(memory, ingest, text, terms):
    nodes = map(memory.get, ingest("a.md", text).ids)
    assert [name.text for node in nodes for name in node.names if name.role == "term"] == terms


def test_each_passage_cites_its_true_lines(ingest, memory):
    def lines(first, count, form):
        return [form.format(f"w{number}") for number in range(first, first + count)]

    text = ["%%a", "b%%", "", *lines(4, 40, "The *étuve* {} is [hot](b.md) and dry."), "", "```"]
    text += [*lines(46, 60, "fire({})"), "```", "", "a|b", "-|-", *lines(110, 40, "{}|hot and dry")]
    nodes = list(map(memory.get, ingest("a.md", "\n".join(text), chunk_size=60).ids))
    assert len(nodes) > 10
    for node in nodes:
        cited = [int(line) for line in node.source.rpartition(":")[2].split("-")]
        true = [int(line) for line in re.findall(r"w(\d+)", node.text)] or cited
        # A fence has a line too.
        assert true[0] - cited[0] in (0, node.text.startswith("```"))
        assert cited[-1] - true[-1] in (0, node.text.endswith("```"))


def test_a_link_reaches_a_named_place(read, memory):
    read('## A {#one}\na\n## <a name="two"></a>B\nb\n## C\n[x](#one) [y](#two)\n## D\nd')
    assert links(memory) == {("page > C", "page > A"), ("page > C", "page > B")}
