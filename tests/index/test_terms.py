"""The term index and what it is made of, against plain dicts and lists."""

import random
from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pytest

import workbench as wb
from workbench.engine import index_of
from workbench.evaluation.speed.synthetic import synthetic_corpus
from workbench.graph.records import Node
from workbench.index import bm25
from workbench.index.arrays import freeze, thaw
from workbench.index.bm25 import TermIndex, searchable_text
from workbench.index.ragged import hashes_of
from workbench.index.subjects import SubjectIndex
from workbench.recall.shared_words import shared_words
from workbench.text.words import count_terms, major_terms, pieces_of, read_piece

WORDS = (
    'kiln Kilns glaze, (Mara) "Lind". the of OPS-12 a:b C++ don\'t Zoë 北京大学 ! 3.5 … ١٢ قطة'
).split()


def random_node(rng):
    text = " ".join(rng.choices([*WORDS, f"rare{rng.randrange(99)}"], k=rng.randrange(12)))
    at = rng.choice([None, datetime(2026, 5, rng.randrange(1, 4), tzinfo=UTC)])
    return Node(id="n", text=text, title=rng.choice([None, "Kiln", "Mara Lind (potter)"]), at=at)


def reopened(part, new):
    """As it would lie in a file that is mapped read-only."""
    arrays = {name: values.copy() for name, values in freeze(part).items()}
    for values in arrays.values():
        values.flags.writeable = False
    return thaw(arrays, new)


@pytest.mark.parametrize("seed", range(5))
def test_any_changes_leave_the_terms_of_the_nodes_that_are_left(seed, monkeypatch):
    monkeypatch.setattr(bm25, "_CHARACTERS_AT_ONCE", 200)
    rng, nodes, terms = random.Random(seed), {}, TermIndex()
    subjects = SubjectIndex(terms)
    for _ in range(25):
        changed = rng.sample(range(30), rng.choice([1, 1, 12]))
        removed = {slot: nodes.pop(slot) for slot in changed if slot in nodes}
        added = {slot: random_node(rng) for slot in changed if rng.random() < 0.7}
        nodes |= added
        terms.update(removed, added)
        subjects.update(removed, added)
        if rng.random() < 0.3:
            terms = reopened(terms, TermIndex())
            subjects = reopened(subjects, SubjectIndex(terms))

        counts = {slot: count_terms(searchable_text(node)) for slot, node in sorted(nodes.items())}
        held = set().union(*counts.values())
        assert len(terms.vocabulary) == len(held)
        for term in held:
            number = terms.vocabulary.number(term)
            expected = [slot << 32 | has[term] for slot, has in counts.items() if term in has]
            assert terms.postings[number].tolist() == expected
            about = [slot for slot in counts if number in subjects.of[slot]]
            assert subjects.holding[number].tolist() == about
        for slot, node in nodes.items():
            written = terms.in_order[slot]
            expected = terms.vocabulary.numbers(major_terms(searchable_text(node)))
            assert np.maximum(written, ~written).tolist() == expected.tolist()

    terms.update(nodes, {})
    subjects.update(nodes, {})
    rows = terms.postings, terms.in_order, subjects.of, subjects.holding
    assert not any(part.values.any() or part.sizes.any() for part in rows)
    assert (len(terms.vocabulary), terms.kinds.any(), subjects.keys.any()) == (0, False, False)


def test_a_forgotten_word_leaves_no_hash():
    terms, gone = TermIndex(), Node(id="gone", text="kiln doom")
    terms.update({}, {0: Node(id="kept", text="kiln"), 1: gone})

    def is_held():
        return any(hashes_of(["doom"]).tobytes() in v.tobytes() for v in freeze(terms).values())

    assert is_held()
    terms.update({1: gone}, {})
    assert not is_held()


def test_a_build_reads_each_different_piece_once(monkeypatch):
    read = Counter()
    monkeypatch.setattr(bm25, "read_piece", lambda piece: read.update([piece]) or read_piece(piece))
    TermIndex().update({}, {n: Node(id=str(n), text="Kilns fire, kilns cool.") for n in range(50)})
    assert read == Counter(["Kilns", "fire", ",", "kilns", "cool", "."])


def test_pieces_have_the_terms_of_the_whole_text():
    rng = random.Random(0)
    parts = [*"aB7n't+#-:_./,()\" \n\u00a0\u0301é北ー", ". ", "n't", "++"]
    for _ in range(3000):
        text = "".join(rng.choices(parts, k=8))
        words, extras = read_piece(f" {text}")
        read = [read_piece(piece) for piece in pieces_of(text) if not piece[0].isspace()]
        assert tuple(term for terms, _ in read for term in terms) == words, text
        # Only a piece of its own is a whole number.
        found = [term for _, terms in read for term in terms], extras
        ours, whole = (sorted(t for t in terms if not t.startswith(" =")) for terms in found)
        assert ours == whole, text


def test_a_phrase_counts_once_and_spans_neither_passages_nor_dates():
    texts = ["red kiln, red kiln door", "kiln red", "kiln of the door"]
    terms, at = TermIndex(), datetime(2026, 5, 3, tzinfo=UTC)
    terms.update(
        {}, {n: Node(id="n", text=t, at=at if n == 2 else None) for n, t in enumerate(texts)}
    )
    pairs = set(pairwise(["unknown", "red", "kiln", "door", "3", "may", "2026"]))
    assert terms.phrase_counts(np.arange(3), pairs).tolist() == [2, 0, 1]


def test_scores_are_the_same_from_a_table_and_by_search(monkeypatch):
    rng, terms = random.Random(0), TermIndex()
    terms.update({}, {slot: random_node(rng) for slot in range(200)})
    slots, asked = np.array([7, -1, 199, 7, 0, 500]), ["glaze", "kiln", "mara", "unknown"]
    tabled = terms.bm25(asked).at(slots)
    monkeypatch.setattr(bm25, "_SMALL_TABLE", 0)
    assert np.array_equal(terms.bm25(asked).at(slots), tabled)
    assert tabled.sum(axis=0) == pytest.approx(terms.bm25(asked).totals(502)[slots])
    assert tabled.any()


def test_links_by_shared_words_do_not_depend_on_the_order_of_arrival():
    corpus = synthetic_corpus(800, "hubs")
    pairs = enumerate(zip(corpus.titles, corpus.texts, strict=True))
    records = [{"id": f"p{n}", "title": title, "text": text} for n, (title, text) in pairs]

    def links(records):
        with wb.Memory(embedder=None) as memory:
            memory.ingest(records)
            with index_of(memory) as index:
                slots = np.array([index.slots[f"p{n}"] for n in range(20)])
                senders, targets, strengths = shared_words(index, slots, [], wb.Settings())
                return set(zip(senders, index.nodes.ids[targets], strengths, strict=True))

    forwards = links(records)
    assert len(forwards) > 100
    assert links(records[::-1]) == forwards
