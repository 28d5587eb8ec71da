"""The parts of an index as arrays, and back.

A part lists in `FROZEN` the attributes that make up its state, each with the form that it takes.
"""

from array import array
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workbench.index.shelf import Codec, Shelf, as_json, shelved
from workbench.store.index_file import Arrays
from workbench.store.tables import Table


class Form(NamedTuple):
    """`thaw` also gets the attribute as a new part has it."""

    freeze: Callable[[Any], Arrays]
    thaw: Callable[[Arrays, Any], Any]


def freeze(part: Any) -> Arrays:
    return {
        f"{attribute}/{name}": values
        for attribute, form in part.FROZEN.items()
        for name, values in form.freeze(getattr(part, attribute)).items()
    }


def thaw(arrays: Arrays, part: Any) -> Any:
    """Fill a new part."""
    for attribute, form in part.FROZEN.items():
        setattr(part, attribute, form.thaw(under(attribute, arrays), getattr(part, attribute)))
    return part


def under(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {name[len(start) :]: v for name, v in arrays.items() if name.startswith(start)}


def on_shelf(codec: Codec[Any]) -> Form:
    return Form(lambda mapping: shelved(mapping, codec), lambda arrays, _: Shelf(arrays, codec))


def whole(codec: Codec[Any]) -> Form:
    return Form(
        lambda value: {"": np.frombuffer(codec.encode(value), np.uint8)},
        lambda arrays, _: codec.decode(arrays[""].tobytes()),
    )


def records_of(table: Table[Any]) -> Codec[Any]:
    return as_json(table.condensed, table.expanded)


PLAIN = as_json()
SET = as_json(list, set)
TUPLE_SET = as_json(list, lambda items: set(map(tuple, items)))
COUNTER = as_json(lambda counts: list(counts.items()), lambda items: Counter(dict(items)))

PART = Form(freeze, thaw)
ARRAY = Form(lambda values: {"": values}, lambda arrays, _: arrays[""])
INTS = whole(Codec(bytes, lambda data: array("i", data)))
