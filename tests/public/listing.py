"""The public surface as text. `python -m tests.public.listing` writes it to listing.txt."""

import argparse
import ast
import inspect
import sys
from pathlib import Path

from tests.public.surface import entries, is_built_by_users
from workbench.cli.arguments import parser_of_commands

FILE = Path(__file__).with_name("listing.txt")
HEADER = """\
# All that is public, which later releases keep working. Any other name may change.
# A name without "wb." is of an object that you are given, and do not import.
# `python -m tests.public.listing` writes this file.
"""


def current():
    """By name: what follows it on its line."""
    return {entry.name: _described(entry) for entry in entries()} | _command_line()


def _lines():
    lines = FILE.read_text(encoding="utf-8").splitlines()
    return [line.partition(": ") for line in lines if line and not line.startswith("#")]


def committed():
    return {name: description for name, _, description in _lines()}


def breaks(before, now):
    """A sentence for each way in which a program that relies on `before` could now fail."""
    return [
        f"{name}: {fault}"
        for name, old in before.items()
        for fault in (_faults(old, now[name]) if name in now else ["it is gone"])
    ]


def _described(entry):
    if entry.kind == "class":
        kinds = entry.value.__mro__[1:-2] if issubclass(entry.value, Exception) else ()
        if kinds:
            return f"kind of {', '.join(kind.__name__ for kind in kinds)}"
        return _signature(entry.value.__init__) if is_built_by_users(entry) else "class"
    if entry.kind in ("function", "method"):
        return _signature(entry.value)
    return "attribute"


def _signature(function):
    """Without types, and with only those defaults that can be written down."""
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        default = parameter.default
        is_plain = isinstance(default, str | int | float | tuple | None)
        shown = default if is_plain or default is parameter.empty else ...
        if parameter.name != "self":
            parameters.append(parameter.replace(annotation=parameter.empty, default=shown))
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def _command_line(parser=None, prefix="workbench"):
    parser = parser or parser_of_commands()
    lines, operands = {}, []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                lines |= _command_line(command, f"{prefix} {name}")
        elif not action.option_strings:
            operands.append(
                {"*": "[{}...]", "+": "{}..."}.get(action.nargs, "{}").format("OPERAND")
            )
        elif action.dest != "help":
            lines |= {f"{prefix} {flag}": _flag(action) for flag in action.option_strings}
    return {prefix: " ".join(["command", *operands]), **dict(sorted(lines.items()))}


def _flag(action):
    if action.choices:
        takes = f"one of {', '.join(map(repr, action.choices))}"
    else:
        takes = "switch" if action.nargs == 0 else getattr(action.type, "__name__", "text")
    is_many = action.nargs == "+" or isinstance(action, argparse._AppendAction)
    return "required " * action.required + "several " * is_many + takes


def _faults(old, new):
    if old.startswith("(") and new.startswith("("):
        return _signature_faults(_arguments(old), _arguments(new))
    if " of " in old and old.partition(" of ")[0] == new.partition(" of ")[0]:
        were, are = (text.partition(" of ")[2].split(", ") for text in (old, new))
        return [f"{item} is gone" for item in were if item not in are]
    return [] if new in (old, old.removeprefix("required ")) else [f"it was {old}, and is {new}"]


def _arguments(signature):
    return ast.parse(f"def _{signature}: ...").body[0].args


def _signature_faults(old, new):
    were, are = ([a.arg for a in (*x.posonlyargs, *x.args)] for x in (old, new))
    by_name, now_by_name = ({a.arg for a in (*x.args, *x.kwonlyargs)} for x in (old, new))
    faults = [f"{name}= is gone" for name in sorted(by_name - now_by_name)]
    # A positional-only parameter may take another name.
    free = len(old.posonlyargs)
    if were[free:] != are[free : len(were)] or len(are) < len(were):
        faults.append(f"its first arguments are no longer {', '.join(were)}")
    faults += ["it no longer takes any number of arguments"] * bool(old.vararg and not new.vararg)
    faults += ["it no longer takes other keywords"] * bool(old.kwarg and not new.kwarg)
    had, has = _defaults(old), _defaults(new)
    for name, default in has.items():
        if default is None and had.get(name, "new") is not None:
            faults.append(f"{name} is now required")
        elif had.get(name) not in (None, default):
            faults.append(f"the default of {name} was {had[name]}, and is {default}")
    return faults


def _defaults(arguments):
    """`None` for a required one. Those that are positional-only go by their place."""
    ordered = [f"argument {n}" for n, _ in enumerate(arguments.posonlyargs, 1)]
    ordered += [a.arg for a in arguments.args]
    values = [None] * (len(ordered) - len(arguments.defaults)) + arguments.defaults
    names = [*ordered, *(a.arg for a in arguments.kwonlyargs)]
    pairs = zip(names, [*values, *arguments.kw_defaults], strict=True)
    return {name: value and ast.unparse(value) for name, value in pairs}


def _write():
    now = current()
    if FILE.exists() and (faults := breaks(committed(), now)):
        sys.exit("\n".join(["Nothing was written, since these would break programs:", *faults]))
    # No line goes: where a name has come to take more, its newer line follows the older.
    earlier = {}
    for name, _, description in _lines() if FILE.exists() else ():
        earlier.setdefault(name, []).append(description)
    lines = (
        f"{name}: {description}\n"
        for name, latest in now.items()
        for description in dict.fromkeys([*earlier.get(name, ()), latest])
    )
    FILE.write_text("".join([HEADER, "\n", *lines]), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    _write()
