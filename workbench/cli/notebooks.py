"""`workbench lab`."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from workbench.errors import InvalidInputError
from workbench.files import shipped

_LARGEST_UPLOAD = 200 * 2**20


def copy_notebooks(folder: Path) -> Path:
    """Copy the notebooks that the folder lacks, and return the quick start."""
    originals = sorted(shipped("notebooks").glob("*.ipynb"))
    for original in originals:
        copy = folder / original.name
        try:
            if not os.path.lexists(copy):
                shutil.copyfile(original, copy)
            elif copy.read_bytes() != original.read_bytes():
                print(f"Kept your {copy.name}. For a fresh one, rename yours.", flush=True)
        except OSError as error:
            raise InvalidInputError(
                f"{copy} cannot be written ({error.strerror}). Run this in a folder of your own."
            ) from None
    return folder / next(path.name for path in originals if path.name.startswith("01-"))


def lab(arguments: argparse.Namespace) -> None:
    from jupyterlab.labapp import LabApp

    first = copy_notebooks(Path.cwd())
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    sys.argv = ["jupyter-lab", first.name, *as_root, *arguments.rest]
    # An upload is one message, and the server drops those over 10 MB.
    LabApp.serverapp_config = {
        **LabApp.serverapp_config,
        "tornado_settings": {"websocket_max_message_size": _LARGEST_UPLOAD},
    }
    LabApp.launch_instance()  # type: ignore[no-untyped-call]
