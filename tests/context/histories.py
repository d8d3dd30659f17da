"""Makes turns and files, and runs a reply's tool loop against the fake provider."""

import hashlib
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from conversations.context.history import build_history
from conversations.context.past import PastTurn
from conversations.core.assembly import PartsBuilder
from conversations.core.errors import ProviderError
from conversations.core.events import Finished
from conversations.core.parts import File, Part, Text, ToolResult, open_calls
from conversations.core.requests import ModelRequest, Sampling, ToolSpec
from conversations.providers.capabilities import capabilities_of, settings_for
from conversations.providers.remote import RemoteProvider
from tests.fake_provider import FakeProvider
from tests.formats.samples import png
from tests.providers.calls import PATIENCE_SECONDS, endpoint_at

ADD = ToolSpec(name="add", description="Adds.", input_schema={"type": "object"})
RESULTS = ["4", "", '{"sum": NaN}', "data:image/png;base64,AAAA"]


def user(*content: str | Part) -> PastTurn:
    return PastTurn(
        "user", "complete", [Text(text=each) if isinstance(each, str) else each for each in content]
    )


class Files:
    def __init__(self) -> None:
        self._stored: dict[str, tuple[bytes, str]] = {}

    def add(self, name, kind, media_type, data=b"data", text="", **facts) -> File:
        sha256 = hashlib.sha256(name.encode() + data).hexdigest()
        self._stored[sha256] = data, text
        return File(
            sha256=sha256, name=name, kind=kind, media_type=media_type, **{"size": len(data), **facts}
        )

    def photo(self, name: str = "photo.png") -> File:
        return self.add(name, "image", "image/png", png())

    def data(self, file: File) -> bytes:
        if file.sha256 not in self._stored:
            raise FileNotFoundError(file.name)
        return self._stored[file.sha256][0]

    def text(self, file: File) -> str:
        return self._stored.get(file.sha256, (b"", ""))[1]


@dataclass
class Chat:
    fake: FakeProvider
    files: Files = field(default_factory=Files)
    system: str = "Be brief."
    notices: list[str] = field(default_factory=list)
    error: ProviderError | None = None

    async def reply(
        self,
        model: str,
        path: Sequence[PastTurn],
        *,
        sampling: Sampling | None = None,
        tool_cycles: int = 3,
        stop_after: int | None = None,
    ) -> PastTurn:
        """`model` is a kind and an id. `stop_after` counts stream events and tool results."""
        kind, model_id = model.split()
        target = capabilities_of("work", kind, model_id)
        provider = RemoteProvider(endpoint_at(self.fake, kind), PATIENCE_SECONDS)
        settings, _ = settings_for(target, sampling or Sampling())
        builder, steps, self.error = PartsBuilder(), 0, None
        for cycle in range(tool_cycles + 1):
            tools = [ADD] if target.tools and cycle < tool_cycles else []
            history = build_history(
                self.system, path, target, self.files, own_parts=builder.parts, tools_offered=bool(tools)
            )
            self.notices = history.notices
            try:
                async with aclosing(
                    provider.stream(ModelRequest(model_id, history.messages, settings, tools))
                ) as events:
                    async for event in events:
                        if isinstance(event, Finished):
                            break
                        builder.add(event)
                        if (steps := steps + 1) == stop_after:
                            return PastTurn("assistant", "stopped", builder.parts)
            except ProviderError as error:
                self.error = error
                return PastTurn("assistant", "failed", builder.parts)
            if event.reason != "tool_calls":
                break
            for call in reversed(open_calls(builder.parts)):
                builder.append(ToolResult(call_id=call.id, text=RESULTS[steps % len(RESULTS)]))
                if (steps := steps + 1) == stop_after:
                    return PastTurn("assistant", "stopped", builder.parts)
        return PastTurn(
            "assistant", "blocked" if event.reason == "content_filter" else "complete", builder.parts
        )
