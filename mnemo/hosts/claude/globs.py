"""A rule's globs, as Claude Code reads them: gitignore patterns in any letter case, with commas and braces.

pathspec is not used: it follows git where the host does not (`dir/**`, `[!x]`), and its regexes can backtrack for long.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

MAX_EXPANSIONS = 1000
MAX_GLOB_CHARS = 4096

_ANY_FOLDERS = "(?:[^/]+/)*"
_NO_WHOLE_FOLDERS = "!*/"
_UNNAMED = "\x01"  # in a sample path, a name that only a wildcard matches


class _Pattern(NamedTuple):
    excludes: bool
    folders_only: bool
    regex: re.Pattern[str]


def split(value: str) -> list[str]:
    """The globs in a string: it is cut at each comma outside braces, escaped or not."""
    parts, start, depth = [], 0, 0
    for at, char in enumerate(value):
        depth += (char == "{") - (char == "}")
        if char == "," and depth == 0:
            parts.append(value[start:at])
            start = at + 1
    return [part.strip() for part in (*parts, value[start:]) if part.strip()]


def expand(glob: str) -> list[str]:
    """Each spelling of a glob with braces. One with more than MAX_EXPANSIONS of them stays as it is."""
    done, waiting = [], [glob]
    while waiting and len(glob) <= MAX_GLOB_CHARS:
        current = waiting.pop()
        closing = current.find("}", current.find("{") + 1)
        opening = current.rfind("{", 0, max(closing, 0))
        if opening < 0 or closing == opening + 1:
            done.append(current)
            continue
        choices = reversed(current[opening + 1 : closing].split(","))
        waiting += (current[:opening] + choice.strip() + current[closing + 1 :] for choice in choices)
        if len(done) + len(waiting) > MAX_EXPANSIONS:
            return [glob]
    return list(dict.fromkeys(done)) or [glob]


def is_scoped(globs: Sequence[str]) -> bool:
    """False if the host loads a rule with these globs at start-up, as if it had none."""
    return any(pattern != "**" for pattern in _effective(tuple(globs)))


def matches(globs: Sequence[str], path: str) -> bool:
    """Whether touching a file, given from the root with `/`, brings in a rule with these globs."""
    return _matches(_compiled(tuple(globs)), path)


def matches_any(globs: Sequence[str], paths: Iterable[str]) -> bool:
    return any(matching(globs, paths))


def matching(globs: Sequence[str], paths: Iterable[str]) -> Iterator[str]:
    patterns = _compiled(tuple(globs))
    return (path for path in candidates(globs, paths) if _matches(patterns, path))


def candidates(globs: Sequence[str], paths: Iterable[str]) -> Iterator[str]:
    """The paths that may match. Most paths of a large repository are ruled out by a word that they lack."""
    wanted = wanted_spellings(globs)
    words = {max(re.split(r"\[.*\]|[^a-z0-9_./-]|(?<!\w)/|/(?!\w)", spelling.lower()), key=len) for spelling in wanted}
    may_match = re.compile("|".join(map(re.escape, words))).search
    return (path for path in paths if may_match(path.lower()))


def wanted_spellings(globs: Sequence[str]) -> list[str]:
    """The patterns of which a matching path fits at least one."""
    return [spelling for spelling in _effective(tuple(globs)) if not spelling.startswith("!")]


def covers(outer: Sequence[str], inner: Sequence[str]) -> bool:
    """Whether `outer` loads wherever `inner` does, also for files yet to be made. No globs means everywhere."""
    if not outer or tuple(outer) == tuple(inner):
        return True
    paths = samples(tuple(inner))
    if not paths or not all(matches(outer, path) for path in paths):
        return False
    has_other_exceptions = any(glob.startswith("!") and glob not in inner for glob in outer)
    return not (has_other_exceptions and any(_UNNAMED in path for path in paths))


@lru_cache(maxsize=4096)
def samples(globs: tuple[str, ...]) -> tuple[str, ...]:
    """Made-up paths that stand for all that the globs match."""
    paths = []
    for glob in _spellings(globs):
        if glob.startswith("!"):
            continue
        body = glob.removesuffix("/**").removesuffix("/")
        name = body.lstrip("/") if "/" in body else f"**/{body}"
        name += "/**/*" if body != glob else ""
        for folders in ("", f"{_UNNAMED}/{_UNNAMED}/"):
            spread = name.replace("**/", folders)
            paths.append(re.sub(r"\\(.)|[*?]|\[[^\]]{1,80}\]", lambda part: part[1] or _UNNAMED, spread))
    return tuple(dict.fromkeys(paths))


def escape(path: str) -> str:
    """A glob for a literal path. Some characters have no escape that the host honours, so `?` stands in."""
    glob = re.sub(r"[,{}\\\x00-\x1f\ud800-\udfff]|(?<=--)-|^\s|\s$", "?", path)
    return re.sub(r"([\[\]*]|^[#!])", r"\\\1", glob)


def repair(value: str, root: Path, cwd: Path) -> list[str] | None:
    """What someone who typed this meant, as globs that the host can match; None if it lies outside `root`."""
    value = value.strip().replace("\0", "")
    parts = [value] if "," in value and os.path.lexists(cwd / value) else split(value)
    repaired = [_repair_one(part, root, cwd) for part in parts]
    return None if None in repaired else [glob for glob in repaired if glob]


def fault(glob: str) -> str | None:
    """Why a glob can never do what it seems to, as words that follow the glob; None if it can."""
    body = glob.removeprefix("!")
    if body.startswith(("./", "../", "~/")) or re.match(r"[A-Za-z]:[\\/]|/(?:home|Users)/[^/*]+/", body):
        return "matches nothing; start it at the project's root, as in src/api/**"
    if glob.startswith("#"):
        return "is read as a comment; write \\# for the first character"
    if _escape_route_names(body) != body:
        return "does not match a name with brackets; write \\[ and \\]"
    if "/" not in body and re.search(r"\w\\[\w*]", body):
        return "matches nothing; write / between folders"
    if any(re.search(r"[{}]|\\$", spelling) for spelling in expand(body)):
        return f"has a literal brace or comma, or over {MAX_EXPANSIONS} spellings; write ? for such a character"
    if not _compiled((body,)):
        return "is not a valid pattern; close its [, or write \\["
    return None


def idle_exception(glob: str, globs: Sequence[str]) -> str | None:
    """As `fault`, for a `!glob` among `globs` that leaves in what it names."""
    if not glob.startswith("!") or glob == _NO_WHOLE_FOLDERS:
        return None
    endings = dict.fromkeys(["", *(os.path.splitext(path)[1] for path in samples(tuple(globs)))])
    named = (path + ending * path.endswith(_UNNAMED) for path in samples((glob[1:],)) for ending in endings)
    remedy = f"end each folder with /**/*, and put `{_NO_WHOLE_FOLDERS}` before it"
    return f"does not exclude; {remedy}" if matches_any(globs, named) else None


def with_working_exceptions(globs: Sequence[str], root: Path) -> list[str]:
    """Nothing can be excluded from a folder that is matched as a whole, so its files are matched one by one."""
    if not any(glob.startswith("!") for glob in globs):
        return list(globs)
    spelled_out = []
    for glob in globs:
        sign, body = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
        is_folder = body.endswith(("/**", "/")) or os.path.isdir(root / body.lstrip("/"))
        spelled_out.append(f"{sign}{body.removesuffix('**').rstrip('/')}/**/*" if is_folder else glob)
    wanted = [glob for glob in spelled_out if not glob.startswith("!")] or ["**/*"]
    exceptions = [glob for glob in spelled_out if glob.startswith("!")]
    if any(glob.endswith("*") for glob in wanted):
        wanted.append(_NO_WHOLE_FOLDERS)
    return wanted + exceptions


def _repair_one(glob: str, root: Path, cwd: Path) -> str | None:
    if len(glob) > 1 and glob[0] == glob[-1] and glob[0] in "\"'`":
        glob = glob[1:-1]
    sign, glob = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    if "/" not in glob:
        glob = re.sub(r"\\(?![\[\]#! ])", "/", glob)  # typed on Windows
    glob = re.sub("//+", "/", os.path.expanduser(glob) if glob.startswith("~/") else glob)
    steps = glob.split("/")
    if "." in steps or ".." in steps or _is_on_this_machine(glob, root):
        from_root = glob.startswith("/") and not _is_on_this_machine(glob, root)
        place = Path(os.path.realpath(root / glob[1:] if from_root else cwd / glob))
        if not place.is_relative_to(root):
            return None
        known = next(folder for folder in (place, *place.parents) if os.path.lexists(folder))
        names = [*map(escape, known.relative_to(root).parts), *place.relative_to(known).parts]
        glob = "/" + "/".join([*names, "**"] if place.is_dir() else names)
    elif re.search(r"[\[{,]", glob) and os.path.lexists(root / glob.lstrip("/")):
        glob = escape(glob)
    glob = re.sub(r"(?<=--)-|[\x00-\x1f]", "?", _escape_route_names(glob))
    return sign + ("\\" + glob if glob.startswith("#") else glob)


def _is_on_this_machine(glob: str, root: Path) -> bool:
    """Whether `/a/b/c` is a path of the file system, and not one from the project's root."""
    if not os.path.isabs(glob):
        return False
    if Path(os.path.realpath(glob)).is_relative_to(root):
        return True
    top = Path(glob).parts[:3]
    return len(top) == 3 and os.path.lexists(Path(*top)) and not os.path.lexists(root / top[1])


