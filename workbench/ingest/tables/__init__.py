"""Readers of rows: records, spreadsheets, edge lists and conversations."""
