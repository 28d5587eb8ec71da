"""Whether a memory's graph is worth spreading over."""

import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from html import escape

import polars as pl

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.evaluation import connections, probing
from workbench.index.live import LiveIndex
from workbench.recall.trace import Trace
from workbench.settings import Settings
from workbench.text.embedder import Embedder

# Rules of thumb, which decide only whether a remark is made.
_MANY_ISOLATED = 0.25
_RARELY_CHANGED = 0.1

_Row = tuple[str, str, str]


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
    embedder: Embedder | None,
    recall: Callable[[str, int], Trace],
    settings: Settings,
    seed: int,
    questions: str | Iterable[str] | None,
) -> Health:
    asked = None if questions is None else checks.labels("A question", questions)
    if asked == ():
        raise InvalidInputError("questions is empty. Give some, or leave it out to use probes.")
    with live.current() as index:
        entities = connections.entities(index)
        queries = asked or probing.probe_queries(index, seed)
        if embedder:
            embedder.queries(queries)  # In batches; each recall then finds its vector cached.
        return Health(
            passages=len(index.nodes),
            entities=entities,
            hubs=connections.hubs(index, entities),
            isolated=connections.isolated(index, settings),
            repeated_titles=connections.repeated_titles(index),
            spreading=probing.effect_of_spreading(recall, queries),
            is_probed=asked is None,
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
