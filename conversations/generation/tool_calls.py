"""Carries out the tool calls of one cycle."""

import asyncio

from django.conf import settings

from conversations.core.errors import Invalid
from conversations.core.parts import ToolCall, ToolResult, open_calls
from conversations.core.vocabulary import Approval
from conversations.db.connections import in_database
from conversations.generation.other_branches import OtherBranches
from conversations.generation.output import Output
from conversations.models import Turn
from conversations.queries.requests import record_of
from conversations.queries.tools import OfferedTool, Toolbox
from conversations.tools.protocol import Asker
from conversations.tools.running import arguments_of, run_call

DENIED = "The user denied this call. Do not try it again unless they ask."
_AT_LIMIT = "Not run: this reply has reached its limit of model calls."


async def run_open_calls(reply: Turn, output: Output) -> None:
    """Runs, all at once, those that are trusted or approved. The rest stay open, for a user or a client."""
    asker, offered = await in_database(_asker_and_tools, reply)

    async def answer(call: ToolCall) -> None:
        tool, approval = offered.get(call.name), reply.approvals.get(call.id)
        if call.name in reply.client_tools:
            try:
                arguments_of(call)
            except Invalid as error:
                output.append(ToolResult(call_id=call.id, text=str(error), is_error=True))
        elif approval == Approval.DENIED:
            output.append(ToolResult(call_id=call.id, text=DENIED, is_error=True, skipped="denied"))
        elif tool is None or tool.trusted or approval == Approval.APPROVED:
            output.append(await run_call(tool.tool if tool else None, call, asker, settings.TOOL_SECONDS))

    async with asyncio.TaskGroup() as calls:
        for call in open_calls(output.parts):
            calls.create_task(answer(call))


def close_calls_at_limit(output: Output) -> None:
    for call in open_calls(output.parts):
        output.append(ToolResult(call_id=call.id, text=_AT_LIMIT, is_error=True, skipped="cycle_limit"))


def _asker_and_tools(reply: Turn) -> tuple[Asker, dict[str, OfferedTool]]:
    """A model can name any tool, so only those that this reply was offered count."""
    names = {tool.definition["name"] for tool in record_of(reply).tools.all()}
    tools = Toolbox().tools(OtherBranches(reply))
    return Asker(reply.conversation.owner_id, reply.id), {name: tools[name] for name in names & tools.keys()}
