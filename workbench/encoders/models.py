"""Embedding models: the default, another by name or folder, or the user's own object."""

import hashlib
import os
import re
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from numpy.typing import ArrayLike

from workbench.checks import is_instance
from workbench.encoders import hub, minilm, onnx_model
from workbench.errors import EmbedderError, InvalidInputError
from workbench.text.words import estimate_tokens

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# As a part of the name, it is recorded by stores and keeps the vectors apart in the cache.
INT8 = ":int8"
_DEFAULT_TOKENS = 256
_loading_shared = threading.Lock()
_loaded_once: Callable[..., Any] = cache(onnx_model.loaded)
T = TypeVar("T")
_ADVICE = (
    "Check its name and the network, give the folder of a downloaded model, or use embedder=None "
    "for words only."
)

# On a CPU, padding to the longest text costs more than a large batch saves.
CPU_BATCH, GPU_BATCH = 16, 128

_SEARCH = "Represent this sentence for searching relevant passages: "
# Query and passage prefixes of families whose published configuration leaves them out.
_PREFIXES = (
    (r"(^|[-_])e5-(small|base|large)(?!.*instruct)", "query: ", "passage: "),
    (r"bge-(small|base|large)-en|snowflake-arctic-embed-(xs|s|m|l)$|mxbai-embed", _SEARCH, ""),
    (r"nomic-embed-text", "search_query: ", "search_document: "),
)
# Where a model's files say what it is, or what it was tuned from.
_NAMED_IN = (
    ("config.json", r'"_name_or_path": *"([^"]+)"'),
    ("README.md", r"(?m)^model-index:\s+- name: (.+)"),
    ("README.md", r"(?m)^base_model:[\s-]+(.+)"),
    ("README.md", r"(?m)^# (.+)"),
)


class Encoder(Protocol):
    """What `Memory(embedder=...)` needs from an object of the user's.

    It may also have `window` (the most tokens it reads), `count_tokens(text)`, `query_prefix`
    and `passage_prefix`.
    """

    @property
    def name(self) -> str: ...

    def encode(self, texts: list[str], /) -> ArrayLike: ...


