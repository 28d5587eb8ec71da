import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.llm.fake_server import Script, failure_of, ollama_says

PERSON = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
SCHEMA = {
    "type": "object",
    "properties": {"people": {"type": "array", "items": PERSON}},
    "required": ["people"],
}
ASKED = wb.Prompt("Who?", SCHEMA)
DATA = {"people": [{"name": 'A "},] ``` </think>'}]}
PLAIN = {"people": [{"name": "Ann"}]}
JSON = json.dumps(PLAIN)


def saying(text):
    return wb.LLM(lambda prompt: iter(text))


@pytest.mark.parametrize(
    ("text", "repairs"),
    [
        (JSON, ()),
        (f"Sure:\n```json\n{JSON}\n```\nAnything else?", ("fence",)),
        (f"From [1] and {{the text}}: {JSON} Done [2].", ("prose",)),
        (f'<think>Perhaps {{"people": [{{"name": "Somebody"}}]}}</think>\n{JSON}', ("think",)),
        (f'Perhaps {{"people": [{{"name": "Somebody"}}]}}</think>\n{JSON}', ("think",)),
        (f"{json.dumps(SCHEMA)}\n{JSON}", ("prose",)),
        ('{"people": [{"name": "Ann",},]}', ("trailing_comma",)),
        ('[{"name": "Ann"}]', ("reshaped",)),
        (f'{{"result": {JSON}}}', ("reshaped",)),
        (f"[{JSON}]", ("reshaped",)),
        ('{"people": [{"name": "Ann"}, {"name": "Bo', ("cut_off",)),
        ('{"people": [{"name": "Ann"}, {"name": "Bo", "tags": ["a"], "age": 4', ("cut_off",)),
    ],
)
def test_what_can_be_repaired_is_and_the_repair_is_recorded(text, repairs):
    reply = saying(text).complete(ASKED)
    assert (reply.data, reply.call.repairs) == (PLAIN, repairs)
    assert reply.call.status == {(): "ok", ("cut_off",): "cut_off"}.get(repairs, "repaired")


@pytest.mark.parametrize("form", ["{}", "Here: {}", "```json\n{}\n```"])
def test_what_a_string_holds_is_left_alone(form):
    assert saying(form.format(json.dumps(DATA))).complete(ASKED).data == DATA


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("I found nobody.", "not_json", "no valid JSON"),
        ("{'people': []}", "not_json", "no valid JSON"),
        ('{"people": [], "score": NaN}', "not_json", "no valid JSON"),
        ('{"people": [{"name": "\\ud83d"}]}', "not_json", "no valid JSON"),
        ('{"people": [{"name": 7}]}', "wrong_shape", "$.people[0].name"),
        ('{"folk": "Ann"}', "wrong_shape", "'people' is a required property"),
        ('{"people": [{"name": "An', "cut_off", "cut off"),
        ("[" * 5000, "cut_off", "cut off"),
        ("<think>Let me see", "only_thinking", "thinking"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_repaired_is_counted_and_reported(text, status, words):
    llm = saying(text)
    assert words in str(failure_of(llm, ASKED))
    assert llm.calls.counts == {status: 1}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('ab"\\{}[],', max_size=4), min_size=2, max_size=4), st.floats(0, 1))
def test_a_cut_anywhere_keeps_only_whole_items(names, share):
    people = [{"name": name} for name in names]
    text = json.dumps({"people": people})
    first_end = len(json.dumps({"people": people[:1]})) - 2
    reply = saying(text[: first_end + int(share * (len(text) - 1 - first_end))]).complete(ASKED)
    assert reply.cut_off
    assert reply.data["people"] == people[: max(len(reply.data["people"]), 1)]


def test_ollama_gets_the_schema_as_a_grammar_and_in_words():
    script = Script(ollama_says('{"people": []}'))
    assert script.llm("ollama:m").complete(ASKED).data == {"people": []}
    assert script.bodies[0]["format"] == SCHEMA
    assert '"required":["people"]' in script.bodies[0]["messages"][0]["content"]


def test_a_broken_schema_is_the_callers_error():
    with pytest.raises(wb.InvalidInputError, match="not a valid JSON schema"):
        saying("1").complete(wb.Prompt("Hi", {"type": "thing"}))


def test_a_reference_is_never_fetched(server):
    with pytest.raises(wb.InvalidInputError, match="does not hold"):
        saying("1").complete(wb.Prompt("Hi", {"$ref": f"{server.url}/schema"}))
    assert server.script.requests == []
