"""The notebooks form a course, and are stored with outputs for nbval to compare."""

import json
import re

import nbformat
import pytest

from tests.docs.pages import links, name_of
from workbench.files import shipped

INDEX, *LESSONS = sorted(shipped("notebooks").glob("*.ipynb"))
# These print timings, which differ on each run.
UNCOMPARED_CELLS = {"17-speed.ipynb": 2}


def read(path):
    return nbformat.read(path, as_version=4)


def label_of(path):
    return read(path).cells[0].source.splitlines()[0].removeprefix("# ")


def faults(notebook):
    """nbval passes a notebook without outputs, having compared nothing."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if [cell.execution_count for cell in cells] != list(range(1, len(cells) + 1)):
        yield "was not run from top to bottom"
    if sum(bool(cell.outputs) for cell in cells) < len(cells) / 2:
        yield "has few or no outputs"
    if "widgets" in notebook.metadata or "jupyter.widget-view" in json.dumps(notebook):
        yield "stores widget state"


def is_exempt(cell):
    marks = " ".join([cell.source, *cell.metadata.get("tags", [])])
    return bool(re.search("nbval[_-]|pytest_validate|raises-exception", marks, re.IGNORECASE))


@pytest.mark.parametrize("path", LESSONS, ids=name_of)
def test_a_notebook_is_stored_with_its_outputs(path):
    assert list(faults(read(path))) == [], "run `make notebooks`"


def test_a_stripped_notebook_fails():
    notebook = read(LESSONS[0])
    for cell in notebook.cells:
        cell.update(outputs=[], execution_count=None)
    assert len(list(faults(notebook))) == 2


def test_only_timings_are_exempt_from_comparison():
    counts = {path.name: sum(map(is_exempt, read(path).cells)) for path in LESSONS}
    assert {name: count for name, count in counts.items() if count} == UNCOMPARED_CELLS


def test_the_index_lists_every_notebook_in_order():
    assert INDEX.name == "00-index.ipynb"
    listed = re.findall(r"^(\d+)\. \[(.+?)\]\((.+?)\)", read(INDEX).cells[0].source, re.MULTILINE)
    assert [(f"{number}. {title}", file) for number, title, file in listed] == [
        (label_of(path), path.name) for path in LESSONS
    ]


@pytest.mark.parametrize("path", LESSONS, ids=name_of)
def test_a_notebook_opens_with_its_aim_and_leads_on(path):
    number, cells = LESSONS.index(path) + 1, read(path).cells
    assert path.name.startswith(f"{number:02}-")
    assert re.match(rf"# {number}\. .+\n\n\*\*You will learn\*\* ", cells[0].source)
    assert cells[-1].source.endswith(f"[Course index]({INDEX.name})")
    if number < len(LESSONS):
        following = LESSONS[number]
        assert f"Next: [{label_of(following)}]({following.name})" in cells[-1].source


@pytest.mark.parametrize("path", [INDEX, *LESSONS], ids=name_of)
def test_links_survive_the_copy_that_workbench_lab_makes(path):
    copied = {each.name for each in (INDEX, *LESSONS)}
    files = {link.partition("#")[0] for link in links(path) if not link.startswith(("http", "#"))}
    assert files <= copied
