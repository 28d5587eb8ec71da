"""Gather the documents that datasets/document_questions.jsonl asks about, and check its quotes.

Usage: python -m scripts.gather_documents FOLDER

It unpacks packages of Debian 12 (bookworm) with apt-get and dpkg-deb, and installs nothing.
Checking the quotes in PDFs takes pdftotext, from poppler-utils.
"""

import argparse
import gzip
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import lxml.html

ROOT = Path(__file__).resolve().parent.parent
QUESTIONS = ROOT / "datasets" / "document_questions.jsonl"


class Part(NamedTuple):
    """The files under a package's `folder` that match one of the space-separated `patterns`."""

    collection: str
    package: str
    folder: str
    patterns: str


PARTS = (
    Part(
        "postgres",
        "postgresql-doc-15",
        "usr/share/doc/postgresql-doc-15/html",
        "runtime-config*.html datatype*.html auth-*.html wal*.html backup*.html routine-*.html "
        "app-pgdump.html app-pgrestore.html app-pgbasebackup.html continuous-archiving.html "
        "warm-standby*.html hot-standby.html explicit-locking.html transaction-iso.html "
        "errcodes-appendix.html limits.html predefined-roles.html ddl-priv.html "
        "functions-string.html functions-admin.html sql-vacuum.html sql-createindex.html",
    ),
    Part("docker", "docker-doc", "usr/share/doc/docker-doc", "reference/**/*.md* deprecated.md*"),
    Part("policy", "debian-policy", "usr/share/doc/debian-policy/policy.html/_sources", "*.rst*"),
    Part("policy", "debian-policy", "usr/share/doc/debian-policy/fhs", "fhs-3.0.pdf*"),
    Part("papers", "r-cran-rcpp", "usr/lib/R/site-library/Rcpp/doc", "*.pdf"),
    Part("papers", "r-cran-rcppgsl", "usr/lib/R/site-library/RcppGSL/doc", "*.pdf"),
    Part("papers", "r-cran-rcpparmadillo", "usr/lib/R/site-library/RcppArmadillo/doc", "*.pdf"),
    Part("papers", "r-cran-rcppeigen", "usr/lib/R/site-library/RcppEigen/doc", "*.pdf"),
)


def read_questions(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=True)
    return done.stdout


def unpack(package: str, into: Path) -> str:
    """Returns the package's version."""
    into.mkdir()
    _run("apt-get", "download", package, cwd=into)
    [archive] = into.glob("*.deb")
    _run("dpkg-deb", "-x", archive, into)
    return _run("dpkg-deb", "-f", archive, "Version").strip()


def copy(part: Part, unpacked: Path, folder: Path) -> list[str]:
    """Files lose the .gz that Debian adds, and the .txt that Sphinx adds. Returns the problems."""
    base, problems = unpacked / part.folder, []
    for pattern in part.patterns.split():
        files = sorted(base.glob(pattern))
        if not files:
            problems.append(f"{part.package} no longer holds {part.folder}/{pattern}.")
        for file in files:
            name = file.relative_to(base).as_posix().removesuffix(".gz").replace(".rst.txt", ".rst")
            target = folder / part.collection / name
            target.parent.mkdir(parents=True, exist_ok=True)
            data = file.read_bytes()
            target.write_bytes(gzip.decompress(data) if file.suffix == ".gz" else data)
    return problems


def gather(folder: Path) -> list[str]:
    """A package that fails costs the others nothing. Returns the problems."""
    versions, problems = {}, []
    with tempfile.TemporaryDirectory() as scratch:
        for package in dict.fromkeys(part.package for part in PARTS):
            unpacked = Path(scratch, package)
            try:
                versions[package] = unpack(package, unpacked)
            except subprocess.CalledProcessError as error:
                problems.append(
                    f"The package {package} is missing. Run apt-get update, with Debian 12 among "
                    f"apt's sources. {error.cmd[0]} said: {error.stderr.strip()}"
                )
                continue
            print(package, versions[package])
            for part in PARTS:
                if part.package == package:
                    problems += copy(part, unpacked, folder)
    (folder / "versions.json").write_text(json.dumps(versions, indent=2) + "\n", encoding="utf-8")
    return problems


def words(text: str) -> str:
    """Without case and punctuation, and with a space at either end."""
    found = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
    return f" {' '.join(found)} "


@cache
def words_in(file: Path) -> str:
    """Read without the library's own readers, since they are what the questions test."""
    if file.suffix == ".pdf":
        return words(_run("pdftotext", "-layout", file, "-"))
    if file.suffix == ".html":
        return words(" ".join(lxml.html.fromstring(file.read_bytes()).itertext()))
    return words(file.read_text(encoding="utf-8"))


def check(questions: Iterable[dict[str, Any]], folder: Path) -> list[str]:
    """A line for each file or quote that is gone."""
    problems, reads_pdf = [], shutil.which("pdftotext")
    for question in questions:
        for label in (label for need in question["gold"] for label in need):
            name = f"{question['collection']}/{label['source']}"
            if not (folder / name).is_file():
                problems.append(f"{name} is missing.")
            elif name.endswith(".pdf") and not reads_pdf:
                problems.append("The quotes in PDFs were not checked. Install poppler-utils.")
            elif words(label["quote"]) not in words_in(folder / name):
                problems.append(f"{question['id']}: {name} no longer says {label['quote']!r}.")
    return list(dict.fromkeys(problems))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Gather the documents of the benchmark.")
    parser.add_argument("folder", type=Path, help="where they go, outside the checkout")
    folder = parser.parse_args(arguments).folder.resolve()
    if folder.is_relative_to(ROOT):
        parser.error("Name a folder outside the checkout: the documents are not ours to commit.")
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        parser.error("This needs apt-get and dpkg-deb. Run it on Debian 12, or in its container.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"{folder} cannot be made: {error.strerror}.")
    if problems := gather(folder) + check(read_questions(QUESTIONS), folder):
        sys.exit("\n".join(problems))
    print(f"The documents are in {folder}, and every quote was found.")


if __name__ == "__main__":
    main()
