"""A widget's ES modules as one, which is what anywidget loads. No build step is needed.

The modules are joined into one scope, so their top-level names must differ.
"""

import json
import re
from pathlib import Path

_HERE = Path(__file__).parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)


def script(entry: str, **constants: object) -> str:
    """A module after all that it imports. What they import from "python" are the `constants`."""
    modules: dict[Path, str] = {}

    def include(file: Path) -> None:
        if file not in modules:
            source = file.read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                if imported != "python":
                    include((file.parent / imported).resolve())
            modules[file] = _IMPORT.sub("", source)

    include(_HERE / entry)
    given = "".join(f"const {name} = {json.dumps(value)};\n" for name, value in constants.items())
    return "\n".join([given, *modules.values()])


def style(*names: str) -> str:
    return "".join((_HERE / name).read_text(encoding="utf-8") for name in names)
