"""How notebooks run under nbval."""

import os
from collections.abc import Generator
from unittest.mock import patch

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None]:
    """A kernel starts without progress bars, since the machine's speed decides if one shows."""
    if item.path.suffix != ".ipynb":
        return (yield)
    with patch.dict(os.environ, TQDM_DISABLE="1"):
        return (yield)
