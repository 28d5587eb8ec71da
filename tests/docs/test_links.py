"""Whatever points into the project leads somewhere."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import NOTEBOOKS, PAGES, ROOT, anchors, links, name_of

SOURCE_FOLDERS = ("workbench", "widgets", "scripts", "datasets", "notebooks")


def is_broken(page, link):
    parts = urlsplit(link)
    if parts.scheme:
        return False
    target = page.parent / unquote(parts.path) if parts.path else page
    if not target.exists():
        return True
    return bool(parts.fragment) and unquote(parts.fragment) not in anchors(target)


@pytest.mark.parametrize("page", [*PAGES, *NOTEBOOKS], ids=name_of)
def test_links_and_anchors_resolve(page):
    assert [link for link in links(page) if is_broken(page, link)] == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    text = "# Why `not`?\n[a](#why-not) [b](a.md#why) ![c](c.png) [d](https://example.org)"
    page.write_text(text, "utf-8")
    assert [link for link in links(page) if is_broken(page, link)] == ["a.md#why", "c.png"]


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert {f"docs/{page.name}" for page in pages} - set(links(readme)) == set()


def test_messages_and_docstrings_name_pages_that_exist():
    files = (file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*"))
    broken = [
        (file.name, link)
        for file in files
        if file.suffix in (".py", ".md", ".ipynb") and ".ipynb_checkpoints" not in file.parts
        for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", file.read_text("utf-8"))
        if is_broken(PAGES[0], link)
    ]
    assert broken == []
