"""Make datasets/demo/vectors.npz again. Run it after changing a passage or a question."""

import numpy as np

from workbench import demo_memory
from workbench.encoders.embedder import Content, Vectorizer, unpack
from workbench.encoders.models import DEFAULT_MODEL


def main() -> None:
    embedder = Vectorizer(DEFAULT_MODEL)
    contents = [Content(row["title"], row["text"]) for row in demo_memory.rows("corpus")]
    packed = embedder.passages({embedder.key(content): content for content in contents})
    np.savez_compressed(
        demo_memory.FOLDER / "vectors.npz",
        passages=np.concatenate([unpack(packed[embedder.key(content)]) for content in contents]),
        questions=embedder.queries([row["question"] for row in demo_memory.rows("questions")]),
    )


if __name__ == "__main__":
    main()