class CustomModel:
    """A user's encoder, with defaults for what it leaves out."""

    # Two objects may share a name and differ, so their vectors stay out of the shared cache.
    cache_name = None

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.name = encoder.name
        self.encode = encoder.encode
        self.window: int | None = getattr(encoder, "window", None)
        self.count_tokens = getattr(encoder, "count_tokens", estimate_tokens)
        self.prefixes: tuple[str, str] = (
            getattr(encoder, "query_prefix", ""),
            getattr(encoder, "passage_prefix", ""),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return CustomModel, (self._encoder,)


class NamedModel:
    """A sentence-transformers model, loaded on first use, and on a GPU if PyTorch finds one."""

    # A fast tokenizer changes its own truncation settings, so calls must not overlap.
    _lock = threading.RLock()

    def __init__(self, name: str | Path) -> None:
        folder = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's raises for an unknown user
        if os.path.isdir(folder):  # noqa: PTH112 - and for a long name
            self.name = str(folder.resolve())
            self._known_prefixes = known_prefixes(*_names_of(folder))
            stamps = (file.stat().st_mtime_ns for file in folder.rglob("*"))
            self.cache_name = f"{self.name}@{max(stamps, default=0)}{self._known_prefixes[1]}"
        else:
            self.name = str(name) if "/" in str(name) else f"sentence-transformers/{name}"
            self.cache_name, self._known_prefixes = self.name, known_prefixes(self.name)

    @property
    def window(self) -> int | None:
        limit, tokenizer = self._model.max_seq_length, self._model.tokenizer
        if self._is_static:
            return int(tokenizer.truncation["max_length"]) if tokenizer.truncation else None
        return int(limit - tokenizer.num_special_tokens_to_add()) if limit else None

    @property
    def prefixes(self) -> tuple[str, str]:
        prompts = self._model.prompts
        query = prompts.get("query") or ""
        passage = prompts.get("document") or prompts.get("passage") or ""
        # A static model keeps the name of the one that it was distilled from, but not its ways.
        return (query, passage) if query or passage or self._is_static else self._known_prefixes

    def count_tokens(self, text: str) -> int:
        with self._lock:
            tokenizer = self._model.tokenizer
            if self._is_static:
                tokens = tokenizer.encode(text, add_special_tokens=False)
                return sum(map(len, (tokens, *tokens.overflowing)))
            return len(tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def encode(self, texts: Sequence[str]) -> Any:
        with self._lock:
            model = self._model
            size = GPU_BATCH if is_on_gpu(model) else CPU_BATCH
            return model.encode(list(texts), prompt="", batch_size=size, show_progress_bar=False)

    def portable(self) -> "NamedModel":
        """For a machine that lacks the model's folder, if it has one."""
        return self if self.cache_name == self.name else _CarriedModel(self)

    @property
    def _is_static(self) -> bool:
        """A `StaticEmbedding` has a bare tokenizer, without the wrapper of transformers."""
        return is_instance(self._model.tokenizer, "tokenizers", "Tokenizer")

    @property
    def _model(self) -> "SentenceTransformer":
        with self._lock:
            return _load(self.name, self.cache_name)


class _DefaultModel(NamedModel):
    """Leaves to sentence-transformers only what onnxruntime cannot run."""

    window = _DEFAULT_TOKENS - 2
    prefixes = ("", "")

    def count_tokens(self, text: str) -> int:
        return model.count_tokens(text) if (model := self._on_cpu) else super().count_tokens(text)

    def encode(self, texts: Sequence[str]) -> Any:
        return model.embed(texts) if (model := self._on_cpu) else super().encode(texts)

    @property
    def _on_cpu(self) -> minilm.MiniLM | None:
        with self._lock, loading(f"The embedder {self.name!r}", _ADVICE):
            return minilm.load(DEFAULT_MODEL, _DEFAULT_TOKENS, int8=self.name.endswith(INT8))


class _CarriedModel(NamedModel):
    """A folder's model, with the files."""

    def __init__(self, original: NamedModel) -> None:
        self.name, self.cache_name = original.name, original.cache_name
        self._known_prefixes = original._known_prefixes
        self._files = _files_of(Path(self.name))
        self._loaded: SentenceTransformer | None = None

    @property
    def _model(self) -> "SentenceTransformer":
        with self._lock:
            if self._loaded is None:
                self._loaded, self._files = _load_files(self.name, self._files), {}
            return self._loaded


class LoadedModel(NamedModel):
    """A `SentenceTransformer` of the user's, or its first module, as an `Encoder`."""

    def __init__(self, model: Any) -> None:
        from sentence_transformers import SentenceTransformer

        is_whole = isinstance(model, SentenceTransformer)
        self._loaded = model if is_whole else SentenceTransformer(modules=[model])
        # It may have been tuned since it was loaded, so only its weights tell which it is.
        digest = hashlib.blake2b(digest_size=6)
        for weights in self._loaded.parameters():
            sample = weights.detach().flatten()[:: weights.numel() // 4096 + 1]
            digest.update(sample.cpu().float().numpy().tobytes())
        self.name = f"SentenceTransformer {digest.hexdigest()}"
        origin = getattr(self._loaded.tokenizer, "name_or_path", "")
        self._known_prefixes = known_prefixes(*_names_of(Path(origin))) if origin else ("", "")
        self.query_prefix, self.passage_prefix = self.prefixes

    @staticmethod
    def fits(model: object) -> bool:
        is_whole = is_instance(model, "sentence_transformers", "SentenceTransformer")
        # By name, as its module differs between versions.
        return is_whole or type(model).__name__ == "StaticEmbedding"

    @property
    def _model(self) -> "SentenceTransformer":
        return self._loaded


def named_model(name: str | Path) -> NamedModel:
    model = NamedModel(name)
    if model.name in (DEFAULT_MODEL, DEFAULT_MODEL + INT8):
        return _DefaultModel(name)
    if model.cache_name.lower().endswith(INT8):
        raise InvalidInputError(
            f"Only the default embedder comes in int8, as 'all-MiniLM-L6-v2{INT8}'; got {name!r}."
        )
    return model


def is_on_gpu(model: Any) -> bool:
    """Or on any other accelerator. sentence-transformers picks one when it loads a model."""
    return bool(model.device.type != "cpu")


def known_prefixes(*names: str) -> tuple[str, str]:
    """By the first of a model's names that is of a known family."""
    families = [Path(name).name.lower() for name in names]
    matches = ((q, p) for f in families for pattern, q, p in _PREFIXES if re.search(pattern, f))
    return next(matches, ("", ""))


def _names_of(folder: Path) -> Iterator[str]:
    """What a model's folder tells of it. In the hub's cache it is `NAME/snapshots/HASH`."""
    for place in (folder, folder.resolve()):
        yield (place.parent.parent if place.parent.name == "snapshots" else place).name
    for file, pattern in _NAMED_IN:
        with suppress(OSError):
            if found := re.search(pattern, (folder / file).read_text("utf-8", "replace")):
                yield found[1].strip(" '\"")


@contextmanager
def loading(what: str, advice: str) -> Iterator[None]:
    """Turns whatever goes wrong into one line, with advice."""
    try:
        yield
    except EmbedderError:
        raise
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "sentence_transformers":
            advice = (
                f"Run `{sys.executable} -m pip install sentence-transformers`; docs/storage.md "
                "says how to do that without CUDA."
            )
        reason = str(error).strip().split("\n")[0]
        raise EmbedderError(f"{what} could not be loaded ({reason}). {advice}") from error


def shared_model(
    what: str, name: str, make: Callable[[Path], T], without: str = "judge='words'"
) -> T:
    """Loaded once. `without` is the argument by which a user can do without it."""
    advice = f"Run `workbench fetch` where there is a network, or pass {without}."
    with _loading_shared, loading(f"{what} {name!r}", advice):
        model: T = _loaded_once(name, make)
        return model


@contextmanager
def without_bars() -> Iterator[None]:
    """Keeps transformers' progress bars off while a model loads."""
    from transformers.utils import logging

    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if had_bars:
            logging.enable_progress_bar()


def _files_of(folder: Path) -> dict[tuple[str, ...], bytes]:
    places = (file.relative_to(folder).parts for file in folder.rglob("*") if file.is_file())
    try:
        return {
            parts: folder.joinpath(*parts).read_bytes()
            for parts in places
            if not parts[0].startswith(".") and parts[0] not in hub.OTHER_RUNTIMES
        }
    except OSError as error:
        raise EmbedderError(
            f"The embedder's folder cannot be read ({error}). Check its permissions."
        ) from error


def _load_files(name: str, files: Mapping[tuple[str, ...], bytes]) -> "SentenceTransformer":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for parts, data in files.items():
            file = Path(folder, *parts)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        return _load_from(folder, name)


@cache
def _load(name: str, _version: str) -> "SentenceTransformer":
    return _load_from(name, name)


def _load_from(place: str, name: str) -> "SentenceTransformer":
    with loading(f"The embedder {name!r}", _ADVICE):
        from sentence_transformers import SentenceTransformer

        # A copy on disk loads without a request, and without a bar for its weights.
        with without_bars(), suppress(OSError, ValueError, TypeError):
            return SentenceTransformer(place, local_files_only=True)
        hub.require_reachable(place)
        return SentenceTransformer(place)
