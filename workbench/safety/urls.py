"""The URL guard, and fetching a page from the very address that it checked."""

import re
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING, NamedTuple

from workbench.errors import FetchError
from workbench.files import encoding_of

if TYPE_CHECKING:
    import httpx

Resolver = Callable[[str], Iterable[str]]

_LOCAL_NAMES = (".localhost", ".localdomain", ".local", ".internal", ".lan", ".home.arpa")
_NAME = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")
_NUMBER = re.compile(r"\d+|0x[0-9a-f]*")
_NAT64, _UNICAST = ip_network("64:ff9b::/96"), ip_network("2000::/3")

_MAX_REDIRECTS, MAX_BYTES, _SILENCE_SECONDS = 5, 1_000_000, 10.0
_ADDRESSES_TRIED = 4
_TEXT = re.compile(r"text/[\w.+-]+|application/(?:[\w.-]+\+)?(?:json|xml)")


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


def _public_addresses(url: "httpx.URL", resolver: Resolver) -> list[str]:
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


class Page(NamedTuple):
    text: str
    is_html: bool
    is_cut: bool


@dataclass(frozen=True)
class Fetcher:
    """It uses no proxy, which would resolve the name again, and sends no cookie or credential."""

    resolver: Resolver
    transport: "httpx.BaseTransport | None" = None

    def get(self, given: str, is_stopped: Callable[[], bool]) -> Page:
        import httpx

        url = checked_url(given)
        for _ in range(_MAX_REDIRECTS + 1):
            try:
                with self._response(url, is_stopped) as response:
                    if not response.has_redirect_location:
                        return _page(host_of(url), response, is_stopped)
                    url = _redirected(url, response.headers["location"])
            except httpx.HTTPError as error:
                raise FetchError(
                    f"{host_of(url)} cannot be read ({type(error).__name__}: {error}). "
                    "Check the URL and the network."
                ) from None
        raise FetchError(f"There were over {_MAX_REDIRECTS} redirects. Give the page's own URL.")

    @contextmanager
    def _response(
        self, url: "httpx.URL", is_stopped: Callable[[], bool]
    ) -> Iterator["httpx.Response"]:
        import httpx

        addresses = _public_addresses(url, self.resolver)[:_ADDRESSES_TRIED]
        with ExitStack() as stack:
            # A pool knows a connection by its address, and would reuse it under another name.
            transport = self.transport or stack.enter_context(httpx.HTTPTransport())
            for number, address in enumerate(addresses, 1):
                _require_going(is_stopped)
                try:
                    response = transport.handle_request(_request(url, address))
                    break
                except (httpx.ConnectError, httpx.ConnectTimeout):
                    if number == len(addresses):
                        raise
            yield stack.enter_context(closing(response))


def _request(url: "httpx.URL", address: str) -> "httpx.Request":
    """The name goes only into the Host header and the check of the certificate."""
    import httpx

    headers = {"Host": url.netloc.decode("ascii"), "User-Agent": "sce-workbench"}
    # Compressed, a small reply could unpack to any size.
    headers |= {"Accept": "text/*, application/json", "Accept-Encoding": "identity"}
    extensions = {
        "sni_hostname": host_of(url),
        "timeout": httpx.Timeout(_SILENCE_SECONDS).as_dict(),
    }
    return httpx.Request("GET", url.copy_with(host=address), headers=headers, extensions=extensions)


def _redirected(url: "httpx.URL", location: str) -> "httpx.URL":
    import httpx

    try:
        return checked_url(str(url.join(location)))
    except (FetchError, httpx.InvalidURL, ValueError) as error:
        raise FetchError(f"A redirect from {host_of(url)} was refused: {error}") from None


def _page(host: str, response: "httpx.Response", is_stopped: Callable[[], bool]) -> Page:
    kind = response.headers.get("content-type", "text/plain").partition(";")[0].strip().lower()
    if not response.is_success:
        raise FetchError(f"{host} answered HTTP {response.status_code}. Check the URL.")
    if not _TEXT.fullmatch(kind):
        raise FetchError(f"{host} sent something other than text. Download it, and ingest it.")
    if response.headers.get("content-encoding", "identity").lower() != "identity":
        raise FetchError(f"{host} compresses its reply unasked. Download it, and ingest it.")
    data = bytearray()
    for piece in response.iter_bytes():
        _require_going(is_stopped)
        data += piece
        if len(data) > MAX_BYTES:
            break
    body = bytes(data[:MAX_BYTES])
    encoding, _ = encoding_of(body, is_markup=True)
    try:
        text = body.decode(response.charset_encoding or encoding, "replace")
    except (LookupError, ValueError):
        text = body.decode(encoding, "replace")
    return Page(text, "html" in kind, len(data) > MAX_BYTES)


def _require_going(is_stopped: Callable[[], bool]) -> None:
    if is_stopped():
        raise FetchError("The fetch was stopped.")
