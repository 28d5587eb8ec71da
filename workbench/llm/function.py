"""A user's function as a model."""

import inspect
from collections.abc import Callable, Generator, Iterable, Mapping

from workbench.llm.backend import AttemptError, Piece
from workbench.llm.prompt import Prompt

ModelFunction = Callable[[Prompt], str | Iterable[str]]


class FunctionBackend:
    def __init__(self, function: ModelFunction, is_local: bool) -> None:
        self._function = function
        # Never the repr: that of a partial or a client shows its arguments, keys among them.
        self.name: str = getattr(function, "__name__", type(function).__name__)
        self.is_local = is_local

    def prepare(self) -> None:
        """A function has nothing to check."""

    def stream(self, prompt: Prompt) -> Generator[Piece, None, None]:
        result: object = None
        try:
            result = self._function(prompt)
            for text in _pieces(result):
                if not isinstance(text, str):
                    raise AttemptError(
                        "bad_reply",
                        f"The function gave {type(text).__name__}. "
                        "It must return a string or yield strings, and cannot be async.",
                    )
                yield Piece(text)
        except AttemptError:
            raise
        except Exception as error:
            message = f"The function raised {type(error).__name__}: {error}"
            raise AttemptError("function_error", message) from error
        finally:
            if inspect.isgenerator(result) or inspect.iscoroutine(result):
                result.close()


def _pieces(result: object) -> Iterable[object]:
    if isinstance(result, Iterable) and not isinstance(result, str | bytes | Mapping):
        return result
    return [result]
