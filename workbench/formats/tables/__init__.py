"""Rows: records, spreadsheets, edge lists and conversations."""
