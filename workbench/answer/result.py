"""What `ask` returns."""

import re
from dataclasses import asdict, dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from workbench.answer.citations import Citation, Sentence
from workbench.recall.trace import Trace

if TYPE_CHECKING:
    from workbench.llm.calls import Call
    from workbench.safety.rules import Finding

_INK = {"unsupported": "#d55e00", "uncited": "#e69f00", "unchecked": "#7a8394"}
# A line break inside a sentence, as a file of fixed width has them.
_WRAPPED = re.compile(r"(?<=[\w,`])\n(?=[a-z])")
_FAINT = 'style="color:#7a8394"'


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Answer:
    """An answer with its checks; or, where `abstained`, the `reason` that there is none.

    `support`, from 0 to 1, is how well the evidence fits the question. `model` is `None` if no
    model was called. `blocked` is set if a guard stopped the run, and `findings` has each stage
    with what the firewall found there.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
    >>> answer = memory.ask("When is the kiln fired?", llm=lambda prompt: "On Fridays [1].")
    >>> answer.text, answer.status, answer.citations[0].id
    ('On Fridays [1].', 'answered', 'kiln')
    >>> answer.to_dict()["text"]
    'On Fridays [1].'
    """

    text: str
    trace: Trace
    support: float
    min_support: float
    abstained: bool = False
    reason: str | None = None
    blocked: str | None = None
    sentences: tuple[Sentence, ...] = ()
    model: str | None = None
    calls: tuple["Call", ...] = ()
    findings: tuple[tuple[str, "Finding"], ...] = ()

    @property
    def citations(self) -> list[Citation]:
        """Those of every sentence, in order."""
        return [citation for sentence in self.sentences for citation in sentence.citations]

    @property
    def unsupported(self) -> list[Sentence]:
        """The sentences that failed the check, or cite nothing."""
        return [s for s in self.sentences if s.status in ("unsupported", "uncited")]

    @property
    def quoted(self) -> bool:
        """Whether the text is quoted evidence, for want of a model."""
        return self.model is None and not self.abstained

    @property
    def status(self) -> str:
        """One of "answered", "quoted", "abstained" and "blocked"."""
        if self.abstained:
            return "abstained" if self.blocked is None else "blocked"
        return "quoted" if self.quoted else "answered"

    def to_dict(self) -> dict[str, Any]:
        """As JSON values."""
        names = "text status abstained reason blocked support min_support model".split()
        sentences = [
            {"text": s.text, "status": s.status, "reason": s.reason}
            | {"cites": [citation.number for citation in s.citations]}
            for s in self.sentences
        ]
        return {
            **{name: getattr(self, name) for name in names},
            "citations": [asdict(citation) for citation in self.citations],
            "sentences": sentences,
            "ids": self.trace.ids,
        }

    def __repr__(self) -> str:
        parts = (f"{text} ⟦{_note(s)}⟧" if s and s.reason else text for text, s in self._parts())
        return "\n".join(["".join(parts), *(f"  {line}" for line in self._footer())])

    def _repr_html_(self) -> str:
        body = "".join(_marked(text, sentence) for text, sentence in self._parts())
        footer = "<br>".join(map(escape, self._footer()))
        # The two classes keep MathJax from reading dollar signs as formulas.
        return (
            '<div class="sce-answer tex2jax_ignore mathjax_ignore" style="max-width:52em">'
            f'<div style="white-space:pre-wrap">{body}</div>'
            f'<div style="margin-top:.4em"><small {_FAINT}>{footer}</small></div></div>'
        )

    def _parts(self) -> list[tuple[str, Sentence | None]]:
        parts: list[tuple[str, Sentence | None]] = []
        reached = 0
        for sentence in self.sentences:
            parts += [(self.text[reached : sentence.span[0]], None), (sentence.text, sentence)]
            reached = sentence.span[1]
        return [*parts, (self.text[reached:], None)]

    def _footer(self) -> list[str]:
        cited = {citation.number: citation for citation in self.citations if citation.id}
        lines = []
        for number, c in sorted(cited.items()):
            remarks = (c.source, "superseded" * (c.id in self.trace.outcome.successors))
            about = ", ".join(filter(None, remarks))
            lines.append(f"[{number}] {c.title or c.id}" + (f" ({about})" if about else ""))
        for stage, rule in dict.fromkeys((stage, found.rule) for stage, found in self.findings):
            lines.append(f"The firewall's rule {rule!r} matched the {stage}.")
        if not self.abstained:
            author = "no model" if self.quoted else f"written by {self.model}"
            lines.append(f"Support {self.support:.2f}, {author}.")
        return lines


def _note(sentence: Sentence) -> str:
    return (
        f"unsupported: {sentence.reason}" if sentence.status == "unsupported" else sentence.status
    )


def _marked(text: str, sentence: Sentence | None) -> str:
    if sentence is None:
        return escape(text)
    text = _WRAPPED.sub(" ", text)
    quotes = escape("\n".join(f"[{c.number}] {c.quote}" for c in sentence.citations if c.quote))
    if sentence.supported:
        return f'<span title="{quotes}">{escape(text)}</span>'
    ink = _INK[sentence.status]
    return (
        f'<span title="{quotes}" style="text-decoration:underline wavy {ink}">{escape(text)}</span>'
        f' <small style="color:{ink}">⟦{escape(_note(sentence))}⟧</small>'
    )
