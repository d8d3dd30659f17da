"""An MCP server, built with the official SDK, whose tools give more than words. It prints its port."""

import base64
import socket
import wave
from io import BytesIO

import PIL.Image
import uvicorn
from mcp import types
from mcp.server import MCPServer
from mcp.server.mcpserver import Audio, Image
from pydantic import BaseModel

server = MCPServer("studio", log_level="CRITICAL")


class Tree(BaseModel):
    name: str
    height: float


def picture(shade):
    out = BytesIO()
    PIL.Image.new("RGB", (640, 400), (shade, 140, 90)).save(out, "PNG")
    return Image(data=out.getvalue(), format="png")


@server.tool(structured_output=False)
def shoot(count: int = 1):
    return ["Taken.", *map(picture, range(count))]


@server.tool(structured_output=False)
def record():
    with wave.open(out := BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(160))
    return Audio(data=out.getvalue(), format="wav")


@server.tool(structured_output=False)
def fetch(repeats: int = 1):
    blob = base64.b64encode(b"Hazel is cut every seven years. " * repeats).decode()
    resource = types.BlobResourceContents(uri="file:///woods/my%20notes.txt?v=2", blob=blob)
    link = types.ResourceLink(name="Map", uri="file:///woods/map.pdf", description="Of the wood")
    return [types.EmbeddedResource(resource=resource), link]


@server.tool(structured_output=False)
def smudge():
    return types.ImageContent(data="A", mime_type="image/png")


@server.tool()
def tree() -> Tree:
    return Tree(name="oak", height=21.5)


@server.tool()
def names() -> list[str]:
    return ["oak", "ash"]


@server.tool()
def count() -> int:
    return 2


@server.tool()
def survey() -> types.CallToolResult:
    said = types.TextContent(text="Found one tree.")
    return types.CallToolResult(content=[said], structured_content={"trees": ["épicéa"]})


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="critical")).run([listener])
