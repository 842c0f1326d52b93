"""What `mnemo init` did, and what it found in the current repository."""

import shlex
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from mnemo import state
from mnemo.backends.registry import BACKENDS
from mnemo.cli.importing import import_command
from mnemo.cli.output import count, plain_line, say, short_path, styled
from mnemo.cli.stranded import Stranded
from mnemo.config import Config, config_path
from mnemo.hosts.registering import Registered
from mnemo.projects import Project
from mnemo.search.database import cache_path
from mnemo.vault.layout import Proposal, list_notes, saved_notes
from mnemo.vault.location import vault_root
from mnemo.workspace import Workspace

if TYPE_CHECKING:
    from mnemo.health.first_findings import FirstFinding

_SLOW_TO_INDEX = 200  # notes


class Report(NamedTuple):
    config: Config
    folder: str | None  # None if the vault is missing
    proposal: Proposal | None  # one that was not taken
    created: list[str]
    agents: list[Registered]
    imported: int
    stranded: list[Stranded]
    findings: list["FirstFinding"]
    is_complete: bool  # no check of the repository ran out of time
    dry_run: bool

    @property
    def enabled(self) -> list[str]:
        return [name for name in BACKENDS if self.config.enabled(name)]

    def to_json(self) -> dict[str, Any]:
        proposal = self.proposal
        return {
            "config": config_path(),
            "vault": self.config["vault"],
            "enabled": self.enabled,
            "created": self.created,
            "agents": [each.to_json() for each in self.agents],
            "folder": self.folder,
            "proposal": proposal and {"folder": proposal.folder, "why": proposal.why, "command": _command(proposal)},
            "imported": self.imported,
            "stranded": [each.to_json() for each in self.stranded],
            "findings": [each.to_json() for each in self.findings],
            "findings_complete": self.is_complete,
            "dry_run": self.dry_run,
        }

    def show(self) -> None:
        say(f"{'Would write' if self.dry_run else 'Wrote'} {short_path(config_path())}")
        say(f"  vault     {short_path(self.config['vault'])}")
        if self.folder is not None:
            folders = {each.name: each.folder for each in self.config.taxonomy.values() if each.folder is not None}
            apart = [f"{name} in {folder_label(folder)}" for name, folder in folders.items() if folder != self.folder]
            say(
                plain_line(f"  folder    {folder_label(self.folder)}"),
                plain_line(f"({', '.join(apart)})" * bool(apart)),
            )
        say(f"  backends  {', '.join(self.enabled)}")
        for path in self.created:
            say(f"  created   {short_path(path)}")
        for agent in self.agents:
            gets = "would get the server" if self.dry_run else "has the server"
            has = gets if agent.changed else "has the server already,"
            say(plain_line(f"  agent     {agent.title} {has} in {short_path(agent.path)}"))
        if self.imported:
            undo = "" if self.dry_run else "; `mnemo undo` takes that back"
            say(f"  imported  {count(self.imported, 'note')} that had been saved elsewhere{undo}")
        if self.proposal:
            advice = f"{self.proposal.why}; `{_command(self.proposal)}` sends them there"
            say(plain_line(f"New notes would fit better in {folder_label(self.proposal.folder)}, since {advice}."))
        for each in self.stranded:
            say(plain_line(f"{each.summary}; {each.remedy}."))
        say('Next: mnemo save "something worth keeping"')
        if self.findings:
            say()
            say(styled("In this repository:", bold=True))
        for number, finding in enumerate(self.findings, 1):
            say(f"  {number}.", plain_line(finding.message))
            say("    ", styled(finding.command, fg="cyan"))
        if not self.is_complete:
            say(styled("Some checks take longer in this repository; `mnemo rules check` waits for them.", dim=True))


def folder_label(folder: str) -> str:
    return f"{folder}/" if folder else "the top of the vault"


def _command(proposal: Proposal) -> str:
    return shlex.join(["mnemo", "init", "--folder", proposal.folder or "."])


def repository_findings(workspace: Workspace) -> tuple[list["FirstFinding"], bool]:
    if not workspace.project.in_git:
        return [], True
    from mnemo.health.first_findings import first_findings

    return first_findings(workspace.project, partial(_importable, workspace.vault, workspace.config))


def _importable(vault: str, config: Config, project: Project) -> Iterator["FirstFinding"]:
    """It runs in a thread, which cannot share the command's index."""
    from mnemo import imports
    from mnemo.health.first_findings import FirstFinding

    with closing(Workspace(_or_empty(vault, config), cwd=project.cwd, config=config)) as workspace:
        found = [each for each in imports.discover(workspace) if each.format != "vault"]
    if found:
        most = max(found, key=lambda each: each.count)
        message = f"mnemo can import {count(most.count, 'record')} from {imports.FORMATS[most.format].TITLE}"
        message += f" (`mnemo import` lists {count(len(found) - 1, 'more source')})" if found[1:] else ""
        with click.Context(click.Command("init")):  # each thread has its own
            typed = import_command(most)
        yield FirstFinding("import", message, typed, "import")


def _or_empty(vault: str, config: Config) -> str:
    """An empty stand-in for a large vault that mnemo has never used. Indexing it would take all the time."""
    root = vault_root(vault)
    notes = [] if cache_path(root, "sqlite").exists() else list_notes(root)
    if len(notes) < _SLOW_TO_INDEX or any(saved_notes(root, notes, config)):
        return vault
    return str(state.private_dir(cache_path(root, "sqlite").with_name("empty")))
