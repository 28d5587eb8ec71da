"""Keeping what has been forgotten out of views, and following what has been edited."""

from collections.abc import Iterable

from workbench.engine import engine_of, index_of
from workbench.errors import UnknownIdError
from workbench.index.index import Index
from workbench.memory import Memory
from workbench.recall.focus import anchors_of
from workbench.recall.trace import Trace, snapshot_of
from workbench.store.erasure import earlier_versions


def without_forgotten(trace: Trace | None) -> Trace | None:
    """The trace itself if its nodes still exist; else a re-run, or none if its start is gone."""
    if trace is None:
        return None
    request = snapshot_of(trace).request
    with index_of(trace.memory) as index:
        if index.revision == trace.revision:
            return trace
        if not all(map(index.has, request.starts)):
            return None
        focus = known_focus(index, request.focus)
        is_whole = focus == request.focus and all(map(index.has, snapshot_of(trace).nodes))
    return trace if is_whole else trace.rerun(focus=focus)


def current_id(memory: Memory, node_id: str) -> str | None:
    """A passage gets another id when its file is edited. None if it is not stored."""
    with engine_of(memory).store.read() as reader:
        return reader.current_id(node_id)


def earlier_ids(memory: Memory, node_id: str) -> list[str]:
    with engine_of(memory).store.read() as reader:
        had = {version.node for version in earlier_versions(reader, [node_id])} - {node_id}
        return sorted(old for old in had if reader.current_id(old) == node_id)


def known_focus(index: Index, names: Iterable[str]) -> tuple[str, ...]:
    def is_known(name: str) -> bool:
        try:
            return bool(anchors_of(index, name))
        except UnknownIdError:
            return False

    return tuple(filter(is_known, names))
