"""Closing widgets, such as those of a cell that runs again. Jupyter would keep them for good."""

from collections.abc import Callable
from typing import Any, Protocol

from IPython.core.getipython import get_ipython


class Closable(Protocol):
    def close(self) -> None: ...


_made_by_cell: dict[str, tuple[str, list[Closable]]] = {}


def close_on_rerun(widget: Closable) -> None:
    shell: Any = get_ipython()
    kernel = getattr(shell, "kernel", None)
    request = kernel.get_parent() if kernel else {}
    cell = request.get("metadata", {}).get("cellId")
    if cell is None:
        return
    run = request["header"]["msg_id"]
    earlier_run, widgets = _made_by_cell.get(cell, (run, []))
    while earlier_run != run and widgets:
        widgets.pop().close()
    _made_by_cell[cell] = (run, [*widgets, widget])


def after_each_cell(action: Callable[[], None]) -> Callable[[], None]:
    """Returns what stops it."""
    shell: Any = get_ipython()
    if shell is None:
        return lambda: None

    def listener(_: object) -> None:
        action()

    shell.events.register("post_run_cell", listener)
    return lambda: shell.events.unregister("post_run_cell", listener)


def close_whole(widget: Any) -> None:
    """Closing a widget leaves its children, its layout and its style open."""
    for child in getattr(widget, "children", ()):
        close_whole(child)
    for part in (widget.layout, getattr(widget, "style", widget), widget):
        part.close()
