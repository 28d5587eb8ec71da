"""The names that a user's extractor finds in passages."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch
from workbench.formats.records import names_from
from workbench.graph.records import Name, Node
from workbench.ingest.embedding import require_may_send
from workbench.ingest.report import Progress
from workbench.parallel.workers import Workers
from workbench.safety.controls import stored_firewall
from workbench.safety.quarantine import screen
from workbench.store.workspace import Workspace

_PASSAGES_PER_TASK = 32


class Naming:
    """The extractor sees a passage as it will be stored, so what is masked becomes no name."""

    def __init__(
        self,
        extractor: Callable[[Node], object],
        workspace: Workspace,
        workers: Workers,
        job: str = "Extracting",
    ) -> None:
        self._workspace, self._workers, self._title = workspace, workers, job
        self._guard = partial(require_may_send, workspace, workers)
        self._job = workers.job(partial(_names_in, extractor), {"The extractor": extractor})

    def add_names(
        self, batches: Sequence[Batch], progress: Progress
    ) -> dict[int, InvalidInputError]:
        """Gives the faults by the number of their batch: in a folder, one costs only its file."""
        parts = self._workers.split([len(batch.nodes) for batch in batches], _PASSAGES_PER_TASK)
        faults: dict[int, InvalidInputError] = {}
        with self._workspace.read() as reader:
            firewall = stored_firewall(reader)
        items = (
            None
            if n in faults
            else [screen(node, firewall).node for node in batches[n].nodes[part]]
            for n, part in parts
        )
        total = sum(len(batch.nodes) for batch in batches)
        with progress(self._title, total, "passage") as advance:
            for (n, part), found in zip(parts, self._job.map(items, self._guard), strict=True):
                nodes = batches[n].nodes
                if isinstance(found, InvalidInputError):
                    faults.setdefault(n, found)
                elif found is not None:
                    nodes[part] = map(_named, nodes[part], found)
                advance(len(nodes[part]))
        return faults


def _names_in(
    extractor: Callable[[Node], object], nodes: list[Node]
) -> list[list[Name]] | InvalidInputError:
    results = (extractor(node) if node.text.strip() else None for node in nodes)
    try:
        return [
            [] if found is None else sorted(names_from("An extractor's result", found))
            for found in results
        ]
    except InvalidInputError as error:
        return error


def _named(node: Node, names: list[Name]) -> Node:
    return replace(node, names=tuple(dict.fromkeys((*node.names, *names))))
