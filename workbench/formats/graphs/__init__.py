"""Graphs and memories: those of other tools, and our own dump."""
