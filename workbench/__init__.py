"""SCE Workbench: graph memory for language models that you can see, tune and measure."""

from typing import TYPE_CHECKING

from workbench.builtin import demo
from workbench.errors import (
    EmbedderError,
    ErasurePendingWarning,
    InvalidInputError,
    StoreError,
    UnknownIdError,
    WorkbenchError,
    WorkbenchWarning,
)
from workbench.evaluation.benchmark import Benchmark
from workbench.evaluation.comparison import compare
from workbench.evaluation.loading import load_benchmark
from workbench.evaluation.report import Report
from workbench.graph.records import Node
from workbench.ingest.batch import IngestReport
from workbench.memory import Memory
from workbench.recall.explanation import Explanation
from workbench.recall.guided import Hop
from workbench.recall.run import Run
from workbench.recall.trace import Trace
from workbench.settings import Settings

if TYPE_CHECKING:
    from workbench.widgets import TraceView

__version__ = "0.1.0"

__all__ = [
    "Benchmark",
    "EmbedderError",
    "ErasurePendingWarning",
    "Explanation",
    "Hop",
    "IngestReport",
    "InvalidInputError",
    "Memory",
    "Node",
    "Report",
    "Run",
    "Settings",
    "StoreError",
    "Trace",
    "UnknownIdError",
    "WorkbenchError",
    "WorkbenchWarning",
    "compare",
    "demo",
    "load_benchmark",
    "show",
]


def show(x: object) -> "TraceView":
    """The live view of a trace, a memory or an `igraph.Graph`."""
    from workbench import widgets

    return widgets.show(x)
