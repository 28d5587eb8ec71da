"""Markdown, with Obsidian's and other dialects."""
