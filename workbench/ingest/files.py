"""Files and folders as nodes. One reader per format."""

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.ingest.batch import Batch
from workbench.ingest.chunking import Chunker, Section
from workbench.ingest.markdown import Markdown
from workbench.ingest.progress import Progress
from workbench.ingest.records import read_records
from workbench.ingest.textfile import read_json_lines, read_text

_HAS_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
# A rule, a fence or the end of a comment that a cut left on its own.
_MARKUP_ONLY = re.compile(r"[-*_`~<>!\s]+")


@dataclass(frozen=True)
class File:
    """What a reader is given."""

    path: Path
    chunker: Chunker

    @property
    def document(self) -> str:
        """The file's identity, however its path was spelled."""
        return self.path.resolve().as_posix()

    def passages(self, text: str, sections: list[Section]) -> Iterator[Node]:
        """Chunks whose source is "file:first-last", in lines."""
        line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        whole = Node(
            id="", text=text, file=self.document, document=self.document, origin="document"
        )
        for chunk in self.chunker.chunks(whole, sections):
            start, end = chunk.span or (0, 1)
            first, last = bisect_right(line_starts, start), bisect_right(line_starts, end - 1)
            lines = f"{first}" if first == last else f"{first}-{last}"
            yield replace(chunk, source=f"{self.path.as_posix()}:{lines}")


def _read_plain(file: File) -> Batch:
    text = read_text(file.path)
    nodes = file.passages(text, [Section(file.path.stem, 0, len(text))])
    return Batch(nodes=list(nodes), documents=[file.document])


def _read_markdown(file: File) -> Batch:
    text = read_text(file.path)
    markdown = Markdown(text)
    nodes = []
    for node in file.passages(text, markdown.sections(file.path.stem)):
        if _MARKUP_ONLY.fullmatch(node.text):
            continue
        links = {_link_from(file.path, address) for address in markdown.links_in(node.text)}
        nodes.append(replace(node, links=tuple(sorted(filter(None, links)))))
    return Batch(nodes=nodes, documents=[file.document])


def _link_from(path: Path, address: str) -> str | None:
    """A relative link as "document#heading"."""
    target, _, anchor = (unquote(part) for part in address.partition("#"))
    if _HAS_SCHEME.match(address) or "\0" in target or not (target or anchor):
        return None
    linked = path.parent / target if target else path
    if target and linked.suffix == "" and linked.name not in ("", ".."):
        linked = linked.with_suffix(".md")
    return f"{Path(os.path.realpath(linked)).as_posix()}#{anchor.replace('#', '')}"


def _read_json_lines(file: File) -> Batch:
    return read_records(read_json_lines(file.path), file.chunker, file=file.document)


READERS: dict[str, Callable[[File], Batch]] = {
    ".txt": _read_plain,
    ".md": _read_markdown,
    ".markdown": _read_markdown,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
}


def read_path(given: str | os.PathLike[str], chunker: Chunker, progress: Progress) -> Batch:
    """A bad file raises if it is given alone. In a folder it is reported as skipped."""
    path = Path(os.path.expanduser(given))  # noqa: PTH111 - Path's raises for an unknown user
    if not os.fspath(given) or not os.path.exists(path):  # noqa: PTH110 - nor for a long name
        raise InvalidInputError(
            f"There is no file or folder {os.fspath(given)[:200]!r}. Check the path; "
            "to store a piece of text, use add(text)."
        )
    if not path.is_dir():
        return _read_file(path, chunker)
    batch = Batch()
    files = list(_files_under(path, batch.skipped))
    with progress("Reading", len(files), "file") as advance:
        for file in files:
            try:
                batch.extend(_read_file(file, chunker))
            except InvalidInputError as error:
                batch.skipped[file.as_posix()] = str(error).removeprefix(str(file)).strip(": ")
            advance(1)
    return batch


def _read_file(path: Path, chunker: Chunker) -> Batch:
    checks.text("The file's name", str(path))
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise InvalidInputError(f"{path} is of no known type. Save it as {', '.join(READERS)}.")
    if not path.is_file():
        raise InvalidInputError(f"{path} is not an ordinary file. Check where it points.")
    batch = reader(File(path, chunker))
    if not batch.nodes:
        batch.skipped[path.as_posix()] = "holds no text."
    return batch


def _files_under(folder: Path, skipped: dict[str, str]) -> Iterator[Path]:
    """Every file but hidden ones and stores, in a fixed order."""

    def unreadable(error: OSError) -> None:
        skipped[Path(error.filename).as_posix()] = f"cannot be read ({error.strerror})."

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            skipped[link.as_posix()] = "is a link to a folder. Ingest it by its own path."
        for name in sorted(names):
            if not name.startswith(".") and not name.endswith((".db", "-wal", "-shm")):
                yield Path(parent, name)
