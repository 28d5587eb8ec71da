"""Chat messages, as the interfaces of language models and their data sets write them."""

import json
from collections.abc import Mapping
from typing import Any

from workbench.ingest.tables.roles import NAMES, WRITER_NAMES
from workbench.ingest.tables.table import plain_name

_LISTS = ("messages", "conversations", "conversation", "turns", "chatmessages", "dialogue", "chat")
_SPEAKERS = frozenset((*NAMES["speaker"], *WRITER_NAMES[:-1]))
_CONTENTS = frozenset((*NAMES["text"], "value", "parts"))


def conversation_in(item: object) -> tuple[list[Any], dict[str, Any]] | None:
    """The messages, and whatever else is said about them. `None` if this is no conversation."""
    if not isinstance(item, Mapping):
        return (item, {}) if isinstance(item, list) and _are_messages(item) else None
    for key, value in item.items():
        if isinstance(value, list) and plain_name(key) in _LISTS and _are_messages(value):
            return value, {other: v for other, v in item.items() if other != key}
    return None


def _are_messages(items: list[Any]) -> bool:
    return all(isinstance(item, Mapping) for item in items) and any(map(is_message, items))


def is_message(item: Mapping[Any, Any]) -> bool:
    names = set(map(plain_name, item))
    return bool(names & _SPEAKERS and names & _CONTENTS)


def as_turn(message: Mapping[Any, Any]) -> tuple[dict[Any, Any], bool]:
    """The message with its content as text, and whether a part, such as an image, had none."""
    turn = dict(message)
    keys = {plain_name(key): key for key in message}
    key = next((keys[name] for name in ("content", "parts", "text") if name in keys), None)
    calls = message.get("tool_calls") or message.get("function_call")
    if not calls and not isinstance(message.get(key), list | Mapping):
        return turn, False
    texts = _texts([turn.pop(key, None), calls])
    turn["content" if key in (None, keys.get("parts")) else key] = "\n\n".join(filter(None, texts))
    return turn, None in texts


def _texts(part: Any) -> list[str | None]:
    if isinstance(part, list):
        return [text for item in part for text in _texts(item)]
    if not isinstance(part, Mapping):
        return [] if part is None else [str(part)]
    for key in ("text", "content", "parts", "function", "refusal", "thinking"):
        if part.get(key) is not None:
            return _texts(part[key])
    if part.get("name") and part.keys() & {"arguments", "input"}:
        given = part.get("arguments") or part.get("input") or ""
        shown = (
            given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
        )
        return [f"Calls {part['name']}({shown})"]
    return [None]
