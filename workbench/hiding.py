"""Telling a public class's attributes for users from those that the package shares inside."""

from collections.abc import Callable
from typing import TypeVar

Class = TypeVar("Class", bound=type)


def hides(names: str) -> Callable[[Class], Class]:
    """Keep these attributes out of tab completion, and out of the list of what is public.

    It is for those that other modules use. One that only its own class uses takes an underscore.
    """

    def decorate(cls: Class) -> Class:
        hidden = frozenset(names.split()).union(getattr(cls, "_hidden", ()))

        def shown(self: object) -> list[str]:
            return [name for name in object.__dir__(self) if name not in hidden]

        for name, value in (("_hidden", hidden), ("__dir__", shown)):
            setattr(cls, name, value)
        return cls

    return decorate
