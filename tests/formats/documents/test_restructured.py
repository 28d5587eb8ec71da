import random
import re
from pathlib import Path

import pytest

GUIDE = """\
.. _guide:

=======
 Kilns
=======

.. currentmodule:: pottery

Read this
first.

Lighting ``gas``
----------------

Open the valve::

    Not a heading
    -------------

----

The :func:`~light` call
~~~~~~~~~~~~~~~~~~~~~~~

.. A comment
   on two lines.

It *sparks*.

Cooling
-------
Wait a day.

.. _Ceramics: https://example.org
"""


@pytest.fixture
def shown(read):
    return lambda text: "\n\n".join(node.text for node in read("a.rst", text))


@pytest.mark.parametrize("name", ["guide.rst", "_sources/guide.rst.txt", "guide.txt"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_headings_give_titles_and_passages_cite_their_lines(cited, name, line_end):
    assert cited(name, GUIDE.replace("\n", line_end)) == [
        ("Kilns", "9-10", "Read this first."),
        (
            "Kilns > Lighting gas",
            "15-18",
            "Open the valve:\n\n```\nNot a heading\n-------------\n```",
        ),
        ("Kilns > Lighting gas > The light call", "28", "It sparks."),
        ("Kilns > Cooling", "32", "Wait a day."),
    ]


def test_a_heading_may_follow_another_or_a_first_blank_line(cited):
    found = cited("a.rst", "\nKilns\n=====\nGas\n---\n\nHot.\n \nWood\n----\n\nSmoky.")
    assert [title for title, *_ in found] == ["Kilns > Gas", "Kilns > Wood"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("**Very** *hot* ``a*b*c`` `Title`", "Very hot `a*b*c` Title"),
        (r"10\ :sup:`6` of H\ :sub:`2`\ O, `3`:sup:", "10⁶ of H₂O, ³"),
        (r":math:`\frac{1}{2} x^2`", r"`\frac{1}{2} x^2`"),
        (r"2 * 3 * 4, a*b, '*' or *args, \*x\*, a|b|c, from_", None),
        (":func:`~a.b`, :meth:`.C.d`, :data:`!E`, :class:`a kiln <K>`", "`b`, `C.d`, `E`, a kiln"),
        (":odd:`its words` :pep:`8` :menuselection:`&File --> Go`", "its words PEP 8 File → Go"),
        (":ref:`glaze-firing` and :doc:`/how/to_fire`", "glaze firing and to fire"),
        (":ref:`x`\n\n.. _x:\n\nSlow cooling\n------------", "Slow cooling\n\nSlow cooling"),
        ("|K| 5 |u|\\ g\n\n.. |k| replace:: *Kiln*\n.. |u| unicode:: U+B5 .. micro", "Kiln 5 µg"),
        (
            "`A <https://a.org>`_, b_\n\n.. _b: https://b.org",
            "A ⟨https://a.org⟩, b ⟨https://b.org⟩",
        ),
        ("`The c`__\n\n__ https://c.org", "The c ⟨https://c.org⟩"),
        (".. role:: strike\n\nPay :strike:`900`\\ 950.", "Pay 950."),
        ("7. Load.\n#. Fire.\n\n   a) Low.\n   #) High.", "7. Load.|8. Fire.|  a) Low.|  b) High."),
        ("#. Load.\n#. Fire.\n\nThen\n\n#. Cool.", "1. Load.|2. Fire.|Then|1. Cool."),
        ("* Clay\n\n  + Red\n* Sand", "- Clay|  - Red|- Sand"),
        ("A. Potter wrote\nthis.", "A. Potter wrote this."),
        (".. warning:: Very\n   hot.\n\n   Wait.", "Warning: Very hot.|Wait."),
        (".. note::\n   :class: x\n\n   Hot.", "Note: Hot."),
        (".. note::Hot.\n\n.. tip: Wait.", "Note: Hot.|tip: Wait."),
        (".. versionadded:: 2.1", "Added in version 2.1."),
        (".. deprecated:: 3.0\n   Use gas.", "Deprecated since version 3.0: Use gas."),
        (".. code-block:: c\n   :linenos:\n\n   f(*a*);", "```\nf(*a*);\n```"),
        (".. code-block:: c\n   f();", "```\nf();\n```"),
        (".. code:: c\n   :linenos:\n   f();", "```\nf();\n```"),
        (".. _x:\n\n   Kept.\n\n.. index:: x\n\n   Too.\n\n.. only:: a\n   So.", "Kept.|Too.|So."),
        (">>> 2 ** 3\n8", "```\n>>> 2 ** 3\n8\n```"),
        (".. math:: a_1 = 2", "```\na_1 = 2\n```"),
        (".. odd:: It is a sentence.\n\n   And *more*.", "It is a sentence.|And more."),
        (".. only:: html\n\n   Seen.\n\n.. index:: unseen", "Seen."),
        (".. figure:: k.png\n   :alt: A kiln\n   :width: 9\n\n   Its door.", "A kiln|Its door."),
        (".. raw:: html\n\n   <a href='b.html'>10<sup>6</sup></a><script>x</script>", "10⁶"),
        (":orphan:\n:Author: Mara\n\n| Clay\n| Sand", "Author: Mara|Clay\nSand"),
    ],
)
def test_the_text_is_what_the_page_shows(shown, written, expected):
    as_it_is = written.replace("\\", "")
    assert shown(written) == (expected.replace("|", "\n\n") if expected else as_it_is)


@pytest.mark.parametrize(
    ("head", "term"),
    [
        (".. py:data:: SECRET_KEY", "SECRET_KEY"),
        (".. function:: fire(cone, *, slow=True)", "fire"),
        (".. option:: -f <path>, --file=<path>", "--file"),
        (".. envvar:: KILN_HOME", "KILN_HOME"),
        (".. confval:: kiln_size", "kiln_size"),
        (".. c:function:: const char *kiln_name(int id)", "kiln_name"),
        (".. describe:: kiln.size", "kiln.size"),
        (".. recipe:: tenmoku", "tenmoku"),
    ],
)
def test_an_object_is_an_entry_that_stays_whole(cited, head, term):
    filler = "Other words stand here. " * 18
    entry = (
        f"{head}\n   :type: str\n   :default: ``None``\n   :noindex:\n\n   Signs.\n\n   Hide it."
    )
    found = cited("a.rst", f"{filler}\n\n{entry}\n\n{filler}")
    text = f"`{head.partition(':: ')[2]}`\nType: str\n\nDefault: `None`\n\nSigns.\n\nHide it."
    assert found[1] == (f"a > {term}", "3-10", text)


@pytest.mark.parametrize(
    ("written", "term"),
    [
        ("grog : noun\n   Fired clay.\n\n   :Default: 5", "grog"),
        ("-g, --grog=N  Fired clay.\n\n              :Default: 5", "--grog"),
        (":grog: Fired clay that is ground up to open a body.\n\n   :Default: 5", "grog"),
        (".. glossary::\n\n   grog\n   chamotte\n      Fired clay.\n\n      Default: 5", "grog"),
        (".. attribute:: Body.grog\n\nFired clay.\n\nDefault: 5", "Body.grog"),
        (".. setting:: GROG\n\n``GROG``\n~~~~~~~~\n\nFired clay.\n\nDefault: 5", "GROG"),
    ],
)
def test_lists_of_terms_and_unindented_descriptions_are_entries(read, written, term):
    _, entry, _ = read("a.rst", f"A\n=\n\nBefore.\n\n{written}\n\nEnd\n~~~\n\nAfter.")
    assert entry.title == f"A > {term}"
    assert re.search(r"Fired clay.*\n\nDefault: 5$", entry.text)


TABLES = {
    "grid": """\
+--------+-------+------+
| Kiln   | Cone  | Heat |
+========+=======+======+
| *Gas*  | 6     | 1222 |
|        +-------+------+
|        | 10    | 1285 |
+--------+-------+------+
""",
    "simple": "=====  ====  ====\nKiln   Cone  Heat\n=====  ====  ====\n"
    "*Gas*  6     1222\nGas    10\n             1285\n=====  ====  ====",
    "list": ".. list-table::\n   :header-rows: 1\n\n   * - Kiln\n     - Cone\n     - Heat\n"
    "   * - *Gas*\n     - 6\n     - 1222\n   * - Gas\n     - 10\n     - 1285",
    "csv": '.. csv-table::\n   :header: Kiln, Cone, Heat\n\n   "*Gas*", 6, 1222\n   Gas, 10, 1285',
}


@pytest.mark.parametrize("kind", TABLES)
def test_each_row_of_a_table_has_its_column_names(shown, kind):
    rows = re.split(r"\n+", shown(TABLES[kind]))
    assert rows == ["Kiln: Gas. Cone: 6. Heat: 1222.", "Kiln: Gas. Cone: 10. Heat: 1285."]


def test_a_row_cites_all_its_lines_and_wide_letters_take_two_columns(cited):
    table = "====  ====\n窯名  Heat\n====  ====\n登窯  very\n      hot\n====  ====\n"
    assert [row[1:] for row in cited("a.rst", table)] == [("4-5", "窯名: 登窯. Heat: very hot.")]


@pytest.mark.parametrize(
    "table", ["+---+---+\n| a | 1222 |\n+---+---+", "==  ==\na   b\nx 1222 y\n==  =="]
)
def test_a_malformed_table_is_kept_with_a_note(memory, ingest, table):
    report = ingest("a.rst", table)
    assert table in memory.get(report.ids[0]).text
    assert "Malformed tables" in report.notes[0]


def test_a_footnote_follows_the_section_that_cites_it(cited, links):
    text = "Gas\n===\n\nHot [#]_.\n\nWood\n====\n\nSmoky [#s]_.\n\n.. [#] Very.\n.. [#s] Ash."
    assert cited("a.rst", text) == [
        ("a > Gas", "4", "Hot [1]."),
        ("a > Gas", "11", "[1] Very."),
        ("a > Wood", "9-12", "Smoky [2].\n\n[2] Ash."),
    ]
    assert ("a.rst:4", "a.rst:11") in links()


TARGETS = """\
Kiln
====

Opening.

.. _Slow-Cooling:

Cooling
-------

Wait.

Parts
-----
.. module:: pottery

.. class:: Kiln

   .. method:: fire(cone)

      Heats.

.. program:: kiln

.. option:: --slow

   Slowly.

.. glossary::

   Bisque ware
      Fired once.
"""


@pytest.mark.parametrize(
    ("written", "lines"),
    [
        (":ref:`slow-cooling`", "11"),
        (":numref:`Part %s <slow-cooling>`", "11"),
        ("`it <../kiln.html#slow-cooling>`_", "11"),
        (":term:`bisque\nware`", "31-32"),
        (":meth:`~pottery.Kiln.fire`", "17-21"),
        (":py:meth:`.fire`", "17-21"),
        (".. currentmodule:: pottery\n\nA :class:`Kiln`", "17-21"),
        (":option:`kiln --slow`", "25-27"),
        (":func:`fire` :ref:`missing` :doc:`py:kiln`", ""),
        *(
            (whole, "4 11 17-21 25-27 31-32")
            for whole in (
                ":doc:`../kiln`",
                ":doc:`the kiln </kiln>`",
                "`it <../kiln.rst>`__",
                ".. toctree::\n   :maxdepth: 2\n\n   The kiln </kiln>",
                "Text.\n\n.. toctree::\n   :hidden:\n\n   ../kiln.rst",
                ".. toctree::\n   :glob:\n\n   /k*",
            )
        ),
    ],
)
@pytest.mark.parametrize("suffix", [".rst", ".rst.txt"])
def test_references_and_toctrees_link_across_files(read, links, written, lines, suffix):
    Path("docs").mkdir()
    Path("docs/conf.py").touch()
    read(f"docs/kiln{suffix}", TARGETS)
    read(f"docs/glazes/red{suffix}", written)
    reached = {to for source, to in links() if "red" in source}
    assert reached == {f"docs/kiln{suffix}:{place}" for place in lines.split()}


def test_a_path_from_the_root_needs_no_conf_py(read, links):
    read("docs/kiln.rst", "Gas.")
    read("docs/glazes/blue.rst", "Needs :doc:`/kiln`.")
    assert links() == {("docs/glazes/blue.rst:1", "docs/kiln.rst:1")}


@pytest.mark.parametrize("reference", ["Cooling_", "`slow way`_", "`it <Cooling_>`_", "alias_"])
def test_names_link_within_a_file(read, links, reference):
    text = f"See {reference}.\n\n.. _alias: Cooling_\n.. _slow way:\n\nCooling\n-------\n\nWait."
    text += "\n\nEnd\n---\n\nDone."
    assert "_" not in read("a.rst", text)[0].text
    assert links() == {("a.rst:1", "a.rst:9")}


def test_no_other_file_is_read(memory, ingest):
    Path("other.txt").write_text("Porcelain")
    directives = ["include:: other.txt", "csv-table::\n   :file: other.txt", "autoclass:: Kiln"]
    report = ingest("a.rst", "Text.\n\n" + "\n\n".join(f".. {each}" for each in directives))
    assert [memory.get(i).text for i in report.ids] == ["Text.\n\n`Kiln`"]
    assert "were not run: 3" in report.notes[0]


def test_substitutions_that_name_each_other_end(shown):
    text = shown("|a| end\n\n.. |a| replace:: " + "|a| " * 50)
    assert text.endswith("end")
    assert len(text) < 3_000_000


def test_no_mistake_in_the_markup_loses_a_word(read):
    openings = ["", "", "- ", "#. ", ":f: ", ".. note:: ", ".. odd:: x ", "| ", ">>> ", "-o  "]
    endings = ["", "", "::", " *", " ``", " `", "\n", "\n===", "\n==  ==", "\n+--+", " |"]
    chance = random.Random(1)
    for _ in range(40):
        lines = (
            f"{' ' * chance.randrange(5)}{chance.choice(openings)}w{i}{chance.choice(endings)}"
            for i in range(25)
        )
        found = " ".join(f"{n.title} {n.text}" for n in read("a.rst", "\n".join(lines)))
        assert set(re.findall(r"w\d+", found)) == {f"w{i}" for i in range(25)}


def test_deep_nesting_keeps_its_text(shown):
    assert "bottom" in shown("- " * 3000 + "bottom")
