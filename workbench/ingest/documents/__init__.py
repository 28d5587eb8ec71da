"""Readers of files that hold prose."""
