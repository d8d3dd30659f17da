"""The API's turns, to and from messages."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

from coppice._http import Http, Json
from coppice._messages import Message
from coppice._parts import Citation, File, Part, Reasoning, Text, ToolCall, ToolResult
from coppice._results import Result, Usage


class TurnReader:
    """Downloads only those files that are not in the messages that it is given."""

    def __init__(self, http: Http, known: Iterable[Message]) -> None:
        self._http = http
        self._data = {hashlib.sha256(file.data).hexdigest(): file.data for one in known for file in one.files}

    def message(self, turn: Json) -> Message:
        return Message(
            turn["role"],
            tuple(self.parts(turn["id"], turn["parts"])),
            id=turn["id"],
            conversation_id=turn["conversation_id"],
            status=turn["status"],
            model=turn["model"],
            # An older server has none of these three.
            setup=turn.get("setup"),
            instruction=turn.get("instruction"),
            carried=turn.get("carried", False),
            created_at=datetime.fromisoformat(turn["created_at"]),
        )

    def result(self, prompt: Json | None, reply: Json) -> Result:
        return Result(
            messages=tuple(self.message(turn) for turn in (prompt, reply) if turn),
            usage=read_usage(reply["usage"]),
            cycles=tuple(read_usage(cycle["usage"]) for cycle in reply["cycles"]),
            finish_reason=reply["finish_reason"],
            notices=tuple(reply["notices"]),
            url=urljoin(self._http.origin, reply["url"]),
        )

    def parts(self, turn_id: str, given: Iterable[Json]) -> list[Part]:
        """Passes over a type that a newer server has added."""
        parts: list[Part] = []
        for part in given:
            match part["type"]:
                case "text":
                    cited = tuple(map(_citation, part.get("citations") or ()))
                    parts.append(Text(part["text"], citations=cited))
                case "reasoning":
                    parts.append(Reasoning(part["text"]))
                case "image" | "file":
                    parts.append(self._file(turn_id, part))
                case "tool_call":
                    parts.append(ToolCall(part["id"], part["name"], _arguments(part["arguments"])))
                case "tool_result":
                    files = tuple(self._file(turn_id, file) for file in part.get("files") or ())
                    given_back = (part["call_id"], part["text"], part["is_error"], part.get("seconds"))
                    parts.append(ToolResult(*given_back, files=files))
        return parts

    def _file(self, turn_id: str, part: Json) -> File:
        return File(self._bytes(turn_id, part["sha256"]), part["name"], part["media_type"])

    def _bytes(self, turn_id: str, sha256: str) -> bytes:
        if sha256 not in self._data:
            self._data[sha256] = self._http.download(f"/turns/{turn_id}/files/{sha256}")
        return self._data[sha256]


def write_turn(http: Http, message: Message) -> Json:
    """Uploads its files."""
    parts = [_write_part(http, part) for part in message.parts]
    return {"role": message.role, "parts": parts, "model": message.model or ""}


def _write_part(http: Http, part: Part) -> Json:
    match part:
        case Text(text, citations=cited):
            return {"type": "text", "text": text} | ({"citations": list(map(asdict, cited))} if cited else {})
        case Reasoning(text):
            return {"type": "reasoning", "text": text}
        case File():
            return {"type": "file", "upload": http.upload(part)["id"]}
        case ToolCall(call_id, name, arguments):
            written = json.dumps(arguments, ensure_ascii=False)
            return {"type": "tool_call", "id": call_id, "name": name, "arguments": written}
        case ToolResult():
            files = {"files": [_write_part(http, file) for file in part.files]} if part.files else {}
            return {"type": "tool_result", **write_result(part), **files}


def write_result(result: ToolResult) -> Json:
    return {name: value for name, value in vars(result).items() if name != "files"}


def _citation(given: Json) -> Citation:
    return Citation(given["url"], given["title"], given.get("number"), given["start"])


def _arguments(written: str) -> dict[str, Any]:
    try:
        arguments = json.loads(written)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def read_usage(usage: Json) -> Usage:
    return Usage(**{field.name: usage[field.name] for field in fields(Usage)})
