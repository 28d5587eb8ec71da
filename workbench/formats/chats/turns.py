"""What each chat reader gives, and how that becomes passages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import accumulate
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch, Tally
from workbench.formats.chunking import Section
from workbench.formats.file import File, options_of
from workbench.formats.graphs.attributes import text_of
from workbench.graph import ids
from workbench.graph.records import Node

Json = dict[str, Any]

MEDIA = "Pictures, recordings and other attachments left out"
NOTICES = "Joins, deleted messages and other notices left out"

_LONGEST_NAME = 200
_STYLED = re.compile(
    r"```.{0,9999}?```|`[^`\n]{1,999}+`|https?://\S++"
    r"|(?<![^\s(])(?P<mark>[*_])(?P<words>[^\s*_](?:(?!(?P=mark)).){0,500}+)(?<!\s)(?P=mark)"
    r"(?![^\s.,;:!?)])",
    re.DOTALL,
)


@dataclass(frozen=True, kw_only=True, slots=True)
class Turn:
    """One message. Its `key` is the same in every export that holds it, wherever that is saved.

    Each of its `blocks` ends with whatever parts it from the next, and is not cut if it fits.
    """

    key: object
    blocks: Sequence[str]
    speaker: str
    at: datetime | None
    thread: str
    place: str
    title: str | None = None
    metadata: Json = field(default_factory=dict)


def batch_of(file: File, turns: Iterable[Turn], tally: Tally) -> Batch:
    batch, chunker = Batch(), options_of(file).chunker
    latest: dict[object, str] = {}
    for turn in turns:
        blocks = list(map(text_of, turn.blocks))
        # Turns of equal time are ordered by arrival. With an id that follows from the passage
        # before, those after an edit arrive again, in the file's order.
        run = (turn.thread, turn.at)
        latest[run] = turn_id = ids.generated("turn", turn.key, latest.get(run))
        whole = Node(
            id=turn_id,
            document=turn_id,
            text="".join(blocks).rstrip(),
            title=turn.title,
            speaker=turn.speaker,
            thread=turn.thread,
            at=turn.at,
            source=file.source(text_of(turn.place).replace(":", "")),
            origin="document",
            metadata=dict(turn.metadata),
        )
        if chunker.fits(whole.heading, whole.text, 0, len(whole.text)):
            batch.add(replace(whole, document=None))
            continue
        starts = [0, *accumulate(map(len, blocks[:-1]))]
        for chunk in chunker.chunks(whole, [Section(turn.title, 0, len(whole.text), starts)]):
            latest[run] = ids.generated("turn", latest[run], chunk.text)
            batch.add(replace(chunk, id=latest[run]))
    batch.notes = tally.notes()
    return batch


@contextmanager
def unless_damaged(tally: Tally, what: str, place: str) -> Iterator[None]:
    """Any value in an export may be missing or of another type, which must cost only its part."""
    try:
        yield
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        tally.add(f"Damaged {what} left out", place)


def name_of(*candidates: object) -> str:
    """The first that is a name, on one line."""
    names = (" ".join(text_of(name).split()) for name in candidates if isinstance(name, str))
    return next(filter(None, names), "")[:_LONGEST_NAME]


def moment_of(value: object) -> datetime | None:
    # Some of ChatGPT's times are in milliseconds.
    if isinstance(value, int | float) and 1e11 < value < 1e14:
        value /= 1000
    with suppress(InvalidInputError):
        return checks.moment("A time", value) if value else None
    return None


def paragraphs(*texts: str | None) -> list[str]:
    return [text.strip("\n").rstrip() + "\n\n" for text in texts if text and text.strip()]


def unstyled(text: str) -> str:
    """Less the marks for bold and italics, as messengers write them.

    >>> unstyled("*Never* open `*kiln*` before _six_, or 2*3*4 in __init__")
    'Never open `*kiln*` before six, or 2*3*4 in __init__'
    """
    return _STYLED.sub(lambda found: found["words"] or found[0], text)
