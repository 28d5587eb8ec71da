"""SQuAD 1.1 and 2.0."""

from typing import Any

from workbench.evaluation.benchmark import Corpus, Question, gold_of


def read_squad(data: dict[str, Any]) -> list[Corpus]:
    """A passage per paragraph, titled as its article. Only answerable questions are scored."""
    passages, questions = [], []
    for article in data["data"]:
        for number, paragraph in enumerate(article["paragraphs"]):
            passage_id, title = f"{article['title']}:{number}", article["title"].replace("_", " ")
            passages.append({"id": passage_id, "title": title, "text": paragraph["context"]})
            questions += [
                Question(qa["id"], qa["question"], gold_of([passage_id]), None, _answers(qa))
                for qa in paragraph["qas"]
                if not qa.get("is_impossible")
            ]
    return [Corpus(tuple(passages), tuple(questions))]


def _answers(qa: dict[str, Any]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(answer["text"] for answer in qa.get("answers", ())))
