"""Each question under each method: here, or on the workers of an executor."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from workbench.engine import engine_of
from workbench.errors import ExecutorError, ModelError
from workbench.evaluation.benchmark import Question
from workbench.evaluation.case import Case
from workbench.evaluation.methods import Retriever, is_built_in
from workbench.evaluation.replica import Logged, Replica
from workbench.ingest.encoding import require_may_send
from workbench.llm.calls import Call
from workbench.llm.model import LLM, for_one_task, require_allowed_on
from workbench.memory import Memory
from workbench.parallel.workers import Workers
from workbench.safety.controls import halted_because

_QUESTIONS_PER_TASK = 32

Result = TypeVar("Result")


class Trial(NamedTuple):
    case: Case
    method: str
    retriever: Retriever
    llm: LLM | None


class _Done(NamedTuple):
    """With what a worker logged: the audit entries by the number of their memory."""

    results: list[Any]
    calls: list[Call]
    logged: dict[int, list[Logged]]


@dataclass(frozen=True)
class _Examiner:
    """All that a worker needs. A case names its memory by number."""

    task: Callable[[Trial], object]
    methods: list[tuple[str, Retriever]]
    cases: list[tuple[Question, int, tuple[frozenset[str], ...]]]
    memories: Sequence[Memory | Replica]
    llm: LLM | None

    def __call__(self, part: tuple[int, slice]) -> _Done:
        llm, calls = for_one_task(self.llm) if self.llm else (None, ())
        results, replicas = [], dict[int, Replica]()
        for question, number, gold in self.cases[part[1]]:
            memory = self.memories[number]
            if isinstance(memory, Replica):
                replicas[number], memory = memory, memory.memory
            case = Case(question, memory, gold)
            results.append(self.task(Trial(case, *self.methods[part[0]], llm)))
        return _Done(results, list(calls), {n: copy.take_log() for n, copy in replicas.items()})


class Questioning(Generic[Result]):
    """`task` scores one trial. `parts` names what it holds of the user's."""

    def __init__(
        self,
        task: Callable[[Trial], Result],
        parts: Mapping[str, object],
        cases: Sequence[Case],
        methods: Mapping[str, Retriever],
        workers: Workers,
        llm: LLM | None = None,
    ) -> None:
        self._workers, self._llm = workers, llm
        self._lengths = [len(cases)] * len(methods)
        self._memories = list(dict.fromkeys(case.memory for case in cases))
        self._revisions = [memory.revision for memory in self._memories]
        self._guard()
        held: Sequence[Memory | Replica] = self._memories
        named = {**parts, **{_title(n, r): r for n, r in methods.items()}, "llm": llm}
        if workers.copies:
            encodes = not all(map(is_built_in, methods.values()))
            held = replicas = [
                Replica(m, (c.question.text for c in cases if c.memory is m), encodes=encodes)
                for m in self._memories
            ]
            named["The embedder"] = [replica.embedder for replica in replicas]
            named["A rule of the settings"] = [memory.settings for memory in self._memories]
        numbers = {memory: number for number, memory in enumerate(self._memories)}
        posed = [(case.question, numbers[case.memory], case.gold) for case in cases]
        self._job = workers.job(_Examiner(task, list(methods.items()), posed, held, llm), named)

    def __iter__(self) -> Iterator[Result]:
        """Method by method, and within one in the order of the cases."""
        calls_a_model = self._llm is not None
        parts = self._workers.split(self._lengths, 1 if calls_a_model else _QUESTIONS_PER_TASK)
        for done in self._job.map(parts, self._guard, self._log, is_costly=calls_a_model):
            yield from done.results

    def _guard(self) -> None:
        """A copy knows nothing of a later halt, quarantine or `forget`."""
        if self._llm:
            require_allowed_on(self._llm, self._workers)
        for memory in self._memories:
            require_may_send(engine_of(memory).store, self._workers)
        for memory in self._changed():
            if memory.halted:
                raise ModelError(halted_because())
            raise ExecutorError(
                "The memory changed while workers held a copy of it, so the run was stopped. Run "
                "it again, or give corpus=memory.fork()."
            )

    def _changed(self) -> list[Memory]:
        pairs = zip(self._memories, self._revisions, strict=True) if self._workers.copies else ()
        return [memory for memory, revision in pairs if memory.revision != revision]

    def _log(self, done: _Done) -> None:
        if self._llm:
            self._llm.calls.adopt(done.calls)
        # They may quote a passage that was forgotten while they were under way.
        for call in done.calls if done.calls and self._changed() else ():
            call.blank()
        for number, entries in done.logged.items():
            for entry in entries:
                self._memories[number]._store.log(*entry)


def _title(method: str, retriever: Retriever) -> str:
    if is_built_in(retriever):
        return f"The rule of {method!r}"
    return f"The retriever {method!r}"
