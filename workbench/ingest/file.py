"""What a reader is given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.hiding import hides
from workbench.ingest.options import Options


@hides("document options")
@dataclass(frozen=True, repr=False)
class File:
    """The one argument of a reader of your own, which gives dicts as `ingest` takes them.

    >>> import tempfile, workbench as wb
    >>> def read_log(file):
    ...     for number, line in enumerate(file.path.read_text("utf-8").splitlines(), 1):
    ...         yield {"text": line, "source": file.source(number)}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "kiln.log").write_text("Lit at six.\\nCold by noon.", "utf-8")
    ...     wb.Memory(embedder=None).ingest(folder, readers={".log": read_log}).added
    2
    """

    path: Path
    options: Options

    @cached_property
    def document(self) -> str:
        """The file's identity, however its path was spelled."""
        return self.path.resolve().as_posix()

    def source(self, place: str | int) -> str:
        """A citation, such as "a.txt:12-18" or "a.pdf:page 3". The place has no colon."""
        return f"{self.path.as_posix()}:{place}"

    def __repr__(self) -> str:
        return f"File({self.path.name!r})"
