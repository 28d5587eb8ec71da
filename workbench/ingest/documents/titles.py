"""Telling a document's real name from what a program filled in."""

import re

from workbench.ingest.documents.blocks import LONGEST_HEADING
from workbench.text.names import can_be_name
from workbench.text.words import key_of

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


def declared_title(title: str | None) -> str | None:
    """The title in a file's properties, if a person chose it."""
    title = " ".join((title or "").split())
    return None if len(title) > LONGEST_HEADING or _FILLED_IN.fullmatch(title) else title


def is_real_name(stem: str) -> bool:
    """Whether a file's name tells what it is about, and not only its role in a folder."""
    key = key_of(stem)
    is_role = key_of(stem.partition(".")[0]) in _ROLES or key.startswith(("readme ", "untitled"))
    return can_be_name(key) and not is_role and not key.isdigit()
