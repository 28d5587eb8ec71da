"""A small store, the steps that faults cut short, and what a user can see of the outcome."""

import shutil
from datetime import timedelta

import workbench as wb
from tests.fakes import WordEmbedder, fixed_clock

PEOPLE = ["Mara Holt", "Ivo Brandt", "Selma Okoro", "Teo Varga", "Nell Ashby"]
THINGS = ["kiln", "glaze", "wheel", "clay", "shelf", "van", "ledger"]
STEPS = 3


def records(prefix, count):
    return [
        {
            "id": f"{prefix}{i}",
            "text": f"{PEOPLE[i % 5]} checked the {THINGS[i % 7]}, says note {prefix}{i}x.",
        }
        for i in range(count)
    ]


class Clock:
    day = 0

    def __call__(self):
        return fixed_clock() + timedelta(days=self.day)


def opened(path, clock=None, **options):
    return wb.Memory(path, embedder=WordEmbedder(), clock=clock or Clock(), **options)


def build(path):
    with opened(path) as memory:
        memory.ingest(records("old", 30))
        for i in range(STEPS):
            memory.link(f"old{i}", f"old{i + 10}")
            memory.group([f"old{i}", f"old{i + 5}", f"old{i + 20}"], label=f"batch {i}")
        for thing in THINGS[:3] * 2:
            memory.learn(memory.recall(thing))
    return path


def copy_of(store, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return shutil.copyfile(store, folder / "team.db")


# Each takes a memory and the number of the step, and is documented as all or nothing.
OPERATIONS = {
    "ingest": lambda memory, i: memory.ingest(records(f"new{i}-", 12) + records("old", 2 + i)),
    "learn": lambda memory, i: memory.learn(memory.recall(f"{PEOPLE[i]} {THINGS[i]}")),
    "consolidate": lambda memory, i: memory.consolidate(),
    "forget": lambda memory, i: memory.forget([f"old{i}", f"old{i + 7}", f"old{i + 14}"]),
}


def take_step(memory, clock, operation, number):
    clock.day = number + 1
    OPERATIONS[operation](memory, number)


def state_of(memory, clock=None):
    """Seen from one fixed day, since what was learned fades."""
    (clock or Clock()).day = 0
    frames = memory.nodes, memory.synapses, memory.hyperedges, memory.retention
    return {
        "revision": memory.revision,
        "rows": [frame.rows() for frame in frames],
        "bonds": memory.springs.bonds.rows(),
        "audit": memory.audit.select("at", "event", "detail", "ids").rows(),
        "recall": memory.recall("Who checked the kiln?").table.select("id", "score").rows(),
    }


def sound_state_at(path, **options):
    with opened(path, **options) as memory:
        assert memory.check() == []
        assert memory.verify_audit() == []
        return state_of(memory)


def states_through(operation, path):
    """Before the first step and after each, when nothing goes wrong."""
    clock = Clock()
    with opened(path, clock) as memory:
        states = [state_of(memory)]
        for number in range(STEPS):
            take_step(memory, clock, operation, number)
            states.append(state_of(memory, clock))
    assert len({state["revision"] for state in states}) == STEPS + 1
    return states
