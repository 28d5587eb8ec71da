"""The time slider over a history of springs."""
