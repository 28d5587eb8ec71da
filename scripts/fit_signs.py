"""Fit the weights of the signs in `workbench/recall/statements.py`, and print them.

Usage: python -m scripts.fit_signs

Run it after `scripts.train_statements`. It takes about ten minutes on two cores. The cases are
model-written and model-labelled, and none is held out. They stand among LongMemEval's turns, from
the folder WORKBENCH_DATA, and again in small memories.
"""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sklearn.linear_model import LogisticRegression

from scripts.score_time import DATASETS, Rows, histories, memory_of, read_rows, real_turns
from workbench.encoders import statements as trained
from workbench.recall.statements import Signs, Statements

CASES = DATASETS / "time_cases.jsonl", Path(__file__).with_name("sign_cases.jsonl")
# The cases have too few like "My cat is called Tom" beside "My dog is called Rex" to fit this.
_PARALLEL = -4.0

Case = dict[str, Any]


def situations(cases: Rows, turns: Rows) -> Iterator[tuple[Case, Rows]]:
    """Each case with other turns. In some the fact never changes, as most facts do not."""
    for number, (case, history) in enumerate(zip(cases, histories(turns), strict=False)):
        later = case["versions"][1:]
        kept = [turn for turn in case["turns"] if turn["id"] not in later]
        unchanged = case | {"turns": kept, "questions": case["questions"][:1]}
        lives = (cases[(number + step) % len(cases)] for step in (7, 31, 53))
        news = [turn | {"thread": turn["at"]} for life in lives for turn in life["turns"]]
        few = news[: 4 + number % 13]
        yield case, history
        yield [(unchanged, history), (unchanged, few), (case, few)][number % 3]


def examples(case: Case, history: Rows, *, rerank: bool) -> list[tuple[Signs, bool]]:
    """The signs of each passage that recall weighs, and whether it states the case's fact."""
    found: list[tuple[Signs, bool]] = []
    odds = Statements.odds

    def watched(statements: Statements, best: Any) -> Any:
        weighed = statements.signs(best, -math.inf)
        found.extend((signs, passage.node.id in case["versions"]) for passage, signs in weighed)
        return odds(statements, best)

    with memory_of(case, history) as memory, patch.object(Statements, "odds", watched):
        for asked in case["questions"]:
            if asked["gold"] in case["versions"]:
                memory.recall(asked["question"], rerank=rerank)
    return found


def fit(cases: Rows, turns: Rows, *, vectors: bool, rerank: bool) -> Signs:
    with patch.object(trained, "suits", lambda *_: vectors):
        found = [
            example
            for case, history in situations(cases, turns)
            for example in examples(case, history, rerank=rerank)
        ]
    model = LogisticRegression(fit_intercept=False, max_iter=2000)
    weights = Signs(*model.fit(*zip(*found, strict=True)).coef_[0].round(1).tolist())
    return weights._replace(is_parallel=_PARALLEL)


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the weights of the signs of a change.")
    parser.parse_args()
    cases, turns = [case for file in CASES for case in read_rows(file)], real_turns(parser)
    for vectors, rerank in ((True, False), (False, True), (True, True)):
        weights = fit(cases, turns, vectors=vectors, rerank=rerank)
        print(f"{vectors, rerank}: Signs{tuple(weights)},", flush=True)


if __name__ == "__main__":
    main()
