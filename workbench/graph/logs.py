"""What the firewall decided, what the user set, and what was said and done."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from workbench.graph.records import Record

State = Literal["flagged", "quarantined", "released"]
BLANKED = "(This drew on a passage that has been removed.)"


@dataclass(frozen=True, kw_only=True, slots=True)
class Preference(Record):
    """Something that the user set for a workspace: its name is the id, its value the metadata."""

    kind: str = "preference"


@dataclass(frozen=True, kw_only=True, slots=True)
class Screening(Record):
    """Why a node is flagged or quarantined. It has the node's id.

    A release holds for the text with this `digest` only. A user's quarantine holds for any.
    """

    kind: str = "screening"
    state: State
    rules: tuple[str, ...] = ()
    digest: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Message(Record):
    """One side of a chat turn. It is blanked when a node or version that it `drew_on` is erased."""

    kind: str = "message"
    conversation: str
    role: Literal["user", "assistant"]
    text: str
    at: datetime
    drew_on: tuple[str, ...] = ()


def blanked(message: Message) -> Message:
    return replace(message, text=BLANKED, drew_on=(), metadata={})


@dataclass(frozen=True, kw_only=True, slots=True)
class AuditEntry(Record):
    """`kind` is the event and `metadata` its detail. The id is the hash of the whole entry.

    `passages` has two salted hashes for each: of its id, and of its title and text.
    """

    at: datetime
    previous: str
    passages: tuple[tuple[str, str], ...] = ()
