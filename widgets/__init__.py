"""Live views for Jupyter, and their export to files."""

from workbench.widgets.showing import display_of as display_of
from workbench.widgets.springs.view import SpringView
from workbench.widgets.view.view import View

__all__ = ["SpringView", "View"]
