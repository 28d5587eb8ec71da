"""Where a forgotten node was cited."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.graph.safety import Message
from workbench.store.rows import MESSAGES

if TYPE_CHECKING:
    from workbench.store.writer import Writer

BLANKED = "(This drew on a passage that has been removed.)"
DREW_ON = """r.drew_on != '[]' AND EXISTS (
    SELECT 1 FROM json_each(r.drew_on) WHERE value IN (SELECT value FROM json_each(?)))"""


def blank(writer: "Writer", node_ids: Collection[str]) -> None:
    """Of nodes or of versions."""
    listed = json.dumps(list(node_ids))
    for message in writer.select(MESSAGES, DREW_ON, listed).values():
        writer.put(MESSAGES, blanked(message))


def blanked(message: Message) -> Message:
    return replace(message, text=BLANKED, drew_on=(), metadata={})
