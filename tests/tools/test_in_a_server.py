"""What can only be seen in a new process."""

import subprocess
import sys
from pathlib import Path

UNDER_DAPHNE = """
from daphne.server import reactor, twisted_loop
import asyncio, os
from conversations.formats.files import examine
from conversations.tools.mcp.client import McpTool, list_tools, shut_down
from conversations.tools.mcp.servers import McpAddress
from tests.formats.samples import pdf
from tests.tools.servers import ANN, STDIO_COMMAND

async def main():
    address = McpAddress("example", command=STDIO_COMMAND[0], args=tuple(STDIO_COMMAND[1:]))
    tools = {spec.name: McpTool(address, spec) for spec in await list_tools(address)}
    print((await tools["die"].call({}, ANN)).is_error, (await tools["add"].call({"a": 1, "b": 2}, ANN)).text)
    print((await asyncio.to_thread(examine, pdf("Hello"))).kind)
    await shut_down()
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        print("reaped")

asyncio.set_event_loop(twisted_loop)
reactor.callWhenRunning(lambda: twisted_loop.create_task(main()).add_done_callback(
    lambda _: reactor.callFromThread(reactor.stop)
))
reactor.run(installSignalHandlers=True)
"""

IMPORTS = """
import sys
import conversations.formats.files, conversations.tools.builtin
import conversations.tools.mcp.client, conversations.tools.running
print(*sys.modules)
"""


def printed_by(code):
    root = Path(__file__).parents[2]
    return subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True, timeout=120).split()


def test_children_start_and_are_reaped_under_daphnes_reactor():
    assert printed_by(UNDER_DAPHNE) == ["True", "3", "pdf", "reaped"]


def test_start_up_loads_no_slow_package():
    assert not {"mcp", "bs4", "pypdf", "docx", "PIL", "django"} & set(printed_by(IMPORTS))
