"""What the widgets with a page of their own have in common."""

from typing import Any

import anywidget

from workbench.errors import WorkbenchError
from workbench.hiding import hides


@hides("still")
class Widget(anywidget.AnyWidget):
    def still(self) -> dict[str, str]:
        """By media type, what shows where widgets do not run, such as on GitHub."""
        return {}

    def close(self) -> None:
        if self.comm is not None:
            self.layout.close()
        super().close()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return {**data, **self.still(), "text/plain": repr(self)}, metadata


def message_of(error: Exception) -> str:
    """An error as a page shows it, since no cell is running to raise it in."""
    return str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"
