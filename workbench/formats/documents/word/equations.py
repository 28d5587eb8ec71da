"""A Word equation on one line, bracketed so that no number or term runs into the next."""

import re
from collections.abc import Callable

from workbench.formats.documents.blocks import subscript, superscript
from workbench.formats.office import Element, attribute, is_on, name_of, value_of

_ONE_TERM = re.compile(r"\d+([.,]\d+)?|[^\W\d_][\u0300-\u036f\u20d7]?|\([^()]*\)|\[[^][]*\]|\W?")
_ONE_POWER = re.compile(r"(\d+|[^\W\d_])[⁰¹²³⁴-⁹₀-₉]+")
_OF_NUMBERS = re.compile(r"\d+/\d+")
_FUNCTIONS = ("sin", "cos", "tan", "log", "ln", "exp", "min", "max", "mod")
_SIGNS = "=<>≤≥≈≠+-−±,;:. "


class Equations:
    """`read_run` gives a run's text, so that symbols and hidden text are as in any other run."""

    def __init__(self, read_run: Callable[[Element], str]) -> None:
        self._read_run = read_run

    def text(self, holder: Element | None) -> str:
        parts = [
            (name, text)
            for child in (() if holder is None else holder)
            if not (name := name_of(child)).endswith("Pr") and (text := self._part(name, child))
        ]
        line: list[str] = []
        for i, (name, text) in enumerate(parts):
            before = line[-1][-1] if line else " "
            after = parts[i + 1][1][0] if i + 1 < len(parts) else " "
            is_mixed_number = before.isdecimal() and _OF_NUMBERS.fullmatch(text)
            is_factor = after not in _SIGNS or not (is_mixed_number or before in _SIGNS + "([")
            if name == "f" and is_factor:
                text = f"({text})"
            is_plain = name == "r" and (not i or parts[i - 1][0] == "r")
            is_plain = is_plain and not (i and parts[i - 1][1] in _FUNCTIONS)
            is_touching = before.isalnum() and (text[0].isalnum() or name in ("rad", "nary"))
            is_coefficient = before.isdecimal() and name.startswith("sS") and text[0].isalpha()
            line.append(f" {text}" if is_touching and not (is_plain or is_coefficient) else text)
        return "".join(line)

    def _part(self, name: str, element: Element) -> str:
        if name == "r":
            return self._read_run(element)
        settings = element.find(f"{{*}}{name}Pr")
        if name in ("del", "moveFrom") or (name == "phant" and _is_unseen(settings)):
            return ""
        if name in ("d", "eqArr", "m", "mr", "oMathPara"):
            return self._listed(name, element, settings)
        if name in ("f", "rad", "nary", "func", "acc", "bar", "limLow", "limUpp") or name[0] == "s":
            parts = {name_of(c): self.text(c).strip() for c in element if c is not settings}
            return _built(name, parts, settings)
        return self.text(element)

    def _listed(self, name: str, element: Element, settings: Element | None) -> str:
        children = (child for child in element if child is not settings)
        items = [self._part(name_of(child), child).strip() for child in children]
        if name == "d":
            between = value_of(settings, "sepChr", "|").replace(",", ", ").join(items)
            return value_of(settings, "begChr", "(") + between + value_of(settings, "endChr", ")")
        if name == "eqArr":
            items = [item.replace("&", "") for item in items]  # It marks where lines align.
        return (", " if name == "mr" else "; ").join(filter(None, items))


def _is_unseen(settings: Element | None) -> bool:
    show = None if settings is None else settings.find("{*}show")
    return show is not None and not is_on(show)


def _built(name: str, parts: dict[str, str], settings: Element | None) -> str:
    base = parts.get("e", "")
    scripts = subscript(parts.get("sub", "")) + _raised(parts.get("sup", ""))
    match name:
        case "f":
            is_stack = value_of(settings, "type") == "noBar"
            terms = (parts.get("num", ""), parts.get("den", ""))
            grouped = (t if _ONE_POWER.fullmatch(t) else _grouped(t) for t in terms)
            return ("¦" if is_stack else "/").join(grouped) if any(terms) else ""
        case "rad":
            return f"{_raised(parts.get('deg', ''))}√{_grouped(base)}"
        case "nary":
            return f"{value_of(settings, 'chr', '∫')}{scripts} {base}"
        case "func":
            return parts.get("fName", "") + (base if base.startswith("(") else f"({base})")
        case "acc" | "bar":
            mark = None if settings is None else settings.find("{*}chr")
            return _grouped(base) + attribute(mark, "val", "\u0302" if name == "acc" else "\u0305")
        case "limLow":
            return base + subscript(parts.get("lim", ""))
        case "limUpp":
            return base + _raised(parts.get("lim", ""))
        case "sPre":
            return scripts + base
        case "sSub" | "sSup" | "sSubSup":
            is_whole = base.isalpha() or (base.isascii() and base.isalnum())
            return (base if is_whole else _grouped(base)) + scripts
    return "".join(parts.values())


def _raised(text: str) -> str:
    """In an equation "nd" is a product and no ordinal, and only a prime may stay on the line."""
    raised = superscript(text)
    return f"^({text})" if raised == text and text.strip("′″'*°∘†") else raised


def _grouped(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
