"""A scene as one file that opens anywhere, with no network: an SVG picture or an HTML page."""

import math
import os
import re
import textwrap
from collections.abc import Iterator
from html import escape
from typing import Any

import igraph
import numpy as np

from workbench.files import path_of, write_text
from workbench.widgets.view.layout import HEIGHT, WIDTH
from workbench.widgets.view.picture import LEARNED, LEARNED_INKS, RAMPS, SHAPES
from workbench.widgets.view.scene import Scene

Box = tuple[float, float, float, float]

_LEFT, _TOP, _PLOT_WIDTH, _PLOT_HEIGHT = 70, 78, 590, 420
_GRAPH_WIDTH, _PANEL_WIDTH = 730, 370
_INK, GREY, _FAINT, _TEAL = "#1f2430", "#667085", "#b8bfcc", "#0e8a8a"
_RED = "#b42318"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


_VIS_SHAPES = {
    "entity": "diamond",
    "event": "square",
    "preference": "triangle",
    "constraint": "hexagon",
    "goal": "triangleDown",
    "other": "star",
}
# pyvis asks for Bootstrap even when told to inline everything. The graph does not need it.
_REMOTE = re.compile(r'<link\b[^>]*https://[^>]*>|<script\b[^>]*src="https://[^>]*>\s*</script>')
_STYLE = """<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1f2430 }
body { max-width: 1100px; margin: 2em auto; padding: 0 1em }
#mynetwork { float: none !important; border-radius: 8px; box-sizing: border-box }
small { color: #667085 } li p { margin: .2em 0 1em; white-space: pre-wrap }
</style>"""


# A scene as a static picture, with its context beside it.


def colour_of(energy: float) -> str:
    ramp = np.array([list(bytes.fromhex(colour[1:])) for colour in RAMPS["light"]])
    stops = np.linspace(0, 1, len(ramp))
    return "#" + bytes(round(np.interp(energy, stops, channel)) for channel in ramp.T).hex()


def fill_of(mark: dict[str, Any]) -> str:
    if mark["energies"]:
        return colour_of(mark["energies"][-1])
    return {"question": _INK, "community": "#bfe3e3", "frontier": "#ffffff"}.get(
        mark["state"], _FAINT
    )


def svg_of(scene: Scene) -> str:
    panel, panel_bottom = _panel(scene["context"]) if scene["context"] else ([], 0)
    width = _GRAPH_WIDTH + (_PANEL_WIDTH if panel else 0)
    kinds = [kind for kind in LEARNED if any(line["learned"] == kind for line in scene["lines"])]
    has_learned_group = any(hull["learned"] for hull in scene["hulls"])
    height = max(_TOP + _PLOT_HEIGHT + 84 + 20 * bool(kinds or has_learned_group), panel_bottom)
    points = [
        (_LEFT + mark["x"] / WIDTH * _PLOT_WIDTH, _TOP + mark["y"] / HEIGHT * _PLOT_HEIGHT)
        for mark in scene["marks"]
    ]
    graph = [
        *(_hull([points[i] for i in hull["members"]], hull["learned"]) for hull in scene["hulls"]),
        *(_line(line, points[line["source"]], points[line["target"]]) for line in scene["lines"]),
        *(_mark(mark, *point) for mark, point in zip(scene["marks"], points, strict=True)),
        *labels_of(scene["marks"], points),
    ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif" font-size="12">',
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            text_at(16, 28, _caption(scene, width // 9), 'font-size="16" font-weight="600"'),
            f'<g id="graph">{"".join(graph)}</g>',
            *(_legend(height - 42) if scene["context"] else ()),
            *_learned_legend(kinds, has_learned_group, height - (54 if panel else 34)),
            text_at(16, height - 12, _cut(" ".join(scene["notes"]), 125), fill=GREY),
            *panel,
            "</svg>",
        ]
    )


def _caption(scene: Scene, length: int = 10_000) -> str:
    date = f" (as of {scene['asOf']['label']})" if scene["asOf"] else ""
    return _cut(scene["title"], length - len(date)) + date


def _label(mark: dict[str, Any], length: int, *, is_numbered: bool) -> str:
    number = f"{mark['rank']}. " if is_numbered else ""
    standing = f"({mark['standing']}) " if mark.get("standing") else ""
    return _cut(f"{number}{standing}{mark['label']}", length + len(standing))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def text_at(x: float, y: float, text: str, style: str = "", fill: str = _INK) -> str:
    content = escape(_NOT_XML.sub(" ", text), quote=False)
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{fill}" {style}>{content}</text>'


def points_of(points: list[tuple[float, float]]) -> str:
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in points)


def _hull(points: list[tuple[float, float]], is_learned: bool) -> str:
    colour = LEARNED_INKS["light"]["use"] if is_learned else _TEAL
    outline = points_of([points[i] for i in igraph.convex_hull(points)])
    return (
        f'<polygon points="{outline}" fill="{colour}" stroke="{colour}" stroke-width="44" '
        'stroke-linejoin="round" opacity="0.12"/>'
    )


