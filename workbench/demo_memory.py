"""The built-in memory of a fictional company."""

from types import EllipsisType
from typing import Any

import numpy as np

from workbench.encoders.embedder import Content, EmbedderSpec, vectorizer_for
from workbench.encoders.models import DEFAULT_MODEL
from workbench.files import shipped
from workbench.formats.file import read_json_lines
from workbench.memory import Memory
from workbench.settings import Settings

FOLDER = shipped("datasets") / "demo"


def demo(
    *, embedder: EmbedderSpec | EllipsisType = ..., settings: Settings | None = None
) -> Memory:
    """A new memory in RAM that holds the built-in data.

    Its passages and example questions come with their vectors, so no model loads until you ask
    a question of your own.

    >>> demo().get("mara-lindqvist").title
    'Mara Lindqvist'
    """
    memory = Memory(embedder=embedder, settings=settings)
    preload(memory)
    memory.ingest(rows("corpus"))
    add_links(memory)
    return memory


def preload(memory: Memory) -> None:
    if (vectorizer := vectorizer_for(memory.embedder)) and vectorizer.name == DEFAULT_MODEL:
        with np.load(FOLDER / "vectors.npz") as vectors:
            contents = [Content(passage["title"], passage["text"]) for passage in rows("corpus")]
            questions = [question["question"] for question in rows("questions")]
            vectorizer.preload(
                dict(zip(contents, vectors["passages"], strict=True)),
                dict(zip(questions, vectors["questions"], strict=True)),
            )


def add_links(memory: Memory) -> None:
    for group in rows("groups"):
        memory.group(group.pop("members"), **group)
    for link in rows("links"):
        memory.link(link.pop("source"), link.pop("target"), **link)


def rows(name: str) -> list[dict[str, Any]]:
    return [row for _, row in read_json_lines(FOLDER / f"{name}.jsonl")]
