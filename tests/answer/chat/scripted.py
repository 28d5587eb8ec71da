"""Scripted models and a small office, for the chat's tests."""

import json

OFFICE = [
    {"id": "mara", "title": "Mara Lindqvist", "text": "Mara leads Project Heron."},
    {"id": "heron", "title": "Project Heron", "text": "Odile Brandt approved Project Heron."},
    {"id": "dunlin", "title": "Project Dunlin", "text": "Yusuf Demir approved Project Dunlin."},
    {"id": "kiln", "title": "Kiln", "text": "The kiln is fired on Fridays with quincewood."},
    {"id": "van", "title": "Van", "text": "The van is parked behind the boathouse."},
]
KILN = "When is the kiln fired?"


def finds(entities=(), relations=(), memories=(), confidence=0.9):
    """An extractor's reply. A name or a memory may be paired with a confidence of its own."""

    def paired(items):
        return [item if isinstance(item, tuple) else (item, confidence) for item in items]

    parts = ("source", "verb", "target", "confidence")
    return json.dumps(
        {
            "entities": [
                {"name": n, "kind": "thing", "confidence": c} for n, c in paired(entities)
            ],
            "relations": [dict(zip(parts, (*r, confidence), strict=False)) for r in relations],
            "memories": [
                {"text": t, "type": "factual", "confidence": c} for t, c in paired(memories)
            ],
        }
    )


class Scripted:
    """Gives each reply in turn, and then the last one again. One that is an error is raised."""

    def __init__(self, *replies, extractions=()):
        self.scripts = {"chat": list(replies), "extraction": list(extractions)}
        self.prompts = {"chat": [], "extraction": []}

    def __call__(self, prompt):
        self.prompts[prompt.purpose].append(prompt.text)
        script = self.scripts[prompt.purpose]
        reply = script.pop(0) if len(script) > 1 else script[0]
        if isinstance(reply, BaseException):
            raise reply
        return reply(prompt) if callable(reply) else reply


def on_disk(folder):
    return b"".join(file.read_bytes() for file in folder.glob("*.db*")).lower()


def model_made(memory):
    return sorted(memory.nodes.filter(origin="model")["text"])
