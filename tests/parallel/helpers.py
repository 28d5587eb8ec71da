"""What the tests run on workers. A worker imports this module by name."""

import json
import os
import re
import sys
import time
import zlib
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import workbench as wb
from tests.answer.chat.scripted import finds
from tests.fakes import WordEmbedder
from workbench.encoders import models
from workbench.parallel import remote

# No worker may open a path that has this in it.
PRIVATE = "callers-disk"
PEOPLE = ("ilse", "owen", "rafiq", "zephyrine", "hana", "odile", "yusuf", "mara")
NOTES = [{"id": name, "text": f"since spring {name} has run the {name}-shed."} for name in PEOPLE]
QUESTIONS = [
    {"question": f"what has {name} run?", "gold_ids": [name], "answer": f"{name}-shed"}
    for name in PEOPLE
]


def isolate():
    """Make this process as good as another machine: none of the caller's files, and no keys."""

    def refuse(event, arguments):
        if event in ("open", "sqlite3.connect", "os.mkdir") and PRIVATE in str(arguments[0]):
            raise RuntimeError(f"A worker reached for {arguments[0]}")

    sys.addaudithook(refuse)
    os.environ["WORKBENCH_CACHE"] = PRIVATE
    os.environ.pop("OPENAI_API_KEY", None)
    models._load_from = FolderModel
    # jsonschema would spend two seconds on importing this optional checker.
    sys.modules["rfc3987_syntax"] = None


def dask_setup(worker):
    isolate()


def process_pool(workers):
    return ProcessPoolExecutor(workers, get_context("spawn"), isolate)


class Elsewhere(Executor):
    """An executor of an unknown kind, whose workers may be anywhere. It keeps what it is sent."""

    def __init__(self, pool):
        self.pool, self.sent = pool, []
        self._max_workers = pool._max_workers

    def submit(self, function, /, *arguments):
        if function is remote.perform:
            self.sent.append(SimpleNamespace(job=arguments[1], item=arguments[2]))
        return self.pool.submit(function, *arguments)

    @property
    def bytes_sent(self):
        return b"".join(order.job + order.item for order in self.sent)


class Sociable(WordEmbedder):
    """Like a real model's, its vectors depend on the rest of the batch."""

    def encode(self, texts):
        vectors = super().encode(texts)
        vectors[:, 0] += zlib.crc32("".join(texts).encode()) / 2**36
        return vectors


class FolderModel:
    """Stands in for sentence-transformers, and reads its one setting from the model's folder."""

    max_seq_length = None
    device = SimpleNamespace(type="cpu")

    def __init__(self, place, name):
        self.prompts = {}
        self.tokenizer = SimpleNamespace(encode=lambda text, **_: text.split())
        config = Path(place, "pooling", "config.json").read_text(encoding="utf-8")
        self._dimension = json.loads(config)["dimension"]

    def encode(self, texts, **_):
        return np.asarray(Sociable(dimension=self._dimension).encode(texts))


class Diary:
    """A file in which workers note their process, for the test to read."""

    def __init__(self, path):
        self.path = path
        path.touch()

    def note(self):
        with self.path.open("a", encoding="utf-8") as file:
            file.write(f"{os.getpid()}\n")

    @property
    def processes(self):
        return list(map(int, self.path.read_text(encoding="utf-8").split()))


class CountsArrivals:
    """A retriever that notes each process in which it is unpickled."""

    def __init__(self, diary):
        self.diary = diary

    def __setstate__(self, state):
        vars(self).update(state)
        self.diary.note()

    def __call__(self, ask):
        return ask.memory.recall(f"{ask.query} please", ask.k)


def reading(prompt):
    name, place = re.search(r"spring (\w+) has run the ([\w-]+)", prompt.text).groups()
    return finds([name, place], [(name, "runs", place)])


def passages(count, first=0):
    return [
        {"id": f"p{n}", "text": f"Shelf {n} holds {'glaze ' * (n % 7)}jars."}
        for n in range(first, first + count)
    ]


def die_once(marker):
    """The first worker to come here is killed."""
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return
    os.kill(os.getpid(), 9)


def modules_after_an_ingest():
    with wb.Memory(embedder=WordEmbedder()) as memory, ThreadPoolExecutor(1) as pool:
        memory.ingest(NOTES, executor=pool)
    return set(sys.modules)


def jobs_held():
    return len(remote._held)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return True
