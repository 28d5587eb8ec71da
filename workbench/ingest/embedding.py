"""Which embedder a workspace uses, and the vectors that its nodes need."""

from collections.abc import Iterable, Mapping
from types import EllipsisType

from workbench.errors import EmbedderError
from workbench.graph.records import Node
from workbench.ingest.progress import Progress
from workbench.store.reader import EmbedderInfo, Reader
from workbench.store.rows import NODES
from workbench.store.workspace import Workspace
from workbench.text.embedder import Content, Embedder, EmbedderSpec, unpack

Embedded = dict[str, tuple[bytes, bytes]]


def content_of(node: Node) -> Content:
    return Content(node.heading, node.text)


def embedder_for(spec: EmbedderSpec | Embedder) -> Embedder | None:
    return spec if spec is None or isinstance(spec, Embedder) else Embedder(spec)


def info_of(embedder: Embedder | None) -> EmbedderInfo:
    return EmbedderInfo(embedder.name, embedder.is_custom) if embedder else EmbedderInfo(None)


class Embedding:
    """Keeps vectors of two models out of one workspace.

    Opened with `embedder=None`, a workspace that has vectors can be searched by words, but takes
    no new text.
    """

    def __init__(self, workspace: Workspace, given: Embedder | EllipsisType | None) -> None:
        self._workspace = workspace
        self._follows_store = given is ...
        self._embedder = None if isinstance(given, EllipsisType) else given
        with workspace.read() as reader:
            self._stored = reader.embedder
            is_empty = reader.node_count() == 0
        wanted = self._stored if self._follows_store else info_of(self._embedder)
        if wanted != self._stored and is_empty and not workspace.database.read_only:
            with workspace.write() as writer:
                if writer.node_count() == 0:
                    writer.set_embedder(wanted)
                self._stored = writer.embedder
        self.check(self._stored)

    @property
    def name(self) -> str | None:
        return self._stored.name if self._follows_store else info_of(self._embedder).name

    @property
    def embedder(self) -> Embedder | None:
        if self._follows_store and self._stored.name and self._embedder is None:
            if self._stored.is_custom:
                raise EmbedderError(
                    f"This store was embedded by an object named {self._stored.name!r}. Pass it "
                    "as Memory(path, embedder=...), or pass embedder=None to search by words."
                )
            self._embedder = Embedder(self._stored.name)
        return self._embedder

    def check(self, stored: EmbedderInfo) -> None:
        if self._follows_store and stored != self._stored:
            self._embedder = None
        self._stored = stored
        if self._embedder and self._embedder.name != stored.name:
            raise self._mismatch(self._embedder.name)

    def embed(self, nodes: Iterable[Node], progress: Progress) -> tuple[str | None, Embedded]:
        """The embedder's name, and a content hash and vectors for each node that has content."""
        with self._workspace.read() as reader:
            self.check(reader.embedder)
            embedder = self.embedder
            self.check_write(reader, self.name, {})
            if embedder is None:
                return None, {}
            keys, contents = _keyed(embedder, nodes)
            known = reader.vectors_by_content(contents)
        return embedder.name, _embedded(embedder, keys, contents, known, progress)

    def check_write(self, reader: Reader, name: str | None, embedded: Embedded) -> None:
        """Refuse vectors that do not match the stored ones."""
        self.check(reader.embedder)
        if name != reader.embedder.name:
            raise self._mismatch(name)
        if embedded:
            _check_dimensions(name, embedded, reader.dimension())

    def reembed(self, embedder: Embedder | None, progress: Progress) -> None:
        self._workspace.database.require_writable()
        while True:
            with self._workspace.read() as reader:
                revision, nodes = reader.revision, reader.select(NODES)
            embedded = {}
            if embedder:
                embedded = _embedded(embedder, *_keyed(embedder, nodes.values()), {}, progress)
                _check_dimensions(embedder.name, embedded, None)
            with self._workspace.write() as writer:
                # Embedding is too slow to hold the write lock, so start over if others wrote.
                if writer.revision != revision:
                    continue
                for key, node in nodes.items():
                    writer.put_vectors(key, embedded.get(node.id))
                writer.set_embedder(info_of(embedder))
            self._embedder, self._stored = embedder, info_of(embedder)
            self._follows_store = False
            return

    def clear_queries(self) -> None:
        if self._embedder:
            self._embedder.clear_queries()

    def _mismatch(self, name: str | None) -> EmbedderError:
        stored, given = (
            repr(n) if n else "no model (words only)" for n in (self._stored.name, name)
        )
        keep = "Pass that object as embedder=" if self._stored.is_custom else "Leave out embedder="
        new = "embedder" if info_of(self._embedder).is_custom else repr(name)
        workspace = self._workspace.name
        place = "path" if workspace == "default" else f"path, workspace={workspace!r}"
        return EmbedderError(
            f"This store is embedded with {stored}, not with {given}. {keep} to use the store's "
            f"own, or change it with Memory({place}).reembed({new})."
        )


def _keyed(
    embedder: Embedder, nodes: Iterable[Node]
) -> tuple[dict[str, bytes], dict[bytes, Content]]:
    by_id = {node.id: content_of(node) for node in nodes if node.text.strip() or node.heading}
    keys = {node_id: embedder.key(content) for node_id, content in by_id.items()}
    return keys, {keys[node_id]: content for node_id, content in by_id.items()}


def _embedded(
    embedder: Embedder,
    keys: Mapping[str, bytes],
    contents: Mapping[bytes, Content],
    known: dict[bytes, bytes],
    progress: Progress,
) -> Embedded:
    if missing := {key: content for key, content in contents.items() if key not in known}:
        with progress("Embedding", len(missing), "passage") as advance:
            known = known | embedder.passages(missing, advance)
    return {node_id: (key, known[key]) for node_id, key in keys.items()}


def _check_dimensions(name: str | None, embedded: Embedded, stored: int | None) -> None:
    dimensions = {unpack(vectors).shape[1] for _, vectors in embedded.values()} | {stored}
    if len(sizes := sorted(filter(None, dimensions))) > 1:
        raise EmbedderError(
            f"Vectors of {sizes[0]} and of {sizes[1]} dimensions both claim to come from "
            f"{name!r}. If the model has changed, call memory.reembed(embedder)."
        )
