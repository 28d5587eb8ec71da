"""Where a deleted node was screened or cited."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.store.rows import MESSAGES, SCREENINGS
from workbench.store.task_erasure import erase_tasks

if TYPE_CHECKING:
    from workbench.store.writer import Writer

BLANKED = "(This drew on a passage that has been removed.)"
_DREW_ON = """r.drew_on != '[]' AND EXISTS (
    SELECT 1 FROM json_each(r.drew_on) WHERE value IN (SELECT value FROM json_each(?)))"""


def blank(writer: "Writer", node_ids: Collection[str]) -> None:
    if not node_ids:
        return
    for node_id in node_ids:
        if writer.find(SCREENINGS, node_id):
            writer.delete(SCREENINGS, node_id)
    listed = json.dumps(list(node_ids))
    for message in writer.select(MESSAGES, _DREW_ON, listed).values():
        writer.put(MESSAGES, replace(message, text=BLANKED, drew_on=(), metadata={}))
    erase_tasks(writer, node_ids)
