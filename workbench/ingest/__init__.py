"""From what was read to the store: names, vectors, edits and forgetting."""
