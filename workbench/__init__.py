"""SCE Workbench: graph memory for language models that you can see, tune and measure."""

import importlib
import os
from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from workbench.agent.agent import Agent
from workbench.agent.plan import Plan
from workbench.agent.task import Task
from workbench.agent.ticket import Ticket
from workbench.agent.tool import Tool
from workbench.answer.chat import Chat
from workbench.answer.extraction import ModelExtractor
from workbench.answer.result import Answer
from workbench.builtin import demo
from workbench.dynamics.clock import SimulatedClock
from workbench.errors import (
    EmbedderError,
    ErasurePendingWarning,
    InvalidInputError,
    ModelError,
    PlanError,
    StoreError,
    TicketError,
    UnknownIdError,
    WorkbenchError,
    WorkbenchWarning,
)
from workbench.evaluation import simulation
from workbench.evaluation.answer_report import AnswerReport
from workbench.evaluation.benchmark import Benchmark
from workbench.evaluation.comparison import ablate, compare
from workbench.evaluation.health import Health
from workbench.evaluation.learning import compare_learning
from workbench.evaluation.learning_report import LearningReport
from workbench.evaluation.loading import load_benchmark
from workbench.evaluation.methods import Ask
from workbench.evaluation.report import Report, load_report
from workbench.evaluation.spring_history import SpringHistory
from workbench.evaluation.sweeping import Sweep, sweep
from workbench.evaluation.tuning import Tuning, tune
from workbench.graph.records import Node
from workbench.ingest.report import IngestReport
from workbench.llm.model import LLM
from workbench.llm.prompt import Prompt
from workbench.memory import Memory
from workbench.recall.explanation import Explanation
from workbench.recall.offers import Hop
from workbench.recall.run import Run
from workbench.recall.trace import Trace
from workbench.safety.firewall import Firewall
from workbench.safety.redaction import redact
from workbench.settings import Settings
from workbench.store.task_records import Step

if TYPE_CHECKING:
    from workbench.widgets import View
    from workbench.widgets.chat import ChatPanel
    from workbench.widgets.converter import Converter
    from workbench.widgets.converter_job import Source
    from workbench.widgets.dashboard import Dashboard

__version__ = "0.1.0"

__all__ = [
    "LLM",
    "Agent",
    "Answer",
    "AnswerReport",
    "Ask",
    "Benchmark",
    "Chat",
    "EmbedderError",
    "ErasurePendingWarning",
    "Explanation",
    "Firewall",
    "Health",
    "Hop",
    "IngestReport",
    "InvalidInputError",
    "LearningReport",
    "Memory",
    "ModelError",
    "ModelExtractor",
    "Node",
    "Plan",
    "PlanError",
    "Prompt",
    "Report",
    "Run",
    "Settings",
    "SimulatedClock",
    "SpringHistory",
    "Step",
    "StoreError",
    "Sweep",
    "Task",
    "Ticket",
    "TicketError",
    "Tool",
    "Trace",
    "Tuning",
    "UnknownIdError",
    "WorkbenchError",
    "WorkbenchWarning",
    "ablate",
    "chat",
    "compare",
    "compare_learning",
    "converter",
    "dashboard",
    "demo",
    "export",
    "load_benchmark",
    "load_report",
    "redact",
    "show",
    "simulation",
    "sweep",
    "tune",
]


def show(x: object, *, view: "View | None" = None) -> Any:
    """The live view of a trace, a memory or an `igraph.Graph`.

    A report shows its questions over a view. A sweep shows a heat map that sets the sliders of a
    new view, or of `view`. A `SpringHistory`, or a list of `memory.springs`, gets a time slider.
    An agent or a task gets its panel.
    """
    from workbench import widgets

    return widgets.show(x, view)


def chat(x: Memory | Chat, llm: Any = None, **options: Any) -> "ChatPanel":
    """A panel for a `Chat`, or for a memory with the arguments of `memory.chat`."""
    from workbench.widgets.chat import panel_for

    return panel_for(x, llm, options)


def converter(memory: Memory | None = None, source: "Source" = None) -> "Converter":
    """A panel to choose or upload files, preview them and ingest them. No memory: one in RAM."""
    from workbench.widgets.converter import Converter

    return Converter(Memory() if memory is None else memory, source)


def dashboard(x: object, queries: Iterable[str | Trace] | None = None) -> "Dashboard":
    """A view (or anything that `show` takes) with charts of its trace and of a run of queries."""
    from workbench import widgets
    from workbench.widgets.dashboard import Dashboard

    return Dashboard(widgets.show(x), queries)


def export(x: object, path: str | os.PathLike[str]) -> None:
    """Write a view (or anything that `show` takes) to one .html or .svg file that works offline."""
    from workbench import widgets

    widgets.export(x, path)


def __getattr__(name: str) -> ModuleType:
    # `wb.plots` works without an import of its own, yet Altair loads only when it is used.
    if name in ("plots", "widgets"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
