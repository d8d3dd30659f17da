"""How large a window Ollama is asked to load.

Its memory grows with that window, used or not, so a model's whole window is asked for only once it is needed.
Each change reloads the model, so the steps are wide.
"""

import json
from collections.abc import Iterator

from conversations.core.requests import ModelRequest
from conversations.core.tokens import request_tokens

_SMALLEST = 8192
_ROOM_TO_ANSWER, _ROOM_TO_THINK = 4096, 8192


def windows_for(request: ModelRequest, loaded: int = 0) -> Iterator[int]:
    """The first to try, and then those for as long as it says that the request is too long."""
    model = request.capabilities
    most = (model and model.window) or float("inf")
    room = _ROOM_TO_THINK if model and model.reasoning_effort else _ROOM_TO_ANSWER
    needed = request_tokens(request) * 5 // 4 + min(request.settings.get("max_tokens", room), room)
    window = _SMALLEST
    while window < needed:
        window *= 2
    window = max(window, loaded)
    yield int(min(window, most))
    # No token is shorter than a byte. Past that, it is the model's own window that is too small.
    most = min(most, needed + len(json.dumps(list(request.messages), ensure_ascii=False).encode()))
    while window < most:
        window *= 2
        yield min(window, (model and model.window) or window)
