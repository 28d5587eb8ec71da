"""Calls whose cost once outgrew their input, each timed at a size and at four times that size."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import polars as pl

from workbench.evaluation.speed.stopwatch import (
    WORKBENCH,
    Measurement,
    Session,
    Stopwatch,
    Target,
    time_command,
    time_in_fresh_process,
)
from workbench.evaluation.speed.synthetic import node_id, short_texts, synthetic_corpus
from workbench.memory import Memory

_NAME, _THREAD = "Mara Lind", "standup"
_FEWEST = 16


# The inputs. Each takes a count and a folder to write in, and gives what `ingest` reads.


def _naming(count: int, _: Path) -> list[dict[str, Any]]:
    return [
        {"id": node_id(n), "text": f"{text} It went to {_NAME}."}
        for n, text in enumerate(short_texts(count))
    ]


def _thread(count: int, _: Path) -> list[dict[str, Any]]:
    return [
        {"id": node_id(n), "text": text, "speaker": ("Ada", "Ben")[n % 2], "thread": _THREAD}
        for n, text in enumerate(short_texts(count))
    ]


def _copies(count: int, _: Path) -> list[dict[str, Any]]:
    return [{"id": node_id(n), "text": f"{_NAME} fires the kiln on Fridays."} for n in range(count)]


def _passages(count: int, _: Path) -> list[dict[str, Any]]:
    corpus = synthetic_corpus(count, "hubs")
    return [
        {"id": node_id(n), "title": corpus.titles[n], "text": corpus.texts[n]} for n in range(count)
    ]


def _folders(count: int, folder: Path) -> Path:
    texts = iter(short_texts(2 * count))
    for number in range(count):
        (folder / f"topic{number}").mkdir()
        for name, other in (("index", "notes"), ("notes", "index")):
            page = folder / f"topic{number}" / f"{name}.md"
            page.write_text(f"{next(texts)} See [[{other}]].\n", "utf-8")
    return folder


def _question(turn: int) -> str:
    return short_texts(1, seed=turn + 1)[0]


class _Input(NamedTuple):
    """`full` is the larger of the two sizes, in `unit`s."""

    make: Callable[[int, Path], Any]
    full: int
    unit: str

    def sides(self, session: Session) -> dict[str, int]:
        small = max(_FEWEST, session.size(self.full // 4))
        return {"baseline": small, "ours": 4 * small}

    def store(self, session: Session, count: int) -> Path:
        name = f"{self.make.__name__.lstrip('_')}-{count}"
        return session.stores.ingested(name, lambda folder: self.make(count, folder))

    def result(self, session: Session, watch: Stopwatch, measure: str, **more: Any) -> Measurement:
        small, large = self.sides(session).values()
        against = f"{small:,} {self.unit}"
        sizes = {"size": large, "baseline_size": small}
        return watch.result(measure, Target("slower", 5), against, **sizes, **more)


_CORPUS = _Input(_passages, 20_000, "passages")
_LONG_THREAD = _Input(_thread, 50_000, "turns")

# Given a memory, the number of the repetition and a question, a call gives the ids recalled.
_Call: TypeAlias = Callable[[Memory, int, str], object]


def _grown(session: Session, given: _Input, measure: str, call: _Call) -> Measurement:
    """The warm-up has a memory of its own, so that what a first call must gather is counted."""
    watch, repeats = session.stopwatch(), min(session.repeats(8), _FEWEST // 2)
    paths = {side: given.store(session, count) for side, count in given.sides(session).items()}
    with session.stores.copy_of(paths["baseline"]) as copy, Memory(copy) as memory:
        call(memory, 0, _question(0))
    with ExitStack() as stack:
        sides = {}
        for side, path in paths.items():
            copy = stack.enter_context(session.stores.copy_of(path))
            sides[side] = stack.enter_context(Memory(copy))
            sides[side].recall("first")
        for turn in watch.rounds(repeats, warm_up=False):
            question = _question(turn)
            for side, memory in sides.items():
                with watch.timing(measure, side):
                    call(memory, turn, question)
    return given.result(session, watch, measure)


def focus_row(session: Session) -> Iterator[Measurement]:
    def on(focus: str) -> _Call:
        return lambda memory, _, question: memory.recall(question, focus=focus).ids

    def hold(memory: Memory, turn: int, question: str) -> object:
        memory.hold(node_id(turn))
        return memory.recall(question).ids

    yield _grown(session, _Input(_naming, 4000, "passages"), "focus on a common name", on(_NAME))
    yield _grown(session, _Input(_thread, 4000, "turns"), "focus on a thread", on(_THREAD))
    yield _grown(session, _LONG_THREAD, "hold a turn, then recall", hold)


def crowds_row(session: Session) -> Iterator[Measurement]:
    def among_copies(memory: Memory, turn: int, _: str) -> object:
        return memory.recall(f"Who fires the kiln in week {turn}?").ids

    def plain(memory: Memory, _: int, question: str) -> object:
        return memory.recall(question).ids

    copies = _Input(_copies, 8000, "passages")
    yield _grown(session, copies, "recall among identical passages", among_copies)
    yield _grown(session, _LONG_THREAD, "recall in a long thread", plain)


def wikilinks_row(session: Session) -> Iterator[Measurement]:
    def add(memory: Memory, _: int, question: str) -> object:
        memory.add(question)
        return memory.recall(f"{question} See the notes.").ids

    folders = _Input(_folders, 1000, "folders")
    yield _grown(session, folders, "add, then recall, among wikilinks", add)


def merge_row(session: Session) -> Iterator[Measurement]:
    # A passage has the same title in a corpus of any size.
    names = synthetic_corpus(_FEWEST, "hubs").titles

    def merge(memory: Memory, turn: int, question: str) -> object:
        memory.merge(names[2 * turn], names[2 * turn + 1])
        return memory.recall(question).ids

    def ignore(memory: Memory, turn: int, question: str) -> object:
        memory.ignore_entity(names[turn])
        return memory.recall(question).ids

    yield _grown(session, _CORPUS, "merge, then recall", merge)
    yield _grown(session, _CORPUS, "ignore_entity, then recall", ignore)


def saving_row(session: Session) -> Iterator[Measurement]:
    """An index that no command saved would show in both recalls."""
    watch = session.stopwatch()
    ingest = "workbench ingest, by words"
    recalls = "workbench recall, first", "workbench recall, second"
    for turn in watch.rounds(session.repeats(1), warm_up=False):
        for side, count in _CORPUS.sides(session).items():
            with session.stores.scratch() as folder:
                pl.DataFrame(_passages(count, folder)).write_ndjson(file := folder / "texts.jsonl")
                store = "--store", str(folder / "store.db"), "--embedder", "none"
                time_command(watch, ingest, side, *WORKBENCH, "ingest", str(file), *store)
                for number, measure in enumerate(recalls):
                    question = _question(2 * turn + number)
                    time_command(watch, measure, side, *WORKBENCH, "recall", question, *store)
    for measure in (ingest, *recalls):
        yield _CORPUS.result(session, watch, measure)


def export_row(session: Session) -> Iterator[Measurement]:
    watch = session.stopwatch()
    for suffix in (".json", ".graphml"):
        measure = f"export to {suffix}"
        for _ in watch.rounds(session.repeats(1), warm_up=False):
            for side, count in _CORPUS.sides(session).items():
                path = str(_CORPUS.store(session, count))
                opening = f"import workbench; memory = workbench.Memory({path!r}, read_only=True)"
                with session.stores.scratch() as folder:
                    export = f"memory.export({str(folder / f'graph{suffix}')!r})"
                    steps = f"{opening}; memory.recall('first')", export
                    before, after = time_in_fresh_process(watch, measure, side, *steps)
        note = None
        if before.peak_bytes and after.peak_bytes:
            peaks = before.peak_bytes / 1e9, after.peak_bytes / 1e9
            note = "peak RAM goes from {:.2f} to {:.2f} GB".format(*peaks)
        yield _CORPUS.result(session, watch, measure, note=note)
