"""GraphML, as igraph, networkx, Gephi, yEd and this package write it."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element

from workbench.errors import InvalidInputError
from workbench.ingest import limits
from workbench.ingest.batch import Batch
from workbench.ingest.file import File
from workbench.ingest.graphs.builder import HYPEREDGE_MARK, GraphBuilder
from workbench.ingest.graphs.objects import take_names
from workbench.ingest.graphs.xmltree import read_xml

# The id of a graph that we wrote. Only there does _x0000_ stand for a character.
OWN_GRAPH = "sce-workbench"
ESCAPE = re.compile("_x([0-9A-F]{4})_")

_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_TYPES: dict[str, Callable[[str], object]] = {
    "boolean": lambda text: _FLAGS[text.strip().lower()],
    **dict.fromkeys(("int", "integer", "long"), int),
    **dict.fromkeys(("float", "double"), float),
}
_BYTES_PER_ENTRY = 100
_GEPHI_NAMES = {"Edge Label": "label", "Edge Id": "id"}


def read_graphml(file: File) -> Batch:
    root = read_xml(file.path)
    if root.tag != "graphml" or root.find("graph") is None:
        raise InvalidInputError(
            f"{file.path} is XML, but has no <graph> inside <graphml>. Export it as GraphML."
        )
    document, builder = _Document(root), GraphBuilder(file)
    limits.check_unpacked(file.path, document.size_of_defaults(root))
    elements = [element for graph in root.findall("graph") for element in graph.iter("node")]
    keys = [document.reference(element, "id") for element in elements]
    nodes = [document.attributes(element) for element in elements]
    # igraph numbers its vertices, and has what the user calls them in `name`.
    is_numbered = all(key == f"n{number}" for number, key in enumerate(keys))
    names = take_names(nodes, builder) if is_numbered else None
    for key, name, attributes in zip(keys, names or keys, nodes, strict=True):
        if document.is_own and not attributes.get(HYPEREDGE_MARK):
            attributes.pop("label", None)
        builder.node(key, attributes, name=name)
    for graph in root.iter("graph"):
        _add_edges(graph, document, builder)
    for key, element in zip(keys, elements, strict=True):
        if inside := [document.reference(n, "id") for n in element.iterfind("graph/node")]:
            builder.group([key, *inside], {"label": document.attributes(element).get("label", key)})
    return builder.batch()


def _add_edges(graph: Element, document: "_Document", builder: GraphBuilder) -> None:
    for edge in graph.iterfind("edge"):
        a, b = (document.reference(edge, end) for end in ("source", "target"))
        if not a or not b:
            builder.tally.add("Edges left out for want of a source or a target", a or b)
            continue
        for key in (a, b):
            if key not in builder:
                builder.node(key, {})
        directed = _FLAGS.get(edge.get("directed", ""), graph.get("edgedefault") == "directed")
        own_id = {"id": document.reference(edge, "id")} if document.is_own else {}
        builder.edge(a, b, document.attributes(edge) | own_id, directed=directed)
    for group in graph.iterfind("hyperedge"):
        members = (document.reference(end, "node") for end in group.iterfind("endpoint"))
        builder.group(members, {"id": group.get("id")} | document.attributes(group))


class _Document:
    """What a file's <key> elements say about its <data>."""

    def __init__(self, root: Element) -> None:
        self.is_own = any(graph.get("id") == OWN_GRAPH for graph in root.iterfind("graph"))
        self._keys = {(key.get("for", "all"), key.get("id")): key for key in root.iterfind("key")}
        self._defaults: dict[str, dict[str, Any]] = {}
        for (owner, _), key in self._keys.items():
            if (default := key.find("default")) is not None:
                self._defaults.setdefault(owner, {}).update(self._values(key, default))

    def size_of_defaults(self, root: Element) -> int:
        """The bytes that they take once every element has its copy."""
        counts = Counter(element.tag for element in root.iter())
        counts["all"] = counts["node"] + counts["edge"] + counts["hyperedge"]
        return sum(
            counts[owner] * (len(str(values)) + _BYTES_PER_ENTRY * len(values))
            for owner, values in self._defaults.items()
        )

    def reference(self, element: Element, name: str) -> str:
        return self._unescaped(element.get(name, ""))

    def attributes(self, element: Element) -> dict[str, Any]:
        values = self._defaults.get("all", {}) | self._defaults.get(element.tag, {})
        if description := element.findtext("desc"):
            values["description"] = description
        for data in element.iterfind("data"):
            name = data.get("key", "")
            key = self._keys.get((element.tag, name), self._keys.get(("all", name)))
            found = self._values(Element("key", id=name) if key is None else key, data)
            is_drawing = key is not None and key.get("yfiles.type")
            values |= {} if is_drawing and "label" in values else found
        return values

    def _values(self, key: Element, data: Element) -> dict[str, Any]:
        if key.get("yfiles.type") or any(map(_is_label, data.iter())):
            # yEd has a label inside its drawing. A group has a second one, for when it is closed.
            labels = ((label.text or "").strip() for label in filter(_is_label, data.iter()))
            label = next(filter(None, labels), None)
            return {"label": label} if label else {}
        name, text = key.get("attr.name") or key.get("id", ""), "".join(data.itertext())
        value: object = self._unescaped(text)
        with suppress(KeyError, ValueError):
            value = _TYPES[key.get("attr.type", "")](text)
        return {_GEPHI_NAMES.get(name, name): value}

    def _unescaped(self, text: str) -> str:
        return ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if self.is_own else text


def _is_label(element: Element) -> bool:
    return element.tag in ("NodeLabel", "EdgeLabel")
