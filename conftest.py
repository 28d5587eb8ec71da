"""How notebooks run under nbval."""

import os
import tempfile
from collections.abc import Generator
from typing import Any
from unittest.mock import patch

import pytest
from nbval.kernel import RunningKernel

# What a learner's own runs of the notebooks left there, uploads included.
collect_ignore_glob = ["notebooks/*/*"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None]:
    """A kernel starts without progress bars, since the machine's speed decides if one shows."""
    if item.path.suffix != ".ipynb":
        return (yield)

    def in_an_empty_folder(name: str, **options: Any) -> RunningKernel:
        """Some notebooks keep their reader's work beside them, and read it back."""
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        item.config.add_cleanup(folder.cleanup)
        return RunningKernel(name, **options | {"cwd": folder.name})

    with (
        patch.dict(os.environ, TQDM_DISABLE="1"),
        patch("nbval.plugin.RunningKernel", in_an_empty_folder),
    ):
        return (yield)
