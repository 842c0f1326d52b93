"""The marked section of AGENTS.md or GEMINI.md that repeats a project's rules, for a host that knows no scopes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mnemo.changes.plan import Plan, Write
from mnemo.errors import MnemoError
from mnemo.hosts import instructions, marked
from mnemo.hosts.base import Synced
from mnemo.hosts.claude import rules
from mnemo.hosts.claude.rules import RULES_FOLDER, RuleFile
from mnemo.hosts.registry import all_hosts
from mnemo.markdown.lines import demote_headings, read_line
from mnemo.projects import real_path

SECTION = "rules"

_INTRODUCTION = (
    "## Project rules\n\n"
    f"Copied from `{RULES_FOLDER}/` by `mnemo rules sync`: change them there, not here. "
    "Scopes are gitignore patterns.\n"
)
_POINTERS = (
    "### Rules for some files\n\nBefore you work on such a file, read its rules, unless you have them already.\n"
)
# Where only one machine's set-up calls for pointers, this tells the others, so that they all write the same section.
_KEEP_POINTERS = "<!-- mnemo: another agent loads this file too; delete this line to have scoped rules in full -->\n"


def is_in(path: Path, plan: Plan | None = None) -> bool:
    """Whether a file has the section, be it a damaged one."""
    try:
        text = (plan or Plan()).read(path) or ""
    except (OSError, MnemoError):
        return False
    try:
        return f"mnemo:{SECTION}:" in text and marked.find_section(text, SECTION) is not None
    except MnemoError:
        return True


def planned_text(plan: Plan, top: Path, path: Path, found: Sequence[RuleFile], *, may_import: bool = False) -> str:
    """The whole file, with its section in step. `may_import` if no other host follows an `@path` there."""
    if obstacle := rules.obstacle_to_instructions(path, top):
        raise MnemoError(obstacle)
    target = real_path(path)  # two hosts may have one file under two names
    current, content = plan.read(target) or "", _render(plan, top, target, found, may_import)
    try:
        return marked.with_section(current, SECTION, content)
    except MnemoError as error:
        raise MnemoError(f"{path}: {error}") from None


def plan_text(plan: Plan, path: Path, text: str, found: Sequence[RuleFile]) -> Synced:
    if text != plan.read(real_path(path)):
        plan.edit(real_path(path), lambda _: text)
    return Synced(path, len(found), size_with(path, text), text != Plan().read(path))


def plan_withdrawal(plan: Plan, top: Path, path: Path, rule: str) -> None:
    def without(text: str) -> str:
        start, end = marked.find_section(text, SECTION) or (0, 0)
        item = instructions.find_item(instructions.items(text[start:end]), rule)
        return text[:start] + instructions.remove_item(text[start:end], item) + text[end:] if item else text

    with suppress(OSError, MnemoError):  # the caller has said why it is out of step
        if not rules.obstacle_to_instructions(path, top) and is_in(real_path(path), plan):
            plan.edit(real_path(path), without)


def why_missed(path: Path, name: str) -> str | None:
    return None if is_in(path) else f"it does not read {RULES_FOLDER}; run `mnemo rules sync --to {name}`"


def pointed_at(path: Path, top: Path, found: Sequence[RuleFile]) -> list[Path]:
    """The rule files that this file's section only names."""
    text = (Plan().read(path) or "") if is_in(path) else ""
    return [rule.path for rule in found if _pointer(rule, top) in text]


def size_with(path: Path, text: str) -> int:
    """On disk, with the file's own line ends and byte order mark."""
    trial = Plan()
    trial.edit(path, lambda _: text)
    written = [step.data or b"" for step in trial.steps if isinstance(step, Write)]
    return len(written[0]) if written else path.stat().st_size


def scope_in_words(rule: RuleFile, top: Path) -> str:
    folder = (rule.base or top).relative_to(top).as_posix()
    where = "" if folder == "." else f" in {_listed([folder + '/'])}"
    if not rule.paths:
        return f"all work{where}"
    wanted = _listed([glob for glob in rule.paths if not glob.startswith("!")])
    exceptions = _listed([glob[1:] for glob in rule.paths if glob.startswith("!") and not glob.endswith("*/")])
    return f"files{where} that match {wanted or 'nothing'}{exceptions and f', except {exceptions}'}"


def _render(plan: Plan, top: Path, path: Path, found: Sequence[RuleFile], may_import: bool) -> str:
    """Where a host that reads the rule files would load it too, a rule is imported, or a scoped one pointed at."""

    def is_repeated(*, here: bool) -> bool:
        return any(each.would_repeat(plan, top, path, here=here) for each in all_hosts())

    scoped = [rule for rule in found if rule.paths or rule.base != top]
    is_for_project = is_repeated(here=False)
    is_kept = _KEEP_POINTERS in (plan.read(path) or "") or (
        bool(scoped) and not is_for_project and is_repeated(here=True)
    )
    pointed = {rule.path for rule in scoped if is_for_project or is_kept}
    imports = {rule.path: _import(rule, top) for rule in found if may_import and (is_for_project or is_kept)}
    pointed -= {path for path, line in imports.items() if line}
    parts = [
        _INTRODUCTION,
        *[_KEEP_POINTERS] * is_kept,
        *(imports.get(rule.path) or _block(rule, top) for rule in found if rule.path not in pointed),
    ]
    lines = "".join(_pointer(rule, top) for rule in scoped if rule.path in pointed)
    return "\n".join([*parts, _POINTERS, lines] if lines else parts)


def _block(rule: RuleFile, top: Path) -> str:
    first = read_line(rule.body.partition("\n")[0])
    has_title = first.level == 1 and first.title and not first.indent
    # A rule's own headings stay below the one that states its scope.
    body = demote_headings(rule.body[first.end :] if has_title else rule.body, below=3).strip("\n")
    heading = first.title if has_title else " ".join(rule.path.stem.split())
    scope = f"Applies {'only to' if rule.paths else 'to'} {scope_in_words(rule, top)}."
    # CLAUDE.md often imports AGENTS.md, where an `@path` or a comment would act again.
    return instructions.escape(instructions.closed(f"### {heading}\n\n{scope}\n\n{body}".rstrip())) + "\n"


def _import(rule: RuleFile, top: Path) -> str | None:
    """None for a name that an import cannot spell."""
    name = rule.path.relative_to(top).as_posix()
    scope = instructions.escape(f"For {scope_in_words(rule, top)}:")
    return f"{scope} @./{name}\n" if re.fullmatch(r"[\w./-]+", name) else None


def _pointer(rule: RuleFile, top: Path) -> str:
    name = _listed([rule.path.relative_to(top).as_posix()])
    return instructions.escape(f"- For {scope_in_words(rule, top)}: {name}") + "\n"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`".replace("\n", " ") for name in names)
