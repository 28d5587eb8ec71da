import pytest

import workbench as wb


@pytest.fixture
def projects(memory):
    memory.add("A buoy.", id="auk", title="Project Auk")
    memory.add("A gauge.", id="tern", title="Project Tern")
    memory.add("The budget is 40.", id="auk-budget")
    memory.add("The budget is 90 for now.", id="tern-budget")
    memory.link("auk", "auk-budget")
    memory.link("tern", "tern-budget")
    return memory


def test_focus_adds_energy_and_decides_between_look_alikes(projects):
    plain = projects.recall("budget")
    assert plain.ids[0] == "auk-budget"
    focused = plain.rerun(focus="tern")
    assert focused.ids[0] == "tern-budget"
    assert "auk-budget" in focused.ids
    assert focused.energy["tern-budget"] > plain.energy["tern-budget"]
    assert focused.why("tern").factors["focus"] == focused.settings.focus_energy
    assert focused.rerun(focus=[]).ids == plain.ids


@pytest.mark.parametrize("rule", ["guided", "classic", "paper"])
def test_confine_keeps_everything_inside_the_neighbourhood(chain, rule):
    trace = chain.recall(
        "origin island delta", focus="a", confine=True, depth=6, threshold=0, rule=rule
    )
    assert set(trace.ranking) == {"a", "b", "c"}
    assert {trace.why_not(i).cause for i in ("d", "lone")} == {"focus"}
    assert {"d", "lone"} <= set(trace.rerun(confine=False).ranking)
    assert set(trace.rerun(focus_radius=1).ranking) == {"a", "b"}


def test_a_focus_may_be_a_name_an_entity_or_a_group(projects):
    projects.add("Ask Odile Ferrant about the budget, and about much else besides.", id="ask")
    group = projects.group(["tern", "tern-budget"], label="Tern review")
    for focus in ("project tern", group, "Tern review"):
        assert set(projects.recall("budget", focus=focus, confine=True).ids) == {
            "tern",
            "tern-budget",
        }
    for focus in ("Odile Ferrant", "wb:entity:odile ferrant"):
        assert projects.recall("budget", focus=focus, confine=True).ids == ["ask"]


def test_a_focus_leads_even_when_the_question_matches_nothing(projects):
    assert projects.recall("zyzzyva", focus="auk").ids == ["auk", "auk-budget"]


def test_an_unknown_focus_is_an_error(projects):
    with pytest.raises(wb.WorkbenchError, match="focus 'nope'"):
        projects.recall("budget", focus="nope")


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"kind": "event"}, "b"),
        ({"kind": ["event", "goal"]}, "bc"),
        ({"source": "notes/a.md"}, "a"),
        ({"source": "a.md"}, "a"),
        ({"source": "notes"}, "ab"),
        ({"source": "*.txt"}, "b"),
        ({"since": "2026-02-01"}, "bc"),
        ({"before": "2026-02-01"}, "a"),
        ({"since": "2026-02-01", "kind": "goal"}, "c"),
        ({"team": "red"}, "a"),
        ({"metadata": {"tags": "urgent"}}, "b"),
        ({}, "abc"),
        (lambda node: node.id != "a", "bc"),
    ],
)
def test_where_filters(memory, where, expected):
    memory.add(
        "tide aa", id="a", source="notes/a.md:3-4", at="2026-01-05", metadata={"team": "red"}
    )
    memory.add(
        "tide bb",
        id="b",
        source="notes/b.txt:1",
        kind="event",
        at="2026-03-01",
        metadata={"tags": ["urgent", "x"]},
    )
    memory.add("tide cc", id="c", source="footnotes/data.md", kind="goal")
    assert sorted(memory.recall("tide", where=where).ids) == list(expected)


@pytest.mark.parametrize("rule", ["guided", "classic", "paper"])
def test_what_where_leaves_out_does_not_conduct(chain, rule):
    trace = chain.recall("origin", where=lambda node: node.id != "b", depth=4, rule=rule)
    assert trace.ranking == ["a"]
    assert trace.why_not("b").cause == "filtered"


@pytest.mark.parametrize("where", ["kind = event", {"since": "soon"}, {"at": "2026-01-01"}, {1: 2}])
def test_a_bad_filter_is_an_error(chain, where):
    with pytest.raises(wb.WorkbenchError):
        chain.recall("origin", where=where)


def test_any_iterable_means_any_of(chain):
    column = chain.nodes.filter(text="origin")["id"]
    for ids in (column, column.to_numpy(), {"a": 1}.keys(), iter("a")):
        assert chain.recall("origin", where={"id": ids}).rerun().ids == ["a"]


@pytest.mark.parametrize(
    "wanted", [{"year": {"$gt": 3}}, {"$or": [{"a": 1}]}, {"kind": {"not": "x"}}, {"year": bool}]
)
def test_an_operator_is_refused(chain, wanted):
    with pytest.raises(wb.InvalidInputError, match="function of a node"):
        chain.recall("origin", where=wanted)


@pytest.mark.parametrize(
    "call",
    [
        lambda memory, where: memory.recall("tide", where=where).rerun(depth=1),
        lambda memory, where: memory.recall("tide").rerun(where=where),
        lambda memory, where: memory.spread("a", where=where),
        lambda memory, where: memory.ask("tide", where=where),
        lambda memory, where: memory.chat(where=where).send("tide"),
    ],
    ids=["recall", "rerun", "spread", "ask", "chat"],
)
def test_a_key_that_no_passage_has_gives_one_warning_at_the_callers_line(memory, call):
    memory.add("tide", id="a", metadata={"team": "red"})
    for where in ({"taem": "red"}, {"metadata.taem": "red"}, {"metadata": {"taem": "red"}}):
        with pytest.warns(wb.WorkbenchWarning, match="key 'taem'.*mean 'team'") as caught:
            call(memory, where)
        assert [warning.filename for warning in caught] == [__file__]


def test_the_known_keys_follow_the_passages(memory):
    assert memory.recall("tide", where={"team": "red"}).ids == []
    memory.add("tide", id="plain")
    memory.add("tide aa", id="a", metadata={"team": "red"})
    assert memory.recall("tide", where={"team": "blue"}).ids == []
    with pytest.warns(wb.WorkbenchWarning, match="mean 'source'"):
        memory.recall("tide", where={"sorce": "a.md"})
    memory.forget("a")
    with pytest.warns(wb.WorkbenchWarning, match="key 'team'"):
        memory.recall("tide", where={"team": "red"})


@pytest.mark.parametrize(
    ("source", "named", "other"),
    [
        ("Star Wars", "Star Wars", "Star Wars: The Clone Wars"),
        ("Star Wars", "Star Wars:page 3", "Star Wars:Andor"),
        ("Blade Runner", "films/Blade Runner:12-14", "films/Blade Runner: 2049"),
        ("*Wars", "Star Wars:3", "Star Wars: Andor"),
        ("Dune: Messiah", "Dune: Messiah:row 2", "Dune"),
        ("http://wiki", "http://wiki:8080/kiln", "http://wikis/kiln"),
    ],
)
def test_a_source_is_not_one_with_a_longer_name(memory, source, named, other):
    for name, cited in (("named", named), ("other", other)):
        memory.link(memory.add(f"tide {name}", id=name, source=cited), memory.add(name[::-1]))
    assert memory.recall("tide", where={"source": source}).ids == ["named"]
    memory.trust(source, 0)
    assert [len(memory.spread(name).ids) for name in ("named", "other")] == [1, 2]
