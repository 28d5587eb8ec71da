"""`{{step 2}}` in an argument: the output of an earlier step."""

import re
from collections.abc import Sequence
from typing import Any

from workbench.errors import InvalidInputError
from workbench.graph.tasks import Step
from workbench.text.quotations import strings_in

_REFERENCE = re.compile(r"\{\{\s*step[ _]?([0-9]{1,6})\s*\}\}", re.IGNORECASE)


def referred_to(value: object) -> set[int]:
    return {int(number) for text in strings_in(value) for number in _REFERENCE.findall(text)}


def filled_in(value: Any, steps: Sequence[Step]) -> Any:
    """In one pass, so that an output cannot itself refer to anything."""

    def output(found: re.Match[str]) -> str:
        if (text := steps[int(found[1]) - 1].output) is None:
            raise InvalidInputError(f"The output of step {found[1]} has been erased. Plan again.")
        return text

    if isinstance(value, dict):
        return {name: filled_in(part, steps) for name, part in value.items()}
    if isinstance(value, list):
        return [filled_in(part, steps) for part in value]
    return _REFERENCE.sub(output, value) if isinstance(value, str) else value
