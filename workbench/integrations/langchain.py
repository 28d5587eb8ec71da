"""A memory as a LangChain retriever."""

import asyncio
from collections.abc import Mapping
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph.where import Where, WhereSpec
from workbench.integrations.handover import Handover, SettingsSpec, needing, settings_of
from workbench.memory import Memory
from workbench.recall.trace import Focus, Moment
from workbench.settings import resolve

with needing("langchain"):
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever

__all__ = ["MemoryRetriever"]

_OWN = ("focus", "where", "as_of")


class MemoryRetriever(BaseRetriever):
    """Gives a `Document` for each passage of `memory.recall`, or raises `BlockedError`.

    `settings` is a `Settings` or the path of a saved one; left out, they are the memory's own.
    Any field of `Settings` may be given as a keyword, here or to `invoke`, and so may `focus`,
    `as_of` and `where`, which LangChain calls `filter`. `search_kwargs` is a dict of the same.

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
    as_of: Any = None

    def __init__(
        self,
        memory: Memory,
        *,
        settings: SettingsSpec = None,
        focus: Focus | None = None,
        where: WhereSpec | None = None,
        filter: WhereSpec | None = None,
        as_of: Moment | None = None,
        search_kwargs: Mapping[str, Any] | None = None,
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
        given = {"focus": focus, "where": where, "filter": filter, "as_of": as_of}
        options = _merged(given | overrides, search_kwargs)
        focus, where, as_of = (options.pop(name, None) for name in _OWN)
        fields |= {
            "memory": memory,
            "settings": resolve(memory.settings, settings_of(settings), options),
            "focus": None if focus is None else checks.labels("focus", focus),
            "where": None if where is None else Where(where).spec,
            "as_of": None if as_of is None else checks.moment_or_day("as_of", as_of),
        }
        super().__init__(**fields)

    def _get_relevant_documents(
        self, query: str, *, run_manager: Any, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)  # LangChain's own, which it passes on.
        options = _merged(options, options.pop("search_kwargs", None))
        for name in _OWN:
            if options.get(name) is None:
                options[name] = getattr(self, name)
        settings = settings_of(options.pop("settings", None)) or self.settings
        trace = self.memory.recall(query, settings=settings, **options)
        documents = []
        for node, found in zip(trace.passages, Handover(trace).passages(), strict=True):
            text, _ = found.pop("text"), found.pop("metadata")
            documents.append(Document(text, id=node.id, metadata=node.metadata | found))
        return documents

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


def _merged(options: Mapping[str, Any], search_kwargs: object) -> dict[str, Any]:
    """Under the names of `recall`. Of two filters, neither may be dropped in silence."""
    if not isinstance(search_kwargs, Mapping | None):
        raise InvalidInputError(
            f"search_kwargs must be a dict; got {type(search_kwargs).__name__}."
        )
    merged: dict[str, Any] = {}
    for given, value in (*options.items(), *(search_kwargs or {}).items()):
        name = "where" if given == "filter" else given
        if merged.get(name) is None:
            merged[name] = value
        elif value is not None:
            twice = "A filter (where or filter)" if name == "where" else name
            raise InvalidInputError(f"{twice} is given twice. Give it once.")
    return merged
