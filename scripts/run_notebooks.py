"""Run the notebooks that are named, or all, and store their outputs without widget state."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

FOLDER = Path(__file__).parent.parent / "notebooks"
_WIDGET = "application/vnd.jupyter.widget-view+json"


def refresh(path: Path) -> None:
    notebook: Any = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    # Some notebooks keep their reader's work beside them, and read it back.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        NotebookClient(
            notebook,
            resources={"metadata": {"path": folder}},
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
        ).execute()
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            # Without its kernel a stored widget shows an error, where its picture would do.
            output.get("data", {}).pop(_WIDGET, None)
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    for notebook_path in [*map(Path, sys.argv[1:])] or sorted(FOLDER.glob("*.ipynb")):
        refresh(notebook_path)
