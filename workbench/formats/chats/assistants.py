"""The conversations that ChatGPT and Claude export."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from workbench.errors import InvalidInputError
from workbench.formats.batch import Tally
from workbench.formats.chats.turns import (
    MEDIA,
    Json,
    Turn,
    moment_of,
    name_of,
    paragraphs,
    unless_damaged,
)
from workbench.formats.documents.blocks import fenced
from workbench.formats.documents.markdown.reader import markdown_blocks
from workbench.formats.file import File
from workbench.formats.graphs.attributes import text_of
from workbench.graph import ids

_UNSHOWN = "Reasoning, tool calls and hidden messages left out"
_UNTITLED = ("New chat", "New conversation", "Untitled")
# Outside code, a chat shows tags and [[ as they are, and has formulas in \( \) and \[ \].
_CHAT_ONLY = re.compile(
    r"(?P<fence>`{3,}+|~{3,}+).*?(?:(?P=fence)|\Z)|`[^`\n]++`|^(?: {4}|\t)[ \t]*+(?![-*\d])[^\n`]*"
    r"|(?P<formula>\\\((?:[^\\\n]|\\[^()])++\\\)|\\\[\s(?:[^\\]|\\[^\[\]])++\\\])"
    r"|\\.|\$\$[^$]++\$\$|\$[^$\s][^$\n]*+(?<! )\$"
    r"|(?P<sign><(?=[/!a-zA-Z])(?!br ?/?>|https?:)|\[(?=\[))",
    re.DOTALL | re.MULTILINE,
)


class _Message(NamedTuple):
    speaker: str
    text: str
    at: datetime | None


class _Service(NamedTuple):
    """`branch` gives a conversation's kept messages, and `read` one of those, if it was shown."""

    name: str
    branch: Callable[[Json, Tally], list[Any]]
    read: Callable[[Any, Tally], _Message | None]


def assistant_turns(file: File, value: Any, tally: Tally) -> Iterator[Turn] | None:
    """`None` if this JSON is neither service's."""
    items = value.get("conversations", value) if isinstance(value, dict) else value
    items = items if isinstance(items, list) else [items]
    for item in items:
        if isinstance(item, dict) and _is_chatgpt(item):
            return _turns(file, items, _Service("ChatGPT", _chatgpt_branch, _chatgpt), tally)
        if isinstance(item, dict) and _is_claude(item):
            return _turns(file, items, _Service("Claude", _claude_branch, _claude), tally)
    return None


def _turns(file: File, conversations: list[Any], service: _Service, tally: Tally) -> Iterator[Turn]:
    for number, conversation in enumerate(conversations, 1):
        with unless_damaged(tally, "conversations", f"item {number}"):
            turns = list(_conversation(file, conversation, service, tally))
            tally.add("Empty conversations left out", f"item {number}", count=int(not turns))
            yield from turns


def _conversation(file: File, chat: Json, service: _Service, tally: Tally) -> Iterator[Turn]:
    title = name_of(chat.get("title"), chat.get("name"))
    title = "" if title in _UNTITLED else title
    messages: list[_Message] = []
    for raw in service.branch(chat, tally):
        with unless_damaged(tally, "messages", title or "untitled"):
            message = service.read(raw, tally)
            messages += [message] if message and message.text.strip() else []
    started = moment_of(chat.get("create_time") or chat.get("created_at"))
    own_id = name_of(*map(chat.get, ("conversation_id", "id", "uuid")))
    own_id = own_id or ids.generated("thread", title, started, messages[:1])[-10:]
    # Not by its title, which may have changed by the next export.
    thread = f"{service.name} {own_id}"
    at = next((message.at for message in messages if message.at), started)
    for number, (speaker, text, written) in enumerate(messages, 1):
        # The user's clock and the service's differ, and a reply must not precede its question.
        at = max(at, written) if at and written else at
        # Only the assistant's Markdown is rendered on the page.
        shown = _rendered(file, text, tally) if speaker == "assistant" else []
        yield Turn(
            key=(thread, number, speaker, text),
            blocks=shown or [text.strip()],
            speaker=speaker,
            at=at,
            thread=thread,
            place=f"{title or own_id}, message {number}",
            title=title or None,
        )


