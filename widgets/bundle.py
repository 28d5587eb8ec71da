"""A widget's ES modules as one, which is what anywidget loads. No build step is needed."""

import json
import re
from pathlib import Path

from workbench.recall.remedy import SLIDERS
from workbench.widgets.layout import HEIGHT, WIDTH
from workbench.widgets.picture import LEARNED, LEARNED_INKS, QUESTION, RAMPS, SHAPES
from workbench.widgets.spring_frames import SPRING_INKS, SPRING_NAMES

_HERE = Path(__file__).parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)
_SHARED = {
    "WORLD": [WIDTH, HEIGHT],
    "QUESTION": QUESTION,
    "RAMPS": RAMPS,
    "SHAPES": SHAPES,
    "SLIDERS": SLIDERS,
    "LEARNED": LEARNED,
    "LEARNED_INKS": LEARNED_INKS,
    "SPRING_INKS": SPRING_INKS,
    "SPRING_NAMES": SPRING_NAMES,
}


def script(entry: str) -> str:
    """A module after all that it imports. shared.js is made here, from Python's values."""
    constants = (f"const {name} = {json.dumps(value)};\n" for name, value in _SHARED.items())
    modules = {"shared.js": "".join(constants)}

    def include(name: str) -> None:
        if name not in modules:
            source = (_HERE / "js" / name).read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                include(imported)
            modules[name] = _IMPORT.sub("", source)

    include(entry)
    return "\n".join(modules.values())


def style(*names: str) -> str:
    return "".join((_HERE / name).read_text(encoding="utf-8") for name in names)
