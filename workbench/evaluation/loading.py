"""Finding a benchmark by name or path."""

import json
import os
from dataclasses import replace
from pathlib import Path

from workbench import builtin
from workbench.errors import InvalidInputError, WorkbenchError
from workbench.evaluation import formats
from workbench.evaluation.benchmark import Benchmark, Corpus
from workbench.ingest.textfile import read_text

CREDITS = {
    "demo": "fictional, model-written and model-labelled",
    "hotpotqa": "Yang et al. 2018, CC BY-SA 4.0",
    "2wiki": "Ho et al. 2020, Apache-2.0; Wikipedia text CC BY-SA",
    "musique": "Trivedi et al. 2022, CC BY 4.0",
    "locomo": "Maharana et al. 2024, CC BY-NC 4.0",
    "squad2": "Rajpurkar et al. 2018, CC BY-SA 4.0",
}


def load_benchmark(name_or_path: str | os.PathLike[str]) -> Benchmark:
    """A benchmark from a folder or file, or by name from the folder `WORKBENCH_DATA`.

    >>> load_benchmark("demo").questions[0].text
    'Who signed off the budget of the project that Mara leads?'
    """
    if not isinstance(name_or_path, str | os.PathLike):
        raise InvalidInputError(f"Give a benchmark's name or path; got {name_or_path!r}.")
    name = "squad2" if name_or_path == "squad" else os.fspath(name_or_path)
    if name == "demo":
        corpus = replace(formats.read_folder(builtin.FOLDER)[0], fill=builtin.fill)
        return Benchmark(name, (corpus,), CREDITS[name])
    path, data = Path(name), os.environ.get("WORKBENCH_DATA")
    if isinstance(name_or_path, str) and data and (Path(data) / name).exists():
        path = Path(data) / name
    if path.exists():
        return Benchmark(path.stem, tuple(_read(path)), CREDITS.get(name, ""))
    if name in CREDITS:
        raise InvalidInputError(
            f"The data of {name} was not found. Set WORKBENCH_DATA to a folder that holds "
            f"{name}/, or give the path of the data. docs/evaluation.md describes the files."
        )
    raise InvalidInputError(
        f"There is no benchmark {name!r}. Give a path, or one of: {', '.join(CREDITS)}."
    )


def _read(path: Path) -> list[Corpus]:
    try:
        corpora = _read_by_shape(path)
        for corpus in corpora:
            _check_gold(corpus)
    except WorkbenchError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InvalidInputError(
            f"{path} is no benchmark that can be read ({error!r}). Give a folder with corpus.jsonl "
            "and questions.jsonl, or LoCoMo's or SQuAD's JSON file."
        ) from error
    if not any(corpus.questions for corpus in corpora):
        raise InvalidInputError(f"{path} has no question with a gold passage. Add some.")
    return corpora


def _read_by_shape(path: Path) -> list[Corpus]:
    if path.is_dir():
        files = list(path.glob("*.json"))
        if (path / "corpus.jsonl").exists() or len(files) != 1:
            return formats.read_folder(path)
        path = files[0]
    data = json.loads(read_text(path))
    return formats.read_squad(data) if isinstance(data, dict) else formats.read_locomo(data)


def _check_gold(corpus: Corpus) -> None:
    known = {str(passage["id"]) for passage in corpus.passages}
    for question in corpus.questions:
        if not question.gold_ids or not question.gold_ids <= known:
            raise InvalidInputError(
                f"Question {question.id} needs gold_ids that the corpus holds; "
                f"got {sorted(question.gold_ids)}. Mend or remove it."
            )
