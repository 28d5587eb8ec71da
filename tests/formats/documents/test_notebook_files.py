import json

import pytest

import workbench as wb

BASE64 = "iVBORw0KGgo9" * 50


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}})


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def markdown(*lines):
    return {"cell_type": "markdown", "source": lines}


def test_cells_are_cited_under_their_headings(cited):
    content = notebook(
        markdown("# Firings\n", "A log."),
        markdown("## Load"),
        code(""),
        code(["# no heading\n", "load()"], {"output_type": "stream", "text": ["\x1b[1m12 rows\n"]}),
        code("1 / 0", {"output_type": "error", "ename": "ZeroDivisionError", "evalue": "no"}),
    )
    assert cited("a.ipynb", content) == [
        ("Firings", "cell 1", "A log."),
        (
            "Firings > Load",
            "cell 4-5",
            "```python\n# no heading\nload()\n```\n\n```output\n12 rows\n```\n\n"
            "```python\n1 / 0\n```\n\n```output\nZeroDivisionError: no\n```",
        ),
    ]


def test_no_base64_and_no_long_output(ingest, memory):
    content = notebook(
        markdown(f"![Plot](data:image/png;base64,{BASE64})"),
        code(f"logo = '{BASE64}'", {"data": {"image/png": BASE64, "text/plain": "<Figure>"}}),
        code("log()", {"text": "a line\n" * 9999}, {"data": {"text/plain": BASE64}}),
    )
    report = ingest("a.ipynb", content)
    text = "".join(memory.get(i).text for i in report.ids)
    assert ("iVBOR" in text, "Figure" in text, len(text) < 1200) == (False, False, True)
    assert report.notes == ["a.ipynb: Outputs cut to 1,000 characters: 1."]


def test_other_json_is_no_notebook(ingest):
    with pytest.raises(wb.InvalidInputError, match="no list of cells"):
        ingest("a.ipynb", '{"worksheets": []}')
