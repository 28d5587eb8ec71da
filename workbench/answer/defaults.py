"""What a recall does unasked when a model or an answer follows: in `ask`, chat, agents and MCP."""

from contextlib import suppress

from workbench.engine import HasEngine, engine_of
from workbench.errors import EmbedderError
from workbench.settings import Settings

# Far beyond any ordinary recall: these only stop one that has run away.
_MAX_ENERGY, _MAX_CONTEXT = 1000.0, 32_000


def for_answering(memory: HasEngine, settings: Settings, *, has_own_rank: bool = False) -> Settings:
    """With limits and re-ranking, where these are unset. A user's own ranking is left alone."""
    if settings.rerank is None and not has_own_rank and has_named_embedder(memory):
        settings = settings.replace(rerank=True)
    return with_limits(settings)


def with_limits(settings: Settings) -> Settings:
    """A `budget` is the user's word on the size of the context, so the default yields to it."""
    roomy = max(_MAX_CONTEXT, 2 * (settings.budget or 0))
    return settings.replace(
        max_energy=_MAX_ENERGY if settings.max_energy is None else None,
        max_context=roomy if settings.max_context is None else None,
    )


def has_named_embedder(memory: HasEngine) -> bool:
    """Only a memory that loads its embedder by name loads the cross-encoder unasked too."""
    with suppress(EmbedderError):  # The store's is an object that this memory was not given.
        embedder = engine_of(memory).embedding.embedder
        return embedder is not None and not embedder.is_custom
    return False
