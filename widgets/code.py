"""Python source that reproduces the state of a view."""

import os
from collections.abc import Mapping
from typing import Any

from workbench.recall.trace import Trace, snapshot_of
from workbench.settings import Settings


def code_for(
    trace: Trace | None, settings: Settings, base: Settings, state: Mapping[str, Any]
) -> str:
    """`base` is the memory's own settings, and `state` the view's attributes that were changed."""
    changed = {
        name: value for name, value in vars(settings).items() if value != getattr(base, name)
    }
    # A keyword cannot unset the memory's budget.
    arguments = {"settings": settings} if None in changed.values() else changed
    if trace is None:
        lines = ["view = wb.show(memory)"]
        state = {"settings": settings, **state} if changed else state
    else:
        request = snapshot_of(trace).request
        given = {"focus": list(request.focus), "where": request.where and request.where.spec}
        arguments |= {k: v for k, v in {**given, "stages": request.stages}.items() if v}
        call, first = (
            ("spread", list(request.starts)) if trace.query is None else ("recall", trace.query)
        )
        written = [repr(first), *(f"{name}={_source(value)}" for name, value in arguments.items())]
        lines = [f"trace = memory.{call}({', '.join(written)})", "view = wb.show(trace)"]
    lines += [f"view.{name} = {_source(value)}" for name, value in state.items()]
    return "\n".join([*lines, "view"])


def _source(value: object) -> str:
    """A function appears by its name, which must be defined where the code runs."""
    if isinstance(value, Settings):
        defaults = vars(Settings())
        changed = (f"{k}={_source(v)}" for k, v in vars(value).items() if v != defaults[k])
        return f"wb.Settings({', '.join(changed)})"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key!r}: {_source(item)}' for key, item in value.items())}}}"
    if callable(value):
        name = getattr(value, "__name__", "")
        return name if name.isidentifier() else "your_function"
    if isinstance(value, list | set | frozenset):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    return repr(value.isoformat() if hasattr(value, "isoformat") else value)
