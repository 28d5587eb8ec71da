"""Runs of capitals, and the hints that spare a finder most texts."""

import random
import re

import pytest

from workbench.text import names, words
from workbench.text.prose import Prose, capitalised_runs

PARTS = """A Mara Lind is WHO APIs (ML) ML (Mara 3 21st of May Sept. September 2026 2026-03-03
OPS-12 x@y.org http://a.bc/d aka a.k.a. also called js don't C++ C# É""".split()


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("We owe The Bank of the West, and of Lund.", ["Bank of the West", "Lund"]),
        (
            "Ask Mr. J. A. Smith in St. Olaf. He uses Node.js",
            ["J. A. Smith", "St. Olaf", "Node.js"],
        ),
        ("Thanks Mara. On Friday I saw Charles I at `Code`", ["Mara", "Friday I", "Charles I"]),
    ],
)
def test_runs_of_capitals(text, runs):
    prose = Prose.of(text)
    assert [prose.spelling(*run) for run in capitalised_runs(prose)] == runs


def test_no_hint_hides_a_find(monkeypatch):
    chance = random.Random(0)
    gaps, parts = [" ", " ", " ", ", ", ".", ") "], [*PARTS, "`ab`", "ab_c", "--a-b", "clause"]
    texts = [
        "".join(part + chance.choice(gaps) for part in chance.choices(chance.sample(parts, 5), k=7))
        for _ in range(2000)
    ]
    finders = [
        *names.BUILT_IN.values(),
        names.acronyms,
        names.acronyms_in_plural,
        names.other_names,
        names.identifiers,
        names.in_code,
    ]

    def found():
        return [
            (
                [list(find(text)) if names.may_hold_finds(text) else [] for find in finders],
                names.names_in_opening(text),
                words.split(text),
            )
            for text in texts
        ]

    hinted = found()
    for module in (names, words):
        for name in [name for name in vars(module) if name.endswith("_HINT")]:
            monkeypatch.setattr(module, name, re.compile(""))
    assert found() == hinted
