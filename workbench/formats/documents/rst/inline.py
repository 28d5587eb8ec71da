"""The markup within a paragraph of reStructuredText, and what its references lead to."""

import html
import os
import re
import sys
from collections import deque
from collections.abc import Iterable
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from urllib.parse import quote

from workbench.files import real_path
from workbench.formats.batch import Tally
from workbench.formats.documents.blocks import Reference, code, subscript, superscript, web_link
from workbench.formats.documents.links import Links
from workbench.formats.documents.rst.syntax import Element, directive_of, joined
from workbench.formats.file import File
from workbench.graph.records import Name

_ROLE = r":[a-zA-Z0-9][\w.+-]{0,40}+(?::[\w.+-]{1,40}+){0,2}:"
_OPENS = r"""(?<![\w!#$%&)*+,.;=>?@\\\]^`|}~])"""
_CLOSES = r"(?![\w#$%&(*+<=@\[^`{|~])"
_START = re.compile(
    r"\\(?P<escape>.?)"
    r"|(?P<literal>``)(?=\S)"
    rf"|(?P<interpreted>{_ROLE}`|(?<![\w`])`)(?=[^\s`])"
    rf"|{_OPENS}(?:(?P<strong>\*\*)(?=\S)|(?P<emphasis>\*)(?=[^\s*])|(?P<target>_`)(?=\S)"
    rf"|\|(?P<substitution>[^\s|][^|]{{0,100}}+)(?<! )\|_{{0,2}}{_CLOSES}"
    rf"|\[(?P<footnote>[#*]?[\w.-]{{0,100}}+)\]_{_CLOSES}"
    rf"|(?P<name>[^\W_]++(?:[-_.+][^\W_]++){{0,9}}+)__?{_CLOSES})"
)
_UNESCAPED = r"(?:(?<=[^\s\\])|(?<=\\\\))"
_ENDS = {
    "literal": re.compile(r"(?<=\S)``(?!`)"),
    "interpreted": re.compile(rf"{_UNESCAPED}`(__?|{_ROLE}(?!`))?"),
    "target": re.compile(rf"{_UNESCAPED}`"),
    "strong": re.compile(rf"{_UNESCAPED}\*\*{_CLOSES}"),
    "emphasis": re.compile(rf"{_UNESCAPED}\*{_CLOSES}"),
}
_MAY_HAVE_MARKUP = re.compile(r"[\\`*|_]")
_QUOTED = frozenset("""'' "" <> () [] {} “” ‘’ «»""".split())
_ESCAPE = re.compile(r"\\(?: |(.))")
_TITLED = re.compile(r"(?:(.*) )?<([^<>]+)>")
_CHARACTER = re.compile(r"(?:0x|x|\\x|U\+|\\?u|&#x)([0-9a-f]{1,6});?|(\d{1,7})", re.IGNORECASE)

_PLAIN_ROLES = frozenset(
    "abbr abbreviation ab acronym ac dfn emphasis strong t title title-reference".split()
)
_CODE_ROLES = frozenset("expr file kbd mailheader manpage mimetype program regexp samp".split())
_NUMBERED_ROLES = {
    **{role: role.upper() for role in ("pep", "rfc", "cve", "cwe", "pr")},
    **{role: role for role in ("issue", "ticket", "bug", "bpo", "gh")},
}
_MOST_PATTERNS = 50
_LONGEST_SCOPE = 200
# Substitutions that name each other could fill any memory.
_MOST_SUBSTITUTED = 1_000_000
_DEEPEST_SUBSTITUTION = 5

# What is shown, with the links that it makes and the places that it declares.
Piece = tuple[str, Iterable[str | Name]]


def as_name(text: str) -> str:
    """Names of targets are the same in any case and spacing."""
    return " ".join(_unescaped(text).strip("`").lower().split())


def object_label(name: str) -> str:
    """Apart from the labels of sections, which may have the same names."""
    return f"object:{name}"


def titled(text: str) -> tuple[str, str]:
    """The parts of "title <target>". The title may be empty."""
    found = _TITLED.fullmatch(text)
    return ((found[1] or "").strip(), found[2]) if found else ("", text)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def _as_words(name: str) -> str:
    """Without a prefix that only tells the kind of label, as in "fig:" or "s-"."""
    name = re.sub(r"^(?:(?:s|sec|ch|fig|tab|tbl|eq|ref)[-_:])(?=\w)", "", name)
    return re.sub(r"[-_:\s]+", " ", name).strip()


