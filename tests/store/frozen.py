"""Opening and reading the stores that scripts/freeze_format.py keeps."""

import json
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

import workbench as wb

FOLDER = Path(__file__).with_name("formats")
WORKSPACES = ("words", "vectors")


class Vowels:
    name = "vowels"

    def encode(self, texts):
        return [[text.count(vowel) for vowel in "aeiou"] for text in texts]


def opened(path, workspace):
    embedder = Vowels() if workspace == "vectors" else None
    now = datetime(2026, 6, 1, tzinfo=UTC)
    return wb.Memory(path, workspace=workspace, embedder=embedder, clock=lambda: now)


def contents_of(memory):
    """What was stored, as JSON. What is derived from it may change between releases."""
    is_stored = ~pl.col("id").str.starts_with("wb:entity:")
    is_users = pl.col("origin") == "user"
    agent = wb.Agent(memory, user="ilse")
    frames = {
        "nodes": memory.nodes.filter(is_stored).select("id", "kind", "title", "text", "source"),
        "synapses": memory.synapses.filter(is_users).select("source", "target", "kind", "weight"),
        "hyperedges": memory.hyperedges.filter(is_users).select("label", "members"),
        "retention": memory.retention.select("id", "layer", "pinned"),
        "bonds": memory.springs.bonds.select("source", "target"),
        "merges": memory.entity_rules.filter(kind="merge").select("name", "value"),
        "screened": memory.screened.select("id", "state"),
        "audit": memory.audit.select("event", "hash"),
    }
    chats = {name: memory.chat(conversation=name).history for name in memory.conversations}
    contents = {name: sorted(frame.rows(), key=repr) for name, frame in frames.items()} | {
        "trust": memory.trust_levels,
        "held": memory.working_memory,
        "chats": {name: [[t.question, t.reply] for t in turns] for name, turns in chats.items()},
        "tasks": [task.id for task in agent.tasks],
    }
    return json.loads(json.dumps(contents))
