"""Small exports in each app's format."""

import hashlib
from base64 import b64encode
from uuid import UUID

from tests.formats.chats.support import encoded, lines

NOON = 1_750_000_000
CLAUDE_ROOT = "00000000-0000-4000-8000-000000000000"


def uuid(number):
    return str(UUID(int=number))


def gpt_node(parent, role, content, name=None, **fields):
    content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
    return {
        "parent": parent,
        "message": {"author": {"role": role, "name": name}, "content": content, **fields},
    }


def chatgpt(mapping=None, number=1, **fields):
    mapping = mapping or {"q": gpt_node("root", "user", "Tea?"), "a": gpt_node("q", "assistant", "Yes.")}
    return {"id": uuid(number), "mapping": {"root": {"parent": None, "message": None}, **mapping}, **fields}


def claude_message(own_id, sender, content, parent=None, **fields):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    linked = {"parent_message_uuid": parent} if parent else {}
    return {"uuid": own_id, "sender": sender, "text": "", "content": blocks, **linked, **fields}


def claude(*messages, **fields):
    return {"uuid": uuid(2), "chat_messages": messages, **fields}


def openwebui(messages, current=None, **fields):
    return {"id": uuid(3), "chat": {"history": {"currentId": current, "messages": messages}, **fields}}


def libre_message(own_id, parent, text, by_user=False, **fields):
    return {
        "messageId": own_id,
        "parentMessageId": parent,
        "isCreatedByUser": by_user,
        "text": text,
        **fields,
    }


def upp_message(own_id, kind, content, **fields):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return {"id": own_id, "type": kind, "content": blocks, "timestamp": "2025-06-15T15:06:40.000Z", **fields}


def oasst_message(own_id, role, text, *replies, **fields):
    return {"message_id": own_id, "role": role, "text": text, "replies": replies, **fields}


def llamacpp_message(own_id, parent, role, content, **fields):
    return {"id": own_id, "convId": "conv-1", "parent": parent, "role": role, "content": content, **fields}


def llamacpp(*messages):
    tree = [(1, -1, "system", ""), (2, 1, "system", "Be brief."), (3, 2, "user", "Tree?")]
    tree += [(4, 3, "assistant", "Oak."), (5, 3, "assistant", "Ash.")]
    messages = messages or [llamacpp_message(*each, model="m.gguf") for each in tree]
    return {"conv": {"id": "conv-1", "name": "Trees", "currNode": 4}, "messages": messages}


def said(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def frame_id(number):
    return f"03g7n5jvhbeo7p1cop5f{number:05}"


def xs_store(*turns, folder=""):
    """From pairs of content and meta. Frames are numbered from 1."""
    frames, contents = [{"topic": "xs.start", "id": frame_id(0), "hash": None, "meta": None}], {}
    for number, (content, meta) in enumerate(turns, 1):
        data = content.encode() if isinstance(content, str) else encoded(content)
        named = "sha256-" + b64encode(hashlib.sha256(data).digest()).decode()
        contents[f"{folder}cas/{b64encode(named.encode()).decode()}"] = data
        frames.append({"topic": "chat.turn", "id": frame_id(number), "hash": named, "meta": meta})
    return {**contents, f"{folder}frames.jsonl": lines(*frames)}


def tea(question="Tea?"):
    """The same exchange, as a record of each format that needs no other file."""
    asked, answer = {"role": "user", "content": question}, {"role": "assistant", "content": "Yes."}
    parts = [[{"type": "text", "text": text}] for text in (question, "Yes.")]
    return {
        "chatgpt": chatgpt(
            {"q": gpt_node("root", "user", question), "a": gpt_node("q", "assistant", "Yes.")}
        ),
        "claude": claude(claude_message("q", "human", question), claude_message("a", "assistant", "Yes.")),
        "openwebui": openwebui({"q": asked, "a": {**answer, "parentId": "q"}}),
        "librechat": {
            "conversationId": uuid(4),
            "messages": [libre_message("q", None, question, by_user=True), libre_message("a", "q", "Yes.")],
        },
        "upp": {
            "id": uuid(5),
            "messages": [upp_message(uuid(6), "user", question), upp_message(uuid(7), "assistant", "Yes.")],
        },
        "openai": {"messages": [asked, answer]},
        "sharegpt": {
            "conversations": [{"from": "human", "value": question}, {"from": "gpt", "value": "Yes."}]
        },
        "oasst": {
            "prompt": oasst_message("q", "prompter", question, oasst_message("a", "assistant", "Yes."))
        },
        "coppice": {
            "id": uuid(8),
            "selected": "a",
            "turns": [
                {"id": "q", "parent": None, "role": "user", "parts": parts[0]},
                {"id": "a", "parent": "q", "role": "assistant", "parts": parts[1]},
            ],
        },
    }
