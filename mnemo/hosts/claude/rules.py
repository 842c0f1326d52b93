"""Claude Code's rule files: where they are, what the host makes of each, and which of them load for a path."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mnemo import git
from mnemo.changes.plan import Plan, Write
from mnemo.errors import MnemoError, describe
from mnemo.hosts import instructions
from mnemo.hosts.claude import config_dir, excluded_instructions, globs, imported_file
from mnemo.hosts.claude.rule_header import Fault, read_header
from mnemo.hosts.instructions import GuardLine, Import, Item
from mnemo.projects import Project, is_inside, real_path
from mnemo.textfile import WideTextError, has_stray_bytes, is_wide, read_bytes, read_markdown, without_stray_bytes
from mnemo.vault.names import name_problem

RULES_FOLDER = ".claude/rules"
ORIGIN = "imported_from"  # the key of `RuleFile.origin`


class RuleFile(NamedTuple):
    path: Path
    base: Path | None  # where its globs start; None for the user's rules, whose globs start at the launch folder
    paths: tuple[str, ...]  # none if it is always on
    body: str  # what the model is given
    description: str
    items: tuple[Item, ...]
    keys: frozenset[str]  # `instructions.item_key` of each item
    imports: tuple[Import, ...]
    faults: tuple[Fault, ...]
    loads: bool = True
    is_utf8: bool = True
    guard_lines: tuple[GuardLine, ...] = ()  # also those that belong to no item
    origin: str = ""  # the other agent's file that it was imported from, from the top of the checkout
    header: str = ""  # its frontmatter, which other hosts read in their own way


def project_folder(project: Project) -> Path:
    return project.worktree / RULES_FOLDER


def user_folder() -> Path:
    return config_dir() / "rules"


def rule_file_name(name: str) -> str:
    """The path inside a rules folder that `--rule-file` stands for. Refuses one that would leave the folder."""
    given = name.strip().replace("\\", "/")
    parts = PurePosixPath(given.removeprefix("./").removeprefix(f"{RULES_FOLDER}/")).parts
    if not parts or ".." in parts or given.startswith(("/", "~")) or re.match(r"[A-Za-z]:", given):
        raise MnemoError(f"--rule-file {name!r} is not inside the rules folder; give a name such as billing.md")
    file_name = (parts[-1][:-3] if parts[-1].lower().endswith(".md") else parts[-1]) + ".md"
    for part in (*parts[:-1], file_name):
        if problem := name_problem(part):
            raise MnemoError(f"--rule-file {name!r} {problem}; give a name such as billing.md")
    return "/".join((*parts[:-1], file_name))


def leaves_project(path: Path, root: Path) -> bool:
    """Whether a symlink takes this path out of the project, where the host will not follow."""
    return not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))


def personal_files(top: Path, paths: Iterable[Path]) -> list[str]:
    """Those that git keeps out of the repository, or that link to such a file; from the top.

    Where it would ignore any new rule file, the ignored ones are still the project's rules.
    """

    def names(path: Path) -> set[str]:  # git answers for no path below a link
        places = (real_path(path.parent) / path.name, real_path(path))
        return {place.relative_to(top).as_posix() for place in places if is_inside(place.parent / "any", top)}

    own = {path: names(path) for path in paths if path.is_relative_to(top)}
    new = names(top / RULES_FOLDER / "any-new-rule.md")
    ignored = git.ignored(top, new.union(*own.values())) if own else set()
    ignored = set() if new & ignored else ignored
    in_git = [path for path in own if not (is_inside(path, top) or leaves_project(path, top))]
    return sorted(path.relative_to(top).as_posix() for path in own if own[path] & ignored or path in in_git)


def obstacle_to_instructions(path: Path, top: Path | None) -> str | None:
    """Why a CLAUDE.md or AGENTS.md, of the project at `top` or else the user's, cannot be written to."""
    if top and not is_inside(path, top):
        return f"{path} is a symlink to outside the project, or into .git; make it a real file"
    if path.is_file() and is_wide(read_bytes(path)):
        return str(WideTextError(path))
    return None


