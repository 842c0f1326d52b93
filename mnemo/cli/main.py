"""The `mnemo` command: loads only the subcommand that runs, and turns every error into one line."""

import atexit
import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn, cast

import click

from mnemo import __version__, state
from mnemo.cli.output import complain, print_json
from mnemo.errors import MnemoError, describe

SECTIONS = {
    "Start here": ("save", "recall", "health"),
    "Read and link": ("list", "show", "connect", "recover", "lineage", "session"),
    "Correct and curate": (
        "contradict",
        "move",
        "validate",
        "weight",
        "review",
        "resolve",
        "consolidate",
        "patterns",
        "forget",
    ),
    "Changes": ("log", "undo", "retry"),
    "Upkeep": ("rules", "compact", "compile", "sync", "index", "watch"),
    "Set-up": ("init", "import", "doctor", "mcp", "hook"),
}
# Each is `command` in the module of its name, except these, which share another's module.
_MODULE_OF = {"search": "recall", "recover": "recall", "session": "save", "validate": "weight", "undo": "log"}
# And these, whose names Python has taken.
_RENAMED = {"list": "listing", "import": "importing"}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if module := _MODULE_OF.get(cmd_name):
            return cast(click.Command, getattr(import_module(f"mnemo.cli.{module}"), cmd_name))
        module = _RENAMED.get(cmd_name, cmd_name)
        return import_module(f"mnemo.cli.{module}").command if cmd_name in self.list_commands(ctx) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                formatter.write_dl([(n.ljust(width), c.get_short_help_str(90)) for n, c in commands.items() if c])


@click.group(
    "mnemo", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, message="mnemo %(version)s")
def group() -> None:
    """Keep what you and your coding agent learn, where it will be seen at the right moment."""


def main() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        # A vault's names are UTF-8 whatever the locale says, and Python settles their encoding as it starts.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Pipes get UTF-8 whatever the locale says; a console shows what it can.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace", newline="\n")
    codes: list[int] = []
    atexit.register(_leave, codes)  # now, so that it runs after the handlers of whatever the command imports
    codes.append(_run())
    sys.exit(codes[0])


def _leave(codes: list[int]) -> None:
    """End the process without freeing every module first, which takes a fortieth of a save."""
    if codes:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(codes[0])


def _run() -> int:
    try:
        code = group.main(prog_name="mnemo", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
        return code if isinstance(code, int) else 0
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "mnemo"
        return _fail(f"{error.format_message().rstrip('.')}; see `{command} --help`", 2)
    except click.ClickException as error:
        return _fail(error.format_message(), 2)
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted; what was finished is kept", 130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again at exit
        return 0
    except MnemoError as error:
        return _fail(str(error), error.exit_code)
    except OSError as error:
        return _fail(f"{describe(error)}; check that path, its permissions and the free space", 1)
    except Exception as error:
        return _fail(f"unexpected {describe(error)}; please report it with {state.log_exception()}", 1)


def _fail(message: str, code: int) -> int:
    from mnemo.masking.secrets import mask

    line = mask(" ".join(message.split()))[0]  # an error may quote the input that caused it
    complain(line)
    if "--json" in sys.argv:
        print_json({"status": "error", "error": line})
    return code
