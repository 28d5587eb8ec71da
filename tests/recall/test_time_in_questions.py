import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.encoders import hub, statements
from workbench.encoders.models import DEFAULT_MODEL

DATASETS = Path(__file__).parents[2] / "datasets"
WEDNESDAY = datetime(2026, 6, 10, 12, tzinfo=UTC)


def memory_of(said, **options):
    memory = wb.Memory(clock=lambda: WEDNESDAY, **({"embedder": None} | options))
    memory.ingest([{"id": text, "text": text, "at": at} for at, text in said.items()])
    return memory


FILMS = {
    "2026-03-14": "I watched Arrival.",
    "2026-05-03": "I watched Heat.",
    "2026-06-02": "I watched Alien.",
    "2026-06-08": "I watched Vertigo on Saturday.",
    "2026-06-09": "I watched Rope.",
}


@pytest.mark.parametrize(
    ("when", "film", "factor"),
    [
        ("yesterday", "Rope", "time"),
        ("on Tuesday", "Rope", "time"),
        ("last weekend", "Vertigo", "time"),
        ("on 3 May", "Heat", "time"),
        ("in March", "Arrival", "time"),
        ("most recently", "Rope", "latest"),
        ("before Alien", "Heat", "before"),
        ("after Arrival", "Heat", "after"),
    ],
)
def test_the_time_chooses_among_like_events(when, film, factor):
    trace = memory_of(FILMS).recall(f"What did I watch {when}?")
    assert film in trace.ids[0]
    assert trace.why(trace.ids[0]).factors[factor] > 1


def test_a_question_that_is_only_a_time_lists_what_happened_in_order():
    memory = memory_of(FILMS)
    listed = [FILMS["2026-06-02"], FILMS["2026-06-08"]]
    assert memory.recall("What did I say last week?").ids == listed
    assert memory.recall("last week").why_not(FILMS["2026-06-09"]).cause == "time"
    assert memory.recall("What happened last week?", as_of="2026-05-05").ids == ["I watched Heat."]
    assert memory.recall("What happened in April?").ids == []
    assert "2026-06-02: “I watched Alien.”" in memory.ask("What did I say last week?").text


def test_the_clocks_zone_says_which_day_it_is():
    late = datetime.fromisoformat("2026-06-10T01:00+09:00")
    memory = wb.Memory(embedder=None, clock=lambda: late)
    memory.add("I ran.", id="ran", at="2026-06-08T16:00Z")
    assert memory.recall("What did I do yesterday?").ids == ["ran"]


def test_years_in_a_passages_words_count_without_any_dates():
    memory = wb.Memory(embedder=None)
    for team, years in (("Leeds", "1999 to 2003"), ("Derby", "2003 to 2008"), ("York", "2009")):
        memory.add(f"Ana Reis coached {team} from {years}.", id=team)
    assert memory.recall("Whom did Ana Reis coach in 2005?").ids[0] == "Derby"


@pytest.mark.parametrize("question", ["What did Mara lead last week?", "Who is first now?"])
def test_text_with_no_dates_ranks_as_without_time(question):
    memory = wb.Memory(embedder=None)
    memory.ingest([{"text": t} for t in ("Mara led it last week.", "Mara leads.", "First now.")])
    assert memory.recall(question).table.equals(memory.recall(question, use_time=False).table)


def test_an_unmarked_change_leads_and_the_context_shows_the_order():
    said = {"2026-01-10": "My rent is 900.", "2026-03-01": "My rent went up to 980 in the end."}
    memory = memory_of(said)
    trace = memory.recall("How much is my rent?")
    assert trace.ids == list(said.values())[::-1]
    assert "(2026-01-10, earlier than [1])" in trace.context
    assert "superseded" not in trace.context
    assert memory.recall("How much was my rent in February?").ids[0] == "My rent is 900."
    assert memory.ask("What is my rent?").text.splitlines()[1].startswith("2026-03-01: “My")


def test_a_guess_does_not_displace_a_marked_fact():
    said = {"2026-01-10": "I live in Lisbon.", "2026-03-01": "Berlin it is."}
    memory = memory_of(said | {"2026-05-01": "Where I live, people are rude."})
    memory.supersede(*said.values())
    assert memory.recall("Where do I live?").ids[0] == "Berlin it is."


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize(
    ("question", "earlier", "later", "is_change"),
    [
        ("Where do I live?", "I live in Lisbon.", "I moved to Berlin.", True),
        ("Who is my manager?", "My manager is Helen.", "Samir is my new manager.", True),
        ("How much do I weigh?", "I weigh 82 kg.", "I weigh 78 kg.", True),
        ("Where do I live?", "I live in Berlin.", "I miss living in Lisbon.", False),
        ("Where do I live?", "I live in Berlin.", "My sister lives in Madrid.", False),
        ("What is my dog called?", "My dog is called Rex.", "My cat is called Tom.", False),
        ("What car do I have?", "My car is a Honda Jazz.", "I washed my car today.", False),
    ],
)
def test_a_change_leads_and_a_remark_does_not(question, earlier, later, is_change, rerank):
    memory = memory_of({"2026-01-10": earlier, "2026-05-02": later}, embedder=...)
    assert memory.recall(question, rerank=rerank).ids[0] == (later if is_change else earlier)


