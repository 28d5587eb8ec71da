"""What the codes of the symbol fonts show. Word stores the code, and not the character."""

_PRIVATE = 0xF000


def _from(first: int, shown: str) -> dict[int, str]:
    return dict(enumerate(shown, first))


_FONTS = {
    "symbol": {
        **_from(0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?"),
        **_from(0x40, "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"),
        **_from(0x60, "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"),
        **_from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵"),
        **_from(0xC0, "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"),
        **_from(0xE0, "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"),
        **_from(0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
    },
    # Of the picture fonts, the signs that say something: ticks, boxes, arrows, numbers, faces.
    "wingdings": {
        **_from(0x20, " ✏✂✁"),
        **_from(0x28, "☎✆✉✉"),
        **_from(0x3E, "✇✍✍✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐"),
        **_from(0x51, "✈☼💧❄"),
        **_from(0x6C, "●❍■□□❑❒⬧⧫◆❖⬥⌧"),
        **_from(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
        **_from(0x9E, "·•▪○○○◉◎○▪☐"),
        **_from(0xAA, "✦★✶✴✹✵"),
        **_from(0xD7, "⮘➢⮙⮛"),
        **_from(0xDF, "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳"),
        **_from(0xFB, "✗✓☒☑"),
    },
    "wingdings 2": {**_from(0x4F, "✗✓☒☑☒☒"), 0x20: " ", 0x2A: "☐", 0x97: "•", 0xA3: "☐"},
    "wingdings 3": {**_from(0x20, " ←→↑↓↖↗↙↘"), **_from(0x70, "▲▼△▽◀▶◁▷")},
    "webdings": {**_from(0x33, "◀▶▲▼"), 0x20: " ", 0x61: "✓", 0x63: "☐", 0x72: "✗"},
}
_FONTS["symbolmt"] = _FONTS["symbol"]

UNKNOWN = "\ufffd"


def shown_in(font: str, text: str) -> str:
    """The text as this font draws it, with `UNKNOWN` for a sign that we do not know."""
    signs = _FONTS.get(font.lower())
    if signs is None and text.isascii():
        return text
    return "".join(_sign(letter, signs) for letter in text)


def _sign(letter: str, signs: dict[int, str] | None) -> str:
    code = ord(letter)
    if _PRIVATE <= code <= _PRIVATE + 0xFF:
        # Where the run's font lacks such a code, Word draws it from Symbol.
        return (signs or _FONTS["symbol"]).get(code - _PRIVATE, UNKNOWN)
    return signs.get(code, UNKNOWN) if signs and code <= 0xFF and not letter.isspace() else letter


def inserted(font: str, code: int) -> str:
    """What Insert > Symbol put in."""
    if font.lower() in _FONTS and 0x20 <= code % _PRIVATE <= 0xFF and code <= 0xFFFF:
        return shown_in(font, chr(code))
    return chr(code) if 0x20 <= code < 0x110000 and chr(code).isprintable() else UNKNOWN
