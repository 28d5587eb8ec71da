"""Prints what `make lab` installs on Linux with no GPU: all that users need, but for PyTorch.

pip cannot leave out one dependency of a package. This runs before anything is installed.
"""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
extras = (listed for name, listed in project["optional-dependencies"].items() if name != "dev")
for listed in (project["dependencies"], *extras):
    for requirement in listed:
        if not requirement.startswith("sentence-transformers"):
            print(requirement)