def _character(word: str) -> str:
    if not (found := _CHARACTER.fullmatch(word)):
        return word
    point = int(found[1], 16) if found[1] else int(found[2])
    return chr(point) if 0 < point <= sys.maxunicode and not 0xD800 <= point < 0xE000 else word


class Pages:
    """The other pages of a manual, which Sphinx names without their suffix."""

    def __init__(self, file: File) -> None:
        self.links, self._path = Links(file), file.path
        is_copy = file.path.name.lower().endswith(".rst.txt")
        self._suffix = file.path.name[-8:] if is_copy else file.path.suffix
        self._patterns = 0

    def to_page(self, page: str) -> list[str]:
        page = page.removesuffix(self._suffix).removesuffix(".rst")
        return self.to_file(page + self._suffix)

    def to_file(self, path: str) -> list[str]:
        if ":" in path or "\\" in path:
            return []
        return self.links.to_address(quote(self._relative(path)))

    def matching(self, pattern: str) -> list[str]:
        """The pages of a toctree's pattern. Only folders of the manual are listed."""
        self._patterns += 1
        if self._patterns > _MOST_PATTERNS or re.search(r"\.\.|[:\\]|^//", pattern):
            return []
        is_absolute = pattern.startswith("/")
        folder = self._folders[(self._root or 0) if is_absolute else 0]
        found = folder.glob(re.sub(r"\*+", "*", pattern.lstrip("/")) + self._suffix)
        others = (
            path for path in islice(found, 10_000) if path != self._folders[0] / self._path.name
        )
        pages = (path.relative_to(folder).as_posix().removesuffix(self._suffix) for path in others)
        return sorted("/" * is_absolute + page for page in pages)

    def _relative(self, path: str) -> str:
        if not path.startswith("/"):
            return path
        path = path.lstrip("/")
        steps = self._root if self._root is not None else self._steps_up_to(path)
        return "../" * (steps or 0) + path

    @cached_property
    def _folders(self) -> list[Path]:
        return list(real_path(self._path).parents)

    @cached_property
    def _root(self) -> int | None:
        """How many folders up a path that opens with a slash starts, if that is known."""
        return self._steps_up_to("conf.py")

    def _steps_up_to(self, path: str) -> int | None:
        # Path's is_file raises without the right to look.
        holds = (os.path.isfile(folder / path) for folder in self._folders)  # noqa: PTH113
        return next((steps for steps, is_there in enumerate(holds) if is_there), None)


