"""Charts. Each function returns a `Plot`: a polars `frame` and an Altair `chart`."""

from workbench.plots.of_answers import abstention
from workbench.plots.of_evaluation import by_type, gains, heat_map, scores
from workbench.plots.of_feedback import learning_gains, long_use
from workbench.plots.of_health import health
from workbench.plots.of_learning import (
    energies,
    forgetting_curves,
    heat,
    link_traces,
    sleep,
    small_world,
)
from workbench.plots.of_poisoning import poisoning
from workbench.plots.of_run import latency, telemetry
from workbench.plots.of_speed import speed
from workbench.plots.of_trace import energy_by_hop, funnel, sensitivity
from workbench.plots.plot import Plot

__all__ = [
    "Plot",
    "abstention",
    "by_type",
    "energies",
    "energy_by_hop",
    "forgetting_curves",
    "funnel",
    "gains",
    "health",
    "heat",
    "heat_map",
    "latency",
    "learning_gains",
    "link_traces",
    "long_use",
    "poisoning",
    "scores",
    "sensitivity",
    "sleep",
    "small_world",
    "speed",
    "telemetry",
]
