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


@pytest.mark.parametrize(
    ("source", "claim", "is_supported"),
    [
        ("10⁶ cells", "10^6 cells", True),
        ("10⁶ cells", "1 million cells", True),
        ("10^-3 grams", "10⁻³ grams", True),
        ("10⁶ cells", "106 cells", False),
        ("106 cells", "10⁶ cells", False),
        ("10⁶ cells", "10 cells", False),
        ("10⁶ cells", "10⁵ cells", False),
        ("10⁻⁶ grams", "10⁶ grams", False),
        ("½ litre", "1/2 litre", True),
        ("1½ litres", "1.5 litres", True),
        ("½ litre", "12 litres", False),
        ("½ litre", "2 litres", False),
        ("80 m² of Glaze¹", "80 m2 of Glaze", True),
        ("80 m² of H₂O", "80 m^2 of H2O", True),
        ("80 km²", "80 km³", False),
        ("pots⁴ from 2019³", "pots from 2019", True),
        ("pots⁴", "4 pots", False),
        ("5 µg at −20", "5 μg at -20", True),
        ("5 µg at −20", "5 µg at 20", False),
        ("1\u200b200 pots from Łódź", "1200 pots from Lodz", True),
        ("the Haft\xadpflicht papers", "the Haftpflicht papers", True),
        ("the Voss\xadLind papers", "the Voss-Lind papers", True),
    ],
)
def test_a_claim_may_spell_a_word_or_a_number_otherwise(source, claim, is_supported):
    node = wb.Node(id="tank", text=f"The big tank holds {source}.")
    [sentence] = check_citations(f"The big tank holds {claim} [1].", [node])
    assert sentence.supported == is_supported
