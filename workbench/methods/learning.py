"""Use, feedback, consolidation and attention. docs/learning.md explains them."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from copy import deepcopy
from typing import Any

import polars as pl

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.learning import adjusting, attention, tables, turn
from workbench.learning.consolidation import Consolidation, consolidate
from workbench.learning.ledger import Ledger, open_ledger
from workbench.learning.network import Springs
from workbench.methods.parts import Parts
from workbench.recall import conflicts
from workbench.recall.trace import Trace

Ids = str | Iterable[str]


class LearningMethods(Parts):
    def learn(self, trace: Trace, *, useful: Ids | None = None) -> turn.Learned:
        """Count a trace's passages as used together. Nothing fades before the first such call.

        `useful` lists the ids that helped, selected or not; only those then count, and at once.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("Mara leads Project Heron.", id="mara")
        >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
        >>> memory.learn(memory.recall("What does Mara lead?"))
        Learned from 2 passages; new links: 0.
        """
        if not isinstance(trace, Trace):
            raise InvalidInputError(
                f"Give what recall() or spread() returns; got {type(trace).__name__}."
            )
        theirs, ours = trace.memory._store, self._store
        is_same_file = ours.database.path and theirs.database.path == ours.database.path
        if theirs is not ours and not (is_same_file and theirs.name == ours.name):
            raise InvalidInputError("This trace is of another memory. Recall from this one first.")
        with self._ledger() as ledger:
            return turn.learn(ledger, trace.outcome, _optional(useful), self.seed)

    def consolidate(self) -> Consolidation:
        """Sleep: settle traces and layers, find groups and causes, prune links, relax springs.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> _ = memory.learn(memory.recall("kiln"))
        >>> _ = memory.consolidate()
        >>> memory.retention["core"].item() > 0
        True
        """
        return consolidate(self._store, self._index, self._embedding, self.settings, self.seed)

    def reward(self, feedback: float | str, ids: Ids | None = None, *, turns: int = 1) -> float:
        """Praise or blame what the last `turns` used, or these ids. Returns the value taken.

        `feedback` is a number from -1 to 1, or an English phrase, which counts 0 if it is neutral.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> _ = memory.learn(memory.recall("kiln"))
        >>> memory.reward("Thanks, that helped!") > 0
        True
        """
        count = checks.whole_number("turns", turns, 1, turn.TURNS_KEPT)
        with self._ledger() as ledger:
            return adjusting.reward(ledger, feedback, _optional(ids), count)

    def pin(self, id: Ids) -> None:
        """Keep a node from fading, and rank it higher.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.pin(kiln)
        >>> memory.recall("kiln").why(kiln).factors["pinned"]
        1.5
        """
        with self._ledger() as ledger:
            adjusting.pin(ledger, checks.labels("An id", id), pinned=True)

    def unpin(self, id: Ids) -> None:
        """Let it fade again, from now on.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.pin(kiln)
        >>> memory.unpin(kiln)
        >>> "pinned" in memory.recall("kiln").why(kiln).factors
        False
        """
        with self._ledger() as ledger:
            adjusting.pin(ledger, checks.labels("An id", id), pinned=False)

    def archive(self, ids: Ids | None = None, *, below: float | None = None) -> list[str]:
        """Move these nodes, or else the memories weaker than `below`, to the archive.

        They rank far lower until they are used or restored. Returns the ids that moved.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.archive(memory.add("The kiln is fired on Fridays.", id="kiln"))
        ['kiln']
        """
        if ids is not None and below is not None:
            raise InvalidInputError("Give either ids or below=, not both.")
        least = self.settings.archive_below if below is None else below
        with self._ledger() as ledger:
            return adjusting.archive(
                ledger, _optional(ids), checks.number("below", least, high=100)
            )

    def restore(self, ids: Ids) -> None:
        """Bring nodes back from the archive, with a fresh working trace.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.restore(memory.archive(kiln))
        >>> memory.retention["layer"].to_list()
        ['working']
        """
        with self._ledger() as ledger:
            adjusting.restore(ledger, checks.labels("An id", ids))

    def downscale(self, factor: float | None = None) -> int:
        """Scale the traces of all that is not pinned, so later use stands out. Returns how many.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> _ = memory.learn(memory.recall("kiln"))
        >>> memory.downscale(0.5)
        1
        """
        share = checks.number(
            "factor", self.settings.downscale_factor if factor is None else factor
        )
        with self._ledger() as ledger:
            return adjusting.downscale(ledger, share)

    def resolve(self, winner: str, loser: str) -> None:
        """Settle a contradiction: the winner supersedes the loser, which stays as history.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> news = memory.add("The kiln is fired on Mondays.", id="news", contradicts=kiln)
        >>> memory.resolve(news, kiln)
        >>> trace = memory.recall("kiln")
        >>> trace.ids, trace.conflicts
        (['news', 'kiln'], [])
        """
        ends = checks.label("winner", winner), checks.label("loser", loser)
        with self._store.write() as writer:
            adjusting.resolve_conflict(writer, *ends)

    def history(self, id: str) -> list[Node]:
        """A fact with all that it superseded or was superseded by, oldest first.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> news = memory.add("The kiln is fired on Mondays.", supersedes=kiln)
        >>> [node.text for node in memory.history(news)]
        ['The kiln is fired on Fridays.', 'The kiln is fired on Mondays.']
        """
        with self._index.current() as index:
            found = conflicts.history(index, checks.label("id", id))
            return [deepcopy(index.node(node_id)) for node_id in found]

    def hold(self, ids: Ids) -> None:
        """Put nodes into the working memory, which is the focus of questions that give none.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.hold(memory.add("The kiln is fired on Fridays.", id="kiln"))
        >>> memory.working_memory
        ['kiln']
        """
        with self._ledger() as ledger:
            attention.hold(ledger, checks.labels("An id", ids))

    def release(self, ids: Ids | None = None) -> None:
        """Take nodes out of the working memory; all, by default.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.hold(memory.add("The kiln is fired on Fridays."))
        >>> memory.release()
        >>> memory.working_memory
        []
        """
        with self._ledger() as ledger:
            attention.release(ledger, _optional(ids))

    @property
    def working_memory(self) -> list[str]:
        """The ids that are held, newest first."""
        with self._index.current() as index:
            return list(index.learned.attention.held)

    @property
    def phase(self) -> str:
        """How links learn: "explore" (fully), "consolidate" (a little) or "inference" (not)."""
        with self._index.current() as index:
            return index.learned.attention.phase

    @phase.setter
    def phase(self, phase: str) -> None:
        with self._ledger() as ledger:
            attention.set_phase(ledger, phase)

    @property
    def retention(self) -> pl.DataFrame:
        """How well each memory, and each passage that was used, is remembered now."""
        with self._index.current() as index:
            return tables.retention_frame(index, self.settings)

    @property
    def springs(self) -> Springs:
        """The learned bonds as they are now, with positions, energy and `small_world()`."""
        with self._index.current() as index:
            return Springs.of(index)

    def learned_neighbours(self, id: str) -> pl.DataFrame:
        """The nodes that use has linked to this one, stiffest first.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> glaze = memory.add("Glaze needs a day to dry.", id="glaze")
        >>> _ = memory.learn(memory.recall("kiln"), useful=[kiln, glaze])
        >>> memory.learned_neighbours(kiln)["id"].to_list()
        ['glaze']
        """
        with self._index.current() as index:
            return tables.neighbour_frame(index, checks.label("id", id))

    def stats(self) -> dict[str, Any]:
        """Counts of what is stored and learned, and means by memory type and by layer.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.stats()["nodes"]
        1
        """
        with self._index.current() as index:
            return tables.stats(index, self.settings)

    def _ledger(self) -> AbstractContextManager[Ledger]:
        return open_ledger(self._store, self._index, self.settings)


def _optional(ids: Ids | None) -> tuple[str, ...] | None:
    return None if ids is None else checks.labels("An id", ids)
