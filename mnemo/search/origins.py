"""Which project a note belongs to."""

from mnemo.projects import NO_PROJECT, Project
from mnemo.search.documents import INSTRUCTION
from mnemo.search.ranking import Origin
from mnemo.search.schema import Entry


def belongs_to(entry: Entry, project: Project) -> bool | None:
    """By remote where both have one, else by name. None for a note of no project."""
    ours, theirs = remote_of(project.identity), remote_of(str(entry.properties.get("repo") or ""))
    if ours and theirs:
        return ours == theirs
    if entry.project and entry.project.casefold() == project.name.casefold():
        return True
    return None if entry.project in (None, NO_PROJECT) else False


def remote_of(identity: str) -> str | None:
    return identity if identity and not identity.startswith(("commit:", "path:")) else None


def origin_of(entry: Entry, project: Project | None) -> Origin:
    """What is read from outside the vault was read for this project, unless it names another."""
    if entry.home != "vault" and entry.kind == INSTRUCTION:
        return Origin.INSTRUCTIONS
    belongs = belongs_to(entry, project) if project else None
    if belongs or (project and entry.curated and entry.properties.get("repo") == project.identity):
        return Origin.THIS_PROJECT
    if entry.home == "vault" and not entry.curated:
        return Origin.VAULT
    if belongs is False and not entry.is_untrusted:
        return Origin.OTHER_PROJECT
    return Origin.NO_PROJECT if entry.home == "vault" else Origin.THIS_PROJECT
