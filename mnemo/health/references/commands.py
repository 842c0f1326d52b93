"""The files and scripts that shell commands need."""

import posixpath
import re
from collections.abc import Iterator

from mnemo.guards.shell import runs
from mnemo.health.references.mention import Form, Mention, path_mention

_MAX_LINE_CHARS = 500
_INTERPRETERS = r"(?:ba|z)?sh|python[\d.]*|py|node|tsx|ts-node|bun|deno|ruby|php|perl|pwsh|source|Rscript|run"
_INPUT_OPTIONS = ("-r", "-f", "--file", "--config", "--project", "--manifest-path", "--requirement")
_READERS = ("pip", "pip3", "uv", "docker", "docker-compose", "podman", "kubectl", "cargo", "dotnet", "psql")
_MAKERS = ("mkdir", "touch", "rm", "rmdir", "echo", "git", "curl", "wget", "tee", "mv", "ln", "ssh", "scp", "gh")
_FOLDER_OPTIONS = ("-C", "--prefix", "--cwd", "--dir", "--directory")
_PACKAGE_OPTIONS = ("--filter", "-F", "--workspace", "workspace")
_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just", "composer", "deno")
_RUN = ("run", "run-script", "task")
# Without `run`, any other word may be the package manager's own command, or a program that a dependency brings.
_USUAL_SCRIPT = r"[\w-]+:[\w:.-]+|(?:dev|build|test|lint|format|typecheck|type-check|preview|clean|e2e)(?:-[\w-]+)?"


def mentions(block: str, start: int, *, is_inline: bool = False) -> Iterator[Mention]:
    """A `cd` holds for the lines after it too."""
    folder = ""
    for line in re.finditer(r"(?m)^[ \t]*+(?:[$>] )?([^#\s].*)", block):
        command = line[1].removesuffix("\\")
        if len(command) > _MAX_LINE_CHARS or not re.search(rf"/|\w\.\w|\b(?:cd|{'|'.join(_RUNNERS)}) ", command):
            continue
        if "<<" in command or re.match(r"git clone|ssh |(?:npm|pnpm|yarn) create|npx create-", command):
            return  # what follows is a file's text, or happens somewhere else
        position = 0
        for run in runs(re.sub(r"<[\w ./|:-]+>", "$_", command)):
            here = posixpath.normpath(posixpath.join(folder, run.folder)) if run.folder else folder
            for mention in () if run.is_wrapper else _needs(run.words, here, is_there=bool(run.folder)):
                found = _find_word(command, mention.written, position)
                if found >= 0 and not (is_inline and mention.form == "script" and _reads_as_english(run.words)):
                    position = found + len(mention.written)
                    yield mention._replace(start=start + line.start(1) + found)
        if alone := re.fullmatch(r"cd +(\S+)(?: +#.*)?\s*", command):
            step = alone[1]
            folder = posixpath.normpath(posixpath.join(folder, step)) if step.startswith("..") else step
            folder = folder if len(folder) < _MAX_LINE_CHARS else ""


def _find_word(command: str, word: str, position: int) -> int:
    while (position := command.find(word, position)) > 0 and command[position - 1] not in " \t\"'(;&|":
        position += 1
    return position


def _reads_as_english(words: list[str]) -> bool:
    return words[0] in ("make", "just") and len([word for word in words if word.isalpha()]) > 2


def _needs(words: list[str], folder: str, *, is_there: bool) -> Iterator[Mention]:
    """`is_there` if this very line goes to the folder, which a line above it may only seem to do."""
    if not words or words[0] in _MAKERS or "exec" in words[:3]:
        return
    if words[0] in _RUNNERS and (script := _script(words, folder, is_there)):
        yield script
    for before, word in zip(["", *words], words, strict=False):
        if before in ("-o", "--output", "--out", "--outfile", "--out-dir", "--outdir"):
            continue
        is_run = bool(re.fullmatch(_INTERPRETERS, before)) or (
            not before and word.startswith(("./", "scripts/", "bin/"))
        )
        is_read = (before in _INPUT_OPTIONS and words[0] in _READERS) or (before == "cp" and len(words) == 3)
        form: Form = "run" if is_run or is_read or before == "cd" else "argument"
        is_path = before == "cd" or re.search(r"/|\w\.\w", word)
        if is_path and not word.startswith("-") and (mention := path_mention(word, 0, form, folder)):
            yield mention


def _script(words: list[str], folder: str, is_there: bool) -> Mention | None:
    runner, package, operands = words[0], "", []
    rest = iter(words[1 : words.index("--") if "--" in words else None])
    for word in rest:
        option, has_value, value = word.partition("=")
        if option in _FOLDER_OPTIONS:
            folder, is_there = posixpath.join(folder, value if has_value else next(rest, "")), True
        elif option in _PACKAGE_OPTIONS or (option, runner) == ("-w", "npm"):
            package = value if has_value else next(rest, "")
        elif option in ("--if-present", "-f", "--file", "--justfile", "-g", "--global"):
            return None
        elif not word.startswith("-") and not has_value and not word.isdigit():
            operands.append(word)
            if runner != "npm" and word not in _RUN:
                break  # the options after it are the script's
    is_explicit = runner not in ("make", "just") and operands[:1] in ([word] for word in _RUN)
    name = "".join(operands[is_explicit : is_explicit + 1])
    if not is_explicit and runner not in ("make", "just"):
        is_own = (runner, name) in (("bun", "test"), ("bun", "build"), ("pnpm", "clean")) or runner in (
            "deno",
            "composer",
        )
        if is_own or not re.fullmatch("test|start" if runner == "npm" else f"start|{_USUAL_SCRIPT}", name):
            return None
    if (runner == "deno" and operands[:1] != ["task"]) or not re.fullmatch(r"\w(?:[\w:-]*\w)?", name) or "::" in name:
        return None
    return Mention(
        name, 0, "script", folder, runner, package or (f"./{folder}" if is_there and folder.strip("./") else "")
    )
