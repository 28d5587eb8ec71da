"""Which code and which models made a report."""

import hashlib
import json
import os
import platform
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution, version
from pathlib import Path
from typing import Any

from workbench.encoders import cross_encoder, hub
from workbench.encoders.embedder import Vectorizer
from workbench.encoders.models import INT8
from workbench.settings import Settings

_OURS = "sce-workbench"
_PACKAGES = (_OURS, "numpy", "polars", "igraph", "onnxruntime", "sentence-transformers", "torch")
_SOURCE = Path(__file__).parent.parent
_GIT_SECONDS = 10


def of_code() -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    commit, is_modified = _commit(_SOURCE)
    return {"versions": versions, "commit": commit, "modified": is_modified}


@cache
def _commit(source: Path) -> tuple[str | None, bool | None]:
    """With whether the source differs from it. Asked once, as a process keeps the code it has."""
    # Only the folder just above counts: an environment may lie inside a repository of the user's.
    if (source.parent / ".git").exists():
        with suppress(OSError, subprocess.SubprocessError):
            changes = _git(source, "status", "--porcelain", "--", ".")
            return _git(source, "rev-parse", "HEAD"), bool(changes)
        return None, None
    # Installers note where a package came from (PEP 610).
    with suppress(PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(distribution(_OURS).read_text("direct_url.json") or "{}")
        return origin["vcs_info"]["commit_id"], False
    return None, None


def _git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["git", "--no-optional-locks", *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=_GIT_SECONDS,
    )
    return done.stdout.decode(errors="replace").strip()


def of_models(embedder: Vectorizer | None, rerankers: Iterable[object]) -> dict[str, Any]:
    """`rerankers` are values of the setting. An object or a function has no revision."""
    revisions: dict[str, str | None] = {}
    for given in filter(None, rerankers):
        written = Settings().replace(rerank=given).to_dict()["rerank"]
        name = cross_encoder.MODEL if given is True else written
        if name not in revisions:
            revisions[name] = None if callable(given) else revision_of(name)
    names = list(revisions)
    if embedder:
        name = embedder.name
        revisions[name] = None if embedder.is_custom else revision_of(name.removesuffix(INT8))
    return {"rerankers": names, "revisions": revisions}


def revision_of(name: str) -> str | None:
    """The hub's commit of a model on this machine, or a hash of a folder's files."""
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's raises for an unknown user
    if not os.path.isdir(folder):  # noqa: PTH112 - and for a long name
        snapshot = hub.folder_with(name)
        return snapshot.name if snapshot else None
    digest = hashlib.sha256()
    files = {file.relative_to(folder).parts: file for file in folder.rglob("*") if file.is_file()}
    for parts, file in sorted(files.items()):
        if not any(part.startswith(".") for part in parts):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"
