"""An embedder's batches on an executor. They are the same batches as without one."""

from collections import OrderedDict
from collections.abc import Generator, Iterator

from workbench.encoders.embedder import Embedder, Texts
from workbench.errors import ModelError
from workbench.parallel.workers import Job, Workers
from workbench.safety.controls import SWITCHES
from workbench.store.workspace import Workspace


def require_may_send(workspace: Workspace, workers: Workers) -> None:
    """Under `local_only` no text leaves the machine, be it for an embedder or for a retriever."""
    if workers.is_on_this_machine:
        return
    with workspace.read() as reader:
        if reader.preference(SWITCHES).get("local_only"):
            raise ModelError(
                "local_only is set, and this executor's workers may be on other machines. Use "
                "threads, processes or a local Dask cluster, or turn local_only off."
            )


class Encoding:
    """One write has too few batches for many workers, so those of later writes can start early."""

    def __init__(self, workspace: Workspace, workers: Workers) -> None:
        self._workspace, self._workers = workspace, workers
        self._expected: OrderedDict[Texts, None] = OrderedDict()
        self._arriving: Generator[list[bytes], None, None] | None = None
        self._name: str | None = None

    def expect(self, embedder: Embedder, batches: list[Texts]) -> None:
        """Only a forecast: a batch that turns out otherwise is encoded as it then is."""
        if self._arriving:
            self._arriving.close()
        self._name, self._expected = embedder.name, OrderedDict.fromkeys(batches)
        self._arriving = self._encoded(embedder, list(self._expected))

    def __call__(self, embedder: Embedder, batches: list[Texts]) -> Iterator[list[bytes]]:
        if embedder.name != self._name or not all(batch in self._expected for batch in batches):
            yield from self._encoded(embedder, batches)
            return
        assert self._arriving
        for batch in batches:
            while self._expected.popitem(last=False)[0] != batch:
                next(self._arriving)
            yield next(self._arriving)

    def _encoded(
        self, embedder: Embedder, batches: list[Texts]
    ) -> Generator[list[bytes], None, None]:
        yield from self._job(embedder).map(batches, self._guard)

    def _job(self, embedder: Embedder) -> Job[Texts, list[bytes]]:
        workers, what = self._workers, f"The embedder {embedder.name!r}"
        if what not in workers.jobs:
            sent = embedder.for_workers() if workers.copies else embedder
            workers.jobs[what] = workers.job(sent.encode_batch, {what: sent})
        return workers.jobs[what]

    def _guard(self) -> None:
        require_may_send(self._workspace, self._workers)
