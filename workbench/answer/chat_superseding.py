"""Letting a model say that a statement replaces what was extracted earlier in its conversation."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from workbench.graph.records import SUPERSEDES, synapse_from
from workbench.ingest.extracted_memories import Tally, is_only_from, repeats
from workbench.store.tables import NODES
from workbench.store.workspace import Workspace


def extracted_from(workspace: Workspace, conversation: str) -> list[str]:
    with workspace.read() as reader:
        made = reader.select(NODES, origin="model").values()
    return [node.id for node in made if is_only_from(node, conversation)]


def supersede(
    workspace: Workspace,
    claims: Mapping[str, Sequence[str]],
    tally: Tally,
    restated: Sequence[str],
    conversation: str,
    at: datetime,
) -> list[tuple[str, str]]:
    """`claims` has the ids that each statement replaces. Gives the old and new id of each link.

    Only a memory that this turn added can replace one, so saying it again undoes no `unlink`.
    """
    pairs: dict[str, str] = {}
    with workspace.write() as writer:
        found = (writer.find(NODES, i) for i in tally.added if i not in tally.quarantined)
        added = [node for _, node in filter(None, found)]
        for text, old_ids in claims.items():
            new = next((node for node in added if repeats(text, node.text)), None)
            for old in old_ids:
                # It may have been forgotten or edited while the model wrote.
                held = writer.find(NODES, old)
                if new and held and is_only_from(held[1], conversation) and old not in restated:
                    pairs.setdefault(old, new.id)
        for old, new_id in pairs.items():
            writer.put_synapse(
                synapse_from(new_id, old, kind=SUPERSEDES, directed=True, at=at, origin="model")
            )
    return list(pairs.items())
