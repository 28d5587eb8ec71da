"""listing.txt pins the public names, signatures and flags."""

import inspect

import pytest

import workbench as wb
from tests.public import listing


def test_nothing_listed_is_broken():
    assert listing.breaks(listing.committed(), listing.current()) == []


def test_the_listing_is_current():
    """What is new is either hidden, or promised with `python -m tests.public.listing`."""
    assert listing.current() == listing.committed()


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("(a, b=1)", "(a, c=1)", "b= is gone"),
        ("(a, *, b=1)", "(a, *, c=1, **others)", "b= is gone"),
        ("(a, b=1)", "(a, b=2)", "the default of b was 1, and is 2"),
        ("(a, b=1)", "(a, b)", "b is now required"),
        ("(a)", "(a, *, b)", "b is now required"),
        ("(a, b)", "(b, a)", "its first arguments are no longer a, b"),
        ("(a, b=1)", "(a, *, b=1)", "its first arguments are no longer a, b"),
        ("(a)", "(a, /)", "a= is gone"),
        ("(*a)", "()", "it no longer takes any number of arguments"),
        ("(**a)", "()", "it no longer takes other keywords"),
        ("attribute", "()", "it was attribute, and is ()"),
        ("kind of WorkbenchError, ValueError", "kind of WorkbenchError", "ValueError is gone"),
        ("one of 'a', 'b'", "one of 'a'", "'b' is gone"),
        ("text", "required text", "it was text, and is required text"),
    ],
)
def test_a_change_that_breaks_programs_is_noticed(old, new, fault):
    assert f"x: {fault}" in listing.breaks({"x": old}, {"x": new})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(a)", "(a, b=1, *, c=None)"),
        ("(a, b)", "(a, b=1)"),
        ("(a, /)", "(b, /)"),
        ("(*, a=1, b=2)", "(*, b=2, a=1)"),
        ("one of 'a'", "one of 'a', 'b'"),
        ("required text", "text"),
    ],
)
def test_an_addition_breaks_nothing(old, new):
    assert listing.breaks({"x": old}, {"x": new, "y": "attribute"}) == []


@pytest.mark.parametrize("name", ["wb.demo", "wb.Trace.why", "Via.kind", "workbench ask --llm"])
def test_a_removed_name_or_flag_is_noticed(name):
    now = listing.current()
    del now[name]
    assert listing.breaks(listing.current(), now) == [f"{name}: it is gone"]


def test_the_listing_follows_the_code(monkeypatch):
    before = listing.current()
    monkeypatch.setitem(inspect.unwrap(wb.Memory.recall).__kwdefaults__, "exact", True)
    assert listing.breaks(before, listing.current()) == [
        "wb.Memory.recall: the default of exact was False, and is True"
    ]
