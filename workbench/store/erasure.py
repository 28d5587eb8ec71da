"""Taking nodes out, with what was learned from them; and erasing all that repeats their text."""

import secrets
from collections.abc import Collection, Iterable
from dataclasses import replace

from workbench.graph.learned import CAUSAL, bond_id, cause_and_effect
from workbench.graph.logs import blanked
from workbench.graph.provenance import DIGEST, DREW_ON, Version, digest_of
from workbench.graph.records import synapse_id
from workbench.graph.tasks import FORGET, REFLECTION, TaskRecord, without_text
from workbench.store import tasks
from workbench.store.tables import (
    ATTENTION,
    BONDS,
    HYPEREDGES,
    MESSAGES,
    NODES,
    RETENTIONS,
    SCREENINGS,
    SYNAPSES,
    TURNS,
    VERSIONS,
)
from workbench.store.transactions import Reader, Writer
from workbench.text.quotations import Originals

REMOVED = "A passage that it drew on has been removed."


def delete_nodes(writer: Writer, node_ids: Collection[str]) -> None:
    """With their links, what they taught and what they said before. What quotes them stays."""
    node_ids = _with_versions(writer, node_ids)
    _unlearn(writer, node_ids)
    writer.remove_nodes(node_ids)


def erase_nodes(
    writer: Writer,
    node_ids: Collection[str],
    given: Collection[Version] = (),
    keep: Collection[str] = (),
) -> list[Version]:
    """Delete nodes and versions, all their earlier versions, and whatever quotes any of them.

    The nodes to `keep` stay for their synapses' sake, and the caller makes bare names of them.
    Gives the versions.
    """
    reached = list(node_ids)
    while True:
        reached = with_what_was_made(writer, _with_versions(writer, reached))
        earlier = _with_moved(writer, reached, earlier_versions(writer, reached, given))
        if not (more := _drawing_on(writer, earlier).difference(reached)):
            break
        reached += sorted(more)
    if gone := [*reached, *(version.id for version in earlier)]:
        for message in writer.messages_drawing_on(gone):
            writer.put(MESSAGES, blanked(message))
        _erase_tasks(writer, set(gone), named=node_ids)
    for version in earlier:
        # Erasing a task erases its notes, with their versions.
        writer.discard(VERSIONS, version.id)
    writer.erased.update(reached, (version.node for version in earlier))
    _unlearn(writer, keep)
    writer.set_salts({node_id: secrets.token_bytes(16) for node_id in keep})
    staying = set(keep)
    delete_nodes(writer, [i for i in reached if i not in staying and writer.key_of(i)])
    return earlier


def _with_versions(reader: Reader, node_ids: Collection[str]) -> list[str]:
    held = node_ids if reader.version_count() else ()
    versions = (n.id for i in held for n in reader.select(NODES, version_of=i).values())
    return list(dict.fromkeys((*node_ids, *versions)))


def earlier_versions(
    reader: Reader, node_ids: Iterable[str], given: Iterable[Version] = ()
) -> list[Version]:
    """These versions, and all that came before them or before these nodes."""
    found: dict[int, Version] = {}
    for version in given:
        found |= reader.select(VERSIONS, id=version.id)
    newest = reader.last_key(VERSIONS) + 1
    unvisited = [(node_id, newest) for node_id in node_ids]
    unvisited += [(version.node, key) for key, version in found.items()]
    while unvisited:
        # An id may be used again, so only what came before counts.
        node_id, before = unvisited.pop()
        held = reader.select(VERSIONS, node=node_id) | reader.select(VERSIONS, successor=node_id)
        new = {key: version for key, version in held.items() if key < before and key not in found}
        unvisited += [(version.node, key) for key, version in new.items()]
        found |= new
    return list(found.values())


def _with_moved(reader: Reader, node_ids: list[str], versions: list[Version]) -> list[Version]:
    """A text may have left one file and come to another, where it has another id."""
    removed = reader.select(VERSIONS, kind="removed").values()
    digests = {digest_of(node) for node in map(reader.node, node_ids) if removed and node.text}
    while True:
        digests.update(version.metadata.get(DIGEST, "") for version in versions)
        known = {version.id for version in versions}
        more = [v for v in removed if v.metadata.get(DIGEST) in digests and v.id not in known]
        if not more:
            return versions
        versions = earlier_versions(reader, node_ids, [*versions, *more])


def with_what_was_made(reader: Reader, node_ids: Iterable[str]) -> list[str]:
    """At any remove."""
    found = dict.fromkeys(node_ids)
    unvisited = list(found)
    while unvisited:
        made = [node_id for node_id in reader.made_of(unvisited.pop()) if node_id not in found]
        unvisited += made
        found |= dict.fromkeys(made)
    return list(found)


