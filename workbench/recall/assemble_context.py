"""The assemble stage: the selected passages as one text with numbered sources."""

from collections.abc import Iterable, Mapping, Sequence

from workbench import checks
from workbench.graph.records import Node
from workbench.index.index import Index
from workbench.recall.conflicts import opponents, successors
from workbench.recall.run import RunState, Stage
from workbench.text.words import estimate_tokens

_SEPARATOR = "\n\n"


def _assemble(run: RunState) -> None:
    entries, places = list[str](), dict[str, int]()
    for place, node_id in enumerate(run.ids):
        entries.append(_entry(place + 1, run.node(node_id), cautions(run.index, node_id, places)))
        places.setdefault(node_id, place)
    run.context = _SEPARATOR.join(entries)


def context_of(nodes: Iterable[Node]) -> str:
    return _SEPARATOR.join(_entry(number, node, ()) for number, node in enumerate(nodes, 1))


def tokens_of(number: int, node: Node, remarks: Sequence[str] = ()) -> int:
    """What a passage takes of the budget, with its heading."""
    return estimate_tokens(_entry(number, node, remarks) + _SEPARATOR)


def cautions(index: Index, node_id: str, before: Mapping[str, int]) -> list[str]:
    """What a reader must know of a passage that follows these, by place, in a context."""
    against = (other for other in opponents(index, node_id) if other in before)
    conflicts = [f"conflicts with [{before[other] + 1}]" for other in against]
    return ["superseded"] if successors(index, node_id) else conflicts


def _entry(number: int, node: Node, remarks: Sequence[str]) -> str:
    date = node.at.date().isoformat() if node.at else None
    origin = ", ".join(filter(None, (node.source, date, *remarks)))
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
