"""A BEIR folder: corpus.jsonl, queries.jsonl and qrels/."""

from pathlib import Path

from workbench.errors import InvalidInputError
from workbench.evaluation.benchmark import Corpus, Question
from workbench.evaluation.gold import Gold, Label
from workbench.formats.decoding import read_json_lines, read_text

_SPLITS = ("test", "dev", "train")


def read_beir(folder: Path) -> list[Corpus]:
    """The first split found of test, dev and train. A grade above 0 is the gain of a passage."""
    qrels = next(
        (f for split in _SPLITS if (f := folder / "qrels" / f"{split}.tsv").exists()), None
    )
    if qrels is None:
        raise InvalidInputError(f"{folder / 'qrels'} needs test.tsv, dev.tsv or train.tsv.")
    gold: dict[str, dict[str, Gold]] = {}
    rows = [line.split("\t") for line in read_text(qrels).split("\n") if line.strip()]
    has_header = bool(rows) and rows[0][-1].strip().isalpha()
    for query_id, passage_id, grade in rows[has_header:]:
        if float(grade) > 0:
            gold.setdefault(query_id, {})[passage_id] = Gold((Label(passage_id),), float(grade))
    passages = tuple(
        {"id": row["_id"], "title": row.get("title"), "text": row["text"]}
        for _, row in read_json_lines(folder / "corpus.jsonl")
    )
    questions = tuple(
        Question(str(row["_id"]), row["text"], tuple(gold[str(row["_id"])].values()))
        for _, row in read_json_lines(folder / "queries.jsonl")
        if str(row["_id"]) in gold
    )
    return [Corpus(passages, questions)]
