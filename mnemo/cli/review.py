import click

from mnemo.cli.common import dry_run_option, open_workspace, subcommand
from mnemo.cli.output import complain, count, plain, print_json, say, styled
from mnemo.cli.receipt import print_receipt
from mnemo.cli.results import note_link
from mnemo.curate import drafts
from mnemo.curate.review import Due, due, stamp
from mnemo.draft import Draft
from mnemo.errors import MnemoError
from mnemo.masking.secrets import mask
from mnemo.search.refs import find_note
from mnemo.workspace import Ask, Question, Workspace


@subcommand("review", "mnemo review", 'mnemo review "MOC — shop"')
@click.argument("ref", required=False)
@click.option("--dismiss", is_flag=True, help="Drop the captured draft whose id is REF.")
@click.option("--list", "only_list", is_flag=True, help="List what is due, without asking.")
@dry_run_option
def command(ref: str | None, dismiss: bool, only_list: bool, dry_run: bool, as_json: bool) -> int:
    """Go through stale and drifted notes, and captured drafts.

    With REF, stamp that note as still true, or save that draft as a note. Without a terminal, list what is due.
    """
    if dismiss and ref is None:
        raise click.UsageError("--dismiss needs the id of a draft")
    if only_list and ref is not None:
        raise click.UsageError("give REF or --list, not both")
    workspace = open_workspace(prompts=not (as_json or only_list or dry_run))
    if ref is not None:
        return _review_one(workspace, ref, dismiss, dry_run, as_json)
    notes, waiting = due(workspace), drafts.pending(workspace)
    if as_json:
        listed = [{"id": draft.id, "text": mask(draft.text)[0]} for draft in waiting]
        print_json({"notes": [each.to_json() for each in notes], "drafts": listed})
    elif not notes and not waiting:
        say("Nothing is due for review.")
    elif workspace.ask:
        _walk(workspace, workspace.ask, notes, waiting)
    else:
        _list(workspace, notes, waiting)
    return 0


def _review_one(workspace: Workspace, ref: str, dismiss: bool, dry_run: bool, as_json: bool) -> int:
    draft = drafts.find(workspace, ref)
    if draft and not (dismiss or dry_run):
        return print_receipt(drafts.promote(workspace, draft), as_json)
    if draft:
        if not dry_run:
            drafts.dismiss(workspace, draft)
        answer = {"status": "dismissed" if dismiss else "saved", "id": draft.id}
        verb = f"Would {'dismiss' if dismiss else 'save'}" if dry_run else "Dismissed"
        line = f"{verb} the draft: {mask(draft.text)[0]}"
    elif dismiss:
        raise MnemoError(f"no draft of this project has the id “{ref[:40]}”; `mnemo review --list` shows them")
    else:
        done = stamp(workspace, find_note(workspace.searcher(), ref), dry_run=dry_run)
        answer = done.to_json()
        at = f", at commit {done.commit[:7]}" if done.commit else ""
        line = f"{'Would stamp' if dry_run else 'Stamped'} {done.path} as reviewed on {done.reviewed}{at}."
    if as_json:
        print_json({**answer, "dry_run": dry_run})
    else:
        say(plain(line))
    return 0


def _list(workspace: Workspace, notes: list[Due], waiting: list[Draft]) -> None:
    for each in notes:
        _print_due(workspace, each)
    for draft in waiting:
        say(styled(f"Draft {draft.id[-8:]}:", bold=True), plain(mask(draft.text)[0]))
    if notes:
        say(f"{count(len(notes), 'note')} due; `mnemo review REF` stamps one as still true.")
    if waiting:
        say(f"{count(len(waiting), 'draft')} waiting; `mnemo review ID` saves one, and --dismiss drops it.")


def _print_due(workspace: Workspace, each: Due, prefix: str = "") -> None:
    say(prefix, note_link(workspace.index().root, mask(each.entry.path)[0], bold=True))
    for reason in each.reasons:
        say(" ", styled(reason, fg="yellow"))


def _walk(workspace: Workspace, ask: Ask, notes: list[Due], waiting: list[Draft]) -> None:
    items: list[Due | Draft] = [*notes, *waiting]
    settled = 0
    for number, item in enumerate(items, 1):
        place = f"\n[{number}/{len(items)}]"
        try:
            if isinstance(item, Due):
                answer = _ask_about_note(workspace, ask, item, place)
            else:
                answer = _ask_about_draft(workspace, ask, item, place)
        except MnemoError as error:  # one note that cannot be stamped does not end the review
            complain(mask(str(error))[0])
            continue
        if answer == "quit":
            break
        settled += answer != "skip"
    say(f"\n{settled:,} settled, {len(items) - settled:,} left.")


def _ask_about_note(workspace: Workspace, ask: Ask, item: Due, place: str) -> str:
    index, path = workspace.index(), item.entry.path
    _print_due(workspace, item, place)
    while True:
        index.update([path])
        entry = index.entry(path)
        if entry is None:
            raise MnemoError(f"{path} is gone, so it is passed over")
        shown = (("It says", mask(index.text(entry))[0] or entry.title),)
        answer = ask(Question("Still true?", ("skip", "yes", "edit", "quit"), shown))
        if answer != "edit":
            break
        try:
            click.edit(filename=str(index.root / path))
        except click.ClickException:
            complain("the editor did not run; set EDITOR to one that does")
    if answer == "yes":
        stamp(workspace, entry)
    return answer


def _ask_about_draft(workspace: Workspace, ask: Ask, draft: Draft, place: str) -> str:
    say(place, styled("A captured decision", bold=True))
    answer = ask(Question("Keep it?", ("skip", "yes", "dismiss", "quit"), (("It says", mask(draft.text)[0]),)))
    if answer == "yes":
        print_receipt(drafts.promote(workspace, draft), as_json=False)
    elif answer == "dismiss":
        drafts.dismiss(workspace, draft)
    return answer
