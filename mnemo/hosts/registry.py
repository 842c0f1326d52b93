"""Every host, by the name that `--runtime` takes."""

from importlib import import_module
from typing import cast

from mnemo.hosts.base import Host

HOSTS = ("claude", "codex")


def host(name: str) -> Host:
    return cast(Host, import_module(f"mnemo.hosts.{name}"))


def all_hosts() -> list[Host]:
    return [host(name) for name in HOSTS]
