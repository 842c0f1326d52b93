"""Where Claude Code keeps its settings and a project's memory, worked out as it does."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mnemo.errors import MnemoError
from mnemo.hosts.base import InstructionFile
from mnemo.projects import Project
from mnemo.textfile import read_any

TITLE = "Claude Code"
FILES = r"(?:(.+?)/)??(?:(?:\.claude/)?CLAUDE\.md|CLAUDE\.local\.md|\.claude/rules/.+\.md)"

MAX_HOPS = 4  # of imports

_SLUG_LIMIT = 200
# The endings of the files that it imports, as far as they were tried. It passes over `.mdc`, `.mdx` and `.markdown`.
_IMPORTED = (
    "md txt text rst adoc asciidoc org tex json yaml yml toml xml csv html htm css scss sass less js mjs cjs jsx ts "
    "tsx mts cts py pyi pyw rb erb rake go rs java kt kts scala c h cc cpp cxx hpp hxx cs swift sh bash zsh fish ps1 "
    "bat cmd env ini cfg conf config properties sql graphql gql proto vue svelte astro ejs hbs pug php pl pm lua r "
    "dart ex exs erl hrl clj cljs edn hs elm ml mli f90 cmake make gradle sbt lock log diff patch"
)
_OFF_SWITCH = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"


def config_dir() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")))


def project_slug(root: str | os.PathLike[str]) -> str:
    """The name of a project's folder under `projects/`. The host is JavaScript, so it sees UTF-16 units."""
    data = os.fspath(root).encode("utf-16-le", "surrogatepass")
    units = [low | high << 8 for low, high in zip(data[::2], data[1::2], strict=True)]
    slug = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= _SLUG_LIMIT:
        return slug
    code = 0
    for unit in units:
        code = (code * 31 + unit) % 2**32
    return f"{slug[:_SLUG_LIMIT]}-{_base36(min(code, 2**32 - code))}"


def is_used(top: Path) -> bool:
    return os.path.isdir(top / ".claude") or os.path.isfile(top / "CLAUDE.md")


def files_for(project: Project, path: Path) -> list[Path]:
    from mnemo.hosts.claude import loading

    return [each.path for each in loading.for_file(project, path) if each.level == "project" and not each.is_rule_file]


def why_missed(top: Path, rule: object, path: Path | None) -> str | None:
    """The rule files are its own."""
    return None


def would_repeat(plan: object, top: Path, file: Path, *, here: bool) -> bool:
    from mnemo.hosts.claude import loading

    return loading.would_load(top, file, here=here)


def instruction_files(project: Project) -> tuple[InstructionFile, InstructionFile]:
    """Where it reads AGENTS.md, that is the project's: a new CLAUDE.md would switch it off."""
    top = project.worktree
    names = ["CLAUDE.md", ".claude/CLAUDE.md"] if project.in_git else ["CLAUDE.md"]
    if not os.path.isfile(top / "CLAUDE.local.md"):
        names += ("AGENTS.md", ".claude/AGENTS.md")
    own = next((top / name for name in names if os.path.exists(top / name)), top / "CLAUDE.md")
    return InstructionFile(own), InstructionFile(config_dir() / "CLAUDE.md")


def file_to_create(project: Project) -> Path:
    from mnemo.hosts.claude import loading

    return project.worktree / ("AGENTS.md" if loading.reads_an_agents_md(project) else "CLAUDE.md")


def reads_rules(top: Path | None) -> bool:
    return True


def memory_dir(project: Project, *, user_level: bool = False) -> Path:
    """The project's auto-memory folder is that of a session started at the top of its checkout."""
    if user_level:
        return config_dir() / "memory"
    for _, settings in _settings(project):
        chosen = settings.get("autoMemoryDirectory")
        if isinstance(chosen, str):
            if folder := _usable_folder(chosen):
                return folder
            break
    return config_dir() / "projects" / project_slug(_main_checkout(project)) / "memory"


def loads_memory_dir(*, user_level: bool) -> bool:
    """The user-level folder is only a convention among users."""
    return not user_level


