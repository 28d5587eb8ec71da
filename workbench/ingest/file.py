"""What a reader is given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.ingest.options import Options


@dataclass(frozen=True)
class File:
    path: Path
    options: Options

    @cached_property
    def document(self) -> str:
        """The file's identity, however its path was spelled."""
        return self.path.resolve().as_posix()

    def source(self, place: str | int) -> str:
        """A citation, such as "a.txt:12-18" or "a.pdf:page 3". The place has no colon."""
        return f"{self.path.as_posix()}:{place}"
