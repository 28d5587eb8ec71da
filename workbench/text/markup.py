"""The little markup that a passage keeps: backticks around code, and the address of a link."""

import re

_WEB_ADDRESS = r"https?://[^\s⟨⟩]{1,500}"
_MARKUP = re.compile(rf"^```[\w+-]*$\n?|`([^`\n]+)`| ?⟨{_WEB_ADDRESS}⟩", re.MULTILINE)


def with_address(label: str, address: str) -> str:
    return f"{label} ⟨{address}⟩" if re.fullmatch(_WEB_ADDRESS, address) else label


def plain(text: str) -> str:
    """As it is embedded and quoted.

    >>> plain("Set `port`, as the guide ⟨https://example.org/guide⟩ sa\\xadys.")
    'Set port, as the guide says.'
    """
    text = text.replace("\xad", "")
    if "`" not in text and "⟨" not in text:
        return text
    return _MARKUP.sub(r"\1", text).strip() or text
