"""The structure that a document of any format shows by its words alone."""

from workbench.formats.documents.blocks import Block


def with_entries(blocks: list[Block], document: str) -> list[Block]:
    return blocks
