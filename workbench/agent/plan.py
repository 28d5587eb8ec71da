"""A goal and the steps that are to reach it; and plans and tasks as text and HTML."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from html import escape

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph.tasks import Step

_UNUSUAL = re.compile(r"[^\t\n -~]")
_UNSEEN = ("Cc", "Cf", "Cs", "Zl", "Zp")
_BRIEF = 44
_ASKING = ("waiting", "expired")
_RULES = {"allow": "runs without asking", "gate": "needs approval"}
# Inline, so that a notebook that is read without its kernel has them too.
_BLOCK = "white-space:pre-wrap;overflow-wrap:anywhere;text-align:left"
_DIFF_STYLES = {
    "+": "background:rgba(46,160,67,.18)",
    "-": "background:rgba(248,81,73,.18)",
    **dict.fromkeys("@\\", "opacity:.7"),
}


# Plans and tasks as text and HTML. All text gets into markup through `_safe`.


def visible(text: str) -> str:
    """With the characters spelled out that could hide or reorder what a person approves."""

    def spelled(found: re.Match[str]) -> str:
        is_unseen = unicodedata.category(found[0]) in _UNSEEN
        return f"⟨U+{ord(found[0]):04X}⟩" if is_unseen else found[0]

    return _UNUSUAL.sub(spelled, text)


def as_text(title: str, steps: Sequence[Step]) -> str:
    lines = [title]
    for number, step in enumerate(steps, 1):
        state = _RULES.get(step.rule, "") if step.status == "planned" else step.status
        lines.append(f"  {number}. {call(step.tool, step.arguments)}{state and f': {state}'}")
        if more := step.error or (step.status in ("planned", "waiting") and step.impact):
            lines.append(f"     {more}")
    return visible("\n".join(lines))


def call(tool: str, arguments: Mapping[str, object]) -> str:
    return f"{tool}({', '.join(f'{name}={_brief(value)}' for name, value in arguments.items())})"


def card(*parts: str) -> str:
    # The last two classes keep MathJax from reading dollar signs as formulas.
    return f'<div class="sce-a-task tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def heading(title: str, status: str) -> str:
    return f'<div class="sce-a-heading"><b>{_safe(title)}</b> {_badge(status, status)}</div>'


def remark(text: str) -> str:
    return f'<div class="sce-a-soft">{_safe(text.strip())}</div>' if text.strip() else ""


def evidence_list(passages: Sequence[tuple[str, str]]) -> str:
    items = "".join(f"<li><b>{_safe(name)}</b> {_safe(text)}</li>" for name, text in passages)
    names = "; ".join(name for name, _ in passages)
    return _folded(f"Evidence: {names}", f"<ul>{items}</ul>") if passages else ""


def step_list(steps: Iterable[Step], start: int = 1, asking: str = "") -> str:
    items = (_step(step, asking if step.status in _ASKING else "") for step in steps)
    return f'<ol start="{start}">{"".join(items)}</ol>'


def decision(ticket_id: str, expires: datetime, *, is_expired: bool, obstacle: str = "") -> str:
    """With an `obstacle`, the step can only be rejected."""
    buttons = (
        f'<button type="button" data-command="{label.lower()}" data-ticket="{_safe(ticket_id)}" '
        f'data-lm-suppress-shortcuts="true">{label}</button>'
        for label in ([] if obstacle else ["Renew" if is_expired else "Approve"]) + ["Reject"]
    )
    at = f'<time datetime="{expires.isoformat(timespec="milliseconds")}">{expires:%H:%M} UTC</time>'
    when = f"It was valid until {at}. Renewing runs nothing."
    when = when if is_expired else f"Approves this step only. Valid until {at}."
    note = f'<div class="sce-a-soft">{_safe(obstacle) or when}</div>'
    return f'<div class="sce-a-decision">{"".join(buttons)}{note}</div>'


def _step(step: Step, asking: str) -> str:
    state = _RULES.get(step.rule, "planned") if step.status == "planned" else step.status
    is_open = step.status in ("planned", *_ASKING)
    # The diff of a file has all of its new text.
    in_diff = ("text",) if step.tool == "write_file" and step.diff else ()
    rows = "".join(
        f"<div>{_folded(name, _value(value))}</div>"
        if name in in_diff
        else f'<div class="sce-a-argument"><i>{_safe(name)}</i> {_value(value)}</div>'
        for name, value in step.arguments.items()
    )
    details = f"{rows}{_diff(step.diff)}"
    about = "Arguments and diff" if step.diff else "Arguments"
    parts = (
        f"<div><code>{_safe(step.tool)}</code> {_badge(state, step.status)}</div>",
        remark(step.impact and f"Not run: {step.impact}")
        if step.status in ("rejected", "skipped")
        else f"<div>{_safe(step.impact)}</div>",
        remark(step.reason and f"The plan's reason: {step.reason}"),
        details if is_open or not details else _folded(about, details),
        _folded("Output", _value(step.output)) if step.output else "",
        f'<div class="sce-a-error">{_safe(step.error)}</div>' if step.error else "",
        asking,
    )
    return f'<li data-status="{_safe(step.status)}">{"".join(parts)}</li>'


def _diff(diff: str) -> str:
    lines = (
        f'<div style="{_DIFF_STYLES.get(line[:1], "")}">{_safe(line)}</div>'
        for line in diff.split("\n")
    )
    style = f"{_BLOCK};font-family:monospace"
    return f'<div class="sce-a-diff" style="{style}">{"".join(lines)}</div>' if diff else ""


def _value(value: object) -> str:
    text = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
    return f'<code class="sce-a-value" style="{_BLOCK}">{_safe(text)}</code>'


def _folded(summary: str, inside: str) -> str:
    return f"<details><summary>{_safe(summary)}</summary>{inside}</details>"


def _badge(label: str, status: str) -> str:
    return f'<small class="sce-a-badge" data-status="{_safe(status)}">{_safe(label)}</small>'


def _brief(value: object) -> str:
    if isinstance(value, str):
        return repr(value if len(value) <= _BRIEF else f"{value[:_BRIEF]}…")
    shown = repr(value)
    return shown if len(shown) <= _BRIEF else f"{shown[:_BRIEF]}…"


def _safe(text: str) -> str:
    return escape(visible(text))


@dataclass(frozen=True, repr=False)
class Plan:
    """Steps that run in order. `agent.plan` checks one, and predicts each step's impact.

    `evidence` has the ids of the memories that it rests on, and `model` names its author.

    >>> Plan("Look up the kiln", [Step("search_memory", {"query": "kiln"})])
    Plan for 'Look up the kiln'
      1. search_memory(query='kiln')
    """

    goal: str
    steps: Sequence[Step]
    _: KW_ONLY
    evidence: Sequence[str] = ()
    model: str | None = None

    def __post_init__(self) -> None:
        checks.label("goal", checks.text("goal", self.goal))
        steps = tuple(self.steps) if isinstance(self.steps, Iterable) else (self.steps,)
        if not all(isinstance(step, Step) for step in steps):
            raise InvalidInputError(
                "steps must be a list of Steps, such as [Step('search_memory', {'query': 'kiln'})]."
            )
        if self.model is not None:
            checks.text("model", self.model)
        vars(self).update(steps=steps, evidence=checks.labels("An id", self.evidence))

    def __repr__(self) -> str:
        return as_text(f"Plan for {self.goal!r}", self.steps)

    def _repr_html_(self) -> str:
        return card(heading(self.goal, "plan"), step_list(self.steps))
