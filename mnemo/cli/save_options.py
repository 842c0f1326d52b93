"""The table of save options as click options, for the commands that save."""

from collections.abc import Sequence
from typing import Any

import click

from mnemo.cascade.options import OPTIONS, TYPES


def save_option(name: str, help: str = "") -> click.Option:
    """One option's flag. `help` replaces the words that `mnemo save` has for it."""
    option, is_list = OPTIONS[name], TYPES[name] == Sequence[str]
    flag = option.flag or f"--{name.rstrip('_').replace('_', '-')}"
    settings: dict[str, Any] = {"help": (help or option.help) + " Repeatable." * is_list, "metavar": option.metavar}
    if TYPES[name] is bool:
        settings |= {"is_flag": True, "default": None if "/" in flag else False}
    elif (
        not callable(option.check) and name != "memory_type"
    ):  # a wrong type is refused in the same words as in a batch
        settings["type"] = click.Choice(list(option.check), case_sensitive=False)
    return click.Option([flag, name], multiple=is_list, **settings)
