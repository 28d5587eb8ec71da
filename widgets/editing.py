"""What the inspector's controls write. None of them replaces text that its user has not seen."""

from collections.abc import Callable, Mapping
from typing import Any

from workbench.engine import index_of
from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.graph.records import Node
from workbench.memory import Memory
from workbench.recall.conflicts import successors
from workbench.widgets.freshness import current_id

_KEPT_BY_A_CORRECTION = ("kind", "memory_type", "importance", "at", "speaker", "thread", "metadata")


def require_unchanged(seen: Mapping[str, str] | None, stored: Mapping[str, Any]) -> None:
    """`seen` is what the edited fields held when the typing began."""
    if any((stored.get(name) or "") != value for name, value in (seen or {}).items()):
        raise InvalidInputError("Not saved, since it was changed elsewhere while you typed.")


def require_current(memory: Memory, id: str | None) -> None:
    if id and current_id(memory, id) not in (id, None):
        raise InvalidInputError(
            "Not done, since this passage has been edited in its file. It now shows as it is there."
        )


def update(
    memory: Memory,
    id: str,
    title: str | None = None,
    text: str | None = None,
    seen: Mapping[str, str] | None = None,
) -> None:
    node = memory.get(id)
    require_unchanged(seen, {"title": node.title, "text": node.text})
    _require_words(node, title, text)
    if (title, text) != (None, None):
        memory.update(id, title=title, text=text)


def correct(memory: Memory, id: str, title: str | None = None, text: str | None = None) -> str:
    """Store the edit as the user's own note, which no ingest touches, and return its id."""
    node = memory.get(id)
    if (title, text) == (None, None):
        raise InvalidInputError("Change the text first; then it can be saved as a correction.")
    _require_words(node, title, text)
    with index_of(memory) as index:
        earlier = successors(index, id)
    return memory.add(
        node.text if text is None else text,
        # By its text alone, a return to an earlier correction would supersede itself.
        id=ids.generated("note", id, earlier, title, text),
        title=node.title if title is None else title,
        supersedes=[id, *earlier],
        # A filter that finds the passage must find its correction.
        **{name: getattr(node, name) for name in _KEPT_BY_A_CORRECTION},
    )


def _require_words(node: Node, title: str | None, text: str | None) -> None:
    """A node that never had a text, such as the end of an edge, needs only its title."""
    words = node.text if text is None else text
    name = node.title if title is None else title
    if not words.strip() and (node.text.strip() or not (name or "").strip()):
        raise InvalidInputError("Not saved, since it would be empty. To erase it, press Forget.")


# Each takes the memory and the page's arguments.
COMMANDS: dict[str, Callable[..., object]] = {
    "update": update,
    "correct": correct,
    "archive": lambda memory, id: memory.archive(id),
    "restore": lambda memory, id: memory.restore(id),
    "forget": lambda memory, id: memory.forget(id),
    "link": lambda memory, a, b: memory.link(a, b),
    "group": lambda memory, ids, label: memory.group(ids, label=label),
}
