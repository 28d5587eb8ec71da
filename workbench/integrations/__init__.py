"""A memory in other programs. Each of `langchain` and `mcp` needs the extra of its name."""
