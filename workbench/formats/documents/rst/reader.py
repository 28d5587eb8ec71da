"""reStructuredText, with Sphinx's additions, as the blocks that its rendered page shows.

docutils is not used: it learns directives and roles only through global registries, and its time
grows with the square of a paragraph's length.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile, tee

from workbench.files import read_text
from workbench.formats.batch import Batch
from workbench.formats.documents.blocks import END_OF_ENTRY, Block, code
from workbench.formats.documents.html.reader import html_blocks
from workbench.formats.documents.html.tree import Tree
from workbench.formats.documents.passages import passages
from workbench.formats.documents.rst import directives as known
from workbench.formats.documents.rst.inline import object_label
from workbench.formats.documents.rst.syntax import (
    Directive,
    Element,
    as_written,
    directive_of,
    elements,
    joined,
    trimmed,
)
from workbench.formats.documents.rst.tables import csv_rows, grid_rows, list_rows, simple_rows
from workbench.formats.documents.rst.writer import Writer
from workbench.formats.file import File
from workbench.graph.records import Name
from workbench.text.markup import plain

_LONGEST_SCOPE = 100
_MARKUP = re.compile(
    r"^\.\. (?:_[\w -]+:\s|[\w:-]+::)|[\s(]:[a-z:]+:`\S|[\s(]``[^`\n]+``", re.MULTILINE
)
_UNDERLINE = re.compile(r"\S\n(?:={3,}|-{3,})\n")
_NOT_RUN = "Directives that take their text from other files or from code, and were not run"


def read_restructured(file: File, text: str | None = None) -> Batch:
    page = _Page(file, read_text(file.path) if text is None else text)
    title = file.path.name.partition(".")[0] if file.path.stem.endswith(".rst") else None
    return Batch(nodes=passages(file, page.blocks, title), notes=page.tally.notes())


def is_restructured(file: File, text: str) -> bool:
    """Sphinx publishes its sources as `.rst.txt`, and some manuals are written in `.txt` files."""
    opening = text[:20_000]
    shows_it = _MARKUP.search(opening) and _UNDERLINE.search(opening)
    return file.path.stem.lower().endswith(".rst") or bool(shows_it)


class _Page(Writer):
    """Writes what each directive shows."""

    def _directive(self, element: Element, following: Iterator[Element]) -> int:
        directive = directive_of(element)
        name, argument = directive.name.removeprefix("py:"), joined(directive.arguments)
        self._label(directive.option("name") or directive.option("label"))
        if name in ("module", "currentmodule", "automodule", "program", "default-role"):
            self._set_scope(name, argument, directive)
        elif name in known.ADMONITIONS or name in known.VERSIONS:
            self._admonition(directive, element)
        elif name in ("table", "list-table", "csv-table"):
            self._captioned_table(directive)
        elif name in known.CONTAINERS:
            self._body(directive.below)
        elif name in known.SETTINGS:
            self._body(directive.content if argument or name != "index" else [])
        elif name == "glossary":
            self._body(directive.below, name)
        elif name in known.TITLED:
            if directive.arguments and (argument.lower() != "footnotes" or directive.content):
                title = self._prose(directive.arguments)
                self._add(title)
            self._body(directive.content, "box")
        elif name not in known.UNSEEN and not self._special(directive):
            return self._described(directive, following)
        return 0

    def _special(self, directive: Directive) -> bool:
        name, content, argument = directive.name, directive.content, joined(directive.arguments)
        if name in known.LISTINGS:
            if caption := directive.options.get("caption"):
                self._add(self._prose(caption))
            self._listing(directive.below or directive.arguments)
        elif name in ("math", "productionlist"):
            self._listing(directive.arguments + content)
        elif name in ("parsed-literal", "line-block"):
            lines = trimmed(directive.arguments + content)
            shown, references = self._inline.read(as_written(lines))
            self._labels += (to for _, to in references)
            self._listing(lines, plain(shown))
        elif name in ("image", "figure"):
            if alt := directive.options.get("alt"):
                self._add(self._prose(alt))
            self._body(content, "box")
        elif name in ("include", "literalinclude"):
            # docutils' own files, such as <isonum.txt>, only define substitutions.
            self.tally.add(_NOT_RUN, argument, count=int(not argument.startswith("<")))
            self._add(Block("", directive.place).declaring(self._pages.to_file(argument)))
        elif name == "toctree":
            self._toctree(directive)
        elif name == "raw":
            self._raw(directive)
        else:
            return False
        return True

    def _set_scope(self, name: str, argument: str, directive: Directive) -> None:
        scope = "" if argument == "None" else argument[:_LONGEST_SCOPE]
        if name == "program":
            self._inline.program = scope.replace(" ", ".")
        elif name == "default-role":
            self._inline.default_role = scope or "title"
        else:
            self._inline.module, self._inline.owner = scope, ""
        if name in ("module", "automodule"):
            self.tally.add(_NOT_RUN, argument, count=int(name == "automodule"))
            label = self._links.label(object_label(scope))
            if self.blocks and self.blocks[-1].level:
                self.blocks[-1] = self.blocks[-1].declaring(label)
            else:
                self._labels += label
            for option, lines in known.facts(directive):
                self._field(option, lines)
        self._body(directive.content)

    def _admonition(self, directive: Directive, element: Element) -> None:
        has_options = directive.options.keys() & {"class", "name", "collapsible"}
        lines = directive.arguments + directive.content if has_options else element.lines
        if not (label := known.ADMONITIONS.get(directive.name)):
            pattern = known.VERSIONS[directive.name]
            count, (first, *others) = pattern.count("{}"), element.lines
            words = [*first.text.split(maxsplit=count), "", "", ""]
            label, lines = pattern.format(*words), [first._replace(text=words[count]), *others]
        self._led(f"{label.rstrip()}: ", directive.place, lines, "box")

    def _captioned_table(self, directive: Directive) -> None:
        caption, content = (
            self._inline.read(joined(directive.arguments))[0],
            trimmed(directive.content),
        )
        if not content:
            self.tally.add(_NOT_RUN, directive.option("file") or directive.option("url"))
            self._add(Block(caption and f"{caption}\n\n", directive.place))
        elif directive.name != "table":
            rows = list_rows(directive) if directive.name == "list-table" else csv_rows(directive)
            self._table(rows, content, caption)
        elif [kind := e.kind for e in elements(content)] in (["grid"], ["columns"]):
            self._table(
                grid_rows(content) if kind == "grid" else simple_rows(content), content, caption
            )
        else:
            self._body(directive.arguments + directive.content, "box")

    def _toctree(self, directive: Directive) -> None:
        is_shown = "hidden" not in directive.options
        if is_shown and (caption := directive.options.get("caption")):
            self._add(self._prose(caption))
        for line in directive.arguments + directive.content:
            is_pattern = "glob" in directive.options and re.search(r"[*?\[]", line.text)
            for entry in self._pages.matching(line.text) if is_pattern else [line.text]:
                if entry not in ("", "self"):
                    title, links = self._inline.page(entry)
                    self._add(Block(f"- {title}\n" * is_shown, line.number).declaring(links))
        self._add(Block("\n" * is_shown, directive.place))

    def _raw(self, directive: Directive) -> None:
        if "html" not in joined(directive.arguments):
            self.tally.add("Raw parts for other formats than HTML that were left out")
        elif content := trimmed(directive.content):
            tree = Tree(self._file, as_written(content), self.tally, content[0].number)
            for block in html_blocks(tree, self._links.to_address):
                self._add(replace(block, level=0))

    def _described(self, directive: Directive, following: Iterator[Element]) -> int:
        """An object's description, or a directive that is not known."""
        is_object, has_body = known.is_object(directive), bool(joined(directive.content))
        facts = known.facts(directive)
        if directive.name in known.AUTODOC:
            self.tally.add(_NOT_RUN, joined(directive.arguments))
        is_named = joined(directive.arguments[:1]) and (is_object or known.has_signature(directive))
        if not is_named:
            for option, lines in facts:
                self._field(option, lines)
            # Without an argument, the first paragraph has been taken for one.
            self._body(directive.arguments + directive.content, "box")
            return 0
        signatures = known.signatures(directive)
        names = [name for each in signatures for name in known.names_in(directive, each)]
        outer = self._inline.owner
        terms = self._declare(directive, names[:20])
        taken: list[Element] = []
        if not has_body and directive.name not in known.AUTODOC:
            # Some manuals do not indent a description, or put the directive above its heading.
            ahead, following = tee(following)
            first = next(
                (e for e in islice(ahead, 8) if e.kind not in ("directive", "target")), None
            )
            if not is_object and first and _is_named_by(first, names):
                self._labels += (Name(term, role="term") for term in terms)
                return 0
            taken = list(takewhile(_goes_on, following)) if is_object else []
        shown = [code(s) if "`" not in s else self._inline.read(s)[0] for s in signatures]
        head = Block("\n".join(shown) + "\n", directive.place, directive.arguments[-1].number)
        head, is_entry = head.as_entry(*terms), bool(has_body or taken or facts)
        self._write_lead()
        self._add(head if is_entry else replace(head, role="", heading=""))
        self._within.append("entry")
        for option, lines in facts:
            self._field(option, lines)
        self._body(directive.content, "entry")
        self._write(taken)
        self._within.pop()
        self.blocks += [END_OF_ENTRY] * is_entry
        self._inline.owner = outer
        return len(taken)

    def _declare(self, directive: Directive, names: list[str]) -> list[str]:
        """Labels an object with each name that a role may give it, and returns its terms."""
        inline, terms, labels = self._inline, [], []
        module = directive.option("module")[:_LONGEST_SCOPE] or inline.module
        owner = inline.owner.removeprefix(f"{module}.")
        for name in names:
            if known.is_python(directive):
                name = name.removeprefix(f"{module}.")
                if owner and "." not in name:
                    name = f"{owner}.{name}"
                full = f"{module}.{name}".lstrip(".")
                parts = full.split(".")[-6:]
                # A role that opens with a dot gives any ending of the name.
                labels += [full, *("." + ".".join(parts[i:]) for i in range(len(parts)))]
                terms += [name, full]
                is_class = directive.name.endswith(("class", "exception"))
                inline.owner = full if is_class else inline.owner
            else:
                is_of_program = name.startswith("-") and inline.program
                labels += [name, *([f"{inline.program}.{name}"] if is_of_program else [])]
                terms.append(name)
        self._labels += (to for label in labels for to in self._links.label(object_label(label)))
        return list(dict.fromkeys(terms))


def _is_named_by(element: Element, names: list[str]) -> bool:
    """Whether it is a heading that repeats these names, or a part of one."""
    heading = joined(element.lines) if element.kind == "heading" else ""
    named = set(re.findall(r"[^\W_]+", " ".join(names).lower()))
    return not named.isdisjoint(re.findall(r"[^\W_]+", heading.lower()))


def _goes_on(element: Element) -> bool:
    if element.kind == "directive":
        name = element.mark.lower()
        return name in known.ADMONITIONS or name in known.VERSIONS or name in known.LISTINGS
    return element.kind not in ("heading", "target", "rule", "footnote")
