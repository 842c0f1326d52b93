"""What the commands share: options, prompts, progress and input files."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from itertools import pairwise
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from mnemo.cli.output import plain
from mnemo.errors import MnemoError, describe
from mnemo.textfile import decode_any, is_wide, size_label

if TYPE_CHECKING:
    from pathlib import Path

    from rich.progress import Progress

    from mnemo.search.index import Index
    from mnemo.workspace import Question, Workspace

_MAX_LINE_BYTES = 1024 * 1024
_MAX_UNBROKEN_BYTES = 32 * _MAX_LINE_BYTES  # more may be a stream that never ends


def _keep_vault(context: click.Context, _: click.Parameter, vault: str | None) -> None:
    if vault:
        context.meta["vault"] = vault


def _inherit_json(context: click.Context, _: click.Parameter, as_json: bool) -> bool:
    return as_json or bool(context.parent and context.parent.params.get("as_json"))


# Where a group has these two, they hold for its subcommands.
vault_option = click.option(
    "--vault",
    metavar="PATH|NAME",
    expose_value=False,
    callback=_keep_vault,
    help="Use this vault, not the configured one.",
)
json_option = click.option("--json", "as_json", is_flag=True, callback=_inherit_json, help="Print JSON only.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would happen, and change nothing.")
_FILTERS = (
    click.option("--kind", "kinds", multiple=True, help="Only this kind or note type. Repeatable."),
    click.option("--tag", "tags", multiple=True, help="Only notes with this tag. Repeatable."),
    click.option("--project", metavar="NAME", help="Only this project's memories."),
    click.option("--since", metavar="DATE|AGE", help="Only from this day on, or of this age, such as 30d."),
    click.option("--min-weight", type=click.FloatRange(0, 1), metavar="0..1", help="Only memories this strong."),
)


def filter_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The fields of `search.filters.Filters`."""
    for option in reversed(_FILTERS):
        function = option(function)
    return function


class TextCommand(click.Command):
    """A command whose text may start with a dash, as a list does. An option's name never holds a space."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names = {name for parameter in self.params for name in parameter.opts}
        takes_value = {name for each in self.params if not getattr(each, "is_flag", True) for name in each.opts}

        def is_text(previous: str, word: str) -> bool:
            has_space = len(word.split()) > 1
            return word[:1] == "-" and has_space and word.partition("=")[0] not in names and previous not in takes_value

        # No argument can hold a NUL, so one in front hides the dash from click.
        hidden = [f"\0{word}" if is_text(previous, word) else word for previous, word in pairwise(["", *args])]
        rest = super().parse_args(ctx, hidden)
        if "words" in ctx.params:
            ctx.params["words"] = tuple(word.removeprefix("\0") for word in ctx.params["words"])
        if "ref" in ctx.params:
            ctx.params["ref"] = ctx.params["ref"].removeprefix("\0")
        return rest


def example(*lines: str) -> str:
    """Format examples as the `epilog` of a command's help."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def subcommand(
    name: str, *examples: str, group: click.Group | None = None, **settings: Any
) -> Callable[[Callable[..., int | None]], click.Command]:
    """Declare a command, with its examples and the options that all have: `--vault` and `--json`."""
    declare = (group.command if group else click.command)(name, epilog=example(*examples), **settings)
    return lambda function: json_option(vault_option(declare(function)))


def given_vault() -> str | None:
    return click.get_current_context().meta.get("vault")


def at_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def open_workspace(vault: str | None = None, *, prompts: bool = True, scan_early: bool = False) -> "Workspace":
    """Open the vault that `--vault` names, by default, until the command ends.

    `scan_early` is for a command that has all its input and much yet to import.
    """
    from mnemo.workspace import Workspace

    context, bar = click.get_current_context(), _ProgressBar()
    indexes: dict[Path, Index] = {}
    asking = ask if prompts and at_terminal() else None
    workspace = Workspace(vault or given_vault(), ask=asking, progress=bar.show, indexes=indexes)
    context.call_on_close(bar.close)
    context.call_on_close(workspace.close)
    if scan_early:
        from mnemo.search.early_index import EarlyIndex, is_worth_it
        from mnemo.vault.location import vault_root

        with suppress(MnemoError, OSError):  # the index's first use will say what is wrong
            if is_worth_it(root := vault_root(workspace.vault)):
                indexes[root] = EarlyIndex(root, workspace.config, bar.show)
    return workspace


