"""Where each provider is, and which addresses are this machine."""

import ipaddress
import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from workbench import checks
from workbench.errors import InvalidInputError

OLLAMA_PORT = 11434
_PORTS = {"http": 80, "https": 443}
_BIND_ADDRESSES = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Provider:
    """`key_variable` is sent to `url` and nowhere else."""

    url: str
    key_variable: str
    length_field: str = "max_tokens"
    takes_schema: bool = True


PROVIDERS = {
    "ollama": Provider("https://ollama.com", "OLLAMA_API_KEY"),
    "gemini": Provider("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    # Few of Groq's models take a schema, but all have a JSON mode, which does not stream.
    "groq": Provider("https://api.groq.com/openai/v1", "GROQ_API_KEY", takes_schema=False),
    "nebius": Provider("https://api.tokenfactory.nebius.com/v1", "NEBIUS_API_KEY"),
    "openai": Provider("https://api.openai.com/v1", "OPENAI_API_KEY", "max_completion_tokens"),
}


def address_of(provider: str, host: str | None) -> str:
    """The base URL, in one spelling."""
    if host is not None:
        host = checks.label("host", host)
    if provider != "ollama":
        return _base_url("host", host or PROVIDERS[provider].url)
    given = (host or os.environ.get("OLLAMA_HOST", "")).strip().strip("\"'").strip()
    name = "host" if host else "OLLAMA_HOST"
    if given == "ollama.com":
        return PROVIDERS["ollama"].url
    if "://" in given:
        return _base_url(name, given)
    place, slash, path = given.partition("/")
    if isinstance(_ip_address(place), ipaddress.IPv6Address):
        place = f"[{place}]"
    return _base_url(name, f"http://{place}{slash}{path}", OLLAMA_PORT)


def is_loopback(url: str) -> bool:
    """By spelling alone: a name that resolves to this machine today may not tomorrow."""
    name = urlsplit(url).hostname or ""
    address = _ip_address(name)
    if address is None:
        return name == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _base_url(name: str, url: str, default_port: int | None = None) -> str:
    # No message repeats the URL, which may hold a password.
    if any(mark in url for mark in "@?#"):
        raise InvalidInputError(
            f"{name} must not hold a password or a query. Put the key in an environment "
            "variable, and name that with key_variable=."
        )
    try:
        parts = urlsplit(url.strip())
        usual_port = _PORTS[parts.scheme]
        port = parts.port or default_port or usual_port
    except (KeyError, ValueError):
        parts = None
    if parts is None or not url.isprintable() or " " in url.strip():
        raise InvalidInputError(
            f"{name} must be an http or https address, such as 'http://127.0.0.1:8000/v1'."
        )
    machine = parts.hostname or ""
    machine = _BIND_ADDRESSES.get(machine, machine)
    machine = f"[{machine}]" if ":" in machine else machine
    suffix = "" if port == usual_port else f":{port}"
    return f"{parts.scheme}://{machine}{suffix}{parts.path.rstrip('/')}"


def _ip_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
