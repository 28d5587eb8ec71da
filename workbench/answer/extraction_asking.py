"""The model extractor's calls during an ingest: here, or on the workers of an executor."""

import copy
from collections.abc import Generator, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.answer.extraction_storing import Tally
from workbench.errors import ModelError
from workbench.ingest.encoding import require_may_send
from workbench.llm.calls import Call, FailedCallError
from workbench.llm.model import LLM, for_one_task, llm_for, require_allowed_on, without_our_keys
from workbench.llm.prompt import Prompt
from workbench.parallel.workers import Workers
from workbench.safety.controls import SWITCHES, halted_because
from workbench.store.tables import NODES
from workbench.store.workspace import Workspace

if TYPE_CHECKING:
    from workbench.answer.extraction import ModelExtractor


def require_allowed(workspace: Workspace, llm: LLM) -> bool:
    """Raises if the model may not be called now. Gives `local_only`."""
    with workspace.read() as reader:
        switches = reader.preference(SWITCHES)
    if (reason := switches.get("halted")) is not None:
        raise ModelError(halted_because(reason))
    llm_for(llm, local_only=bool(switches.get("local_only")))
    return bool(switches.get("local_only"))


class Request(NamedTuple):
    prompt: Prompt
    local_only: bool
    owner: str


class Response(NamedTuple):
    """`calls` are those that the caller's log lacks."""

    data: dict[str, Any] | FailedCallError
    calls: list[Call]


class Asking:
    """A task is one call, so the switches are looked at before each."""

    def __init__(self, extractor: "ModelExtractor", workspace: Workspace, workers: Workers) -> None:
        self._llm, self._workspace, self._workers = extractor.llm, workspace, workers
        self._guard()
        sent = copy.copy(extractor)
        sent.tally = Tally()
        self._job = workers.job(partial(_respond, sent), {"The extractor's model": self._llm})

    def responses(self, prompts: Iterable[Prompt | None]) -> Generator[Response, None, None]:
        requests = (prompt and self._request(prompt) for prompt in prompts)
        return self._job.map(requests, self._guard, self._log, is_costly=True)

    def _request(self, prompt: Prompt) -> Request:
        sent = without_our_keys(self._llm, prompt) if self._workers.copies else prompt
        return Request(sent, self._guard(), self._workspace.identity)

    def _guard(self) -> bool:
        require_may_send(self._workspace, self._workers)
        require_allowed_on(self._llm, self._workers)
        return require_allowed(self._workspace, self._llm)

    def _log(self, response: Response) -> None:
        self._llm.calls.adopt(response.calls)
        with self._workspace.read() as reader:
            gone = [
                i for call in response.calls for i in call.node_ids if not reader.find(NODES, i)
            ]
        if gone:
            self._llm.calls.blank(gone, [self._workspace.identity])


def _respond(shared: "ModelExtractor", request: Request) -> Response:
    extractor = copy.copy(shared)
    extractor.llm, calls = for_one_task(shared.llm)
    try:
        data = extractor.ask(request.prompt, local_only=request.local_only, owner=request.owner)
        return Response(data, list(calls))
    except FailedCallError as error:
        return Response(error, list(calls))
