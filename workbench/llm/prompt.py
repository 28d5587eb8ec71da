"""What a model is asked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError

ROLES = ("system", "user", "assistant")
_CONTENT_SHOWN = 120


@dataclass(frozen=True)
class Message:
    """One message of a `Prompt`, from the "system", the "user" or the "assistant".

    >>> Prompt("Why?").messages[0]
    Message(role='user', content='Why?')
    """

    role: str
    content: str

    def __post_init__(self) -> None:
        if self.role not in ROLES:
            raise InvalidInputError(f"role must be one of {', '.join(ROLES)}; got {self.role!r}.")
        checks.text("content", self.content)

    def __repr__(self) -> str:
        shown = self.content[:_CONTENT_SHOWN] + "…" * (len(self.content) > _CONTENT_SHOWN)
        return f"Message(role={self.role!r}, content={shown!r})"


@dataclass(frozen=True, init=False)
class Prompt:
    """Messages for a model: one text, `Message`s, or dicts with `role` and `content`.

    `schema` is a JSON schema that the reply must match. `purpose` labels the call in the log.
    `node_ids` names the passages that the text draws on, so that `forget` can blank the call.

    >>> str(Prompt([Message("system", "Be brief."), Message("user", "Why?")]))
    'Be brief.\\n\\nWhy?'
    """

    messages: tuple[Message, ...]
    schema: dict[str, Any] | None
    purpose: str
    max_tokens: int | None
    temperature: float | None
    node_ids: tuple[str, ...]

    def __init__(
        self,
        messages: str | Sequence[Message | Mapping[str, str]],
        schema: Mapping[str, Any] | None = None,
        *,
        purpose: str = "",
        max_tokens: int | None = None,
        temperature: float | None = None,
        node_ids: Iterable[str] = (),
    ) -> None:
        if max_tokens is not None:
            max_tokens = checks.whole_number("max_tokens", max_tokens, 1)
        if temperature is not None:
            temperature = checks.number("temperature", temperature, 0, 2)
        vars(self).update(
            messages=_messages(messages),
            schema=None if schema is None else checks.json_object("schema", schema),
            purpose=checks.text("purpose", purpose),
            max_tokens=max_tokens,
            temperature=temperature,
            node_ids=checks.labels("node_ids", node_ids),
        )

    @property
    def text(self) -> str:
        """All messages as one text. Only a conversation needs to say who speaks."""
        if any(message.role == "assistant" for message in self.messages):
            return "\n\n".join(f"{each.role}: {each.content}" for each in self.messages)
        return "\n\n".join(message.content for message in self.messages)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Prompt({list(self.messages)}, purpose={self.purpose!r})"


def _messages(given: object) -> tuple[Message, ...]:
    if isinstance(given, str):
        given = [Message("user", given)]
    if not isinstance(given, Sequence):
        raise InvalidInputError(f"messages must be a text or a list; got {type(given).__name__}.")
    messages = tuple(map(_message, given))
    if not any(message.content.strip() for message in messages):
        raise InvalidInputError("messages holds no text. Give the model something to answer.")
    return messages


def _message(given: object) -> Message:
    if isinstance(given, Message):
        return given
    if isinstance(given, Mapping) and set(given) == {"role", "content"}:
        return Message(**given)
    raise InvalidInputError(
        "messages must hold Message objects, or dicts with just 'role' and 'content'; "
        f"got {type(given).__name__}."
    )
