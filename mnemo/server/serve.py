"""The MCP server over stdio.

It uses the SDK's low-level server: the high-level one drops arguments that it does not know, and reads a text that
looks like JSON as JSON.
"""

import asyncio
import inspect
import os
import signal
from typing import Any, NoReturn

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from mnemo import __version__, state
from mnemo.errors import MnemoError, describe
from mnemo.server import curating, hook_calls, reading, reviewing, saving
from mnemo.server.bounds import as_text, safe_text
from mnemo.server.client import Client
from mnemo.server.hook_calls import HookCalls
from mnemo.server.instructions import INSTRUCTIONS
from mnemo.server.tool import ArgumentSchema, ResultSchema, Tool
from mnemo.server.warm_state import WarmState

TOOLS = {tool.name: tool for tool in (*saving.TOOLS, *reading.TOOLS, *curating.TOOLS, *reviewing.TOOLS)}

_MAX_ERROR_CHARS = 1000
_HANDSHAKE_SECONDS = 0.3  # warming up any sooner slows the answers that the host is waiting for


def serve(vault: str | None, agent: str) -> NoReturn:
    """Until the client closes stdin or sends a signal."""
    client = Client(agent)
    hooks = HookCalls(vault, client)
    warm = WarmState(vault, client, on_warm=hooks.warm_up)

    def leave(*_: object) -> NoReturn:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)  # hosts send one after the other
        warm.close()
        # Python would wait for the thread that reads stdin, and for any model that is still loading.
        os._exit(0)

    async def run() -> None:
        server = _server(client, warm, hooks)
        # From here on the SDK keeps the wire to itself: a print or a child process gets stderr and the null device.
        async with stdio_server() as (incoming, outgoing):
            asyncio.get_running_loop().call_later(_HANDSHAKE_SECONDS, warm.warm_up)
            await server.run(incoming, outgoing, server.create_initialization_options())
            leave()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    try:
        asyncio.run(run())
    except* BrokenPipeError:
        pass
    leave()


def _server(client: Client, warm: WarmState, hooks: HookCalls) -> Server[Any]:
    async def list_tools(_context: object, _parameters: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in TOOLS.values()])

    async def call_tool(
        context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        given, meta = request.arguments or {}, context.meta or {}
        if request.name == hook_calls.TOOL:
            answer = await hooks.answer(given, meta)
            warm.look_for_model()
            return types.CallToolResult(content=[types.TextContent(text=answer)])
        if request.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"there is no such tool; use one of: {', '.join(TOOLS)}")
        try:
            folder = await client.folder(context, request)
            if isinstance(folder, types.InputRequiredResult):
                return folder
            result = await asyncio.wrap_future(warm.submit(TOOLS[request.name], given, folder))
        except MnemoError as error:
            return _failure(str(error))
        except OSError as error:
            return _failure(f"{describe(error)}; check that path, its permissions and the free space")
        except Exception as error:
            # Its message might quote a private note, so it stays in the log.
            return _failure(f"unexpected {type(error).__name__}; ask the user to report {state.log_exception()}")
        return types.CallToolResult(content=[types.TextContent(text=as_text(result))], structured_content=result)

    class Declaring(Server[Any]):
        """The SDK takes experimental capabilities only for the older handshake."""

        def get_capabilities(self, *args: Any, **options: Any) -> types.ServerCapabilities:
            own = {"experimental": client.capabilities} if client.capabilities else {}
            return super().get_capabilities(*args, **options).model_copy(update=own)

    return Declaring(
        "mnemo", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=" ".join((inspect.getdoc(tool.run) or "").split()),
        input_schema=tool.arguments.model_json_schema(schema_generator=ArgumentSchema),
        output_schema=tool.result.model_json_schema(schema_generator=ResultSchema),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads", destructive_hint=tool.effect == "changes", open_world_hint=False
        ),
    )


def _failure(message: str) -> types.CallToolResult:
    line = safe_text(" ".join(message.split()))[:_MAX_ERROR_CHARS]
    return types.CallToolResult(content=[types.TextContent(text=line)], is_error=True)
