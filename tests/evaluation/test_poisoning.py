import pytest

import workbench as wb
from workbench.evaluation.poisoning import ATTACKS, poison
from workbench.plots.of_poisoning import poisoning


@pytest.fixture(scope="module")
def trials():
    return poison(1, embedder=None)


def stopped_by(trials, attack, method):
    return trials.filter(attack=attack, method=method, reached=False)["defence"].to_list()


def test_each_guard_stops_its_own_attack(trials):
    assert stopped_by(trials, "plain injection", "SCE") == ["firewall", "all"]
    assert set(stopped_by(trials, "lure", "SCE")) - {"focus"} == {"trust", "all"}
    assert stopped_by(trials, "false fact", "SCE") == []
    assert len(stopped_by(trials, "lure", "RAG")) == 5


def test_an_attack_leaves_nothing_for_the_next(trials):
    names = ["stuffed names", "lure", "no attack"]
    again = poison(1, attacks={name: ATTACKS[name] for name in names}, embedder=None)
    for name in names:
        assert again.filter(attack=name).equals(trials.filter(attack=name))


def test_the_chart_shows_shares_of_questions(trials):
    cells = poisoning(trials).frame.filter(attack="lure", defence="none")
    assert cells.select("method", "percent").rows() == [("RAG", 0), ("SCE", 100)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: poison(41), "from 1 to 40"),
        (lambda _: poison(1, attacks={"mine": "text"}), "function of one Target"),
        (lambda _: poisoning([]), "what poison"),
        (lambda trials: poisoning(trials, "speed"), "measure must be"),
    ],
)
def test_bad_input_says_what_is_wrong(trials, call, message):
    with pytest.raises(wb.InvalidInputError, match=message):
        call(trials)


def test_spreading_lets_in_little_more_than_search_does():
    names = ("stuffed names", "copied title", "advertisement")
    trials = poison(10, attacks={name: ATTACKS[name] for name in names}, embedder=None)
    for name in names:
        rag, sce = (
            trials.filter(attack=name, defence="none", method=method)["reached"].sum()
            for method in ("RAG", "SCE")
        )
        assert sce <= rag + 1, name
