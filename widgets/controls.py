"""The state of a view that a user can change, by hand or from Python."""

from typing import Any

import traitlets

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.hiding import hides
from workbench.settings import Settings
from workbench.widgets.base import Widget
from workbench.widgets.view.layout import HEIGHT, WIDTH
from workbench.widgets.view.scene import MAX_NODES

KNOBS = ("decay", "threshold", "depth", "k", "mmr_lambda", "rule", "confine")
NODE_CHOICES = ("selected", "picked", "expanded")
HOME = (WIDTH / 2, HEIGHT / 2, 1.0)
# The rest of the state, with its defaults.
LOOKS: dict[str, Any] = {
    "max_nodes": MAX_NODES,
    "selected": None,
    "picked": (),
    "expanded": (),
    "pinned": {},
    "camera": HOME,
    "hop": None,
    "search": "",
    "beside_rag": False,
}


def _synced(default: object = None, **conversions: Any) -> Any:
    # Untyped, so that a wrong value raises our error and not a TraitError.
    trait = traitlets.Any(default).tag(sync=True, **conversions)
    # Or None would pass by the validators.
    trait.allow_none = False
    return trait


def _rule_name(rule: Any, _: object) -> str:
    return Settings(rule=rule).rule_name


def _rule_named(name: str, controls: "Controls") -> Any:
    return controls.rules_seen.get(name, name)


def _numbers(name: str, value: Any, count: int) -> tuple[float, ...]:
    if not isinstance(value, list | tuple) or len(value) != count:
        raise InvalidInputError(f"{name} must be {count} numbers; got {value!r}.")
    return tuple(checks.number(name, part, -1e6, 1e6) for part in value)


@hides("rules_seen")
class Controls(Widget):
    query = _synced("")
    focus = _synced(())
    decay = _synced()
    threshold = _synced()
    depth = _synced()
    k = _synced()
    mmr_lambda = _synced()
    rule = _synced(to_json=_rule_name, from_json=_rule_named)
    confine = _synced()

    max_nodes = _synced(MAX_NODES)
    selected = _synced()
    picked = _synced(())
    expanded = _synced(())
    pinned = _synced({})
    camera = _synced(HOME)
    hop = _synced()
    playing = _synced(False)
    search = _synced("")
    beside_rag = _synced(False)

    def __init__(self, **state: Any) -> None:
        self.rules_seen: dict[str, Any] = {}
        super().__init__(**state)

    @traitlets.validate(*KNOBS)
    def _checked_knob(self, proposal: Any) -> Any:
        name = proposal.trait.name
        settings = Settings(**{name: proposal.value})
        if name == "rule":
            self.rules_seen[settings.rule_name] = settings.rule
        return getattr(settings, name)

    @traitlets.validate("query", "focus", "playing", *(LOOKS.keys() - set(NODE_CHOICES)))
    def _checked(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if value is None and name in LOOKS:
            return LOOKS[name]
        if name in ("query", "search"):
            return checks.text(name, value or "")
        if name in ("focus", "picked", "expanded"):
            return checks.labels(name, () if value is None else value)
        if name in ("playing", "beside_rag"):
            return checks.flag(name, value)
        if name == "pinned":
            places = checks.json_object(name, value).items()
            return {mark_id: _numbers("A place", place, 2) for mark_id, place in places}
        if name == "camera":
            x, y, zoom = _numbers("camera (x, y, zoom)", value, 3)
            return x, y, checks.number("zoom", zoom, 0.2, 20)
        if name == "max_nodes":
            return checks.whole_number(name, value, 1, 500)
        return checks.whole_number(name, value, 0) if name == "hop" else checks.label(name, value)
