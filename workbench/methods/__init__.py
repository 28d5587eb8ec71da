"""`Memory`'s methods, by topic. Each only checks its arguments and calls the layers below."""
