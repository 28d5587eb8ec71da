"""What is said of anything that the kill switch stops."""


def halted_because(reason: str | None = None) -> str:
    why = "" if reason is None else f" ({reason})"
    return f"The kill switch is on{why}. memory.resume() turns it off."
