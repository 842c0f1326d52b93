"""Naming and layout habits, measured in a repository's files and git log."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from statistics import mode
from typing import NamedTuple

from mnemo import git
from mnemo.errors import MnemoError
from mnemo.git.history import LOG
from mnemo.masking.secrets import mask
from mnemo.memory import today
from mnemo.patterns.records import RECORD_AT, Observation
from mnemo.projects import Project
from mnemo.scope.languages import EXTENSIONS, language_of
from mnemo.textfile import read_any

_HABIT_SHARE = 0.8
_MAX_FILES_READ = 2000
_MAX_FILE_BYTES = 256 * 1024
_COMMITS = 500

_NOT_OURS = {"node_modules", "vendor", "third_party", "dist", "build", "generated", "venv", ".venv", "__pycache__"}
_NOT_CODE = {"markdown", "yaml", "json", "toml", "jupyter", "html"}
_TEST_FOLDERS = {"test", "tests", "spec", "specs", "__tests__"}
_SPELLINGS = {"typescript": "TypeScript", "javascript": "JavaScript", "php": "PHP", "sql": "SQL", "css": "CSS"}
_MODIFIERS = r"^[ \t]*+(?:(?:export|default|pub|public|private|internal|static|abstract|final|async) ){0,4}"
_DEFINITIONS = {
    "functions": rf"(?m){_MODIFIERS}(?:def|function|fn|fun|func) (\w+)",
    "classes and types": rf"(?m){_MODIFIERS}(?:class|struct|interface|enum|trait) (\w+)",
}
_TEST_NAMES = {
    r"test_.+": "test_*",
    r".+_test": "*_test",
    r".+_spec": "*_spec",
    r".+\.test": "*.test",
    r".+\.spec": "*.spec",
    r".+[a-z]Test": "*Test",
    r".+[a-z]Tests": "*Tests",
}


class _Vote(NamedTuple):
    """One file's or commit's way of settling a question."""

    question: str
    category: str
    habit: str
    example: str
    language: str = ""


def measure(project: Project) -> list[Observation]:
    """Find a repository's habits: what four in five of the files or commits that face a choice do."""
    if not project.in_git:
        raise MnemoError(f"{project.cwd} is not in a git repository; run the scan inside one")
    ballots: defaultdict[tuple[str, str], defaultdict[str, list[_Vote]]] = defaultdict(lambda: defaultdict(list))
    for vote in (*_file_votes(project.worktree), *_commit_votes(project.worktree)):
        ballots[vote.language, vote.question][vote.habit].append(vote)
    found = []
    for (language, _), answers in ballots.items():
        votes, total = max(answers.values(), key=len), sum(map(len, answers.values()))
        habit, category = votes[0].habit, votes[0].category
        if habit and len(votes) >= max(RECORD_AT, _HABIT_SHARE * total):
            examples = ", ".join(vote.example for vote in votes[:3])
            evidence = mask(f"{len(votes)} of {total} {'files' if language else 'commits'}, such as {examples}")[0]
            globs = tuple(f"*.{extension}" for extension in EXTENSIONS.get(language, ()))
            day, thread, times = str(today()), f"{project.identity}: {habit}", len(votes)
            found.append(Observation(habit, category, "scan", day, project.name, evidence, thread, times, globs))
    return found


def _file_votes(worktree: Path) -> Iterator[_Vote]:
    files = [
        (path, language)
        for path in map(PurePosixPath, sorted(git.list_files(worktree)))
        if (language := language_of(path.suffix[1:])) and language not in _NOT_CODE
        if _NOT_OURS.isdisjoint(path.parts) and ".min" not in path.suffixes
    ]
    every = len(files) // _MAX_FILES_READ + 1
    for number, (path, language) in enumerate(files):
        if (worktree / path).is_symlink() or not (worktree / path).is_file():
            continue
        name = _SPELLINGS.get(language, language.capitalize())
        votes = list(_path_votes(path, name))
        if number % every == 0:
            try:
                votes += _code_votes(read_any(worktree / path, _MAX_FILE_BYTES), str(path), language, name)
            except (OSError, MnemoError):
                continue  # unreadable, or too large to have been written by a person
        yield from (vote._replace(language=language) for vote in votes)


def _path_votes(path: PurePosixPath, name: str) -> Iterator[_Vote]:
    shown, folders = str(path), path.parts[:-1]
    form = next((form for pattern, form in _TEST_NAMES.items() if re.fullmatch(pattern, path.stem)), None)
    test_folder = next((folder for folder in folders if folder in _TEST_FOLDERS), None)
    if form:
        yield _Vote("test names", "naming_convention", f"Name {name} test files `{form}`.", shown)
        place = f"in `{test_folder}/`" if test_folder else "beside the code that they test"
        yield _Vote("test place", "code_structure", f"Put {name} tests {place}.", shown)
    elif not test_folder:
        yield _Vote("root", "code_structure", f"Keep {name} code under `{folders[0]}/`." if folders else "", shown)
        if case := _case(path.name.partition(".")[0]):
            yield _Vote("file names", "naming_convention", f"Name {name} files in {case}.", shown)


def _code_votes(text: str, path: str, language: str, name: str) -> Iterator[_Vote]:
    for what, pattern in _DEFINITIONS.items() if language != "go" else ():  # in Go, case means visibility
        cases = [(case, found) for found in re.findall(pattern, text) if (case := _case(found))]
        if cases:
            case = mode(case for case, _ in cases)
            example = next(found for each, found in cases if each == case)
            yield _Vote(what, "naming_convention", f"Name {name} {what} in {case}.", f"{example} in {path}")
    indents = re.findall(r"(?m)^[^\s#/*].*\n(\t|  +)(?=[^\s*])", text)
    if indents:
        indent = mode(indents)
        unit = "tabs" if indent == "\t" else f"{len(indent)} spaces"
        yield _Vote("indent", "coding_style", f"Indent {name} with {unit}.", path)
    if language in ("python", "javascript", "typescript", "ruby", "php") and (
        quotes := re.findall(r"""[=(,\[ ](['"])[^'"\n]{1,80}\1""", text)
    ):
        mark = "single" if mode(quotes) == "'" else "double"
        yield _Vote("quotes", "coding_style", f"Write {name} strings in {mark} quotes.", path)


def _commit_votes(worktree: Path) -> Iterator[_Vote]:
    log = git.ask(worktree, *LOG, "--no-merges", f"-{_COMMITS}", "--format=%h %s") or ""
    for line in log.splitlines():
        commit, _, subject = line.partition(" ")
        habit = ""
        if re.match(r"(?:feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\([^()]*\))?!?: ", subject):
            habit = "Write commit subjects as Conventional Commits, such as `fix(scope): summary`."
        elif re.match(r"\[?[A-Z]{2,10}-\d+", subject):
            habit = "Start commit subjects with the ticket's key, such as `ABC-123`."
        elif re.match(r"[\w./-]+: ", subject):
            habit = "Start commit subjects with the area that changed, such as `parser: summary`."
        elif subject[:1].isupper() and " " in subject and not subject.endswith("."):
            habit = "Write commit subjects with a capital letter, no prefix and no full stop."
        yield _Vote("subjects", "communication_style", habit, commit)


def _case(name: str) -> str | None:
    """A name's case convention; None for a single lower-case word, which fits several."""
    name = name.strip("_")
    if not (name.isascii() and name[:1].isalpha()) or name.isupper():
        return None
    if "_" in name or "-" in name:
        return ("snake_case" if "_" in name else "kebab-case") if name.islower() else None
    return "PascalCase" if name[0].isupper() else None if name.islower() else "camelCase"
