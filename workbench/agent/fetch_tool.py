"""Fetching a web page as text."""

from pathlib import Path

from workbench.agent.tool import Tool, scope
from workbench.formats.chunking import Chunker
from workbench.formats.documents.blocks import Links
from workbench.formats.documents.html import html_blocks
from workbench.formats.file import File, Options
from workbench.safety.urls import MAX_BYTES, Fetcher, checked_url, host_of


class _NoLinks(Links):
    """A stranger's relative links are not to be looked up on this disk."""

    def to_address(self, address: str) -> list[str]:
        return []


def fetch_tool(fetcher: Fetcher) -> Tool:
    def fetch_url(url: str) -> str:
        """Fetch the text of a public web page."""
        page = fetcher.get(url, scope.get().stop.is_set)
        text = _readable(page.text) if page.is_html else page.text
        return f"{text}\n[cut at {MAX_BYTES:,} bytes]" if page.is_cut else text

    return Tool(fetch_url, impact=_fetching)


def _fetching(url: str) -> str:
    return f"Sends this URL to {host_of(checked_url(url))}, and follows redirects to public hosts."


def _readable(html: str) -> str:
    file = File(Path("The page"), Options(Chunker(1, None)))
    return "".join(block.text for block in html_blocks(file, html, _NoLinks(file)).blocks).strip()
