"""Finding everything that is public: the exported names, and what they return or pass on."""

import ast
import importlib
import inspect
import textwrap
import typing
from functools import cache, cached_property
from typing import NamedTuple

import workbench as wb

MODULES = (
    "workbench",
    "workbench.integrations.langchain",
    "workbench.integrations.mcp",
    "workbench.plots",
    "workbench.simulation",
    "workbench.widgets",
)
# Users get these too, but no annotation of an exported name says so.
ALSO_REACHED = """
    answer.evidence.Evidence ingest.extracted_memories.Tally evaluation.poisoning.Target
    llm.calls.CallLog widgets.agent.panel.AgentPanel widgets.chat.panel.ChatPanel
    widgets.converter.panel.Converter
    widgets.dashboard.Dashboard widgets.explorers.ReportExplorer widgets.explorers.SweepExplorer
""".split()
# Any other class is only handed to users, so its constructor is free to change.
BUILT_BY_USERS = """
    Agent Chat Firewall LLM Memory MemoryRetriever MemoryServer ModelExtractor Plan Prompt
    Settings SimulatedClock SpringHistory SpringView Step Tool View
""".split()


class Entry(NamedTuple):
    """`kind` is function, class, method, property or attribute. An attribute has no `value`.

    A property's `value` is its getter, and its `doc` may have been given apart from that.
    """

    name: str
    kind: str
    value: object = None
    doc: str | None = None


@cache
def entries():
    exported = {
        f"{module}.{name}".replace("workbench", "wb", 1): getattr(loaded, name)
        for module, loaded in zip(MODULES, map(importlib.import_module, MODULES), strict=True)
        for name in loaded.__all__
    }
    found = [Entry(n, "function", v) for n, v in exported.items() if inspect.isfunction(v)]
    names = {value: name for name, value in exported.items() if inspect.isclass(value)}
    waiting = [*names, *map(_imported, ALSO_REACHED), *(c for e in found for c in _given_by(e))]
    seen = set()
    for cls in waiting:
        if cls not in seen:
            seen.add(cls)
            name = names.get(cls) or _unexported_name(cls)
            found.append(Entry(name, "class", cls))
            for member in _members(cls, name):
                found.append(member)
                waiting += _given_by(member, cls)
    return sorted(found, key=lambda entry: (not entry.name.startswith("wb."), entry.name))


def is_built_by_users(entry):
    return entry.name.startswith("wb.") and entry.value.__name__ in BUILT_BY_USERS


def _unexported_name(cls):
    """An explanation's steps are no `wb.Step`."""
    is_taken = cls.__name__ in wb.__all__
    return f"{cls.__module__.split('.')[1]}.{cls.__name__}" if is_taken else cls.__name__


def _imported(path):
    module, _, name = f"workbench.{path}".rpartition(".")
    return getattr(importlib.import_module(module), name)


def _is_ours(cls):
    return inspect.isclass(cls) and cls.__module__.startswith("workbench.")


def _members(cls, prefix):
    members = {}
    for base in reversed(list(filter(_is_ours, cls.__mro__))):
        members |= dict.fromkeys([*inspect.get_annotations(base), *_assigned(base)]) | members
        members |= vars(base)
    theirs = {n for base in cls.__mro__ if not _is_ours(base) for n in vars(base)}
    for name in members.keys() - theirs:
        value = members[name]
        if name.startswith("_"):
            continue
        if isinstance(value, property | cached_property):
            getter = getattr(value, "fget", None) or value.func
            yield Entry(f"{prefix}.{name}", "property", getter, value.__doc__)
        elif inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
            yield Entry(f"{prefix}.{name}", "method", getattr(cls, name))
        else:
            yield Entry(f"{prefix}.{name}", "attribute")


def _assigned(cls):
    for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls)))):
        is_stored = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if is_stored and getattr(node.value, "id", None) == "self":
            yield node.attr


def _given_by(entry, owner=None):
    if entry.kind != "attribute":
        return _classes_in(inspect.get_annotations(entry.value).get("return"))
    name = entry.name.rpartition(".")[2]
    hints = (inspect.get_annotations(base).get(name) for base in owner.__mro__)
    return [cls for hint in hints for cls in _classes_in(hint)]


def _classes_in(hint):
    inner = [cls for part in typing.get_args(hint) for cls in _classes_in(part)]
    return [hint] if _is_ours(hint) else inner
