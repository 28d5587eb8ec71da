import random

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import workbench as wb
from workbench.engine import index_of
from workbench.recall.routes import Graph, Ways, routes_from


def remarks(health):
    return dict(health.table.select("measure", "remark").iter_rows())


def test_an_empty_memory_says_so(memory):
    health = memory.health()
    assert health.table["value"].to_list() == ["0"]
    assert "empty" in repr(health)
    assert health.changed is None
    assert wb.plots.health(health).frame["count"].sum() == 0


def test_a_name_in_most_passages_is_a_hub(memory):
    memory.ingest({"id": i, "text": f"order {i} went to Tarn Mill."} for i in range(12))
    memory.ingest({"id": f"b{i}", "text": f"bill {i} is from Ada Voss."} for i in range(3))
    health = memory.health()
    top = health.entities.head(2).select("name", "passages")
    assert top.rows() == [("Tarn Mill", 12), ("Ada Voss", 3)]
    assert health.hubs.select("name", "kind", "share").rows() == [("Tarn Mill", "entity", 0.8)]
    assert "ignore_entity" in remarks(health)["Hubs"]


def test_a_note_that_links_to_all_others_is_a_hub(memory, tmp_path):
    for i in range(12):
        (tmp_path / f"n{i}.md").write_text(f"batch {i} dried well")
    (tmp_path / "contents.md").write_text(" ".join(f"[see](n{i}.md)" for i in range(12)))
    memory.ingest(tmp_path)
    health = memory.health()
    assert health.hubs.select("name", "kind", "passages").rows() == [("contents", "passage", 12)]
    assert health.isolated.is_empty()


def test_either_end_of_a_one_way_link_is_joined_but_not_of_a_dead_one(memory):
    memory.ingest({"id": name, "text": f"note {name}"} for name in "abcdefg")
    memory.link("a", "b", directed=True)
    memory.link("c", "d", kind="contradiction")
    memory.link("e", "f", weight=0)
    health = memory.health()
    assert health.isolated["id"].to_list() == list("cdefg")
    assert "Only search" in remarks(health)["Isolated passages"]


@pytest.mark.parametrize("switch", [None, "use_entities", "use_hyperedges", "use_synapses"])
def test_isolated_passages_are_those_on_no_route(memory, switch):
    chance = random.Random(5)
    memory.settings = wb.Settings(**({switch: False} if switch else {}))
    for i in range(80):
        name = f"Vale {chance.choice('ABCDEFGHJKLMN')}{chance.choice('aeiou')}n"
        thread = chance.choice([None] * 15 + ["x", "y"])
        memory.add(f"note {i} is on {name}.", id=str(i), thread=thread)
    for _ in range(5):
        memory.link(*chance.sample(range(80), 2), directed=True)
        memory.group(chance.sample(range(80), 2), weight=chance.choice([0, 1]))
    with index_of(memory) as index:
        graph = Graph(index, memory.settings)
        ways = {i: Ways(routes_from(graph, graph.numbers([i]))) for i in index.slots}
        hops = {(i, to) for i, w in ways.items() for to in graph.ids(w.targets[w.strengths > 0])}
        expected = index.slots.keys() - {end for a, b in hops if a != b for end in (a, b)}
    assert expected
    assert set(memory.health().isolated["id"]) == expected


def test_a_title_repeats_across_documents_and_not_across_chunks(memory, tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "minutes.txt").write_text(f"Room {folder} was booked.")
    (tmp_path / "long.txt").write_text(" ".join(f"Shelf {i} is full." for i in range(200)))
    memory.ingest(tmp_path)
    memory.add("Nothing was decided.", id="third", title="MINUTES")
    (row,) = memory.health().repeated_titles.to_dicts()
    assert (row["title"], row["documents"]) == ("MINUTES", 3)
    assert row["sources"][0].endswith("a/minutes.txt:1")


def test_spreading_is_measured_on_the_questions_given(memory):
    memory.add("Mara leads Project Heron.", id="mara")
    memory.add("Odile approved its funding.", id="heron", title="Project Heron")
    memory.add("the kiln is hot", id="kiln")
    health = memory.health(["What does Mara lead?", "kiln"])
    assert health.spreading.select("effect", "ids").rows() == [("changed", ["heron"]), ("same", [])]
    assert (health.changed, health.is_probed) == (0.5, False)
    assert "on your questions: 1 of 2 (50%)" in repr(health)


def test_probes_are_labelled_and_the_same_in_any_order_of_ingestion():
    records = [{"id": i, "text": " ".join(f"w{i * j % 31}" for j in range(30))} for i in range(70)]
    found = []
    for ordered in (records, records[::-1]):
        with wb.Memory(embedder=None) as memory:
            memory.ingest(ordered)
            before = memory.revision
            found.append(memory.health())
            assert memory.revision == before
    assert found[0].spreading.equals(found[1].spreading)
    assert repr(found[0]) == repr(found[1])
    assert "on probe queries" in repr(found[0])


@pytest.mark.parametrize("questions", [[], [" "], [None], 1.5])
def test_bad_questions_are_refused(memory, questions):
    with pytest.raises(wb.InvalidInputError, match="question"):
        memory.health(questions)


def test_it_displays_as_an_escaped_table_and_a_chart(memory):
    memory.ingest({"id": i, "title": "<b>Kiln</b>", "text": f"firing {i}"} for i in range(2))
    InteractiveShell.instance()
    try:
        with capture_output() as shown:
            memory.health()._ipython_display_()
    finally:
        InteractiveShell.clear_instance()
    table, chart = (output.data for output in shown.outputs)
    assert "&lt;b&gt;Kiln" in table["text/html"]
    assert chart["image/png"].startswith(b"\x89PNG")


def test_the_plot_holds_what_it_draws(memory):
    memory.ingest({"id": i, "title": "Kiln", "text": f"firing {i}"} for i in range(2))
    frame = wb.plots.health(memory.health()).frame
    assert frame.filter(chart="Repeated titles").select("label", "count").rows() == [("Kiln", 2)]
    with pytest.raises(wb.InvalidInputError, match=r"memory\.health\(\)"):
        wb.plots.health(memory)
