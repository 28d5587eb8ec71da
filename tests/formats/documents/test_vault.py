import unicodedata
from pathlib import Path

import pytest

import workbench as wb
from tests.store.helpers import graph_of
from workbench.graph.records import Name

TARGET = "---\naliases: [The bar]\n---\nCoffee. ^menu-1\n## Hours\nNine to five."
WHOLE, OPENING, HOURS = {4, 6}, {4}, {6}


@pytest.mark.parametrize(
    ("link", "lines"),
    [
        ("[[Café]]", WHOLE),
        ("[[CAFÉ.md|there]]", WHOLE),
        (unicodedata.normalize("NFD", "[[Café]]"), WHOLE),
        ("[[the bar]]", WHOLE),
        ("[[places/Café]]", WHOLE),
        ("[[../places/Café]]", WHOLE),
        ("[[Café#No such heading]]", WHOLE),
        ("![[Café#Hours]]", HOURS),
        ("| [[Café#Hours\\|open]] | b |", HOURS),
        ("[[Café#^menu-1]]", OPENING),
        ("[[elsewhere/Café]]", ()),
        ("`[[Café]]` ``a ` [[Café]]`` \\[[Café]]", ()),
        ("```\n[[Café]]\n```\n\n    [[Café]]", ()),
    ],
)
def test_wikilinks_resolve(read, links, link, lines):
    read("days/a.md", f"{link}\n")
    read("places/Café.md", TARGET)
    assert links() == {("days/a.md:1", f"places/Café.md:{line}") for line in lines}


def test_a_wikilink_to_a_heading_of_its_own_note_and_one_in_a_heading(read, links):
    nodes = read("a.md", "See [[#Care]].\n## Care\nDust.\n## With [[b|Ben]]\nTea.")
    read("b.md", "A mason.")
    assert nodes[-1].title == "a > With Ben"
    assert links() == {("a.md:1", "a.md:3"), ("a.md:5", "b.md:1")}


def test_the_nearest_note_wins_in_any_order_and_after_forgetting(read, memory, links):
    files = {"x/a.md": "[[Plan]]", "y/b.md": "[[Plan]]", "x/Plan.md": "One.", "Plan.md": "Two."}
    files["y/c.md"] = "---\naliases: Plan\n---\nThree."
    ids = {name: read(name, text)[0].id for name, text in files.items()}
    assert links() == {("x/a.md:1", "x/Plan.md:1"), ("y/b.md:1", "Plan.md:1")}
    with wb.Memory(embedder=None) as backwards:
        for name in reversed(files):
            backwards.ingest(name)
        assert graph_of(backwards) == graph_of(memory)
    memory.forget([ids["x/Plan.md"], ids["Plan.md"]])
    assert links() == {("x/a.md:1", "y/c.md:4"), ("y/b.md:1", "y/c.md:4")}


def test_energy_follows_a_backlink_only_to_the_note_that_meant_it(read, memory):
    files = {"x/a.md": "[[q|this]]", "y/b.md": "[[q|that]]", "x/q.md": "one", "y/q.md": "two"}
    a, b, plan, _ = (read(*file)[0].id for file in files.items())
    energy = memory.spread([plan], depth=1).energy
    assert energy[a] > energy.get(b, 0)


def test_notes_that_link_to_the_same_missing_note_are_joined(read, memory):
    a, b = (read(name, f"{name} needs [[raku firing|it]]")[0].id for name in ("a.md", "b.md"))
    assert b in memory.spread([a]).energy


def test_an_image_makes_nothing(read):
    (node,) = read("a.md", "Look: ![[kiln.PNG|200]] ![x](b.md)")
    assert (node.links, node.names) == ((), ())


def test_only_real_tags_count(read):
    (node,) = read(
        "a.md",
        "#clay and #glaze/tenmoku, #陶芸 #y2026. Not #123 #fff #1a2b3c C# a#b `x #code` "
        "\\#escaped\n"
        'https://example.org/#top [x](#anchor) <b style="color: #red">\n\n```\n#fenced\n```',
    )
    tags = ["clay", "glaze/tenmoku", "陶芸", "y2026"]
    assert (node.names, node.metadata) == (tuple(Name(tag, "tag") for tag in tags), {"tags": tags})


def test_badges_comments_and_markup_are_no_passages(cited):
    text = (
        '<!--\nCopyright\n-->\n<h1 align="center">Kiln</h1>\n\n[![CI](a.svg)](ci)\n\n'
        "<p><b>Hot</b> &amp; dry.</p>\n\n## Plan\n![Plan](data:image/png;base64,"
        + "QUJD"
        * 99
        + ")"
        "\n\n[r]: https://example.org\n\n[^1]: Ibid."
    )
    assert cited("a.md", text) == [
        ("Kiln", "8", "Hot & dry."),
        ("Kiln > Plan", "11-15", "Plan\n\n[1] Ibid."),
    ]


def test_an_open_comment_hides_nothing(read):
    assert read("a.md", "<!-- oops\n\nText.")[0].text.endswith("Text.")


def test_deep_nesting_is_refused(memory):
    Path("a.md").write_text("> " * 300 + "x")
    with pytest.raises(wb.InvalidInputError, match="nested more than 200"):
        memory.ingest("a.md")


@pytest.mark.parametrize("address", ["Three%20laws.md", "physics/Three%20laws.md", "<Three laws>"])
def test_a_markdown_link_finds_a_note_in_another_folder(read, links, address):
    read("days/a.md", f"[x]({address})")
    read("physics/Three laws.md", "Inertia.")
    assert links() == {("days/a.md:1", "physics/Three laws.md:1")}


def test_a_block_id_on_its_own_line_names_what_is_above(read, links):
    read("a.md", "[[b#^list]]")
    read("b.md", "- Clay\n- Grog\n\n^list\n\n## Care\nDust.")
    assert links() == {("a.md:1", "b.md:1-2")}


def test_a_tag_needs_one_sign_that_is_no_digit(read):
    (node,) = read("a.md", "#b2b #y1984 #1984 **#snake_case** #Clay #clay ~~#old~~")
    assert node.metadata == {"tags": ["b2b", "y1984", "snake_case", "Clay"]}
    assert node.text == "#b2b #y1984 #1984 #snake_case #Clay #clay"


@pytest.mark.parametrize(
    ("tag", "found"),
    [
        ("Clay", "ab"),
        ("clay", "ab"),
        ("#CLAY", "ab"),
        ("glaze", "c"),
        ("Glaze/Ash", "c"),
        ("ash", ""),
    ],
)
def test_a_filter_finds_a_tag_in_any_case_and_by_its_parent(read, memory, tag, found):
    notes = {"a": "Wet pot. #Clay", "b": "---\ntags: clay\n---\nDry pot.", "c": "A pot. #glaze/ash"}
    for name, text in notes.items():
        read(f"{name}.md", text)
    passages = memory.recall("pot", where={"tags": tag}).passages
    assert sorted(node.title for node in passages) == list(found)


def test_a_tag_in_two_cases_joins_its_notes(read, memory):
    a, b = read("a.md", "wet #Clay")[0].id, read("b.md", "dry #clay")[0].id
    assert b in memory.spread([a]).energy
