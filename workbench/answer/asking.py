"""From a trace to an answer: guard, weigh the evidence, call the model, check what it says."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from workbench import checks
from workbench.answer.calibration import threshold_for
from workbench.answer.citations import check_citations
from workbench.answer.evidence import Evidence
from workbench.answer.grounds import Grounds, store_of
from workbench.answer.marks import cited_in, without_marks
from workbench.answer.quoting import quote
from workbench.answer.result import Answer
from workbench.answer.sentences import sentences_of
from workbench.answer.streaming import GuardedStream
from workbench.answer.support import JudgeSpec, judge_for
from workbench.errors import InvalidInputError, ModelError
from workbench.llm import templates
from workbench.llm.backend import ModelFunction
from workbench.llm.model import LLM, llm_for
from workbench.llm.prompt import Prompt
from workbench.recall.trace import Trace
from workbench.safety.controls import is_local_only

Model = LLM | str | ModelFunction

_NO_ANSWER = re.compile(rf"(?i)\W*{templates.NO_ANSWER}\W*")
_DECLINES = re.compile(
    rf"(?i)\W{{0,5}}(?:(?:I'm |I am )?sorry,? (?:but )?|unfortunately,? )?(?:{templates.NO_ANSWER}"
    r"|I (?:do not|don['’]t|cannot|can['’]t) (?:know|answer|tell|find)"
    r"|the (?:\w+ )?(?:sources?|context|passages?) (?:do|does)(?: not|n['’]t) "
    r"(?:say|hold|contain|mention|provide|state|specify))"
)


def answer_from(
    trace: Trace,
    *,
    llm: Model | None = None,
    prompt: str = "answer",
    values: Mapping[str, str] | None = None,
    drew_on: Sequence[str] = (),
    min_support: float | None = None,
    judge: JudgeSpec = None,
    on_text: Callable[[str], object] | None = None,
    event: str | None = "ask",
) -> Answer:
    """Answer a trace's question from its context. Writes only an audit record named `event`.

    `values` fills `char`, `user` and `chat.history`, as given, and `drew_on` has the ids behind
    them. With `min_support=0` the model is called even if nothing was found. With `event=None`
    nothing is written.
    """
    if not isinstance(trace, Trace) or trace.query is None:
        raise InvalidInputError("An answer needs a question. Give what recall() returns.")
    checks.listener(on_text)
    store = store_of(trace)
    template = templates.template_for(prompt, templates.Prompts(store))
    model = None if llm is None else llm_for(llm, local_only=is_local_only(store))
    grounds = Grounds.of(trace)
    judging = judge_for(judge, grounds.trace)
    if min_support is None:
        min_support = threshold_for(store, judging)
    least = checks.number("min_support", min_support)
    stream = GuardedStream(on_text, grounds.firewall) if on_text is not None else None
    answer = Answer(text="", trace=grounds.trace, support=0.0, min_support=least)
    answer = replace(answer, findings=tuple(grounds.trace.findings))

    if grounds.blocked is not None:
        answer = _blocked(answer, grounds.blocked)
    else:
        support, best = judging.weigh(grounds.evidence)
        answer = replace(answer, support=support)
        if support < least or not (model or grounds.evidence.passages):
            answer = _abstained(answer, _too_little(grounds.evidence, support, least))
        elif model is None:
            answer = _quoted(answer, grounds, best)
        elif stopped := grounds.stopped():
            answer = _blocked(answer, stopped)
        else:
            request = _prompt(template, grounds, values or {}, event or "ask")
            request = replace(request, node_ids=(*request.node_ids, *drew_on))
            model = llm_for(model, local_only=is_local_only(store), owner=store.identity)
            answer = replace(answer, model=model.name)
            try:
                answer = _written(answer, grounds, model, request, stream)
            except BaseException as error:
                _record(answer, event, "failed" if isinstance(error, ModelError) else "cancelled")
                raise
    _record(answer, event, answer.status)
    if stream:
        stream.finish(answer.text)
    return answer


def _prompt(template: str, grounds: Grounds, values: Mapping[str, str], purpose: str) -> Prompt:
    trace = grounds.trace
    usual = {
        "char": "an assistant.",
        "user": "the user.",
        "dateTime": f"{trace.time:%Y-%m-%d %H:%M %Z}",
    }
    given = {**usual, **values, "context": trace.context, "query": grounds.evidence.question}
    return Prompt(
        templates.fill(template, given), purpose=purpose, temperature=0, node_ids=trace.ids
    )


def _written(
    answer: Answer, grounds: Grounds, model: LLM, request: Prompt, stream: GuardedStream | None
) -> Answer:
    reply = model.complete(request, stream.add if stream else None)
    answer = _screened(replace(answer, text=reply.text.strip(), calls=(reply.call,)), grounds)
    if stopped := grounds.stopped():
        answer = _blocked(answer, stopped)
    if answer.text != reply.text.strip() and not reply.call.is_blanked:
        # A view shows the log too.
        reply.call.reply = answer.text
    if answer.blocked is not None:
        return answer
    text, evidence = answer.text, grounds.evidence
    declined = "The model found no answer in the sources."
    if _NO_ANSWER.fullmatch(without_marks(text)):
        return _abstained(answer, declined)
    if not cited_in(text) and all(map(_DECLINES.match, sentences_of(text))):
        return replace(answer, abstained=True, reason=declined)
    sentences = check_citations(text, evidence.passages, evidence.question, grounds.trace.outcome)
    reason = "The model was stopped before it had finished." if reply.cut_off else None
    return replace(answer, sentences=tuple(sentences), reason=reason)


def _quoted(answer: Answer, grounds: Grounds, best: int) -> Answer:
    screened = _screened(replace(answer, text=quote(grounds.evidence, best, str)[0]), grounds)
    if screened.blocked is not None:
        return screened
    text, sentences = quote(grounds.evidence, best, grounds.masked)
    return replace(screened, text=text, sentences=tuple(sentences))


def _screened(answer: Answer, grounds: Grounds) -> Answer:
    if grounds.firewall is None:
        return answer
    verdict = grounds.firewall.inspect(answer.text, "answer")
    findings = (*answer.findings, *(("answer", finding) for finding in verdict.findings))
    answer = replace(answer, text=verdict.text, findings=findings)
    if verdict.action == "block":
        return _blocked(answer, f"The firewall stopped the answer. {verdict.reason}")
    return answer


def _too_little(evidence: Evidence, support: float, least: float) -> str:
    if not evidence.passages:
        return "Nothing was found."
    return f"The evidence is too weak: support {support:.2f} is under {least:.2f}."


def _abstained(answer: Answer, reason: str) -> Answer:
    return replace(answer, text=f"No answer. {reason}", abstained=True, reason=reason)


def _blocked(answer: Answer, reason: str) -> Answer:
    return replace(_abstained(answer, reason), blocked=reason)


def _record(answer: Answer, event: str | None, outcome: str) -> None:
    """Neither the question, nor a passage, nor the answer."""
    detail: dict[str, Any] = {
        "outcome": outcome,
        "support": round(answer.support, 4),
        "min_support": answer.min_support,
        "model": answer.model,
        "sentences": Counter(sentence.status for sentence in answer.sentences),
        "rules": sorted({f"{stage}: {finding.rule}" for stage, finding in answer.findings}),
        "revision": answer.trace.revision,
        "settings": answer.trace.settings.to_dict(),
    }
    if event is not None:
        store_of(answer.trace).log(event, detail, answer.trace.ids)
