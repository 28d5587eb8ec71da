import pytest

GUIDE = """\
.. _guide:

=======
 Kilns
=======

.. currentmodule:: pottery

Read this first.

Lighting ``gas``
----------------

Open the valve::

    Not a heading
    -------------

=====  ====
Cone   Heat
=====  ====

----

The :func:`~light` call
~~~~~~~~~~~~~~~~~~~~~~~

.. include:: secret.txt

Cooling
-------
Wait a day.

.. _Ceramics: https://example.org
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_headings_give_titles_and_the_rest_stays_as_written(cited, line_end):
    body = GUIDE[GUIDE.index("Open") : GUIDE.index("\n\nThe :func:")]
    assert cited("guide.rst", GUIDE.replace("\n", line_end)) == [
        ("Kilns", "9", "Read this first."),
        ("Kilns > Lighting gas", "14-23", body),
        ("Kilns > Lighting gas > The light call", "28", ".. include:: secret.txt"),
        ("Kilns > Cooling", "32", "Wait a day."),
    ]


def test_a_heading_may_follow_another_or_a_first_blank_line(cited):
    found = cited("a.rst", "\nKilns\n=====\nGas\n---\n\nHot.\n \nWood\n----\n\nSmoky.")
    assert [title for title, *_ in found] == ["Kilns > Gas", "Kilns > Wood"]


def test_doc_roles_become_synapses(read, links, tmp_path):
    read("docs/glazes/green.rst", "See :doc:`red`.\n\nAnd :doc:`the kiln </kiln>`, :doc:`py:os`.")
    read("docs/glazes/red.rst", "Iron.")
    read("docs/kiln.rst", "Gas.")
    assert {target for _, target in links()} == {"docs/glazes/red.rst:1"}
    (tmp_path / "docs" / "conf.py").touch()
    read("docs/glazes/blue.rst", "Needs :doc:`the kiln </kiln>`.")
    assert ("docs/glazes/blue.rst:1", "docs/kiln.rst:1") in links()
