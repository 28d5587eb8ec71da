"""The firewall, on all text that enters a task: goals, arguments, outputs and errors."""

import json

from workbench.agent.tool import Output
from workbench.engine import index_of
from workbench.errors import InvalidInputError
from workbench.llm.backend import encodable
from workbench.memory import Memory
from workbench.safety.firewall import Firewall
from workbench.text.quotations import strings_in

# Masking reads on past the cut, which might otherwise fall inside a secret and hide it.
MARGIN = 8000


def firewall_of(memory: Memory) -> Firewall:
    with index_of(memory) as index:
        return index.guards.firewall


def masked(firewall: Firewall, text: str, most: int) -> str:
    """Without secrets, and cut to `most` characters with a note that says so."""
    kept = firewall.inspect(encodable(text[: most + MARGIN]), "context").text
    if len(kept) <= most and len(text) <= most + MARGIN:
        return kept
    return f"{kept[:most]}\n[cut at {most:,} characters]"


def screened(firewall: Firewall, output: Output, most: int) -> str:
    """A tool's output is other people's text, so it is held to the rules for passages."""
    for stage in () if output.is_recalled else ("ingest", "context"):
        verdict = firewall.inspect(encodable(output.text[: most + MARGIN]), stage)
        if verdict.action == "block":
            raise InvalidInputError(f"The tool ran, but its output was withheld. {verdict.reason}")
    return masked(firewall, output.text, most)


def secret_rules_in(firewall: Firewall, arguments: dict[str, object]) -> list[str]:
    """As JSON too, since it may take the name to tell that a value is a password."""
    texts = (*strings_in(arguments), json.dumps(arguments, ensure_ascii=False))
    findings = (found for text in texts for found in firewall.inspect(text, "context").findings)
    return sorted({found.rule for found in findings if found.category == "secret"})


def explained(error: BaseException) -> str:
    is_ours = type(error).__module__.startswith("workbench.")
    return str(error) if is_ours else f"{type(error).__name__}: {error}"
