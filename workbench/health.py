"""Whether a memory's graph is worth spreading over."""

import math
import random
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
import polars as pl

from workbench import checks
from workbench.encoders.embedder import Vectorizer
from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.graph.records import Node
from workbench.index.entities import Entity
from workbench.index.index import Index
from workbench.index.live import LiveIndex
from workbench.index.weights import HUB_MENTIONS
from workbench.index.whole_graph import entity_frame
from workbench.recall.routes import Graph, routes_from
from workbench.recall.trace import Trace
from workbench.settings import Settings
from workbench.text.generic_words import is_generic
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.words import counted, key_of

_HUB_SHARE = 0.2
_SMALLEST_HUB = 10
_SOURCES_LISTED = 5
_STOCK_HEADING = 3
_OFTEN_IN_LOWER_CASE = 0.3
_TEXT, _COUNT = pl.String, pl.Int64
_GENERIC = {"id": _TEXT, "name": _TEXT, "passages": _COUNT, "why": _TEXT}

_TOP = 5
_PROBES = 50
_PROBE_WORDS = 10
# For scripts that put no spaces between words.
_PROBE_CHARACTERS = 100

# Rules of thumb, which decide only whether a remark is made.
_MANY_ISOLATED = 0.25
_RARELY_CHANGED = 0.1

_Row = tuple[str, str, str]


# What joins a memory's passages, and what joins too many or too few.


def entity_counts(index: Index) -> pl.DataFrame:
    """Every entity, the most mentioned first."""
    return entity_frame(index).with_columns(share=pl.col("passages") / max(index.passage_count, 1))


def find_hubs(index: Index, all_entities: pl.DataFrame) -> pl.DataFrame:
    """The entities and passages that are joined to so many passages that they single out none."""
    total = index.passage_count
    floor = min(max(_HUB_SHARE * total, _SMALLEST_HUB), HUB_MENTIONS)
    common = all_entities.filter(pl.col("passages") >= floor).select("id", "name", "passages")
    rows = [(node_id, name, "entity", count) for node_id, name, count in common.iter_rows()]
    for slot, node in index.passages().items():
        if (count := _linked_count(index, slot)) >= floor:
            rows.append((node.id, node.label, "passage", count))
    schema = {"id": _TEXT, "name": _TEXT, "kind": _TEXT, "passages": _COUNT}
    frame = pl.DataFrame(rows, schema=schema, orient="row")
    shared = frame.with_columns(share=pl.col("passages") / max(total, 1))
    return shared.sort("passages", "name", "id", descending=[True, False, False])


def find_generic(index: Index) -> pl.DataFrame:
    """The entities that join documents, though they look like ordinary words or stock headings."""
    rows = []
    for entity in index.entities.all():
        if len(entity.mentions) > 1 and (why := _why_generic(index, entity)):
            nodes = map(index.nodes.__getitem__, entity.mentions)
            if len({node.document or node.id for node in nodes}) > 1:
                rows.append((ids.entity_id(entity.key), entity.label, len(entity.mentions), why))
    frame = pl.DataFrame(rows, schema=_GENERIC, orient="row")
    return frame.sort("passages", "name", descending=[True, False])


def _why_generic(index: Index, entity: Entity) -> str | None:
    if is_generic(entity.key):
        return "a generic word, but declared as a name"
    about = [index.nodes[slot] for slot in entity.about]
    under = {
        node.document or node.id
        for node in about
        if TITLE_SEPARATOR in (node.title or "")
        and key_of((node.title or "").split(TITLE_SEPARATOR)[0]) != entity.key
    }
    # Two are enough if no text speaks of it.
    if len(under) >= (2 if len(about) == len(entity.mentions) else _STOCK_HEADING):
        return f"a heading in {len(under):,} documents"
    plainly = index.entities.written_in_lower_case(entity.key)
    if plainly >= _OFTEN_IN_LOWER_CASE * len(entity.mentions):
        return f"in lower case in {counted(plainly, 'passage')}"
    return None


def find_isolated(index: Index, settings: Settings) -> pl.DataFrame:
    """The passages that no hop leaves or reaches."""
    slots = np.fromiter(index.nodes, np.int32)
    joined = set[int]()
    for route in routes_from(Graph(index, settings), slots, most_offers=math.inf):
        senders = slots[route.sender]
        if isinstance(route.sender, np.ndarray):
            joined.update(senders[np.broadcast_to(route.strength > 0, len(senders))].tolist())
        elif route.strength > 0 and (len(route.targets) > 1 or senders not in route.targets):
            joined.add(int(senders))
    alone = (index.nodes[slot] for slot in index.passages().keys() - joined)
    rows = [
        (node.id, node.label, node.source, node.text)
        for node in alone
        if not _is_reached(index, node, settings)
    ]
    schema = dict.fromkeys(("id", "label", "source", "text"), _TEXT)
    return pl.DataFrame(rows, schema=schema, orient="row").sort("source", "label", "id")


