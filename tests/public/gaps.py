"""What is public and lacks a docstring or an example. `python -m tests.public.gaps` prints it."""

import doctest
import re

from tests.public.surface import entries


def gaps():
    """A method needs an example that calls it. Outside `Memory`, that of its class will do."""
    documented = [entry for entry in entries() if entry.kind != "attribute"]
    texts = {entry.name: entry.doc or entry.value.__doc__ or "" for entry in documented}
    for entry in documented:
        text, where = texts[entry.name], f"{entry.name} in {entry.value.__module__}"
        # A dataclass or a named tuple without a docstring is given its signature as one.
        is_generated = entry.kind == "class" and text.startswith(f"{entry.value.__name__}(")
        if is_generated or not text.strip():
            yield f"{where} has no docstring."
        elif entry.kind != "property" and not _has_example(entry, texts):
            yield f"{where} has no example."


def _has_example(entry, texts):
    owner, _, name = entry.name.rpartition(".")
    code = _code_that_runs(texts[entry.name])
    if entry.kind == "class":
        return bool(code)
    if entry.kind == "method" and owner != "wb.Memory":
        code += _code_that_runs(texts[owner])
    return bool(re.search(rf"\b{name}\(", code))


def _code_that_runs(text):
    examples = doctest.DocTestParser().get_examples(text)
    return "".join(each.source for each in examples if not each.options.get(doctest.SKIP))


if __name__ == "__main__":
    print(*gaps(), sep="\n")
