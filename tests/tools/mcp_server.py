"""A real MCP server. It speaks stdio, or with `--port` streamable HTTP, printing its port when it listens."""

import argparse
import asyncio
import os
import socket
import sys

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from starlette.responses import Response

server = MCPServer("example", log_level="CRITICAL")


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@server.tool()
def fail() -> str:
    """Always fails."""
    raise ToolError("This tool always fails.")


@server.tool()
async def wait(seconds: float) -> str:
    """Answers after a while."""
    await asyncio.sleep(seconds)
    return f"Waited in process {os.getpid()}"


_lines = []


@server.tool()
async def jot(line: str, after: float = 0) -> str:
    """Adds a line to the pad."""
    await asyncio.sleep(after)
    _lines.append(line)
    return "Jotted"


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
async def read_pad(containing: str, after: float = 0) -> str:
    """Gives the pad's lines that have some text."""
    await asyncio.sleep(after)
    return " ".join(line for line in _lines if containing in line)


@server.tool()
def die() -> str:
    """Ends the server without answering."""
    os._exit(1)


def session(ctx: Context) -> str:
    """Names the caller's HTTP session."""
    return ctx.request_context.request.headers["mcp-session-id"]


async def grow(name: str, is_legacy: bool, ctx: Context) -> str:
    """Adds a tool, and announces it."""
    server.add_tool(add, name=name)
    await (ctx.session.send_tool_list_changed() if is_legacy else ctx.notify_tools_changed())
    return "Grown"


def serve_http(port, token, is_sse):
    app = server.sse_app() if is_sse else server.streamable_http_app()

    async def guarded(scope, receive, send):
        sent = dict(scope.get("headers", ())).get(b"authorization")
        refused = token and scope["type"] == "http" and sent != f"Bearer {token}".encode()
        await (Response(status_code=401) if refused else app)(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", port))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).run([listener])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int)
    parser.add_argument("--token")
    parser.add_argument("--noisy", action="store_true")
    parser.add_argument("--sessions", action="store_true")
    parser.add_argument("--sse", action="store_true")
    parser.add_argument("--growing", action="store_true")
    options = parser.parse_args()
    if options.growing:
        server.tool()(grow)
    if options.sessions:
        server.tool()(session)
    if options.noisy:
        print("Starting up\n" * 3, end="", flush=True)
        print("chatter\n" * 50_000, file=sys.stderr, flush=True)
    if options.port is None:
        server.run()
    else:
        serve_http(options.port, options.token, options.sse)
