"""One word in its several spellings, and things that only a letter or a number tells apart."""

import pytest

import workbench as wb
from workbench.engine import engine_of, index_of
from workbench.evaluation.benchmark import Label
from workbench.graph import ids
from workbench.graph.records import EntityRule
from workbench.store.tables import ENTITY_RULES


@pytest.fixture
def found(memory):
    def search(query, *texts):
        memory.ingest({"id": str(n), "text": text} for n, text in enumerate(texts))
        return [texts[int(i)] for i in memory.recall(query, depth=0).ids]

    return search


SAME = [
    ("Haft\xadpflicht", "Haftpflicht"),
    *((f"insur{unseen}ance", "insurance") for unseen in "\u200b\u200c\u200d\u2060\u200e\ufeff"),
    ("\u202bkiln\u202c", "kiln"),
    ("❤\ufe0fkiln", "kiln"),
    ("葛\U000e0100飾", "葛飾"),
    ("المَدْرَسَةِ", "المدرسة"),
    ("المـــدرسة", "المدرسة"),
    ("أحمد", "احمد"),
    ("می\u200cخواهم", "میخواهم"),
    ("שָׁלוֹם", "שלום"),
    ("Łódź", "Lodz"),
    ("Tromsø", "Tromso"),
    ("Đà Nẵng", "Da Nang"),
    ("Diyarbakır", "DIYARBAKIR"),
    ("Ærø", "Aero"),
    ("œuvre", "oeuvre"),
    ("Þórður", "Thordur"),
    ("Ħamrun", "Hamrun"),
    ("Hawaiʻi", "Hawaii"),
    ("m²", "m2"),
    ("m²", "m^2"),
    ("H₂O", "H2O"),
    ("10⁶", "10^6"),
    ("10⁻³", "10^−3"),
    ("21ˢᵗ", "21st"),
    ("½", "1/2"),
    ("µg", "μg"),
]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("pair", SAME, ids=ascii)
def test_either_spelling_finds_the_other(found, pair, step):
    written, asked = pair[::step]
    assert found(asked, f"see {written} here", "see nothing here") == [f"see {written} here"]


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("salt\xadresistant", "salt-resistant"),
        ("salt\xadresistant", "resistant"),
        ("cold\u200bkiln\u200bdoor", "kiln"),
        ("glaze¹", "glaze"),
        ("glaze¹²,¹³", "glazes"),
        ("EU²", "EU"),
        ("2019³", "2019"),
    ],
)
def test_a_word_is_found_by_its_parts(found, written, asked):
    assert found(asked, written, "nothing") == [written]


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        *[("10⁶", "106"), ("106", "10⁶"), ("½", "12"), ("1½", "11"), ("101₂", "1012")],
        *[("कुल", "कल"), ("が", "か"), ("パ", "ハ")],
    ],
)
def test_what_only_looks_alike_is_not_found(found, written, asked):
    assert found(asked, written) == []


def test_thai_marks_are_letters(found):
    assert found("ป่า", "ปา", "ป้า", "ป่า")[0] == "ป่า"


def test_a_power_is_no_copy_of_its_digits(found):
    texts = "The count is 10⁶.", "The count is 106.", "The count is 6 in 10."
    ranking = found("count 10^6", *texts)
    assert (ranking[0], len(ranking)) == (texts[0], 3)


def test_spellings_of_a_name_are_one_entity(memory):
    names = "Michał Wałęsa", "Michal Walesa", "Mi\xadchał Wa\u200błęsa", "Michał Wałęsa²"
    memory.ingest({"text": f"We met {name} on day {n}."} for n, name in enumerate(names))
    assert memory.entities.select("id", "passages").rows() == [("wb:entity:michal walesa", 4)]


FACTS = ["holds the library and a quiet room", "has the canteen", "is where the old pool was"]
LABELLED = [
    ("What is in {}?", ["building A", "building B", "building D"]),
    ("What is {} good for?", ["vitamin A", "vitamin C", "vitamin D"]),
    ("What does {} cover?", ["plan I", "plan II", "plan M"]),
    ("Tell me about {}", ["type S", "type T", "type-A"]),
    ("What does {} say?", ["Annex T", "Annex A", "Annex I"]),
    ("What does {} say?", ["section 4.1", "section 4.1.1", "section 4.10", "section 1.4"]),
    ("What does {} say?", ["section 4", "section 4.4", "section 1.4"]),
    ("What is new in {}?", ["version 2.1", "version 2.1.2", "version 1.2", "version 2.2.1"]),
    ("What is {}?", ["host 10.0.0.1", "host 10.0.1.0", "host 10.0.0.10", "host 10.1.0.0"]),
    ("What does {} say?", ["clause 8(a)", "clause 8(d)", "clause 9(a)", "clause 8(b)"]),
]


