import pytest

from workbench.text.words import cut, estimate_tokens

LONG = {
    "sentences": lambda n: "The kiln is fired on Fridays. " * n,
    "words": lambda n: "kiln glaze clay wheel slip ash " * n,
    "one word": lambda n: "abcdefghijklmnopqrstuvwxyz0123" * n,
    "chinese": lambda n: "北京是中国的首都也是文化中心" * 2 * n,
    "gaps": lambda n: ("kiln" + " " * 15_000) * (n // 500),
}


def pieces(text, size):
    return [text[start:end] for start, end in cut(text, size, estimate_tokens)]


def test_cuts_fall_at_sentence_ends_not_at_wraps_or_abbreviations():
    sentences = ["Zoë 🎨 asked Dr. Okafor about\nthe old kiln.", "He sent J. Smith to look\nat it."]
    assert pieces(" ".join(sentences), 16) == sentences


def test_list_items_stay_whole():
    items = ["- buy more clay and glaze", "- fire the kiln on Friday"]
    assert pieces("\n".join(items), 10) == items


@pytest.mark.parametrize("text", ["", " \n\n ", " " * 50_000], ids=len)
def test_blank_text_has_no_pieces(text):
    assert pieces(text, 10) == []


@pytest.mark.parametrize("kind", LONG)
def test_a_long_line_loses_nothing_and_every_piece_fits(kind):
    text = LONG[kind](1000)
    found = pieces(text, 50)
    assert "".join(found).replace(" ", "") == text.replace(" ", "")
    assert max(map(estimate_tokens, found)) <= 50
    assert kind != "sentences" or all(piece.endswith("Fridays.") for piece in found)


@pytest.mark.parametrize("kind", ["words", "one word"])
def test_work_grows_in_step_with_length(kind):
    def characters_counted(n):
        counted = []
        cut(LONG[kind](n), 50, lambda text: counted.append(len(text)) or len(text) // 4)
        return sum(counted)

    assert characters_counted(4000) < 5 * characters_counted(1000)
