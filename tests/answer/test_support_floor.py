import random

import workbench as wb
from workbench.answer.calibration import auroc
from workbench.evaluation.benchmark import corpora_of


def test_the_default_judge_tells_stored_from_missing_paragraphs(data_folder):
    """Two articles keep it quick, so the floors lie well under the figures in the docs."""
    [squad] = corpora_of(wb.load_benchmark("squad2"))
    rng = random.Random(0)
    articles = rng.sample(sorted({p["id"].split(":")[0] for p in squad.passages}), 2)
    passages = [p for p in squad.passages if p["id"].split(":")[0] in articles]
    kept = [p for p in passages if int(p["id"].split(":")[-1]) % 2 == 0]
    stored = {p["id"] for p in kept}
    supports = []
    with wb.Memory() as memory:
        memory.ingest(kept)
        for ids in (stored, {p["id"] for p in passages} - stored):
            pool = [q.text for q in squad.questions if q.gold_ids and q.gold_ids <= ids]
            # Re-ranking would take most of the time, and hardly moves the support.
            answers = (memory.ask(text, rerank=False) for text in rng.sample(pool, 25))
            supports.append([answer.support for answer in answers])
    assert auroc(*supports) >= 0.72
    assert sum(support >= 0.5 for support in supports[0]) >= 16
    assert sum(support < 0.5 for support in supports[1]) >= 10
