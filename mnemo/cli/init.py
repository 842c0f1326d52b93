import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from mnemo.backends.registry import BACKENDS, with_own_tree
from mnemo.changes.plan import Plan
from mnemo.cli.common import at_terminal, dry_run_option, example, json_option, open_workspace
from mnemo.cli.index import embed_all
from mnemo.cli.init_report import Report, folder_label, repository_findings
from mnemo.cli.output import complain, plain, plain_line, print_json, short_path
from mnemo.cli.stranded import Stranded, find_stranded
from mnemo.config import Config, load_config, update_config
from mnemo.errors import ChoiceNeededError, MnemoError, UnavailableError, describe
from mnemo.hosts.registering import Registered, plan_server
from mnemo.hosts.registry import TAKE_SERVER
from mnemo.search import model, packages
from mnemo.vault.bases import plan_memories_base
from mnemo.vault.layout import Proposal, checked_folder, folder_in_use, propose_folder
from mnemo.vault.location import default_vault, known_vaults, locate_vault, remember_earlier, vault_root
from mnemo.workspace import Workspace


@click.command("init", epilog=example("mnemo init", "mnemo init --vault ~/Notes --enable claude_mem --yes"))
@click.option("--vault", metavar="PATH|NAME", help="The vault to save into.")
@click.option("--folder", metavar="NAME", help="The folder of the vault for new notes; . is its top.")
@click.option("--enable", type=click.Choice(BACKENDS), multiple=True, help="Switch a backend on. Repeatable.")
@click.option("--disable", type=click.Choice(BACKENDS), multiple=True, help="Switch a backend off. Repeatable.")
@click.option("--agent-store", metavar="PATH", help="Switch the agent store on, and create its tree here.")
@click.option(
    "--agent",
    "agents",
    metavar="HOST",
    multiple=True,
    help=f"Register the server: {', '.join(TAKE_SERVER)}. Repeatable.",
)
@click.option("--bases", is_flag=True, help="Add a Bases file with live tables of memories by kind and by age.")
@click.option("--semantic", is_flag=True, help="Download the sentence model, and embed the vault.")
@click.option(
    "--yes",
    "-y",
    is_flag=True,
    help="Ask nothing: take the vault last opened, the proposed folder and stranded notes.",
)
@dry_run_option
@json_option
def command(
    vault: str | None,
    folder: str | None,
    enable: tuple[str, ...],
    disable: tuple[str, ...],
    agent_store: str | None,
    agents: tuple[str, ...],
    bases: bool,
    semantic: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Find your Obsidian vault and write the config.

    It proposes a folder that suits the vault, offers to bring in notes that were saved elsewhere, and ends with what is
    most worth knowing of the current repository. Keys that are already in the config stay, and no setting of
    Obsidian or Claude Code is touched.
    """
    config = load_config()
    _plan_servers(Plan(), agents)  # a refusal comes before anything is written
    may_ask = at_terminal() and not any((yes, as_json, dry_run))
    prompts = may_ask and folder is None and not any((vault, enable, disable, agent_store, agents, bases, semantic))
    changes: dict[str, Any] = {f"cascade.{name}.enabled": name in enable for name in (*enable, *disable)}
    root = before = _configured_root(config)
    if vault or prompts or not config["vault"]:
        root = _checked(config, vault or _choose_vault(config, prompts, yes), create=not dry_run)
        changes["vault"] = str(root)
    asks, is_new = may_ask and "vault" in changes, root != before
    if agent_store:
        changes["cascade.agent_store.enabled"] = True
        changes["cascade.agent_store.root"] = os.path.abspath(os.path.expanduser(agent_store))
    elif "agent_store" in enable and not config["cascade.agent_store.root"]:
        raise MnemoError("the agent store needs a folder; give it with --agent-store PATH")
    proposal = None
    if folder is not None:
        changes["folder"] = checked_folder(root or vault_root(locate_vault(config, config["vault"])), folder)
    elif root and (proposal := _proposal(root, config, is_new)):
        is_due = not _has_chosen(config) and (proposal.saved_in is None or (is_new and bool(proposal.saved_in)))
        if asks:
            changes["folder"] = _ask_folder(root, config, proposal, is_due)
        elif yes and is_due:
            changes["folder"] = proposal.folder
    if prompts:
        question = "Also send memories to claude-mem, when its worker is running?"
        changes["cascade.claude_mem.enabled"] = click.confirm(question, config.enabled("claude_mem"), err=True)
        bases = click.confirm("Add a Bases file with live tables of your memories?", False, err=True)
        if (packages.are_here() or packages.can_add()) and not model.is_fetched(config):
            semantic = click.confirm("Download a sentence model, to search by meaning?", True, err=True)
    config = update_config(changes, dry_run=dry_run)
    if folder is not None and (own := [each.name for each in config.taxonomy.values() if each.folder != config.folder]):
        complain(f"`taxonomy.{own[0]}.folder` in the config comes before --folder; remove it, if it should not")
    left = [before] if before and is_new else []
    if left and not dry_run:
        remember_earlier(left[0])
    workspace = open_workspace(config["vault"])
    if dry_run:
        workspace.config, workspace.progress = config, None
    created = _create(workspace, bases=bases, dry_run=dry_run)
    registering = workspace.change("init", "The MCP server", dry_run=dry_run)
    registered = registering.apply(partial(_plan_servers, names=agents)) if agents else []
    imported, stranded = _bring_in(workspace, find_stranded(workspace, left), asks=asks, yes=yes, dry_run=dry_run)
    if semantic and not dry_run:
        embed_all(workspace)
    in_use = folder_in_use(root, config) if root else config.folder
    findings, is_complete = repository_findings(workspace)
    result = Report(
        config,
        in_use,
        None if "folder" in changes else proposal,
        created,
        registered,
        imported,
        stranded,
        findings,
        is_complete,
        dry_run,
    )
    if as_json:
        print_json(result.to_json())
    else:
        result.show()


def _has_chosen(config: Config) -> bool:
    return any(each.folder is not None for each in config.taxonomy.values())


def _proposal(root: Path, config: Config, is_new: bool) -> Proposal | None:
    """A better folder than the one in use. A choice in the config is questioned only for another vault."""
    in_use = folder_in_use(root, config)
    if _has_chosen(config) and not (is_new and in_use == config.folder):
        return None
    proposal = propose_folder(root, config)
    return None if proposal.folder == in_use else proposal


def _ask_folder(root: Path, config: Config, proposal: Proposal, is_due: bool) -> str:
    def understood(answer: str) -> str:
        try:
            return checked_folder(root, answer)
        except MnemoError as error:
            raise click.BadParameter(plain_line(error)) from None

    click.echo(plain_line(f"New notes would fit in {folder_label(proposal.folder)}, since {proposal.why}."), err=True)
    default = (proposal.folder if is_due else folder_in_use(root, config)) or "."
    question = f"Which folder? Give a name, or . for the top [{plain_line(default)}]"
    return str(click.prompt(question, default, value_proc=understood, show_default=False, err=True))


def _bring_in(
    workspace: Workspace, stranded: list[Stranded], *, asks: bool, yes: bool, dry_run: bool
) -> tuple[int, list[Stranded]]:
    """How many notes were imported, and what is still left. Someone's own notes stay where they are."""
    imported, left = 0, []
    for each in stranded:
        question = f"{each.summary}. Copy them here{', without your own notes' * each.has_others}?"
        if not (click.confirm(question, True, err=True) if asks else yes):
            left.append(each)
            continue
        from mnemo.imports import run_import

        try:
            result = run_import(workspace, each.path, "vault", dry_run=dry_run, only_saved=each.has_others)
        except (MnemoError, OSError) as error:
            complain(f"the import stopped: {describe(error)}")
            left.append(each)
        else:
            imported += result.imported
            for bad in result.errors:
                complain(plain_line(f"skipped {bad.where}: {bad.reason}"))
    return imported, left


def _plan_servers(plan: Plan, names: tuple[str, ...]) -> list[Registered]:
    return [plan_server(plan, name) for name in dict.fromkeys(name.strip().lower() for name in names)]


def _create(workspace: Workspace, *, bases: bool, dry_run: bool) -> list[str]:
    config = workspace.config
    has_store = config.enabled("agent_store") and config["cascade.agent_store.root"] and not dry_run
    created = [path for each in with_own_tree(config) for path in each.create_tree(config)] if has_store else []
    if bases:
        root, change = vault_root(workspace.vault), workspace.change("init", "Bases file", dry_run=dry_run)
        change.apply(partial(plan_memories_base, root=root, config=config), root)
        created += [str(step.path) for step in change.steps]
    return created


def _configured_root(config: Config) -> Path | None:
    with suppress(UnavailableError):
        return vault_root(locate_vault(config, config["vault"])) if config["vault"] else None
    return None


def _checked(config: Config, vault: str, *, create: bool) -> Path:
    try:
        return vault_root(locate_vault(config, vault), create=create)
    except UnavailableError:
        raise MnemoError(
            f"“{vault}” is neither a folder nor a vault that Obsidian knows; give an existing one"
        ) from None


def _choose_vault(config: Config, prompts: bool, yes: bool) -> str:
    found = [str(vault.path) for vault in known_vaults() if vault.path.is_dir()]
    if not prompts:
        if len(found) > 1 and not yes:
            raise ChoiceNeededError(f"there are several vaults ({', '.join(found)}); choose one with --vault")
        return found[0] if found else str(default_vault())
    choices = list(dict.fromkeys([*filter(None, [config["vault"]]), *found, str(default_vault())]))
    for number, path in enumerate(choices, 1):
        click.echo(f"  {number}. {plain(short_path(path))}", err=True)
    answer = str(click.prompt("Which vault? Give its number or a path", default="1", err=True)).strip()
    return choices[int(answer) - 1] if answer.isdecimal() and 1 <= int(answer) <= len(choices) else answer
