"""Whether a prompt fits a model's window, judged without the model's tokenizer."""

import re

from workbench.llm.backend import AttemptError
from workbench.llm.prompt import Prompt
from workbench.text.words import estimate_tokens

SHORTEN = "Send less: lower k, set budget=, or keep fewer turns of history."
_TEMPLATE_TOKENS = 8
_SHORTEST_REPLY = 32
_PLAIN_WORD = re.compile(r" ?\b[A-Za-z][a-z]{0,19}\b")


def likely_tokens(prompt: Prompt) -> int:
    return sum(estimate_tokens(each.content) + _TEMPLATE_TOKENS for each in prompt.messages)


def most_tokens(prompt: Prompt) -> int:
    """A generous count: digits, code and other scripts can cost a token for every byte."""
    text = prompt.text
    rest = _PLAIN_WORD.sub("", text)
    words = (len(text) - len(rest)) // 2
    return words + len(rest.encode()) + _TEMPLATE_TOKENS * len(prompt.messages)


def require_fit(prompt: Prompt, window: int, advice: str = "") -> None:
    tokens = likely_tokens(prompt)
    if tokens + _SHORTEST_REPLY > window:
        raise AttemptError(
            "too_long",
            f"The prompt is too long: about {tokens:,} tokens and a reply do not fit a context "
            f"window of {window:,}. It was not sent. {SHORTEN} {advice}".rstrip(),
        )