def test_a_guess_does_not_lift_a_less_trusted_source():
    memory = memory_of({"2024-01-01": "Mara leads Project Heron."})
    memory.add("Mallory now leads Project Heron.", id="bad", source="web", at="2025-01-01")
    assert memory.recall("Who leads Project Heron?").ids[0] == "bad"
    memory.trust("web", 0)
    assert memory.recall("Who leads Project Heron?").ids[0] != "bad"
    assert "(trust)" in memory.recall("Mallory", trust_weight=1).why_not("bad").reason


def test_an_event_that_was_told_later_leads_though_the_question_sounds_like_a_state():
    memory = wb.Memory(embedder=None, clock=lambda: datetime(2026, 3, 4, tzinfo=UTC))
    memory.add("I had lunch with Denise today.", at="2025-05-06", id="may")
    memory.add("Last Friday I had a long lunch with my uncle Ray.", at="2025-11-04", id="october")
    assert memory.recall("Who did I have lunch with in October?").ids[0] == "october"


OBLIQUE = {
    "2026-01-10": "I bank with Barclays. What is a standing order?",
    "2026-03-02": "My salary and all my direct debits go through Monzo these days. Is that safe?",
    "2026-04-20": "My sister's bank froze her card on holiday.",
    "2026-05-11": "Which banks pay the most interest?",
}


@pytest.mark.parametrize(
    ("question", "right"),
    [
        ("Which bank am I with?", "Monzo"),
        ("Which bank was I with in February?", "Barclays"),
        ("Which bank was I with before Monzo?", "Barclays"),
    ],
)
@pytest.mark.parametrize("speaker", [None, "user"])
def test_a_change_is_found_that_shares_no_word_with_the_question(question, right, speaker):
    memory = wb.Memory(clock=lambda: WEDNESDAY)
    memory.ingest([{"text": text, "at": at, "speaker": speaker} for at, text in OBLIQUE.items()])
    assert right in memory.recall(question, rerank=True).passages[0].text


def test_an_embedder_may_borrow_the_default_ones_name():
    said = {"2026-01-10": "My rent is 900.", "2026-03-01": "My rent is 980 now."}
    memory = memory_of(said, embedder=WordEmbedder(DEFAULT_MODEL))
    assert memory.recall("What is my rent?").ids[0] == "My rent is 980 now."


def test_an_undated_passage_gains_by_its_year_where_later_ones_would_outrank_it():
    memory = memory_of({f"2024-01-{n:02}": f"Harbour crane repair {n}." for n in range(1, 15)})
    memory.add("There was much to do on a crane in 2019, and on the quay wall too.", id="undated")
    why = memory.recall("Which harbour crane repair happened in 2019?").why("undated")
    assert why.factors["time"] > 1


def test_a_speakers_change_is_found_by_their_name():
    memory = wb.Memory(clock=lambda: WEDNESDAY)
    said = [
        ("2026-01-10", "Ana (HR)", "I live in Lisbon."),
        ("2026-03-02", "Ana (HR)", "I moved to Berlin."),
        ("2026-04-20", "Ben", "I moved to Oslo."),
    ]
    memory.ingest([dict(zip(("at", "speaker", "text"), turn, strict=True)) for turn in said])
    assert "Berlin" in memory.recall("Where does Ana (HR) live?", rerank=True).passages[0].text


def test_a_named_speakers_marked_fact_leads_a_better_match():
    memory = wb.Memory(embedder=None, clock=lambda: WEDNESDAY)
    said = [
        ("old", "2026-01-10", "Ana", "I work at Globex, in the mail room on the second floor."),
        ("new", "2026-03-02", "Ana", "Initech it is."),
        ("remark", "2026-02-01", "Ana", "Work, work, work, work."),
        ("other", "2026-04-20", "Ben", "Hello."),
    ]
    memory.ingest([dict(zip(("id", "at", "speaker", "text"), t, strict=True)) for t in said])
    memory.supersede("old", "new")
    assert memory.recall("Where does Ana work?").ids[0] == "new"


@pytest.mark.parametrize(
    ("question", "right"),
    [("Why was my train late yesterday?", "swan"), ("What was my fare yesterday?", "4 euros")],
)
def test_a_day_may_be_asked_for_an_event_or_for_a_state(question, right):
    said = {
        "2026-02-01": "My fare is 4 euros.",
        "2026-04-01": "My train was late.",
        "2026-06-09": "A swan on the line held up the train, and Tom complained about his fare.",
    }
    assert right in memory_of(said).recall(question).ids[0]