def ask(question: "Question") -> str:
    for label, text in question.shown:
        opening = f"{label}. " if label.isdigit() else f"{plain(label)}:\n  "
        click.echo(opening + plain(text[:600]).replace("\n", "\n  "), err=True)
    initials = {choice[0]: choice for choice in reversed(question.choices)}
    offered = [*question.choices, "a glob"] if question.takes_globs else question.choices

    def understood(answer: str) -> str:
        if question.takes_globs and any(mark in answer for mark in "/*"):
            return answer.strip()
        choice = initials.get(answer.strip().lower(), answer.strip().lower())
        if choice not in question.choices:
            raise click.BadParameter(f"answer {' or '.join(offered)}")
        return choice

    prompt = f"{plain(question.prompt)} ({'/'.join(offered)})"
    return str(click.prompt(prompt, default=question.choices[0], value_proc=understood, err=True))


def text_argument(words: tuple[str, ...]) -> str:
    if words == ("-",) or (not words and sys.stdin and not sys.stdin.isatty()):
        from mnemo.memory import MAX_TEXT_BYTES

        # Enough to tell, in any encoding, that a text is over the limit.
        return decode_any(sys.stdin.buffer.read(4 * MAX_TEXT_BYTES + 8)).text
    return " ".join(words)


def json_lines(name: str) -> Iterator[dict[str, Any] | MnemoError]:
    """The objects of a JSON Lines file or `-`, with an error in place of each bad line. Blank lines are passed over."""
    try:
        opened = nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb")  # noqa: SIM115
    except OSError as error:
        raise MnemoError(f"cannot read the batch ({describe(error)}); give a JSON Lines file, or -") from None
    with opened as file:
        for number, line in enumerate(_lines(file), 1):
            if line is None:
                yield MnemoError(f"line {number} is over the limit of {size_label(_MAX_LINE_BYTES)}; shorten it")
            elif line.strip():
                yield _json_object(line.lstrip("\ufeff"), number)


def _lines(file: BinaryIO) -> Iterator[str | None]:
    """Read one at a time, so that a program can wait for each answer. None stands for an overlong line."""
    line = file.readline(_MAX_LINE_BYTES)
    if b"\0" in line[:4] and is_wide(line):
        data = line + file.read(_MAX_UNBROKEN_BYTES)
        if len(data) > _MAX_UNBROKEN_BYTES:
            limit = size_label(_MAX_UNBROKEN_BYTES)
            raise MnemoError(f"the batch is over the limit of {limit} for UTF-16 and UTF-32; save it as UTF-8")
        yield from decode_any(data).text.split("\n")
        return
    while line:
        if len(line) == _MAX_LINE_BYTES and not line.endswith(b"\n"):
            yield None
            _skip_line(file)
        else:
            yield from decode_any(line).text.removesuffix("\n").split("\n")
        line = file.readline(_MAX_LINE_BYTES)


def _skip_line(file: BinaryIO) -> None:
    for _ in range(_MAX_UNBROKEN_BYTES // _MAX_LINE_BYTES):
        if file.readline(_MAX_LINE_BYTES)[-1:] in (b"", b"\n"):
            return
    limit = size_label(_MAX_UNBROKEN_BYTES)
    raise MnemoError(f"the batch has no line end within the limit of {limit}; give one JSON object a line")


def _json_object(line: str, number: int) -> dict[str, Any] | MnemoError:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep")
        return MnemoError(f"line {number} is not valid JSON ({cause}); give one object a line")
    if not isinstance(value, dict):
        return MnemoError(f"line {number} is not a JSON object; give one object, {{…}}, a line")
    return {key.lower(): item for key, item in value.items()}


class _ProgressBar:
    """A bar at a terminal; elsewhere, one line as long work starts."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._label: str | None = None

    def show(self, label: str, done: int, total: int) -> None:
        if label != self._label:
            self.close()
            self._label = label
            if not sys.stderr.isatty():
                click.echo(f"{label} ({total:,})…", err=True)
            else:
                from rich.console import Console
                from rich.progress import Progress

                self._bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
                self._bar.add_task(label, total=total)
                self._bar.start()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total, refresh=True)
        if done >= total:
            self.close()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = self._label = None
