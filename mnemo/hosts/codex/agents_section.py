"""The marked section of AGENTS.md that repeats a project's rules for Codex, which does not read `.claude/rules/`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.changes.plan import Plan, Write
from mnemo.errors import MnemoError, describe
from mnemo.hosts import codex, instructions, marked
from mnemo.hosts.claude import rules
from mnemo.hosts.claude.rules import RULES_FOLDER, RuleFile
from mnemo.markdown.lines import demote_headings, read_line

SECTION = "rules"

_INTRODUCTION = (
    "## Project rules\n\n"
    f"Copied from `{RULES_FOLDER}/` by `mnemo rules sync`: change them there, not here. "
    "Scopes are gitignore patterns.\n"
)


class OverLimitError(MnemoError):
    exit_code = 1


class Synced(NamedTuple):
    path: Path
    rules: list[RuleFile]
    left_out: list[RuleFile]  # personal ones, which git ignores
    size: int  # of the whole file, in bytes
    changed: bool


def exists(top: Path) -> bool:
    return is_in(codex.agents_file(top))


def is_in(path: Path) -> bool:
    """Whether a file has the section, be it a damaged one."""
    try:
        text = Plan().read(path) or ""
    except (OSError, MnemoError):
        return False
    try:
        return f"mnemo:{SECTION}:" in text and marked.find_section(text, SECTION) is not None
    except MnemoError:
        return True


def plan_sync(plan: Plan, top: Path) -> Synced:
    """Bring the section in step with the rules as the plan leaves them. A refusal adds nothing to the plan."""
    path = codex.agents_file(top)
    if obstacle := rules.obstacle_to_instructions(path, top):
        raise MnemoError(obstacle)
    files = git.list_files(top)
    found = [rule for rule in rules.as_planned(rules.all_rules(top, files), plan, top) if rule.loads and rule.body]
    personal = _personal(top, found)
    shared = [rule for rule in found if rule.path not in personal]
    current = plan.read(path)
    try:
        text = marked.with_section(current or "", SECTION, render(shared, top))
    except MnemoError as error:
        raise MnemoError(f"{path}: {error}") from None

    before, size = _size_with(path, current or ""), _size_with(path, text)
    below = max((codex.size_below(top, folder) for folder in codex.nested_folders(top, files)), default=0)
    # Files in subfolders count, unless they are cut off already.
    room = codex.AGENTS_LIMIT - (below if before + below <= codex.AGENTS_LIMIT else 0)
    if size > max(room, before):
        company = " with those in its subfolders" if room < codex.AGENTS_LIMIT else ""
        raise OverLimitError(
            f"{path}{company} would pass the {codex.AGENTS_LIMIT:,} bytes that Codex reads; "
            f"shorten it or the rules by {size - room:,} byte{'s' * (size - room > 1)}, then run `mnemo rules sync`"
        )
    if text != current:
        plan.edit(path, lambda _: text)
    return Synced(path, shared, [rule for rule in found if rule.path in personal], size, text != current)


def plan_refresh(plan: Plan, top: Path, withdrawn: str | None = None) -> list[str]:
    """As `plan_sync`, if there is a section, and with any refusal returned as a warning.

    A `withdrawn` rule leaves the section even when the rest cannot be brought in step.
    """
    if not exists(top):
        return []
    try:
        plan_sync(plan, top)
    except (OSError, MnemoError) as error:
        if withdrawn and isinstance(error, OverLimitError):
            plan.edit(codex.agents_file(top), lambda text: _without(text, withdrawn))
        return [f"the rules for Codex were not refreshed: {describe(error)}"]
    return []


def warnings(synced: Synced) -> list[str]:
    found = [f"{rule.path.name} is left out, since git ignores it" for rule in synced.left_out]
    found += (f"{rule.path.name}, line {fault.line}: {fault.message}" for rule in synced.rules for fault in rule.faults)
    if any(rule.paths for rule in synced.rules) and _is_read_by_claude(synced.path):
        found.append(f"CLAUDE.md brings in {synced.path.name}, so Claude Code loads the scoped rules in every session")
    return found


def render(found: Iterable[RuleFile], top: Path) -> str:
    """Rules for every file come first, then the others by file name, so that every machine writes the same."""
    ordered = sorted(found, key=lambda rule: (rule.base != top, bool(rule.paths), rule.path.as_posix()))
    return "\n".join([_INTRODUCTION, *(_block(rule, top) for rule in ordered)])


def _block(rule: RuleFile, top: Path) -> str:
    first = read_line(rule.body.partition("\n")[0])
    has_title = first.level == 1 and first.title and not first.indent
    # A rule's own headings stay below the one that states its scope.
    body = demote_headings(rule.body[first.end :] if has_title else rule.body, below=3).strip("\n")
    heading = first.title if has_title else " ".join(rule.path.stem.split())
    # CLAUDE.md often imports AGENTS.md, where an `@path` or a comment would act again.
    return instructions.escape(instructions.closed(f"### {heading}\n\n{_scope(rule, top)}\n\n{body}".rstrip())) + "\n"


def _scope(rule: RuleFile, top: Path) -> str:
    folder = (rule.base or top).relative_to(top).as_posix()
    where = "" if folder == "." else f" in {_listed([folder + '/'])}"
    if not rule.paths:
        return f"Applies to all work{where}."
    wanted = _listed([glob for glob in rule.paths if not glob.startswith("!")])
    exceptions = _listed([glob[1:] for glob in rule.paths if glob.startswith("!") and not glob.endswith("*/")])
    return f"Applies only to files{where} that match {wanted or 'nothing'}{exceptions and f', except {exceptions}'}."


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`".replace("\n", " ") for name in names)


def _personal(top: Path, found: Sequence[RuleFile]) -> set[Path]:
    """The files that git ignores one by one. Where it ignores the whole folder, they are still the project's rules."""
    any_new_rule = f"{RULES_FOLDER}/any-new-rule.md"
    names = [any_new_rule, *(rule.path.relative_to(top).as_posix() for rule in found)]
    if not os.path.lexists(top / ".git"):
        return set()
    listing = git.run(top, "check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(names))).stdout
    ignored = set(filter(None, os.fsdecode(listing).split("\0")))
    return set() if any_new_rule in ignored else {top / name for name in ignored}


def _is_read_by_claude(path: Path) -> bool:
    own = path.with_name("CLAUDE.md")
    reached = [own, *(file for _, file in rules.imported_files(rules.read_rule(own, None)))]
    return os.path.realpath(path) in map(os.path.realpath, reached)


def _size_with(path: Path, text: str) -> int:
    """On disk, with the file's own line ends and byte order mark."""
    trial = Plan()
    trial.edit(path, lambda _: text)
    written = [step.data or b"" for step in trial.steps if isinstance(step, Write)]
    return len(written[0]) if written else path.stat().st_size


def _without(text: str, rule: str) -> str:
    start, end = marked.find_section(text, SECTION) or (0, 0)
    content = text[start:end]
    item = instructions.find_item(instructions.items(content), rule)
    return text[:start] + instructions.remove_item(content, item) + text[end:] if item else text
