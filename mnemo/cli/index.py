import importlib

import click

from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.output import complain, count, plain, print_json, say, short_path
from mnemo.errors import UnavailableError
from mnemo.search import packages, queries
from mnemo.search.index import Index
from mnemo.search.model import ensure_model
from mnemo.vault.location import vault_root
from mnemo.workspace import Workspace


@subcommand("index", "mnemo index")
@click.option("--semantic", is_flag=True, help="Also embed the notes, downloading the model if need be.")
@click.option("--rebuild", is_flag=True, help="Read every note again.")
def command(semantic: bool, rebuild: bool, as_json: bool) -> None:
    """Bring the search index up to date.

    Every command does this by itself; only --semantic has to be asked for, once. After Ctrl-C it resumes.
    """
    workspace = open_workspace()
    index = Index(vault_root(workspace.vault), workspace.config, workspace.progress)
    changed = index.rebuild() if rebuild else index.refresh()
    if semantic:
        embed_all(workspace)
    notes = queries.count_notes(index)
    index.close()
    if as_json:
        print_json({"vault": index.root, "notes": notes, "changed": changed, "semantic": semantic})
    else:
        meaning = ", searchable by meaning" if semantic else ""
        say(plain(f"{count(notes, 'note')} in {short_path(index.root)}{meaning}; {count(changed, 'file')} changed."))


def add_packages() -> bool:
    """Install what runs the model into the launcher's environment. Returns whether that worked."""
    complain("installing the packages that run the sentence model (only this once)…")
    packages.start_adding().wait()
    importlib.invalidate_caches()
    return packages.are_here()


def embed_all(workspace: Workspace) -> None:
    if packages.can_add() and not add_packages():
        raise UnavailableError(packages.failure())
    ensure_model(workspace.config)
    from mnemo.search.vectors import vectors_for

    index = workspace.searcher().index
    vectors_for(index).update(index)
    vectors_for(index).prune(index)
