"""What the widgets with a page of their own have in common."""

import secrets
from typing import Any
from weakref import WeakKeyDictionary

import anywidget
import traitlets

from workbench.errors import WorkbenchError
from workbench.hiding import hides
from workbench.memory import Memory

_IN_RAM: WeakKeyDictionary[Memory, str] = WeakKeyDictionary()


@hides("still")
class Widget(anywidget.AnyWidget):
    _own_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, **state: Any) -> None:
        # The page is given only a part of its model, and finds the whole by this.
        own_id = secrets.token_hex(16)
        super().__init__(model_id=own_id, _own_id=own_id, **state)

    def still(self) -> dict[str, str]:
        """By media type, what shows where widgets do not run, such as on GitHub."""
        return {}

    def close(self) -> None:
        if self.comm is not None:
            self.layout.close()
        super().close()

    def _handle_custom_msg(self, content: Any, buffers: Any) -> None:
        """The page waits to hear how each command went, and does not repeat it meanwhile."""
        error = "Interrupted."
        try:
            super()._handle_custom_msg(content, buffers)
            error = getattr(self, "error", "")
        finally:
            if isinstance(content, dict) and "serial" in content:
                self.send({"answers": content["serial"], "error": error})

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return {**data, **self.still(), "text/plain": repr(self)}, metadata


def place_of(memory: Memory) -> str:
    """Names a memory for the page, which hands unsaved typing to the next widget that shows it."""
    if memory.path:
        return f"{memory.path}:{memory.workspace}"
    return _IN_RAM.setdefault(memory, secrets.token_hex(8))


def message_of(error: Exception) -> str:
    """An error as a page shows it, since no cell is running to raise it in."""
    return str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"
