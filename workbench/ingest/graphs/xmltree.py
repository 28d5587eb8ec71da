"""An XML file as a tree, with no entities, no fetching and bounded nesting."""

from contextlib import suppress
from pathlib import Path
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from workbench.errors import InvalidInputError
from workbench.ingest import limits
from workbench.ingest.textfile import read_text


def read_xml(path: Path) -> Element:
    """Tags come without their namespace prefix."""
    with suppress(expat.ExpatError, LookupError):
        return _parsed(path, path.read_bytes())
    # An editor may save in another encoding than the one that the file declares.
    try:
        return _parsed(path, read_text(path).lstrip())
    except expat.ExpatError as error:
        raise InvalidInputError(
            f"{path} is not valid XML ({error}). Export it again from its own program."
        ) from None


def _parsed(path: Path, data: bytes | str) -> Element:
    tree, parser, depth = TreeBuilder(), expat.ParserCreate(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.MAX_NESTING:
            raise limits.too_deep(path)
        tree.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        tree.end(tag.rpartition(":")[2])

    def refuse(name: str, *_: object) -> NoReturn:
        raise InvalidInputError(
            f"{path} has the XML entity {name!r}, and entities are not expanded. "
            "Write its text in its place, and remove the DOCTYPE."
        )

    parser.buffer_text = True
    # A default in a DOCTYPE would be copied to every element.
    parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = tree.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    parser.Parse(data, True)
    return tree.close()
