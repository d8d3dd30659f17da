"""Reads plain lists of messages: OpenAI's `role` and `content`, and ShareGPT's `from` and `value`."""

from collections import deque
from collections.abc import Iterator
from itertools import repeat

from conversations.core.citations import citation_of
from conversations.core.events import Cited
from conversations.core.parts import Citation, Reasoning, Text
from conversations.formats.chats.attachments import Attachments
from conversations.formats.chats.blocks import read_content, tool_call, tool_result
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.links import linked
from conversations.formats.chats.nodes import Node, NodeRole, Piece, role_named, with_results_apart
from conversations.formats.chats.reader import Outcome, Reader, attempt, named_place
from conversations.formats.chats.records import Record
from conversations.formats.chats.values import (
    Json,
    as_dict,
    as_id,
    as_list,
    as_options,
    as_text,
    as_time,
    dicts_in,
    digest,
    is_unique,
    parse_inner,
)

_BODIES = ("content", "value", "tool_calls", "function_call")
_IDENTITY = ("id", "system", "chosen", "rejected", "image", "images", "video", "videos", "audio", "audios")
_MEDIA = {"<image>": "images", "<video>": "videos", "<audio>": "audios"}


class MessagesReader(Reader):
    """A record is a conversation, or one message of the list or file that it is in."""

    def __init__(self, files: Attachments, place: str) -> None:
        super().__init__(files, place)
        self._loose: list[Json] = []
        self._loose_place = place

    @staticmethod
    def recognises(value: Json) -> bool:
        return any(map(_is_message, _messages(value) or [value]))

    def read(self, value: Json, record: Record) -> Iterator[Outcome]:
        place = record.line or self.place
        if place != self._loose_place:
            yield from self.finish()
        if _messages(value):
            yield self._outcome(value, named_place(record))
        else:
            self._loose.append(value)
            self._loose_place = place

    def finish(self) -> Iterator[Outcome]:
        if messages := self._loose:
            self._loose = []
            yield self._outcome({"messages": messages}, self._loose_place)

    def _outcome(self, value: Json, place: str) -> Outcome:
        has_ids = all(is_unique(as_id(each.get("id"))) for each in _messages(value))
        return attempt(place, lambda: self._chat(value, has_ids), joins_by_turn=has_ids)

    def _chat(self, value: Json, has_ids: bool) -> Chat:
        messages, model = _messages(value), as_text(value.get("model"))
        ids = (as_id(each.get("id") if has_ids else index) for index, each in enumerate(messages))
        nodes = linked(map(self._node, ids, messages, repeat(model)), messages)
        self._place_media(nodes, value)
        last = nodes[-1].id
        for key in ("chosen", "rejected"):
            answer = value.get(key)
            reply = {"role": "assistant", "content": answer} if isinstance(answer, str) else as_dict(answer)
            nodes.append(self._node(f"{last}/{key}", reply, model))
            nodes[-1].parent = last
        chat = Chat(
            id=id_of_list(value),
            title=as_text(value.get("title")),
            model=model,
            system_prompt=as_text(value.get("system")),
            options=as_options(value),
            selected=f"{last}/chosen",
            turns=[],
        )
        if odd := next((name for name in map(_speaker, messages) if name and not role_named(name)), ""):
            chat.findings.remarks.append(f"Its unknown speaker “{odd[:80]}” was taken for the model.")
        return build_chat(chat, (each for node in nodes for each in with_results_apart(node)))

    def _node(self, own_id: str, message: Json, model: str) -> Node:
        node = Node(own_id, role=_role(message), model=as_text(message.get("model"), model))
        node.created_at = as_time(message.get("created_at") or message.get("timestamp"))
        content = message.get("content", message.get("value"))
        if node.role == "tool":
            call_id, name = as_id(message.get("tool_call_id")), as_text(message.get("name"))
            node.pieces = tool_result(content, self.files, call_id, name)
            return node
        calls = dicts_in(message.get("tool_calls")) or dicts_in([message.get("function_call")])
        if _speaker(message) in ("function_call", "tool_call"):
            written = parse_inner(content) if isinstance(content, str) else content
            if calls := dicts_in(as_list(written) or [written]):
                content = None
        reasoning = as_text(message.get("reasoning_content"), message.get("reasoning"))
        node.pieces = [Reasoning(text=reasoning)] if reasoning else []
        node.pieces += read_content(content or as_text(message.get("refusal")), self.files)
        node.pieces = _with_sources(node.pieces, dicts_in(message.get("annotations")))
        drawn = [each for each in dicts_in(message.get("images")) if each.get("type") == "image_url"]
        node.pieces += read_content(drawn, self.files)
        for call in calls:
            function = as_dict(call.get("function")) or call
            node.pieces.append(tool_call(call.get("id"), function.get("name"), function.get("arguments")))
        return node

    def _place_media(self, nodes: list[Node], value: Json) -> None:
        """Some datasets list their files apart, and put a placeholder for each in the text."""
        for placeholder, key in _MEDIA.items():
            addresses = deque(map(as_text, as_list(value.get(key)) or filter(None, [value.get(key[:-1])])))
            for node in nodes if addresses else ():
                attached: list[Piece] = []
                for index, piece in enumerate(node.pieces):
                    if isinstance(piece, Text):
                        count = min(piece.text.count(placeholder), len(addresses))
                        node.pieces[index] = Text(text=piece.text.replace(placeholder, "", count))
                        attached += (self.files.from_address("", addresses.popleft()) for _ in range(count))
                node.pieces += attached
            first = next((node for node in nodes if node.role == "user"), nodes[0])
            first.pieces += (self.files.from_address("", address) for address in addresses)


def id_of_list(value: Json) -> str:
    """Ids such as "identity_0" recur in unrelated files, and so do whole openings."""
    return digest(_messages(value), [value.get(key) for key in _IDENTITY])


def _messages(value: Json) -> list[Json]:
    return dicts_in(value.get("messages") or value.get("conversations") or value.get("conversation"))


def _with_sources(pieces: list[Piece], annotations: list[Json]) -> list[Piece]:
    """Annotations that name no part of the text are what its "[1]" and so on stand for."""
    citations: list[Citation] = []
    for number, each in enumerate((as_dict(each.get("url_citation")) for each in annotations), 1):
        cited = Cited(
            as_text(each.get("url")), as_text(each.get("title")), None if each.get("end_index") else number
        )
        citations += filter(None, [citation_of(cited)])
    first = next((piece for piece in pieces if isinstance(piece, Text)), None) if citations else None
    return [
        Text(text=first.text, citations=citations) if first and each is first else each for each in pieces
    ]


def _speaker(message: Json) -> str:
    return as_text(message.get("role"), message.get("from"))


def _is_message(message: Json) -> bool:
    return bool(role_named(_speaker(message))) and not message.keys().isdisjoint(_BODIES)


def _role(message: Json) -> NodeRole:
    """Scraped dumps call the bot by many names."""
    return role_named(_speaker(message)) or ("assistant" if _speaker(message) else "user")
