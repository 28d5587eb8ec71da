from datetime import UTC, datetime

import pytest

from workbench.graph.records import Name

NOTE = """---
Title: Kiln care
aliases: [Firing guide]
tags: [pottery, "#how/to"]
date: 2026-03-01
status: draft
code: 007
country: no
rating: 4.5
description: Keeping the elements alive
owner: [[Mara]]
---
Dust it. #weekly
## Repairs
Call the mason.
"""
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


def test_front_matter_becomes_structure(read, memory, links):
    first, second = read("readme.md", NOTE)
    assert (first.title, first.source) == ("Kiln care", "readme.md:10-13")
    assert first.text == (
        "description: Keeping the elements alive\n\nowner: Mara\n\nDust it. #weekly"
    )
    assert set(first.names) == {
        Name("Firing guide", role="alias"),
        Name("Mara"),
        *(Name(tag, "tag") for tag in ("pottery", "how/to", "weekly")),
    }
    assert (second.names, second.at) == ((), datetime(2026, 3, 1, tzinfo=UTC))
    expected = {"code": "007", "country": "no", "rating": 4.5, "tags": ["pottery", "how/to"]}
    assert second.metadata.items() >= expected.items()
    assert memory.recall("mason", where={"tags": "pottery"}).ids[0] == second.id
    assert list(memory.recall("mason dust", where={"tags": "weekly"}).ids) == [first.id]
    read("Mara.md", "A potter.")
    assert links() == {("readme.md:10-13", "Mara.md:1")}


@pytest.mark.parametrize("written", ["tags: a, b", "tag: a b", "Tags:\n  - a\n  -\n  - b"])
def test_tags_are_spelled_in_several_ways(read, written):
    assert read("a.md", f"---\n{written}\n---\nText.")[0].metadata == {"tags": ["a", "b"]}


@pytest.mark.parametrize(
    "written",
    [
        "2026/3/14",
        "14 March 2026",
        "Mar 14th, 2026",
        "14.03.2026",
        "3/14/2026",
        "3/14/26 12:00 AM",
        "2026-03-14 01:00:00 +0100",
    ],
)
def test_dates_are_spelled_in_several_ways(read, written):
    assert read("a.md", f"---\ndate: {written}\n---\nText.")[0].at == datetime(
        2026, 3, 14, tzinfo=UTC
    )


def test_an_ambiguous_date_is_not_guessed(ingest, read):
    assert "day_first" in ingest("a.md", "---\ndate: 01/02/2026\n---\nText.").notes[0]
    assert (read("a.md")[0].at, read("a.md", day_first=True)[0].at.month) == (None, 2)


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("a: 1\ntitle: Kiln: care\n", "not valid YAML at line 3"),
        (BOMB, "aliases"),
        ("a: &a [*a]\n", "aliases"),
        ("a: " + "[" * 250 + "]" * 250 + "\n", "nested"),
        ("a: 1\na: 2\n", "repeated"),
        ("- a\n- b\n", "no list of keys"),
    ],
    ids=range(6),
)
def test_unusable_front_matter_is_kept_as_text(ingest, memory, front, cause):
    report = ingest("a.md", f"---\n{front}---\nBody.", chunk_size=5000)
    assert cause in report.notes[0]
    assert memory.get(*report.ids).text == f"{front}\nBody."


def test_a_yaml_tag_builds_no_object(read):
    (node,) = read("a.md", "---\na: !!python/object/apply:builtins.len [x]\n---\nBody.")
    assert node.metadata == {"a": ["x"]}


def test_a_note_with_only_front_matter_or_a_heading_is_kept(cited):
    assert cited("a.md", "---\ntags: [x]\n---\n") == [("a", "2", "tags: [x]")]
    assert cited("b.md", "# Kiln\n") == [("Kiln", "1", "Kiln")]


def test_a_long_value_stays_with_the_first_passage(read):
    first, second = read("a.md", f"---\nk: {'x' * 3000}\nn: 1\n---\nOne.\n## B\nTwo.")[-2:]
    assert (list(first.metadata), second.metadata) == (["k", "n"], {"n": 1})


@pytest.mark.parametrize(("stem", "aliases"), [("Big Bertha", 1), ("README", 0), ("the-kiln", 0)])
def test_a_real_file_name_is_an_alias(read, stem, aliases):
    assert read(f"{stem}.md", "# The kiln\nHot.")[0].names == (Name(stem, role="alias"),) * aliases