def _rendered(file: File, markdown: str, tally: Tally) -> list[str]:
    """Nothing, if it is nested too deeply to be read."""
    with suppress(InvalidInputError):
        blocks = markdown_blocks(
            file, _CHAT_ONLY.sub(_as_in_a_file, markdown), tally, has_comments=False
        )
        return [block.text for block in blocks if block.text]
    return []


def _as_in_a_file(found: re.Match[str]) -> str:
    if found["formula"]:
        dollars = "$" if found[0][1] == "(" else "$$"
        return dollars + found[0][2:-2].strip() + dollars
    return f"&#{ord(found[0])};" if found["sign"] else found[0]


def _kept(parents: Mapping[Any, Any], last: object, tally: Tally) -> list[Any]:
    """The ids on the way from the first message to `last`. Editing or retrying makes others."""
    branch: dict[object, None] = {}
    while last in parents and last not in branch:
        branch[last] = None
        last = parents[last]
    tally.add("Messages on other branches left out", count=len(parents) - len(branch))
    return list(reversed(branch))


def _document(name: object, content: str, *, is_prose: bool) -> str:
    """One that the assistant wrote beside the chat."""
    return "".join(paragraphs(name_of(name), content if is_prose else fenced(content)))


# ChatGPT: a tree of messages, in `mapping`.

# Private-use characters enclose what the page shows as a citation, a name or a widget.
_WIDGET = re.compile(
    r"(?P<space> ?)(?:\ue200(?P<inside>[^\ue200\ue201]*+)\ue201|【[^【】†]{0,20}†[^【】]{0,200}】"
    r"|:{0,2}contentReference\[oaicite:\d+\]\{index=\d+\})|[\ue200-\ue206]"
)


def _is_chatgpt(item: Json) -> bool:
    if not isinstance(mapping := item.get("mapping"), dict):
        return False
    messages = (node.get("message") for node in mapping.values() if isinstance(node, dict))
    return "current_node" in item or any(isinstance(m, dict) and "author" in m for m in messages)


def _chatgpt_branch(chat: Json, tally: Tally) -> list[Any]:
    nodes = {key: node for key, node in chat["mapping"].items() if isinstance(node, dict)}
    parents = {key: node.get("parent") for key, node in nodes.items()}

    def written(key: str) -> float:
        message = nodes[key].get("message")
        at = moment_of(message.get("create_time")) if isinstance(message, dict) else None
        return at.timestamp() if at else 0.0

    if (last := chat.get("current_node")) not in nodes:
        inner = set(parents.values())
        last = max((key for key in reversed(nodes) if key not in inner), key=written, default=None)
    return list(filter(None, (nodes[key].get("message") for key in _kept(parents, last, tally))))


def _chatgpt(message: Json, tally: Tally) -> _Message | None:
    speaker, content = message["author"]["role"], message["content"]
    about, kind = message.get("metadata") or {}, content.get("content_type", "text")
    at, recipient = moment_of(message.get("create_time")), message.get("recipient") or "all"
    parts = content.get("parts") or [content.get("text")]
    if recipient == "canmore.create_textdoc":
        with suppress(ValueError, RecursionError):
            made = json.loads(parts[0])
            is_prose = made.get("type") == "document"
            return _Message(
                "assistant", _document(made.get("name"), made["content"], is_prose=is_prose), at
            )
    is_said = speaker in ("user", "assistant") and recipient == "all"
    is_hidden = about.get("is_visually_hidden_from_conversation")
    if not is_said or is_hidden or parts == [None]:
        # Reasoning has neither parts nor text. An empty system message opens each conversation.
        tally.add(_UNSHOWN, count=int(parts != [""]))
        return None
    # A spoken turn has its transcript among its parts.
    texts = [part.get("text") if isinstance(part, dict) else part or "" for part in parts]
    tally.add(MEDIA, count=max(texts.count(None), len(about.get("attachments") or ())))
    text = "".join(paragraphs(*texts))
    if speaker == "assistant":
        text = fenced(text) if kind == "code" and text else _WIDGET.sub(_words_of_widget, text)
    return _Message(speaker, text, at)


