"""A formula in MathML as a line of text."""

import re

from workbench.formats.documents.blocks import subscript, superscript
from workbench.formats.documents.html.tree import Element, Text

_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065))
_SIMPLE = re.compile(r"[\w.]+|\([^()]*\)|.")
_SPACED = frozenset("=≠<>≤≥≈≡→⇒∈")
_SCRIPTS = {
    "msup": (superscript,),
    "mover": (superscript,),
    "msub": (subscript,),
    "munder": (subscript,),
    "msubsup": (subscript, superscript),
    "munderover": (subscript, superscript),
}


def formula(element: Element) -> str:
    """Such as "x² = (a+1)/2"."""
    tag = element.tag.rpartition(":")[2]
    if tag.startswith("annotation"):
        return ""
    parts = [
        " ".join(child.text.translate(_INVISIBLE).split())
        if isinstance(child, Text)
        else formula(child)
        for child in element.children
        if isinstance(child, Element) or child.text.strip()
    ]
    if tag in _SCRIPTS and parts:
        scripts = zip(_SCRIPTS[tag], parts[1:], strict=False)
        return _grouped(parts[0]) + "".join(shift(part.replace(" ", "")) for shift, part in scripts)
    if tag == "mfrac":
        is_binomial = element.get("linethickness").rstrip("ptxem") == "0"
        return " choose ".join(parts) if is_binomial else "/".join(map(_grouped, parts))
    if tag == "mroot" and len(parts) == 2:
        return f" {superscript(parts[1])}√{_grouped(parts[0])}"
    if tag == "mfenced":
        opening, closing = (element.attributes.get(*end) for end in (("open", "("), ("close", ")")))
        return f"{opening}{', '.join(parts)}{closing}"
    if tag in ("mtable", "mtr", "mmultiscripts"):
        return {"mtable": "; ", "mtr": ", "}.get(tag, " ").join(filter(None, parts))
    return _row(tag, parts)


def _row(tag: str, parts: list[str]) -> str:
    parts = list(filter(None, parts))
    # 2 and ½ must not become 21/2, nor ½ and x become 1/2x.
    text = "".join(
        f" {part}" if before and part[0].isalnum() and _needs_space(before, part) else part
        for before, part in zip(["", *parts], parts, strict=False)
    )
    if tag == "msqrt":
        return f"√{_grouped(text)}"
    return f" {text} " if tag in ("mtext", "mspace") or (tag == "mo" and text in _SPACED) else text


def _needs_space(before: str, part: str) -> bool:
    is_word = len(before) > 1 and not before[-1].isdigit()
    return before[-1].isalnum() and (part[0].isdigit() or is_word or "/" in before or "√" in before)


def _grouped(text: str) -> str:
    text = text.strip()
    return text if not text or _SIMPLE.fullmatch(text) else f"({text})"
