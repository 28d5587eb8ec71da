"""What is public and lacks a docstring or an example. `python -m tests.public.gaps` prints it."""

from tests.public.surface import entries


def gaps():
    for entry in entries():
        text = entry.doc or entry.value.__doc__ or ""
        # A dataclass or a named tuple without a docstring is given its signature as one.
        is_generated = entry.kind == "class" and text.startswith(f"{entry.value.__name__}(")
        is_of_memory = entry.kind == "method" and entry.name.startswith("wb.Memory.")
        if entry.kind == "attribute":
            continue
        if is_generated or not text.strip():
            yield f"{entry.name} in {entry.value.__module__} has no docstring."
        elif (entry.kind in ("function", "class") or is_of_memory) and ">>>" not in text:
            yield f"{entry.name} in {entry.value.__module__} has no example."


if __name__ == "__main__":
    print(*gaps(), sep="\n")
