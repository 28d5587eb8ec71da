import ast
import dataclasses
import json
import re
from pathlib import Path

import numpy as np
import pytest

import workbench as wb


def test_settings_are_frozen_hashable_and_survive_json():
    settings = wb.Settings(decay=np.float32(0.5), depth=np.int64(3), budget=100, rule="paper")
    assert wb.Settings.from_json(settings.to_json()) == settings
    assert wb.Settings(**json.loads(json.dumps(dataclasses.asdict(settings)))) in {settings}
    with pytest.raises(dataclasses.FrozenInstanceError):
        settings.decay = 0.1


def test_none_is_unset_and_zero_is_zero():
    assert wb.Settings(decay=None) == wb.Settings()
    assert wb.Settings(decay=0.3).replace(decay=None).decay == 0.3
    assert wb.Settings(decay=0.3).replace(decay=0).decay == 0


def test_keywords_override_given_settings_which_replace_the_memorys():
    with wb.Memory(embedder=None, settings=wb.Settings(k=2, decay=0.3)) as memory:
        assert memory.recall("x", depth=0).settings == wb.Settings(k=2, decay=0.3, depth=0)
        given = wb.Settings(k=7, depth=4)
        assert memory.recall("x", settings=given, depth=1).settings == wb.Settings(k=7, depth=1)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("decay", 1.5),
        ("decay", float("nan")),
        ("decay", "0.5"),
        ("threshold", -0.1),
        ("depth", -1),
        ("depth", 1.5),
        ("depth", True),
        ("k", -1),
        ("budget", -5),
        ("rule", "clasic"),
        ("confine", "yes"),
    ],
)
def test_a_value_out_of_range_names_the_setting(memory, name, value):
    with pytest.raises(wb.WorkbenchError, match=f"{name} must be"):
        memory.recall("x", **{name: value})


def test_a_misspelt_setting_gets_a_suggestion(memory):
    with pytest.raises(wb.WorkbenchError, match="Did you mean 'threshold'"):
        memory.recall("x").rerun(treshold=0.2)


def test_the_manual_lists_each_setting_with_its_default():
    manual = (Path(__file__).parents[1] / "docs" / "settings.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (\S+) \|", manual, re.MULTILINE)
    listed = {name: ast.literal_eval(default.strip("`")) for name, default in rows}
    assert listed == wb.Settings().to_dict()
