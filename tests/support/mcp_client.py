"""The official MCP client, made synchronous. It checks every result against its tool's output schema."""

import json
import os
import tempfile
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.world import MNEMO


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def raw(self, tool, /, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def __call__(self, tool, /, **arguments):
        result = self.raw(tool, **arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, /, **arguments):
        result = self.raw(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


@contextmanager
def connected(*command, cwd=None, env=None, **client_options):
    program, *arguments = map(str, command or (MNEMO, "mcp"))
    server = StdioServerParameters(command=program, args=arguments, cwd=cwd, env={**os.environ, **(env or {})})
    with tempfile.TemporaryFile("w+") as stderr, start_blocking_portal() as portal:
        client = Client(stdio_client(server, stderr), read_timeout_seconds=300, **client_options)
        with portal.wrap_async_context_manager(client):
            yield Agent(portal, client)
        stderr.seek(0)
        assert "Traceback" not in (said := stderr.read()), said
