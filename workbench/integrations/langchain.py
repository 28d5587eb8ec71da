"""A memory as a LangChain retriever."""

import asyncio
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph.where import Where, WhereSpec
from workbench.integrations.handover import Handover, SettingsSpec, needing, settings_of
from workbench.memory import Memory
from workbench.recall.trace import Focus
from workbench.settings import resolve

with needing("langchain"):
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever

__all__ = ["MemoryRetriever"]


class MemoryRetriever(BaseRetriever):
    """Gives a `Document` for each passage of `memory.recall`, or raises `BlockedError`.

    `settings` is a `Settings` or the path of a saved one; left out, they are the memory's own.
    Any field of `Settings` may be given as a keyword, here or to `invoke`, and so may `focus`
    and `where`.

    >>> import workbench as wb
    >>> retriever = MemoryRetriever(wb.demo(embedder=None), k=1)
    >>> [document.id for document in retriever.invoke("Who is Mara Lindqvist?")]
    ['mara-lindqvist']
    """

    memory: Memory
    # Not as `Settings`, which pydantic would take apart as a dataclass.
    settings: Any
    focus: Any = None
    where: Any = None

    def __init__(
        self,
        memory: Memory,
        *,
        settings: SettingsSpec = None,
        focus: Focus | None = None,
        where: WhereSpec | None = None,
        **overrides: Any,
    ) -> None:
        if not isinstance(memory, Memory):
            raise InvalidInputError(
                "Give a Memory, such as Memory('team.db', read_only=True); "
                f"got {type(memory).__name__}."
            )
        fields = {
            name: overrides.pop(name) for name in BaseRetriever.model_fields & overrides.keys()
        }
        chosen = resolve(memory.settings, settings_of(settings), overrides)
        focus = None if focus is None else checks.labels("focus", focus)
        where = None if where is None else Where(where).spec
        fields |= {"memory": memory, "settings": chosen, "focus": focus, "where": where}
        super().__init__(**fields)

    def _get_relevant_documents(
        self, query: str, *, run_manager: Any, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)  # LangChain's own, which it passes on.
        for name in ("focus", "where"):
            if options.get(name) is None:
                options[name] = getattr(self, name)
        settings = settings_of(options.pop("settings", None)) or self.settings
        trace = self.memory.recall(query, settings=settings, **options)
        return [
            Document(found.pop("text"), id=node.id, metadata=node.metadata | found)
            for node, found in zip(trace.passages, Handover(trace).passages(), strict=True)
        ]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any, **options: Any
    ) -> list[Document]:
        # The inherited method takes no keywords.
        return await asyncio.to_thread(
            self._get_relevant_documents, query, run_manager=run_manager, **options
        )

    def __repr__(self) -> str:
        return f"MemoryRetriever({self.memory!r}, settings={self.settings!r})"

    __str__ = __repr__
