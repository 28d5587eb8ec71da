"""The default rules for credentials. `redact` uses the same patterns."""

from dataclasses import replace

from workbench.safety.rule import Rule

_KEY_KIND = "[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# A chunk may hold only the start of a key, or only its end.
_PRIVATE_KEY = (
    rf"-----BEGIN{_KEY_KIND}(?:(?:[^-]|-[^-])*-----END{_KEY_KIND}|(?:(?:\s|\\n)*[\w+/=]{{16,}})+)"
    rf"|(?:[a-z0-9+/]{{40,}}=*(?:\s|\\n)+)+(?:[a-z0-9+/=]+(?:\s|\\n)+){{0,2}}-----END{_KEY_KIND}"
)
_API_KEYS = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"AIza[\w-]{30,}",
    r"ya29\.[\w-]{20,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"glpat-[\w-]{16,}",
    r"xox[abeprs]-[\w-]{10,}",
    r"hooks\.slack\.com/services/[\w/]{20,}",
    r"(?:gsk|hf|npm|whsec|[sr]k_live|[sr]k_test)_[A-Za-z0-9]{16,}",
    r"pypi-AgE[\w-]{20,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"\bsk-(?:(?:proj|ant|or|svcacct|admin|live|test)-[\w-]{16,}|[\w-]*[A-Za-z0-9]{16}[\w-]*)",
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
)
_HEADER = (
    r"authorization[\"']?: ?[\"']?(?:bearer|basic|token) (?P<found>[\w.~+/-]{7,}[\w+/]=*)"
    r"|\bbearer (?:(?P<unless>[a-z_-]+(?:[.,]?(?:\s|$)))|(?P<found2>[\w.~+/-]{15,}[\w+/]=*))"
)
_URL_PASSWORD = r"://[^\s:/@\[]*:(?:(?P<unless>[$<{%*][^\s/@]*)|(?P<found>[^\s/\"\[]+))@[\w\[]"

_NAME = (
    r"(?:pass(?:word|wort|wd|phrase)|kennwort|[_-](?:pass|pwd|secret|token)|\b(?:pwd|secret|token)"
    r"|(?:api|access|secret|private|account|auth)[ _-]?(?:key|token)|clientsecret)"
)
_PART = r"[^\s\"'`,;&]"
_LAST = r"[^\s\"'`,;&.)?]"
_PLACEHOLDER = (
    r"[\"']?(?:[<{\[(]|\$[{(a-z_]|%[s(]|\*\*\*|\.\.\.|xxx|your[ _-]|https?:)|[a-z_.]+[(\[]"
    r"|(?:self|args|config|settings)\.|(?:none|null|true|false|string|required|optional)\b"
)
# In prose, only a mix of letters and digits tells a password from the next word.
_MIXED = rf"{_PART}*(?:[a-z]{{2}}[!@#$%*_-]?\d|\d[a-z]+[\d!@#$%*]|[a-z]\d[a-z]){_PART}*{_LAST}"
_ASSIGNED = (
    rf"{_NAME}[\"']?(?:[ \t]*[:=][ \t]*(?:(?P<unless>{_PLACEHOLDER})"
    rf"|[\"'](?P<found>[^\s\"']{{6,}})[\"'])|=(?P<found2>{_PART}{{5,}}{_LAST})"
    rf"|(?:[ \t]*[:=][ \t]*| (?:is|ist|lautet):? )[\"'`]?"
    rf"(?P<found3>{_MIXED}|{_PART}*[a-z]{{4}}[!@#$%*_-]?\d|[a-f0-9]{{20,}}))"
)

MASKS = tuple(
    Rule(name, pattern, "mask", "secret", ("query", "context", "answer"), what, whole_words=False)
    for name, pattern, what in (
        ("private-key", _PRIVATE_KEY, "A PEM or PGP private key"),
        ("api-key", f"(?-i:{'|'.join(_API_KEYS)})", "A key or token with a well-known prefix"),
        ("bearer-token", _HEADER, "The credential of an Authorization header"),
        ("url-password", _URL_PASSWORD, "The password in a URL"),
        ("password", _ASSIGNED, "A value given for a password, secret, key or token"),
    )
)
# Masking at ingest would lose text for good.
RULES = (
    *MASKS,
    *(replace(r, name=f"stored-{r.name}", action="flag", stages=("ingest",)) for r in MASKS),
)
