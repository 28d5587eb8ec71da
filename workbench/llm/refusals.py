"""What a server's error means, and whether to try again."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from workbench.llm.backend import AttemptError
from workbench.llm.budget import SHORTEN

_LONGEST_QUOTE = 600
_RETRY_DELAY = re.compile(r'"retryDelay"\s*:\s*"(\d+(?:\.\d+)?)s"')
_QUOTA = re.compile(r"per[ _-]?day|daily|insufficient_quota", re.IGNORECASE)
_BAD_KEY = re.compile(r"API_KEY_INVALID|valid API key|API key not valid", re.IGNORECASE)
_TOO_LONG = re.compile(r"context[ _](length|window|size)|maximum number of tokens|too long", re.I)


def refusal(
    code: int, body: str, headers: Mapping[str, str], key_variable: str | None
) -> AttemptError:
    said = f"HTTP {code}: {quote(body)}"
    if 300 <= code < 400:
        advice = "Redirects are not followed; give the final address as host=."
        return AttemptError("rejected", f"HTTP {code}. {advice}")
    if code in (401, 403) or (code == 400 and _BAD_KEY.search(body)):
        advice = (
            f"Check the key in {key_variable}, and that it may use this model."
            if key_variable
            else "No key was sent: name its environment variable with key_variable=."
        )
        return AttemptError("unauthorized", f"{said} {advice}")
    if code == 404:
        return AttemptError("not_found", f"{said} Check the model's name and the host.")
    if code == 402 or (code == 429 and _QUOTA.search(body)):
        advice = "The daily quota or the credit is used up. Wait for it, or use another model."
        return AttemptError("quota", f"{said} {advice}")
    if code == 413 or (code == 400 and _TOO_LONG.search(body)):
        return AttemptError("too_long", f"{said} The prompt is too long. {SHORTEN}")
    if code in (408, 429) or code >= 500:
        status = "rate_limited" if code == 429 else "server_error"
        delay = _delay(body, headers)
        return AttemptError(status, f"{said} Try again later.", may_pass=True, delay=delay)
    return AttemptError("rejected", f"{said} Check the model's name and options=.")


def failure_in_stream(event: Mapping[str, object], key_variable: str | None) -> AttemptError:
    """An error that arrives under HTTP 200."""
    error, body = event["error"], json.dumps(event)
    code = error.get("code") if isinstance(error, dict) else None
    if isinstance(code, int) and code >= 400:
        return refusal(code, body, {}, key_variable)
    if _TOO_LONG.search(body):
        return refusal(400, body, {}, key_variable)
    message = f"The server failed in mid-reply: {quote(body)} Try again."
    return AttemptError("server_error", message, may_pass=True)


def quote(body: str) -> str:
    """The message in an error body, as a sentence. Gemini puts its error object in an array."""
    found: object = body
    with suppress(ValueError, RecursionError):
        found = json.loads(body)
    if isinstance(found, list) and found:
        found = found[0]
    for name in ("error", "detail", "message"):
        if isinstance(found, dict):
            found = found.get(name) or found
    text = " ".join(str(found).split()) or "(no message)"
    if len(text) > _LONGEST_QUOTE:
        # Between words, since the stump of a key could no longer be recognised.
        text = text[:_LONGEST_QUOTE].rpartition(" ")[0] + " …"
    return text if text[-1] in ".!?…" else f"{text}."


def _delay(body: str, headers: Mapping[str, str]) -> float | None:
    in_body = _RETRY_DELAY.search(body)
    given = headers.get("retry-after") or (in_body[1] if in_body else "")
    with suppress(ValueError):
        return max(float(given), 0.0) if math.isfinite(float(given)) else None
    with suppress(ValueError, TypeError, OverflowError):
        # The server's own clock, where it gives it, in case ours is wrong.
        now = parsedate_to_datetime(headers["date"]) if "date" in headers else datetime.now(UTC)
        return max((parsedate_to_datetime(given) - now).total_seconds(), 0.0)
    return None
