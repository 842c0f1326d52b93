"""Whether a new rule repeats or contradicts an instruction that the agent is given with it. Neither is touched."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mnemo.backends.project_rules import instruction_files, nested_files
from mnemo.backends.project_rules.passages import passages
from mnemo.errors import MnemoError
from mnemo.hosts import instructions
from mnemo.hosts.claude import globs
from mnemo.hosts.claude.rules import RuleFile
from mnemo.memory import Relation
from mnemo.projects import Project
from mnemo.text.stemming import stem_set
from mnemo.text.titles import one_line
from mnemo.textfile import read_text

_JUDGED = 4  # of the closest claims
_CLAIM_END = r"(?<=[.!?;。])(?<!\be\.g\.)(?<!\bi\.e\.)\s|\s(?:--|—)\s|,\s(?=no\b)|\n(?=\s*[-*+\d])|\Z"
_LABEL_WORDS = 4  # a line this short that ends in a colon claims nothing
_VERBS = {"conflict": "disagrees with", "duplicate": "repeats"}


class _Claim(NamedTuple):
    text: str
    stems: frozenset[str]
    line: int
    path: Path


def warnings(rule: RuleFile, text: str, project: Project) -> Iterator[str]:
    key = instructions.item_key(text)
    items = (item for item in rule.items if instructions.item_key(item.text) != key)
    if clash := _closest(text, (_Claim(item.text, stem_set(item.text), item.line, rule.path) for item in items)):
        remedy = "to replace that rule, run `mnemo undo`, then `mnemo contradict` with its text and the new one"
        yield f"{_said(*clash)} in {rule.path.name}; {remedy}"
    top = project.worktree
    files = (path for path, _ in instruction_files(project, nested_files(project)) if _shares_files(rule, path, top))
    if clash := _closest(text, (claim for path in files for claim in _claims_in(path))):
        relation, claim = clash
        name = claim.path.relative_to(top).as_posix() if claim.path.is_relative_to(top) else claim.path
        remedy = "change that line" if relation == "conflict" else "delete that line"
        yield f"{_said(*clash)} in {name}:{claim.line}; {remedy}, or run `mnemo undo`"


def _said(relation: Relation, claim: _Claim) -> str:
    from mnemo.masking.secrets import mask

    return f"it {_VERBS[relation]} “{one_line(mask(claim.text)[0], 100)}”"


def _closest(text: str, claims: Iterable[_Claim]) -> tuple[Relation, _Claim] | None:
    stems = stem_set(text)
    shared = ((len(stems & claim.stems), claim) for claim in claims)
    # Two words in common are chance, unless they are most of the rule.
    enough = max(2, min(3, len(stems) // 2 + 1), len(stems) // 3)
    close = [(count / len(stems | claim.stems), claim) for count, claim in shared if count >= enough]
    if not close:
        return None
    from mnemo.relations.relation import judge

    nearest = sorted(close, key=lambda each: -each[0])[:_JUDGED]
    verdicts = ((judge(claim.text, text)[0], claim) for _, claim in nearest)
    return next((verdict for verdict in verdicts if verdict[0] in _VERBS), None)


def _shares_files(rule: RuleFile, path: Path, top: Path) -> bool:
    """A CLAUDE.md in a subfolder speaks only for that folder, and a rule for other code may differ from it."""
    folder = path.parent.parent if path.parent.name == ".claude" else path.parent
    if not rule.paths or not path.name.startswith(("CLAUDE", "AGENTS")) or top not in folder.parents:
        return True
    inside = f"{folder.relative_to(top).as_posix()}/"
    samples = globs.samples(rule.paths)
    moved_in = (inside + sample.rpartition("/")[2] for sample in samples)
    return any(sample.startswith(inside) for sample in samples) or globs.matches_any(rule.paths, moved_in)


def _claims_in(path: Path) -> list[_Claim]:
    with suppress(OSError, MnemoError):
        return _claims(read_text(path), path)
    return []


@lru_cache(maxsize=256)  # a batch compares each of its rules with the same files
def _claims(text: str, path: Path) -> list[_Claim]:
    """Each passage whole, and each sentence and clause of it, since a passage often says several things."""
    found = []
    for item in passages(text):
        prose = re.sub(r"(?ms)^\s*(```|~~~).*?(?:^\s*\1|\Z)", lambda code: "\n" * code[0].count("\n"), item.text)
        for piece in re.finditer(f"(?s).+?(?:{_CLAIM_END})", prose):
            line = item.line + prose.count("\n", 0, piece.end() - len(piece[0].lstrip()))
            found.append((" ".join(piece[0].replace("**", "").split()).lstrip("-*+ ").rstrip(",;—- "), line))
        found.append((item.text, item.line))
    claims = (_Claim(claim, stem_set(claim), line, path) for claim, line in dict.fromkeys(found))
    return [claim for claim in claims if len(claim.stems) > _LABEL_WORDS or not claim.text.endswith(":")]