def _words_of_widget(found: re.Match[str]) -> str:
    kind, *values = (found["inside"] or "").split("\ue202")
    if not values or not kind.endswith(("entity", "url", "link_title", "video")):
        return ""
    words = values[0]
    if words.startswith("["):
        # As in ["city", "Lund", "in Sweden"].
        with suppress(ValueError, IndexError, RecursionError):
            words = text_of(json.loads(words)[1])
    elif values[1:] and values[1].startswith("http"):
        words = f"[{words}]({values[1]})"
    return found["space"] + words


# Claude: a list of messages, which name their parents in newer exports.

_NO_PARENT = "00000000-0000-4000-8000-000000000000"
# Older exports have these in the text.
_THINKING = re.compile(r"<antThinking>[^<]*+</antThinking>")
_ARTIFACT = re.compile(
    r"<antArtifact\b(?P<about>[^<>]*+)>(?P<content>(?:[^<]++|<(?!/?antArtifact))*+)</antArtifact>"
)
_UNSUPPORTED = "```\nThis block is not supported on your current device yet.\n```"


def _is_claude(item: Json) -> bool:
    messages = item.get("chat_messages")
    if not isinstance(messages, list):
        return False
    senders = [message.get("sender") for message in messages if isinstance(message, dict)]
    return all(s in ("human", "assistant") for s in senders) and bool(senders or "uuid" in item)


def _claude_branch(chat: Json, tally: Tally) -> list[Any]:
    messages = list(chat["chat_messages"] or ())
    links = [message if isinstance(message, dict) else {} for message in messages]
    numbers = {m["uuid"]: number for number, m in enumerate(links) if m.get("uuid")}
    given = [message.get("parent_message_uuid") for message in links]
    if numbers.keys().isdisjoint(given):
        return messages
    # Where the export lacks a parent, the message before stands in for it.
    parents = {
        number: None if parent == _NO_PARENT else numbers.get(parent, number - 1)
        for number, parent in enumerate(given)
    }
    inner = set(parents.values())
    leaves = [number for number in reversed(parents) if number not in inner]
    newest = max(leaves, key=lambda number: links[number].get("created_at") or "")
    last = numbers.get(chat.get("current_leaf_message_uuid"), newest)
    return [messages[number] for number in _kept(parents, last, tally)]


def _claude(message: Json, tally: Tally) -> _Message:
    texts = []
    for part in message.get("content") or [{"type": "text", "text": message.get("text")}]:
        given = part.get("input") if isinstance(part.get("input"), dict) else {}
        if "text" in part:
            text = _THINKING.sub("", part.get("text") or "").replace(_UNSUPPORTED, "")
            texts.append(_ARTIFACT.sub(_old_artifact, text))
        elif part.get("name") == "artifacts" and given.get("content"):
            is_prose = given.get("type") == "text/markdown"
            texts.append(_document(given.get("title"), given["content"], is_prose=is_prose))
        elif part.get("name") == "create_file" and given.get("file_text"):
            name = name_of(given.get("path")).rpartition("/")[2]
            texts.append(_document(name, given["file_text"], is_prose=name.endswith(".md")))
        else:
            tally.add(MEDIA if part.get("type") == "image" else _UNSHOWN)
    attached = message.get("attachments") or ()
    read = [each for each in attached if each.get("extracted_content")]
    for attachment in read:
        name = name_of(attachment.get("file_name"), "text")
        texts.append(f"Attached {name}:\n{attachment['extracted_content']}")
    listed = {each.get("file_name") for each in (*attached, *(message.get("files") or ()))}
    tally.add(MEDIA, count=len(listed - {each.get("file_name") for each in read}))
    speaker, at = name_of(message["sender"], "unknown"), moment_of(message.get("created_at"))
    return _Message(speaker, "".join(paragraphs(*texts)), at)


def _old_artifact(found: re.Match[str]) -> str:
    about = dict(re.findall(r'\b(title|type)="([^"]*)"', found["about"]))
    is_prose = about.get("type") == "text/markdown"
    return "\n\n" + _document(about.get("title"), found["content"], is_prose=is_prose)