def base_of(path: Path) -> Path | None:
    """Where the globs of a project's rule file start; None for any other file."""
    if path.is_relative_to(user_folder()):
        return None
    folders = (folder for folder in path.parents if folder.as_posix().endswith(f"/{RULES_FOLDER}"))
    return next((folder.parent.parent for folder in folders), None)


def checkout_of(base: Path) -> Path:
    """The top of the checkout that holds a folder; outside git, that folder."""
    return next((folder for folder in (base, *base.parents) if os.path.lexists(folder / ".git")), base)


@lru_cache(maxsize=2)  # a save reads its file once among the others, and once to edit it
def parse_rule(text: str, path: Path, base: Path | None) -> RuleFile:
    """A rule file with this text. It reads no file, so `faults` lacks imports: see `imported_files`."""
    header = read_header(text)
    body, first_line = text[header.end :], text.count("\n", 0, header.end) + 1
    items = tuple(instructions.items(body, first_line))
    return RuleFile(
        path,
        base,
        header.paths,
        instructions.without_comments(body).strip(),
        str(header.properties.get("description") or ""),
        items,
        frozenset(instructions.item_key(item.text) for item in items),
        tuple(instructions.imports(body, first_line)),
        header.faults,
        guard_lines=tuple(instructions.guard_lines(body, first_line)),
        origin=str(header.properties.get(ORIGIN) or ""),
        header=text[: header.end],
    )


def read_rule(path: Path, base: Path | None) -> RuleFile:
    """Never raises: a file that the host cannot use has `loads` false, and a fault that says why."""
    if base and leaves_project(path, base):
        return _not_loaded(path, base, "it is a symlink to outside the project; copy the file in")
    if path.suffix != ".md":
        return _not_loaded(path, base, "only files that end in .md are read; rename it")
    return read_instructions(path, base)


def read_instructions(path: Path, base: Path | None) -> RuleFile:
    """As `read_rule`, for a CLAUDE.md or an imported file, which may have any name and be a link."""
    try:
        decoded = read_markdown(path)
    except WideTextError:
        return _not_loaded(path, base, "it is saved as utf-16 or utf-32; convert it with `mnemo health --fix`")
    except (OSError, MnemoError) as error:
        return _not_loaded(path, base, f"it cannot be read ({describe(error)}); mend or remove it")
    rule = parse_rule(without_stray_bytes(decoded.text), path, base)._replace(is_utf8=not has_stray_bytes(decoded.raw))
    if rule.paths and "\n" not in decoded.raw:
        fault = Fault("unscoped", 1, "its lines end in CR alone, so the rule loads everywhere; save it with LF")
        return rule._replace(paths=(), faults=(fault,))
    return rule


def imported_files(rule: RuleFile) -> list[tuple[Import, Path]]:
    """Its imports of files that exist. Each is sent to the model at start-up, whatever the rule's scope."""
    found = ((each, imported_file(rule.path, each.target)) for each in rule.imports)
    return [(each, path) for each, path in found if path]


def import_fault(imported: Import) -> Fault:
    message = f"@{imported.target} sends that file to the model in every session; write \\@ to only mention it"
    return Fault("import", imported.line, message)


def project_rules(project: Project, files: Iterable[str] = ()) -> list[RuleFile]:
    """The rules at the top of the checkout, then those in the folders that hold any of `files`."""
    return _read_folders(project.worktree, {parent for file in files for parent in PurePosixPath(file).parents})


def all_rules(top: Path, files: Iterable[str]) -> list[RuleFile]:
    """The rules at the top of a checkout and in its subfolders, given all of its files."""
    parts = (file.partition(f"/{RULES_FOLDER}/") for file in files)
    return _read_folders(top, {PurePosixPath(folder) for folder, found, _ in parts if found})


