"""The tools that read and write the memory."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from workbench import checks
from workbench.agent.tool import Output, Prediction, Tool, firewall_of, scope
from workbench.answer.defaults import for_answering
from workbench.engine import engine_of, index_of
from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch
from workbench.graph import ids
from workbench.graph.learned import EVIDENCE
from workbench.graph.provenance import DREW_ON, is_version
from workbench.graph.records import Node, Synapse, hyperedge_from, synapse_from
from workbench.graph.tasks import REFLECTION
from workbench.index.index import Index
from workbench.memory import Memory
from workbench.recall.trace import Trace
from workbench.recall.validity import end_of, has_ended, successors
from workbench.safety.quarantine import screen
from workbench.store.erasure import with_what_was_made
from workbench.store.tables import NODES
from workbench.text.quotations import Originals
from workbench.text.words import counted

SOURCE = "agent:written"
_MOST_PASSAGES = 50

MemoryType = Literal[
    "factual", "episodic", "relational", "emotional", "procedural", "opinion", "causal"
]


def recalled(
    memory: Memory, query: str, k: int, focus: str | None = None, *, with_notes: bool = True
) -> Trace:
    """The notes of reflection repeat earlier goals, so they match a like goal best of all."""
    settings = for_answering(memory, memory.settings)
    trace = memory.recall(query, k, focus=focus or None, settings=settings)
    # The filter looks at every node, so it is used only when it is needed.
    if not with_notes and any(node.source == REFLECTION for node in trace.passages):
        trace = trace.rerun(where=lambda node: node.source != REFLECTION)
    if trace.blocked is not None:
        raise InvalidInputError(trace.blocked)
    return trace


def listed(memory: Memory, nodes: Iterable[Node], width: int) -> str:
    """A line for each, which starts with its id."""
    firewall = firewall_of(memory)
    with index_of(memory) as index:
        marked = [(n.id, _mark(index, n) + _said(n)) for n in nodes]
    said = ((node_id, firewall.inspect(text, "context").text) for node_id, text in marked)
    return "\n".join(f"{node_id}: {shortened(text, width)}" for node_id, text in said)


def _mark(index: Index, node: Node) -> str:
    if successors(index, node.id):
        return "(superseded) "
    if not has_ended(index, node.id):
        return ""
    state = "earlier version, until" if node.version_of else "expired"
    return f"({state} {end_of(index, node.id):%Y-%m-%d}) "


def sources_of(nodes: Iterable[Node]) -> tuple[str, ...]:
    """A task that read an earlier version drew on the node itself, and is erased with that."""
    return tuple(dict.fromkeys(node.version_of or node.id for node in nodes))


def shortened(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[:width]}…"


def evidence_links(node_id: str, sources: Iterable[str]) -> list[Synapse]:
    """By these, a node is forgotten and quarantined with any of its sources."""
    return [
        synapse_from(node_id, source, kind=EVIDENCE, directed=True, origin="learned")
        for source in sources
        if source != node_id
    ]


def with_versions(node: Node, sources: Iterable[str]) -> Node:
    """By these, it is forgotten with any of its sources that has changed since it was read."""
    versions = list(filter(is_version, sources))
    return replace(node, metadata=node.metadata | {DREW_ON: versions}) if versions else node


class MemoryTools:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def tools(self) -> list[Tool]:
        return [
            Tool(self.search_memory, safe=True, impact=_reading),
            Tool(self.retrieve_context, safe=True, impact=_reading),
            Tool(self.create_project, impact=self._creating),
            Tool(self.write_memory, impact=self._writing),
            Tool(self.forget_memory, impact=self._forgetting),
        ]

    def search_memory(self, query: str, k: int = 5) -> Output:
        """List the ids and openings of the memories that match a query."""
        trace = recalled(self._memory, query, k)
        return Output(
            listed(self._memory, trace.passages, 160), sources_of(trace.passages), is_recalled=True
        )

    def retrieve_context(self, query: str, k: int = 5, focus: str | None = None) -> Output:
        """Give the whole text of the memories that match a query. focus may name a project."""
        trace = recalled(self._memory, query, k, focus, with_notes=False)
        return Output(trace.context, sources_of(trace.passages), is_recalled=True)

    def create_project(
        self, name: str, description: str = "", members: tuple[str, ...] = ()
    ) -> Output:
        """Create a project that groups memories, given by their ids. Gives its id."""
        self._creating(name, description, members)
        goal, quoted = self._traced(self._node(_project_id(name), "goal", description, name))
        nodes = [goal]
        if not members:  # A hyperedge needs a second member.
            began = f"The project {name} was created."
            nodes.append(self._node(ids.generated("note", "start", goal.id), "event", began))
        joined = [*(node.id for node in nodes), *members]
        edge = hyperedge_from(joined, label=name, weight=None, salience=None, metadata=None)
        links = [link for node in nodes[1:] for link in evidence_links(node.id, [goal.id])]
        engine_of(self._memory).write(Batch(nodes, [*links, *quoted], [edge]))
        return Output(goal.id, (goal.id,))

    def write_memory(
        self, text: str, title: str | None = None, memory_type: MemoryType = "factual"
    ) -> Output:
        """Store a new memory. Gives its id."""
        node, quoted = self._traced(self._memory_node(text, title, memory_type))
        engine_of(self._memory).write(Batch([node], quoted))
        return Output(node.id, (node.id,))

    def forget_memory(self, id: str) -> str:
        """Erase the memory with this id, for good."""
        return "Forgotten." if self._memory.forget(id) else "Forgotten, but not yet wiped."

    def _creating(self, name: str, description: str, members: Sequence[str]) -> Prediction:
        if not name.strip():
            raise InvalidInputError("The name is empty. Give the project one.")
        self._node(_project_id(name), "goal", description, name)
        with engine_of(self._memory).store.read() as reader:
            if reader.find(NODES, _project_id(name)):
                raise InvalidInputError(f"The project {name!r} exists. Choose another name.")
            nodes = [reader.node(member) for member in dict.fromkeys(members)]
        grouped = f", grouping {'; '.join(node.label for node in nodes)}" if nodes else ""
        return Prediction(f"Creates the project {name!r}{grouped}.", drew_on=sources_of(nodes))

    def _writing(self, text: str, title: str | None, memory_type: str) -> Prediction:
        self._memory_node(text, title, memory_type)
        return Prediction(f"Stores one {memory_type} memory, which any later recall may find.")

    def _forgetting(self, id: str) -> Prediction:
        with engine_of(self._memory).store.read() as reader:
            node, made = reader.node(id), len(with_what_was_made(reader, [id])) - 1
            earlier = list(reader.select(NODES, version_of=id).values())
        others = f", with {counted(len(earlier), 'earlier version')}" if earlier else ""
        others += f", and {made} made from it" if made else ""
        what = "the earlier version" if node.version_of else "the memory"
        text = firewall_of(self._memory).inspect(node.text, "context").text
        return Prediction(
            f"Erases {what} {node.label!r} for good{others}.",
            "\n".join(f"-{line}" for line in text.split("\n")),
            basis=f"{node.title}\0{node.text}",
            drew_on=sources_of([node]),
        )

    def _memory_node(self, text: str, title: str | None, memory_type: str) -> Node:
        if not text.strip():
            raise InvalidInputError("The text is empty. Say what to remember.")
        node_id = ids.generated("note", "agent", title, text)
        return self._node(node_id, "memory", text, title, memory_type)

    def _node(
        self, id: str, kind: str, text: str, title: str | None = None, of_type: str | None = None
    ) -> Node:
        node = Node(id=id, kind=kind, origin="model", source=SOURCE, text=text)
        node = replace(node, title=title or None, memory_type=of_type)
        if (verdict := screen(node, firewall_of(self._memory))).is_blocked:
            raise InvalidInputError(
                f"The firewall would quarantine this text ({', '.join(verdict.rules)}). Reword it."
            )
        return node

    def _traced(self, node: Node) -> tuple[Node, list[Synapse]]:
        """An edit's version has no text to compare with, so the node is taken to quote it."""
        drew_on = scope.get().drew_on
        with engine_of(self._memory).store.read() as reader:
            seen = [reader.node(node_id) for node_id in drew_on if not is_version(node_id)]
            seen += [v for n in seen for v in reader.select(NODES, version_of=n.id).values()]
        quoted = (other.id for other in seen if Originals([other.text]).are_quoted_in(_said(node)))
        return with_versions(node, drew_on), evidence_links(node.id, quoted)


def _reading(k: int, **_: object) -> str:
    checks.whole_number("k", k, 1, _MOST_PASSAGES)
    return f"Reads up to {k} {'memory' if k == 1 else 'memories'}, and changes nothing."


def _project_id(name: str) -> str:
    return ids.generated("note", "project", name.strip().casefold())


def _said(node: Node) -> str:
    return f"{node.heading}. {node.text}" if node.heading else node.text
