"""The chat API of OpenAI, which Gemini, Groq, Nebius and most local servers also speak."""

from collections.abc import Generator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from workbench.llm.backend import AttemptError, Piece
from workbench.llm.hosts import PROVIDERS
from workbench.llm.http import END_OF_STREAM, Server, broken_off, request_fields, token_count
from workbench.llm.prompt import Prompt


@dataclass
class OpenAIBackend:
    name: str
    server: Server
    is_local: bool
    options: Mapping[str, Any]

    def prepare(self) -> None:
        self.server.require_key()

    def stream(self, prompt: Prompt) -> Generator[Piece, None, None]:
        has_ended = False
        with self.server.post("/chat/completions", self._request(prompt)) as events:
            for event in events:
                if event is END_OF_STREAM:
                    return
                choice = (event.get("choices") or [{}])[0]
                has_ended = has_ended or bool(choice.get("finish_reason") or choice.get("message"))
                yield _piece(event, choice)
        if not has_ended:
            raise broken_off()

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        """Only fields that every provider takes: Gemini and Groq refuse unknown ones."""
        provider_name, _, model = self.name.partition(":")
        provider = PROVIDERS[provider_name]
        body: dict[str, Any] = {
            "model": model,
            "messages": [asdict(message) for message in prompt.messages],
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": prompt.temperature,
            provider.length_field: prompt.max_tokens,
        }
        if prompt.schema is not None and provider.takes_schema:
            described = {"name": "reply", "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        elif prompt.schema is not None and prompt.schema.get("type") == "object":
            body.update(response_format={"type": "json_object"}, stream=False, stream_options=None)
        return request_fields(body, self.options)


def _piece(event: Mapping[str, Any], choice: Mapping[str, Any]) -> Piece:
    message = choice.get("delta") or choice.get("message") or {}
    reason = str(choice.get("finish_reason"))
    if message.get("refusal") or reason.startswith("content_filter"):
        raise AttemptError(
            "filtered", "The provider's content filter refused. Reword, or use another model."
        )
    if reason == "error":
        raise broken_off()
    usage = event.get("usage") or (event.get("x_groq") or {}).get("usage") or {}
    return Piece(
        message.get("content") or "",
        is_thinking=bool(message.get("reasoning") or message.get("reasoning_content")),
        is_cut_off=reason == "length",
        prompt_tokens=token_count(usage.get("prompt_tokens")),
        reply_tokens=token_count(usage.get("completion_tokens")),
    )