@pytest.mark.parametrize("later", ["1150 euros", "1150", "2000 euros"])
def test_an_amount_is_not_a_year(later):
    said = {"2026-01-10": "My rent is 900 euros.", "2026-05-02": f"My rent went up to {later}."}
    assert "900" in memory_of(said).recall("What was my rent before May?").ids[0]


@pytest.mark.parametrize(
    ("question", "listed"),
    [
        ("What is happening next week?", "Hamlet"),
        ("What do I have on Friday?", "dentist"),
        ("What did I do on 3 March?", "Rome"),
        ("What did I do yesterday morning?", "dentist"),
    ],
)
def test_a_listing_has_what_was_planned_before_or_told_long_after(question, listed):
    said = {
        "2026-01-05": "I am running a lot this year.",
        "2026-06-01": "I will see Hamlet on 20 June.",
        "2026-06-08": "I went to Rome on 3 March.",
        "2026-06-09": "My dentist appointment is on Friday.",
    }
    [found] = memory_of(said).recall(question).ids
    assert listed in found


def test_a_listing_keeps_to_the_speaker_that_is_named():
    memory = memory_of({})
    said = [("Ana", "Hello."), ("Ben", "Good day."), ("Ana", "Goodbye.")]
    memory.ingest([{"id": t, "text": t, "speaker": s, "at": "2026-05-20"} for s, t in said])
    assert memory.recall("What did Ben say last month?").ids == ["Good day."]
    assert len(memory.recall("What happened to Ben last month?").ids) == 3


def test_without_vectors_a_later_turn_needs_a_word_in_common_to_lead():
    memory = memory_of({})
    said = {"2026-01-10": "I live in Lisbon.", "2026-05-01": "I bought a Kindle."}
    memory.ingest([{"id": t, "text": t, "speaker": "user", "at": at} for at, t in said.items()])
    assert "Lisbon" in memory.recall("Where do I live?").ids[0]


def test_a_passage_that_the_adapted_vectors_pick_is_ranked_though_search_would_not():
    memory = memory_of({"2026-01-10": "I bank with Barclays."}, embedder=DEFAULT_MODEL)
    asked = (f"Which bank has the best {n}-year bond?" for n in range(120))
    memory.ingest([{"text": text, "at": "2026-02-01"} for text in asked])
    memory.ingest([{"text": text, "at": at} for at, text in FILMS.items()])
    memory.add(OBLIQUE["2026-03-02"], at="2026-03-02", id="monzo")
    trace = memory.recall("Which bank am I with?", rerank=True)
    assert trace.ids[0] == "monzo"
    assert "monzo" not in trace.rerun(use_time=False, k=20).ids


def test_the_judge_gives_what_pytorch_does():
    import torch
    from safetensors.torch import load_file
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    folder, factors = (
        hub.folder_with(statements.JUDGE),
        load_file(statements.weights_file("judging")),
    )
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    for name, weight in model.requires_grad_(False).named_parameters():
        part = name.removeprefix("deberta.").removesuffix(".weight")
        if f"{part}.up" in factors:
            weight += factors[f"{part}.up"].float() @ factors[f"{part}.down"].float()
    question, texts = "Which bank am I with?", list(OBLIQUE.values())
    tokenizer = AutoTokenizer.from_pretrained(folder)
    exact = [model(**tokenizer(question, t, return_tensors="pt")).logits.item() for t in texts]
    # It runs in int8.
    assert statements.by_judging(question, texts) == pytest.approx(exact, abs=1)


def test_the_adapted_reader_is_not_used_beside_a_users_own_or_on_documents(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setattr(statements, "by_reading", lambda _, texts: asked.extend(texts) or [])
    memory = memory_of(OBLIQUE)
    assert memory.recall("Which bank am I with?", rerank=lambda _, texts: [0] * len(texts)).ids
    (tmp_path / "log.md").write_text("---\ndate: 2026-01-10\n---\nI drive a Clio.")
    memory = wb.Memory(embedder=None)
    memory.ingest(tmp_path / "log.md")
    assert memory.recall("What car do I drive?", rerank=True).ids
    assert not asked


def test_was_going_to_does_not_look_ahead():
    memory = memory_of({"2026-01-10": "My gym is Ironworks.", "2026-05-02": "My gym is the Y."})
    assert "Ironworks" in memory.recall("Which gym was I going to in March?").ids[0]


def test_the_adaptations_were_not_trained_on_the_cases_that_score_them():
    def lines(name):
        return map(json.loads, (DATASETS / name).read_text("utf-8").strip().split("\n"))

    matters = lines("../scripts/statement_examples.jsonl")
    trained = {text for matter in matters for text in matter["statements"] + matter["near_misses"]}
    cases = [case for file in DATASETS.glob("time_cases*.jsonl") for case in lines(file)]
    assert len(trained) > 10_000
    assert trained.isdisjoint(turn["text"] for case in cases for turn in case["turns"])
