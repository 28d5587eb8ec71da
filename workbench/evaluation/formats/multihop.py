"""HotpotQA, 2WikiMultiHopQA and MuSiQue, in their authors' formats and in HippoRAG's."""

import hashlib
from collections.abc import Iterator
from typing import Any

from workbench.evaluation.benchmark import Corpus, Passage, Question, gold_of


def read_multihop(rows: list[dict[str, Any]], corpus: list[dict[str, Any]] | None) -> list[Corpus]:
    """The passages are HippoRAG's `corpus` if there is one, else those of all the questions."""
    listed = (_passage(row["title"], row["text"]) for row in corpus or ())
    passages = {passage["id"]: passage for passage in listed}
    if corpus is None:
        passages = {passage["id"]: passage for row in rows for passage, _ in _paragraphs(row)}
    questions = []
    for row in rows:
        question_id, paragraphs = str(row.get("_id", row.get("id"))), list(_paragraphs(row))
        needed = [passage for passage, is_gold in paragraphs if is_gold]
        # In HotpotQA's open setting a question's own context may lack what supports it.
        titles = {title for title, _ in row.get("supporting_facts", ())} - {
            p["title"] for p in needed
        }
        gold = [
            _id_among(passages, p) for p in (*needed, *(_passage(t, "") for t in sorted(titles)))
        ]
        if gold and row.get("answerable", True):
            kind = row.get("type") or (
                question_id.partition("__")[0] if "__" in question_id else None
            )
            answers = tuple(
                str(a) for a in (row.get("answer"), *row.get("answer_aliases", ())) if a
            )
            questions.append(Question(question_id, row["question"], gold_of(gold), kind, answers))
    return [Corpus(tuple(passages.values()), tuple(questions))]


def _paragraphs(row: dict[str, Any]) -> Iterator[tuple[Passage, bool]]:
    if "paragraphs" in row:
        for paragraph in row["paragraphs"]:
            passage = _passage(paragraph["title"], paragraph["paragraph_text"])
            yield passage, bool(paragraph.get("is_supporting"))
        return
    supporting = {title for title, _ in row.get("supporting_facts", ())}
    # HotpotQA's sentences carry their own leading spaces, and 2Wiki's do not.
    joint = " " if "evidences" in row else ""
    for title, sentences in row["context"]:
        yield _passage(title, joint.join(sentences)), title in supporting


def _passage(title: str, text: str) -> Passage:
    """Titles repeat, so the id follows the text too, however its sentences were joined."""
    identity = "\0".join((title, "".join(text.split()))).encode()
    return {"id": hashlib.sha256(identity).hexdigest()[:16], "title": title, "text": text}


def _id_among(passages: dict[str, Passage], wanted: Passage) -> str:
    """Failing its own id, that of its one namesake. One that is absent counts as missed."""
    if wanted["id"] in passages:
        return str(wanted["id"])
    namesakes = [key for key, passage in passages.items() if passage["title"] == wanted["title"]]
    return namesakes[0] if len(namesakes) == 1 else str(wanted["id"])
