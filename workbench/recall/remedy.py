"""The nearest slider setting that brings a passage into the context."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from workbench.index.index import Index
from workbench.recall.pipeline import run_stages
from workbench.recall.run import Request
from workbench.settings import Settings


class Slider(NamedTuple):
    low: float
    high: float
    step: float


SLIDERS = {
    "decay": Slider(0, 1, 0.01),
    "threshold": Slider(0, 1, 0.01),
    "depth": Slider(0, 6, 1),
    "k": Slider(1, 20, 1),
    "mmr_lambda": Slider(0, 1, 0.01),
}
_PROBES = 6

Changes = dict[str, float]


def nearest_setting(index: Index, request: Request, node_id: str) -> Changes | None:
    """Changes that a re-run confirmed. One slider if that will do, else the fewest found.

    Distance is the share of its range that a slider moves. A score need not rise steadily along a
    slider, so each is probed at several points before the gap is narrowed.
    """

    def works(changes: Changes) -> bool:
        settings = request.settings.replace(**changes)
        return node_id in run_stages(index, replace(request, settings=settings))[0].ids

    if works({}):
        return {}
    now = request.settings
    best: tuple[float, Changes] | None = None
    for name, notches in _directions(now):
        near = [n for n in notches if best is None or _distance(now, name, n) < best[0]]
        if (found := _first_that_works(near, lambda n, name=name: works({name: n}))) is not None:
            best = _distance(now, name, found), {name: found}
    if best:
        return best[1]
    loosest: Changes = {"decay": 1, "threshold": 0, "depth": 6, "k": 20}
    changes = {name: end for name, end in loosest.items() if _is_looser(now, name, end)}
    if not works(changes):
        return None
    for name in list(changes):
        others = {other: value for other, value in changes.items() if other != name}
        if works(others):
            changes = others
            continue
        notches = _notches(now, name, changes[name])
        found = _first_that_works(notches, lambda n, o=others, name=name: works({**o, name: n}))
        changes[name] = changes[name] if found is None else found
    return changes


def _is_looser(settings: Settings, name: str, end: float) -> bool:
    value: float = getattr(settings, name)
    return end < value if name == "threshold" else end > value


def _distance(settings: Settings, name: str, value: float) -> float:
    slider = SLIDERS[name]
    return abs(value - float(getattr(settings, name))) / (slider.high - slider.low)


def _directions(settings: Settings) -> Iterator[tuple[str, list[float]]]:
    for name in ("k", "depth", "threshold", "decay", "mmr_lambda"):
        slider = SLIDERS[name]
        for end in (slider.high,) if name == "k" else (slider.high, slider.low):
            yield name, _notches(settings, name, end)


def _notches(settings: Settings, name: str, end: float) -> list[float]:
    """The slider's positions from beside its present value to one end."""
    slider, value = SLIDERS[name], getattr(settings, name)
    count = round((slider.high - slider.low) / slider.step)
    every = [round(slider.low + i * slider.step, 2) for i in range(count + 1)]
    if end == slider.high:
        return [notch for notch in every if notch > value]
    return [notch for notch in reversed(every) if notch < value]


def _first_that_works(notches: list[float], works: Callable[..., bool]) -> float | None:
    failed = -1
    for probe in range(len(notches))[:: -math.ceil(len(notches) / _PROBES) or -1][::-1]:
        if works(notches[probe]):
            return notches[bisect_left(notches, True, failed + 1, probe, key=works)]
        failed = probe
    return None
