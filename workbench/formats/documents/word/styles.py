"""What a Word file's styles say of a paragraph or a run, and the numbers that Word gives lists."""

import re
from dataclasses import dataclass, field

from workbench.formats.file import MAX_NESTING
from workbench.formats.office import Element, attribute, is_on, name_of, value_of, whole

TITLE = -1

# Word stores its own styles' names in English; other programs translate them.
_HEADING = re.compile(
    r"(?:heading|überschrift|titre|t[ií]tulo|titolo|kop|rubrik|overskrift|otsikko|nagłówek"
    r"|заголовок|标题|見出し) ?([1-9])"
)
_KINDS = {
    "code": r"(source|inline|html|program)? ?(code|verbatim|preformatted|listing)"
    r" ?(block|char|text|sample|example|listing|snippet)?|html (keyboard|typewriter)|macro",
    "aside": r"(toc|index|contents) ?(\d|heading)|table of (figures|authorities)|bibliography",
    "caption": r"(table )?caption",
    "term": r"(definition|glossary)? ?term|list heading|dt",
    "definition": r"(glossary )?definition|list contents|dd",
}
_FIXED_WIDTH = re.compile(r"courier|consolas|menlo|monaco|lucida console|\bmono\b|\bcode\b", re.I)
_SWITCHES = ("b", "strike", "dstrike", "vanish")

Look = dict[str, str | bool]
"""A run's properties, as far as they change what it says."""


def look_of(properties: Element | None) -> Look:
    look: Look = {}
    for child in () if properties is None else properties:
        if (name := name_of(child)) in _SWITCHES:
            look[name] = is_on(child)
        elif name in ("vertAlign", "position", "rStyle"):
            look[name] = attribute(child)
        elif name == "rFonts" and (font := attribute(child, "ascii") or attribute(child, "hAnsi")):
            look["font"] = font
        elif name == "rFonts" and attribute(child, "asciiTheme"):
            look["font"] = ""
    return look


@dataclass(frozen=True)
class Style:
    """`level` is a heading's, `kind` one of `_KINDS`, and `list_id` and `depth` number it."""

    id: str = ""
    level: int = 0
    kind: str = ""
    list_id: str = ""
    depth: str = ""
    look: Look = field(default_factory=dict)

    def with_own(self, properties: Element | None) -> "Style":
        """With what a paragraph, or a style that is based on this one, sets for itself."""
        if properties is None:
            return self
        numbering, outline = properties.find("{*}numPr"), value_of(properties, "outlineLvl")
        # Outline levels count from 0, and 9 is body text.
        level = (whole(outline) + 1) % 10 if outline and self.level != TITLE else self.level
        list_id = value_of(numbering, "numId", self.list_id)
        depth = value_of(numbering, "ilvl", self.depth)
        return Style(self.id, level, self.kind, list_id, depth, self.look)


class Styles:
    def __init__(self, part: Element) -> None:
        self._given = {attribute(style, "styleId"): style for style in part.iter("{*}style")}
        self._known: dict[str, Style] = {"": Style()}
        defaults = (s for s in self._given.values() if attribute(s, "default") in ("1", "true"))
        usual = next((s for s in defaults if attribute(s, "type") == "paragraph"), None)
        self._usual = attribute(usual, "styleId")
        fonts = (
            part.find(".//{*}rPrDefault/{*}rPr"),
            None if usual is None else usual.find("{*}rPr"),
        )
        self._is_typed = any(_FIXED_WIDTH.search(str(look_of(f).get("font"))) for f in fonts)

    def of_paragraph(self, properties: Element | None) -> Style:
        return self.named(value_of(properties, "pStyle", self._usual)).with_own(properties)

    def of_run(self, run: Element, paragraph: Style) -> Look:
        own: Look = {}
        for properties in run.iterchildren("{*}rPr"):
            own |= look_of(properties)
        if "rStyle" not in own:
            return paragraph.look | own
        style = self.named(str(own["rStyle"]))
        # A switch that both styles set is off again.
        undone = {s: False for s in _SWITCHES if style.look.get(s) and paragraph.look.get(s)}
        return paragraph.look | style.look | undone | own | {"code": style.kind == "code"}

    def named(self, style_id: str, depth: int = 0) -> Style:
        if style_id not in self._known:
            self._known[style_id] = Style()  # Ends a circle of styles based on each other.
            if (given := self._given.get(style_id)) is not None and depth < MAX_NESTING:
                base = self.named(value_of(given, "basedOn"), depth + 1)
                self._known[style_id] = self._derived(style_id, given, base)
        return self._known[style_id]

    def _derived(self, style_id: str, given: Element, base: Style) -> Style:
        name, look = value_of(given, "name").lower(), look_of(given.find("{*}rPr"))
        own = Style(style_id, max(base.level, 0), "", base.list_id, base.depth)
        own = own.with_own(given.find("{*}pPr"))
        kind = next((k for k, names in _KINDS.items() if re.fullmatch(names, name)), base.kind)
        # Plain Text is for pasted mail, and a typescript is in such a font throughout.
        may_be_code = not (kind or self._is_typed or name.startswith("plain text"))
        if may_be_code and _FIXED_WIDTH.search(str(look.get("font"))):
            kind = "code"
        heading = _HEADING.fullmatch(name)
        level = TITLE if name == "title" else int(heading[1]) if heading else own.level
        return Style(style_id, level, kind, own.list_id, own.depth, base.look | look)


