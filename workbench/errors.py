"""The errors and warnings that the package raises on purpose."""


class WorkbenchError(Exception):
    """Base of every deliberate error. The message says what to do."""


class InvalidInputError(WorkbenchError, ValueError):
    """An argument, a record or a file cannot be used as given."""


class UnknownIdError(WorkbenchError, LookupError):
    """No record has this id."""


class StoreError(WorkbenchError):
    """The store cannot be opened, read or written."""


class EmbedderError(WorkbenchError):
    """The embedder is missing, broken, or not the one that made the stored vectors."""


class ModelError(WorkbenchError):
    """A language model cannot be reached, refuses the request, or gives no usable reply."""


class ExecutorError(WorkbenchError):
    """An executor cannot be used, or a task on it failed. What was stored is kept."""


class PlanError(InvalidInputError):
    """A plan was refused, and none of it ran.

    >>> import workbench as wb
    >>> wb.Agent(wb.Memory(embedder=None)).run(wb.Plan("Look", [wb.Step("search_memory")]))
    Traceback (most recent call last):
    workbench.errors.PlanError: The plan was refused, and none of it ran.
    Step 1 (search_memory): query is missing.
    """


class TicketError(WorkbenchError):
    """A ticket was refused, and its step did not run. `reason` is one word; see docs/agent.md.

    >>> import workbench as wb
    >>> try:
    ...     wb.Agent(wb.Memory(embedder=None)).approve("0a1b")
    ... except wb.TicketError as error:
    ...     error.reason
    'unknown'
    """

    reason: str = ""


class BlockedError(WorkbenchError):
    """The firewall, a limit or the kill switch stopped a call from another program.

    >>> import workbench as wb
    >>> from workbench.integrations.langchain import MemoryRetriever
    >>> memory = wb.Memory(embedder=None)
    >>> memory.halt("a leak")
    >>> MemoryRetriever(memory).invoke("kiln")
    Traceback (most recent call last):
    workbench.errors.BlockedError: The kill switch is on (a leak). memory.resume() turns it off.
    """


class MissingExtraError(WorkbenchError, ImportError):
    """An optional package is missing, or too old."""


class FetchError(WorkbenchError):
    """A URL may not be fetched, or gives no usable text."""


class WorkbenchWarning(UserWarning):
    """Base of every deliberate warning."""


class ErasurePendingWarning(WorkbenchWarning):
    """Forgotten text is out of the memory, but its bytes could not yet be wiped from the disk."""
