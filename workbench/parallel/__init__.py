"""Running independent tasks here, on an executor or on a Dask cluster."""
