"""Slack's export: a folder for each channel, and in it a file for each day."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from workbench.formats.batch import Tally
from workbench.formats.chats.turns import (
    MEDIA,
    NOTICES,
    Json,
    Turn,
    moment_of,
    name_of,
    paragraphs,
    unless_damaged,
    unstyled,
)
from workbench.formats.documents.blocks import web_link

PEOPLE = ("users.json", "org_users.json")
CHANNELS = ("channels.json", "groups.json", "mpims.json", "dms.json")
DAY = re.compile(r"\d{4}-\d\d-\d\d")

_TIMESTAMP = re.compile(r"\d{9,10}\.\d+")
# Every other subtype tells of an event, such as a join or an edit.
_SAID = (None, *"bot_message me_message file_share file_comment".split())
_BROADCASTS = ("thread_broadcast", "reply_broadcast")
_REFERENCE = re.compile(r"<([^<>|]++)(?:\|([^<>]*+))?>")


@dataclass(frozen=True)
class Directory:
    """The names of people and of channels by their ids, and each channel's id by its folder."""

    names: Mapping[str, str]
    channel_ids: Mapping[str, str]


def directory_of(load: Callable[[str], Any]) -> Directory:
    """`load` gives the JSON of a file at the top of the export, or `None`."""

    def listed(files: tuple[str, ...]) -> Iterator[tuple[str, Json]]:
        for items in map(load, files):
            for item in items if isinstance(items, list) else ():
                if isinstance(item, dict) and isinstance(item.get("id"), str):
                    yield name_of(item["id"]), item

    people = {key: _person(user.get("profile"), user) for key, user in listed(PEOPLE)}
    channels = {key: name_of(channel.get("name"), key) for key, channel in listed(CHANNELS)}
    return Directory(people | channels, {name: key for key, name in channels.items()})


def _person(*profiles: object) -> str:
    known = [profile for profile in profiles if isinstance(profile, dict)]
    return name_of(*(p.get(key) for key in ("real_name", "display_name", "name") for p in known))


def is_slack(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict)
        and item.get("type") == "message"
        and _TIMESTAMP.fullmatch(str(item.get("ts")))
        for item in value
    )


def slack_turns(
    path: PurePath, messages: list[Any], directory: Directory, tally: Tally
) -> Iterator[Turn]:
    channel = name_of(path.parent.name if DAY.fullmatch(path.stem) else None, path.stem)
    day = _Day(channel, messages, directory, tally)
    for number, message in enumerate(messages, 1):
        with unless_damaged(tally, "messages", f"message {number}"):
            yield from day.turn(message, f"message {number}")


class _Day:
    def __init__(
        self, channel: str, messages: list[Any], directory: Directory, tally: Tally
    ) -> None:
        self._channel, self._directory, self._tally = channel, directory, tally
        self._profiles = {
            str(message.get("user")): name
            for message in messages
            if isinstance(message, dict) and (name := _person(message.get("user_profile")))
        }

    def turn(self, message: Json, place: str) -> Iterator[Turn]:
        if message.get("subtype") not in (*_SAID, *_BROADCASTS):
            self._tally.add(NOTICES)
            return
        files = [name_of(f.get("title"), f.get("name")) for f in message.get("files") or ()]
        self._tally.add(MEDIA, count=len(files))
        texts = [message.get("text"), *_texts_in(message.get("attachments"))]
        texts = texts if any(texts) else list(_texts_in(message.get("blocks")))
        if not (blocks := paragraphs(*(self._plain(text) for text in texts if text))):
            return
        channel_id = self._directory.channel_ids.get(self._channel)
        # Every workspace has a #general.
        thread = f"#{self._channel}" + (f" ({channel_id})" if channel_id else "")
        parent = name_of(message.get("thread_ts"))
        yield Turn(
            key=(channel_id or self._channel, message["ts"], texts),
            blocks=blocks + paragraphs(*(f"Attached {name}" for name in files if name)),
            speaker=self._speaker(message),
            at=moment_of(float(message["ts"])),
            thread=f"{thread} thread {parent}" if parent else thread,
            place=place,
            metadata={"channel": self._channel},
        )

    def _speaker(self, message: Json) -> str:
        bot = name_of(message.get("username"), _person(message.get("bot_profile")))
        user = name_of(message.get("user"))
        return bot or (self._name(user) if user else name_of(message.get("bot_id"), "unknown"))

    def _name(self, key: str, label: str | None = None) -> str:
        name = self._directory.names.get(key) or self._profiles.get(key) or label
        if not name and key == "USLACKBOT":
            return "Slackbot"
        if not name:
            self._tally.add("Ids kept, as no users.json or channels.json names them", key)
        return name or key

    def _plain(self, text: str) -> str:
        text = unstyled(_REFERENCE.sub(self._shown, text))
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

    def _shown(self, found: re.Match[str]) -> str:
        target, label = found[1], found[2]
        if target[0] in "@#":
            return target[0] + self._name(target[1:], label)
        if target[0] == "!":
            return label or f"@{target[1:].partition('^')[0]}"
        return web_link(label, target) if label else target.removeprefix("mailto:")


def _texts_in(part: Any) -> Iterator[str]:
    """Of the cards that apps post and of shared messages. A link's preview is nobody's words."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, list):
        for item in part:
            yield from _texts_in(item)
    elif isinstance(part, dict) and (part.get("is_share") or not part.get("from_url")):
        keys = ("pretext", "title", "text", "value", "fields", "elements", "blocks")
        found = [text for key in keys for text in _texts_in(part.get(key)) if text]
        yield from found or _texts_in(part.get("fallback"))
