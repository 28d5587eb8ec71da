"""Readers of benchmark files. Only passages reach a memory; labels stay in the questions."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from workbench import checks
from workbench.evaluation.benchmark import Corpus, Passage, Question
from workbench.index.terms import MONTHS
from workbench.ingest.textfile import read_json_lines

_LOCOMO_TYPES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
_LOCOMO_TURN = re.compile(r"D:?(\d+):(\d+)")
_LOCOMO_TIME = re.compile(r"(\d+):(\d+) ([ap])m on (\d+) (\w+),? (\d+)")


def read_folder(folder: Path) -> list[Corpus]:
    """corpus.jsonl (`id`, `title`, `text`) and questions.jsonl (`id`, `question`, `gold_ids`)."""
    passages = tuple(row for _, row in read_json_lines(folder / "corpus.jsonl"))
    questions = tuple(
        Question(
            str(row.get("id", number)),
            checks.text(f"{place}: question", row["question"]),
            frozenset(checks.labels(f"{place}: gold_ids", row["gold_ids"])),
            row.get("type"),
        )
        for number, (place, row) in enumerate(read_json_lines(folder / "questions.jsonl"), 1)
    )
    return [Corpus(passages, questions)]


def read_squad(data: dict[str, Any]) -> list[Corpus]:
    """A passage per paragraph, titled as its article. Only answerable questions are scored."""
    passages, questions = [], []
    for article in data["data"]:
        for number, paragraph in enumerate(article["paragraphs"]):
            passage_id, title = f"{article['title']}:{number}", article["title"].replace("_", " ")
            passages.append({"id": passage_id, "title": title, "text": paragraph["context"]})
            questions += [
                Question(qa["id"], qa["question"], frozenset([passage_id]))
                for qa in paragraph["qas"]
                if not qa.get("is_impossible")
            ]
    return [Corpus(tuple(passages), tuple(questions))]


def read_locomo(data: list[dict[str, Any]]) -> list[Corpus]:
    """A corpus per conversation. Categories 1 to 4 are scored, on evidence that names a turn."""
    corpora = []
    for sample in data:
        turns = _locomo_turns(sample["conversation"])
        turn_ids = {turn["id"] for turn in turns}
        questions = []
        for number, qa in enumerate(sample["qa"]):
            named = _LOCOMO_TURN.findall(" ".join(qa.get("evidence", ())))
            gold = frozenset(f"D{int(session)}:{int(turn)}" for session, turn in named) & turn_ids
            if gold and (kind := _LOCOMO_TYPES.get(qa["category"])):
                question_id = f"{sample['sample_id']}:{number}"
                questions.append(Question(question_id, qa["question"], gold, kind))
        corpora.append(Corpus(tuple(turns), tuple(questions)))
    return corpora


def _locomo_turns(conversation: dict[str, Any]) -> list[Passage]:
    return [
        {
            "id": turn["dia_id"],
            "text": " ".join(filter(None, (turn["text"], turn.get("blip_caption")))),
            "speaker": turn["speaker"],
            "thread": session,
            "at": _locomo_time(conversation[f"{session}_date_time"]),
        }
        for session, turns in conversation.items()
        if isinstance(turns, list)
        for turn in turns
    ]


def _locomo_time(written: str) -> datetime:
    """As in "1:56 pm on 8 May, 2023". `strptime` would depend on the locale."""
    [(hour, minute, half, day, month, year)] = _LOCOMO_TIME.findall(written)
    hours = int(hour) % 12 + (12 if half == "p" else 0)
    return datetime(int(year), MONTHS.index(month) + 1, int(day), hours, int(minute), tzinfo=UTC)