def _escape_route_names(glob: str) -> str:
    """`[id]` and `[...slug]` as whole names are a web framework's folders, not sets of characters."""
    return re.sub(r"(?<![^/])\[\[?(?:\.\.\.)?[A-Za-z_][\w=]+\]\]?(?![^/.])", lambda name: escape(name[0]), glob)


def _spellings(globs: tuple[str, ...]) -> list[str]:
    return [spelling for value in globs for glob in split(value) for spelling in expand(glob)]


@lru_cache(maxsize=4096)
def _effective(globs: tuple[str, ...]) -> tuple[str, ...]:
    """The host drops a closing `/**`, which is why `src/**` also matches `lib/src/`."""
    return tuple(filter(None, (spelling.removesuffix("/**") for spelling in _spellings(globs))))


@lru_cache(maxsize=4096)
def _compiled(globs: tuple[str, ...]) -> tuple[_Pattern, ...]:
    return tuple(filter(None, map(_compile, _effective(globs))))


def _matches(patterns: tuple[_Pattern, ...], path: str) -> bool:
    # As in git, the last pattern that fits decides, and a folder that is in keeps everything below it in.
    end = 0
    while end < len(path):
        slash = path.find("/", end + 1)
        end = slash if slash >= 0 else len(path)
        for pattern in reversed(patterns):
            if (slash >= 0 or not pattern.folders_only) and pattern.regex.fullmatch(path, 0, end):
                if not pattern.excludes:
                    return True
                break
    return False


