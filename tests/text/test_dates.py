from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.text.asked_time import time_asked
from workbench.text.dates import dates_in

FRIDAY = date(2025, 11, 14)


def read(text, today=FRIDAY):
    return [" ".join(map(str, found.days)) for found in dates_in(text, today)]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("yesterday", "2025-11-13 2025-11-14"),
        ("LAST WEEK", "2025-11-03 2025-11-10"),
        ("over the weekend", "2025-11-08 2025-11-10"),
        ("last Friday", "2025-11-07 2025-11-08"),
        ("on Tuesday last week", "2025-11-04 2025-11-05"),
        ("I will go on Monday", "2025-11-17 2025-11-18"),
        ("three days ago", "2025-11-11 2025-11-12"),
        ("two weeks ago", "2025-10-28 2025-11-04"),
        ("in the past two months", "2025-09-14 2025-11-15"),
        ("in december", "2024-12-01 2025-01-01"),
        ("last November", "2024-11-01 2024-12-01"),
        ("on 3 May", "2025-05-03 2025-05-04"),
        ("the 3rd of May last year", "2024-05-03 2024-05-04"),
        ("Sept. 5, 1976", "1976-09-05 1976-09-06"),
        ("2025-03-04T10:00", "2025-03-04 2025-03-05"),
        ("13/03/2025", "2025-03-13 2025-03-14"),
        ("last winter", "2024-12-01 2025-03-01"),
        ("at Christmas", "2024-12-24 2024-12-27"),
        ("on Black Friday", "2024-11-29 2024-11-30"),
        ("on Christmas Day", "2024-12-25 2024-12-26"),
        ("2025/05/03", "2025-05-03 2025-05-04"),
        ("in 2025-05", "2025-05-01 2025-06-01"),
        ("May 3-5", "2025-05-03 2025-05-06"),
        ("My appointment is on Monday", "2025-11-17 2025-11-18"),
        ("I have a flight on 15 December", "2025-12-15 2025-12-16"),
        ("This is the book I bought on Monday", "2025-11-10 2025-11-11"),
        ("What did I have for lunch on Monday?", "2025-11-10 2025-11-11"),
        ("I turned thirty yesterday", "2025-11-13 2025-11-14"),
        ("I'll fly again. I took a flight for a fair in March", "2025-03-01 2025-04-01"),
        ("I'll go. I got tickets for the match in March", "2026-03-01 2026-04-01"),
        ("What are my notes on 3 November?", "2025-11-03 2025-11-04"),
        ("I have run 10k on Saturday", "2025-11-08 2025-11-09"),
        ("I ran yesterday and may run again", "2025-11-13 2025-11-14"),
        ("We are in Rome, November 13-15", "2025-11-13 2025-11-16"),
        ("I had a good Friday", "2025-11-14 2025-11-15"),
        ("I'll be away. I asked for a day off on Monday", "2025-11-17 2025-11-18"),
        ("3 May 2025 $40 lunch", "2025-05-03 2025-05-04"),
        ("at Easter", "2025-04-18 2025-04-22"),
        ("around Thanksgiving", "2024-11-28 2024-11-29"),
        ("at New Year’s", "2024-12-31 2025-01-02"),
        ("I'm planning a trip. I went to a talk on 10 April.", "2025-04-10 2025-04-11"),
        ("I'm planning a trip. We leave on 10 April.", "2026-04-10 2026-04-11"),
        ("I was told that it will open on 10 April.", "2026-04-10 2026-04-11"),
        ("I booked a table for Monday. I'll wear blue.", "2025-11-17 2025-11-18"),
        ("We moved the launch to Monday. It will be great.", "2025-11-17 2025-11-18"),
        ("on Easter Sunday", "2025-04-20 2025-04-21"),
        ("the New Years Day swim", "2025-01-01 2025-01-02"),
        ("the 2004–05 season", "2004-01-01 2006-01-01"),
        ("from March to May 2024", "2024-03-01 2024-06-01"),
        ("between 3 and 5 May", "2025-05-03 2025-05-06"),
        ("the 1990s", "1990-01-01 2000-01-01"),
    ],
)
def test_a_phrase_is_read_as_its_days(text, days):
    assert read(text) == [days]


