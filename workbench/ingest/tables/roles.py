"""The parts that a column can play."""

ROLES = (
    "text",
    "title",
    "id",
    "entity",
    "alias",
    "speaker",
    "thread",
    "at",
    "source",
    "kind",
    "memory_type",
    "importance",
    "vector",
    "from",
    "to",
    "relation",
    "weight",
    "directed",
    "metadata",
    "ignore",
)
