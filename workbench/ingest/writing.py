"""Writing a batch: all of it, or none."""

from collections import Counter
from dataclasses import replace

from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.graph.records import Node
from workbench.ingest.batch import Batch, IngestReport
from workbench.ingest.embedding import Embedding
from workbench.ingest.progress import Progress
from workbench.store.rows import NODES
from workbench.store.workspace import Workspace
from workbench.store.writer import Writer


def write_batch(
    workspace: Workspace, embedding: Embedding, batch: Batch, progress: Progress
) -> IngestReport:
    workspace.database.require_writable()
    nodes = _distinct(batch.nodes)
    embedder_name, embedded = embedding.embed(nodes.values(), progress)
    outcomes: Counter[str] = Counter()
    with progress("Writing", len(nodes), "passage") as advance, workspace.write() as writer:
        embedding.check_write(writer, embedder_name, embedded)
        held = {i for document in batch.documents for i in writer.ids_in_document(document)}
        stale = held - nodes.keys()
        writer.delete_nodes(sorted(stale))
        for node in nodes.values():
            outcomes[writer.put_node(_as_first_cited(writer, node), embedded.get(node.id))] += 1
            advance(1)
        for synapse in batch.synapses:
            writer.put_synapse(synapse)
    return IngestReport(
        ids=tuple(nodes),
        added=outcomes["added"],
        updated=outcomes["updated"],
        unchanged=outcomes["unchanged"],
        removed=len(stale),
        skipped=batch.skipped,
    )


def _distinct(nodes: list[Node]) -> dict[str, Node]:
    """Nodes by id. Two that share an id and differ would lose one, so they are an error."""
    by_id: dict[str, Node] = {}
    for node in nodes:
        if ids.entity_key(node.id) is not None:
            raise InvalidInputError(f"{node.id!r} is an extracted entity's id. Choose another id.")
        if node.id.startswith(ids.PREFIX) and not ids.is_of_passage(node.id):
            raise InvalidInputError(
                f"Ids that start with {ids.PREFIX!r} are reserved. Change {node.id!r}."
            )
        first = by_id.setdefault(node.id, node)
        if first is not node and replace(first, source=node.source, file=node.file) != node:
            places = f" ({first.source} and {node.source})" if node.source else ""
            raise InvalidInputError(
                f"The id {node.id!r} is given twice with different content{places}. "
                "Give each record an id of its own."
            )
    return by_id


def _as_first_cited(writer: Writer, node: Node) -> Node:
    """Keep the stored source where the same file is read again by another spelling of its path."""
    found = writer.find(NODES, node.id) if node.file else None
    if found and found[1].file == node.file and found[1].source and node.source:
        path, position = found[1].source.rpartition(":")[0], node.source.rpartition(":")[2]
        return replace(node, source=f"{path}:{position}")
    return node
