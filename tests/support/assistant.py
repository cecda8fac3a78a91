"""The MCP SDK's own client, for tests that are not asynchronous."""

import json
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.crawling import clean_environment


class Assistant:
    def __init__(self, portal, client):
        self._portal, self.client, self.replies = portal, client, []

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def call(self, tool, **arguments):
        result = self._portal.call(self.client.call_tool, tool, arguments)
        [content] = result.content
        assert not result.is_error, content.text
        assert json.loads(content.text) == result.structured_content and len(content.text.encode()) < 40_000
        self.replies.append((tool, result.structured_content))
        return result.structured_content

    def error(self, tool, **arguments):
        result = self._portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text

    def finish(self, tool, **arguments):
        reply = self.call(tool, **arguments)
        while reply["state"] in ("queued", "running"):
            reply = self.call("wait_for", handle=reply["handle"])
        return reply

    def parts(self, tool, name, **arguments):
        offset = 0
        while offset is not None:
            reply = self.call(tool, **arguments, offset=offset)
            yield reply[name]
            offset = reply["next_offset"]


@contextmanager
def connected(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Assistant(portal, client)


@contextmanager
def over_stdio(folder, proxy, *flags, environment=(), **options):
    """The real `pase mcp`, whose crawls reach nothing but the proxy. The client must understand all that it prints."""
    variables = dict.fromkeys(("http_proxy", "https_proxy"), f"http://{proxy.address}") | {"PASE_SOURCES": "none"}
    command = StdioServerParameters(
        command=sys.executable,
        args=["-m", "pase_crawler", "mcp", f"--dir={folder}", "-sDOWNLOAD_DELAY=0", *flags],
        env=clean_environment() | variables | dict(environment),
    )
    unasked, log = [], folder.with_suffix(".log")

    async def note(message):
        unasked.append(message)

    with (
        log.open("w") as errors,
        connected(stdio_client(command, errors), message_handler=note, **options) as assistant,
    ):
        yield assistant
    assert not unasked and "Traceback" not in log.read_text(), (unasked, log.read_text())
