"""Adding, testing, storing and importing rules."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.safety.firewall import differences_of, firewall_from


def masking(pattern, **options):
    return wb.Firewall([{"name": "x", "pattern": pattern, "action": "mask", **options}])


def sce_rule(number, pattern, action="reject_query", **more):
    fields = {"pattern": {}, "patternString": pattern, "action": action, "isActive": True}
    return {"id": number, "ruleNumber": number, "category": "Safety", **fields, **more}


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("kill", "skills, KILL, killer, killé", "skills, #, killer, killé"),
        ("cat|catalogue", "a catalogue of cats", "a # of cats"),
        ("кот", "который Кот", "который #"),
        ("秘密", "这是秘密文件", "这是#文件"),
        ("größe", "GRÖSSE, gro\u0308ße", "#, #"),
        ("café", "ﬃ cafe\u0301!", "ﬃ #!"),
        ("blue heron", "blue\n  heron", "#"),
        ("<a>", "x<a><a>y", "x##y"),
        (r"pin (?P<found>\d+)", "½ pin １２３.", "½ pin #."),
        ("(?P<unless>grey )?heron", "grey heron, heron", "grey heron, #"),
    ],
)
def test_masks_land_on_whole_words_of_the_original(pattern, text, expected):
    assert masking(pattern).inspect(text).text == expected.replace("#", "[redacted x]")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("aé ﬃ\u200b㍿😀ß\u0430"), st.text("aé ﬃ\u200b㍿😀ß\u0430"))
def test_a_mask_leaves_its_surroundings_as_they_were(before, after):
    verdict = masking("heron").inspect(f"{before} ｈ\u0435r\u200bon {after}")
    assert verdict.text == f"{before} [redacted x] {after}"


def test_matches_far_apart_are_all_found():
    text = "".join("heron" + " " * gap for gap in (16_380, 32_765, 100_000, 1))
    assert masking("heron").inspect(text).text == text.replace("heron", "[redacted x]")


def test_a_rule_may_match_inside_words():
    assert masking("kill", whole_words=False).inspect("skills").text == "s[redacted x]s"


def test_a_pattern_that_makes_other_engines_hang_finishes():
    assert masking("(a+)+b").inspect("a" * 100_000).action == "allow"


def test_rules_are_added_changed_and_removed():
    seen = []
    firewall = firewall_from({}, lambda changed: seen.append(differences_of(changed)))
    firewall.add("bird", "heron", "block", stages="answer")
    assert [firewall.inspect("heron", s).action for s in ("query", "answer")] == ["allow", "block"]
    assert wb.Firewall().inspect("heron", "answer").action == "allow"
    firewall.update("bird", active=False)
    assert firewall.inspect("heron", "answer").action == "allow"
    found = firewall.test("A Heron").select("rule", "active", "start", "end", "match")
    assert found.rows() == [("bird", False, 2, 7, "Heron")]
    firewall.remove("bird")
    firewall.remove("override")
    firewall.reset()
    assert seen[2:] == [{}, {"removed": ["override"]}, {}]


def test_a_change_that_cannot_be_stored_is_taken_back():
    def refuse(_):
        raise wb.StoreError("read-only")

    firewall = firewall_from({}, refuse)
    with pytest.raises(wb.StoreError):
        firewall.remove("override")
    assert differences_of(firewall) == {}


def test_rules_survive_a_dict_a_frame_and_a_file(tmp_path):
    firewall = wb.Firewall()
    firewall.add("bird", "héron", "mask", category="names")
    firewall.update("override", action="flag")
    firewall.remove("role-play")
    firewall.export_rules(tmp_path / "rules.json")
    stored = firewall_from(json.loads(json.dumps(differences_of(firewall))))
    for copy in (stored, wb.Firewall(firewall.rules), wb.Firewall(tmp_path / "rules.json")):
        assert copy.rules.equals(firewall.rules)


def test_sce_rules_are_imported(tmp_path):
    rules = [
        sce_rule(1, "(sink|scuttle)"),
        sce_rule(2, r"(?<code>caf\u00e9\/\d+)|\uD83D\uDC26|a[^]z", "mask_content"),
        sce_rule(3, "/tide/gi", "monitor_only"),
        sce_rule(4, "gull", isActive=False),
        sce_rule(5, None),
    ]
    (tmp_path / "sce.json").write_text(json.dumps(rules))
    firewall = wb.Firewall([])
    with pytest.warns(wb.WorkbenchWarning, match="'sce-5' has no patternString"):
        assert len(firewall.import_rules(tmp_path / "sce.json")) == 4
    texts = ["Sink it", "sinking", "Café/12", "🐦", "a\nz", "high tide", "gull"]
    expected = ["block", "allow", "mask", "mask", "mask", "flag", "allow"]
    assert [firewall.inspect(text).action for text in texts] == expected
    assert firewall.inspect("Sink it", "ingest").action == "allow"
    firewall.import_rules(rules[:1], stages=["ingest"])
    assert firewall.inspect("Sink it", "ingest").action == "block"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[", "is not JSON"),
        ({"rules": []}, "must come as a list"),
        ([3], "must be a dict"),
        ([sce_rule(1, "fine"), sce_rule(2, "a(?=b)")], "'sce-2'.*look-around"),
        ([sce_rule(1, "a", "explode")], "action must be one of"),
        ([sce_rule(1, "a"), sce_rule(1, "b")], "Two rules are named"),
        ([sce_rule(1, "a", targetLabel="$0")], "extraction rules"),
        ([{"name": "x", "pattern": "a", "stage": "query"}], "got 'stage'"),
    ],
)
def test_a_broken_file_changes_nothing(tmp_path, content, message):
    path = tmp_path / "rules.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    firewall = wb.Firewall()
    with pytest.raises(wb.InvalidInputError, match=message) as raised:
        firewall.import_rules(path)
    assert str(raised.value).startswith(str(path))
    assert differences_of(firewall) == {}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: f.add("x", "(open"), "is not valid"),
        (lambda f: f.add("x", "a*"), "matches the empty text"),
        (lambda f: f.add("x", "a", "allow"), "action must be one of"),
        (lambda f: f.add("x", "a", stages=[]), "stages is empty"),
        (lambda f: f.inspect("a", "later"), "stage must be one of"),
        (lambda f: f.inspect(b"a"), "must be a string"),
        (lambda f: f.remove("overide"), "Did you mean 'override'"),
        (lambda f: f.update("override", name="jailbreak"), "already"),
        (lambda f: f.import_rules("missing.json"), "cannot be read"),
    ],
)
def test_bad_input_says_what_is_wrong(call, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        call(wb.Firewall())
