"""The agent at the other end: which one it is, and in which folder its conversation is now."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from pydantic import ValidationError

from mnemo.errors import MnemoError
from mnemo.hosts.plugins import Fields, as_text, folder_at
from mnemo.hosts.registry import host, plugin
from mnemo.projects import current_directory

_ROOTS = "roots"
_ROOTS_SECONDS = 2


class Client:
    def __init__(self, agent: str) -> None:
        self.agent, self._host = agent, plugin(agent)
        self.capabilities: dict[str, dict[str, Any]] = {name: {} for name in filter(None, [self._host.CAPABILITY])}
        self.start = Path.home() if self.capabilities else self._named_folder({}) or current_directory()
        self._prompted_in: Path | None = None
        if self.capabilities:  # the server was started in the plugin's folder, which an update removes
            with suppress(OSError):
                os.chdir(self.start)

    async def folder(
        self, context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> Path | types.InputRequiredResult:
        """Found for each call, since a conversation may move to a worktree. The client may first have to be asked."""
        if self.capabilities:
            if folder := self._named_folder(context.meta or {}) or self._prompted_in:
                return folder
            raise MnemoError(f"{host(self.agent).TITLE} did not name the project; update it, or approve the hooks")
        session, answer = context.session, (request.input_responses or {}).get(_ROOTS)
        known, offered = session.client_params, session.client_capabilities
        if not (known and known.client_info.name == self._host.ROOTS_FROM and offered and offered.roots is not None):
            return self._named_folder(context.meta or {}) or self.start
        if session.can_send_request:
            with suppress(MCPError, ValidationError, TimeoutError):
                asking = session.send_request(types.ListRootsRequest(), types.ListRootsResult)
                answer = await asyncio.wait_for(asking, _ROOTS_SECONDS)
        elif request.request_state is None:  # in the newer protocol, it repeats the call with its answer
            return types.InputRequiredResult(input_requests={_ROOTS: types.ListRootsRequest()}, request_state=_ROOTS)
        roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
        return (folder_at(str(roots[0].uri)) if roots else None) or self.start

    def note_hook(self, fields: Fields) -> None:
        """A prompt's folder is the conversation's, which a command's need not be."""
        if fields.get("hook_event_name") == "UserPromptSubmit" and os.path.isdir(folder := as_text(fields.get("cwd"))):
            self._prompted_in = Path(folder)

    def _named_folder(self, meta: Fields) -> Path | None:
        folder = self._host.read_fields({}, meta)["project_dir"]
        return Path(folder) if folder and os.path.isdir(folder) else None