def _compile(pattern: str) -> _Pattern | None:
    if pattern.startswith("#") or len(pattern) > MAX_GLOB_CHARS:
        return None
    body = pattern.removeprefix("!").removesuffix("/")
    names = body.removeprefix("/").split("/") if "/" in body else ["**", body]
    with_subfolders = pattern.endswith("/**/") and names[0] != "**"
    if names[-1] == "**":
        names = names[:-1] if with_subfolders else [*names, "*"]
    runs = [""]
    for name in names:
        if name == "**":
            runs.append("")
        elif (translated := _name_regex(name)) is None:
            return None
        else:
            runs[-1] += translated + "/"
    if not runs[-1]:
        return None
    regex = join_at_wildcards(runs, _ANY_FOLDERS).removesuffix("/") + ("(?:/.*)?" if with_subfolders else "")
    return _Pattern(pattern.startswith("!"), pattern.endswith("/"), re.compile(regex, re.IGNORECASE))


def _name_regex(name: str) -> str | None:
    runs = [""]
    for part in re.findall(r"\\.|\[[^\]]*+\]?|\*+|.", name, re.DOTALL):
        if part[0] == "*":
            runs.append("")
        elif part[0] != "[":
            runs[-1] += "[^/]" if part == "?" else re.escape(part[-1])
        elif part.endswith("]"):
            runs[-1] += _set_regex(part[1:-1])
        else:
            return None
    return join_at_wildcards(runs, "[^/]*") if name else None


def _set_regex(members: str) -> str:
    """The host knows no negated sets and no named classes, and drops a backward range."""
    ranges = re.findall(r"\\?(.)(?:-(.))?", members)
    inside = "".join(f"{re.escape(low)}-{re.escape(high or low)}" for low, high in ranges if low <= (high or low))
    return f"[{inside}]" if inside and "*" not in members else "(?!)"


def join_at_wildcards(runs: list[str], wildcard: str) -> str:
    """Each inner run is taken at its first place and never tried again, so matching cannot blow up."""
    if len(runs) == 1:
        return runs[0]
    inner = "".join(f"(?>{wildcard}?{run})" for run in runs[1:-1] if run)
    return f"{runs[0]}{inner}{wildcard}{runs[-1]}"
