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
