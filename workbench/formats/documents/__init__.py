"""Files that hold prose."""