def _drawing_on(reader: Reader, versions: Collection[Version]) -> set[str]:
    """The nodes in which a model or an agent may have repeated one of these."""
    version_ids = {version.id for version in versions}
    return {
        node.id
        for node in (reader.select(NODES, origin="model").values() if versions else ())
        if isinstance(drew_on := node.metadata.get(DREW_ON), list)
        and version_ids.intersection(map(str, drew_on))
    }


def _unlearn(writer: Writer, node_ids: Collection[str]) -> None:
    if not (gone := set(node_ids)):
        return
    for node_id in node_ids:
        _retract_cause(writer, node_id)
        for bond in writer.links_at(BONDS, node_id).values():
            writer.delete(BONDS, bond.id)
        for edge in writer.groups_with(node_id, origin="learned").values():
            writer.delete(HYPEREDGES, edge.id)
        writer.discard(RETENTIONS, node_id)
        writer.discard(SCREENINGS, node_id)
    writer.removed.update(gone)

    def others(node_ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(node_id for node_id in node_ids if node_id not in gone)

    for turn in writer.select(TURNS).values():
        if others(turn.used) != turn.used:
            writer.put(TURNS, replace(turn, used=others(turn.used), events=others(turn.events)))
    for attention in writer.select(ATTENTION).values():
        heat = tuple(warm for warm in attention.heat if warm[0] not in gone)
        writer.put(ATTENTION, replace(attention, held=others(attention.held), heat=heat))


def _retract_cause(writer: Writer, node_id: str) -> None:
    """A causal memory takes its link and its counts along, or it would be made again."""
    for node in writer.select(NODES, id=node_id, origin="learned", memory_type=CAUSAL).values():
        cause, effect = cause_and_effect(node)
        link = writer.find(SYNAPSES, synapse_id(CAUSAL, cause, effect, directed=True))
        if link and link[1].origin == "learned":
            writer.delete(SYNAPSES, link[1].id)
        if bond := writer.find(BONDS, bond_id(cause, effect)):
            writer.put(BONDS, replace(bond[1], forward=0, backward=0, ordered=None))


def _erase_tasks(writer: Writer, gone: set[str], named: Collection[str]) -> None:
    """Call it while the nodes are still stored.

    Only the `named` are looked for by their words: what goes with them may quote others too.
    """
    if not (held := writer.tasks(holding_text=True)):
        return
    # Notes share their wording with every task, and are found by id.
    originals = Originals(n.text for n in map(writer.node, named) if n.source != REFLECTION)
    erased, kept = [], []
    for task in held:
        if gone.isdisjoint((*task.drew_on, *task.notes)) and not quotes(task, originals):
            kept.append(task)
        else:
            erased.append(task)
            tasks.save(writer, _without(task, gone, originals), task)
    _delete_notes(writer, _notes_of(erased) - _notes_of(kept) - gone)


def erase_task(writer: Writer, task: TaskRecord) -> None:
    """Its goal's node stays for as long as another task has the same goal."""
    tasks.save(writer, withdrawn(task, "It was forgotten."), task)
    _delete_notes(writer, set(task.notes) - _notes_of(writer.tasks(holding_text=True)))
    writer.request_erasure()


def withdrawn(task: TaskRecord, reason: str = REMOVED) -> TaskRecord:
    """Erased, and stopped if it had not ended."""
    return (task.ended("stopped", reason) if task.is_open else task).erased()


def _notes_of(held: Iterable[TaskRecord]) -> set[str]:
    return {note for task in held for note in task.notes}


def _delete_notes(writer: Writer, note_ids: set[str]) -> None:
    if stored := [note for note in sorted(note_ids) if writer.find(NODES, note)]:
        erase_nodes(writer, stored)


def quotes(task: TaskRecord, originals: Originals) -> bool:
    said = [(s.arguments, s.reason, s.impact, s.diff, s.output, s.error) for s in task.steps]
    return originals.are_quoted_in([task.goal, said])


def _without(task: TaskRecord, gone: set[str], originals: Originals) -> TaskRecord:
    """A task that is itself forgetting keeps the arguments of its later steps until it ends."""
    if task.status != "running" or (task.step.tool, task.step.status) != (FORGET, "running"):
        return withdrawn(task)
    done, later = task.steps[: task.position + 1], task.steps[task.position + 1 :]
    if originals.are_quoted_in([step.arguments for step in later]):
        return withdrawn(task)
    steps = (
        *(without_text(step) for step in done),
        *(replace(without_text(step), arguments=step.arguments) for step in later),
    )
    drew_on = tuple(node_id for node_id in task.drew_on if node_id not in gone)
    return replace(task.erased(), steps=steps, drew_on=drew_on)
