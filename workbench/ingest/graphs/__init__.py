"""Readers of graphs and memories that other tools made."""
