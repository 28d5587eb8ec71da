"""The view's ES modules as one, which is what anywidget loads. No build step is needed."""

import json
import re
from pathlib import Path

from workbench.recall.remedy import SLIDERS
from workbench.widgets.layout import HEIGHT, WIDTH
from workbench.widgets.picture import QUESTION, RAMPS, SHAPES

_HERE = Path(__file__).parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)
_SHARED = {
    "WORLD": [WIDTH, HEIGHT],
    "QUESTION": QUESTION,
    "RAMPS": RAMPS,
    "SHAPES": SHAPES,
    "SLIDERS": SLIDERS,
}


def script() -> str:
    """main.js after all that it imports. shared.js is made here, from Python's values."""
    constants = (f"const {name} = {json.dumps(value)};\n" for name, value in _SHARED.items())
    modules = {"shared.js": "".join(constants)}

    def include(name: str) -> None:
        if name not in modules:
            source = (_HERE / "js" / name).read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                include(imported)
            modules[name] = _IMPORT.sub("", source)

    include("main.js")
    return "\n".join(modules.values())


def style() -> str:
    return (_HERE / "view.css").read_text(encoding="utf-8")
