import os
from functools import partial
from typing import Any

import click

from mnemo.backends.registry import BACKENDS, with_own_tree
from mnemo.cli.common import at_terminal, example, json_option, open_workspace
from mnemo.cli.index import embed_all
from mnemo.cli.output import plain, print_json, say, short_path
from mnemo.config import Config, config_path, load_config, update_config
from mnemo.errors import ChoiceNeededError, MnemoError, UnavailableError
from mnemo.search import model
from mnemo.vault.bases import plan_memories_base
from mnemo.vault.location import default_vault, known_vaults, locate_vault, vault_root
from mnemo.workspace import Workspace


@click.command("init", epilog=example("mnemo init", "mnemo init --vault ~/Notes --enable claude_mem --yes"))
@click.option("--vault", metavar="PATH|NAME", help="The vault to save into.")
@click.option("--enable", type=click.Choice(BACKENDS), multiple=True, help="Switch a backend on. Repeatable.")
@click.option("--disable", type=click.Choice(BACKENDS), multiple=True, help="Switch a backend off. Repeatable.")
@click.option("--agent-store", metavar="PATH", help="Switch the agent store on, and create its tree here.")
@click.option("--bases", is_flag=True, help="Add a Bases file with live tables of memories by kind and by age.")
@click.option("--semantic", is_flag=True, help="Download the sentence model, and embed the vault.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing; with several vaults, take the one last opened.")
@json_option
def command(
    vault: str | None,
    enable: tuple[str, ...],
    disable: tuple[str, ...],
    agent_store: str | None,
    bases: bool,
    semantic: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Find your Obsidian vault and write the config.

    Keys that are already in the config stay, and no setting of Obsidian or Claude Code is touched.
    """
    config = load_config()
    prompts = at_terminal() and not any((yes, as_json, vault, enable, disable, agent_store, bases, semantic))
    changes: dict[str, Any] = {f"cascade.{name}.enabled": name in enable for name in (*enable, *disable)}
    if vault or prompts or not config["vault"]:
        changes["vault"] = _checked(config, vault or _choose_vault(config, prompts, yes))
    if agent_store:
        changes["cascade.agent_store.enabled"] = True
        changes["cascade.agent_store.root"] = os.path.abspath(os.path.expanduser(agent_store))
    elif "agent_store" in enable and not config["cascade.agent_store.root"]:
        raise MnemoError("the agent store needs a folder; give it with --agent-store PATH")
    if prompts:
        question = "Also send memories to claude-mem, when its worker is running?"
        changes["cascade.claude_mem.enabled"] = click.confirm(question, config.enabled("claude_mem"), err=True)
        bases = click.confirm("Add a Bases file with live tables of your memories?", False, err=True)
        if model.has_extra() and not model.is_ready(config):
            semantic = click.confirm("Download a sentence model, to search by meaning?", True, err=True)
    config = update_config(changes)
    workspace = open_workspace(config["vault"])
    created = _create(workspace, bases=bases)
    if semantic:
        embed_all(workspace)
    enabled = [name for name in BACKENDS if config.enabled(name)]
    if as_json:
        print_json({"config": config_path(), "vault": config["vault"], "enabled": enabled, "created": created})
        return
    say(plain(f"Wrote {short_path(config_path())}"))
    say(plain(f"  vault     {short_path(config['vault'])}"))
    say(f"  backends  {', '.join(enabled)}")
    for path in created:
        say(plain(f"  created   {short_path(path)}"))
    say('Next: mnemo save "something worth keeping"')


def _create(workspace: Workspace, *, bases: bool) -> list[str]:
    config = workspace.config
    has_store = config.enabled("agent_store") and config["cascade.agent_store.root"]
    created = [path for each in with_own_tree(config) for path in each.create_tree(config)] if has_store else []
    if bases:
        root, change = vault_root(workspace.vault), workspace.change("init", "Bases file")
        change.apply(partial(plan_memories_base, root=root, config=config), root)
        created += [str(step.path) for step in change.steps]
    return created


def _checked(config: Config, vault: str) -> str:
    try:
        return str(vault_root(locate_vault(config, vault), create=True))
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
