"""Counts in the words that a person would use."""


def counted(count: int, noun: str) -> str:
    """With the noun in the plural, unless there is just one.

    >>> counted(1, "passage"), counted(1200, "passage")
    ('1 passage', '1,200 passages')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
