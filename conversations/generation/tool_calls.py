"""Carries out the tool calls of one cycle."""

import asyncio
from collections.abc import Sequence

from django.conf import settings

from conversations.actions.replies import running
from conversations.core.errors import Invalid
from conversations.core.new_files import NewFile
from conversations.core.parts import ToolCall, ToolResult, open_calls
from conversations.core.vocabulary import Approval
from conversations.db.connections import in_database
from conversations.generation.output import Output
from conversations.generation.reply_path import ReplyPath
from conversations.models import Turn
from conversations.queries.requests import record_of
from conversations.queries.tools import OfferedTool, Toolbox
from conversations.tools.protocol import Asker, Effect
from conversations.tools.running import arguments_of, run_call

DENIED = "The user denied this call. Do not try it again unless they ask."
_AT_LIMIT = "Not run: this reply has reached its limit of model calls."


async def run_open_calls(reply: Turn, output: Output) -> None:
    """Runs those that are trusted or approved. The rest stay open, for a user or a client."""
    calls = await in_database(_Calls, reply, output)
    await calls.run()


def close_calls_at_limit(output: Output) -> None:
    for call in open_calls(output.parts):
        output.append(ToolResult(call_id=call.id, text=_AT_LIMIT, is_error=True, skipped="cycle_limit"))


class _Calls:
    def __init__(self, reply: Turn, output: Output) -> None:
        self._reply, self._output = reply, output
        self._asker = Asker(reply.conversation.owner_id, ReplyPath(reply))
        # A model can name any tool. Only those count that this reply was offered, and that still exist.
        names = {tool.definition["name"] for tool in record_of(reply).tools.all()} - set(reply.client_tools)
        self._offered = {
            name: tool for name, tool in Toolbox(self._asker.user_id).tools().items() if name in names
        }

    async def run(self) -> None:
        begun: list[tuple[Effect, asyncio.Task[bool]]] = []
        async with asyncio.TaskGroup() as tasks:
            for call in open_calls(self._output.parts):
                effect = self._effect_of(call)
                earlier = [task for its_effect, task in begun if effect.follows(its_effect)]
                begun.append((effect, tasks.create_task(self._answer(call, earlier))))
        if left := [call for call in open_calls(self._output.parts) if call.name in self._offered]:
            await in_database(running.queue_calls, self._reply.id, {c.id: self._may_run(c) for c in left})

    async def _answer(self, call: ToolCall, earlier: Sequence[asyncio.Task[bool]]) -> bool:
        """False if the call stays open."""
        files: list[NewFile] = []
        if call.name in self._reply.client_tools:
            result = _refusal_of_bad_arguments(call)
        elif self._is_denied(call):
            result = ToolResult(call_id=call.id, text=DENIED, is_error=True, skipped="denied")
        elif self._may_run(call) and all([await task for task in earlier]):
            result = await self._run(call, self._offered.get(call.name), files)
        else:
            result = None
        if result:
            await self._output.add_result(result, files)
        return result is not None

    async def _run(
        self, call: ToolCall, offered: OfferedTool | None, files: list[NewFile]
    ) -> ToolResult | None:
        if self._effect_of(call) == Effect.WRITES and not await in_database(
            running.start_call, self._reply.id, call, self._output.parts
        ):
            return None
        tool = offered.tool if offered else None
        return await run_call(tool, call, self._asker, settings.TOOL_SECONDS, files.extend)

    def _effect_of(self, call: ToolCall) -> Effect:
        offered = self._offered.get(call.name)
        return offered.tool.effect if offered and not self._is_denied(call) else Effect.NONE

    def _is_denied(self, call: ToolCall) -> bool:
        return bool(self._reply.approvals.get(call.id) == Approval.DENIED)

    def _may_run(self, call: ToolCall) -> bool:
        offered = self._offered.get(call.name)
        return not offered or offered.trusted or self._reply.approvals.get(call.id) == Approval.APPROVED


def _refusal_of_bad_arguments(call: ToolCall) -> ToolResult | None:
    try:
        arguments_of(call)
    except Invalid as error:
        return ToolResult(call_id=call.id, text=str(error), is_error=True)
    return None
