"""Every host, with what it can do besides. Each is loaded only when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from mnemo.hosts.base import Host, NeedsCopy, Runtime, TakesServer
    from mnemo.hosts.plugins import Plugin

# Copies are made in this order: a section of AGENTS.md depends on which other hosts have one.
REGISTERED = {
    "claude": ("runtime", "plugin"),
    "copilot": ("plugin",),
    "cursor": ("copy", "server"),
    "codex": ("runtime", "copy", "plugin"),
    "gemini": ("copy", "server"),
    "opencode": ("server",),
}
RUNTIMES, NEED_COPY, TAKE_SERVER, RUN_PLUGIN = (
    tuple(name for name, roles in REGISTERED.items() if role in roles)
    for role in ("runtime", "copy", "server", "plugin")
)


def host(name: str) -> "Host":
    return cast("Host", import_module(f"mnemo.hosts.{name}"))


def all_hosts() -> list["Host"]:
    return [host(name) for name in REGISTERED]


def runtime(name: str) -> "Runtime":
    return cast("Runtime", host(name))


def runtimes() -> list["Runtime"]:
    return [runtime(name) for name in RUNTIMES]


def copy_host(name: str) -> "NeedsCopy":
    return cast("NeedsCopy", host(name))


def server_host(name: str) -> "TakesServer":
    return cast("TakesServer", host(name))


def plugin(name: str) -> "Plugin":
    return cast("Plugin", import_module(f"mnemo.hosts.{name}.plugin"))