@pytest.mark.parametrize(
    "text",
    [
        "May I?",
        "April said so",
        "to fall asleep",
        "these 3 may fail",
        "31 February",
        "03/05/2025",
        "on Easter Island",
        "twenty two days ago",
        "half a year ago",
        "in May '24",
        "2000 euros",
    ],
)
def test_what_is_no_time_or_cannot_be_read_is_left_alone(text):
    assert read(f"{text} for $1999, or 2000.5") == []


def test_without_a_day_to_count_from_only_a_year_will_do():
    assert read("yesterday, in March, and in May 2004", None) == ["2004-05-01 2004-06-01"]


@pytest.mark.parametrize(
    ("question", "matter", "order", "periods"),
    [
        ("Where do I live?", "Where do I live?", "present", 0),
        ("Who insures my car these days?", "Who insures my car?", "present", 0),
        ("Who insured my car?", "Who insured my car?", None, 0),
        ("In March, where did I live?", "where did I live?", None, 1),
        ("Which museum did I visit first?", "Which museum did I visit?", "first", 0),
        ("What did I knit most recently?", "What did I knit?", "latest", 0),
        ("Where did I work before Globex?", "Where did I work before Globex?", "before", 0),
        ("What is the first step?", "What is the first step?", "present", 0),
        ("What's my old address?", "What's my old address?", "before", 0),
        ("How is my old laptop?", "How is my old laptop?", "present", 0),
        ("What is my previous rent?", "What is my previous rent?", "before", 0),
        ("What is my original address?", "What is my address?", "first", 0),
        ("What did I say my current phone is?", "What did I say my phone is?", "present", 0),
        ("What did I buy in March and April?", "What did I buy?", None, 2),
        ("What is my old laptop worth?", "What is my old laptop worth?", "present", 0),
        ("Where does my former boss work?", "Where does my former boss work?", "present", 0),
        ("Is my rent 1200 or 1500?", "Is my rent 1200 or 1500?", "present", 0),
        ("Who co-hosts it?", "Who co-hosts it?", "present", 0),
        ("Why are my Sunday rides slow?", "Why are my Sunday rides slow?", "present", 0),
        ("How long before Ana's party did I go?", "How long before Ana's party did I go?", None, 0),
        ("Who directed the 1994 film?", "Who directed the 1994 film?", None, 0),
        ("Did it grow from 1000 to 2000 rows?", "Did it grow from 1000 to 2000 rows?", None, 0),
    ],
)
def test_a_question_is_parted_from_its_time(question, matter, order, periods):
    asked = time_asked(question, FRIDAY)
    assert (asked.matter, asked.order, len(asked.periods)) == (matter, order, periods)


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("Who was my boss at the start of the year?", "2025-01-01 2025-03-03"),
        ("What did I weigh at the end of the year?", "2024-11-01 2025-01-01"),
        ("What did I owe at the end of April?", "2025-04-21 2025-05-01"),
        ("Where was I in the middle of June?", "2025-06-11 2025-06-21"),
        ("What did I buy since the start of the year?", "2025-01-01 9999-12-31"),
        ("Where did I live before the end of March?", "0001-01-01 2025-04-01"),
        ("Where did I live at the end of the year 2023?", "2023-11-01 2024-01-01"),
        ("Who joined at the end of the year?", "2024-11-01 2025-01-01"),
        ("What did I promise by the end of the month?", "2025-11-21 2025-12-01"),
        ("Who did I meet in early May?", "2025-05-01 2025-05-12"),
        ("Who did I meet in mid-May?", "2025-05-11 2025-05-22"),
        ("Who did I meet in late 2020?", "2020-01-01 2021-01-01"),
        ("What did I buy from March until now?", "2025-03-01 2025-11-15"),
        ("What have I done since the end of the month?", "2025-11-01 9999-12-31"),
        ("Show me my ideas from March", "2025-03-01 2025-04-01"),
        ("What was decided in our Monday meeting?", "2025-11-10 2025-11-11"),
        ("What should I cook on Monday?", "2025-11-17 2025-11-18"),
        ("What did you suggest on Monday?", "2025-11-10 2025-11-11"),
    ],
)
def test_a_question_may_name_a_part_of_a_period_or_look_ahead(question, days):
    [period] = time_asked(question, FRIDAY).periods
    assert f"{period.start} {period.end}" == days


WORDS = "last this next in on before since to 29 Feb May 999 years ago 2004 1000 weekend ſummer İ –"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=7), st.dates())
def test_no_words_and_no_clock_raise(words, today):
    assert all(days.start <= days.end for days in time_asked(" ".join(words), today).periods)
