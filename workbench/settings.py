"""Every knob and ablation switch, in one frozen value."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, Self

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.files import path_of, read_text, write_text

_NAMES = ("chatbot", "task_agent", "personal_assistant", "researcher")


RULES = ("guided", "classic", "paper")
MAX_DEPTH = 100
_FUNCTION = "function:"

_OFF = {
    **dict.fromkeys(
        ("depth", "agreement", "credit", "name_boost", "name_floor", "phrase_boost"), 0
    ),
    **dict.fromkeys(("turn_length", "first_turn"), 0),
    **dict.fromkeys(("look_alike", "asked_name", "other_speaker", "asking_turn", "superseded"), 1),
    "aside": 1,
    "drop_duplicates": False,
}
_LEARNING_OFF = {
    **dict.fromkeys(("activation", "trace_strength", "forgetting", "importance_weight"), 0),
    **dict.fromkeys(("reward_weight", "heat", "spring"), 0),
    **dict.fromkeys(("pinned", "archived"), 1),
    **dict.fromkeys(("use_learning", "use_hebbian", "use_rehearsal", "use_learned_groups"), False),
    **dict.fromkeys(("use_causes", "use_working_memory"), False),
}
_GUARDS = ("use_firewall", "use_trust")

Rule = str | Callable[[Any], float]
Reranker = Callable[[str, list[str]], Iterable[float]]


# Engram's four presets, under the names of our settings.

_VALUES = {
    "working_fade": (0.08, 0.25, 0.12, 0.05),
    "core_fade": (0.003, 0.01, 0.001, 0.001),
    "transfer": (0.12, 0.05, 0.10, 0.15),
    "replay_share": (0.4, 0.1, 0.3, 0.5),
    "replay_boost": (0.015, 0.005, 0.02, 0.025),
    "promote_at": (0.25, 0.35, 0.20, 0.15),
    "demote_at": (0.05, 0.05, 0.03, 0.02),
    "archive_at": (0.15, 0.20, 0.15, 0.10),
    "archive_below": (0.005, 0.02, 0.005, 0.001),
    "recency_exponent": (0.4, 0.6, 0.45, 0.35),
    # A fifth of Engram's, where it adds to an activation instead of scaling a score.
    "importance_weight": (0.4, 0.4, 0.14, 0.06),
    "reward_size": (0.2, 0.15, 0.15, 0.15),
    "downscale_factor": (0.96, 0.90, 0.97, 0.98),
}

PRESETS = {
    name: {setting: values[place] for setting, values in _VALUES.items()}
    for place, name in enumerate(_NAMES)
}


# Every knob and ablation switch, in one frozen value.


def _rule(name: str, value: object) -> object:
    if callable(value) or value in RULES:
        return value
    raise InvalidInputError(
        f"{name} must be one of {', '.join(RULES)}, or a function; got {value!r}. "
        "JSON keeps only the name of a function, so pass the function itself as rule=."
    )


def _reranker(name: str, value: object) -> object:
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    is_name = isinstance(value, str) and value.strip() and not value.startswith(_FUNCTION)
    if isinstance(value, bool) or callable(value) or is_name:
        return value
    raise InvalidInputError(
        f"{name} must be True, False, a cross-encoder's name or folder, or a function; got "
        f"{value!r}. JSON keeps only the name of a function, so pass the function itself."
    )


def _as_plain(value: Any) -> Any:
    if not callable(value):
        return value
    return f"{_FUNCTION}{getattr(value, '__name__', type(value).__name__)}"


def _knob(default: Any, check: Callable[..., object], **bounds: float) -> Any:
    return field(default=default, metadata={"check": partial(check, **bounds)})


@dataclass(frozen=True, init=False, repr=False)
class Settings:
    """How a memory chunks, seeds, spreads and selects. docs/settings.md explains each field.

    A keyword that is `None` is unset, and takes its default.

    >>> Settings(decay=0.5).replace(depth=3, threshold=None)
    Settings(decay=0.5, depth=3)
    >>> Settings.from_json(Settings(depth=3).to_json()).to_dict()["depth"]
    3
    >>> Settings(**Settings.switches(learning=True)).heat == 0
    True
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Settings(depth=3).save(f"{folder}/tuned.json")
    ...     Settings.load(f"{folder}/tuned.json")
    Settings(depth=3)
    """

    decay: float = _knob(0.8, checks.number)
    threshold: float = _knob(0.1, checks.number)
    depth: int = _knob(2, checks.whole_number, low=0, high=MAX_DEPTH)
    rule: Rule = field(default="guided", metadata={"check": _rule})
    width: int = _knob(5, checks.whole_number, low=1)
    max_lit: int = _knob(2000, checks.whole_number, low=1)
    agreement: float = _knob(0.2, checks.number)
    credit: float = _knob(1.0, checks.number)
    look_alike: float = _knob(0.25, checks.number)
    asked_name: float = _knob(0.6, checks.number)

    dense_weight: float = _knob(0.6, checks.number)
    name_boost: float = _knob(0.4, checks.number)
    name_floor: float = _knob(0.9, checks.number)
    phrase_boost: float = _knob(0.4, checks.number)
    sharpness: float = _knob(3.0, checks.number, low=1, high=10)
    other_speaker: float = _knob(0.5, checks.number)
    turn_length: float = _knob(0.5, checks.number)
    first_turn: float = _knob(0.5, checks.number)
    asking_turn: float = _knob(0.7, checks.number)
    aside: float = _knob(0.4, checks.number)
    superseded: float = _knob(0.3, checks.number)

    # Unset, it is off in `recall`, and on where an answer follows.
    rerank: bool | str | Reranker | None = field(default=None, metadata={"check": _reranker})

    confine: bool = _knob(False, checks.flag)
    focus_energy: float = _knob(0.6, checks.number)
    focus_radius: int = _knob(2, checks.whole_number, low=0, high=MAX_DEPTH)

    k: int = _knob(5, checks.whole_number, low=0)
    budget: int | None = _knob(None, checks.whole_number, low=0)
    mmr_lambda: float = _knob(1.0, checks.number)
    drop_duplicates: bool = _knob(True, checks.flag)

    use_gate: bool = _knob(True, checks.flag)
    use_aliases: bool = _knob(True, checks.flag)
    use_entities: bool = _knob(True, checks.flag)
    use_shared_mentions: bool = _knob(True, checks.flag)
    use_openings: bool = _knob(True, checks.flag)
    use_lower_case_names: bool = _knob(True, checks.flag)
    use_partial_names: bool = _knob(True, checks.flag)
    use_rare_words: bool = _knob(True, checks.flag)
    use_synapses: bool = _knob(True, checks.flag)
    use_hyperedges: bool = _knob(True, checks.flag)
    use_dialogue: bool = _knob(True, checks.flag)
    use_time: bool = _knob(True, checks.flag)

    min_confidence: float = _knob(0.0, checks.number)

    use_firewall: bool = _knob(True, checks.flag)
    use_trust: bool = _knob(True, checks.flag)
    trust_weight: float = _knob(0.0, checks.number)
    max_energy: float | None = _knob(None, checks.number, high=1e9)
    max_context: int | None = _knob(None, checks.whole_number, low=0)

    # How far what was learned moves a score.
    activation: float = _knob(0.06, checks.number)
    trace_strength: float = _knob(0.04, checks.number)
    forgetting: float = _knob(0.4, checks.number)
    importance_weight: float = _knob(0.4, checks.number)
    reward_weight: float = _knob(1.0, checks.number)
    pinned: float = _knob(1.5, checks.number, low=1, high=10)
    archived: float = _knob(0.2, checks.number)
    heat: float = _knob(0.1, checks.number)
    spring: float = _knob(0.3, checks.number)
    use_learning: bool = _knob(True, checks.flag)
    use_hebbian: bool = _knob(True, checks.flag)
    use_rehearsal: bool = _knob(True, checks.flag)
    use_learned_groups: bool = _knob(True, checks.flag)
    use_causes: bool = _knob(True, checks.flag)
    use_working_memory: bool = _knob(True, checks.flag)

    # How links and attention learn.
    learning_rate: float = _knob(0.3, checks.number)
    link_after: int = _knob(3, checks.whole_number, low=1)
    max_learned_degree: int = _knob(16, checks.whole_number, low=1)
    rehearsal: float = _knob(0.3, checks.number)
    group_after: int = _knob(5, checks.whole_number, low=2)
    cause_after: int = _knob(3, checks.whole_number, low=1)
    causal_window: float = _knob(3600.0, checks.number, high=1e9)
    diffusion: float = _knob(1.0, checks.number, high=10)
    energy_budget: float = _knob(10.0, checks.number, high=1000)

    # How nodes remember.
    working_fade: float = _knob(0.15, checks.number)
    core_fade: float = _knob(0.005, checks.number)
    transfer: float = _knob(0.08, checks.number)
    replay_share: float = _knob(0.3, checks.number)
    replay_boost: float = _knob(0.01, checks.number)
    promote_at: float = _knob(0.25, checks.number)
    demote_at: float = _knob(0.05, checks.number)
    archive_at: float = _knob(0.15, checks.number)
    archive_below: float = _knob(0.01, checks.number)
    recency_exponent: float = _knob(0.5, checks.number, high=0.99)
    spacing: float = _knob(0.5, checks.number)
    reward_size: float = _knob(0.15, checks.number)
    downscale_factor: float = _knob(0.95, checks.number)

    chunk_size: int = _knob(200, checks.whole_number, low=8)

    def __init__(self, **values: Any) -> None:
        vars(self).update(
            {knob.name: knob.default for knob in fields(self)} | self._checked(values)
        )

    def _checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Without those that are unset."""
        knobs = self.__dataclass_fields__
        for name in sorted(values.keys() - knobs.keys()):
            raise InvalidInputError(
                f"There is no setting {name!r}.{checks.suggestion(name, knobs)} "
                f"The settings are: {', '.join(knobs)}."
            )
        return {n: knobs[n].metadata["check"](n, v) for n, v in values.items() if v is not None}

    def replace(self, **changes: Any) -> Self:
        """A copy with these changes. A change that is `None` changes nothing."""
        known = vars(self)
        given = {name: v for name, v in changes.items() if v is not None or name not in known}
        if not given:
            return self
        changed = object.__new__(type(self))
        vars(changed).update(known | self._checked(given))
        return changed

    @classmethod
    def switches(cls, *, learning: bool = False) -> dict[str, Any]:
        """For each mechanism of recall, or of `learning`, the value that switches it off."""
        if learning:
            return dict(_LEARNING_OFF)
        names = (knob.name for knob in fields(cls) if knob.name not in (*_LEARNING_OFF, *_GUARDS))
        return {name: False for name in names if name.startswith("use_")} | _OFF

    @classmethod
    def preset(cls, name: str) -> Self:
        """One of Engram's four ways to remember; see `PRESETS`.

        >>> Settings.preset("task_agent").working_fade > Settings.preset("researcher").working_fade
        True
        """
        key = checks.label("A preset", name).strip().lower().replace("-", "_").replace(" ", "_")
        if key not in PRESETS:
            raise InvalidInputError(
                f"There is no preset {name!r}.{checks.suggestion(key, PRESETS)} "
                f"The presets are: {', '.join(PRESETS)}."
            )
        return cls(**PRESETS[key])

    @property
    def rule_name(self) -> str:
        """The rule's name; for a function, "function:" and its name."""
        return str(_as_plain(self.rule))

    def to_dict(self) -> dict[str, Any]:
        """Plain values. A function appears by name only."""
        return {**vars(self), "rule": self.rule_name, "rerank": _as_plain(self.rerank)}

    def to_json(self) -> str:
        """`to_dict` as JSON text."""
        return json.dumps(self.to_dict())

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The settings in the text that `to_json` returns."""
        try:
            values = json.loads(text)
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"Give the text that to_json() returns: {error}.") from None
        return cls(**checks.json_object("settings", values))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .json file, for `load`, `--settings` and the integrations.

        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Settings(depth=3).save(f"{folder}/tuned.json")
        ...     Settings.load(f"{folder}/tuned.json")
        Settings(depth=3)
        """
        if not isinstance(self.rule, str):
            raise InvalidInputError(
                "A file cannot hold a rule that is a function. Save replace(rule='guided'), and "
                "pass the function as rule= where you use the settings."
            )
        if callable(self.rerank):
            raise InvalidInputError(
                "A file cannot hold a function as rerank. Save replace(rerank=False), and pass the "
                "function as rerank= where you use the settings."
            )
        write_text(path_of(path, ".json"), json.dumps(self.to_dict(), indent=2) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The settings in a .json file; see `save`. Those that it leaves out take their default."""
        file = path_of(path, ".json")
        text = read_text(file)
        try:
            return cls(**checks.json_object("The settings", json.loads(text)))
        except InvalidInputError as error:
            reason = str(error)
        except (ValueError, RecursionError) as error:
            reason = f"{error}. Give a file that Settings.save wrote."
        raise InvalidInputError(f"{file}: {reason}")

    def __repr__(self) -> str:
        defaults = Settings().to_dict()
        changed = (f"{k}={v!r}" for k, v in self.to_dict().items() if v != defaults[k])
        return f"Settings({', '.join(changed)})"


def resolve(base: Settings, given: Settings | None, overrides: Mapping[str, Any]) -> Settings:
    """The settings of one call: `given` in place of `base`, then the keywords on top."""
    if given is not None and not isinstance(given, Settings):
        raise InvalidInputError(
            f"settings must be a Settings, such as Settings(decay=0.5); got {type(given).__name__}."
        )
    return (given or base).replace(**overrides)
