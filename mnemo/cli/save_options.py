"""The table of save options as click options, for the commands that save."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from mnemo.cascade.options import OPTIONS, TYPES

F = TypeVar("F", bound=Callable[..., Any])


def save_option(name: str, help: str = "") -> Callable[[F], F]:
    """One option's flag. `help` replaces the words that `mnemo save` has for it."""
    option, is_list = OPTIONS[name], TYPES[name] == Sequence[str]
    flag = option.flag or f"--{name.rstrip('_').replace('_', '-')}"
    settings: dict[str, Any] = {"help": (help or option.help) + " Repeatable." * is_list, "metavar": option.metavar}
    if TYPES[name] is bool:
        settings |= {"is_flag": True, "default": None if "/" in flag else False}
    elif option.choices and name != "memory_type":  # a wrong type is refused in the same words as in a batch
        settings["type"] = click.Choice(option.choices, case_sensitive=False)
    return click.option(flag, name, multiple=is_list, **settings)


def all_save_options(command: F) -> F:
    for name, option in reversed(OPTIONS.items()):
        if option.help:
            command = save_option(name)(command)
    return command
