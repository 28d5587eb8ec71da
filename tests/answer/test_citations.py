import pytest

import workbench as wb
from tests.answer import claims
from workbench.answer.citations import check_citations

NODES = [
    wb.Node(id="kiln", text="Ilse fires the kiln on Fridays. It holds 40 pots."),
    wb.Node(id="ilse", text="Ilse lives in Bremen."),
]


@pytest.mark.parametrize("mark", ["[1, 2]", "[1][2]", "[1-2]", "[Sources 1 and 2]", "【1】【2】"])
@pytest.mark.parametrize("form", ["{} {}.", "{}. {}"])
def test_a_sentence_may_rest_on_two_passages(mark, form):
    text = form.format("Ilse lives in Bremen and fires the kiln", mark)
    [sentence] = check_citations(text, NODES)
    assert sentence.supported
    assert [(c.id, c.supported) for c in sentence.citations] == [("kiln", True), ("ilse", True)]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Ilse fires the kiln [Source 1].", "supported"),
        ("Ilse fires the kiln [2].", "unsupported"),
        ("Ilse fires the kiln [0].", "unsupported"),
        ("Ilse fires the kiln [1, 9].", "unsupported"),
        ("Marek fires the kiln [1].", "unsupported"),
        ("It holds 50 pots [1].", "unsupported"),
        ("Ilse does not fire the kiln [1].", "unsupported"),
        ("Ilse fires the kiln.", "uncited"),
        ("Yes [1].", "unchecked"),
        ("No [1], Ilse fires the kiln.", "supported"),
    ],
)
def test_a_sentence_gets_its_status(text, status):
    assert [sentence.status for sentence in check_citations(text, NODES)] == [status]


@pytest.mark.parametrize("name", claims.SETS)
def test_most_true_claims_pass_and_most_false_ones_do_not(name):
    passages, cases = claims.SETS[name]
    nodes = [wb.Node(id=text, title=title, text=text) for title, text in passages]
    passed = {True: [], False: []}
    for kind, text in cases:
        passed[kind in claims.TRUE].append(check_citations(text, nodes)[0].supported)
    assert sum(passed[True]) >= 0.7 * len(passed[True])
    assert sum(passed[False]) <= 0.25 * len(passed[False])
