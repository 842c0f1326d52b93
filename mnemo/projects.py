"""Which project a folder belongs to. A project is its repository, whatever its folder is called."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mnemo import git, state

NO_PROJECT = "General"  # the name for what is saved from the home folder


class Project(NamedTuple):
    name: str
    identity: str  # `host/owner/repo`, else `commit:<first commit>`, else `path:<hash>`
    root: Path  # the main checkout; outside git, the folder itself
    worktree: Path  # the checkout being worked in
    cwd: Path
    in_git: bool = False
    commit: str | None = None
    branch: str | None = None


def current_directory() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:  # deleted under a running shell
        return Path.home()


def find_project(cwd: Path | None = None) -> Project:
    cwd = Path(os.path.realpath(cwd or current_directory()))
    worktree = next((folder for folder in (cwd, *cwd.parents) if _is_checkout(folder)), None)
    known = _registry()
    if worktree is None:
        identity = f"path:{_path_hash(cwd)}"
        nowhere = cwd == cwd.parent or cwd == Path(os.path.realpath(Path.home()))
        return Project(NO_PROJECT if nowhere else _name(identity, cwd, known), identity, cwd, cwd, cwd)
    root = _main_checkout(worktree)
    commit, _, branch = (git.ask(worktree, "rev-parse", "HEAD", "--abbrev-ref", "HEAD") or "").partition("\n")
    identity = _remote_identity(worktree) or _local_identity(root, worktree, known)
    branch_name = branch if branch not in ("", "HEAD") else None
    return Project(_name(identity, root, known), identity, root, worktree, cwd, True, commit or None, branch_name)


def git_problem(project: Project) -> str | None:
    """Why git tells nothing about a checkout, in its own words. It is asked only if it named no commit."""
    reason = git.refusal(project.worktree) if project.in_git and not project.commit else None
    return reason and f"git refuses this checkout ({reason}); mend that, or mnemo cannot see its files and history"


def from_top(path: Path, project: Project) -> str | None:
    """A path as it is from the top of the checkout, or None. A link stands for its target, if that is inside."""
    for resolve in (os.path.realpath, os.path.normpath):
        if (place := Path(resolve(path))).is_relative_to(project.worktree):
            return place.relative_to(project.worktree).as_posix()
    return None


def real_path(path: Path) -> Path:
    """With its links followed. `Path.resolve` raises on a loop of them."""
    return Path(os.path.realpath(path))


def is_inside(path: Path, checkout: Path) -> bool:
    """Whether it is among the checkout's own files, once links are followed. Git's files are not."""
    real = real_path(path)
    return checkout in real.parents and ".git" not in (part.lower() for part in real.relative_to(checkout).parts)


def folders_down_to(path: Path, top: Path) -> list[Path]:
    """From `top` to the folder that holds `path`."""
    return [folder for folder in reversed(path.parents) if folder.is_relative_to(top)]


def checkouts(project: Project) -> list[Project]:
    """The project in each of its work trees, this one first."""
    has_several = project.worktree != project.root or (project.root / ".git/worktrees").is_dir()
    listed = git.ask(project.worktree, "worktree", "list", "--porcelain") if has_several else None
    folders = [Path(os.path.realpath(each)) for each in re.findall(r"(?m)^worktree (.+)", listed or "")]
    others = (each for each in folders if each != project.worktree and _is_checkout(each))
    return [project, *(project._replace(worktree=each, cwd=each) for each in others)]


def project_named(name: str, here: Project) -> Project:
    """The known project of that name; a name that is new only relabels the current one."""
    if name.casefold() == here.name.casefold():
        return here
    for entry in _registry().values():
        if entry["name"].casefold() == name.casefold() and os.path.isdir(entry["path"]):
            return find_project(Path(entry["path"]))
    return here._replace(name=name)


def remember(project: Project) -> None:
    """Record where a project lives on this machine, so that a run from elsewhere can find its code."""
    known = _registry()
    entry = known.get(project.identity)
    if entry and os.path.isdir(entry["path"]):
        return
    known[project.identity] = {"name": _name(project.identity, project.root, known), "path": str(project.root)}
    with suppress(OSError):  # only a convenience: the next save tries again
        state.write_state(_registry_path(), {"projects": known})


def known_project(identity: str | None, name: str | None) -> Path | None:
    """Where a project is on this machine: by its identity or, for a folder outside git, its name."""
    known = [entry for key, entry in _registry().items() if key == identity or (not identity and entry["name"] == name)]
    return next((Path(entry["path"]) for entry in known if os.path.isdir(entry["path"])), None)


def known_roots() -> dict[str, Path]:
    """Each identity's folder on this machine, where it still exists."""
    return {identity: Path(entry["path"]) for identity, entry in _registry().items() if os.path.isdir(entry["path"])}


