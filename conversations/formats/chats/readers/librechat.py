"""Reads LibreChat's export, flat or nested."""

from conversations.core.vocabulary import Status
from conversations.formats.chats.attachments import absent
from conversations.formats.chats.blocks import read_content, tool_call, tool_result
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.links import unnested
from conversations.formats.chats.nodes import Node, Piece
from conversations.formats.chats.reader import WholeReader
from conversations.formats.chats.values import Json, as_dict, as_id, as_options, as_text, as_time, dicts_in


class LibreChatReader(WholeReader):
    @staticmethod
    def recognises(value: Json) -> bool:
        return "conversationId" in value and any("isCreatedByUser" in each for each in _messages(value))

    def chat(self, value: Json) -> Chat:
        options = as_dict(value.get("options"))
        chat = Chat(
            id=as_id(value["conversationId"]),
            title=as_text(value.get("title")),
            model=as_text(options.get("model")),
            system_prompt=as_text(options.get("promptPrefix")),
            options=as_options(options),
            turns=[],
        )
        nodes: list[Node] = []
        for message, above in unnested(_messages(value), "children"):
            parent = as_id(message.get("parentMessageId")) if above is None else nodes[above].id
            node = Node(as_id(message.get("messageId"), len(nodes)), parent or None, ends_reply=True)
            self._fill(node, message, chat.model)
            nodes.append(node)
        return build_chat(chat, nodes)

    def _fill(self, node: Node, message: Json, model: str) -> None:
        node.role = "user" if message.get("isCreatedByUser") else "assistant"
        node.model = as_text(message.get("model"), model)
        node.created_at = as_time(message.get("createdAt"))
        text = as_text(message.get("text"))
        if message.get("error") and node.role == "assistant":
            node.error, text = text or "The reply failed.", ""
        for part in dicts_in(message.get("content")) or [{"type": "text", "text": text}]:
            if part.get("type") == "error":
                node.error = as_text(part.get("error"), part.get("text"), "The reply failed.")
            else:
                node.pieces += self._pieces(part)
        node.pieces += (absent(as_text(file.get("filename"))) for file in dicts_in(message.get("files")))
        if node.error:
            node.status = Status.FAILED
        elif message.get("unfinished") is True:
            node.status = Status.STOPPED

    def _pieces(self, part: Json) -> list[Piece]:
        if part.get("type") == "image_file":
            return [absent(as_text(as_dict(part.get("image_file")).get("filename")))]
        if part.get("type") != "tool_call":
            return read_content(part, self.files)
        call = as_dict(part.get("tool_call"))
        call = call | as_dict(call.get("function"))
        asked = tool_call(call.get("id"), call.get("name"), call.get("args", call.get("arguments")))
        if call.get("output") is None:
            return [asked]
        return [asked, *tool_result(call["output"], self.files, asked.id, asked.name)]


def _messages(value: Json) -> list[Json]:
    return dicts_in(value.get("messagesTree") or value.get("messages"))
