"""The records of the typed hypergraph."""
