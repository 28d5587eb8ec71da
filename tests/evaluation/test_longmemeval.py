import json
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

import workbench as wb
from workbench.evaluation.benchmark import corpora_of

SAMPLE = Path(os.environ.get("WORKBENCH_DATA", "none"), "native", "longmemeval.json")


def question(question_id, role="user"):
    return {
        "question_id": question_id,
        "question_type": "single-session-user",
        "question": "How many kilns do I have?",
        "question_date": "2023/04/02 (Sun) 23:49",
        "answer": 2,
        "answer_session_ids": ["answer_1"],
        "haystack_dates": ["2023/03/01 (Wed) 09:05", "2023/03/02 (Thu) 10:00"],
        "haystack_session_ids": ["other", "answer_1"],
        "haystack_sessions": [
            [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}],
            [{"role": role, "content": "I have two kilns.", "has_answer": True}],
        ],
    }


def test_each_question_has_its_own_turns_and_clock_and_no_label_is_in_them(tmp_path):
    rows = [question("a"), question("b"), question("c_abs"), question("d", "assistant")]
    (path := tmp_path / "longmemeval_s.json").write_text(json.dumps(rows), encoding="utf-8")
    benchmark = wb.load_benchmark(path)
    first, _ = corpora_of(benchmark)
    assert [(q.id, q.gold_ids) for q in benchmark.questions] == [("a", {"s1/0"}), ("b", {"s1/0"})]
    assert first.now == datetime(2023, 4, 2, 23, 49, tzinfo=UTC)
    assert [turn["text"] for turn in first.passages] == ["Hello.", "I have two kilns."]
    assert "answer" not in repr(first.passages)


@pytest.mark.skipif(not SAMPLE.exists(), reason="needs WORKBENCH_DATA")
def test_the_authors_file():
    corpora = corpora_of(wb.load_benchmark(SAMPLE))
    assert [corpus.questions[0].gold_ids for corpus in corpora] == [{"s49/8"}, {"s31/8", "s41/0"}]
    assert not any("answer" in turn["id"] + turn["thread"] for c in corpora for turn in c.passages)
