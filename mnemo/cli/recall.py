"""`mnemo recall`, also called `search`, and `mnemo recover`."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from mnemo import state
from mnemo.cli.common import TextCommand, filter_options, json_lines, open_workspace, subcommand
from mnemo.cli.output import complain, print_json, say
from mnemo.cli.results import print_hits
from mnemo.config import Config
from mnemo.errors import MnemoError
from mnemo.search import model
from mnemo.search.answer import Answer
from mnemo.search.filters import Filters

_OPTIONS: tuple[Callable[[Any], Any], ...] = (
    click.argument("words", metavar="QUERY", nargs=-1),
    click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="How many results."),
    filter_options,
    click.option("--keyword", is_flag=True, help="Search by word only, which is quicker."),
    click.option("--batch", metavar="FILE|-", help='Answer each {"query": …} line of a file; prints JSON Lines.'),
)


def _search_options(function: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


@subcommand(
    "recall", 'mnemo recall "why is the audit log in Postgres?"', "mnemo recall ADR-007 --keyword", cls=TextCommand
)
@_search_options
def command(**options: Any) -> int:
    """Find memories by word and by meaning.

    Searches the vault, and this project's memory folder and rules. `search` is another name for it.
    """
    return _search(everything=False, **options)


search = command


@subcommand("recover", 'mnemo recover "staging reset"')
@_search_options
def recover(**options: Any) -> int:
    """Search everything, superseded and faded memories too."""
    return _search(everything=True, **options)


def _search(
    words: tuple[str, ...],
    limit: int,
    keyword: bool,
    batch: str | None,
    as_json: bool,
    everything: bool,
    **filters: Any,
) -> int:
    if bool(batch) == bool(words):
        raise click.UsageError("give either a query or --batch")
    workspace = open_workspace()
    searcher = workspace.searcher()
    answers: list[Answer] = []

    def answer(query: Any, wanted: Any) -> Answer:
        if isinstance(wanted, bool) or not isinstance(wanted, int) or wanted < 1:
            raise MnemoError("`limit` must be a whole number, 1 or more")
        found = searcher.recall(query, Filters(**filters), limit=wanted, keyword_only=keyword, everything=everything)
        if found.warnings and not any(earlier.warnings for earlier in answers):
            for warning in found.warnings:
                complain(warning)
        answers.append(found._replace(hits=found.hits[:1]))
        return found

    code = 0
    if batch:
        for line in json_lines(batch):
            try:
                if isinstance(line, MnemoError):
                    raise line
                print_json(answer(line.get("query"), line.get("limit", limit)).to_json())
            except MnemoError as error:
                print_json({"status": "error", "error": str(error), "results": []})
                code = error.exit_code
    elif as_json:
        print_json(answer(" ".join(words), limit).to_json())
    elif (found := answer(" ".join(words), limit)).hits:
        if found.is_weak:
            say("Nothing really answers this. The nearest:")
        print_hits(searcher.index.root, found.hits)
    else:
        say("Nothing matches. Try other words, or fewer filters.")
    if not keyword:
        _mention_meaning_once(workspace.config)
    searcher.count_use(answers)
    return code


def _mention_meaning_once(config: Config) -> None:
    said = state.home() / "index" / "told-about-semantic"
    if not model.is_ready(config) and (model.is_fetched(config) or not said.exists()):
        complain(f"searched by word only; {model.how_to_get(config)}")
        with suppress(OSError):
            state.write_private(said, b"")
