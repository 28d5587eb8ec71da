"""Answers, their prompts, and when to abstain."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import polars as pl

from workbench import checks
from workbench.answer import calibration
from workbench.answer.asking import Model, answer_from
from workbench.answer.grounds import Grounds, with_limits
from workbench.answer.prompts import Prompts
from workbench.answer.result import Answer
from workbench.answer.support import JudgeSpec, judge_for
from workbench.errors import InvalidInputError
from workbench.methods.parts import Parts
from workbench.recall.trace import Trace
from workbench.settings import resolve


class AnsweringMethods(Parts):
    if TYPE_CHECKING:

        @property
        def recall(self) -> Callable[..., Trace]: ...

    def ask(
        self,
        question: str,
        k: int | None = None,
        *,
        llm: Model | None = None,
        min_support: float | None = None,
        prompt: str = "answer",
        judge: JudgeSpec = None,
        on_text: Callable[[str], object] | None = None,
        **options: Any,
    ) -> Answer:
        """Answer from what `recall` finds, with checked citations; or abstain.

        Takes the keywords of `recall`. With no `llm`, the answer quotes the best evidence. `prompt`
        is a template, or a name in `prompts`. `on_text` gets the text as it is written. Writes only
        an audit record.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> print(memory.ask("When is the kiln fired?").text)
        Quoted from the sources, with no model:
        “The kiln is fired on Fridays.” [1]
        >>> memory.ask("Who won the regatta?").abstained
        True
        """
        trace = self._recall_within_limits(question, {"k": k, **options})
        return answer_from(
            trace, llm=llm, prompt=prompt, min_support=min_support, judge=judge, on_text=on_text
        )

    @property
    def prompts(self) -> Prompts:
        """The templates for models, as a dict. A change is stored."""
        return Prompts(self._store)

    def calibrate(
        self,
        answerable: Iterable[str],
        unanswerable: Iterable[str],
        *,
        answered: float | None = None,
        judge: JudgeSpec = None,
        store: bool = True,
        **options: Any,
    ) -> calibration.Calibration:
        """Choose the `min_support` that best tells these questions apart, and store it for `ask`.

        `answered` is the least share of the answerable ones to answer. Takes the keywords of
        `recall`, and calls no language model.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> found = memory.calibrate(["When is the kiln fired?"], ["Who won the regatta?"])
        >>> found.answered, found.refused
        (1.0, 1.0)
        """
        share = None if answered is None else checks.number("answered", answered)
        kinds = [_questions("answerable", answerable), _questions("unanswerable", unanswerable)]
        if checks.flag("store", store):
            self._database.require_writable()
        supports: list[list[float]] = [[], []]
        for questions, found in zip(kinds, supports, strict=True):
            for question in questions:
                grounds = Grounds.of(self._recall_within_limits(question, options))
                if grounds.blocked is not None:
                    raise InvalidInputError(f"A question cannot be weighed. {grounds.blocked}")
                judging = judge_for(judge, grounds.trace)
                found.append(judging.weigh(grounds.evidence)[0])
        threshold = calibration.best_threshold(supports[0], supports[1], share)
        if store:
            calibration.store_threshold(self._store, judging.name, threshold)
        table = {
            "question": [*kinds[0], *kinds[1]],
            "answerable": [True] * len(kinds[0]) + [False] * len(kinds[1]),
            "support": [*supports[0], *supports[1]],
        }
        return calibration.Calibration(judging.name, threshold, pl.DataFrame(table))

    def uncalibrate(self) -> None:
        """Go back to the default `min_support`, for every judge.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> default = memory.ask("kiln").min_support
        >>> _ = memory.calibrate(["When is the kiln fired?"], ["Who won the regatta?"])
        >>> memory.uncalibrate()
        >>> memory.ask("kiln").min_support == default
        True
        """
        calibration.drop_thresholds(self._store)

    def _recall_within_limits(self, question: str, options: dict[str, Any]) -> Trace:
        limits = {name: options.get(name) for name in ("budget", "max_energy", "max_context")}
        settings = with_limits(resolve(self.settings, options.get("settings"), limits))
        return self.recall(checks.text("question", question), **options | {"settings": settings})


def _questions(name: str, given: object) -> tuple[str, ...]:
    if not (questions := checks.labels(f"Each question of {name}", given)):
        raise InvalidInputError(f"{name} is empty. Give some questions of each kind.")
    return questions