class Inline:
    """Reads one file's paragraphs in their order, since some references go by position."""

    def __init__(self, pages: Pages, defined: Iterable[Element], tally: Tally) -> None:
        self._pages, self._links, self._tally = pages, pages.links, tally
        # What the directives above have set.
        self.module = self.owner = self.program = ""
        self.default_role = "title"
        # The heading that each name stands for.
        self.headings: dict[str, str] = {}
        # What each footnote is shown as, by its line; and those cited since this was cleared.
        self.footnotes: dict[int, str] = {}
        self.cited: list[str] = []
        self._targets: dict[str, str] = {}
        self._anonymous: deque[str] = deque()
        self._substitutions: dict[str, Element] = {}
        self._roles: dict[str, str] = {}
        self._substituted = self._depth = 0
        self._marks: dict[str, deque[str]] = {}
        defined = list(defined)
        self._number_footnotes([element for element in defined if element.kind == "footnote"])
        for element in defined:
            self._define(element)

    def _define(self, element: Element) -> None:
        text = joined(element.lines)
        if element.kind == "anonymous" or (element.kind, element.mark) == ("target", "_"):
            self._anonymous.append(text)
        elif element.kind == "target":
            self._targets[as_name(element.mark)] = text
        elif element.kind == "substitution":
            self._substitutions[element.mark] = element
            self._substitutions.setdefault(element.mark.lower(), element)
        elif element.kind == "directive" and (based := re.match(r"([\w-]+) ?\((\S+)\)", text)):
            self._roles[based[1].lower()] = based[2]

    def _number_footnotes(self, footnotes: list[Element]) -> None:
        taken = {footnote.mark for footnote in footnotes}
        numbers = (number for number in map(str, count(1)) if number not in taken)
        for footnote in footnotes:
            shown = next(numbers) if footnote.mark.startswith(("#", "*")) else footnote.mark
            self.footnotes[footnote.place] = shown
            self._marks.setdefault(footnote.mark.lower(), deque()).append(shown)

    def read(self, text: str) -> tuple[str, list[Reference]]:
        if not _MAY_HAVE_MARKUP.search(text):
            return text, []
        parts: list[str] = []
        references: list[Reference] = []
        # Once a kind of markup has no end, it is not looked for again.
        unclosed: set[str] = set()
        reached = at = length = 0
        while start := _START.search(text, at):
            kind, at = start.lastgroup or "", start.end()
            if kind not in _ENDS:
                shown, found = self._single(kind, start)
            elif kind in unclosed or _is_quoted(start):
                continue
            elif end := _ENDS[kind].search(text, at + 1):
                shown, found = self._enclosed(start, text[at : end.start()], end[0])
                at = end.end()
            else:
                unclosed.add(kind)
                continue
            parts += [text[reached : start.start()], shown]
            length += start.start() - reached
            references += ((length, each) for each in found)
            reached, length = at, length + len(shown)
        return "".join(parts) + text[reached:], references

    def _single(self, kind: str, found: re.Match[str]) -> Piece:
        name, is_anonymous = found[kind], found[0].endswith("__")
        if kind == "escape":
            return name.strip(), ()
        if kind == "footnote":
            return self._footnote(name)
        if kind == "substitution":
            shown, links = self._substitute(name)
            if not found[0].endswith("_"):
                return shown, links
            return self._reference(shown, name, is_anonymous)
        key = name.lower()
        if self._anonymous if is_anonymous else (key in self._targets or key in self.headings):
            return self._reference(name, name, is_anonymous)
        return found[0], ()

    def _enclosed(self, start: re.Match[str], inside: str, end: str) -> Piece:
        if start["literal"]:
            return code(inside), ()
        if start["target"]:
            self._targets.setdefault(as_name(inside), "")
            return _unescaped(inside), self._links.anchor(as_name(inside))
        if not start["interpreted"]:
            # Markup cannot nest, but authors try, and mean it.
            shown, references = (
                self.read(inside)
                if "`" in inside and "*" not in inside
                else (_unescaped(inside), [])
            )
            return shown, [each for _, each in references]
        if role := start[0].strip(":`") or end.strip(":`_"):
            return self._role(role.lower(), inside)
        if not end.endswith("_"):
            return self._role(self.default_role, inside)
        title, target = titled(inside)
        if target == inside:
            return self._reference(_unescaped(inside), inside, end == "`__")
        self._targets.setdefault(as_name(title), target)
        return self._to_target(_unescaped(title or target), target)

    # References.

    def _footnote(self, mark: str) -> Piece:
        marks = self._marks.get(mark.lower()) or self._marks.get(f"#{mark.lower()}")
        if not marks:
            return f"[{mark.lstrip('#') or '#'}]", self._links.to_label(f"citation:{mark}")
        shown = marks.popleft() if mark in ("#", "*") else marks[0]
        self.cited.append(shown)
        return f"[{shown}]", self._links.to_address(f"#footnote-{shown}")

    def _reference(self, shown: str, name: str, is_anonymous: bool) -> Piece:
        if is_anonymous:
            return self._to_target(shown, self._anonymous.popleft() if self._anonymous else "")
        return self._to_target(shown, f"`{name}`_")

    def _to_target(self, shown: str, target: str) -> Piece:
        """A target is an address, or the name of another and an underscore."""
        for _ in range(5):
            if not target.endswith("_") or target.endswith("\\_") or "://" in target:
                break
            name = as_name(target[:-1])
            if not (target := self._targets.get(name, "")[:2000]):
                return shown, self._links.to_address(f"#{quote(name)}")
        address = _unescaped("".join(target.split()))
        path, _, anchor = address.partition("#")
        links = self._links.to_address(address)
        if links and path.endswith((".html", ".rst")):
            links += (page + anchor for page in self._pages.to_page(path.removesuffix(".html")))
        return web_link(shown, address), links

    def page(self, text: str) -> Piece:
        """What `:doc:` or a line of a toctree gives."""
        title, target = titled(text)
        if "://" in target:
            return web_link(title or target, target), ()
        name = target.removesuffix(".rst").removesuffix("/index").rpartition("/")[2]
        return _unescaped(title) or _as_words(name), self._pages.to_page(target)

    # Roles.

    def _role(self, role: str, raw: str) -> Piece:
        role = self._roles.get(role, role).rpartition(":")[2]
        text = _unescaped(raw)
        if role in ("math", "code"):
            return code(raw), ()
        if role in ("strike", "strikethrough", "del", "deleted"):
            self._tally.add("Struck texts that were left out")
            return "", ()
        if (shown := _styled(role, text)) is not None:
            return shown, ()
        if role == "doc":
            return self.page(text)
        return self._cross_reference(role, *titled(text))

    def _cross_reference(self, role: str, title: str, target: str) -> Piece:
        if role in ("ref", "numref", "eq"):
            name = self.headings.get(as_name(target)) or _as_words(target)
            shown = re.sub(r"%s|\{number\}|\{name\}", lambda _: name, title, count=2) or name
            return shown, self._links.to_label(target)
        if role == "term":
            return title or target, self._links.to_label(f"term:{target}")
        if role == "download":
            return title or code(target), self._pages.to_file(target)
        if role == "index":
            return title or target, ()
        if role in _NUMBERED_ROLES:
            return title or f"{_NUMBERED_ROLES[role]} {target.partition('#')[0]}", ()
        if target.startswith("!"):
            return code(title or target[1:]), ()
        name = target.lstrip("~")
        shown = (
            title or (name.rpartition(".")[2] if target[:1] == "~" else name.lstrip(".")) or target
        )
        is_code = " " not in shown or role == "option"
        links = [link for each in self._meanings(role, name) for link in self._links.to_label(each)]
        return code(shown) if is_code else shown, links

    def _meanings(self, role: str, name: str) -> list[str]:
        """The labels that an object's name may stand for here. Which exist is known only later."""
        name = name.partition("(")[0]
        if role == "option":
            scopes, name = [self.program], name.partition("=")[0].replace(" ", ".")
        elif role in ("mod", "envvar", "setting", "confval", "keyword") or name.startswith("."):
            scopes = []
        else:
            scopes = [self.module, *([] if "." in name else [self.owner])]
        outside = (
            s for s in scopes if 0 < len(s) < _LONGEST_SCOPE and not name.startswith(f"{s}.")
        )
        labels = [object_label(full) for full in (name, *(f"{scope}.{name}" for scope in outside))]
        return [*labels, name] if role in ("any", "keyword") else labels

    # Substitutions.

    def _substitute(self, name: str) -> Piece:
        element = self._substitutions.get(name) or self._substitutions.get(name.lower())
        is_spent = self._depth > _DEEPEST_SUBSTITUTION or self._substituted > _MOST_SUBSTITUTED
        if not element or is_spent:
            self._tally.add("Substitutions that were left as written", name)
            return f"|{name}|", ()
        kind, _, text = joined(element.lines).partition("::")
        self._substituted += len(text) + 1
        if kind == "unicode":
            words = text.partition(" .. ")[0].split()
            return "".join(_character(word) for word in words if word[0] != ":"), ()
        if kind == "image":
            return directive_of(element).option("alt"), ()
        if kind != "replace":
            return " " if kind == "raw" else name, ()
        self._depth += 1
        shown, references = self.read(text.strip())
        self._depth -= 1
        return shown, [each for _, each in references]


def _is_quoted(start: re.Match[str]) -> bool:
    """As the star in "*" or (*), which opens nothing."""
    around = start.string[start.start() - 1 : start.start()] + start.string[start.end()]
    return not start["literal"] and start[0][0] != ":" and around in _QUOTED


def _styled(role: str, text: str) -> str | None:
    """For the roles that refer to nothing."""
    if role in ("sup", "superscript"):
        return superscript(text)
    if role in ("sub", "subscript"):
        return subscript(text)
    if role in ("guilabel", "menuselection"):
        return re.sub(r"&(?=\w)", "", text).replace("-->", "→")
    if role in ("raw", "raw-html"):
        return html.unescape(re.sub(r"<[^<>]*>", " ", text))
    if role in _CODE_ROLES or role == "literal":
        return code(text)
    return text if role in _PLAIN_ROLES else None
