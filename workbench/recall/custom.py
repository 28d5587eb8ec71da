"""Taking what a user's stage returns in place of a built-in stage's work."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.recall.focus import add_focus
from workbench.recall.lit import Lit
from workbench.recall.results import Spread, Step
from workbench.recall.run import Run
from workbench.recall.seed import screen


def _energies(run: Run, stage: str, result: object) -> dict[str, float]:
    if not isinstance(result, Mapping):
        raise _wrong(stage, "a dict from id to energy", result)
    energies = {
        run.node(checks.label("An id", node_id)).id: checks.number("An energy", energy, high=1e9)
        for node_id, energy in result.items()
    }
    return {node_id: energy for node_id, energy in energies.items() if run.allows(node_id)}


def _wrong(stage: str, wanted: str, result: object) -> InvalidInputError:
    return InvalidInputError(f"A {stage} stage must return {wanted}; got {type(result).__name__}.")


def _screened(run: Run, result: object) -> None:
    if result is not None and not isinstance(result, str):
        raise _wrong("screen", "None to go on, or the reason to stop as a string", result)
    run.blocked = result
    screen(run)


def _seeded(run: Run, result: object) -> None:
    for node_id, energy in _energies(run, "seed", result).items():
        if node_id in run.index.slots:
            run.added[run.index.slots[node_id]] = energy


def _focused(run: Run, result: object) -> None:
    for node_id, energy in _energies(run, "focus", result).items():
        add_focus(run, node_id, energy)
    run.anchors = tuple(run.focus_gain)


def _spread(run: Run, result: object) -> None:
    energies = _energies(run, "spread", result)
    arrivals = {i: Step(i, energy) for i, energy in energies.items() if energy}
    run.lit = Lit.of(Spread(arrivals), run.index.slots)


def _selected(run: Run, result: object) -> None:
    if not isinstance(result, Iterable) or isinstance(result, str):
        raise _wrong("select", "a list of ids", result)
    run.ids = list(checks.labels("An id", result))
    for node_id in run.ids:
        if node_id not in run.activations:
            raise InvalidInputError(f"A select stage chose {node_id!r}. Choose from run.ranking.")


def _assembled(run: Run, result: object) -> None:
    run.context = checks.text("What an assemble stage returns", result)


ADOPT: dict[str, Callable[[Run, object], None]] = {
    "screen": _screened,
    "seed": _seeded,
    "focus": _focused,
    "spread": _spread,
    "select": _selected,
    "assemble": _assembled,
}


def checked_stages(stages: object) -> dict[str, Callable[[Run], Any]]:
    if isinstance(stages, Mapping) and all(k in ADOPT and callable(f) for k, f in stages.items()):
        return dict(stages)
    raise InvalidInputError(
        f"stages must map some of {', '.join(ADOPT)} to functions; got {stages!r}."
    )
