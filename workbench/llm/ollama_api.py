"""Ollama's own API.

The ollama package has no `truncate` or `shift` in `chat`, and no `remote_host` in `show`, so those
two requests are plain HTTP.
"""

import re
import shlex
from collections.abc import Generator, Mapping
from dataclasses import asdict, replace
from typing import Any

from workbench.llm.backend import SHORTEN, AttemptError, Piece, most_tokens, require_fit
from workbench.llm.hosts import OLLAMA_PORT, is_loopback
from workbench.llm.http import Server, broken_off, request_fields, token_count
from workbench.llm.prompt import Prompt

_SMALLEST_WINDOW = 4096
# A window costs RAM, so going beyond this is the user's choice.
_LARGEST_WINDOW = 32768
_USUAL_REPLY = 2048


class OllamaBackend:
    def __init__(
        self,
        model: str,
        server: Server,
        is_local: bool,
        context: int | None,
        think: bool | str | None,
        options: Mapping[str, Any],
    ) -> None:
        self.name = f"ollama:{model}"
        self.is_local = is_local and not re.search(r"[:-]cloud$", model, re.IGNORECASE)
        is_default = server.url == f"http://127.0.0.1:{OLLAMA_PORT}"
        self._command = "ollama" if is_default else f"OLLAMA_HOST={shlex.quote(server.url)} ollama"
        start = (
            f"Start Ollama with `{self._command} serve`; it is at https://ollama.com/download."
            if is_loopback(server.url)
            else "Check the address, and that `ollama serve` runs on that machine."
        )
        self._server = replace(server, if_unreachable=start)
        self._model = model
        self._context = context
        self._think = think
        self._options = options
        self._is_described = False
        self._trained_window: int | None = None
        self._window = _SMALLEST_WINDOW

    def prepare(self) -> None:
        self._server.require_key()
        if self._is_described:
            return
        try:
            with self._server.post("/api/show", {"model": self._model}) as events:
                shown = next(events, {})
                details = shown.get("model_info") or {}
                length = details.get(f"{details.get('general.architecture')}.context_length")
        except AttemptError as failure:
            if failure.status == "not_found":  # A gateway may pass on nothing but /api/chat.
                return
            raise
        self._trained_window = token_count(length)
        # A copy of a cloud model can have any name.
        self.is_local = self.is_local and not shown.get("remote_host")
        self._is_described = True

    def stream(self, prompt: Prompt) -> Generator[Piece, None, None]:
        return self._pieces(self._request(prompt))

    def _pieces(self, body: Mapping[str, Any]) -> Generator[Piece, None, None]:
        window = body["options"]["num_ctx"]
        try:
            with self._server.post("/api/chat", body) as events:
                for event in events:
                    message = event.get("message") or {}
                    yield Piece(message.get("content") or "", bool(message.get("thinking")))
                    if event.get("done"):
                        yield _ending(event, window)
                        return
        except AttemptError as failure:
            raise self._with_remedy(failure) from None
        raise broken_off()

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        ours = {"num_predict": prompt.max_tokens, "temperature": prompt.temperature}
        options = request_fields(ours, self._options)
        reply = max(token_count(options.get("num_predict")) or 0, 0) or _USUAL_REPLY
        body = {
            "model": self._model,
            "messages": [asdict(message) for message in prompt.messages],
            "stream": True,
            "truncate": False,
            "shift": False,
            "think": self._think,
            "format": prompt.schema,
            "options": {**options, "num_ctx": self._window_for(prompt, reply)},
        }
        return request_fields(body, {})

    def _window_for(self, prompt: Prompt, reply: int) -> int:
        wanted = self._context or _LARGEST_WINDOW
        limit = min(wanted, self._trained_window or wanted)
        require_fit(prompt, limit, "" if limit == self._trained_window else "Or raise context=.")
        if self._context:
            return limit
        # It doubles and never shrinks, because Ollama reloads the model at every change.
        needed = min(most_tokens(prompt) + reply, limit)
        while self._window < needed:
            self._window *= 2
        return min(self._window, limit)

    def _with_remedy(self, failure: AttemptError) -> AttemptError:
        if failure.status == "not_found" and self._model in str(failure):
            pull = f"{self._command} pull {shlex.quote(self._model)}"
            message = f"Ollama does not have this model. Run `{pull}`.{self._pulled_models()}"
            return AttemptError("not_found", message)
        if failure.status == "unauthorized" and is_loopback(self._server.url):
            advice = f"For a cloud model, run `{self._command} signin`."
            return AttemptError("unauthorized", f"{failure} {advice}")
        return failure

    def _pulled_models(self) -> str:
        try:
            import ollama

            with ollama.Client(self._server.url, **self._server.client_options()) as client:
                names = sorted(str(each.model) for each in client.list().models)
        except Exception:  # Only a hint. Even the import fails on some valid OLLAMA_HOST values.
            return ""
        return f" It has: {', '.join(names[:20])}." if names else ""


def _ending(event: Mapping[str, Any], window: int) -> Piece:
    prompt_tokens = token_count(event.get("prompt_eval_count"))
    if prompt_tokens is not None and prompt_tokens >= window:
        raise AttemptError(
            "too_long",
            f"The prompt is too long: it filled the context window of {window:,} tokens, so Ollama "
            f"may have cut it. {SHORTEN}",
        )
    return Piece(
        is_cut_off=event.get("done_reason") == "length",
        prompt_tokens=prompt_tokens,
        reply_tokens=token_count(event.get("eval_count")),
    )
