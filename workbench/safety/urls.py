"""The URL guard: only http and https, and only to public addresses."""

import re
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING

from workbench.errors import FetchError

if TYPE_CHECKING:
    import httpx

Resolver = Callable[[str], Iterable[str]]

_LOCAL_NAMES = (".localhost", ".localdomain", ".local", ".internal", ".lan", ".home.arpa")
_NAME = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")
_NUMBER = re.compile(r"\d+|0x[0-9a-f]*")
_NAT64, _UNICAST = ip_network("64:ff9b::/96"), ip_network("2000::/3")
# Some versions of Python take these for global.
_NOT_PUBLIC = tuple(
    map(
        ip_network,
        (
            "168.63.129.16/32",  # Azure's host agent.
            "192.0.0.0/24",  # Protocol assignments.
            "192.88.99.0/24",  # 6to4 relays.
            "2001::/23",  # Teredo, and other protocol assignments.
            "2002::/16",  # 6to4, which tunnels to any IPv4 address.
            "3fff::/20",  # Documentation.
        ),
    )
)
_ONLY_PUBLIC = "Only public addresses can be fetched."


def checked_url(given: str) -> "httpx.URL":
    """All that can be checked without asking a name server."""
    import httpx

    try:
        url = httpx.URL(given)
        host = host_of(url)
    except (httpx.InvalidURL, ValueError):
        raise FetchError(f"{given[:200]!r} is not a valid URL. Mend it.") from None
    if url.scheme not in ("http", "https") or not host:
        raise FetchError(f"{given[:200]!r} is no http or https URL. Give one with a host.")
    if url.userinfo:
        raise FetchError("The URL holds a user name or a password. Leave them out.")
    if url.port is not None and not 0 < url.port < 65536:
        raise FetchError(f"{url.port} is no port. Give one from 1 to 65535.")
    if _address(host):
        _require_public(host, host)
    elif _NUMBER.fullmatch(host.rpartition(".")[2]):
        # Resolvers read 2130706433, 0x7f.1 and 127.1 as addresses, and not all alike.
        raise FetchError(f"{host} is an address in disguise. Write it as four decimal numbers.")
    elif not _NAME.fullmatch(host) or "." not in host or host.endswith(_LOCAL_NAMES):
        raise FetchError(f"{host[:200]!r} is no public host name. {_ONLY_PUBLIC}")
    return url


def public_addresses(url: "httpx.URL", resolver: Resolver) -> list[str]:
    """The addresses of a checked URL's host. One that is not public refuses them all."""
    host = host_of(url)
    try:
        found = [host] if _address(host) else list(dict.fromkeys(resolver(host)))
    except (OSError, UnicodeError):
        found = []
    if not found:
        raise FetchError(f"{host} has no address. Check the name, and the network.")
    return [_require_public(host, address) for address in found]


def system_resolver(host: str) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def host_of(url: "httpx.URL") -> str:
    return url.raw_host.decode("ascii").lower().removesuffix(".")


def _require_public(host: str, given: str) -> str:
    address = _address(given)
    if address is None or not _is_public(address):
        leads = "" if host == given else f" leads to {given}, which"
        raise FetchError(f"{host}{leads} is not a public address. {_ONLY_PUBLIC}")
    return str(getattr(address, "ipv4_mapped", None) or address)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(text)
    return None


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.scope_id:
            return False
        if address.ipv4_mapped or address in _NAT64:
            return _is_public(IPv4Address(address.packed[-4:]))
        if address not in _UNICAST:
            return False
    is_special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not is_special
