import os
import sys
import threading
from contextlib import suppress

import click

from mnemo import state
from mnemo.cli.common import given_vault, subcommand
from mnemo.cli.output import complain, plain, print_json, say
from mnemo.config import load_config
from mnemo.errors import MnemoError, describe
from mnemo.hooks import events
from mnemo.hooks.call import Call
from mnemo.hooks.events import Event, event_named
from mnemo.hosts.registry import RUN_PLUGIN

_MAX_INPUT_BYTES = 32 * 1024 * 1024


class _NeverFails(click.Command):
    """To the host, exit code 2 means "block the user's prompt", so even bad usage must end in 0."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            _report(MnemoError(f"{error.format_message().rstrip('.')}; see `mnemo hook --help`"))
            ctx.exit(0)


@subcommand("hook", "echo '{}' | mnemo hook SessionStart", cls=_NeverFails)
@click.argument("name", metavar="EVENT")
@click.option("--agent", type=click.Choice(RUN_PLUGIN), default="claude", help="Whose input and answer.")
def command(name: str, agent: str, as_json: bool) -> int:
    """Answer an agent's hook; the plugin runs this.

    EVENT is SessionStart, UserPromptSubmit, PreToolUse, PreMcpToolCall, PostToolUse, PostToolUseFailure,
    InstructionsLoaded, SubagentStart, Stop or PreCompact, and the host's JSON comes on stdin. It always exits 0.
    """
    try:
        event = event_named(name)
    except MnemoError as error:
        _report(error)
        return 0
    # In a thread, so that no lock, slow disk or open stdin can keep the user waiting.
    worker = threading.Thread(target=_respond, args=(event, agent, given_vault(), as_json), daemon=True)
    worker.start()
    worker.join(event.seconds)
    if worker.is_alive():
        with suppress(OSError):
            complain(f"the {event.name} hook gave up after {event.seconds:g} s; if that recurs, run `mnemo index`")
        os._exit(0)
    return 0


def _respond(event: Event, agent: str, vault: str | None, as_json: bool) -> None:
    try:
        has_input = sys.stdin and not sys.stdin.isatty()
        fields = events.read_fields(sys.stdin.buffer.read(_MAX_INPUT_BYTES) if has_input else b"")
        call = Call(load_config(), fields, vault, agent)
        said = events.answer(event, call)
        if as_json or (said and not (event.takes_text and call.host.TAKES_TEXT)):
            print_json(events.as_json(event, call, said))
        elif isinstance(said, str) and said:
            say(plain(said))
    except Exception as error:
        _report(error)


def _report(error: Exception) -> None:
    from mnemo.masking.secrets import mask

    line = describe(error)
    if not isinstance(error, MnemoError | OSError):
        line = f"unexpected {line}; please report it with {state.log_exception()}"
    with suppress(OSError):
        complain(mask(line)[0])