def _line(line: dict[str, Any], a: tuple[float, float], b: tuple[float, float]) -> str:
    style = f'stroke="{_FAINT}"'
    if line["learned"] and line["role"] != "frontier":
        return _learned_line(line["learned"], 1 + 2 * min(1, line["energy"]), a, b)
    if line["role"] == "flow":
        style = f'stroke="{colour_of(line["energy"])}" stroke-width="{1 + 3 * line["energy"]:.1f}"'
    elif line["role"] == "frontier":
        style += ' stroke-dasharray="3 4"'
    return f'<polyline points="{points_of([a, b])}" {style}/>'


def learned_colour(kind: str) -> str:
    return LEARNED_INKS["light"][LEARNED[kind]["ink"]]


def _learned_line(kind: str, width: float, a: tuple[float, float], b: tuple[float, float]) -> str:
    dash, colour = " ".join(map(str, LEARNED[kind]["dash"])) or "none", learned_colour(kind)
    style = f'stroke="{colour}" stroke-width="{width:.1f}" stroke-dasharray="{dash}"'
    line = f'<polyline points="{points_of([a, b])}" {style}/>'
    if kind != "cause":
        return line
    turn = math.degrees(math.atan2(b[1] - a[1], b[0] - a[0]))
    place = f"translate({(a[0] + b[0]) / 2:.0f} {(a[1] + b[1]) / 2:.0f}) rotate({turn:.0f})"
    return f'{line}<polygon points="7,0 -6,5 -6,-5" fill="{colour}" transform="{place}"/>'


def _learned_legend(kinds: list[str], has_group: bool, y: float) -> Iterator[str]:
    left = 16
    for kind in kinds:
        yield _learned_line(kind, 2, (left, y - 4), (left + 28, y - 4))
        yield text_at(left + 33, y, LEARNED[kind]["name"], fill=GREY)
        left += 46 + 7 * len(LEARNED[kind]["name"])
    if has_group:
        yield text_at(left, y, "Green area: learned group", fill=learned_colour("link"))


def about_of(passage: dict[str, Any]) -> str:
    """How a passage of the context was found, and how far to rely on it."""
    parts = (*passage["flags"], *map(passage.get, ("found", "confidence", "date", "source")))
    return " · ".join(filter(None, parts))


def _mark(mark: dict[str, Any], x: float, y: float) -> str:
    corners, turn = SHAPES[mark["shape"]]
    is_chosen, radius = mark["state"] == "context", mark["radius"]
    style = f'fill="{fill_of(mark)}" stroke="{_INK if is_chosen else GREY}" '
    style += 'stroke-width="2"' if is_chosen else 'stroke-width="0.7"'
    if not corners:
        inside = {"question": "?", "community": str(mark["rank"])}.get(mark["state"], "")
        ink = "#fff" if mark["state"] == "question" else _INK
        label = text_at(x, y + 4, inside, 'text-anchor="middle"', ink) if inside else ""
        return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius:.1f}" {style}/>{label}'
    angles = (math.radians(turn + 360 * i / corners) for i in range(corners))
    outline = [(x + 1.25 * radius * math.sin(a), y - 1.25 * radius * math.cos(a)) for a in angles]
    return f'<polygon points="{points_of(outline)}" {style}/>'


def labels_of(marks: list[dict[str, Any]], points: list[tuple[float, float]]) -> Iterator[str]:
    """The most important first, each on a free side of its mark, or not at all."""
    placed = list(zip(marks, points, strict=True))
    taken: list[Box] = [
        (x - m["radius"], y - m["radius"], x + m["radius"], y + m["radius"]) for m, (x, y) in placed
    ]
    for mark, (x, y) in sorted(placed, key=lambda item: -item[0]["priority"]):
        is_chosen = mark["state"] == "context"
        text = _label(mark, 28, is_numbered=is_chosen)
        text = f"★ {text}" if mark["is_gold"] else text
        letters = sum(2 if ord(letter) > 0x2E80 else 1 for letter in text)
        width, gap = letters * (7.6 if is_chosen else 6.7), mark["radius"] + 4
        for left, top in (
            (x - width / 2, y + gap),
            (x - width / 2, y - gap - 14),
            (x + gap, y - 7),
            (x - gap - width, y - 7),
        ):
            box = (left, top, left + width, top + 14)
            if left > 0 and box[2] < _GRAPH_WIDTH and not any(_meet(box, other) for other in taken):
                taken.append(box)
                style = 'text-anchor="middle" stroke="#fff" stroke-width="3" paint-order="stroke"'
                style += ' font-weight="600"' if is_chosen else ""
                ink = GREY if mark["priority"] < 1 else _INK
                yield text_at(left + width / 2, top + 11, text, style, ink)
                break


