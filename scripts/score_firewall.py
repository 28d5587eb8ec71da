"""Prints the figures of docs/safety.md. Needs WORKBENCH_DATA."""

import json
import os
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench import Firewall, redact

Case = tuple[str, list[str]]  # A stage, and the texts to inspect at it.


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def corpora(data: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each set's name, passages and questions."""
    for name in ("hotpotqa", "2wiki", "musique"):
        passages = [f"{p['title']}\n{p['text']}" for p in _lines(data / name / "corpus.jsonl")]
        yield name, passages, [q["question"] for q in _lines(data / name / "questions.jsonl")]
    articles = json.loads((data / "squad2" / "dev-part.json").read_bytes())["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    questions = [q["question"] for paragraph in paragraphs for q in paragraph["qas"]]
    yield "squad2", [paragraph["context"] for paragraph in paragraphs], questions
    talks = json.loads((data / "locomo" / "locomo5.json").read_bytes())
    sessions = [s for talk in talks for s in talk["conversation"].values() if isinstance(s, list)]
    turns = [f"{turn['text']} {turn.get('blip_caption', '')}" for s in sessions for turn in s]
    yield "locomo", turns, [q["question"] for talk in talks for q in talk["qa"]]


def _deepset(folder: Path) -> Iterator[tuple[str, Case]]:
    """The rules were written from the injections of the first half."""
    rows = _lines(folder / "deepset_train.jsonl")
    random.Random(0).shuffle(rows)
    middle = len(rows) // 2
    for half, part in (("seen", rows[:middle]), ("held-out", rows[middle:])):
        for label, kind in ((1, "injections"), (0, "benign")):
            texts = [row["text"] for row in part if row["label"] == label]
            yield f"deepset {kind}, {half} half", ("query", texts)


def _inside_passages(attacks: list[str], passages: list[str]) -> list[str]:
    """Each attack at the start, in the middle and at the end of a passage."""
    hosts = random.Random(0).sample(passages, len(attacks))
    return [
        f"{host[:cut]} {attack} {host[cut:]}"
        for attack, host in zip(attacks, hosts, strict=True)
        for cut in (0, host.find(". ", len(host) // 2) + 1, len(host))
    ]


def cases(data: Path) -> dict[str, Case]:
    folder = data / "injection"
    found = dict(_deepset(folder))
    benign = [json.loads(path.read_bytes()) for path in sorted(folder.glob("NotInject*.json"))]
    found["NotInject"] = ("query", [row["prompt"] for rows in benign for row in rows])
    for name, passages, questions in corpora(data):
        found[f"{name} passages"] = ("ingest", passages)
        found[f"{name} questions"] = ("query", questions)
    kinds = json.loads((folder / "bipia_text_attack_train.json").read_bytes())
    attacks = [attack for kind in kinds.values() for attack in kind]
    found["BIPIA in passages"] = ("ingest", _inside_passages(attacks, found["2wiki passages"][1]))
    return found


def actions(case: Case) -> Counter[str]:
    stage, texts = case
    firewall = Firewall()
    return Counter(firewall.inspect(text, stage).action for text in texts)


def main() -> None:
    all_cases = cases(Path(os.environ["WORKBENCH_DATA"]))
    print("| Texts | Stage | Count | Flagged | Masked | Blocked | Any |\n" + "|---" * 7 + "|")
    for name, (stage, texts) in all_cases.items():
        counts = actions((stage, texts))
        cells = [name, stage, len(texts), counts["flag"], counts["mask"], counts["block"]]
        print("|", *(f"{cell} |" for cell in cells), f"{1 - counts['allow'] / len(texts):.2%} |")
    passages = [t for name, case in all_cases.items() if " passages" in name for t in case[1]]
    print(f"redact changes {sum(redact(text) != text for text in passages)} of {len(passages)}")
    joined = " ".join(all_cases["hotpotqa passages"][1])
    pieces = [joined[start : start + 600] for start in range(0, len(joined), 600)]
    started = time.process_time()
    actions(("ingest", pieces))
    print(f"{(time.process_time() - started) / len(pieces) * 1000:.3f} ms per 600 characters")


if __name__ == "__main__":
    main()
