"""Where each provider is, which addresses are this machine, and the keys to them."""

import ipaddress
import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.llm.backend import AttemptError
from workbench.parallel.remote import place

OLLAMA_PORT = 11434
_PORTS = {"http": 80, "https": 443}
_BIND_ADDRESSES = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}

_MASK = "[key]"
# Anything shorter is a placeholder for a local server, and may well be an ordinary word.
_SHORTEST_SECRET = 8
_WORD = re.compile(r"[\w*+/=%-]+(?:\.+[\w*+/=%-]+)*")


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


# Keys: read from the environment at each use, and wiped from whatever is kept or shown.


def variable_name(given: object) -> str:
    if not isinstance(given, str) or not re.fullmatch(r"[A-Z_][A-Z0-9_]*", given):
        raise InvalidInputError(
            "key_variable must be the name of an environment variable, in capitals, such as "
            "'MY_API_KEY'. Never pass the key itself."
        )
    return given


def read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        where = "" if place.get() == "caller" else " on each worker: keys are never sent there"
        raise AttemptError(
            "no_key", f"Set the environment variable {variable} to your API key{where}."
        )
    if not (key.isascii() and key.isprintable()):
        raise AttemptError(
            "no_key", f"{variable} holds a line break or a character outside ASCII. Set it again."
        )
    return key


def without_keys(text: str, variable: str | None) -> str:
    """The text without the key in `variable`, or that of any provider."""
    for key in _keys(variable):
        text = text.replace(key, _MASK)
    return text


def without_traces_of_keys(message: str, variable: str | None) -> str:
    """For errors, in which servers also quote a key in part: `sk-ab***wxyz`."""
    keys = _keys(variable)
    size = _SHORTEST_SECRET
    parts = {key[start : start + size] for key in keys for start in range(len(key) - size + 1)}
    ends = tuple(mark + key[-4:] for key in keys for mark in "*.")

    def masked(match: re.Match[str]) -> str:
        word = match[0]
        return _MASK if word.endswith(ends) or any(part in word for part in parts) else word

    return _WORD.sub(masked, without_keys(message, variable))


def _keys(variable: str | None) -> list[str]:
    names = [variable, *(provider.key_variable for provider in PROVIDERS.values())]
    values = [os.environ.get(name, "").strip() for name in names if name]
    return [value for value in values if len(value) >= _SHORTEST_SECRET]
