"""Ending a process at seeded moments of its work, and knowing where each one fell.

The moments are of three kinds. A `delay` falls anywhere, also within SQLite. A `statement` is sure
to reach the brief phases. A `byte` ends the process partway through writing a page.
"""

import ctypes
import os
import random
import signal
import sqlite3
import time
from collections import Counter, defaultdict
from contextlib import contextmanager

from tests.store.faults.children import CONTEXT, PATIENCE, ROUNDS, child, heard, limit_files_to

_CHANGES = {"INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "COMMIT", "VACUUM", "checkpoint"}


class Position(ctypes.Structure):
    """In shared memory, so it outlives the child. A step that is `done` was acknowledged."""

    _fields_ = (("begun", ctypes.c_int), ("done", ctypes.c_int), ("verb", ctypes.c_char * 12))


class Victim:
    """The child's side."""

    def __init__(self, pipe, position, kind, when):
        self._pipe, self._position, self._kind, self._when = pipe, position, kind, when
        self.verbs, self.started = [], None

    @contextmanager
    def step(self):
        if self.started is None:
            if self._kind == "byte":
                limit_files_to(self._when, fatal=True)
            self.started = time.monotonic()
            self._pipe.send("started")
        self._position.begun += 1
        yield
        self._position.done += 1
        self.seconds = time.monotonic() - self.started

    def watch_sqlite(self):
        connect = sqlite3.connect

        def watched(*arguments, **options):
            db = connect(*arguments, **options)
            db.set_trace_callback(self._note)
            return db

        sqlite3.connect = watched

    def _note(self, statement):
        if self._position.begun > self._position.done:
            verb = "checkpoint" if "wal_checkpoint" in statement else statement.split()[0][:11]
            self._position.verb = verb.encode()
            if self._kind == "statement" and self._when == len(self.verbs):
                os.kill(os.getpid(), signal.SIGKILL)
            self.verbs.append(verb)


def _live(pipe, position, kind, when, job, path, *arguments):
    victim = Victim(pipe, position, kind, when)
    victim.watch_sqlite()
    # What the job returns stays open, as after a crash.
    _held = job(victim.step, path, *arguments)
    written = max(file.stat().st_size for file in path.parent.iterdir())
    pipe.send((victim.seconds, victim.verbs, written))
    time.sleep(PATIENCE)


def _run(job, path, arguments, kind=None, when=None):
    position = CONTEXT.RawValue(Position)
    with child(_live, position, kind, when, job, path, *arguments) as (process, pipe):
        heard(pipe)
        if kind is None:
            return heard(pipe)
        if kind == "delay":
            time.sleep(when)
        else:
            assert pipe.poll(PATIENCE)
    assert process.exitcode in (-signal.SIGKILL, -signal.SIGXFSZ)
    return position


def kills(job, fresh_path, *arguments, each=3):
    """Kill `job(step, fresh_path(), *arguments)` again and again, always within a step.

    Yields the path, and how many steps had been acknowledged.
    """
    rng, fell = random.Random(f"{job.__name__}{arguments[:1]}"), Counter()
    seconds, verbs, written = _run(job, fresh_path(), arguments)
    places = defaultdict(list)
    for number, verb in enumerate(verbs):
        places[verb].append(number)
    changes = sorted(_CHANGES & places.keys())
    wanted = {"delay": each * ROUNDS, "statement": len(changes) * ROUNDS, "byte": ROUNDS}
    for kind, count in wanted.items():
        for turn in range(count):
            when = {
                "delay": rng.uniform(0, seconds),
                "statement": rng.choice(places[changes[turn % len(changes)]]),
                "byte": rng.randrange(written),
            }[kind]
            for _ in range(30):
                path = fresh_path()
                position = _run(job, path, arguments, kind, when)
                if position.begun > position.done:
                    break
                when = type(when)(when * rng.uniform(0.3, 0.9))
            assert position.begun > position.done, "No kill fell within a step."
            fell[kind, position.verb.decode()] += 1
            yield path, position.done
    assert "COMMIT" in changes or "VACUUM" in changes
    assert {verb for kind, verb in fell if kind == "statement"} == set(changes)
    print(f"{job.__name__}{arguments[:1]}: {fell.total()} kills, {dict(fell)}")