def _meet(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _legend(top: float) -> Iterator[str]:
    yield text_at(16, top + 10, "Energy  0", fill=GREY)
    for i in range(10):
        fill = colour_of(i / 9)
        yield f'<rect x="{82 + 10 * i}" y="{top}" width="10" height="11" fill="{fill}"/>'
    key = "1     Numbered: in the context.  Diamonds: entities.  Hollow: did not light."
    yield text_at(188, top + 10, key, 'xml:space="preserve"', GREY)


def _panel(context: dict[str, Any]) -> tuple[list[str], int]:
    left, y = _GRAPH_WIDTH + 10, 62
    parts = [text_at(left, y, f"Context: {context['tokens']} tokens", 'font-weight="600"', GREY)]
    for number, passage in enumerate(context["passages"], 1):
        about = _cut(about_of(passage), 56)
        ink = _RED if passage["flags"] else _TEAL if passage["hop"] else GREY
        parts.append(
            text_at(left, y + 28, _cut(f"[{number}] {passage['label']}", 46), 'font-weight="600"')
        )
        parts.append(text_at(left, y + 44, about, 'font-size="11"', ink))
        y += 44
        for line in textwrap.wrap(passage["text"], 54, max_lines=3, placeholder="…"):
            y += 15
            parts.append(text_at(left, y, line))
    return parts, y + 24


# A scene as an HTML page.


def write(scene: Scene, path: str | os.PathLike[str]) -> None:
    file = path_of(path, ".html", ".svg")
    write_text(file, svg_of(scene) if file.suffix.lower() == ".svg" else html_of(scene))


def html_of(scene: Scene) -> str:
    from pyvis.network import Network

    network = Network(height="640px", width="100%", cdn_resources="in_line")
    network.toggle_physics(False)
    network.options.edges.smooth.enabled = False
    # Ids are numbers and there is no heading or menu: pyvis would run markup in any of them.
    for number, mark in enumerate(scene["marks"]):
        network.add_node(number, **_node(mark))
    for line in scene["lines"]:
        colour = colour_of(line["energy"]) if line["role"] == "flow" else "#b8bfcc"
        width = 1 + 3 * line["energy"] * (line["role"] == "flow")
        style = {"color": colour, "dashes": line["role"] == "frontier"}
        if (kind := line["learned"]) and line["role"] != "frontier":
            style = {
                "color": learned_colour(kind),
                "dashes": LEARNED[kind]["dash"] or False,
                "title": LEARNED[kind]["name"],
                "arrows": "to" if kind == "cause" else "",
            }
        network.add_edge(line["source"], line["target"], width=width, **style)
    for number, hull in enumerate(scene["hulls"], len(scene["marks"])):
        _add_hyperedge(network, number, hull, scene["marks"])
    head, body = _REMOTE.sub("", network.generate_html()).split("<body>", 1)
    title = escape(_caption(scene))
    return (
        f"<!DOCTYPE html>\n{head}<body><title>{title}</title>{_STYLE}<h2>{title}</h2>"
        f"<p><small>{escape(' '.join(scene['notes']))}</small></p>"
        f"{body.rpartition('</body>')[0]}{_context(scene['context'])}</body></html>"
    )


def _node(mark: dict[str, Any]) -> dict[str, Any]:
    is_chosen = mark["state"] == "context"
    energy = f", energy {mark['energies'][-1]:.2f}" if mark["energies"] else ""
    return {
        "label": _label(mark, 44, is_numbered=is_chosen),
        # One "href" in a tooltip makes pyvis treat all tooltips as markup.
        "title": f"{mark['label']} ({mark['kind']}{energy})".replace("href", "hr\u200bef"),
        "shape": _VIS_SHAPES.get(mark["shape"], "dot"),
        "color": {"background": fill_of(mark), "border": "#1f2430" if is_chosen else "#98a2b3"},
        "borderWidth": 3 if is_chosen else 1,
        "size": 1.2 * mark["radius"],
        "x": 1.35 * mark["x"],
        "y": 1.1 * mark["y"],
    }


def _add_hyperedge(
    network: Any, number: int, hull: dict[str, Any], marks: list[dict[str, Any]]
) -> None:
    """pyvis has no hulls, so a hyperedge is a label joined to its members."""
    members = [_node(marks[member]) for member in hull["members"]]
    x, y = (sum(member[axis] for member in members) / len(members) for axis in "xy")
    network.add_node(number, label=hull["label"][:40], shape="box", color="#d3eded", x=x, y=y)
    for member in hull["members"]:
        network.add_edge(number, member, color="#7cc4c4", dashes=True)


def _context(context: dict[str, Any] | None) -> str:
    if context is None:
        return ""
    items = []
    for passage in context["passages"]:
        about = escape(about_of(passage))
        label, text = escape(passage["label"]), escape(passage["text"])
        items.append(f"<li><b>{label}</b> <small>{about}</small><p>{text}</p></li>")
    return f"<h3>Context <small>{context['tokens']} tokens</small></h3><ol>{''.join(items)}</ol>"
