"""Every host, with what it can do besides. Each is loaded only when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from mnemo.hosts.base import Host, NeedsCopy, Runtime, TakesServer

# Copies are made in this order: a section of AGENTS.md depends on which other hosts have one.
REGISTERED = {
    "claude": ("runtime",),
    "copilot": (),
    "cursor": ("copy", "server"),
    "codex": ("runtime", "copy"),
    "gemini": ("copy", "server"),
    "opencode": ("server",),
}
RUNTIMES, NEED_COPY, TAKE_SERVER = (
    tuple(name for name, roles in REGISTERED.items() if role in roles) for role in ("runtime", "copy", "server")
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
