"""The text that WhatsApp exports on Android and iOS, spelled in the phone's language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from workbench.formats.batch import Tally
from workbench.formats.chats.turns import MEDIA, NOTICES, Turn, name_of, unstyled
from workbench.graph import ids

# iOS puts this before each phrase of its own, which tells them from a person's in any language.
_OWN_PHRASE = "\u200e"
_INVISIBLE = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")

_HEAD = re.compile(r"\[(?P<ios>[^\[\]]{10,50})\]\s|(?P<android>\S.{9,50}?)\s[-–]\s")
_DATE = r"(?P<a>\d{1,4})(?P<mark>[-./]) ?(?P<b>\d\d?)[-./] ?(?P<c>\d{1,4})(?!\d)"
_CLOCK = r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
_STAMPS = (
    re.compile(rf"{_DATE}(?P<before>\D{{1,12}}){_CLOCK}(?P<after>\D{{0,16}})"),
    re.compile(rf"(?P<before>\D{{0,4}}){_CLOCK}(?P<after>\D{{1,16}}){_DATE}"),
)
_MORNING = re.compile(
    r"\b(am|vorm|öö|ص|πμ|pg|sa|fm|dop|madrugada|manhã)\b|오전|午前|上午|凌晨|清晨|早上"
)
_AFTERNOON = re.compile(
    r"\b(pm|nachm|abends|ös|م|μμ|ptg|ch|em|odp|tarde|noite)\b|mittags|오후|午後|下午|中午|晚上|傍晚"
)
_BUDDHIST_ERA = 543
_SPEAKER = re.compile(r"([^:]{1,80}):(?:\s|$)")

_SIGN = re.compile(r"(?i)whatsapp|end-to-end|<media omitted>|(?:^|/)_chat\b")
_LOG_LEVEL = re.compile(
    r"(?i)(?:.*[\W_])?(trace|debug|info|notice|warn|warning|error|critical|fatal|severe)\W*"
    r"|.*[\[=].*"
)
_LINES_SEARCHED = 5

_ATTACHMENT = re.compile(
    r"<(?=[^<>]*(?: |[^\0-\x7f]))[^<>=\n]{4,200}>$|[A-Z]{3}-\d{8}-WA\d+\.\w* \([^()\n]+\)$"
    r"|(image|video|audio|sticker|GIF|Contact card) omitted$|null\Z",
    re.MULTILINE,
)
_EDITED = re.compile(
    r"(?i) ?<[^<>]{0,40}(edit|bearbeit|modifi|bewerk|измен|düzenle|edytow)[^<>]{0,40}>\Z"
)
# Android marks these in no way.
_NOTICE = re.compile(
    r"(This message was deleted|You deleted this message|Missed (voice|video) call"
    r"|Waiting for this message|Messages and calls are end-to-end encrypted\..*"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht"
    r"|Se eliminó este mensaje|Eliminaste este mensaje|Mensagem apagada"
    r"|Ce message a été supprimé|Vous avez supprimé ce message"
    r"|Questo messaggio è stato eliminato|Dit bericht is verwijderd|Pesan ini dihapus)\.?"
)


class _Stamp(NamedTuple):
    """`first` and `second` are the day and the month, in an order that the whole file settles."""

    year: int
    first: int
    second: int
    clock: tuple[int, int, int]
    is_year_first: bool

    def moment(self, day_first: bool) -> datetime | None:
        step = -1 if day_first and not self.is_year_first else 1
        month, day = (self.first, self.second)[::step]
        try:
            return datetime(self.year, month, day, *self.clock, tzinfo=UTC)
        except ValueError:
            return None


@dataclass
class _Message:
    """Its `form` is the system that wrote it and the spelling of its date."""

    line: int
    stamp: _Stamp
    spelled: re.Match[str]
    form: tuple[str | None, int]
    speaker: str
    lines: list[str]
    is_attachment: bool


def whatsapp_turns(
    name: str, text: str, day_first: bool | None, tally: Tally
) -> Iterator[Turn] | None:
    """`None` if this is other text, such as a log. `name` is the file's."""
    opening = text[:5000].lstrip().split("\n", _LINES_SEARCHED)[:_LINES_SEARCHED]
    is_signed = bool(_SIGN.search(name) or _SIGN.search("\n".join(opening[:2])))
    if not any(_message(0, line) for line in opening[: None if _SIGN.search(name) else 1]):
        return None
    lines = text.split("\n")
    messages = _messages(lines)
    is_signed = is_signed or any(m.lines[0].startswith(_OWN_PHRASE) for m in messages)
    if not _is_chat(messages, is_signed=is_signed):
        return None
    above = sum(bool(line.strip()) for line in lines[: messages[0].line - 1])
    tally.add("Lines above the first message left out", count=above)
    return _turns(messages, _is_day_first(messages, day_first, tally), tally)


def _messages(lines: list[str]) -> list[_Message]:
    messages: list[_Message] = []
    for number, line in enumerate(lines, 1):
        message = _message(number, line)
        # Messages that were pasted into another have their times in a different form.
        if message and (not messages or message.form == messages[0].form):
            messages.append(message)
        elif messages:
            messages[-1].lines.append(line)
    return messages


