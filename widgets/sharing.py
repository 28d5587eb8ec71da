"""A scene as one file that opens anywhere, with no network."""

import os
import re
from html import escape
from typing import Any

from workbench.files import path_of, write_text
from workbench.widgets.picture import LEARNED
from workbench.widgets.scene import Scene
from workbench.widgets.svg import about_of, colour_of, fill_of, learned_colour, svg_of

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
    title = escape(scene["title"])
    return (
        f"<!DOCTYPE html>\n{head}<body><title>{title}</title>{_STYLE}<h2>{title}</h2>"
        f"<p><small>{escape(' '.join(scene['notes']))}</small></p>"
        f"{body.rpartition('</body>')[0]}{_context(scene['context'])}</body></html>"
    )


def _node(mark: dict[str, Any]) -> dict[str, Any]:
    is_chosen = mark["state"] == "context"
    energy = f", energy {mark['energies'][-1]:.2f}" if mark["energies"] else ""
    return {
        "label": f"{mark['rank']}. {mark['label'][:40]}" if is_chosen else mark["label"][:40],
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
