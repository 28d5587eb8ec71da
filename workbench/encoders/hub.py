"""Models in Hugging Face's cache: whether one is whole, downloading it, and copying it."""

import filecmp
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from workbench.errors import EmbedderError
from workbench.files import replacing, write_text

OTHER_RUNTIMES = ("onnx", "openvino")

_TIMEOUT_SECONDS = 10
_SAFE, _PICKLED = "model*.safetensors", "pytorch_model*.bin"
_SMALL = ("*.json", "*.txt", "*.model", "*.codes", "*.jinja", "README.md")
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")


def is_name(name: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII) is not None


def cache() -> Path:
    """Where sentence-transformers looks."""
    from huggingface_hub import constants

    return Path(os.environ.get("SENTENCE_TRANSFORMERS_HOME") or constants.HF_HUB_CACHE)


def models_in(cache: Path) -> list[str]:
    names = (home.name.removeprefix("models--") for home in cache.glob("models--*"))
    return sorted(filter(is_name, (name.replace("--", "/") for name in names)))


def is_whole(cache: Path, name: str) -> bool:
    """Whether it has each kind of file that loading needs. A download may have been cut short."""
    try:
        folder = _snapshot(cache, name)
        files = [file.name for file in _files(folder)]
        modules = _json_in(folder / "modules.json", [])
        needed = [module["path"] for module in modules if "Normalize" not in module["type"]]
        for index in folder.glob("*.index.json"):
            needed += _json_in(index, {})["weight_map"].values()
    except (OSError, ValueError, LookupError, TypeError):
        return False
    kinds = (("config*.json",), (_SAFE, _PICKLED), _VOCABULARIES)
    has_kinds = all(any(_is(file, *kind) for file in files) for kind in kinds)
    return has_kinds and all((folder / part).exists() for part in needed)


def folder_with(name: str, *files: str) -> Path | None:
    """The model's folder in the cache, if it has these files."""
    try:
        folder = _snapshot(cache(), name)
    except (OSError, ValueError):
        return None
    return folder if all((folder / file).is_file() for file in files) else None


def size(cache: Path, name: str) -> int:
    return sum(file.stat().st_size for file in _files(_snapshot(cache, name)))


def download(name: str, cache: Path) -> Path:
    """The files that loading needs, without the same weights in other formats."""
    from huggingface_hub import hf_hub_download, model_info

    with _explaining(name):
        about = model_info(name, timeout=_TIMEOUT_SECONDS)
        files = _wanted([file.rfilename for file in about.siblings or ()])
        if not any(_is(file, _SAFE, _PICKLED) for file in files):
            raise EmbedderError(f"{name!r} has no weights for PyTorch. Choose another model.")
        for file in files:
            hf_hub_download(name, file, cache_dir=cache)
    if not is_whole(cache, name):
        raise EmbedderError(f"{name!r} lacks a tokenizer or a configuration. Choose another model.")
    return _snapshot(cache, name)


def require_reachable(name: str) -> None:
    """One try. With no network, loading would retry each file for over a minute in all."""
    from huggingface_hub import model_info

    if not is_name(name) or Path(name).is_dir():
        return
    try:
        model_info(name, timeout=_TIMEOUT_SECONDS)
    except Exception as error:
        if _status(error) is None:
            raise ConnectionError(
                "it is not on this machine, and the hub cannot be reached; `workbench fetch` "
                "gets models ahead of time"
            ) from error


def copy(name: str, source: Path, target: Path) -> None:
    """From one cache to another, as plain files, since a USB stick may not hold links."""
    if not is_whole(source, name):
        raise EmbedderError(
            f"{source.parent} lacks {name!r}, or a part of it. Make it again with "
            "`workbench fetch --copy-to`."
        )
    snapshot, home = _snapshot(source, name), _home(target, name)
    try:
        for file in _files(snapshot):
            twin = home / "snapshots" / snapshot.name / file.relative_to(snapshot)
            if not (twin.is_file() and filecmp.cmp(file, twin, shallow=False)):
                twin.parent.mkdir(parents=True, exist_ok=True)
                with replacing(twin) as draft:
                    shutil.copyfile(file, draft)
        # Last, so that a copy that was cut short is never taken for the model.
        (home / "refs").mkdir(exist_ok=True)
        write_text(home / "refs" / "main", snapshot.name)
    except OSError as error:
        raise EmbedderError(
            f"{name!r} cannot be copied to {target} ({error.strerror}). Check that you may write "
            "there, and that there is room."
        ) from None


def _wanted(files: Sequence[str]) -> list[str]:
    """The weights come last, so that a model which has them has all the rest."""
    ours = [file for file in files if not file.startswith((".", *OTHER_RUNTIMES))]
    safe = {PurePosixPath(file).parent for file in ours if _is(file, _SAFE)}
    unsafe = [file for file in ours if PurePosixPath(file).parent not in safe]
    weights = [f for f in ours if _is(f, _SAFE)] + [f for f in unsafe if _is(f, _PICKLED)]
    small = [f for f in ours if _is(f, *_SMALL) and (f in unsafe or not _is(f, "*.bin.index.json"))]
    return small + sorted(weights, key=lambda file: -file.count("/"))


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except EmbedderError:
        raise
    # The hub's client raises the errors of whichever HTTP library its version uses.
    except Exception as error:
        reason = str(error).strip().split("\n")[0] or type(error).__name__
        advice = (
            "Check its name. A private model needs HF_TOKEN."
            if _status(error) in (401, 403, 404)
            else "Check the network and the disk's free space. With no network, run `workbench "
            "fetch --copy-to FOLDER` on another machine, then `--copy-from FOLDER` here."
        )
        raise EmbedderError(f"{name!r} could not be downloaded ({reason}). {advice}") from error


def _status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _home(cache: Path, name: str) -> Path:
    return cache / f"models--{name.replace('/', '--')}"


def _snapshot(cache: Path, name: str) -> Path:
    commit = (_home(cache, name) / "refs" / "main").read_text("utf-8").strip()
    if not commit.isalnum():
        raise ValueError(commit)
    return _home(cache, name) / "snapshots" / commit


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("[!.]*") if file.is_file())


def _json_in(file: Path, default: object) -> Any:
    return json.loads(file.read_bytes()) if file.exists() else default


def _is(file: str, *patterns: str) -> bool:
    return any(fnmatchcase(file.rpartition("/")[2], pattern) for pattern in patterns)
