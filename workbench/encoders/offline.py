"""Downloading models ahead of time, and carrying them to machines with no network."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from workbench import checks
from workbench.encoders import cross_encoder, entailment, hub, onnx_model, reader, statements
from workbench.encoders.models import DEFAULT_MODEL, INT8, named_model
from workbench.errors import InvalidInputError

_USUAL = (DEFAULT_MODEL, cross_encoder.MODEL, reader.MODEL, entailment.MODEL, statements.JUDGE)
_TABLE = {"model": pl.String, "bytes": pl.Int64, "status": pl.String}

Folder = str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class FetchReport:
    """What `fetch` did. `table` has each `model`, its `bytes` and its `status`.

    `folder` is the cache that holds the models, and `copy` the folder that got a copy, if any.

    >>> table = pl.DataFrame({"model": ["a/b"], "bytes": [91_000_000], "status": ["downloaded"]})
    >>> FetchReport(table, Path("cache"))
      91 MB  a/b (downloaded)
      91 MB  in all, ready for use without a network
    """

    table: pl.DataFrame
    folder: Path
    copy: Path | None = None

    def __repr__(self) -> str:
        rows = [(size, f"{model} ({status})") for model, size, status in self.table.rows()]
        rows.append((sum(size for size, _ in rows), "in all, ready for use without a network"))
        return "\n".join(f"{size / 1e6:4.0f} MB  {text}" for size, text in rows)


def fetch(
    models: str | Iterable[str] = (),
    *,
    copy_to: Folder | None = None,
    copy_from: Folder | None = None,
) -> FetchReport:
    """Download the default embedder, the four small models that `ask` uses, and others named.

    A model that is here already costs no request. `copy_to` also puts the models in a folder to
    carry. `copy_from` takes all that such a folder holds, and uses no network.

    >>> fetch(copy_from="no-such-folder")
    Traceback (most recent call last):
    workbench.errors.InvalidInputError: no-such-folder holds no models. Give the folder that `workbench fetch --copy-to` made.
    """  # noqa: E501
    names = [*_USUAL, *map(_full_name, checks.labels("A model's name", models))]
    source, target = _folder("copy_from", copy_from), _folder("copy_to", copy_to)
    if source is not None:
        if not (carried := hub.models_in(source / "hub")):
            raise InvalidInputError(
                f"{source} holds no models. Give the folder that `workbench fetch --copy-to` made."
            )
        names += carried
    cache, rows = hub.cache(), []
    for name in dict.fromkeys(names):
        status = "already here"
        lacks_files = name in _USUAL and hub.folder_with(name, *onnx_model.FILES) is None
        if lacks_files or not hub.is_whole(cache, name):
            if source is None:
                hub.download(name, cache)
            else:
                hub.copy(name, source / "hub", cache)
            status = "downloaded" if source is None else "copied"
        if target is not None:
            hub.copy(name, cache, target / "hub")
        rows.append((name, hub.size(cache, name), status))
    return FetchReport(pl.DataFrame(rows, schema=_TABLE, orient="row"), cache, target)


def _full_name(given: str) -> str:
    if given.startswith("ollama:"):
        raise InvalidInputError(
            f"Ollama keeps its own models. Run: ollama pull {given.removeprefix('ollama:')}"
        )
    name = named_model(given).name.removesuffix(INT8)
    if not hub.is_name(name):
        raise InvalidInputError(
            f"{given!r} is no model's name, such as 'intfloat/e5-small-v2'. A model in a folder "
            "needs no fetching."
        )
    return name


def _folder(name: str, given: object) -> Path | None:
    if given is None:
        return None
    if not isinstance(given, str | os.PathLike) or given == "":
        raise InvalidInputError(f"{name} must be a folder's path; got {given!r}.")
    return Path(os.path.expanduser(given))  # noqa: PTH111 - Path's raises for an unknown user
