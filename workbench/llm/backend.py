"""What `LLM` needs from each way of reaching a model."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol

from workbench.llm.prompt import Prompt


@dataclass(frozen=True)
class Piece:
    """A part of a reply, or what the server says about the whole."""

    text: str = ""
    is_thinking: bool = False
    is_cut_off: bool = False
    prompt_tokens: int | None = None
    reply_tokens: int | None = None


class AttemptError(Exception):
    """One attempt failed. It may quote a server, and so a key: it never leaves `LLM`."""

    def __init__(
        self, status: str, message: str, *, may_pass: bool = False, delay: float | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.may_pass = may_pass
        self.delay = delay


class Backend(Protocol):
    name: str
    is_local: bool

    def prepare(self) -> None:
        """Check what can be checked without sending the prompt. This may change `is_local`."""

    def stream(self, prompt: Prompt) -> Generator[Piece, None, None]:
        """The reply, or an `AttemptError`. Nothing is sent until the first piece is asked for."""
