"""Other tools' attributes as our records. One that fits no field joins the metadata."""

import json
import math
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from typing import Any, get_args

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.formats.file import MAX_NESTING
from workbench.formats.graphs.dump import checked
from workbench.formats.records import is_missing, node_from
from workbench.graph import ids
from workbench.graph.records import Hyperedge, Name, Node, Origin, Synapse
from workbench.store.transactions import Packed


def _plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """A JSON value. What JSON cannot hold becomes its text."""
    if isinstance(value, str):
        return _whole_characters(value)
    if is_missing(value):
        return None
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if id(value) in within or len(within) >= MAX_NESTING:
        return "…"
    within = (*within, id(value))
    if isinstance(value, Mapping):
        return {text_of(key): _plain(item, within) for key, item in value.items()}
    if isinstance(value, list | tuple | Set):
        items = [_plain(item, within) for item in value]
        return sorted(items, key=str) if isinstance(value, Set) else items
    if hasattr(value, "tolist") and not isinstance(value, type):
        return _plain(value.tolist(), within)
    return text_of(value)


def text_of(value: object) -> str:
    """The same text in every run: a set's own order changes from one to the next."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # igraph holds every number as a float.
    return _whole_characters(str(_plain(value) if isinstance(value, Set) else value))


def present(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    """The attributes that have a value. Graph files give a missing one as NaN or as ""."""
    values: dict[str, Any] = _plain(attributes)
    return {key: value for key, value in values.items() if value is not None and value != ""}


def number_of(value: object) -> float | None:
    """A finite number, also from its text."""
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return number if math.isfinite(number := float(value)) else None
    return None


def _take_text(attributes: dict[str, Any], *names: str) -> str | None:
    """Remove and return the first of these, in any letter case, that holds a text or a number."""
    for key in _keys_for(attributes, names):
        value = attributes[key]
        if isinstance(value, str | int | float) and text_of(value).strip():
            return text_of(attributes.pop(key))
    return None


def _take_number(
    attributes: dict[str, Any], *names: str, most: float | None = None
) -> float | None:
    """As `_take_text`, for a number. With `most`, only one from 0 to that."""
    for key in _keys_for(attributes, names):
        number = number_of(attributes[key])
        if number is not None and (most is None or 0 <= number <= most):
            del attributes[key]
            return number
    return None


def _take_moment(
    attributes: dict[str, Any], name: str, earliest: datetime | None = None
) -> datetime | None:
    for key in _keys_for(attributes, (name,)):
        with suppress(InvalidInputError):
            moment = checks.moment(name, attributes[key])
            if not earliest or moment >= earliest:
                del attributes[key]
                return moment
    return None


def _keys_for(attributes: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    if not attributes:
        return []
    keys = {key.lower(): key for key in attributes}
    return [name if name in attributes else keys[name] for name in names if name in keys]


def _whole_characters(text: str) -> str:
    """JavaScript cuts strings inside an emoji, which leaves half a surrogate pair."""
    if text.isascii():
        return str(text)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def node_of(
    node_id: str, name: str, attributes: dict[str, Any]
) -> tuple[Node, Packed | None, list[str]]:
    """The node, its own vector, and the attributes that have a field's name but do not fit it."""
    text = _take_text(attributes, "text", "content", "description") or ""
    title = _take_text(attributes, "title", "label", "name")
    kind = _take_text(attributes, "kind", "type") or ("passage" if text else "concept")
    if not title and not text and name.strip() and not ids.is_of_passage(name):
        title = name
    origin, names, metadata = _take_origin(attributes), _take_names(attributes), {}
    for key in [
        key for key in attributes if key.strip().lower() in ("id", "text", "title", "kind")
    ]:
        metadata[key] = attributes.pop(key)
    metadata |= _take_metadata(attributes)
    fields = {"id": node_id, "text": text, "title": title, "kind": kind}
    misfits = []
    try:
        node, vector = node_from(attributes | fields, origin)
    except InvalidInputError:
        misfits = [key for key, value in attributes.items() if not _fits(key, value)]
        times = [_take_moment(dict(attributes), name) for name in ("at", "valid_until")]
        if times[0] and times[1] and times[1] < times[0]:
            misfits += _keys_for(attributes, ("valid_until",))
        metadata = {key: attributes.pop(key) for key in misfits} | metadata
        node, vector = node_from(attributes | fields, origin)
    node = replace(node, metadata=node.metadata | metadata, names=(*node.names, *names))
    return node, vector, misfits


def synapse_of(source: str, target: str, attributes: dict[str, Any], directed: bool) -> Synapse:
    """Without its id, and with its weight as given: both depend on the graph's other edges."""
    if isinstance(attributes.get("directed"), bool):
        directed = attributes.pop("directed")
    # An undirected graph may swap an edge's ends, so ours name the source.
    if attributes.get("source_id") in (source, target) and attributes.pop("source_id") == target:
        source, target = target, source
    weight, at = _take_number(attributes, "weight"), _take_moment(attributes, "at")
    return Synapse(
        id="",
        source=source,
        target=target,
        kind=_take_text(attributes, "kind", "relation", "type", "label") or "association",
        weight=1.0 if weight is None else weight,
        learned_weight=_take_number(attributes, "learned_weight", most=1) or 0.0,
        directed=directed,
        at=at,
        valid_until=_take_moment(attributes, "valid_until", earliest=at),
        origin=_take_origin(attributes),
        metadata=_take_metadata(attributes) | attributes,
    )


def hyperedge_of(members: tuple[str, ...], attributes: dict[str, Any]) -> Hyperedge:
    label = _take_text(attributes, "label", "title", "name") or ""
    weight, salience = (_take_number(attributes, name, most=1) for name in ("weight", "salience"))
    return Hyperedge(
        id=_take_text(attributes, "id") or ids.generated("group", label, members),
        members=members,
        label=label,
        kind=_take_text(attributes, "kind", "type") or "group",
        weight=1.0 if weight is None else weight,
        salience=0.5 if salience is None else salience,
        origin=_take_origin(attributes),
        metadata=_take_metadata(attributes) | attributes,
    )


def _fits(key: str, value: object) -> bool:
    try:
        node_from({key: value, "text": "", "id": "any"}, "document")
    except InvalidInputError:
        return False
    return True


def _take_origin(attributes: dict[str, Any]) -> Origin:
    is_known = attributes.get("origin") in get_args(Origin)
    origin: Origin = attributes.pop("origin") if is_known else "document"
    return origin


def _take_metadata(attributes: dict[str, Any]) -> dict[str, Any]:
    if isinstance(metadata := _unpacked(attributes.get("metadata")), dict):
        del attributes["metadata"]
        return metadata
    return {}


def _take_names(attributes: dict[str, Any]) -> tuple[Name, ...]:
    names: tuple[Name, ...] = ()
    if "names" in attributes:
        with suppress(InvalidInputError):
            names = checked(tuple[Name, ...], "names", _unpacked(attributes["names"]))
            del attributes["names"]
    return names


def _unpacked(value: object) -> object:
    """A graph file holds a list or a dict as JSON text."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return _plain(json.loads(value))
    return value
