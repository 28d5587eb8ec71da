"""The assemble stage: the selected passages as one text with numbered sources."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from workbench import checks
from workbench.graph.records import Node
from workbench.recall.conflicts import opponents
from workbench.recall.run import RunState, Stage
from workbench.recall.validity import end_of, has_ended, start_of, successors
from workbench.text.words import estimate_tokens

_SEPARATOR = "\n\n"


def _assemble(run: RunState) -> None:
    entries, places = list[str](), dict[str, int]()
    for place, node_id in enumerate(run.ids):
        entries.append(_entry(place + 1, run.node(node_id), remarks_on(run, node_id, places)))
        places.setdefault(node_id, place)
    run.context = _SEPARATOR.join(entries)


def context_of(nodes: Iterable[Node]) -> str:
    entries = (_entry(number, node, _day(node.at)) for number, node in enumerate(nodes, 1))
    return _SEPARATOR.join(entries)


def tokens_of(number: int, node: Node, remarks: Sequence[str] | None = None) -> int:
    """What a passage takes of the budget, with its heading."""
    return estimate_tokens(_entry(number, node, remarks or _day(node.at)) + _SEPARATOR)


def remarks_on(run: RunState, node_id: str, before: Mapping[str, int]) -> list[str]:
    """Its date, and what else a reader must know of a passage that follows these, by place."""
    index, node = run.index, run.node(node_id)
    if not (node.valid_until or index.synapses.special.at(node_id)):
        return [*_day(index.times.start_of(node)), *_order(run, node_id, before)]
    remarks, end = _day(start_of(index, node_id)), end_of(index, node_id, run.then)
    if successors(index, node_id, run.then):
        return [*remarks, "superseded"]
    if has_ended(index, node_id, run.then):
        return [*remarks, f"expired {_day(end)[0]}"]
    # Under `as_of`, a fact knows no more of its end than it was told itself.
    end = (None if node.version_of else node.valid_until) if run.request.as_of else end
    against = (other for other in opponents(index, node_id, run.then) if other in before)
    remarks += [f"until {day}" for day in _day(end)]
    remarks += [f"conflicts with [{before[other] + 1}]" for other in against]
    return [*remarks, *_order(run, node_id, before)]


def _order(run: RunState, node_id: str, before: Mapping[str, int]) -> list[str]:
    """Where a passage above it was put first for its time."""
    if (ahead := run.put_ahead.get(node_id)) not in before or ahead is None:
        return []
    own, other = run.index.times.starts(run.slots_of((node_id, ahead)))
    return [f"{'earlier' if own < other else 'later'} than [{before[ahead] + 1}]"]


def _day(time: datetime | None) -> list[str]:
    return [time.date().isoformat()] if time else []


def _entry(number: int, node: Node, remarks: Sequence[str]) -> str:
    origin = ", ".join(filter(None, (node.source, *remarks)))
    header = " ".join(filter(None, (f"[{number}]", node.heading, origin and f"({origin})")))
    return f"{header}\n{node.text}".rstrip()


def _guard(run: RunState) -> None:
    most = run.settings.max_context
    if most is not None and (tokens := estimate_tokens(run.context)) > most:
        run.blocked = (
            f"The context grew to {tokens} tokens, over the limit of {most}. "
            "Lower k, set a budget, or raise max_context."
        )
    elif run.settings.use_firewall:
        _inspect_context(run)
    if run.blocked is not None:
        run.ids, run.context = [], ""


def _inspect_context(run: RunState) -> None:
    guards = run.index.guards
    verdict = guards.firewall.inspect(run.context, "context")
    run.findings += [("context", finding) for finding in verdict.findings]
    run.context = verdict.text
    released = {
        i for i in run.ids if i in guards.screenings and guards.screenings[i].state == "released"
    }
    if verdict.action == "block" and released:
        others = context_of(run.node(node_id) for node_id in run.ids if node_id not in released)
        verdict = guards.firewall.inspect(others, "context")
    if verdict.action == "block":
        run.blocked = f"The firewall stopped the context. {verdict.reason}"


def _checked(run: RunState, answer: object) -> str:
    return checks.text("What an assemble stage returns", answer)


def _adopt(run: RunState, context: str) -> None:
    run.context = context


ASSEMBLE = Stage("assemble", _assemble, lambda run: run.context, _checked, _adopt, _guard)
