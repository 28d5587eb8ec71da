"""Readers of benchmark files. Only passages reach a memory; labels stay in the questions."""
