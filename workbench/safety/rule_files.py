"""Reading lists of rules: our own, and the security rules that SCE exports."""

import json
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from workbench.errors import InvalidInputError, WorkbenchWarning
from workbench.files import path_of
from workbench.safety.rule import Rule, checked_rule, one_of

RuleSource = str | os.PathLike[str] | pl.DataFrame | Iterable[Rule | Mapping[str, Any]]

_SCE_ACTIONS = {"reject_query": "block", "mask_content": "mask", "monitor_only": "flag"}
_SCE_KEYS = {"patternString", "ruleNumber", "isActive"}
_LITERAL = re.compile(r"/(.+)/([gimsu]{0,5})", re.DOTALL)
_JAVASCRIPT = re.compile(
    r"\\u(?P<pair>d[89ab][\da-f]{2}\\ud[c-f][\da-f]{2})|\\u(?P<code>[\da-f]{4})"
    r"|\\u\{(?P<braced>[\da-f]+)\}|\\c(?P<control>[a-z])|\\.|\[\^\]|\(\?<(?=\w)",
    re.IGNORECASE,
)


def read_rules(source: RuleSource) -> list[Rule]:
    if not isinstance(source, str | os.PathLike):
        return _rules_in(source.to_dicts() if isinstance(source, pl.DataFrame) else source)
    path = path_of(source, ".json")
    try:
        return _rules_in(json.loads(path.read_bytes()))
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}") from None
    except OSError as error:
        raise InvalidInputError(
            f"{path} cannot be read ({error.strerror}). Check the path."
        ) from None
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{path} is not JSON ({error}). Export it again.") from None


def _rules_in(items: object) -> list[Rule]:
    if not isinstance(items, Iterable) or isinstance(items, Mapping | str | bytes):
        raise InvalidInputError(f"Rules must come as a list; got {type(items).__name__}.")
    rules: dict[str, Rule] = {}
    for position, item in enumerate(items, 1):
        is_from_sce = isinstance(item, Mapping) and _SCE_KEYS & item.keys()
        rule = _from_sce(item, position) if is_from_sce else checked_rule(item)
        if rule and rules.setdefault(rule.name, rule) != rule:
            raise InvalidInputError(f"Two rules are named {rule.name!r}. Rename one.")
    return list(rules.values())


def _from_sce(item: Mapping[str, Any], position: int) -> Rule | None:
    name = f"sce-{item.get('id', item.get('ruleNumber', position))}"
    if "targetLabel" in item:
        raise InvalidInputError(
            f"Rule {name!r} is one of SCE's extraction rules. Export the security rules instead."
        )
    pattern = item.get("patternString") or item.get("pattern")
    if not pattern:
        message = f"Rule {name!r} has no patternString, and was left out."
        warnings.warn(message, WorkbenchWarning, stacklevel=5)
        return None
    action = one_of(
        f"Rule {name!r}: action", item.get("action", "reject_query"), tuple(_SCE_ACTIONS)
    )
    return checked_rule(
        {
            "name": name,
            "pattern": _in_re2_syntax(pattern) if isinstance(pattern, str) else pattern,
            "action": _SCE_ACTIONS[action],
            "category": item.get("category") or "custom",
            # SCE's rules were written for queries, and would quarantine much ordinary text.
            "stages": ["query"],
            "description": item.get("description") or "",
            "active": item.get("isActive", True),
        }
    )


def _in_re2_syntax(pattern: str) -> str:
    # Without flags, /etc/ is more likely a path than a JavaScript literal.
    if (literal := _LITERAL.fullmatch(pattern)) and literal[2]:
        flags = "".join(flag for flag in "ms" if flag in literal[2])
        pattern = f"(?{flags}){literal[1]}" if flags else literal[1]
    return _JAVASCRIPT.sub(_translated, pattern)


def _translated(token: re.Match[str]) -> str:
    if token["pair"]:
        character = json.loads(f'"{token[0].lower()}"')
        return rf"\x{{{ord(character):x}}}"
    if code := token["code"] or token["braced"]:
        return rf"\x{{{code}}}"
    if token["control"]:
        return rf"\x{{{ord(token['control']) % 32:x}}}"
    return {"[^]": r"[\s\S]", "(?<": "(?P<"}.get(token[0], token[0])