def _registry_path() -> Path:
    return state.home() / "projects.json"


def _registry() -> dict[str, dict[str, str]]:
    """Without whatever is damaged: the next save in that project puts it right."""
    known = state.read_state(_registry_path()).get("projects")
    return {
        identity: entry
        for identity, entry in (known.items() if isinstance(known, dict) else ())
        if isinstance(entry, dict) and all(isinstance(entry.get(key), str) for key in ("name", "path"))
    }


def _is_checkout(folder: Path) -> bool:
    return os.path.isfile(folder / ".git") or os.path.isfile(folder / ".git" / "HEAD")


def _main_checkout(worktree: Path) -> Path:
    """A linked worktree belongs to its main checkout or bare repository; a submodule stands alone."""
    try:
        git_dir = worktree / os.fsdecode((worktree / ".git").read_bytes()).removeprefix("gitdir:").strip()
        common = Path(os.path.realpath(git_dir / os.fsdecode((git_dir / "commondir").read_bytes()).strip()))
    except (OSError, ValueError):
        return worktree
    return common.parent if common.name == ".git" else common


def _remote_identity(worktree: Path) -> str | None:
    listing = git.ask(worktree, "config", "--local", "--get-regexp", r"^remote\..*\.url$") or ""
    remotes = dict(line.partition(" ")[::2] for line in listing.splitlines())
    url = remotes.get("remote.origin.url") or next(iter(remotes.values()), "")
    # Credentials, scheme and port are left out, so that SSH and HTTPS clones agree.
    match = re.match(r"\w[\w+]*://(?:[^/]*@)?([^/:]+)(?::\d+)?/([^?#]+)|(?:[^/@]+@)?([^/:]{2,}):(?!//)(.+)", url)
    if not match:
        return None
    host, path = match[1] or match[3], match[2] or match[4]
    return f"{host}/{path.strip('/').removesuffix('.git')}".lower()


def _local_identity(root: Path, worktree: Path, known: dict[str, dict[str, str]]) -> str:
    for identity, entry in known.items():
        if identity.startswith("commit:") and entry["path"] == str(root):
            return identity  # walking a long history again would be slow
    first_commits = git.ask(worktree, "rev-list", "--max-parents=0", "HEAD")
    if not first_commits:
        earlier = next((identity for identity, entry in known.items() if entry["path"] == str(root)), None)
        return earlier if earlier and git.refusal(worktree) else f"path:{_path_hash(root)}"
    identity = f"commit:{first_commits.split()[-1][:12]}"
    # Repositories started from one template share a first commit.
    taken = identity in known and os.path.isdir(known[identity]["path"])
    return f"{identity}-{_path_hash(root)}" if taken else identity


def _path_hash(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]


def _name(identity: str, root: Path, known: dict[str, dict[str, str]]) -> str:
    if identity in known:
        return known[identity]["name"]
    for entry in known.values():
        if entry["path"] == str(root):  # it has gained a remote or a first commit
            return entry["name"]
    taken = {entry["name"].casefold() for entry in known.values() if os.path.isdir(entry["path"])}
    folder = root.parent if root.name in (".bare", ".git") else root
    base = os.fsencode(folder.name).decode("utf-8", "replace").removesuffix(".git") or "General"
    names = (base, f"{folder.parent.name}-{base}")
    return next((name for name in names if name.casefold() not in taken), f"{base}-{_path_hash(root)[:4]}")
