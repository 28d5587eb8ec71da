"""What a task did, as an observation that is linked to its goal and its evidence.

The agent words it, and leaves out what the tools returned: fetched text that reached the memory
this way would have been written without approval.
"""

from collections.abc import Callable

from workbench.agent.memory_tools import evidence_links, shortened, with_versions
from workbench.engine import engine_of
from workbench.errors import UnknownIdError
from workbench.formats.batch import Batch
from workbench.graph import ids
from workbench.graph.edges import synapse_from
from workbench.graph.records import Node
from workbench.graph.tasks import REFLECTION, Step, TaskRecord
from workbench.memory import Memory

_IMPORTANCE, _WIDTH = 0.75, 200


def note_ids(task_id: str, goal: str) -> tuple[str, str]:
    """Of the observation, and of the goal, which tasks with the same goal share."""
    return observation_id(task_id), ids.generated("note", "goal", goal)


def reflect(memory: Memory, task: TaskRecord, as_stored: Callable[[], TaskRecord]) -> None:
    try:
        engine_of(memory).write(_batch(memory, task))
    except UnknownIdError:  # Its evidence was edited or forgotten just now.
        stored = as_stored()
        engine_of(memory).write(
            _batch(memory, task.erased() if stored.drew_on == task.drew_on else stored)
        )
    else:
        if not task.is_erased and as_stored().is_erased:
            memory.forget(task.notes)


def observation_id(task_id: str) -> str:
    return ids.generated("note", "observation", task_id)


def _batch(memory: Memory, task: TaskRecord) -> Batch:
    subject = "A task" if task.is_erased else f'The task "{shortened(task.goal, _WIDTH)}"'
    lines = [f"{subject} ended: {task.status}. {task.reason or ''}".strip()]
    lines += [_line(number, step) for number, step in enumerate(task.steps, 1)]
    observation = Node(
        id=observation_id(task.id),
        kind="observation",
        origin="model",
        source=REFLECTION,
        text="\n".join(lines),
        at=engine_of(memory).store.now(),
        memory_type="episodic",
        importance=_IMPORTANCE,
        metadata={"task": task.id, "user": task.user, "status": task.status},
    )
    if task.is_erased:
        return Batch([observation])
    goal = Node(id=task.notes[1], kind="goal", origin="model", source=REFLECTION, text=task.goal)
    link = synapse_from(observation.id, goal.id, kind="part_of", directed=True, origin="model")
    links = evidence_links(observation.id, (i for i in task.drew_on if i != goal.id))
    return Batch([with_versions(observation, task.drew_on), goal], [link, *links])


def _line(number: int, step: Step) -> str:
    """Only a step that a person approved is described."""
    was_approved = (step.rule, step.status) == ("gate", "done")
    impact = shortened(step.impact, _WIDTH) if was_approved else ""
    return f"Step {number}, {step.tool}: {step.status}. {impact}".strip()
