"""The plugin's hooks, answered beside the tools: on threads and an index of their own, so that no tool delays them."""

import asyncio
import json
import logging
import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from mnemo import state
from mnemo.config import Config, load_config
from mnemo.errors import MnemoError, describe
from mnemo.hooks import events
from mnemo.hooks.call import Call
from mnemo.hosts.plugins import Fields
from mnemo.hosts.registry import RUN_PLUGIN
from mnemo.projects import Project
from mnemo.search import model
from mnemo.search.time_limited import TimeLimitedIndex
from mnemo.server.client import Client
from mnemo.server.project_cache import ProjectCache
from mnemo.vault.location import locate_vault, vault_root

TOOL = "hook"  # the host may call a tool that the server does not list, and the model cannot

_MARGIN_SECONDS = 0.1
_WARM_UP = {"prompt": "Why was one tool chosen over another?", "error": "error: it failed"}
_log = logging.getLogger("mnemo")


class _Lane:
    """One thread, and what it keeps open."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "mnemo-hooks")
        self.projects = lru_cache(maxsize=16)(ProjectCache)
        self.index: TimeLimitedIndex | None = None


class _WarmCall(Call):
    def __init__(
        self, config: Config, fields: Fields, vault: str | None, agent: str, meta: Fields, lane: _Lane
    ) -> None:
        super().__init__(config, fields, vault, agent, meta)
        self._lane = lane

    def project_at(self, folder: Path | None) -> Project:
        return self._lane.projects(folder).current()

    @contextmanager
    def open_index(self) -> Iterator[TimeLimitedIndex]:
        lane, root = self._lane, vault_root(locate_vault(self.config, self.vault))
        if lane.index is None or lane.index.root != root:
            if lane.index:
                lane.index.close()
            lane.index = TimeLimitedIndex(root, self.config)
            lane.index.refresh()
        lane.index.config = self.config
        lane.index.refresh_unless_watched()
        yield lane.index


class HookCalls:
    """Guards have a lane of their own, so that a busy index does not let a forbidden call through."""

    def __init__(self, vault: str | None, client: Client) -> None:
        self._vault, self._client = vault, client
        self._notes, self._rules = _Lane(), _Lane()
        self._loaded_model: Path | None = None

    async def answer(self, fields: Fields, meta: Fields) -> str:
        """The hook's JSON. Whatever goes wrong, the agent's call goes on."""
        try:
            event = events.event_named(str(fields.get("hook_event_name")))
            self._client.note_hook(fields)
            lane = self._notes if event.reads_notes else self._rules
            deadline = time.monotonic() + event.seconds - _MARGIN_SECONDS
            work = asyncio.wrap_future(lane.thread.submit(self._answer, event, fields, meta, lane, deadline))
            return json.dumps(await asyncio.wait_for(work, event.seconds))
        except Exception as error:
            if not isinstance(error, MnemoError | OSError):
                state.log_exception()
            _log.warning("mnemo: a %.40s hook was passed over: %s", fields.get("hook_event_name"), describe(error))
            return "{}"

    def warm_up(self, loaded_model: Path | None = None) -> None:
        """Import and open what the first calls will need. With no conversation, nothing is recorded."""
        self._loaded_model = loaded_model or self._loaded_model
        for name in ("PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"):
            event = events.event_named(name)
            lane = self._notes if event.reads_notes else self._rules
            lane.thread.submit(self._answer, event, {**_WARM_UP, "tool_name": "Edit"}, {}, lane, math.inf)

    def _answer(
        self, event: events.Event, fields: Fields, meta: Fields, lane: _Lane, deadline: float
    ) -> dict[str, Any]:
        fields = {**fields, "cwd": fields.get("cwd") or str(self._client.start)}
        # A server that the user has registered under the plugin's name takes its place, and was not told the agent.
        agent = str(fields["agent"]) if fields.get("agent") in RUN_PLUGIN else self._client.agent
        call = _WarmCall(load_config(), fields, self._vault, agent, meta, lane)
        call.deadline = deadline
        call.has_warm_model = self._loaded_model == model.model_folder(call.config)
        return events.as_json(event, call, events.answer(event, call))
