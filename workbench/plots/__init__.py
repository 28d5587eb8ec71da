"""Charts. Each function returns a `Plot`: a polars `frame` and an Altair `chart`."""

from workbench.plots.of_evaluation import (
    abstention,
    by_type,
    gains,
    health,
    heat_map,
    scores,
    speed,
)
from workbench.plots.of_learning import (
    energies,
    forgetting_curves,
    heat,
    learning_gains,
    link_traces,
    long_use,
    sleep,
    small_world,
)
from workbench.plots.of_poisoning import poisoning
from workbench.plots.of_trace import energy_by_hop, funnel, latency, sensitivity, telemetry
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
