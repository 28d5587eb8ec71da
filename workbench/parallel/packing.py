"""Jobs, results and errors as bytes."""

import pickle
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from workbench.errors import ExecutorError, InvalidInputError, WorkbenchError

SAME_INSTALL = "Each worker needs the same Python, sce-workbench and modules as this process."


def pack(value: object, parts: Mapping[str, object]) -> bytes:
    """`parts` names what the user gave, so that an error can say which of it is at fault."""
    try:
        return _dumps(value)
    except WorkbenchError:
        raise
    except Exception as error:
        name = next((name for name, part in parts.items() if not _can_travel(part)), "A value")
        raise InvalidInputError(
            f"{name} cannot be pickled, so it cannot go to another process ({_said(error)}). "
            "Let it open its files, locks or connections when it is called (a retriever finds its "
            "memory in ask.memory), or use a ThreadPoolExecutor."
        ) from error


def unpack(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except WorkbenchError:
        raise
    except Exception as error:
        raise ExecutorError(
            f"What was sent between here and a worker cannot be loaded ({_said(error)}). "
            f"{SAME_INSTALL}"
        ) from error


@dataclass(frozen=True)
class Failure:
    """An error on a worker. Some errors do not survive pickling, so its words travel beside it."""

    said: str
    trace: str
    packed: bytes | None

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        trace = "".join(traceback.format_exception(error))
        return cls(_said(error), trace, _dumps(error) if _can_travel(error) else None)

    def reraise(self) -> NoReturn:
        try:
            error = unpack(self.packed) if self.packed else None
        except ExecutorError:
            error = None
        ours = as_ours(error, self.said)
        ours.add_note(f"On the worker:\n{self.trace}")
        raise ours


def as_ours(error: BaseException | None, said: str | None = None) -> WorkbenchError:
    """One of our errors stays as it is, and any other becomes the cause of one."""
    if isinstance(error, WorkbenchError):
        return error
    ours = ExecutorError(
        f"A task failed on a worker ({said or _said(error)}). To debug it, leave out executor=."
    )
    ours.__cause__ = error
    return ours


def _dumps(value: object) -> bytes:
    # Unlike pickle, it takes lambdas and what a notebook defines.
    import cloudpickle  # type: ignore[import-untyped]

    return bytes(cloudpickle.dumps(value))


def _can_travel(value: object) -> bool:
    try:
        _dumps(value)
    except Exception:
        return False
    return True


def _said(error: BaseException | None) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
