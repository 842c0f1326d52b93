"""`mnemo rules split`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mnemo.cli.common import ask, at_terminal, dry_run_option, subcommand
from mnemo.cli.output import complain, count, plain, plain_line, print_json, say, styled
from mnemo.errors import MnemoError

if TYPE_CHECKING:
    from mnemo.curate.split import Move, Proposal, Splitter
    from mnemo.curate.split.proposal import Choice


@subcommand(
    "split",
    "mnemo rules split CLAUDE.md",
    "mnemo rules split CLAUDE.md --keep Testing --dry-run",
    "mnemo rules split CLAUDE.md --move 'Database=db/**,*.sql' --yes",
)
@click.argument("file")
@click.option(
    "--move",
    "moved",
    metavar="SECTION[=GLOBS]",
    multiple=True,
    help="Move only the sections that you name, by heading, line or lines (40-46), with the suggested globs or these.",
)
@click.option("--keep", "kept", metavar="SECTION", multiple=True, help="Leave this section where it is.")
@click.option("--paths", metavar="GLOB", multiple=True, help="Scope a whole rule file in place, to these globs.")
@click.option("--yes", "-y", is_flag=True, help="Apply without asking.")
@dry_run_option
def split_command(
    file: str,
    moved: tuple[str, ...],
    kept: tuple[str, ...],
    paths: tuple[str, ...],
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Move sections of an always-loaded file into scoped rules.

    It proposes the sections that concern only part of the tree, and moves them word for word once you agree.
    Without a terminal or --yes it only proposes.
    """
    from mnemo.changes.executor import Change
    from mnemo.changes.plan import unified_diff
    from mnemo.curate.split import Splitter
    from mnemo.masking.secrets import mask, masked
    from mnemo.projects import find_project

    project = find_project()
    splitter = Splitter(project, Path(file))
    choice = _chosen(splitter, moved, kept, paths)
    proposal = splitter.proposal(choice)
    asks = at_terminal() and not (yes or dry_run or as_json or proposal.obstacle)
    if asks and choice:
        proposal = splitter.proposal(_reviewed(splitter, choice, proposal))
    applies = bool(proposal.moves) and (yes or asks) and not dry_run
    change = Change("rules split", proposal.file, project.identity, dry_run=not applies)
    warnings: list[str] = []
    if applies or (dry_run and proposal.moves and not proposal.obstacle):
        with change.about(takes_from=str(splitter.source.path)):
            warnings = change.apply(partial(splitter.plan, proposal=proposal))
    if as_json:
        outcome = {"applied": applies, "change": change.id if applies else None, "dry_run": dry_run}
        print_json(masked({**_described(proposal), "notes": proposal.notes + warnings, **outcome})[0])
        return
    if dry_run and change.steps:
        say(plain(mask(unified_diff(change.steps))[0]))
    for move in proposal.moves:
        say(styled(mask(move.heading)[0], bold=True), styled(f"(lines {move.line}-{move.last_line})", dim=True))
        say(plain(mask(f"  {_details(move, proposal)}".replace("\n", "\n  "))[0]))
    for note in filter(None, (*proposal.notes, *warnings, proposal.obstacle)):
        complain(plain_line(mask(note)[0]))
    say(plain_line(_summary(proposal, applied=applies, was_asked=asks and bool(choice))))


def _chosen(splitter: "Splitter", moved: tuple[str, ...], kept: tuple[str, ...], paths: tuple[str, ...]) -> "Choice":
    if paths and (moved or kept):
        raise MnemoError("--paths scopes the whole file, and --move and --keep choose sections; give one or the other")
    if paths:
        return {splitter.outline.root: splitter.scope(splitter.outline.root, paths)}
    given: dict[str, list[str]] = {}
    for value in moved:
        name, _, globs = value.partition("=")
        given.setdefault(name, []).extend(filter(None, [globs]))
    choice = {(section := splitter.section(name)): splitter.scope(section, globs) for name, globs in given.items()}
    choice = choice or dict(splitter.suggested)
    for section in map(splitter.section, kept):
        choice = splitter.without(choice, section)
    return choice


def _reviewed(splitter: "Splitter", choice: "Choice", proposal: "Proposal") -> "Choice":
    """Ask about each move: take it, leave it, or give it other globs."""
    from mnemo.masking.secrets import mask
    from mnemo.workspace import Question

    accepted, answer = {}, ""
    for section, move in zip(sorted(choice, key=lambda each: each.start), proposal.moves, strict=True):
        shown = (
            (mask(f"{move.heading} (lines {move.line}-{move.last_line})")[0], mask(_details(move, proposal))[0]),
            *((str(number), ", ".join(paths)) for number, paths in enumerate(move.other_paths, 1)),
        )
        answers = ("yes", "no", "all", "quit", *(label for label, _ in shown[1:]))
        while section not in accepted:
            answer = answer if answer == "all" else ask(Question("Move it?", answers, shown, takes_globs=True))
            if answer == "quit":
                return {}
            if answer == "no":
                break
            given = move.other_paths[int(answer) - 1] if answer.isdigit() else [answer]
            try:
                accepted[section] = choice[section] if answer in answers[:4] else splitter.scope(section, given)
            except MnemoError as error:
                complain(str(error))
    return accepted


def _details(move: "Move", proposal: "Proposal") -> str:
    reach = f"{move.files:,} of {count(proposal.total_files, 'file')}"
    place = "scoped in place" if move.file == proposal.file else f"to {move.file}"
    return f"for {', '.join(move.paths)} ({reach}): {move.why}\n{place}, saving {count(move.tokens_saved, 'token')}"


def _summary(proposal: "Proposal", *, applied: bool, was_asked: bool) -> str:
    if not proposal.moves:
        hint = "To move a section all the same, use --move 'HEADING=GLOB'."
        return "Nothing was moved." if was_asked else f"Nothing in {proposal.file} is proposed to move. {hint}"
    before, after = proposal.before_bytes, proposal.after_bytes
    saving = f"about {count(proposal.tokens_saved, 'token')} ({1 - after / max(before, 1):.0%})"
    sizes = f"from {before:,} to {after:,} bytes, saving {saving if after < before else 'nothing'}"
    if applied:
        return f"What {proposal.file} adds to every session went {sizes}. `mnemo undo` takes it back."
    hint = "" if proposal.obstacle else " To do it, add --yes."
    return f"What {proposal.file} adds to every session would go {sizes}.{hint}"


def _described(proposal: "Proposal") -> dict[str, object]:
    return {
        "file": proposal.file,
        "before_bytes": proposal.before_bytes,
        "after_bytes": proposal.after_bytes,
        "tokens_saved": proposal.tokens_saved,
        "total_files": proposal.total_files,
        "moves": [{**move._asdict(), "tokens_saved": move.tokens_saved} for move in proposal.moves],
        "stays": [stay._asdict() for stay in proposal.stays],
        "obstacle": proposal.obstacle,
    }
