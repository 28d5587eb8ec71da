"""Asking a benchmark's questions, under each method and prompt."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from workbench import checks
from workbench.answer.ask import Answer, answer_from
from workbench.answer.calibration import threshold_for
from workbench.answer.evidence import store_of
from workbench.answer.support import JudgeSpec, judge_for
from workbench.errors import InvalidInputError
from workbench.evaluation import answer_metrics
from workbench.evaluation.bench import Bench, ids_of
from workbench.evaluation.benchmark import Question
from workbench.evaluation.case import Case
from workbench.evaluation.methods import HYBRID, Lookup, Retriever
from workbench.evaluation.questioning import Questioning, Trial
from workbench.ingest.progress import Progress
from workbench.llm.calls import FailedCallError
from workbench.llm.model import LLM, llm_for
from workbench.llm.templates import template_for
from workbench.parallel.workers import Workers
from workbench.recall.trace import Trace
from workbench.settings import Settings

_RESULTS: dict[str, Any] = {
    **dict.fromkeys(("question", "type", "method", "prompt"), pl.String),
    "answerable": pl.Boolean,
    **dict.fromkeys(("support", "min_support"), pl.Float64),
    **dict.fromkeys(("status", "text"), pl.String),
    **dict.fromkeys(answer_metrics.NAMES, pl.Float64),
    **dict.fromkeys(("citations", "citations_supported", "citations_gold"), pl.Int64),
    **dict.fromkeys(("sentences", "sentences_supported"), pl.Int64),
}


class _Answered(NamedTuple):
    row: tuple[Any, ...]
    has_reply: bool
    failure: FailedCallError | None


@dataclass(frozen=True)
class Answering:
    """The keywords of `compare` that are about answers."""

    llm: LLM | None
    prompts: Mapping[str, str]
    unanswerable: tuple[str, ...]
    judge: JudgeSpec
    min_support: float | None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Answering | None":
        """Removes them from `options`. `None` if none was there."""
        names = ("llm", "prompts", "unanswerable", "judge", "min_support")
        if options.keys().isdisjoint(names):
            return None
        llm, prompts, others, judge, least = (options.pop(name, None) for name in names)
        if prompts is not None and not (isinstance(prompts, Mapping) and prompts and llm):
            raise InvalidInputError(
                "prompts must be a dict from a name to a template, and needs llm= to read them."
            )
        return cls(
            None if llm is None else llm_for(llm),
            {checks.label("A prompt's name", n): t for n, t in (prompts or {}).items()}
            or {"answer" if llm else "quoted": "answer"},
            () if others is None else checks.labels("Each question of unanswerable", others),
            judge,
            None if least is None else checks.number("min_support", least),
        )

    def run(
        self,
        bench: Bench,
        methods: Mapping[str, Retriever],
        settings: Settings,
        progress: Progress,
        workers: Workers,
    ) -> pl.DataFrame:
        """A row per question, method and prompt. For the curve, none is refused yet."""
        cases, rows = self._cases(bench), list[tuple[Any, ...]]()
        for template in self.prompts.values():
            template_for(template, cases[0].memory.prompts)
        parts = {"A rule of the settings": settings, "judge": self.judge}
        asked = Questioning(
            partial(self._answers, settings), parts, cases, methods, workers, self.llm
        )
        has_replied = False
        with progress("Answering", len(cases) * len(methods), "question") as advance:
            for answers in asked:
                for answered in answers:
                    # A model that never worked is an error. One bad reply must not lose a long run.
                    if answered.failure and not has_replied:
                        raise answered.failure
                    has_replied |= answered.has_reply
                    rows.append(answered.row)
                advance(1)
        return pl.DataFrame(rows, schema=_RESULTS, orient="row")

    def _answers(self, settings: Settings, trial: Trial) -> list[_Answered]:
        case, question = trial.case, trial.case.question
        lookup = Lookup(question.text, settings.k, case.memory, settings)
        trace = _trace(trial.retriever, trial.method, lookup)
        quoted = answer_from(trace, min_support=0, judge=self.judge, event=None)
        about = (bool(question.answers), quoted.support, self._threshold(trace))
        answers = []
        for name, template in self.prompts.items():
            answer, failure = _answer(quoted, trial.llm, template)
            keys = (question.id, question.type, trial.method, name)
            row = (*keys, *about, "failed" if failure else answer.status, *_scored(answer, case))
            answers.append(_Answered(row, bool(answer.calls), failure))
        return answers

    def _cases(self, bench: Bench) -> list[Case]:
        """Unanswerable questions go to the first memory."""
        cases = [case for case in bench.cases.values() if case.question.answers]
        if not cases:
            raise InvalidInputError(
                f"No question of {bench.benchmark.name} has a gold answer. Add the column `answer`."
            )
        others = (
            Question(f"unanswerable-{n}", text, ()) for n, text in enumerate(self.unanswerable, 1)
        )
        return [*cases, *(Case(question, cases[0].memory, ()) for question in others)]

    def _threshold(self, trace: Trace) -> float:
        if self.min_support is not None:
            return self.min_support
        return threshold_for(store_of(trace), judge_for(self.judge, trace))


def _answer(
    quoted: Answer, llm: LLM | None, template: str
) -> tuple[Answer, FailedCallError | None]:
    """The evidence has been weighed already, for `quoted`."""
    if llm is None or not quoted.trace.ids:
        return quoted, None
    try:
        answer = answer_from(
            quoted.trace,
            llm=llm,
            prompt=template,
            min_support=0,
            judge=lambda _: quoted.support,
            event="compare",
        )
    except FailedCallError as failure:
        return replace(quoted, text="", sentences=()), failure
    return answer, None


def left_out(bench: Bench) -> list[str]:
    """A warning, if some questions cannot be scored."""
    count = sum(not case.question.answers for case in bench.cases.values())
    return [f"Questions that have no gold answer, and are left out: {count}."] * bool(count)


def _trace(retriever: Retriever, method: str, lookup: Lookup) -> Trace:
    found = retriever(lookup)
    if isinstance(found, Trace):
        return found
    seeds = {node_id: 1 / rank for rank, node_id in enumerate(ids_of(found, method)[: lookup.k], 1)}
    return lookup.memory.recall(
        lookup.query,
        lookup.k,
        settings=HYBRID,
        budget=lookup.settings.budget,
        stages={"seed": lambda _: seeds},
    )


def _scored(answer: Answer, case: Case) -> tuple[Any, ...]:
    said = " ".join(sentence.text for sentence in answer.sentences)
    gold, citations = frozenset().union(*case.gold), answer.citations
    return (
        answer.text,
        *answer_metrics.scores(said, case.question.answers),
        len(citations),
        sum(citation.supported for citation in citations),
        sum(citation.id in gold for citation in citations),
        len(answer.sentences),
        sum(sentence.supported for sentence in answer.sentences),
    )
