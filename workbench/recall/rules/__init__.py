"""The rules of the spread: how energy passes from node to node."""