def find_repeated_titles(index: Index) -> pl.DataFrame:
    """Titles that several documents or records have. The chunks of one document count once."""
    titled: dict[str, list[Node]] = defaultdict(list)
    for node in index.passages().values():
        if node.title:
            titled[" ".join(node.title.casefold().split())].append(node)
    rows = []
    for nodes in titled.values():
        holders: dict[str, str] = {}
        for node in sorted(nodes, key=lambda node: (node.span or (0, 0), node.id)):
            holders.setdefault(node.document or node.id, node.source or node.id)
        if len(holders) > 1:
            title = min(node.label for node in nodes)
            sources = sorted(holders.values())[:_SOURCES_LISTED]
            rows.append((title, len(holders), len(nodes), sources))
    schema: dict[str, Any] = {
        "title": _TEXT,
        "documents": _COUNT,
        "passages": _COUNT,
        "sources": pl.List(_TEXT),
    }
    frame = pl.DataFrame(rows, schema=schema, orient="row")
    return frame.sort("documents", "title", descending=[True, False])


def _linked_count(index: Index, slot: int) -> int:
    """A link to a long document counts once, and not once for each of its chunks."""
    node_id = index.nodes[slot].id
    others = {index.slots[s.other_end(node_id)] for s in index.synapses.at(node_id)}
    others.update(source for sources, _ in index.documents.links_to(slot) for source in sources)
    return len(others - {slot}) + sum(map(others.isdisjoint, index.documents.links_from(slot)))


def _is_reached(index: Index, node: Node, settings: Settings) -> bool:
    """Only a synapse can lead one way."""
    return settings.use_synapses and any(
        synapse.total_weight > 0 and synapse.conducts_from(synapse.other_end(node.id))
        for synapse in index.synapses.at(node.id)
    )


# Whether spreading changes what a memory returns, for which no labels are needed.


def probe_queries(index: Index, seed: int) -> list[str]:
    """A run of words from each of a sample of passages."""
    # By text, since the ids of a file's passages follow its path.
    texts = sorted({node.text.strip() or node.heading for node in index.passages().values()} - {""})
    chance, probes = random.Random(seed), []
    for text in chance.sample(texts, min(len(texts), _PROBES)):
        words = text.split()
        start = chance.randrange(max(len(words) - _PROBE_WORDS, 0) + 1)
        probes.append(" ".join(words[start : start + _PROBE_WORDS])[:_PROBE_CHARACTERS])
    return probes


def effect_of_spreading(
    recall: Callable[[str, int], Trace], queries: Sequence[str]
) -> pl.DataFrame:
    """For each query, the passages of the top five that are not there at depth 0."""
    rows = []
    for query in queries:
        trace = recall(query, _TOP)
        searched = trace.rerun(depth=0).ids
        new = [node_id for node_id in trace.ids if node_id not in searched]
        is_changed = set(trace.ids) != set(searched)
        effect = "changed" if is_changed else "same" if trace.ids == searched else "reordered"
        rows.append((query, effect, len(new), new))
    schema: dict[str, Any] = {
        "query": pl.String,
        "effect": pl.String,
        "new": pl.Int64,
        "ids": pl.List(pl.String),
    }
    return pl.DataFrame(rows, schema=schema, orient="row")


# Whether a memory's graph is worth spreading over.


