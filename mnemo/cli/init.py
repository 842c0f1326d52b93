from typing import Any

import click

from mnemo.backends.registry import BACKENDS
from mnemo.cli.common import at_terminal, example, json_option
from mnemo.cli.output import plain, print_json, say, short_path
from mnemo.config import Config, config_path, load_config, update_config
from mnemo.errors import ChoiceNeededError, MnemoError, UnavailableError
from mnemo.vault.location import default_vault, locate_vault, vault_root
from mnemo.vault.registry import known_vaults


@click.command("init", epilog=example("mnemo init", "mnemo init --vault ~/Notes --enable claude_mem --yes"))
@click.option("--vault", metavar="PATH|NAME", help="The vault to save into.")
@click.option("--enable", type=click.Choice(BACKENDS), multiple=True, help="Switch a backend on. Repeatable.")
@click.option("--disable", type=click.Choice(BACKENDS), multiple=True, help="Switch a backend off. Repeatable.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing; with several vaults, take the one last opened.")
@json_option
def command(vault: str | None, enable: tuple[str, ...], disable: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Find your Obsidian vault and write the config.

    Keys that are already in the config stay, and no setting of Obsidian or Claude Code is touched.
    """
    config = load_config()
    prompts = at_terminal() and not (yes or as_json or vault or enable or disable)
    changes: dict[str, Any] = {f"cascade.{name}.enabled": name in enable for name in (*enable, *disable)}
    if vault or prompts or not config["vault"]:
        changes["vault"] = _checked(config, vault or _choose_vault(config, prompts, yes))
    if prompts:
        question = "Also send memories to claude-mem, when its worker is running?"
        changes["cascade.claude_mem.enabled"] = click.confirm(question, config.enabled("claude_mem"), err=True)
    config = update_config(changes)
    enabled = [name for name in BACKENDS if config.enabled(name)]
    if as_json:
        print_json({"config": config_path(), "vault": config["vault"], "enabled": enabled})
        return
    say(plain(f"Wrote {short_path(config_path())}"))
    say(plain(f"  vault     {short_path(config['vault'])}"))
    say(f"  backends  {', '.join(enabled)}")
    say('Next: mnemo save "something worth keeping"')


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
