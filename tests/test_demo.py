import subprocess
import sys

import numpy as np

import workbench as wb
from workbench import demo_memory
from workbench.encoders.embedder import Vectorizer
from workbench.encoders.models import DEFAULT_MODEL


def test_it_opens_and_answers_its_questions_without_loading_a_model():
    code = (
        "import sys, workbench as wb; memory = wb.demo();"
        "assert memory.recall(wb.load_benchmark('demo').questions[0].text).ids;"
        "assert not {'torch', 'igraph', 'anywidget', 'altair'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_shipped_vectors_belong_to_the_shipped_texts():
    passages = [f"{row['title']}: {row['text']}" for row in demo_memory.rows("corpus")]
    questions = [row["question"] for row in demo_memory.rows("questions")]
    with np.load(demo_memory.FOLDER / "vectors.npz") as shipped:
        stored = np.concatenate([shipped["passages"], shipped["questions"]])
    fresh = np.array(Vectorizer(DEFAULT_MODEL).queries(passages + questions))
    assert np.abs(fresh - stored).max() < 1e-4, "run scripts/embed_demo.py"


def test_it_is_sound_and_each_call_gives_a_new_copy(demo):
    assert demo.check() == []
    assert {"passage", "event", "preference", "entity"} <= set(demo.nodes["kind"])
    assert len(demo.hyperedges) == len(demo_memory.rows("groups"))
    with wb.demo(embedder=None) as other:
        other.forget("mara-lindqvist")
    assert demo.get("mara-lindqvist").title == "Mara Lindqvist"
