"""Views."""

from typing import Any

TraceView = Any


def show(x: object) -> Any:
    return x
