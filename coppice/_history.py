"""Finds where a history lies in the server's trees, and stores what is not there yet."""

import json
from collections.abc import Iterator, Sequence
from itertools import takewhile
from urllib.parse import quote

from coppice._errors import RequestRefused
from coppice._http import Http, Json
from coppice._messages import Message
from coppice._parts import ToolCall
from coppice._results import Result
from coppice._thread import Binding, Thread
from coppice._turns import TurnReader, write_turn

# The server's limit on turns in one request, and a size well inside its default limit on a body.
_BATCH_TURNS = 200
_BATCH_BYTES = 1_000_000

Stored = Message | Thread | Result | str
"""Names a turn on the server. A string is its id."""


def load(http: Http, thread: Thread, through: str | None = None) -> None:
    """Brings a bound thread to the end of its branch. Its unsaved messages follow that."""
    binding = thread._binding
    if binding is None or binding.starts_afresh:
        return
    through = through or (thread[binding.saved - 1].id if binding.saved else None)
    turns = http.get(f"/conversations/{binding.conversation_id}/thread", through=through)["turns"]
    if not turns or turns[-1]["id"] != binding.abandoned_end:
        saved = list(map(TurnReader(http, thread).message, turns))
        thread._replace([*saved, *thread[binding.saved :]])
        binding.saved = len(saved)


def bound_to(conversation_id: str) -> Thread:
    thread = Thread()
    thread._binding = Binding(conversation_id)
    return thread


def branch_through(http: Http, turn: Json) -> Thread:
    thread = bound_to(turn["conversation_id"])
    load(http, thread, turn["id"])
    return thread


def turn_id_of(stored: Stored) -> str:
    """That of its last message which is on the server."""
    if isinstance(stored, str):
        return stored
    if not isinstance(stored, Message | Thread | Result):
        raise TypeError(f"Give a Message, a Thread, a Result or a turn's id, not {type(stored).__name__}.")
    messages = stored.messages if isinstance(stored, Result) else stored
    for message in [messages] if isinstance(messages, Message) else reversed(messages):
        if message.conversation_id:
            return message.id
    raise ValueError("None of these messages is on the server yet.")


def route_of(stored: Stored, name: str) -> str:
    return f"/turns/{path_id(turn_id_of(stored))}/{name}"


class History:
    """The thread and the prompt of one call."""

    def __init__(self, http: Http, thread: Thread, prompt: Message | None) -> None:
        load(http, thread)
        self._http, self._thread, self._binding = http, thread, thread._binding
        self._length = len(thread)
        self._prompt = [] if prompt is None else [prompt]
        self.reader = TurnReader(http, [*thread, *self._prompt])

    def store(self, settings: Json) -> Json:
        """Returns the body of the last request, which the caller sends: it starts the reply."""
        parent, unsaved = self._locate()
        if not (parent or unsaved or self._prompt):
            raise ValueError("There is nothing to reply to. Give a prompt, or a thread that has a message.")
        place = {
            "conversation": parent.conversation_id if parent else self._thread.conversation_id,
            "parent": parent.id if parent else None,
        }
        *earlier, last = _batches([write_turn(self._http, message) for message in (*unsaved, *self._prompt)])
        for turns in earlier:
            # The setup starts at the reply.
            body = settings | place | {"turns": turns, "reply": False}
            end = self._http.post("/threads", {name: body[name] for name in body.keys() - {"setup"}})["turn"]
            place = {"conversation": end["conversation_id"], "parent": end["id"]}
            self.note_end(end["id"])
        return settings | place | {"turns": last}

    def note_end(self, turn_id: str) -> None:
        if self._binding:
            self._binding.abandoned_end = turn_id

    def accept(self, reply_id: str) -> None:
        """Moves a bound thread on to the reply, unless it has been cleared or has moved since."""
        thread = self._thread
        if self._binding and thread._binding is self._binding:
            saved = list(self._path_to(reply_id))
            thread._replace([*saved, *thread[self._length :]])
            thread._binding = Binding(self._binding.conversation_id, saved=len(saved))

    def _locate(self) -> tuple[Message | None, list[Message]]:
        """The stored turn to add under, and the messages that follow it."""
        if self._binding:
            saved = self._binding.saved
            return self._thread[saved - 1] if saved else None, _sendable(self._thread[saved:])
        messages = _sendable(self._thread)
        # Compared by content, as the caller may have cut, filtered or rewritten what it was given.
        pairs = zip(self._last_stored_path(), messages, strict=False)
        shared = [stored for stored, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
        return shared[-1] if shared else None, messages[len(shared) :]

    def _last_stored_path(self) -> Iterator[Message]:
        last = self._thread._last_stored
        try:
            return filter(_is_sendable, self._path_to(last.id) if last else ())
        except RequestRefused as refusal:
            # It was deleted, or came from another account or server.
            if refusal.status == 404:
                return iter(())
            raise

    def _path_to(self, turn_id: str) -> Iterator[Message]:
        return map(self.reader.message, self._http.get(f"/turns/{path_id(turn_id)}/path")["turns"])


def path_id(given: object) -> str:
    """An id from a file or a caller must not be able to name another route."""
    return quote(str(given), safe="")


def _sendable(messages: Sequence[Message]) -> list[Message]:
    return list(filter(_is_sendable, messages))


def _is_sendable(message: Message) -> bool:
    """A copy of a failed reply would count as complete, and the server refuses a copy of an empty one."""
    if message.role != "assistant":
        return True
    has_calls = any(isinstance(part, ToolCall) for part in message.parts)
    return message.status not in ("failed", "blocked") and bool(
        message.text.strip() or message.files or has_calls
    )


def _batches(turns: Sequence[Json]) -> list[list[Json]]:
    batches: list[list[Json]] = [[]]
    size = 0
    for turn in turns:
        turn_size = len(json.dumps(turn))
        if batches[-1] and (len(batches[-1]) == _BATCH_TURNS or size + turn_size > _BATCH_BYTES):
            batches.append([])
            size = 0
        batches[-1].append(turn)
        size += turn_size
    return batches
