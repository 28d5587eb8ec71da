"""nbval passes a notebook without outputs, having compared nothing. These tests do not."""

import json

import nbformat
import pytest

from workbench.shipped import shipped

NOTEBOOKS = sorted(shipped("notebooks").glob("*.ipynb"))


def faults(notebook):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if [cell.execution_count for cell in cells] != list(range(1, len(cells) + 1)):
        yield "was not run from top to bottom"
    if sum(bool(cell.outputs) for cell in cells) < len(cells) / 2:
        yield "has few or no outputs"
    if any("NBVAL_" in cell.source for cell in cells):
        yield "exempts a cell from comparison"
    if "widgets" in notebook.metadata or "jupyter.widget-view" in json.dumps(notebook):
        yield "stores widget state"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_a_notebook_is_stored_with_its_outputs(path):
    assert list(faults(nbformat.read(path, as_version=4))) == [], "run `make notebooks`"


def test_a_stripped_notebook_fails():
    notebook = nbformat.read(NOTEBOOKS[0], as_version=4)
    for cell in notebook.cells:
        cell.update(outputs=[], execution_count=None)
    assert len(list(faults(notebook))) == 2
