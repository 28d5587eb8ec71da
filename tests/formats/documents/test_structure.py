"""What a document's structure decides, whatever its format."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.formats.chunking import Chunker, Section
from workbench.formats.documents.grid import Cell, table
from workbench.graph.records import Node
from workbench.text.words import estimate_tokens

FILLER = "The studio keeps a log of every firing, and whoever loads the shelves signs it. "
DUTIES = "rent deposit repairs heating keys noise waste pets parking notice".split()
LEASE = "".join(
    f"{number}. On {duty}: the tenant and the landlord agree on this matter in writing, and "
    "neither changes it alone.\n"
    for number, duty in enumerate(DUTIES, 1)
)


def reached(memory, node):
    energy = memory.spread(node.id, depth=1, use_hyperedges=False, threshold=0.01).energy
    return [memory.get(i) for i in energy if i != node.id and not i.startswith("wb:entity:")]


def holding(nodes, words):
    [node] = [node for node in nodes if words in node.text]
    return node


def rows(*grid, **options):
    cells = [[c if isinstance(c, Cell) else Cell(c, 1) for c in row] for row in grid]
    return [block.text.strip() for block in table(cells, **options) if block.text.strip()]


def head(text, **spans):
    return Cell(text, 1, is_header=True, **spans)


def test_a_row_has_its_merged_cells_its_group_and_every_level_of_the_header():
    assert rows(
        [head("Kiln", rows=2), head("Price", columns=2)],
        [head("Day"), head("Night")],
        [Cell("Gas", 1, columns=3)],
        [Cell("Bertha", 1, rows=2), "40", "30"],
        [Cell("closed", 1, columns=2)],
    ) == [
        "Gas. Kiln: Bertha. Price Day: 40. Price Night: 30.",
        "Gas. Kiln: Bertha. Price Day, Price Night: closed.",
    ]


@pytest.mark.parametrize(
    ("grid", "written"),
    [
        ([["Part", "Price"], ["Shelf", "40"]], ["Part: Shelf. Price: 40."]),
        ([["Owner", "Mara"], ["Site", "Lund"]], ["Owner: Mara.", "Site: Lund."]),
        ([["Born", "12"], ["Died", "80"]], ["Born: 12.", "Died: 80."]),
        ([["1", "2", "3"], ["4", "", "6"]], ["1 | 2 | 3", "4 |  | 6"]),
        ([[head("Part"), head("Price")]], ["Part: Price."]),
    ],
)
def test_a_header_that_is_not_marked_is_guessed(grid, written):
    assert rows(*grid) == written


def test_huge_spans_cost_no_more_than_the_cells():
    grid = [[Cell("x" * 10_000, 1, rows=10**9, columns=10**9)], *[["a"]] * 200]
    assert sum(map(len, rows(*grid))) < 100_000


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 40), st.sampled_from(["", ":", "```"])), max_size=12))
def test_no_word_is_lost_no_chunk_is_too_long_and_a_listing_that_fits_is_whole(shapes):
    blocks = [
        "```\n" + "ab cd\n\n" * count + "```\n\n"
        if end == "```"
        else "Ab cd. " * count + f"{end}\n"
        for count, end in shapes
    ]
    text = "".join(blocks)
    starts = [sum(map(len, blocks[:i])) for i in range(len(blocks))]
    chunks = Chunker(40, None).chunks(Node(id="", text=text), [Section("", 0, len(text), starts)])
    texts = [chunk.text for chunk in chunks]
    assert "".join("".join(texts).split()) == "".join(text.split())
    assert all(estimate_tokens(piece) <= 40 for piece in texts)
    for block in blocks:
        if block.startswith("```") and estimate_tokens(block) <= 40:
            assert any(block.strip() in piece for piece in texts)


def test_a_listing_stays_whole_with_the_line_that_leads_into_it(read):
    listing = "```\n" + "\n\n".join(f"fire(shelf={n})" for n in range(20)) + "\n```"
    nodes = read("a.md", f"{FILLER * 8}\n\nLoad it like this:\n\n{listing}\n")
    assert nodes[1].text == f"Load it like this:\n\n{listing}"


@pytest.mark.parametrize("suffix", [".md", ".txt", ".rst"])
def test_a_mention_of_a_clause_leads_to_it(memory, read, suffix):
    nodes = read(f"lease{suffix}", f"{LEASE}\nThe fee in section 2 is due at once.\n")
    [mail] = read("mail.txt", "My dog is the reason that I ask about clause 8.")
    assert holding(nodes, "On pets").text.startswith("8. On pets")
    assert [node.text[:10] for node in reached(memory, mail)] == ["8. On pets"]
    assert holding(nodes, "On deposit") in reached(memory, holding(nodes, "The fee"))
    assert memory.recall("What does clause 9 say?", k=1).passages[0].text.startswith("9. On park")


def test_numbered_lists_are_no_clauses_until_a_text_says_so(memory, read):
    [first] = read("tea.md", "1. Boil water.\n2. Pour it.\n")
    read("toast.md", "1. Cut bread.\n2. Heat it.\n")
    assert reached(memory, first) == []


def test_a_section_of_another_document_is_not_ours(read):
    nodes = read("a.md", "# A\n\n## 1 Clay\n\nSee section 2 of the Act.\n\n## 2 Glaze\n\nThin.\n")
    assert nodes[0].links == ()


@pytest.mark.parametrize("suffix", [".md", ".txt"])
def test_a_question_stays_with_its_answer(read, suffix):
    pairs = [f"Q: Who has key {n}?\n\nA: {FILLER * 3}Ask at desk {n}." for n in range(6)]
    assert [node.text for node in read(f"faq{suffix}", "\n\n".join(pairs))] == pairs


def test_an_entry_is_about_its_term_and_keeps_the_entries_within_it(memory, read):
    nodes = read(
        "config.html",
        "<h1>Studio</h1><dl><dt>glaze_mode (enum)</dt><dd>One of:<dl><dt>dip</dt><dd>Fast.</dd>"
        "<dt>spray</dt><dd>Even.</dd></dl>Default: dip.</dd>"
        "<dt>SECRET_KEY</dt><dd>Signs cookies. Default: None.</dd></dl><p>That is all.</p>",
    )
    titles = ["Studio > glaze_mode", "Studio > SECRET_KEY", "Studio"]
    assert [node.title for node in nodes] == titles
    assert nodes[0].text.endswith("Default: dip.")
    for number, words in enumerate(["Rotate `SECRET_KEY` yearly.", "We changed glaze_mode today."]):
        [note] = read(f"note{number}.md", words)
        assert reached(memory, note) == [nodes[1 - number]]


def test_generic_headings_and_words_join_nothing_but_an_identifier_does(memory, read):
    [vault] = read(
        "vault.md",
        "See [[Introduction to Sync\\|Sync]] and the Introduction to Pots, under Getting Started. "
        "Select **Manage**. It gives None or True. Keep SECRET_KEY safe.",
    )
    read(
        "paper.md",
        "# Clay\n\n## 1. Introduction\n\nWe Manage it with `None`, or True.\n\n"
        "## Getting Started\n\nWedge it.\n\n## Signing\n\nThe cookie needs `SECRET_KEY`.\n",
    )
    assert [node.title for node in reached(memory, vault)] == ["Clay > Signing"]


def test_health_names_the_generic_words_that_join_documents(memory, read):
    for name in ("red", "blue", "green"):
        read(f"{name}.md", f"# {name}\n\nIt is #todo for Mara Lind.\n\n## Firing\n\nSlowly.\n")
    health = memory.health()
    assert dict(health.generic.select("name", "why").iter_rows()) == {
        "Firing": "a heading in 3 documents",
        "todo": "a generic word, but declared as a name",
    }
    assert "Firing, todo" in repr(health)


def test_a_list_of_references_is_found_but_does_not_crowd_out_the_text(memory, read):
    cited = "".join(
        f"- Lind, M. ({1990 + n}). Shino glaze crawling, part {n}.\n" for n in range(60)
    )
    body = f"{FILLER * 3}Shino glaze crawls where it is thick."
    nodes = read("paper.md", f"# Pots\n\n{body}\n\n## References\n\n{cited}- Obi (1980). Salt.\n")
    assert [node.kind for node in nodes] == ["passage"] + ["aside"] * (len(nodes) - 1)
    assert memory.recall("shino glaze crawling").ids[0] == nodes[0].id
    assert memory.recall("Obi on salt").ids[0] == nodes[-1].id


def test_a_section_that_explains_references_is_text(read):
    [node] = read("rust.md", "# Rust\n\n## References\n\nA reference borrows a value.\n")
    assert node.kind == "passage"


def test_markup_is_neither_embedded_nor_quoted(tmp_path):
    class Spy:
        name = "spy"
        texts = []  # noqa: RUF012

        def encode(self, texts):
            self.texts += texts
            return [[1.0, len(text)] for text in texts]

    note = "Set **the** `damper` as [the maker](https://example.org/d) and [[Kiln|we]] say."
    (tmp_path / "a.md").write_text(note)
    memory = wb.Memory(embedder=Spy())
    [stored] = memory.ingest(tmp_path / "a.md").ids
    said = "Set the damper as the maker and we say."
    assert f"a: {said}" in Spy.texts
    assert [c.quote for c in memory.ask("How is the damper set?", min_support=0).citations] == [
        said
    ]
    assert "https://example.org/d" in memory.get(stored).text


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.md", "| a | b |\n|-|-|\n| 1 | 2 | 3 |\n| 4 |\n", "a: 1. b: 2. 3.\na: 4."),
        ("a.md", "| a | b |\n|-|-|\n| `x|y` | `z` |\n", "a: `x|y`. b: `z`."),
        ("a.html", "<p>10<sup>–4</sup>", "10⁻⁴"),
        ("a.html", "<p>10<sup>-</sup><sup>3</sup>", "10⁻³"),
        ("a.html", "<div>Press <button>Reset</button> twice</div>", "Press Reset twice"),
        ("a.html", '<div class="banner">Closed on 3 May</div>', "Closed on 3 May"),
        (
            "a.html",
            "<table><tr><th>Day<th>Hours<tr><td>Mon<td>9<tr><th>Day<th>Price<tr><td>Tue<td>4",
            "Day: Mon. Hours: 9.\nDay: Tue. Price: 4.",
        ),
        ("a.html", '<p>7<span style="display:block">8</span><label>9</label>10', "7 8 9 10"),
        (
            "a.html",
            "<table><tr><td><b>Name</b><td><p><b>Role</b><tr><td>Ida<td>potter</table>",
            "Name: Ida. Role: potter.",
        ),
    ],
)
def test_no_cell_is_lost_or_misnamed_and_no_number_changes(read, name, content, text):
    assert [node.text for node in read(name, content)] == [text]


def test_words_in_a_drawing_are_counted_as_left_out(ingest):
    [note] = ingest("a.html", "<p>Plan<svg><title>icon</title></svg><svg><text>Kiln</text>").notes
    assert "Drawn text left out: 1" in note


def test_rows_that_each_add_a_merged_cell_do_not_widen_without_end(monkeypatch):
    monkeypatch.setattr("workbench.formats.documents.grid._MOST_COLUMNS", 5)
    assert rows(*([Cell("1", 1, rows=99)] for _ in range(20)))[-1].count("1") == 6


@pytest.mark.parametrize(
    "text",
    [
        "Q1: revenue was 4m.\n\nQ2: revenue was 5m.",
        "10 Downing Street\nLondon\n\n221 Baker Street\nLondon",
    ],
)
def test_quarters_are_no_questions_and_addresses_no_headings(read, text):
    assert [node.text for node in read("a.txt", text)] == [text]


def test_an_answer_needs_no_full_stop(read):
    pairs = ["Q1: Parking\nA: Yes", "Q2: Dogs\nA: No"]
    assert [node.text for node in read("a.txt", "\n".join(pairs))] == pairs


def test_stock_headings_join_nothing_and_health_names_others_that_do(memory, ingest):
    headings = ["Known Issues", "Key Takeaways", "Step 1", "Part II", "TL;DR", "Odds and Ends"]
    for name in ("kiln", "quay"):
        ingest(f"{name}.md", "".join(f"## {h}\n\non the {name}\n\n" for h in headings))
    assert set(memory.entities["name"]) == {"kiln", "quay", "Odds and Ends"}
    assert memory.health().generic["name"].to_list() == ["Odds and Ends"]


def test_a_notebook_keeps_printed_tags_and_outputs_that_are_only_html(read):
    page = "<table><tr><th>Kiln<th>Fuel<tr><td>Olga<td>gas</table>"
    outputs = [{"text": "<b>42</b>"}, {"data": {"text/plain": "<Styler>", "text/html": page}}]
    cell = {"cell_type": "code", "source": "show()", "outputs": outputs}
    [node] = read("a.ipynb", json.dumps({"cells": [cell]}))
    assert "<b>42</b>" in node.text
    assert node.text.endswith("Kiln: Olga. Fuel: gas.")


@pytest.mark.parametrize(("name", "part"), [("lease.txt", "Sections"), ("memo.txt", "Clauses")])
def test_each_clause_of_several_that_are_named_is_reached(memory, read, name, part):
    read("lease.txt", LEASE)
    above = f"{LEASE}\n" if name == "lease.txt" else ""
    memo = holding(read(name, f"{above}{part} 2, 5 and 8 apply."), "apply")
    assert {node.text[0] for node in reached(memory, memo)} >= {"2", "5", "8"}