def why_no_memory(project: Project) -> str | None:
    if not os.path.isdir(config_dir()):
        return f"{TITLE} is not set up here ({config_dir()} is missing)"
    cause = auto_memory_off(project)
    return cause and f"{TITLE}'s auto-memory is off ({cause})"


def auto_memory_off(project: Project) -> str | None:
    """What turns auto-memory off for this project; None while it is on."""
    sources = list(_settings(project))
    switches = [(f"in {path}", settings.get("env")) for path, settings in sources]
    for place, variables in (*switches, ("in the environment", dict(os.environ))):
        if isinstance(variables, dict) and _OFF_SWITCH in variables:
            value = str(variables[_OFF_SWITCH]).strip().lower()
            if value in ("1", "true", "yes", "on"):
                return f"{_OFF_SWITCH} is set {place}"
            if value in ("0", "false", "no", "off"):
                return None
            break
    for path, settings in sources:
        enabled = settings.get("autoMemoryEnabled")
        if isinstance(enabled, bool):
            return None if enabled else f"autoMemoryEnabled is false in {path}"
    return None


def imported_file(importer: Path, target: str) -> Path | None:
    """The text file that `@target` brings in. It starts from where the importing file really is."""
    folder = Path(os.path.realpath(importer)).parent
    bare = target.rstrip(".,;:!?)}")  # the end of a sentence, which it forgives only after `.md`
    for name in (target, bare) if bare.lower().endswith(".md") else (target,):
        path = Path(os.path.normpath(folder / os.path.expanduser(name.replace("\0", ""))))
        if os.path.isfile(path):
            return path if path.suffix.lower()[1:] in ("", *_IMPORTED.split()) else None
    return None


def excluded_instructions(project: Project) -> list[str]:
    """The globs of `claudeMdExcludes`, which are matched against whole paths."""
    listed = (settings.get("claudeMdExcludes") for _, settings in _settings(project))
    globs = (glob for each in listed if isinstance(each, list) for glob in each if isinstance(glob, str))
    return ["/" + glob.lstrip("/") for glob in globs if glob]


def reads_agents_md_too() -> bool:
    """Whether the user has asked for AGENTS.md also where there is a CLAUDE.md."""
    value: Any = read_settings(config_dir() / "settings.json")
    for key in ("pluginConfigs", "agents-md@builtin", "options", "instructionFiles"):
        value = value.get(key) if isinstance(value, dict) else None
    return bool(value == "claude-md-and-agents-md")


def read_settings(path: Path) -> dict[str, Any]:
    """Another program's JSON settings. That program ignores a missing or broken file, and so do we."""
    try:
        settings = json.loads(read_any(path))
    except (OSError, ValueError, RecursionError, MnemoError):
        return {}
    return settings if isinstance(settings, dict) else {}


def _main_checkout(project: Project) -> Path:
    """It takes a worktree for a project of its own while git's link back to it is broken, as after `mv`."""
    if project.worktree != project.root:
        marker = project.worktree / ".git"
        with suppress(OSError, ValueError):
            own = project.worktree / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
            if Path(os.path.realpath(own / os.fsdecode((own / "gitdir").read_bytes()).strip())) != marker:
                return project.worktree
    return project.root


def _settings(project: Project) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The settings files that apply, strongest first."""
    paths = (
        project.root / ".claude" / "settings.local.json",
        project.worktree / ".claude" / "settings.local.json",
        project.worktree / ".claude" / "settings.json",
        config_dir() / "settings.json",
    )
    return ((path, read_settings(path)) for path in dict.fromkeys(paths))


def _usable_folder(value: str) -> Path | None:
    if "\0" in value:
        return None
    in_home = value.startswith(("~/", "~\\"))
    folder = Path(os.path.normpath(Path.home() / value[2:].lstrip("/\\") if in_home else value))
    too_wide = folder == folder.parent or (in_home and Path.home().is_relative_to(folder))
    return folder if folder.is_absolute() and not too_wide else None


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
