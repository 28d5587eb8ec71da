"""LangChain's documents and messages as records. LangChain is not imported."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from workbench.checks import is_instance
from workbench.formats.batch import Batch, Tally
from workbench.formats.file import Options
from workbench.formats.tables.frames import plain
from workbench.formats.tables.readers import read_dicts
from workbench.graph import ids

_SPEAKERS = {
    "human": "user",
    "HumanMessageChunk": "user",
    "ai": "assistant",
    "AIMessageChunk": "assistant",
}
_NOT_SPEAKERS = (None, "system", "developer", "tool", "function")


def is_of_langchain(value: object) -> bool:
    return _is_document(value) or _is_message(value)


def read_langchain(items: Sequence[Any], options: Options) -> Batch:
    """The messages are one conversation. Dicts may stand among them."""
    tally = Tally()
    records = list(_records(items, tally))
    batch = read_dicts(records, options) if records else Batch()
    batch.notes += tally.notes()
    return batch


def _is_document(value: object) -> bool:
    return is_instance(value, "langchain_core.documents.base", "Document")


def _is_message(value: object) -> bool:
    return is_instance(value, "langchain_core.messages.base", "BaseMessage")


def _records(items: Sequence[Any], tally: Tally) -> Iterator[object]:
    turns = {n: _turn(item, tally, n) for n, item in enumerate(items, 1) if _is_message(item)}
    said = list(filter(None, turns.values()))
    # By its first message's id a conversation is known again when it has grown.
    identity = said[:1] if said and said[0]["metadata"] else said
    thread = f"conversation #{ids.generated('thread', identity)[-10:]}"
    for number, item in enumerate(items, 1):
        if number in turns:
            if turn := turns[number]:
                yield turn | {"thread": thread}
        elif not _is_document(item):
            yield item
        elif item.page_content.strip():
            yield _passage(item)
        else:
            tally.add("Documents with no text left out", f"item {number}")


def _passage(document: Any) -> dict[str, Any]:
    metadata = plain(document.metadata)
    labels = {name: metadata.get(name) for name in ("source", "title")}
    return {
        "id": getattr(document, "id", None) or None,
        "text": document.page_content,
        "metadata": metadata,
        **{name: metadata[name] for name in ("at", "valid_until") if _is_time(metadata.get(name))},
        **{name: str(label) for name, label in labels.items() if isinstance(label, str | int)},
    }


def _is_time(value: object) -> bool:
    """The metadata is the user's own, and an "at" there may as well be a place or a number."""
    try:
        datetime.fromisoformat(str(value))
    except ValueError:
        return False
    return isinstance(value, str | date)


def _turn(message: Any, tally: Tally, number: int) -> dict[str, Any] | None:
    place = f"item {number}"
    role = _SPEAKERS.get(message.type) or getattr(message, "role", None)
    if role in _NOT_SPEAKERS:
        tally.add("System and tool messages left out", place)
        return None
    texts = []
    for block in message.content if isinstance(message.content, list) else [message.content]:
        is_text = isinstance(block, Mapping) and str(block.get("type", "text")).endswith("text")
        if isinstance(text := block.get("text") if is_text else block, str):
            texts.append(text)
        else:
            tally.add("Pictures, tool calls and other blocks that are not text left out", place)
    if not (text := "\n\n".join(filter(str.strip, texts))):
        tally.add("Messages with no text left out", place)
        return None
    # As a node's id, the "1" of one conversation would replace that of another.
    metadata = {"message_id": message.id} if message.id else {}
    return {"text": text, "speaker": message.name or role, "metadata": metadata}
