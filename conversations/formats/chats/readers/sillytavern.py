"""Reads SillyTavern's chats: a heading line, which older group chats lack, then a line for each message."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from conversations.core.parts import Reasoning, Text
from conversations.formats.chats.attachments import Attachments
from conversations.formats.chats.blocks import tool_call
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.markup import with_thoughts_apart
from conversations.formats.chats.nodes import Node, NodeRole, Piece, Result, Reworded
from conversations.formats.chats.reader import Outcome, Reader, attempt
from conversations.formats.chats.records import Record
from conversations.formats.chats.turns import own_words_of
from conversations.formats.chats.values import (
    Json,
    as_dict,
    as_id,
    as_list,
    as_text,
    as_time,
    as_written,
    dicts_in,
    digest,
)
from conversations.formats.chats.versions import Versions, build_from_versions, chosen_of

_EXTENSION = re.compile(r"\.jsonl?(\.gz)?$", re.IGNORECASE)
_OWN_TIME = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s")


class SillyTavernReader(Reader):
    has_side_files = True

    def __init__(self, files: Attachments, place: str) -> None:
        super().__init__(files, place)
        self._heading: Json = {}
        self._messages: list[Json] = []

    @staticmethod
    def recognises(value: Json) -> bool:
        keys = value.keys()
        return (
            keys >= {"mes", "is_user"} or keys >= {"user_name", "character_name"} or "chat_metadata" in keys
        )

    def read(self, value: Json, record: Record) -> Iterator[Outcome]:
        if "mes" in value:
            self._messages.append(value)
        else:
            yield from self.finish()
            self._heading, self._messages = value, []

    def finish(self) -> Iterator[Outcome]:
        if self._heading or self._messages:
            yield attempt(self.place, self._chat)

    def _chat(self) -> Chat:
        metadata = as_dict(self._heading.get("chat_metadata"))
        speakers = [as_text(each.get("name")) for each in self._messages if _role(each) == "assistant"]
        is_group = len(set(speakers)) > 1
        messages = [self._versions(each, is_group) for each in self._messages]
        first = messages[0].nodes[0] if messages else Node("")
        created_at = _time(self._heading.get("create_date"))
        prompts = (as_text(metadata.get(key)).strip() for key in ("system_prompt", "scenario", "note_prompt"))
        chat = Chat(
            # A branch or a checkpoint is another file with the same first message, so it joins this tree.
            id=digest("SillyTavern", str(first.created_at or created_at), own_words_of(first.pieces)),
            title=self._title("" if is_group else as_text(*speakers)),
            system_prompt="\n\n".join(filter(None, prompts)),
            created_at=created_at,
            turns=[],
        )
        return build_from_versions(chat, messages)

    def _title(self, character: str) -> str:
        """The app names a chat by its file."""
        name = _EXTENSION.sub("", self.files.beside.base_name) if self.files.beside else ""
        return name if character in name else f"{character}: {name}"

    def _versions(self, message: Json, is_group: bool) -> Versions:
        details = as_list(message.get("swipe_info"))
        swipes = [
            {**message, "extra": {}, **as_dict(details[index] if index < len(details) else None), "mes": text}
            for index, text in enumerate(as_list(message.get("swipes")) or [""])
        ]
        chosen = chosen_of(message.get("swipe_id", 0), len(swipes))
        # An edit reaches the list of swipes only later, and its time is that of the last one looked at.
        swipes[chosen] = message | {"send_date": swipes[chosen].get("send_date")}
        nodes = [self._node(swipe, _role(message), is_group) for swipe in swipes]
        return Versions(nodes, chosen)

    def _node(self, message: Json, role: NodeRole, is_group: bool) -> Node:
        extra, text = as_dict(message.get("extra")), as_text(message.get("mes"))
        node = Node("", role=role, model=as_text(extra.get("model")), ends_reply=True)
        node.created_at = _time(message.get("send_date"))
        if role == "tool":
            node.pieces = list(_tool_calls(dicts_in(extra.get("tool_invocations"))))
            return node
        # The app's word for a message that is shown but not sent.
        node.left_out = message.get("is_system") is True
        node.pieces = [Text(text=text)]
        if role == "assistant":
            *thoughts, said = with_thoughts_apart(text)
            if is_group and isinstance(said, Text) and said.text.strip():
                named = f"**{as_text(message.get('name'))}**\n\n{said.text}"
                said = Reworded(text=named, own_words=tuple(own_words_of([said])))
            node.pieces = [Reasoning(text=as_text(extra.get("reasoning"))), *thoughts, said]
        node.pieces += self._attached(extra)
        return node

    def _attached(self, extra: Json) -> Iterator[Piece]:
        for file in dicts_in(extra.get("files") or [extra.get("file")]):
            name, text = as_text(file.get("name")), as_text(file.get("text"))
            yield (
                self.files.from_text(name, text)
                if text
                else self.files.from_path(name, as_text(file.get("url")))
            )
        older = [*as_list(extra.get("image_swipes")), extra.get("image"), extra.get("video")]
        paths = map(as_text, [each.get("url") for each in dicts_in(extra.get("media"))] or older)
        yield from (self.files.from_path("", path) for path in dict.fromkeys(paths) if path)


def _role(message: Json) -> NodeRole:
    extra = as_dict(message.get("extra"))
    if message.get("is_user"):
        return "user"
    if dicts_in(extra.get("tool_invocations")):
        return "tool"
    is_apps_own = message.get("is_system") and (extra.get("type") or extra.get("isSmallSys"))
    return "system" if is_apps_own or extra.get("type") == "narrator" else "assistant"


def _tool_calls(invocations: list[Json]) -> Iterator[Piece]:
    for each in invocations:
        yield tool_call(each.get("id"), each.get("name"), each.get("parameters"))
        yield Result(as_written(each.get("result")), as_id(each.get("id")), as_text(each.get("name")))


def _time(value: object) -> datetime | None:
    """The app has written `2024-7-12 @01h 31m 37s` and `June 19, 2023 2:20pm`, with no zone."""
    with suppress(ValueError):
        if own := _OWN_TIME.match(as_text(value)):
            value = (
                datetime.strptime(" ".join(own.groups()), "%Y %m %d %H %M %S").replace(tzinfo=UTC).isoformat()
            )
        else:
            value = datetime.strptime(as_text(value), "%B %d, %Y %I:%M%p").replace(tzinfo=UTC).isoformat()
    return as_time(value)
