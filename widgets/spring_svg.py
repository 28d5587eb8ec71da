"""One frame of a history of springs as a static picture."""

from collections.abc import Iterator
from typing import Any

from workbench.widgets.spring_frames import SPRING_INKS, SPRING_NAMES, Film
from workbench.widgets.svg import GREY, labels_of, points_of, text_at

_WIDTH, _HEIGHT, _RADIUS = 960, 580, 5
_CHART_LEFT, _CHART_WIDTH, _CHART_HEIGHT = 750, 190, 70


def svg_of_frame(film: Film, number: int) -> str:
    frame, inks = film["frames"][number], SPRING_INKS["light"]
    places = {n: (365 + 310 * p[0], 280 + 225 * p[1]) for n, p in enumerate(frame["places"]) if p}
    nodes = [film["nodes"][n] for n in places]
    plain = {"radius": _RADIUS, "priority": 1, "state": "idle", "is_gold": False}
    graph = [
        *(
            f'<polyline points="{points_of([places[a], places[b]])}" stroke="{inks[kind]}" '
            f'stroke-width="{0.5 + 3 * k:.1f}" opacity="0.6"/>'
            for a, b, k, kind in frame["springs"]
        ),
        *(
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{_RADIUS}" fill="{n["colour"]}" stroke="#fff"/>'
            for n, (x, y) in zip(nodes, places.values(), strict=True)
        ),
        *labels_of([node | plain for node in nodes], list(places.values())),
    ]
    title = f"{film['unit']} {film['days'][number]:g}"
    charts = (_chart(film, s, number, 50 + 120 * row) for row, s in enumerate(film["series"]))
    springs = list(zip(SPRING_NAMES, inks, strict=True))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}" '
            f'viewBox="0 0 {_WIDTH} {_HEIGHT}" font-family="system-ui, sans-serif" font-size="12">',
            f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>',
            text_at(16, 28, title, 'font-size="16" font-weight="600"'),
            text_at(160, 28, film["note"], fill=GREY),
            f'<g id="graph">{"".join(graph)}</g>',
            *(part for chart in charts for part in chart),
            *_keys(film["topics"], "●", 16, _HEIGHT - 34),
            text_at(16, _HEIGHT - 14, "Thicker is stiffer. Mostly fades in a", fill=GREY),
            *_keys(springs, "━", 240, _HEIGHT - 14),
            "</svg>",
        ]
    )


def _keys(keys: list[tuple[str, str]], sign: str, left: float, y: float) -> Iterator[str]:
    for name, colour in keys:
        yield text_at(left, y, sign, fill=colour) + text_at(left + 15, y, name[:14], fill=GREY)
        left += 30 + 7 * len(name[:14])


def _chart(film: Film, series: dict[str, Any], number: int, top: float) -> Iterator[str]:
    days, bottom = film["days"], top + 10 + _CHART_HEIGHT
    xs = [_CHART_LEFT + _CHART_WIDTH * (d - days[0]) / (days[-1] - days[0] or 1) for d in days]
    known = ((x, value) for x, value in zip(xs, series["values"], strict=True) if value is not None)
    curve = [(x, bottom - _CHART_HEIGHT * value / series["top"]) for x, value in known]
    yield text_at(_CHART_LEFT, top, f"{series['title']}: {series['texts'][number]}")
    for points, colour in (
        ([(xs[0], bottom), (xs[-1], bottom)], GREY),
        ([(xs[number], top + 8), (xs[number], bottom)], GREY),
        (curve, "#1565d8"),
    ):
        yield f'<polyline points="{points_of(points)}" fill="none" stroke="{colour}"/>'