@dataclass(frozen=True, eq=False, repr=False)
class Health:
    """The state of a memory's graph. `table` sums up the other frames.

    `is_probed` says that `spreading` was measured on pieces of passages, and not on questions.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> _ = memory.add("The kiln is fired on Fridays.", id="kiln")
    >>> memory.health().isolated["id"].to_list()
    ['kiln']
    """

    passages: int
    entities: pl.DataFrame
    hubs: pl.DataFrame
    isolated: pl.DataFrame
    repeated_titles: pl.DataFrame
    spreading: pl.DataFrame
    is_probed: bool
    generic: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_GENERIC))

    @property
    def table(self) -> pl.DataFrame:
        """Each measure, its value in words, and a remark where something looks wrong."""
        schema = dict.fromkeys(("measure", "value", "remark"), pl.String)
        return pl.DataFrame(list(self._rows()), schema=schema, orient="row")

    @property
    def changed(self) -> float | None:
        """The share of the queries for which spreading changed the top five."""
        effects = self.spreading["effect"].to_list()
        return effects.count("changed") / len(effects) if effects else None

    def __repr__(self) -> str:
        lines = []
        for measure, value, remark in self._rows():
            lines.append(f"{measure}: {value}")
            lines += textwrap.wrap(remark, 96, initial_indent="  ", subsequent_indent="  ")
        return "\n".join(lines)

    def _ipython_display_(self) -> None:
        # One output holds either a table or a chart, so this makes two.
        from IPython.display import publish_display_data

        from workbench import plots

        bundles = [{"text/plain": repr(self), "text/html": _as_html(self.table)}]
        if self.passages:
            bundles.append(plots.health(self)._repr_mimebundle_())
        for bundle in bundles:
            publish_display_data(bundle)  # type: ignore[no-untyped-call]

    def _rows(self) -> Iterator[_Row]:
        if not self.passages:
            yield "Passages", "0", "This memory is empty. Fill it with memory.ingest(...)."
            return
        yield "Passages", f"{self.passages:,}", ""
        yield self._entity_row()
        yield (
            "Hubs",
            _counted(self.hubs["name"]),
            "A hub touches so many passages that it singles out none. If it means nothing here, "
            "call memory.ignore_entity(name), or forget the passage."
            if len(self.hubs)
            else "",
        )
        yield (
            "Generic words that join documents",
            _counted(self.generic["name"]),
            "These may be no names. health.generic says why; memory.ignore_entity(name) stops one."
            if len(self.generic)
            else "",
        )
        yield (
            "Isolated passages",
            _share(len(self.isolated), self.passages),
            "Only search can find these. Give them titles or links, merge the spellings of a "
            "name, or give a table's column the role entity."
            if len(self.isolated) > _MANY_ISOLATED * self.passages
            else "",
        )
        yield (
            "Repeated titles",
            _counted(self.repeated_titles["title"]),
            "A mention of such a title is split between all that have it. Forget copies, and "
            "give different things different titles."
            if len(self.repeated_titles)
            else "",
        )
        yield self._spreading_row()

    def _entity_row(self) -> _Row:
        shared = self.entities.filter(pl.col("passages") > 1)["name"]
        remark = (
            "No name joins two passages. Give passages titles, or teach it your names with "
            "memory.add_entity_rule(name, pattern)."
        )
        return "Entities that join passages", _counted(shared), "" if len(shared) else remark

    def _spreading_row(self) -> _Row:
        asked = "probe queries" if self.is_probed else "your questions"
        count = len(self.spreading.filter(effect="changed"))
        remarks = []
        if (self.changed or 0) < _RARELY_CHANGED:
            remarks.append("The graph adds little to search here. Add links, or lower threshold.")
        if self.is_probed:
            remarks.append("Probes are pieces of passages. Real questions tell more: pass some.")
        measure = f"Top five changed by spreading, on {asked}"
        return measure, _share(count, len(self.spreading)), " ".join(remarks)


def health_of(
    live: LiveIndex,
    embedder: Vectorizer | None,
    recall: Callable[[str, int], Trace],
    settings: Settings,
    seed: int,
    questions: str | Iterable[str] | None,
) -> Health:
    asked = None if questions is None else checks.labels("A question", questions)
    if asked == ():
        raise InvalidInputError("questions is empty. Give some, or leave it out to use probes.")
    with live.current() as index:
        entities = entity_counts(index)
        queries = asked or probe_queries(index, seed)
        if embedder:
            embedder.queries(queries)  # In batches; each recall then finds its vector cached.
        return Health(
            passages=index.passage_count,
            entities=entities,
            hubs=find_hubs(index, entities),
            isolated=find_isolated(index, settings),
            repeated_titles=find_repeated_titles(index),
            spreading=effect_of_spreading(recall, queries),
            is_probed=asked is None,
            generic=find_generic(index),
        )


def _counted(names: pl.Series) -> str:
    first = [" ".join(name.split())[:40] for name in names.head(3)]
    more = ", …" if len(names) > len(first) else ""
    return f"{len(names):,} ({', '.join(first)}{more})" if first else "0"


def _share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.0%})" if total else "0 of 0"


def _as_html(table: pl.DataFrame) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        return "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells)

    head = row("th", map(str.capitalize, table.columns))
    body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in table.iter_rows())
    # The two classes keep MathJax from reading a name with dollar signs as a formula.
    return (
        '<table class="tex2jax_ignore mathjax_ignore" style="margin-left:0;max-width:820px">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )
