"""LoCoMo's long conversations."""

import re
from datetime import UTC, datetime
from typing import Any

from workbench.evaluation.benchmark import Corpus, Passage, Question, gold_of
from workbench.text.words import MONTHS

_TYPES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
_TURN = re.compile(r"D:?(\d+):(\d+)")
_TIME = re.compile(r"(\d+):(\d+) ([ap])m on (\d+) (\w+),? (\d+)")


def read_locomo(data: list[dict[str, Any]]) -> list[Corpus]:
    """A corpus per conversation. Categories 1 to 4 are scored, on evidence that names a turn."""
    corpora = []
    for sample in data:
        turns = _turns(sample["conversation"])
        turn_ids = {turn["id"] for turn in turns}
        questions = []
        for number, qa in enumerate(sample["qa"]):
            named = _TURN.findall(" ".join(qa.get("evidence", ())))
            gold = sorted({f"D{int(session)}:{int(turn)}" for session, turn in named} & turn_ids)
            if gold and (kind := _TYPES.get(qa["category"])):
                question_id = f"{sample['sample_id']}:{number}"
                answers = (str(qa["answer"]),) if "answer" in qa else ()
                questions.append(
                    Question(question_id, qa["question"], gold_of(gold), kind, answers)
                )
        corpora.append(Corpus(tuple(turns), tuple(questions)))
    return corpora


def _turns(conversation: dict[str, Any]) -> list[Passage]:
    return [
        {
            "id": turn["dia_id"],
            "text": " ".join(filter(None, (turn["text"], turn.get("blip_caption")))),
            "speaker": turn["speaker"],
            "thread": session,
            "at": _time(conversation[f"{session}_date_time"]),
        }
        for session, turns in conversation.items()
        if isinstance(turns, list)
        for turn in turns
    ]


def _time(written: str) -> datetime:
    """As in "1:56 pm on 8 May, 2023". `strptime` would depend on the locale."""
    [(hour, minute, half, day, month, year)] = _TIME.findall(written)
    hours = int(hour) % 12 + (12 if half == "p" else 0)
    return datetime(int(year), MONTHS.index(month) + 1, int(day), hours, int(minute), tzinfo=UTC)
