"""The hardware and the versions that a measurement was made with."""

import os
import platform
import re
import sqlite3
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

_PACKAGES = "sce-workbench numpy polars igraph bm25s sentence-transformers torch".split()


def hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        described = Path("/proc/cpuinfo").read_text("utf-8", errors="replace")
        processor = next(iter(re.findall(r"model name\s*: (.+)", described)), processor)
    parts = [processor, f"{os.cpu_count()} cores"]
    with suppress(AttributeError, OSError, ValueError):
        ram = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        parts.append(f"{ram / 1e9:.0f} GB of RAM")
    parts.append(platform.system())
    if threads := os.environ.get("OMP_NUM_THREADS"):
        parts.append(f"OMP_NUM_THREADS={threads}")
    return ", ".join(parts)


def versions() -> dict[str, str]:
    found = {"Python": platform.python_version(), "SQLite": sqlite3.sqlite_version}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found
