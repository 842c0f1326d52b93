from typing import Any

import click

from mnemo.cascade.options import ON_CONFLICT, ON_DUPLICATE, RUNTIMES, check_options
from mnemo.cascade.save import Saver
from mnemo.cli.common import (
    TextCommand,
    dry_run_option,
    example,
    json_lines,
    json_option,
    open_workspace,
    text_argument,
    vault_option,
)
from mnemo.cli.output import print_json
from mnemo.cli.receipt import EXIT_CODES, print_receipt
from mnemo.errors import MnemoError
from mnemo.masking.secrets import mask
from mnemo.memory import KINDS, Receipt


@click.command(
    "save",
    cls=TextCommand,
    epilog=example(
        'mnemo save "We chose Postgres over DynamoDB for the audit log because we query its JSON."',
        "mnemo save --kind rule --paths 'src/billing/**' \"Amounts are integer cents, never floats.\"",
    ),
)
@click.argument("words", metavar="[TEXT | -]", nargs=-1)
@click.option(
    "--kind",
    type=click.Choice(list(KINDS), case_sensitive=False),
    metavar="KIND",
    help=f"Skip the router: {', '.join(KINDS)}.",
)
@click.option("--title", help="The claim in a few words.")
@click.option("--tag", "tags", multiple=True, help="Use these tags, not ones from the text. Repeatable.")
@click.option("--source", help="Where it came from.")
@click.option("--date", metavar="DATE", help="When it was learned; today by default.")
@click.option("--moc", metavar="NAME", help="The map of content that lists it.")
@click.option("--link", "links", metavar="NOTE", multiple=True, help="A note to link to. Repeatable.")
@click.option("--cites", metavar="NOTE", multiple=True, help="A note that it rests on. Repeatable.")
@click.option("--links-block", help="Markdown for the links section, used as given.")
@click.option("--ttl", metavar="DAYS", help="Count it as stale after this long.")
@click.option("--paths", metavar="GLOB", multiple=True, help="The files that a rule governs. Repeatable.")
@click.option("--global", "global_", is_flag=True, help="For every project, not just this one.")
@click.option("--project", metavar="NAME", help="File it under this project.")
@click.option("--rule-file", metavar="NAME", help="The file in .claude/rules/ to put a rule in.")
@click.option("--runtime", type=click.Choice(RUNTIMES, case_sensitive=False), help="Whose memory folder to use.")
@click.option("--confidence", metavar="0..1", help="How likely it is to be true.")
@click.option("--memory-type", metavar="TYPE", help="How it ages; follows the kind by default.")
@click.option("--consent", is_flag=True, help="The person it is about agreed to its being kept.")
@click.option("--retention", metavar="DAYS", help="How long personal data may be kept.")
@click.option("--on-duplicate", type=click.Choice(ON_DUPLICATE, case_sensitive=False), help="For a near match.")
@click.option("--on-conflict", type=click.Choice(ON_CONFLICT, case_sensitive=False), help="For a contradiction.")
@click.option("--skip", metavar="BACKEND", multiple=True, help="Leave a backend out. Repeatable.")
@click.option("--also", metavar="BACKEND", multiple=True, help="Add a backend. Repeatable.")
@click.option("--deep", is_flag=True, help="Also compare with existing notes by meaning.")
@click.option("--force", is_flag=True, help="Save it even if it looks like noise.")
@click.option("--split/--no-split", default=None, help="Save each item of a list on its own. A terminal asks.")
@click.option("--verbose", is_flag=True, help="Also list the backends that were skipped as a matter of course.")
@click.option("--batch", metavar="FILE|-", help="Save each line of a JSON Lines file; prints a JSON receipt for each.")
@dry_run_option
@vault_option
@json_option
def command(
    words: tuple[str, ...], batch: str | None, vault: str | None, as_json: bool, verbose: bool, **options: Any
) -> int:
    """Route a text and keep it where it will be seen."""
    if batch and words:
        raise click.UsageError("give a text or --batch, not both")
    saver = Saver(open_workspace(vault, prompts=not batch))
    if batch:
        return _save_batch(saver, batch, dict(check_options(options)))
    return print_receipt(saver.save(text_argument(words), options), as_json, verbose=verbose)


def _save_batch(saver: Saver, name: str, flags: dict[str, Any]) -> int:
    statuses = set()
    for line in json_lines(name):
        try:
            if isinstance(line, MnemoError):
                raise line
            text = line.pop("text", None)
            options = {**flags, **check_options(line)}
            receipt = saver.save(text, {**options, "dry_run": flags["dry_run"] or options["dry_run"]})
        except MnemoError as error:
            receipt = Receipt(status="error", error=mask(str(error))[0])
        for each in receipt.items or [receipt]:
            print_json(each.to_json())
            statuses.add(each.status)
    return max((EXIT_CODES.get(status, 0) for status in statuses), default=0)
