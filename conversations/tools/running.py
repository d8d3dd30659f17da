"""Turns a model's call into a result, whatever goes wrong."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

from pydantic_core import from_json

from conversations.core.errors import CoppiceError, Invalid
from conversations.core.new_files import NewFile
from conversations.core.parts import MOST_RESULT_CHARACTERS, ToolCall, ToolResult
from conversations.core.text import make_storable
from conversations.tools.protocol import Asker, Tool, ToolOutput

MAX_OUTPUT_CHARACTERS = MOST_RESULT_CHARACTERS

logger = logging.getLogger(__name__)


async def run_call(
    tool: Tool | None,
    call: ToolCall,
    asker: Asker,
    seconds: float,
    on_files: Callable[[Sequence[NewFile]], None] = lambda files: None,
) -> ToolResult:
    """Raises only when it is cancelled. The result names no files: they have yet to be stored."""
    started = time.monotonic()
    output = await _attempt(tool, call, asker, seconds)
    on_files(output.files)
    return ToolResult(
        call_id=call.id,
        text=sendable_text(output),
        is_error=output.is_error,
        seconds=round(time.monotonic() - started, 3),
    )


def arguments_of(call: ToolCall) -> dict[str, Any]:
    """Raises `Invalid`, in words for the model."""
    try:
        # Models often write nothing at all for a tool that needs no arguments.
        arguments = from_json(call.arguments.strip() or "{}", allow_inf_nan=False)
    except (ValueError, TypeError) as error:
        raise Invalid(f"The arguments are not valid JSON ({error}). Call again with a JSON object.") from None
    if not isinstance(arguments, dict):
        raise Invalid("The arguments must be a JSON object, with a name for each value.")
    return arguments


async def _attempt(tool: Tool | None, call: ToolCall, asker: Asker, seconds: float) -> ToolOutput:
    if tool is None:
        return ToolOutput.error(f'There is no tool named "{call.name}". Use only the tools that are offered.')
    limit = asyncio.timeout(seconds)
    try:
        async with limit:
            return await tool.call(arguments_of(call), asker)
    except CoppiceError as error:
        return ToolOutput.error(str(error))
    except Exception as error:
        if limit.expired():
            return ToolOutput.error(
                f"The tool did not answer within {seconds:g} seconds. It may still have acted."
            )
        logger.exception("A tool failed", extra={"tool": tool.spec.name})
        return ToolOutput.error(f"The tool failed unexpectedly ({type(error).__name__}).")


def sendable_text(output: ToolOutput) -> str:
    if output.files and not output.text.strip():
        return ""
    # Providers refuse an empty result.
    if not output.text.strip():
        return (
            "The tool failed and gave no reason." if output.is_error else "The tool ran and gave no output."
        )
    text = make_storable(output.text[:MAX_OUTPUT_CHARACTERS])
    if len(text) < len(output.text):
        text += f"\n\n[Output cut: these are the first {len(text):,} of {len(output.text):,} characters.]"
    return text
