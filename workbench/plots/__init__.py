"""Telemetry. Each function returns a `Plot`: a polars `frame` and an Altair `chart`."""

from workbench.plots.of_run import latency, telemetry
from workbench.plots.of_trace import energy_by_hop, funnel, sensitivity
from workbench.plots.plot import Plot

__all__ = ["Plot", "energy_by_hop", "funnel", "latency", "sensitivity", "telemetry"]
