"""The tools that need no server."""

from datetime import datetime
from typing import Any

from conversations.core.errors import Invalid
from conversations.core.requests import ToolSpec
from conversations.core.time_zones import zone_named, zone_of_this_machine
from conversations.tools.arithmetic import CONSTANTS, FUNCTIONS, evaluate
from conversations.tools.protocol import Asker, Effect, Tool, ToolOutput
from conversations.tools.search_branches import SearchBranches


class Calculator:
    effect = Effect.NONE
    spec = ToolSpec(
        name="calculator",
        description=(
            "Works out one arithmetic expression. Operators: + - * / // % and ** or ^ for a power. "
            f"Functions: {', '.join(FUNCTIONS)}. Constants: {', '.join(CONSTANTS)}. "
            "Angles are in radians, and log is the natural logarithm."
        ),
        input_schema={
            "type": "object",
            "properties": {
                "expression": {"type": "string", "description": "For example, 2 * (3 + sqrt(16))"}
            },
            "required": ["expression"],
        },
    )

    async def call(self, arguments: dict[str, Any], asker: Asker) -> ToolOutput:
        expression = arguments.get("expression")
        if not isinstance(expression, str | int | float):
            return ToolOutput.error('Give "expression" as a string, such as "2 + 2".')
        try:
            return ToolOutput.saying(evaluate(str(expression)))
        except Invalid as error:
            return ToolOutput.error(str(error))


class CurrentTime:
    effect = Effect.NONE
    spec = ToolSpec(
        name="current_time",
        description="Gives the present date, time and day of the week.",
        input_schema={
            "type": "object",
            "properties": {
                "time_zone": {
                    "type": "string",
                    "description": "An IANA name, such as Europe/Paris. Leave it out for the user's own.",
                }
            },
        },
    )

    async def call(self, arguments: dict[str, Any], asker: Asker) -> ToolOutput:
        name = str(arguments.get("time_zone") or "").strip()
        zone = (
            zone_named(name) if name else zone_named(await asker.path.time_zone()) or zone_of_this_machine()
        )
        if zone is None:
            return ToolOutput.error(
                f'Unknown time zone "{name[:100]}". Use an IANA name, such as Europe/Paris.'
            )
        now = datetime.now(zone)
        return ToolOutput.saying(f"{now.isoformat(timespec='seconds')} ({now:%A}, {zone})")


_TOOLS: list[Tool] = [Calculator(), CurrentTime(), SearchBranches()]
BUILTIN_TOOLS: dict[str, Tool] = {tool.spec.name: tool for tool in _TOOLS}