def as_planned(found: Iterable[RuleFile], plan: Plan, top: Path | None) -> list[RuleFile]:
    """The rules of a checkout, or else the user's, as a plan would leave them."""
    planned = {rule.path: rule for rule in found}
    for step in plan.steps:
        base = base_of(step.path)
        belongs = base and base.is_relative_to(top) if top else step.path.is_relative_to(user_folder())
        if belongs and isinstance(step, Write):
            if step.after is None:
                planned.pop(step.path, None)
            else:
                planned[step.path] = parse_rule(step.after, step.path, base)
    return list(planned.values())


def user_rules() -> list[RuleFile]:
    return read_folder(None)


def read_folder(base: Path | None) -> list[RuleFile]:
    """The rules of one folder of a project, or else the user's."""
    folder = base / RULES_FOLDER if base else user_folder()
    if base and folder == user_folder():  # as in a repository of dotfiles at the home folder
        return []
    return [_reader(path, base)(stamp) for path, stamp in _walk(str(folder), set(), base)]


def in_session(project: Project, files: Iterable[str] = ()) -> list[RuleFile]:
    """The rule files that the host may load once it has come to these files, whatever their scopes."""
    return in_force(project, project_rules(project, files))


def in_force(project: Project, own: Iterable[RuleFile]) -> list[RuleFile]:
    """Some of a project's rules, after the user's and those of the folders above it, without excluded ones."""
    folders = (each for each in reversed(project.worktree.parents) if os.path.isdir(f"{each}/{RULES_FOLDER}"))
    above = (rule for folder in folders if not is_main_checkout(folder, project) for rule in read_folder(folder))
    excluded = excluded_instructions(project)
    return [rule for rule in (*user_rules(), *above, *own) if not is_excluded(rule.path, excluded)]


def is_excluded(path: Path, excluded: Sequence[str]) -> bool:
    return bool(excluded) and globs.matches(excluded, path.as_posix().lstrip("/"))


def is_main_checkout(folder: Path, project: Project) -> bool:
    """A work tree inside the main checkout has its own copy of that one's files."""
    return folder in project.worktree.parents and folder.is_relative_to(project.root)


def loaded_for(project: Project, path: str) -> list[RuleFile]:
    """Every rule in force once a file is read, in a session started at the top of the checkout."""
    target = Path(os.path.normpath(project.worktree / path))
    inside = [target.relative_to(project.worktree).as_posix()] if target.is_relative_to(project.worktree) else []

    def applies(rule: RuleFile) -> bool:
        if not rule.paths or not inside:
            return not rule.paths
        return globs.matches(rule.paths, target.relative_to(rule.base or project.worktree).as_posix())

    return [rule for rule in in_session(project, inside) if rule.loads and applies(rule)]


def _not_loaded(path: Path, base: Path | None, reason: str) -> RuleFile:
    fault = Fault("not_loaded", 1, f"Claude Code does not load it: {reason}")
    return RuleFile(path, base, (), "", "", (), frozenset(), (), (fault,), loads=False)


def _read_folders(top: Path, folders: Iterable[PurePosixPath]) -> list[RuleFile]:
    nested = (top / folder for folder in sorted(folders) if os.path.isdir(top / folder / RULES_FOLDER))
    bases = dict.fromkeys([top, *(base for base in nested if not leaves_project(base, top))])
    return [rule for base in bases for rule in read_folder(base)]


@lru_cache(maxsize=8192)
def _reader(path: str, base: Path | None) -> Callable[[tuple[int, ...]], RuleFile]:
    """Cache a rule file until it changes. Only the latest version is kept, or a server would grow with every edit."""
    return lru_cache(maxsize=1)(lambda _stamp: read_rule(Path(path), base))


def _walk(folder: str, visited: set[str], base: Path | None) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Of a linked folder outside the project, which the host ignores, only the top is listed: it could be huge."""
    if (real := os.path.realpath(folder)) in visited:
        return
    visited.add(real)
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        try:
            if entry.is_dir():
                if not (base and leaves_project(Path(folder), base)):
                    yield from _walk(entry.path, visited, base)
            elif entry.name.lower().endswith((".md", ".mdc", ".markdown")) and entry.is_file():
                status = entry.stat()
                yield entry.path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        except OSError:  # gone since it was listed, or a loop of links
            continue
