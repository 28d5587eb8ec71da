"""What the integrations share: a recall as another program is handed it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from workbench.engine import index_of
from workbench.errors import BlockedError, MissingExtraError
from workbench.graph.records import Node
from workbench.recall.explanation import Explanation
from workbench.recall.screen import shut_out
from workbench.recall.trace import Trace, snapshot_of
from workbench.settings import Settings

SettingsSpec = Settings | str | os.PathLike[str] | None


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f'This needs the extra {extra!r} ({error}). Run: pip install "sce-workbench[{extra}]"'
        ) from error


def settings_of(given: SettingsSpec) -> Settings | None:
    return Settings.load(given) if isinstance(given, str | os.PathLike) else given


class Handover:
    def __init__(self, trace: Trace) -> None:
        if trace.blocked is not None:
            raise BlockedError(trace.blocked)
        self._trace = trace
        with index_of(trace.memory, trace.time) as index:
            is_guarded = trace.settings.use_firewall
            self._firewall = index.guards.firewall if is_guarded else None
            self._closed = shut_out(index) if is_guarded else set()

    def passages(self) -> list[dict[str, Any]]:
        """JSON values, best first."""
        return [self._described(node) for node in map(self._masked_node, self._trace.passages)]

    def why(self, node_id: str) -> str:
        """Why a passage is in the context, or why not."""
        if node_id in self._closed:
            # The usual sentence would quote its opening.
            return "This passage is quarantined, and takes no part in any recall."
        trace = self._trace
        return self._sentence(
            trace.why(node_id) if node_id in trace.ids else trace.why_not(node_id)
        )

    def _described(self, node: Node) -> dict[str, Any]:
        trace = self._trace
        why, pairs = trace.why(node.id), (pair for pair in trace.conflicts if node.id in pair)
        return {
            **{n: getattr(node, n) for n in ("id", "title", "text", "source", "speaker", "origin")},
            "at": node.at and node.at.isoformat(),
            "score": float(why.factors["score"]),
            "confidence": float(trace.confidence[node.id].value),
            "why": self._sentence(why),
            "superseded": node.id in snapshot_of(trace).successors,
            "conflicts": [other for pair in pairs for other in pair if other != node.id],
        }

    def _sentence(self, why: Explanation) -> str:
        """A label may end in the middle of a secret, so it is made again from the masked text."""
        reason, known = why.reason, snapshot_of(self._trace).nodes
        for node_id in dict.fromkeys((why.id, *why.path, *self._trace.ids)):
            node = known.get(node_id) or self._trace.memory.get(node_id)
            reason = reason.replace(f"“{node.label}”", f"“{self._masked_node(node).label}”")
        return self._masked(reason)

    def _masked_node(self, node: Node) -> Node:
        shown = {name: getattr(node, name) for name in ("text", "title", "source", "speaker")}
        masked: dict[str, Any] = {name: self._masked(text) for name, text in shown.items() if text}
        return replace(node, **masked)

    def _masked(self, text: str) -> str:
        return self._firewall.inspect(text, "context").text if self._firewall else text
