"""Words that head a section, label a button or stand for a value in any document."""

import re
from functools import cache

from workbench.text.words import STOP_WORDS

# A large corpus shows most of these by writing them in lower case. A small one cannot, and none
# does so for "Introduction" or "None". Things and creatures are left out: projects take such names.
_WORDS = """
    abstract acknowledgement acknowledgment action addendum agenda aim analysis annex answer
    appendix approach assumption attendee author availability background basic benefit bibliography
    caution caveat change changelog chapter citation comment comparison concept conclusion
    consideration contact content context contribution contributor copyright credit decision
    definition description detail disclaimer discussion document documentation draft evaluation
    example exercise experiment explanation faq feature feedback figure finding footnote foreword
    further future general glossary goal guide guideline highlight hint history idea implementation
    important index information instruction intro introduction issue item licence license limitation
    main material method methodology misc miscellaneous motivation next note notice objective
    observation outcome outline outlook overview page paragraph part preamble preface preliminary
    preparation prerequisite problem procedure purpose question quick quickstart rationale reading
    readme recap recommendation reference related remark requirement resource result review scope
    section solution source step structure subject summary synopsis table task term terminology tip
    title todo topic troubleshooting tutorial untitled usage warning welcome work

    additional architecture asked begin best closing common concluding condition con contributing
    dependency dependencies design development executive experimental final follow frequently
    funding ingredient keyword known lesson link location maintenance meeting owner performance
    point practice precondition pro release security statement supplementary takeaway theory thought
    useful

    accept account add advanced allow apply back browse button cancel check choose clear click close
    configuration configure confirm connect continue copy create custom customize delete deploy
    disable done download edit enable enter exit export file filter find finish folder get getting
    help hide home import insert install installation learn list load log login manage menu move new
    ok open option paste preference preview print properties quit read refresh remove rename replace
    reset restart restore retry run save search see select send set setting setup share show sign
    skip sort start status stop submit support test toggle tool undo uninstall update upgrade upload
    use user view write

    argument args attribute auto bool boolean bug char class code command compatibility const data
    date debug default deprecated dict double else empty error exception false field flag float
    format function info input int integer key long mode module name nan nil none null number
    object optional output parameter path raise required return self size static str string syntax
    text time total true type undefined unknown value variable version void yes

    einleitung einfuhrung zusammenfassung fazit inhalt ubersicht beispiel beispiele anhang literatur
    resume sommaire exemple exemples annexe introduccion resumen conclusiones ejemplo ejemplos
    """
_STOCK = re.compile(
    r"(?:appendix|chapter|example|exercise|figure|part|section|step|table) (?:\d+|[ivx]+|[a-z])"
    r"|tl|tl dr|tldr|conflicts? of interest"
)
_ENDINGS = ("", "s", "es", "d", "ed", "ing")


@cache
def _forms() -> frozenset[str]:
    words = _WORDS.split()
    regular = {word + ending for word in words for ending in _ENDINGS}
    irregular = {f"{word[:-1]}ing" for word in words if word.endswith("e")} | {"summaries"}
    return frozenset(regular | irregular | STOP_WORDS)


def is_generic(key: str) -> bool:
    """Whether it has nothing but such words and stop words, so that it names nothing.

    >>> is_generic("getting started"), is_generic("introduction to sync")
    (True, False)
    """
    return _forms().issuperset(key.split(" ")) or bool(_STOCK.fullmatch(key))
