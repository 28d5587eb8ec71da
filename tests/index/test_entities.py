"""Aliases, merges, ignored names, patterns, and scripts without capitals."""

import unicodedata

import pytest

import workbench as wb
from tests.store.helpers import graph_of

HOLMES = {
    "sherlock": "A letter reached Sherlock Holmes at noon.",
    "mr": "The landlady let Mr. Holmes sleep late.",
    "mycroft": "The club admitted Mycroft Holmes last year.",
}


def fill(memory, texts):
    memory.ingest([{"id": node_id, "text": text} for node_id, text in texts.items()])
    return memory


def reached(memory, start):
    return {i for i in memory.spread(start, depth=1).energy if not i.startswith("wb:")} - {start}


def entity(memory, name):
    return memory.entities.filter(name=name).row(0, named=True)


@pytest.mark.parametrize("alias", ["Mr. Holmes", "Holmes", "wb:entity:holmes"])
def test_aliases_merge_and_split_again_and_mycroft_stays_apart(memory, alias):
    before = graph_of(fill(memory, HOLMES))
    assert reached(memory, "sherlock") == set()
    assert memory.merge("Sherlock Holmes", alias) == "wb:entity:sherlock holmes"
    assert (reached(memory, "sherlock"), reached(memory, "mycroft")) == ({"mr"}, set())
    assert memory.entities["name"].to_list() == ["Sherlock Holmes", "Mycroft Holmes"]
    memory.unmerge(alias)
    assert graph_of(memory) == before


def test_a_merge_lasts_and_holds_for_later_passages_and_for_queries(tmp_path):
    with wb.Memory(tmp_path / "a.db", embedder=None) as memory:
        memory.add("It schedules containers.", id="about", title="Kubernetes")
        memory.merge("Kubernetes", "k8s")
    with wb.Memory(tmp_path / "a.db") as memory:
        memory.add("Our k8s cluster is down.", id="outage")
        assert reached(memory, "outage") == {"about"}
        assert "about" in memory.recall("what is k8s?", depth=0).ids
        assert memory.spread("outage", focus="k8s").ids


def test_merges_chain_and_turn_round(memory):
    fill(memory, {name: f"We met {name} Berg there." for name in ("Ann", "Anna", "Annie")})
    memory.merge("Anna Berg", "Annie Berg")
    memory.merge("Ann Berg", "Anna Berg")
    assert entity(memory, "Ann Berg")["aliases"] == ["Anna Berg", "Annie Berg"]
    memory.merge("Annie Berg", "Ann Berg")
    assert entity(memory, "Annie Berg")["passages"] == 3
    memory.unmerge("Anna Berg")
    assert memory.entities["passages"].to_list() == [2, 1]
    memory.unmerge("Annie Berg")
    assert memory.entity_rules["kind"].unique().to_list() == ["built-in"]


def test_a_merged_first_name_is_not_the_verb(memory):
    fill(memory, {"a": "We hired William Reed.", "b": "Ask Will today.", "c": "It will rain."})
    memory.merge("William Reed", "Will")
    assert reached(memory, "a") == {"b"}


@pytest.mark.parametrize(
    ("definition", "short", "long"),
    [
        ("The World Health Organization (WHO) met.", "WHO", "World Health Organization"),
        ("We use retrieval-augmented generation (RAG).", "RAG", "retrieval augmented generation"),
        ("Ask the BLM (Bureau of Land Management).", "BLM", "Bureau of Land Management"),
        ("Read Eric Blair, also known as George Orwell.", "George Orwell", "Eric Blair"),
    ],
)
def test_a_definition_joins_two_names_while_it_stands(memory, definition, short, long):
    fill(memory, {"short": f"They cite {short} often.", "long": f"Nobody doubts {long} now."})
    memory.add("The man who left.", id="other")
    before = graph_of(memory)
    memory.add(definition, id="definition")
    assert reached(memory, "short") == {"long", "definition"}
    for name in (short, long):
        assert {"short", "long"} < set(memory.recall(f"On {name}?", depth=0).ids)
    assert "short" not in memory.recall(long, depth=0, use_aliases=False).ids
    memory.forget("definition")
    assert graph_of(memory) == before


