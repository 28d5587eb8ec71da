"""What every document is read into: blocks of text, and the few conventions of that text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from workbench.graph.records import Name
from workbench.text.markup import with_address
from workbench.text.prose import can_be_name
from workbench.text.words import key_of

LONGEST_HEADING = 200

# A link or a name, and the offset in its block at which it stands.
Reference = tuple[int, str | Name]

_FILLED_IN = re.compile(
    r"\(?(untitled|unnamed|unknown|unspecified|anonymous|no title|title|none|unbenannt|sans titre"
    r"|(new |word |untitled )?do[ck]ument|(powerpoint )?presentation|slide|book)\)?[ _-]?\d*"
    r"|microsoft (office )?\w+ - .*|[a-z]:\\.*|[\W\d_]*"
    r"|.*\.(docx?|pdf|rtf|odt|txt|tex|dvi|e?ps|indd|qxd|pptx?|xlsx?|html?|tmp)",
    re.IGNORECASE,
)
_ROLES = frozenset(
    """
    about authors changelog changes contributing copying default doc docs draft faq history home
    index intro introduction licence license main news note notes notice overview page readme
    security skill summary todo usage
    """.split()
)

_RAISED = dict(zip("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ", strict=True))
_LOWERED = dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
# These read the same on the line: ordinals, marks, and what is raised already.
_ON_THE_LINE = re.compile(r"st|nd|rd|th|er|re|ème|TM|\[.*\]|[\W⁰¹²³⁴-⁹]*")

_TERM = re.compile(r"(?=.*[^\W\d]).{1,80}")
_MOST_TERMS = 8
_FLAG = re.compile(r"(?<![\w-])--?[^\W_][\w-]*")
_DECLARED = re.compile(r"([\w.:]+)\(")
_AFTER_TERM = re.compile(r" [(\[<=:–—-]|[=:] |[:#¶ ]+$")


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, a list's item or a listing, ending with whatever parts it from the next.

    It lies from `place` to `last`; if it `counts_lines`, its place rises with each line. A block
    with a `level` opens a section under its `heading`. One whose `role` is "entry" opens an entry
    under its `heading`, which lasts until `END_OF_ENTRY` or the next section.
    """

    text: str
    place: int
    last: int = 0
    counts_lines: bool = False
    level: int = 0
    heading: str = ""
    starts_passage: bool = False
    references: Sequence[Reference] = ()
    role: Literal["", "entry", "end", "aside"] = ""

    def as_heading(self, level: int, heading: str) -> "Block":
        """A very long heading is a paragraph in the wrong style, and stays one."""
        if len(heading) > LONGEST_HEADING:
            return self
        return replace(self, level=level, heading=" ".join(heading.split()))

    def as_entry(self, *terms: str) -> "Block":
        """The entry is about these terms, and titled by the longest."""
        plain = [" ".join(term.replace("`", "").split()) for term in terms[:_MOST_TERMS]]
        plain = [term for term in plain if len(term) <= LONGEST_HEADING and key_of(term)]
        about = [Name(term, role="term") for term in plain if _TERM.fullmatch(term)]
        titled = plain[0] if plain and not plain[0].startswith("-") else max(["", *plain], key=len)
        return replace(self.declaring(about), role="entry", heading=titled)

    def as_aside(self) -> "Block":
        """Part of a list of references or of an index, which has every word and says little."""
        return replace(self, role=self.role or "aside")

    def declaring(self, found: Iterable[str | Name]) -> "Block":
        """With these links or names at its start."""
        return replace(self, references=[*((0, each) for each in found), *self.references])


END_OF_ENTRY = Block("", 0, role="end")


def terms_in(head: str) -> list[str]:
    """The names that an entry's head gives, as others would mention them.

    >>> terms_in("shared_buffers (integer)"), terms_in("-f file, --file=file")
    (['shared_buffers'], ['-f', '--file'])
    >>> terms_in("int open(const char *path)")
    ['open']
    """
    head = " ".join(head[:1000].replace("`", "").split())
    if head.startswith("-") and (flags := _FLAG.findall(head)):
        return list(dict.fromkeys(flags))
    if not head.endswith("?") and (declared := _DECLARED.search(head[:LONGEST_HEADING])):
        return [declared[1]]
    term = head if head.endswith("?") else _AFTER_TERM.split(head, maxsplit=1)[0]
    return [term] if term else []


# The only markup that a block's text holds.


def code(text: str) -> str:
    words = " ".join(text.split())
    return f"`{words}`" if words and "`" not in words else words


def fenced(text: str) -> str:
    return "```\n" + text.strip("\n").rstrip() + "\n```\n\n"


def web_link(label: str, address: str) -> str:
    """The address is kept for whoever asks for it, but is neither embedded nor quoted."""
    is_shown = label.strip("`<> /") in (address.strip("/"), address.partition("//")[2].strip("/"))
    return label if is_shown or not label.strip() else with_address(label, address)


def superscript(text: str) -> str:
    """
    >>> "10" + superscript("-6"), "x" + superscript("k+1"), "2" + superscript("nd")
    ('10⁻⁶', 'x^(k+1)', '2nd')
    """
    return text if _ON_THE_LINE.fullmatch(text.strip()) else _shifted(text, _RAISED, "^")


def subscript(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, letters: dict[str, str], sign: str) -> str:
    if not (core := text.strip()):
        return text
    if all(letter in letters for letter in core):
        shifted = "".join(map(letters.__getitem__, core))
    else:
        shifted = sign + (core if len(core) == 1 else f"({core})")
    return text.replace(core, shifted, 1)


def row_of(cells: Iterable[str]) -> str:
    """A table's row as one line, or nothing if it is blank."""
    texts = [" ".join(cell.split()) for cell in cells]
    return f"| {' | '.join(texts)} |\n" if any(texts) else ""


# Telling a document's real name from what a program filled in.


def declared_title(title: str | None) -> str | None:
    """The title in a file's properties, if a person chose it."""
    title = " ".join((title or "").split())
    return None if len(title) > LONGEST_HEADING or _FILLED_IN.fullmatch(title) else title


def is_real_name(stem: str) -> bool:
    """Whether a file's name tells what it is about, and not only its role in a folder."""
    key = key_of(stem)
    is_role = key_of(stem.partition(".")[0]) in _ROLES or key.startswith(("readme ", "untitled"))
    return can_be_name(key) and not is_role and not key.isdigit()
