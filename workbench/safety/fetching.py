"""Fetching a page from the very address that the URL guard checked, hop by hop."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from workbench.errors import FetchError
from workbench.safety.urls import Resolver, checked_url, host_of, public_addresses

if TYPE_CHECKING:
    import httpx

MAX_REDIRECTS, MAX_BYTES, SILENCE_SECONDS = 5, 1_000_000, 10.0
_ADDRESSES_TRIED = 4
_TEXT = re.compile(r"text/[\w.+-]+|application/(?:[\w.-]+\+)?(?:json|xml)")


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
        for _ in range(MAX_REDIRECTS + 1):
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
        raise FetchError(f"There were over {MAX_REDIRECTS} redirects. Give the page's own URL.")

    @contextmanager
    def _response(
        self, url: "httpx.URL", is_stopped: Callable[[], bool]
    ) -> Iterator["httpx.Response"]:
        import httpx

        addresses = public_addresses(url, self.resolver)[:_ADDRESSES_TRIED]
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
    extensions = {"sni_hostname": host_of(url), "timeout": httpx.Timeout(SILENCE_SECONDS).as_dict()}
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
    try:
        text = data[:MAX_BYTES].decode(response.charset_encoding or "utf-8-sig", "replace")
    except (LookupError, ValueError):
        text = data[:MAX_BYTES].decode("utf-8-sig", "replace")
    return Page(text, "html" in kind, len(data) > MAX_BYTES)


def _require_going(is_stopped: Callable[[], bool]) -> None:
    if is_stopped():
        raise FetchError("The fetch was stopped.")