def _message(number: int, line: str) -> _Message | None:
    if not (head := _HEAD.match(line.lstrip(" \u200e\u200f\u202a\u202b\ufeff"))):
        return None
    written = " ".join(_INVISIBLE.sub("", head["ios"] or head["android"]).split())
    spelled = _STAMPS[0].fullmatch(written) or _STAMPS[1].fullmatch(written)
    if not spelled or not (stamp := _stamp(spelled)):
        return None
    rest = head.string[head.end() :]
    said = _SPEAKER.match(rest)
    # The colon of a notice may stand within quotes, as in a group's new name.
    if said and sum(map(said[1].count, '"“”„«»')) % 2:
        said = None
    speaker = name_of(_INVISIBLE.sub("", said[1]).lstrip("~")) if said else ""
    form = (head.lastgroup, _STAMPS.index(spelled.re))
    is_attachment = line.startswith(f"{_OWN_PHRASE}[")
    body = rest[said.end() :] if said else rest
    return _Message(number, stamp, spelled, form, speaker, [body], is_attachment)


def _stamp(found: re.Match[str]) -> _Stamp | None:
    a, b, c, hour, minute = map(int, found.group("a", "b", "c", "hour", "minute"))
    is_year_first = len(found["a"]) == 4
    year, first, second = (a, b, c) if is_year_first else (c, a, b)
    year += 2000 if year < 100 else -_BUDDHIST_ERA if year > 2500 else 0
    words = f"{found['before']} {found['after']}".casefold().replace(". m", "m").replace(".", "")
    if _AFTERNOON.search(words):
        hour = hour % 12 + 12
    elif hour == 12 and _MORNING.search(words):
        hour = 0
    stamp = _Stamp(year, first, second, (hour, minute, int(found["second"] or 0)), is_year_first)
    return stamp if stamp.moment(True) or stamp.moment(False) else None


def _is_chat(messages: list[_Message], *, is_signed: bool) -> bool:
    """A log or a diary may have the same form. Without a sign of WhatsApp, people must converse."""
    speakers = [message.speaker for message in messages if message.speaker]
    if not messages or sum(bool(_LOG_LEVEL.fullmatch(s)) for s in speakers) * 2 > len(speakers):
        return False
    spelled, is_ios = messages[0].spelled, messages[0].form[0] == "ios"
    if is_signed:
        return bool(speakers) or not spelled["second"]
    is_iso = len(spelled["a"]) == 4 and spelled["before"] in (" ", "T")
    is_as_in_logs = spelled["second"] and (is_iso or not is_ios)
    people = set(speakers)
    return (
        not is_as_in_logs
        and len(speakers) * 3 >= len(messages) * 2
        and 2 <= len(people) <= max(3, len(speakers) * 2 / 3)
        and sum(name[0].islower() for name in people) * 2 <= len(people)
    )


def _is_day_first(messages: list[_Message], given: bool | None, tally: Tally) -> bool:
    """Which dates exist decides; then the user; then the order of the messages."""
    readings = {way: [message.stamp.moment(way) for message in messages] for way in (True, False)}
    impossible = {way: times.count(None) for way, times in readings.items()}
    if impossible[True] != impossible[False] or readings[True] == readings[False]:
        return impossible[True] <= impossible[False]
    spelled = messages[0].spelled
    # Those who write 01.02.2024 put the day first.
    if given is not None or spelled["mark"] == ".":
        return given is not False
    days = {way: [at.date() for at in times if at] for way, times in readings.items()}
    backward = {way: sum(a > b for a, b in pairwise(dates)) for way, dates in days.items()}
    if backward[True] != backward[False]:
        return backward[True] < backward[False]
    # Messages lie close together. On a single day, only the spelling is left to go by.
    spans = {way: max(dates) - min(dates) for way, dates in days.items()}
    is_american = len(spelled["a"]) == 1 and len(spelled["c"]) == 2 and spelled["mark"] == "/"
    guess = spans[True] < spans[False] if spans[True] != spans[False] else not is_american
    tally.remark(
        f"The dates can be read in two ways, and were read with the {'day' if guess else 'month'} "
        f"first. If that is wrong, ingest the file again with day_first={not guess}."
    )
    return guess


def _turns(messages: list[_Message], day_first: bool, tally: Tally) -> Iterator[Turn]:
    thread, at = "", None
    for message in messages:
        at = message.stamp.moment(day_first) or at
        if not (text := _said(message, tally)):
            continue
        stamp = message.stamp
        # The same however the date is read, which a longer export may settle in another way.
        key = (stamp.year, sorted((stamp.first, stamp.second)), stamp.clock, text)
        # The export holds no id, and its file's name may be just "_chat.txt".
        thread = thread or f"WhatsApp #{ids.generated('thread', key, message.speaker)[-10:]}"
        yield Turn(
            key=(thread, key),
            blocks=[text],
            speaker=message.speaker,
            at=at,
            thread=thread,
            place=str(message.line),
        )


def _said(message: _Message, tally: Tally) -> str:
    """The person's own words."""
    text = _EDITED.sub("", "\n".join(message.lines).strip())
    is_ios = message.form[0] == "ios"
    if message.is_attachment:
        tally.add(MEDIA)
        text = text.partition(_OWN_PHRASE)[0].rstrip("• ")
    elif attachment := _ATTACHMENT.match(text.lstrip(_OWN_PHRASE)):
        tally.add(MEDIA)
        text = attachment.string[attachment.end() :]
    # A place and a poll open as a notice does.
    is_own = is_ios and text.startswith(_OWN_PHRASE) and "\n" not in text and "://" not in text
    if not message.speaker or is_own or _NOTICE.fullmatch(" ".join(text.split())):
        tally.add(NOTICES)
        return ""
    return unstyled(_INVISIBLE.sub("", text)).strip()
