"""A client for Coppice's HTTP API. The names here are public; the modules below are not."""

from coppice._branches import BranchText, Passage
from coppice._client import Client
from coppice._errors import ConnectionFailed, CoppiceError, ReplyFailed, RequestRefused
from coppice._experiments import Experiment
from coppice._grids import Cell, Column, Estimate, Row, Variant
from coppice._messages import Message
from coppice._parts import Citation, File, Part, Reasoning, Text, ToolCall, ToolResult
from coppice._results import Result, ToolExecution, Usage
from coppice._setups import Setup
from coppice._stream import Stream
from coppice._thread import Thread
from coppice._tools import Tool

__all__ = [
    "BranchText",
    "Cell",
    "Citation",
    "Client",
    "Column",
    "ConnectionFailed",
    "CoppiceError",
    "Estimate",
    "Experiment",
    "File",
    "Message",
    "Part",
    "Passage",
    "Reasoning",
    "ReplyFailed",
    "RequestRefused",
    "Result",
    "Row",
    "Setup",
    "Stream",
    "Text",
    "Thread",
    "Tool",
    "ToolCall",
    "ToolExecution",
    "ToolResult",
    "Usage",
    "Variant",
]
