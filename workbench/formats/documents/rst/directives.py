"""What the directives of docutils, Sphinx and its extensions are for. None of them is run."""

import re

from workbench.formats.documents.blocks import terms_in
from workbench.formats.documents.rst.syntax import Directive, Line, joined

# Their text starts right after the name.
ADMONITIONS = {
    **{
        name: name.capitalize()
        for name in "attention caution danger error hint important note tip todo warning".split()
    },
    "seealso": "See also",
    "impl-detail": "Implementation detail",
    "availability": "Availability",
    **{f"{part}author": "Author" for part in ("module", "section", "code")},
}
VERSIONS = {
    "versionadded": "Added in version {}",
    "versionchanged": "Changed in version {}",
    "versionremoved": "Removed in version {}",
    "deprecated": "Deprecated since version {}",
    "deprecated-removed": "Deprecated since version {}, removed in version {}",
}
LISTINGS = frozenset(
    """
    code code-block sourcecode console doctest testcode testoutput ipython jupyter-execute plot
    graphviz digraph graph mermaid uml prompt code-tab
    """.split()
)
# Their argument is a title.
TITLED = frozenset(
    """
    admonition topic sidebar rubric centered tab group-tab tab-item dropdown card
    grid-item-card collapse
    """.split()
)
# Their argument says when or how their content is shown.
CONTAINERS = frozenset("only ifconfig container rst-class cssclass grid".split())
# These take no content, so any that they have was indented by mistake.
SETTINGS = frozenset(
    """
    index highlight contents sectnum section-numbering title role tabularcolumns target-notes
    default-domain
    """.split()
)
UNSEEN = frozenset("meta testsetup testcleanup spelling".split())
AUTODOC = frozenset(
    f"auto{name}"
    for name in "module class exception function decorator method attribute data summary".split()
)
_PYTHON = re.compile(
    r"(py:)?(auto|class|static|abstract|coroutine|awaitable|decorator)?"
    r"(function|method|class|exception|attribute|property|data|decorator|type)"
)
_OBJECTS = frozenset("option cmdoption envvar confval describe object".split())
_SIGNATURE = re.compile(r"-.*|[\w.:]+ ?[(=\[].*|(\S+ ){0,2}\S*[^\s.,:;!?]")
_LONGEST_SIGNATURE = 300

# Options that say how to show a thing, and nothing about it.
_LOOKS = frozenset(
    """
    name class noindex no-index noindexentry no-index-entry nocontentsentry no-contents-entry
    module members undoc-members inherited-members exclude-members special-members private-members
    member-order show-inheritance width height scale align figwidth figclass linenos lineno-start
    emphasize-lines language maxdepth sync
    """.split()
)


def is_python(directive: Directive) -> bool:
    return bool(_PYTHON.fullmatch(directive.name))


def is_object(directive: Directive) -> bool:
    """Whether it is known to describe something that its argument names."""
    return (
        is_python(directive)
        or directive.name in _OBJECTS
        or ":" in directive.name
        or directive.name.endswith("-option")
    )


def has_signature(directive: Directive) -> bool:
    """Whether its argument reads like a name or a call, and not like a sentence."""
    first = joined(directive.arguments[:1])
    is_beside = directive.arguments[0].number == directive.place
    return is_beside and len(first) <= _LONGEST_SIGNATURE and bool(_SIGNATURE.fullmatch(first))


def signatures(directive: Directive) -> list[str]:
    """One on each line, unless a bracket is open or a backslash ends the line."""
    found: list[list[str]] = []
    depth, goes_on = 0, False
    for line in directive.arguments:
        if not goes_on:
            found.append([])
        found[-1].append(line.text.removesuffix("\\").strip())
        depth += line.text.count("(") - line.text.count(")")
        goes_on = depth > 0 or line.text.endswith("\\")
    return [re.sub(r"\\(?=[*_])", "", " ".join(parts)) for parts in found]


def names_in(directive: Directive, signature: str) -> list[str]:
    signature = signature[:_LONGEST_SIGNATURE]
    if directive.name.startswith(("c:", "cpp:")):
        # The name follows its type, and in a pointer to a function it is within brackets.
        declared = re.search(r"\(\*(\w+)\)", signature.partition(")")[0] + ")")
        words = re.findall(r"[\w.:~]+", re.split(r"[(\[=]", signature)[0])
        return [declared[1]] if declared else words[-1:]
    if is_python(directive):
        return re.findall(r"[\w.]+", signature)[:1]
    return terms_in(signature)


def facts(directive: Directive) -> list[tuple[str, list[Line]]]:
    """The options that a page shows, such as a type and a default."""
    return [(name, lines) for name, lines in directive.options.items() if name not in _LOOKS]
