"""Answers that cite or abstain, and chat."""
