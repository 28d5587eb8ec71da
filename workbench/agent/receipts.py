"""A mark outside the store for each approved step.

An older copy of the store, put back at the same path, has forgotten the approval. The mark has not.
"""

import hashlib
import os
import warnings
from pathlib import Path

from workbench.errors import WorkbenchWarning
from workbench.graph.tasks import TaskRecord
from workbench.store import cache_folder


def leave_receipt(task: TaskRecord) -> None:
    try:
        file = _file_for(task)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    except OSError as error:
        warnings.warn(
            f"The approval is noted only in the store, so a restored backup could repeat it "
            f"({error}). Set WORKBENCH_CACHE to a folder that you may write to.",
            WorkbenchWarning,
            stacklevel=5,
        )


def has_receipt(task: TaskRecord) -> bool:
    return os.path.exists(_file_for(task))  # noqa: PTH110  Path.exists raises if it may not look.


def _file_for(task: TaskRecord) -> Path:
    name = hashlib.sha256(f"{task.id} {task.position}".encode()).hexdigest()[:32]
    return cache_folder() / "approved" / name
