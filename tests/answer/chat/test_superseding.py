import json

import pytest

from tests.answer.chat.scripted import Scripted, model_made, on_disk

LISBON, BERLIN = "The user lives in Lisbon.", "The user lives in Berlin."


def say(memory, city, replaces=(), **options):
    """Gives the turn, and the prompt of its extraction."""
    text = f"The user lives in {city}."
    item = {"text": text, "type": "factual", "confidence": 0.9, "replaces": replaces}
    reply = json.dumps({"entities": [], "relations": [], "memories": [item]})
    model = Scripted("Noted.", extractions=[reply])
    chat = memory.chat(model, extract=True, **options)
    chat.send(f"I live in {city}.")
    return chat.history[-1], model.prompts["extraction"][0]


def links(memory):
    return memory.synapses.filter(kind="supersedes").select("target", "source", "origin").rows()


@pytest.mark.parametrize("prompt", [None, "Find the facts in: {{context}}"])
def test_a_statement_replaces_an_extracted_memory_and_the_turn_says_so(office, prompt):
    if prompt:
        office.prompts["extraction"] = prompt
    first, _ = say(office, "Lisbon")
    turn, shown = say(office, "Berlin", [1])
    [old], [new] = first.extracted, turn.extracted
    assert f"1. {LISBON}" in shown
    assert office.get(new).at == turn.at
    assert (turn.superseded, links(office)) == (((old, new),), [(old, new, "model")])
    assert f"memory.unlink({old!r}, {new!r})" in repr(office.chat())
    assert office.recall("Where does the user live?").ids[0] == new


def test_undoing_sticks(office):
    say(office, "Lisbon")
    office.unlink(*say(office, "Berlin", [1])[0].superseded[0])
    assert "unlink" not in repr(office.chat())
    assert LISBON not in say(office, "Berlin", [1, 2])[1]
    assert not links(office)


@pytest.mark.parametrize("claim", [[0, 2, -1], ["kiln"], "note", True, [[1]], {"a": 1}, None])
def test_what_the_model_invents_is_ignored(office, claim):
    office.add("The user lives in Porto.", id="note")
    say(office, "Lisbon")
    assert "Porto" not in say(office, "Berlin", claim)[1]
    assert (links(office), model_made(office)) == ([], [BERLIN, LISBON])


@pytest.mark.parametrize("why", ["another's", "shared", "edited", "quarantined"])
def test_only_this_conversations_own_memories_are_shown(office, why):
    [old] = say(office, "Lisbon", conversation="ada" if why == "another's" else "bo")[0].extracted
    if why == "shared":
        say(office, "Lisbon", conversation="ada")
    if why == "edited":
        office.update(old, text="The user lives in Lisbon, by the river.")
    if why == "quarantined":
        office.quarantine(old)
    assert "Lisbon" not in say(office, "Berlin", [1], conversation="bo")[1]
    assert not links(office)


def test_a_fact_can_hold_again(office):
    for city in ("Lisbon", "Berlin", "Lisbon"):
        turn, _ = say(office, city, [1])
    assert len(links(office)) == 2
    assert office.recall("Where does the user live?").ids[0] == turn.extracted[0]


@pytest.mark.parametrize(("which", "city"), [(0, b"lisbon"), (1, b"berlin")])
def test_either_can_be_forgotten(stored, tmp_path, which, city):
    say(stored, "Lisbon")
    stored.forget(say(stored, "Berlin", [1])[0].superseded[0][which])
    assert city not in on_disk(tmp_path)
    assert not links(stored)


def test_without_a_model_nothing_is_superseded(office):
    say(office, "Lisbon")
    office.chat().send("I live in Berlin now, not in Lisbon.")
    assert not links(office)
