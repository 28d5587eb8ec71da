"""Recognising objects of libraries that we do not import."""

import sys


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` without importing the module: if it is not loaded, the answer is no."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
