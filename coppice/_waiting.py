"""Waits for work of many calls, which can outlast any one request."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from coppice._errors import RequestRefused
from coppice._http import Http, Json
from coppice._parts import ToolCall
from coppice._stream import Approver
from coppice._turns import TurnReader

_FIRST_SECONDS, _LONGEST_SECONDS = 0.05, 1.0


def pauses() -> Iterator[None]:
    """Each step takes a little longer than the last."""
    seconds = _FIRST_SECONDS
    while True:
        time.sleep(seconds)
        yield
        seconds = min(seconds * 1.3, _LONGEST_SECONDS)


def decide_calls(http: Http, reply: Json, approve: Approver | None) -> None:
    """On each of its calls that waits for approval."""
    parts = [part for part in reply["parts"] if part["type"] == "tool_call"]
    for call in TurnReader(http, ()).parts(reply["id"], parts):
        if isinstance(call, ToolCall) and call.id in reply["calls_to_approve"]:
            route = "approve" if approve and approve(call) else "deny"
            with _unless_settled():
                http.post(f"/turns/{reply['id']}/{route}", {"call_id": call.id, "wait": False})


@contextmanager
def _unless_settled() -> Iterator[None]:
    """Someone may have stopped the reply or decided on the call meanwhile, in a browser."""
    try:
        yield
    except RequestRefused as refusal:
        if refusal.status != 409:
            raise
