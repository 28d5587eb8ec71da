"""Measure abstention and the citation check, and fit the judges' weights.

Usage: python -m scripts.score_answers [--fit]

The tables use the weights in answer/abstention.py. `--fit` prints new ones, from the first
half of each set alone. The cross-encoder's logits are kept in the cache folder.
"""

import hashlib
import json
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl

import workbench as wb
from tests.answer import claims
from tests.answer.unanswerable import UNANSWERABLE
from workbench.answer import abstention
from workbench.answer.abstention import MIN_SUPPORT, WEIGHTS, combined
from workbench.answer.calibration import auroc, share_reaching
from workbench.answer.citations import check_citations
from workbench.answer.evidence import Grounds
from workbench.encoders import cross_encoder
from workbench.encoders.models import INT8
from workbench.evaluation.benchmark import Question, corpora_of
from workbench.evaluation.metrics import interval
from workbench.store import cache_file

SQUAD, HOTPOT = 300, 200
ANSWERABLE = ("stored", "hotpotqa", "demo")
CHAINS = "hotpotqa, answer removed"
# The share of answerable questions that a judge without a model lets through.
LENIENT = 0.88
Case = tuple[str, bool, str, wb.Memory, set[str]]


@cache
def _known() -> dict[str, float]:
    path = cache_file()
    file = path and path.with_name("logits.jsonl")
    return dict(map(json.loads, file.read_text().splitlines())) if file and file.exists() else {}


def _logits(pairs: Sequence[tuple[str, str]]) -> list[float]:
    keys = [
        hashlib.sha256("\0".join([cross_encoder.MODEL + INT8, *pair]).encode()).hexdigest()
        for pair in pairs
    ]
    for key, pair in zip(keys, pairs, strict=True):
        if key not in _known():
            [_known()[key]] = cross_encoder.logits([pair])
            if path := cache_file():
                with path.with_name("logits.jsonl").open("a") as file:
                    print(json.dumps([key, _known()[key]]), file=file)
    return [_known()[key] for key in keys]


def _hash(question: Question) -> int:
    return zlib.crc32(question.id.encode())


def _memory(passages: Any, embedder: Any) -> wb.Memory:
    memory = wb.Memory(embedder=embedder)
    memory.ingest(passages)
    return memory


def _cases(embedder: Any) -> Iterator[Case]:
    """The set, whether in the first half, the question, its memory, and the ids to leave out."""
    demo = wb.demo(embedder=embedder)
    texts = [question.text for question in wb.load_benchmark("demo").questions]
    for kind, questions in (("demo", texts), ("demo, unanswerable", UNANSWERABLE)):
        yield from ((kind, n % 2 == 0, text, demo, set()) for n, text in enumerate(questions))

    [squad] = corpora_of(wb.load_benchmark("squad2"))
    kept = [passage for passage in squad.passages if int(passage["id"].split(":")[-1]) % 2 == 0]
    memory, stored = _memory(kept, embedder), {passage["id"] for passage in kept}
    first_half = sorted({passage["id"].split(":")[0] for passage in kept})[::2]
    for kind in ("stored", "missing"):
        pool = [q for q in squad.questions if (q.gold_ids <= stored) == (kind == "stored")]
        for q in sorted(pool, key=_hash)[:SQUAD]:
            yield kind, min(q.gold_ids).split(":")[0] in first_half, q.text, memory, set()

    [hotpot] = corpora_of(wb.load_benchmark("hotpotqa"))
    memory = _memory(hotpot.passages, embedder)
    text_of = {p["id"]: f"{p['title']} {p['text']}".lower() for p in hotpot.passages}
    for q in sorted(hotpot.questions, key=_hash)[:HOTPOT]:
        yield "hotpotqa", _hash(q) % 2 == 0, q.text, memory, set()
        holders = {i for i in q.gold_ids if q.answers[0].lower() in text_of[i]}
        if len(holders) == 1 and q.answers[0].lower() not in ("yes", "no"):
            yield CHAINS, _hash(q) % 2 == 0, q.text, memory, holders


