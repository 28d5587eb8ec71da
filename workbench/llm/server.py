"""HTTP to one model server."""

import functools
import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from workbench.llm.backend import AttemptError
from workbench.llm.hosts import is_loopback
from workbench.llm.keys import read_key
from workbench.llm.refusals import failure_in_stream, quote, refusal

if TYPE_CHECKING:
    import ssl

    import httpx

_CONNECT_SECONDS = 10.0
_EVENT_STREAM_FIELDS = (":", "event:", "id:", "retry:")
END_OF_STREAM: dict[str, Any] = {"end_of_stream": True}


@dataclass(frozen=True)
class Server:
    url: str
    key_variable: str | None
    timeout: float
    transport: "httpx.BaseTransport | None"
    if_unreachable: str = "Check the address and the network."

    def require_key(self) -> None:
        if self.key_variable:
            read_key(self.key_variable)

    def client_options(self) -> dict[str, Any]:
        import httpx

        return {
            "auth": self._authorize,
            "follow_redirects": False,
            "timeout": httpx.Timeout(self.timeout, connect=min(self.timeout, _CONNECT_SECONDS)),
            "transport": self.transport,
            "trust_env": not is_loopback(self.url),  # A proxy would take the text off the machine.
            "verify": _certificates(),
        }

    @contextmanager
    def post(self, path: str, body: Mapping[str, Any]) -> Iterator[Iterator[dict[str, Any]]]:
        """The JSON objects of the response, be it one, one a line, or server-sent events."""
        import httpx

        try:
            client = httpx.Client(**self.client_options())
        except (ImportError, ValueError, OSError) as error:
            raise AttemptError(
                "unreachable",
                f"The environment's proxy or certificates are unusable ({type(error).__name__}). "
                "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE; SOCKS needs `httpx[socks]`.",
            ) from None
        try:
            with client, client.stream("POST", self.url + path, json=body) as response:
                if not response.is_success:
                    text = response.read().decode(errors="replace")
                    raise refusal(response.status_code, text, response.headers, self.key_variable)
                chunks = response.iter_bytes()
                lines = _lines(chunks) if body.get("stream") else [b"".join(chunks)]
                yield self._events(line.decode(errors="replace").strip() for line in lines)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise self._failure(error) from None
        except (AttributeError, LookupError, TypeError) as error:
            raise AttemptError(
                "bad_reply", f"{self.url} sent JSON of an unknown form ({error}). Check host=."
            ) from None

    def _authorize(self, request: "httpx.Request") -> "httpx.Request":
        # The ollama package adds OLLAMA_API_KEY for any host.
        request.headers.pop("authorization", None)
        if self.key_variable:
            request.headers["authorization"] = f"Bearer {read_key(self.key_variable)}"
        return request

    def _events(self, lines: Iterator[str]) -> Iterator[dict[str, Any]]:
        waiting_since = time.monotonic()
        for line in lines:
            if line in ("{", "[", "[{"):  # Indented JSON, from a server that does not stream.
                line += "".join(lines)
            payload = "" if line.startswith(_EVENT_STREAM_FIELDS) else line.removeprefix("data:")
            if payload:
                yield self._event(payload.strip())
                waiting_since = time.monotonic()
            elif time.monotonic() - waiting_since > self.timeout:  # Nothing but keep-alive lines.
                raise self._timed_out()

    def _event(self, payload: str) -> dict[str, Any]:
        if payload == "[DONE]":
            return END_OF_STREAM
        try:
            event = json.loads(payload)
        except (ValueError, RecursionError):
            if payload.startswith("{"):
                raise broken_off() from None
            event = None
        if isinstance(event, list) and event:
            event = event[0]
        if not isinstance(event, dict):
            raise AttemptError(
                "bad_reply", f"{self.url} did not answer in JSON: {quote(payload)} Check host=."
            )
        if event.get("error"):
            raise failure_in_stream(event, self.key_variable)
        return event

    def _failure(self, error: Exception) -> AttemptError:
        import httpx

        if isinstance(error, httpx.ReadTimeout | httpx.WriteTimeout):
            return self._timed_out()
        if isinstance(error, httpx.ReadError | httpx.WriteError | httpx.RemoteProtocolError):
            return broken_off()
        message = f"Cannot reach {self.url} ({error}). {self.if_unreachable}"
        return AttemptError("unreachable", message, may_pass=not is_loopback(self.url))

    def _timed_out(self) -> AttemptError:
        return AttemptError(
            "timeout",
            f"Timed out: {self.url} sent nothing for {self.timeout:g} s. "
            "Raise timeout=, or use a smaller model or prompt.",
        )


def broken_off() -> AttemptError:
    message = "The connection ended before the reply was complete. Try again."
    return AttemptError("interrupted", message, may_pass=True)


def request_fields(ours: Mapping[str, Any], users: Mapping[str, Any]) -> dict[str, Any]:
    """The user's options win, and None leaves a field out."""
    return {name: value for name, value in {**ours, **users}.items() if value is not None}


def token_count(value: object) -> int | None:
    return value if isinstance(value, int) else None


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # httpx's own iter_lines also breaks at U+2028 and U+0085, which JSON strings may hold.
    pending: list[bytes] = []
    for chunk in chunks:
        *whole, rest = chunk.split(b"\n")
        for end in whole:
            yield b"".join([*pending, end])
            pending.clear()
        pending.append(rest)
    yield b"".join(pending)


@functools.cache
def _certificates() -> "ssl.SSLContext":
    import httpx

    return httpx.create_ssl_context()
