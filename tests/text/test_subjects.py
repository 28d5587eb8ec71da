import pytest

from workbench.text.names import names_in_opening


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Reunion at Larch Farm is a film.", ["reunion at larch farm"]),
        ("The Kiln Room (east wing) holds two ovens.", ["the kiln room", "kiln room"]),
        ("Ines Maria Duarte, a potter, lives here.", ["ines maria duarte", "ines duarte"]),
        ("Project Heron started in spring.", ["project heron"]),
        ("project heron is late", ["project heron"]),
        ("Budget approved on Friday.", []),
        ("In Lisbon, the kiln broke.", []),
        ("Surprisingly, it held.", []),
        ("It is raining.", []),
        ("i think that is fine", []),
        ("", []),
    ],
)
def test_the_opening_words_name_the_subject(text, keys):
    assert list(names_in_opening(text)) == keys
