import pytest

import workbench as wb
from workbench.text.words import cut, estimate_tokens

PROSE = " ".join(f"The clerk filed report number {i} before lunch." for i in range(120))
DENSE = {
    "prose": PROSE,
    "numbers": ",".join(f"{i * 7919 % 1000}.{i}" for i in range(500)),
    "chinese": "北京是中国的首都也是文化中心" * 80,
    "code": "x[i]=f(a,b);" * 200,
}


@pytest.fixture
def with_model(private_cache):
    with wb.Memory() as memory:
        yield memory


def test_chunk_size_is_a_setting_and_an_argument_and_a_new_one_replaces_the_chunks():
    with wb.Memory(embedder=None, settings=wb.Settings(chunk_size=40)) as memory:
        small = memory.ingest({"text": PROSE})
        assert 20 < max(estimate_tokens(memory.get(i).text) for i in small.ids) <= 40
        large = memory.ingest({"text": PROSE}, chunk_size=10_000)
        assert (large.updated, memory.nodes.filter(kind="passage")["text"].to_list()) == (
            1,
            [PROSE],
        )


@pytest.mark.parametrize("kind", DENSE)
def test_chunks_fit_the_window_of_the_real_model(with_model, kind):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(with_model.embedder.name, local_files_only=True)
    title = "Handbook > Filing > Reports of the year 2026"
    report = with_model.ingest({"text": DENSE[kind], "title": title}, chunk_size=5000)
    texts = [with_model.get(i).text for i in report.ids]
    assert 200 < max(len(tokenizer.encode(f"{title}: {text}")) for text in texts) <= 256
    assert "".join(texts).replace(" ", "") == DENSE[kind].replace(" ", "")


def test_the_tail_of_a_long_record_is_found_by_its_vector(with_model):
    tail = "Our puppy barks at night, and the vet says that the dog needs longer walks. " * 20
    with_model.ingest(
        [
            {"id": "long", "text": f"{PROSE}\n\n{tail}"},
            {"id": "head", "text": PROSE},
            {"id": "near", "text": "The zoo opened a new aquarium."},
        ]
    )
    ids = with_model.recall("noisy canine pet", depth=0).ids
    assert (ids[0], ids.count("long")) == ("long", 1)


@pytest.mark.parametrize("text", [*DENSE.values(), "Zoë’s café, à 5 €; a_b\x1c. " * 99], ids=len)
def test_without_a_model_the_cuts_are_those_of_the_token_estimate(memory, text):
    spans = [memory.get(i).span for i in memory.ingest({"text": text}, chunk_size=30).ids]
    assert spans == cut(text, 30, estimate_tokens)


def test_a_line_that_leads_into_a_long_list_stays_with_it(memory):
    items = "".join(f"- Shelf {n} holds the glazed pots of week {n}.\n" for n in range(40))
    texts = [memory.get(i).text for i in memory.ingest({"text": f"The shelves.\n\n{items}"}).ids]
    assert texts[0].startswith("The shelves.\n\n- Shelf 0")
    assert "\n".join(texts) == f"The shelves.\n\n{items}".strip()
