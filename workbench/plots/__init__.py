"""Charts. Each function returns a `Plot`: a polars `frame` and an Altair `chart`."""

from workbench.plots.of_answers import abstention
from workbench.plots.of_evaluation import by_type, gains, heat_map, scores
from workbench.plots.of_health import health
from workbench.plots.of_run import latency, telemetry
from workbench.plots.of_trace import energy_by_hop, funnel, sensitivity
from workbench.plots.plot import Plot

__all__ = [
    "Plot",
    "abstention",
    "by_type",
    "energy_by_hop",
    "funnel",
    "gains",
    "health",
    "heat_map",
    "latency",
    "scores",
    "sensitivity",
    "telemetry",
]
