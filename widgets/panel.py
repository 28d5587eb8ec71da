"""What the widgets that hold a view have in common."""

from typing import Any

import ipywidgets

from workbench.widgets.base import close_on_rerun, close_whole
from workbench.widgets.view.view import View


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """A view with other widgets above or below it. Closing it closes those, and not the view."""

    def __init__(self, view: View, children: list[Any]) -> None:
        self.view = view
        super().__init__(children)
        # By this the view's page finds the panel, to guard its buttons and to retire it whole.
        self.add_class("sce-panel")
        close_on_rerun(self)

    def close(self) -> None:
        if self.comm is not None:
            for child in self.children:
                if child is not self.view:
                    close_whole(child)
            self.layout.close()
        super().close()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return {**super()._repr_mimebundle_(**options), **self._still(), "text/plain": repr(self)}

    def _still(self) -> dict[str, str]:
        """What shows besides the text where widgets do not run."""
        return self.view.still()