def measure(embedder: Any, *, rerank: bool = False) -> pl.DataFrame:
    """A row of signals per question. As in `ask`, the cross-encoder judges where it re-ranks."""
    rows = []
    for kind, is_first, question, memory, gone in _cases(embedder):
        where = (lambda node, gone=gone: node.id not in gone) if gone else None
        evidence = Grounds.of(memory.recall(question, where=where, rerank=rerank)).evidence
        found = abstention.by_words(evidence) if evidence.passages else {}
        if rerank and found:
            found |= abstention.by_model(evidence, _logits)[0]
        rows.append(
            {"set": kind, "first": is_first, "question": question, "any": bool(found), **found}
        )
    return pl.DataFrame(rows, infer_schema_length=None)


def fit(rows: pl.DataFrame, judge: str) -> dict[str, float]:
    """Logistic regression by Newton's method, then a bias that puts the threshold at 0.5."""
    names = [name for name in WEIGHTS[judge] if name != "bias"]
    rows = rows.filter("first", "any", pl.col("set") != CHAINS)
    x = np.column_stack([np.ones(len(rows)), rows.select(names).to_numpy()])
    kinds = rows["set"].to_numpy()
    y, w = np.isin(kinds, ANSWERABLE), np.zeros(x.shape[1])
    # The demo is small, and the only set that is not Wikipedia.
    say = np.select(
        [kinds == "hotpotqa", np.char.startswith(kinds.astype(str), "demo")], [0.5, 3], 1
    )
    ridge = np.diag([0, *x[:, 1:].var(axis=0)])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ w))
        w += np.linalg.solve(
            x.T * (say * p * (1 - p)) @ x + ridge, x.T @ (say * (y - p)) - ridge @ w
        )
    scores = x @ w
    if judge == "cross-encoder":
        cuts = np.sort(scores)
        stored, hotpot, missing = (
            share_reaching(scores[kinds == k], cuts) for k in ("stored", "hotpotqa", "missing")
        )
        # The widest margin to the targets, as a share of the room that each leaves.
        margins = [(stored - 0.8) / 0.2, (hotpot - 0.85) / 0.15, (0.4 - missing) / 0.4]
        w[0] -= cuts[np.argmax(np.min(margins, axis=0))]
    else:
        w[0] -= np.quantile(scores[y], 1 - LENIENT)
    return dict(zip(["bias", *names], w.round(2).tolist(), strict=True))


def _auroc(good: np.ndarray, bad: np.ndarray) -> str:
    rng = np.random.default_rng(0)
    draws = [auroc(rng.choice(good, len(good)), rng.choice(bad, len(bad))) for _ in range(2000)]
    low, high = np.percentile(draws, [2.5, 97.5])
    return f"{auroc(good, bad):.3f} ({low:.2f} to {high:.2f})"


def _share(hits: np.ndarray) -> str:
    low, high = interval(100 * hits)
    return f"{100 * hits.mean():.0f} ({low:.0f} to {high:.0f})"


def report(rows: pl.DataFrame, judge: str) -> None:
    supports = [combined(WEIGHTS[judge], row) if row["any"] else 0.0 for row in rows.to_dicts()]
    rows = rows.with_columns(support=pl.Series(supports))
    for half, part in (
        ("first", rows.filter("first")),
        ("second", rows.filter(first=False)),
        ("both", rows),
    ):
        of = {
            kind: group["support"].to_numpy()
            for (kind,), group in part.group_by("set", maintain_order=True)
        }
        print(f"\n{judge}, {half}: AUROC {_auroc(of['stored'], of['missing'])}")
        for kind, values in of.items():
            verb, hits = (
                ("answers", values >= MIN_SUPPORT)
                if kind in ANSWERABLE
                else ("refuses", values < MIN_SUPPORT)
            )
            print(f"  {verb} {_share(hits)} percent of {len(values)}: {kind}")


def report_citations() -> None:
    for name, (passages, cases) in claims.SETS.items():
        nodes = [wb.Node(id=text, title=title, text=text) for title, text in passages]
        passed = Counter(kind for kind, text in cases if check_citations(text, nodes)[0].supported)
        totals = Counter(kind for kind, _ in cases)
        print(
            f"\nPassed as supported, {name}:", *(f"{k} {passed[k]}/{n};" for k, n in totals.items())
        )


def main(*flags: str) -> None:
    report_citations()
    for judge, rows in (
        ("cross-encoder", measure(..., rerank=True)),
        ("cosine", measure(...)),
        ("words", measure(None)),
    ):
        report(rows, judge)
        if "--fit" in flags:
            print(f"\nFitted for {judge}: {fit(rows, judge)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
