"""All that is public is documented. The examples themselves run as doctests."""

from tests.public.gaps import gaps


def test_nothing_public_lacks_a_docstring_or_an_example():
    assert list(gaps()) == []