# Automatic numbers.

_DEPTHS = 9
_LONGEST_LABEL = 100
_NUMBER = re.compile(r"%([1-9])")
_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
_ALPHABETS = {
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
}
_SERIES = {
    "decimalEnclosedCircle": list("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    "cardinalText": (
        "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen "
        "Sixteen Seventeen Eighteen Nineteen Twenty"
    ).split(),
    "ordinalText": (
        "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth "
        "Thirteenth Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth"
    ).split(),
}
_CHINESE = ("chineseCounting", "japaneseCounting", "taiwaneseCounting")


@dataclass(frozen=True)
class _Level:
    """A level starts again after an item of any depth below `restarts_below`."""

    start: int = 1
    form: str = "bullet"
    label: str = ""
    style: str = ""
    restarts_below: int = _DEPTHS
    is_legal: bool = False


def _levels(holder: Element) -> dict[int, _Level]:
    return {
        whole(attribute(level, "ilvl")): _Level(
            whole(value_of(level, "start")),
            attribute(level.find(".//{*}numFmt"), "val", "decimal"),
            value_of(level, "lvlText")[:_LONGEST_LABEL],
            value_of(level, "pStyle"),
            whole(value_of(level, "lvlRestart"), _DEPTHS),
            is_on(level.find("{*}isLgl")),
        )
        for level in holder.iter("{*}lvl")
        if 0 <= whole(attribute(level, "ilvl")) < _DEPTHS
    }


class Numbering:
    """Word stores no numbers, only how to count. Lists of one definition share their counters."""

    def __init__(self, part: Element, styles: Styles) -> None:
        definitions = {
            attribute(d, "abstractNumId"): d for d in part.iterchildren("{*}abstractNum")
        }
        levels = {key: _levels(definition) for key, definition in definitions.items()}
        links = {key: value_of(given, "numStyleLink") for key, given in definitions.items()}
        lists = {attribute(given, "numId"): given for given in part.iterchildren("{*}num")}
        keys = {list_id: value_of(given, "abstractNumId") for list_id, given in lists.items()}
        counters: dict[str, dict[int, int]] = {}
        self._lists: dict[str, tuple[dict[int, _Level], dict[int, int]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        for list_id, given in lists.items():
            key = keys.get(styles.named(links.get(keys[list_id], "")).list_id, keys[list_id])
            self._lists[list_id] = (
                levels.get(key, {}) | _levels(given),
                counters.setdefault(key, {}),
            )
            for override in given.iterchildren("{*}lvlOverride"):
                if start := value_of(override, "startOverride"):
                    self._restarts[list_id, whole(attribute(override, "ilvl"))] = whole(start)

    def next_label(self, style: Style) -> tuple[str, int]:
        """Count a paragraph, and give its number or "-", and its depth. Empty if it is no item."""
        if style.list_id in ("", "0"):
            return "", 0
        levels, counts = self._lists.get(style.list_id, ({}, {}))
        linked = next((d for d, level in levels.items() if level.style == style.id != ""), 0)
        depth = min(max(whole(style.depth, linked), 0), _DEPTHS - 1)
        level = levels.get(depth, _Level())
        for above in range(depth):
            start = levels.get(above, level).start
            counts.setdefault(above, self._restarts.pop((style.list_id, above), start))
        following = counts.get(depth, level.start - 1) + 1
        counts[depth] = self._restarts.pop((style.list_id, depth), following)
        for below in range(depth + 1, _DEPTHS):
            if depth < levels.get(below, level).restarts_below:
                counts.pop(below, None)

        def number(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            form = levels.get(at, level).form
            is_figure = level.is_legal and form != "decimalZero"
            return _spelled(counts[at], "decimal" if is_figure else form) if at <= depth else ""

        return "-" if level.form == "bullet" else _NUMBER.sub(number, level.label).strip(), depth


def _spelled(number: int, form: str) -> str:
    """In figures, if the form is one that we lack or the number is beyond it."""
    if form in ("none", "bullet"):
        return ""
    if form in _ALPHABETS and 0 < number < 800:
        rounds, place = divmod(number - 1, len(_ALPHABETS[form]))
        return _ALPHABETS[form][place] * (rounds + 1)
    if form.endswith("Roman") and 0 < number < 4000:
        numeral = ""
        for letters, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            numeral += letters * times
        return numeral.lower() if form == "lowerRoman" else numeral
    if 0 < number <= len(_SERIES.get(form, ())):
        return _SERIES[form][number - 1]
    if form.startswith(_CHINESE) and 0 < number < 100:
        tens, ones = divmod(number, 10)
        figures = ["", *"一二三四五六七八九"]
        return figures[tens] * (tens > 1) + "十" * (tens > 0) + figures[ones]
    if form == "ordinal":
        endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
        return f"{number}{endings.get(number % 10, 'th')}"
    return f"{number:02}" if form == "decimalZero" else str(number)
