"""Answers a command that starts replies: at once, when they end, or as server-sent events."""

import json
from collections.abc import AsyncIterator, Callable

from django.http import StreamingHttpResponse

from conversations.actions.tree.growth import Added
from conversations.api.auth import ApiRequest
from conversations.api.bodies import Waiting
from conversations.api.schemas import AddedOut, TurnOut
from conversations.core.errors import NotFound
from conversations.core.nesting import json_of
from conversations.core.transcript import STREAMED
from conversations.db.connections import in_database
from conversations.generation.following import follow, wait_for
from conversations.http.commands import carry_out
from conversations.models import User
from conversations.queries import access

Answer = AddedOut | StreamingHttpResponse


async def answer(request: ApiRequest, options: Waiting, command: Callable[[], Added]) -> Answer:
    added = await in_database(carry_out, request, request.auth, command)
    if options.stream:
        return _streamed(_events(request.auth, added))
    if not options.wait:
        return await in_database(_as_added, added)
    await wait_for(added.replies)
    return await in_database(_as_stored, request.auth, added)


def answer_at_once(options: Waiting, added: AddedOut) -> Answer:
    """For a command that started no reply."""

    async def events() -> AsyncIterator[str]:
        for name in ("start", "done"):
            yield _event(name, json_of(added))

    return _streamed(events()) if options.stream else added


def _streamed(events: AsyncIterator[str]) -> StreamingHttpResponse:
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(events, "text/event-stream", headers=headers)


async def _events(user: User, added: Added) -> AsyncIterator[str]:
    yield _event("start", json_of(await in_database(_as_added, added)))
    async for reply_id, (part_type, text) in follow(added.replies):
        name, content = (
            ("delta", {"type": part_type, "text": text})
            if part_type in STREAMED
            else ("part", json.loads(text))
        )
        yield _event(name, json.dumps({"turn_id": str(reply_id), **content}))
    try:
        yield _event("done", json_of(await in_database(_as_stored, user, added)))
    except NotFound as error:
        yield _event("error", json.dumps({"detail": str(error)}))


def _event(name: str, data: str) -> str:
    return f"event: {name}\ndata: {data}\n\n"


def _as_added(added: Added) -> AddedOut:
    turn = TurnOut.of(added.turn) if added.turn else None
    return AddedOut(turn=turn, replies=[TurnOut.of(reply) for reply in added.replies])


def _as_stored(user: User, added: Added) -> AddedOut:
    return _as_added(Added(added.turn, [access.own_turn(user, reply.id) for reply in added.replies]))
