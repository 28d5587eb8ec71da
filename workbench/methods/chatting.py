"""Chat and personas. docs/answers.md explains them."""

from typing import TYPE_CHECKING, Any, cast

from workbench.answer.asking import Model
from workbench.answer.chat import Chat
from workbench.answer.chat_history import conversations_of
from workbench.answer.extraction import ModelExtractor
from workbench.answer.personas import Personas
from workbench.methods.parts import Parts

if TYPE_CHECKING:
    from workbench.memory import Memory


class ChattingMethods(Parts):
    def chat(
        self,
        llm: Model | None = None,
        *,
        conversation: str = "default",
        extract: bool | ModelExtractor = False,
        **options: Any,
    ) -> Chat:
        """Open a conversation, where it was left. With no `llm`, it quotes the best evidence.

        With `extract`, what the user states becomes memories. `Chat` lists the other options.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> chat = memory.chat(lambda prompt: "On Fridays [1].", conversation="pottery")
        >>> chat.send("When is the kiln fired?").text
        'On Fridays [1].'
        """
        return Chat(
            cast("Memory", self), llm, conversation=conversation, extract=extract, **options
        )

    @property
    def conversations(self) -> list[str]:
        """The names of those that hold a turn."""
        return conversations_of(self._store)

    @property
    def personas(self) -> Personas:
        """Who the user and the assistant are, in every conversation of the workspace."""
        return Personas(self._store)
