"""What `LLM` needs from each way of reaching a model, and what those ways share."""

import inspect
import re
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from workbench.llm.prompt import Prompt
from workbench.text.words import estimate_tokens

SHORTEN = "Send less: lower k, set budget=, or keep fewer turns of history."
_TEMPLATE_TOKENS = 8
_SHORTEST_REPLY = 32
_PLAIN_WORD = re.compile(r" ?\b[A-Za-z][a-z]{0,19}\b")


_THINK, END_THINK = "<think>", "</think>"

ModelFunction = Callable[[Prompt], str | Iterable[str]]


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


# Whether a prompt fits a model's window, judged without the model's tokenizer.


def likely_tokens(prompt: Prompt) -> int:
    return sum(estimate_tokens(each.content) + _TEMPLATE_TOKENS for each in prompt.messages)


def most_tokens(prompt: Prompt) -> int:
    """A generous count: digits, code and other scripts can cost a token for every byte."""
    text = prompt.text
    rest = _PLAIN_WORD.sub("", text)
    words = (len(text) - len(rest)) // 2
    return words + len(rest.encode()) + _TEMPLATE_TOKENS * len(prompt.messages)


def require_fit(prompt: Prompt, window: int, advice: str = "") -> None:
    tokens = likely_tokens(prompt)
    if tokens + _SHORTEST_REPLY > window:
        raise AttemptError(
            "too_long",
            f"The prompt is too long: about {tokens:,} tokens and a reply do not fit a context "
            f"window of {window:,}. It was not sent. {SHORTEN} {advice}".rstrip(),
        )


# A reply while it arrives.


class Draft:
    """Gathers the pieces, and holds back blanks and a `<think>` block at the start."""

    def __init__(self) -> None:
        self.has_thought = False
        self.has_think_block = False
        self.is_cut_off = False
        self.prompt_tokens: int | None = None
        self.reply_tokens: int | None = None
        self._texts: list[str] = []
        self._held = ""
        self._is_in_block = False

    @property
    def text(self) -> str:
        return encodable("".join(self._texts))

    def add(self, piece: Piece) -> str:
        """Returns the text that may be shown now."""
        if not isinstance(piece.text, str):
            raise AttemptError("bad_reply", "The server's `content` is not text. Check host=.")
        self.has_thought |= piece.is_thinking
        self.is_cut_off |= piece.is_cut_off
        self.prompt_tokens = piece.prompt_tokens or self.prompt_tokens
        self.reply_tokens = piece.reply_tokens or self.reply_tokens
        text = piece.text if self._texts else self._after_thinking(piece.text)
        if text:
            self._texts.append(text)
        return encodable(text)

    def finish(self) -> str:
        """Returns what was held back because it might have become a `<think>`."""
        rest = "" if self._is_in_block else self._held
        self._texts.append(rest)
        return rest

    def _after_thinking(self, text: str) -> str:
        text, self._held = self._held + text, ""
        if not self._is_in_block:
            text = text.lstrip()
            if text.startswith(_THINK):
                self._is_in_block = self.has_thought = self.has_think_block = True
            elif _THINK.startswith(text):
                self._held = text
                return ""
            else:
                return text
        _, end, after = text.partition(END_THINK)
        self._is_in_block = not end
        self._held = "" if end else text[-len(END_THINK) :]
        return after.lstrip()


def encodable(text: str) -> str:
    """Joins surrogate pairs that two pieces split, and replaces lone halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


# A user's function as a model.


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
