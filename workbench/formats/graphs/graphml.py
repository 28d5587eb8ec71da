"""Reading and writing GraphML, for igraph, networkx, Gephi and yEd."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from workbench.errors import InvalidInputError
from workbench.files import read_text
from workbench.formats.batch import Batch
from workbench.formats.file import MAX_NESTING, File, check_unpacked, too_deep
from workbench.formats.graphs.builder import HYPEREDGE_MARK, GraphBuilder, take_names
from workbench.graph import ids
from workbench.graph.records import Record
from workbench.index import whole_graph
from workbench.index.index import Index

# The id of a graph that we wrote. Only there does _x0000_ stand for a character.
_OWN_GRAPH = "sce-workbench"
_ESCAPE = re.compile("_x([0-9A-F]{4})_")

_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_TYPES: dict[str, Callable[[str], object]] = {
    "boolean": lambda text: _FLAGS[text.strip().lower()],
    **dict.fromkeys(("int", "integer", "long"), int),
    **dict.fromkeys(("float", "double"), float),
}
_BYTES_PER_ENTRY = 100
_NODE_NAMED_BY = {"node": "id", "edge": "target"}
_GEPHI_NAMES = {"Edge Label": "label", "Edge Id": "id"}


_TEXTS = "name label kind title text source speaker thread at memory_type names origin metadata"
_KEYS = {
    "node": {
        **dict.fromkeys((*_TEXTS.split(), "valid_until"), "string"),
        **dict.fromkeys(("importance", "weight", "salience"), "double"),
        HYPEREDGE_MARK: "boolean",
    },
    "edge": {
        **dict.fromkeys(("kind", "source_id", "origin", "metadata", "at", "valid_until"), "string"),
        **dict.fromkeys(("weight", "learned_weight"), "double"),
        "directed": "boolean",
    },
}
_MARKUP = '&<>"\t\n\r'
# Also what XML cannot hold in any form, and an underscore that would read as an escape's start.
_SPECIAL = re.compile(r'[&<>"\x00-\x1f\ufffe\uffff]|_(?=x[0-9A-F]{4})')
_to_json = json.JSONEncoder(ensure_ascii=False).encode


# An XML file as a tree, with no entities, no fetching and bounded nesting.


def _read_xml(path: Path) -> Element:
    """Tags come without their namespace prefix."""
    try:
        return _parsed(path, read_text(path, is_markup=True).lstrip())
    except expat.ExpatError as error:
        raise InvalidInputError(
            f"{path} is not valid XML ({error}). Export it again from its own program."
        ) from None


def _parsed(path: Path, text: str) -> Element:
    tree, parser, depth = TreeBuilder(), expat.ParserCreate(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_NESTING:
            raise too_deep(path)
        tree.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        _drop_derived_data(tree.end(tag.rpartition(":")[2]))

    def refuse(name: str, *_: object) -> NoReturn:
        raise InvalidInputError(
            f"{path} has the XML entity {name!r}, and entities are not expanded. "
            "Write its text in its place, and remove the DOCTYPE."
        )

    parser.buffer_text = True
    # A default in a DOCTYPE would be copied to every element.
    parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = tree.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    parser.Parse(text, True)
    return tree.close()


def _drop_derived_data(element: Element) -> None:
    """Extracted entities and the edges to them are left out, and are most of an exported file."""
    if (end := _NODE_NAMED_BY.get(element.tag)) and ids.entity_key(element.get(end, "")):
        element[:] = [child for child in element if child.tag != "data"]


# Reading.


def read_graphml(file: File) -> Batch:
    root = _read_xml(file.path)
    if root.tag != "graphml" or root.find("graph") is None:
        raise InvalidInputError(
            f"{file.path} is XML, but has no <graph> inside <graphml>. Export it as GraphML."
        )
    document, builder = _Document(root), GraphBuilder(file)
    check_unpacked(file.path, document.size_of_defaults(root))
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
        self.is_own = any(graph.get("id") == _OWN_GRAPH for graph in root.iterfind("graph"))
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
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if self.is_own else text


def _is_label(element: Element) -> bool:
    return element.tag in ("NodeLabel", "EdgeLabel")


# The whole graph as GraphML that igraph, networkx and Gephi can read.
#
# They refuse or skip <hyperedge> and a mix of directed and undirected edges. So a hyperedge is a
# marked node joined to its members, and direction is an attribute.


def graphml_lines(index: Index) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for tag, keys in _KEYS.items():
        for name, kind in keys.items():
            key = _key(tag, name)
            yield f'<key id="{key}" for="{tag}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield f'<graph id="{_OWN_GRAPH}" edgedefault="undirected">\n'
    for node in whole_graph.all_nodes(index, by_arrival=True):
        yield _element("node", _fields("node", node) | {"name": node.id}, id=node.id)
    hubs = {
        ids.generated("group", edge.id) if index.has(edge.id) else edge.id: edge
        for edge in whole_graph.all_hyperedges(index)
    }
    for hub, edge in hubs.items():
        yield _element("node", _fields("node", edge) | {"name": hub, HYPEREDGE_MARK: True}, id=hub)
    for synapse in whole_graph.all_synapses(index):
        values = _fields("edge", synapse) | {"source_id": synapse.source}
        yield _element("edge", values, id=synapse.id, source=synapse.source, target=synapse.target)
    for hub, edge in hubs.items():
        values = {"kind": "member", "weight": edge.weight}
        for member in edge.members:
            edge_id = ids.generated("member", hub, member)
            yield _element("edge", values, id=edge_id, source=hub, target=member)
    yield "</graph>\n</graphml>\n"


@cache
def _key(tag: str, name: str) -> str:
    """Gephi knows a node's label and an edge's weight by these two ids."""
    return name if (tag, name) in (("node", "label"), ("edge", "weight")) else f"{tag[0]}_{name}"


def _fields(tag: str, record: Record) -> dict[str, Any]:
    return {name: getattr(record, name, None) for name in _KEYS[tag]}


def _element(tag: str, values: dict[str, Any], **attributes: str) -> str:
    opening = [f' {name}="{_escaped(value)}"' for name, value in attributes.items()]
    data = [
        f'<data key="{_key(tag, name)}">{_escaped(value)}</data>'
        for name, value in values.items()
        if value or value == 0
    ]
    return f"<{tag}{''.join(opening)}>{''.join(data)}</{tag}>\n"


def _escaped(value: object) -> str:
    if isinstance(value, str):
        return _SPECIAL.sub(_escape, value)
    if isinstance(value, int | float):
        return str(value).lower()
    return value.isoformat() if isinstance(value, datetime) else _escaped(_to_json(value))


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"&#{code};" if match[0] in _MARKUP else f"_x{code:04X}_"