@pytest.mark.parametrize("options", [{"embedder": None}, {}], ids=["words", "default"])
@pytest.mark.parametrize("place", ["opening", "text", "title"])
@pytest.mark.parametrize(("question", "names"), LABELLED, ids=[n[0] for _, n in LABELLED])
def test_the_one_named_comes_first(options, place, question, names):
    def passage(name, fact):
        opening = name[0].upper() + name[1:]
        if place == "title":
            return {"title": opening, "text": f"It {fact}."}
        return {"text": f"{opening} {fact}." if place == "opening" else f"We hear {name} {fact}."}

    with wb.Memory(**options) as memory:
        memory.ingest({"id": name} | passage(name, FACTS[n % 3]) for n, name in enumerate(names))
        for typed in (str, str.lower):
            assert [memory.recall(typed(question.format(n))).ids[0] for n in names] == names


LEASE = """# Lease
## 1.4 Keys
Each tenant gets two keys. For the cost of more, see section 4.1.
## 4 Money
All sums are in euros.
### 4.1 Fees
The rent is paid monthly, in advance, by transfer to the account that the landlord has named.
#### 4.1.1 Late fees
Five a day.
### 4.10 Deposit
One month's rent.
"""


@pytest.mark.parametrize("options", [{"embedder": None}, {}], ids=["words", "default"])
def test_a_numbered_heading_beats_its_children_and_those_that_cite_it(options, tmp_path):
    (tmp_path / "lease.md").write_text(LEASE)
    with wb.Memory(**options) as memory:
        memory.ingest(tmp_path / "lease.md")
        for number in ("1.4", "4.1", "4.1.1", "4.10"):
            for question in ("section {}", "What does § {} say?", "What is in {}?"):
                best = memory.recall(question.format(number)).passages[0]
                assert best.title.rpartition(" > ")[2].startswith(f"{number} ")
        assert memory.recall("section 4").passages[0].title.endswith("4 Money")


def test_a_letter_counts_where_it_stands_apart_from_its_noun(found):
    texts = "Building: B\nUse: labs", "Building: A\nUse: the big store", "Buildings C and D: shut"
    assert [found(f"building {letter}", *texts)[0] for letter in "BAD"] == list(texts)


def test_articles_pronouns_and_endings_are_no_labels(found):
    assert found("I'd like a kiln, it's what I need", "Plan A, type S, row D and Part I.") == []


def test_the_sentence_with_the_letter_is_quoted(memory):
    rest = "and it is open to all staff and students on every day of the week but Sunday. "
    memory.add(" ".join(f"Building {letter} has a hall {rest}" for letter in "ABSTMD"))
    assert "Building D" in memory.ask("What does building D have?").text


def test_rules_under_the_ids_of_an_earlier_release_can_be_taken_back(memory):
    names = "Łódź", "Lodz", "Tromsø", "Søren Ærø", "Soren"
    memory.ingest({"text": f"We saw {name} then."} for name in names)
    built_in = memory.entity_rules
    old = [
        ("merge", "Łódź", "Lodz", "łodz"),
        ("merge", "Søren Ærø", "Soren", "søren ærø"),
        ("ignore", "Tromsø", "", "tromsø"),
    ]
    with engine_of(memory).store.write() as writer:
        for kind, name, value, key in old:
            rule_id = ids.generated("rule", kind, key)
            writer.put(ENTITY_RULES, EntityRule(id=rule_id, kind=kind, name=name, value=value))
    assert memory.entities["passages"].to_list() == [2, 2]
    memory.ignore_entity("Tromso")
    assert len(memory.entity_rules) == len(built_in) + 3
    memory.restore_entity("Tromsø")
    memory.unmerge("Søren Ærø")
    memory.unmerge("Łódź")
    assert memory.entity_rules.equals(built_in)


@pytest.mark.parametrize("quote", ["Haftpflicht in Lodz", "covers 10^6"])
def test_a_quoted_label_may_be_spelt_otherwise(memory, quote):
    memory.add("The Haft\xadpflicht in Łódź covers 10⁶ euros.", id="ours")
    memory.add("The other one covers 106 euros.")
    with index_of(memory) as index:
        assert Label(quote=quote).passages(index) == {"ours"}