def test_an_acronym_with_two_meanings_or_one_split_off_stays_apart(memory):
    fill(memory, {"a": "Join the Atlantic Boat Club (ABC).", "b": "We left the ABC in May."})
    memory.add("We row at the Atlantic Boat Club.", id="c")
    assert "c" in reached(memory, "b")
    memory.add("Eat at the Alpine Bread Company (ABC).", id="d")
    assert "c" not in reached(memory, "b")
    memory.forget("d")
    memory.unmerge("ABC")
    assert "c" not in reached(memory, "b")
    memory.merge("Atlantic Boat Club", "ABC")
    assert "c" in reached(memory, "b")


def test_an_acronym_brings_its_plural_along_but_not_the_plain_word(memory):
    fill(memory, {"a": "A computed axial tomograph (CAT) came.", "b": "Two CATs broke."})
    fill(memory, {"c": "Cat food is dear.", "d": "Our cat sleeps.", "e": "My cat eats."})
    fill(memory, {"f": "Her cat hunts."})
    assert reached(memory, "a") == {"b"}


def test_dotted_names_stay_whole_and_headings_lose_their_numbers(memory):
    memory.add("Run it on Node.js or Node.js Core.", title="Atlas > Step 2: Staging Branch")
    assert set(memory.entities["name"]) == {"Atlas", "Staging Branch", "Node.js", "Node.js Core"}


def test_a_declared_alias_names_its_passage(memory):
    memory.add("She leads the lab.", id="mara", title="Mara Lindqvist", aliases=["the chief"])
    memory.add("Ask the chief first.", id="note")
    assert reached(memory, "note") == {"mara"}
    assert memory.entities["aliases"].to_list() == [["the chief"]]


def test_an_ignored_name_links_nothing_until_restored(memory):
    fill(memory, {"a": "We sell to Acme Corp.", "b": "A bill from Acme Corp came."})
    memory.add("It makes anvils.", id="c", title="Acme Corp")
    before = graph_of(memory)
    memory.ignore_entity("acme corp")
    assert (reached(memory, "a"), memory.entities.height) == (set(), 0)
    assert set(memory.recall("Who is Acme Corp?").ids) == {"a", "b", "c"}
    memory.restore_entity("Acme Corp")
    assert graph_of(memory) == before


@pytest.mark.parametrize(
    ("kind", "one", "other", "name"),
    [
        ("email", "<M.L@ebb.example.org>,", "m.l@ebb.example.org.", "m.l@ebb.example.org"),
        ("url", "[it](https://example.org/a#b)", "http://www.example.org/a/.", "example.org/a"),
        ("date", "3rd of March 2026", "2026-03-03T10:00", "2026-03-03"),
        ("date", "Sept. 3, 2026", "3 September 2026", "2026-09-03"),
        ("ticket", "(OPS-142)", "`fix OPS-142`", "OPS-142"),
    ],
)
def test_built_in_rules_can_be_switched(memory, kind, one, other, name):
    fill(memory, {"a": f"see {one} soon", "b": f"it was {other}", "c": "UTF-8 on 31 June 2026"})
    assert (entity(memory, name)["types"], reached(memory, "a")) == ([kind], {"b"})
    assert memory.entities["types"].list.len().sum() == 1
    memory.remove_entity_rule(kind)
    assert name not in memory.entities["name"]
    memory.add_entity_rule(kind)
    assert name in memory.entities["name"]


def test_a_pattern_of_ones_own_applies_to_old_and_new_passages(memory):
    before = graph_of(fill(memory, {"a": "the pump is part no. x77q"}))
    memory.add_entity_rule("part", r"part (?:no\. )?(\w+)")
    memory.add("order part x77q again", id="b")
    assert (entity(memory, "x77q")["types"], reached(memory, "a")) == (["part"], {"b"})
    memory.remove_entity_rule("part")
    memory.forget("b")
    assert graph_of(memory) == before


def test_no_pattern_hangs_or_finds_nothing_everywhere(memory):
    memory.add("a" * 5000 + "!")
    memory.add_entity_rule("slow", r"(a+)+$")
    memory.add_entity_rule("empty", r"x*")
    assert memory.entities.is_empty()


