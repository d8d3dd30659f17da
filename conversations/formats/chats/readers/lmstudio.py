"""Reads the files in LM Studio's folder of conversations."""

from collections.abc import Iterator
from itertools import groupby

from conversations.core.parts import Reasoning, Text
from conversations.core.vocabulary import Status
from conversations.formats.chats.blocks import tool_call, tool_result, unknown_block
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.markup import with_thoughts_apart
from conversations.formats.chats.nodes import Node, Piece, Result, role_named
from conversations.formats.chats.reader import WholeReader
from conversations.formats.chats.values import (
    Json,
    as_dict,
    as_id,
    as_options,
    as_text,
    as_time,
    dicts_in,
    digest,
    parse_inner,
)
from conversations.formats.chats.versions import Versions, build_from_versions, chosen_of

# The app's progress, and its questions about tool calls that other steps hold.
_UNSEEN = ("status", "toolStatus", "debugInfoBlock", "requestConfirmToolCall")
_CUT = ("maxPredictedTokensReached", "contextLengthReached")


class LmStudioReader(WholeReader):
    has_side_files = True

    @staticmethod
    def recognises(value: Json) -> bool:
        messages = dicts_in(value.get("messages"))
        if not messages:
            return "perChatPredictionConfig" in value
        return any("versions" in each and "role" not in each for each in messages)

    def chat(self, value: Json) -> Chat:
        settings = _settings_in(value.get("perChatPredictionConfig"))
        created_at, messages = as_time(value.get("createdAt")), dicts_in(value.get("messages"))
        chat = Chat(
            # It has no id but the millisecond in which it was made.
            id=digest("LM Studio", str(created_at) if created_at else messages[:1]),
            title=as_text(value.get("name")),
            model=as_text(as_dict(value.get("lastUsedModel")).get("identifier")),
            system_prompt=as_text(settings.get("system_prompt"), value.get("systemPrompt")),
            options=as_options(settings),
            pinned=value.get("pinned") is True,
            created_at=created_at,
            active_at=as_time(value.get("assistantLastMessagedAt") or value.get("userLastMessagedAt")),
            turns=[],
        )
        return build_from_versions(chat, map(self._versions, messages))

    def _versions(self, message: Json) -> Versions:
        nodes = [self._node(version) for version in dicts_in(message.get("versions")) or [message]]
        return Versions(nodes, chosen_of(message.get("currentlySelected"), len(nodes)))

    def _node(self, version: Json) -> Node:
        node = Node("", role=role_named(version.get("role")) or "user", ends_reply=True)
        node.model = as_text(as_dict(version.get("senderInfo")).get("senderName"))
        node.pieces = list(self._content(version, node))
        for step in dicts_in(version.get("steps")):
            # A step's id starts with its time.
            started = parse_inner(as_text(step.get("stepIdentifier")).partition("-")[0])
            node.created_at = node.created_at or as_time(started)
            node.pieces += self._step(step, node)
            if generation := as_dict(step.get("genInfo")):
                node.model = as_text(generation.get("identifier"), node.model)
                node.settings = _settings_in(generation.get("predictionConfig")) or node.settings
                ending = as_dict(generation.get("stats")).get("stopReason")
                node.is_cut = ending in _CUT
                node.status = (
                    Status.STOPPED if ending in ("userStopped", "modelUnloaded") else Status.COMPLETE
                )
            state = as_dict(step.get("statusState"))
            if state.get("status") == "error":
                node.status, node.error = Status.FAILED, as_text(state.get("text"), "The reply failed.")
        return node

    def _step(self, step: Json, node: Node) -> Iterator[Piece]:
        kind = as_text(step.get("type"))
        if kind == "contentBlock":
            yield from self._content(step, node)
        elif kind == "citationBlock":
            yield tool_call("", "retrieve", {"file": as_text(step.get("fileName"))})
            yield Result(as_text(step.get("citedText")), name="retrieve")
        elif kind not in _UNSEEN:
            yield unknown_block(step, kind)

    def _content(self, holder: Json, node: Node) -> Iterator[Piece]:
        content = holder.get("content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else dicts_in(content)
        for kind, run in groupby(blocks, lambda block: as_text(block.get("type"))):
            if kind != "text":
                yield from (piece for block in run for piece in self._block(block, kind))
                continue
            # A text is kept in runs of tokens.
            text = "".join(as_text(block.get("text")) for block in run)
            if as_dict(holder.get("style")).get("type") == "thinking":
                yield Reasoning(text=text.strip())
            else:
                yield from with_thoughts_apart(text) if node.role == "assistant" else [Text(text=text)]

    def _block(self, block: Json, kind: str) -> list[Piece]:
        fields = block | as_dict(block.get(kind))
        call_id = as_id(*(fields.get(key) for key in ("callId", "toolCallRequestId", "toolCallId", "id")))
        if kind == "toolCallRequest":
            return [tool_call(call_id, fields.get("name"), fields.get("parameters", fields.get("arguments")))]
        if kind == "toolCallResult":
            # An MCP server's blocks are written as JSON inside the string.
            content = fields.get("content")
            inner = parse_inner(as_text(content))
            is_blocks = any(each.get("type") == "text" for each in dicts_in(inner))
            return tool_result(
                inner if is_blocks else content, self.files, call_id, as_text(fields.get("name"))
            )
        if kind == "file":
            path = as_text(fields.get("fileIdentifier"), fields.get("identifier"))
            return [self.files.from_path(as_text(fields.get("name")), path)]
        return [unknown_block(block, kind)]


def _settings_in(config: object) -> Json:
    """Only those that it states, as fields of a setup. A limit that is switched off is None."""
    fields = dicts_in(as_dict(config).get("fields"))
    given = {as_text(each.get("key")).rpartition(".")[2]: each.get("value") for each in fields}
    limit = as_dict(given.get("maxPredictedTokens"))
    options = as_options({"temperature": given.get("temperature"), "max_tokens": limit.get("value")})
    settings = options.model_dump(exclude_unset=True)
    if limit and not limit.get("checked"):
        settings["max_tokens"] = None
    if isinstance(prompt := given.get("systemPrompt"), str):
        settings["system_prompt"] = prompt if prompt.strip() else ""
    return settings
