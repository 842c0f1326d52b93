"""A project's rules as `.mdc` files. A comment marks each as generated, and no file without it is touched."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.hosts import agent_files, instructions, rules_section
from mnemo.hosts.base import Synced
from mnemo.hosts.claude import globs
from mnemo.hosts.claude.rules import RULES_FOLDER, RuleFile
from mnemo.hosts.other_rules import GENERATED, OtherRule
from mnemo.projects import is_inside, real_path

FOLDER = ".cursor/rules"
# It keeps the folder synced while there is no rule to copy.
_SWITCH = f"{FOLDER}/.mnemo"
_SWITCH_TEXT = f"mnemo copies {RULES_FOLDER}/ into this folder. To stop that, delete this file.\n"
_ADVICE = ": change that file. To make this one yours, delete this line. -->"
_MARK = rf"(?m)^{re.escape(GENERATED)} from (.+){re.escape(_ADVICE)}$"


def copy_path(top: Path) -> Path:
    return top / FOLDER


def is_synced(plan: Plan, top: Path) -> bool:
    with suppress(OSError, MnemoError):
        return plan.read(top / _SWITCH) is not None
    return False


def plan_sync(plan: Plan, top: Path, found: Sequence[RuleFile]) -> Synced:
    folder = top / FOLDER
    if not is_inside(folder, top) or real_path(folder) == real_path(top / RULES_FOLDER):
        raise MnemoError(f"{folder} links to {RULES_FOLDER}, into .git or out of the project; make it a real folder")
    if (top / _SWITCH).is_symlink():
        raise MnemoError(f"{top / _SWITCH} is a link; remove it")
    if not (taken := next(place for place in (folder, *folder.parents) if os.path.lexists(place))).is_dir():
        raise MnemoError(f"{taken} is not a folder; move it away")
    own = [rule for rule in agent_files.other_rules(top, git.list_files(top)) if rule.agent == "cursor"]
    texts = {_source(rule, top): text for rule in found if (text := _copy(rule, top, own))}
    copies, before = dict(_copies(plan, folder)), plan.steps
    places = {source: path for path, source in reversed(copies.items()) if source in texts}
    for path in set(copies) - set(places.values()):
        plan.remove(path)
    for source, text in texts.items():
        _plan_copy(plan, places.get(source) or _free_path(plan, folder, source), text)
    if not is_synced(plan, top):
        plan.write(top / _SWITCH, _SWITCH_TEXT)
    size = sum(len(text.encode("utf-8", "replace")) for text in texts.values())
    return Synced(folder, len(found), size, plan.steps != before)


def _plan_copy(plan: Plan, path: Path, text: str) -> None:
    """It starts as all that is above its first rule, so that undoing one save leaves the file to later ones."""
    head = text[: text.index(_ADVICE) + len(_ADVICE) + 1]
    first = next(iter(instructions.items(text[len(head) :])), None)
    above = text[len(head) :].split("\n")[: first.line - 1] if first else []
    if (plan.read(path) or "").split() != text.split():  # a formatter may have changed its spacing
        plan.edit(path, lambda _: text, skeleton=head + "".join(f"{line}\n" for line in above))


def _source(rule: RuleFile, top: Path) -> str:
    return " ".join(rule.path.relative_to(top).as_posix().replace("-->", "").split())


def _copies(plan: Plan, folder: Path) -> Iterator[tuple[Path, str]]:
    """Each generated file, with the rule file that it was made from."""
    planned = (step.path for step in plan.steps if step.path.parent == folder and step.path.suffix == ".mdc")
    for path in sorted({*folder.glob("*.mdc"), *planned}):
        with suppress(OSError, MnemoError):
            if not path.is_symlink() and (mark := re.search(_MARK, plan.read(path) or "")):
                yield path, mark[1]


def _copy(rule: RuleFile, top: Path, own: Sequence[OtherRule]) -> str | None:
    """None if Cursor's own files already say all of it for the same files, as they do of a rule imported from them."""
    origin = [each for each in own if each.path == top / rule.origin]
    loading = (each for each in own if each.base == rule.base and each.when != "request")
    covering = [*origin, *(each for each in loading if globs.covers(each.scope, rule.paths))]
    known = {_key(item.text) for each in covering for item in each.items}
    # An import masks secrets, so such a line differs from its original.
    new = [item for item in rule.items if _key(item.text) not in known and not (origin and "[REDACTED" in item.text)]
    if rule.items and not new:
        return None
    listed = "\n".join(instructions.render_item(item.text, only_for=item.only_for) for item in new)
    body = rule.body if len(new) == len(rule.items) else listed
    scope = _globs(rule, top)
    has_exceptions = any(glob.startswith("!") for glob in rule.paths)
    note = f"Applies only to {rules_section.scope_in_words(rule, top)}.\n\n" if has_exceptions else ""
    header = f"globs: {','.join(scope)}\nalwaysApply: false" if scope else "alwaysApply: true"
    return f"---\n{header}\n---\n{GENERATED} from {_source(rule, top)}{_ADVICE}\n\n{note}{body.strip()}\n"


def _key(text: str) -> str:
    """An import points links from their new folder."""
    return instructions.item_key(re.sub(r"\]\([^()\s]*\)", "]", text))


def _globs(rule: RuleFile, top: Path) -> list[str]:
    """From the top, with no braces, as Cursor cuts the list at every comma. It is not known to take exceptions."""
    base = rule.base or top
    folder = "" if base == top else globs.escape(base.relative_to(top).as_posix()) + "/"
    spellings = (each for value in rule.paths for each in globs.expand(value) if not each.startswith(("!", "./")))
    scope = [folder + plain for glob in spellings for plain in _as_plain(glob, base)]
    return [re.sub(r",|(?<=--)-", "?", glob) for glob in dict.fromkeys(scope)] or ([f"{folder}**"] if folder else [])


def _as_plain(glob: str, base: Path) -> list[str]:
    """A gitignore pattern as ordinary globs, which start at the top and match only files."""
    body = glob.lstrip("/").removesuffix("/**").removesuffix("/*").removesuffix("/**").removesuffix("/")
    start = "" if "/" in glob.removesuffix("/**").removesuffix("/") or body.startswith("**") else "**/"
    is_folder = body != glob.lstrip("/") or os.path.isdir(base / body)
    if is_folder or not body:
        return [f"{start}{body}/**".lstrip("/")]
    may_be_folder = "." not in body.rpartition("/")[2] and not os.path.isfile(base / body)
    return [start + body, *[f"{start}{body}/**"] * may_be_folder]


def _free_path(plan: Plan, folder: Path, source: str) -> Path:
    stem = re.sub(r"[/\s]+", "-", source.replace(f"{RULES_FOLDER}/", "").removesuffix(".md")).lstrip(".")
    taken = {name.lower() for name in os.listdir(folder)} if folder.is_dir() else set()
    taken |= {step.path.name.lower() for step in plan.steps if step.path.parent == folder}
    names = (f"{stem}{ending}.mdc" for ending in ("", "-mnemo", *(f"-mnemo-{n}" for n in range(2, len(taken) + 3))))
    return folder / next(name for name in names if name.lower() not in taken)