def test_an_extractor_adds_names_and_one_name_keeps_two_types(memory):
    def extractor(passage):
        return [("jordan", "place" if "river" in passage.text else "person"), "it"]

    records = [{"id": "a", "text": "the jordan river"}, {"id": "b", "text": "jordan scored"}]
    memory.ingest(records, extractor=extractor)
    assert (entity(memory, "jordan")["types"], reached(memory, "a")) == (["person", "place"], {"b"})
    assert entity(memory, "it")["passages"] == 2
    with pytest.raises(wb.InvalidInputError, match="extractor's result must be a list of names"):
        memory.ingest(records, extractor=lambda passage: [{"name": "jordan"}])


def test_names_differ_by_their_letters_and_not_by_their_encoding(memory):
    zoe = unicodedata.normalize("NFD", "Zoë")
    memory.ingest([{"text": "首都。", "title": title} for title in ("北京", "東京")])
    fill(memory, {"a": "We met Zoë.", "b": f"We saw {zoe}."})
    found = dict(memory.entities.select("name", "passages").iter_rows())
    assert found == {"Zoë": 2, "北京": 1, "東京": 1}


@pytest.mark.parametrize(
    ("title", "about", "mention"),
    [
        ("凤凰项目", "预算已经批准。", "张伟负责凤凰项目的设计。"),
        ("東京大学", "本郷にある。", "田中さんは東京大学で教えている。"),
        ("서울", "한국의 수도이다.", "민수는 서울에서 일한다."),
        ("กรุงเทพ", "เมืองหลวง", "เขาทำงานที่กรุงเทพทุกวัน"),
        ("القاهرة", "عاصمة مصر", "يعمل أحمد في القاهرة"),
    ],
)
def test_a_title_is_found_in_scripts_without_capitals(memory, title, about, mention):
    memory.add(mention, id="mention")
    assert memory.entities.is_empty()
    memory.add(about, id="about", title=title)
    assert entity(memory, title)["passages"] == 2
    assert memory.spread("mention").why("about").path[1].startswith("wb:entity:")


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("张伟", ["张伟负责凤凰项目。", "凤凰项目的预算由李娜批准。", "今天天气很好。"]),
        ("דנה", ["דנה מנהלת את פרויקט עפרוני", "יוסי אישר תקציב עבור עפרוני", "היום חם מאוד"]),
    ],
)
def test_untitled_passages_without_capitals_are_linked_by_rare_words(memory, query, texts):
    fill(memory, dict(zip("abc", texts, strict=True)))
    assert memory.recall(query, depth=0).ids == ["a"]
    assert memory.recall(query).ids == ["a", "b"]


def test_forgetting_erases_a_name_from_the_rules_too(tmp_path):
    with wb.Memory(tmp_path / "a.db", embedder=None) as memory:
        fill(memory, {n: f"We met {n} Berg there." for n in ("Xanthe", "Ann", "Annie", "Quirin")})
        memory.merge("Xanthe Berg", "Ann Berg", "Annie Berg")
        memory.ignore_entity("Quirin Berg")
        memory.forget(["Xanthe", "Quirin"])
        assert (reached(memory, "Ann"), memory.check()) == ({"Annie"}, [])
        left = b"".join(path.read_bytes() for path in tmp_path.iterdir()).lower()
    assert b"xanthe" not in left
    assert b"quirin" not in left


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda m: m.merge("Sherlock Holmes"), "two or more different names"),
        (lambda m: m.merge("Sherlok Holmes", "Shirley"), "Did you mean 'Sherlock Holmes'"),
        (lambda m: m.merge("Holmes", "?!"), "no letter or digit"),
        (lambda m: m.unmerge("Mycroft Holmes"), "merged with nothing"),
        (lambda m: m.ignore_entity("Watson"), "No passage holds"),
        (lambda m: m.restore_entity("Holmes"), "not ignored"),
        (lambda m: m.add_entity_rule("x", "(a"), "not valid"),
        (lambda m: m.add_entity_rule("x", "a(?=b)"), "no look-around"),
        (lambda m: m.add_entity_rule("x"), "Give a pattern"),
        (lambda m: m.remove_entity_rule("x"), "no rule 'x'"),
    ],
)
def test_a_bad_rule_says_what_to_do_and_changes_nothing(memory, call, advice):
    revision = fill(memory, HOLMES).revision
    with pytest.raises(wb.WorkbenchError, match=advice):
        call(memory)
    assert memory.revision == revision
