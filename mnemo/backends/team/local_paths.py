"""Takes out of a text the paths, and the login name, that tell of one person's machine."""

import getpass
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from glob import glob
from pathlib import Path

from mnemo import state
from mnemo.backends.base import Place
from mnemo.projects import Project, checkouts
from mnemo.text.keywords import is_ordinary
from mnemo.text.lexicon import PRODUCTS, word_set

# Also in a file's or an editor's address, after `sqlite://`, and after a flag such as `-I`.
_START = r"(?:file://(?:localhost)?|\b[a-z-]{1,20}://file|(?<![\w.~/\\-])|(?<=://)|(?<=:///)|(?<=\s-[A-Z]))"
_ENDERS = r"\s`'\"<>|*()\[\]"
_WORD = rf"(?![~$.]|-\S|(?:is|are|was|has|by|to|into|from) )[^{_ENDERS}/\\:;=]++"
_CAPITALISED = rf"(?![a-z]|[A-Z]+/[A-Z]+\b){_WORD}"  # but not `I/O`
_NEXT_IN_LIST = r"(?<!/[A-Za-z])[:,;](?:[/~$]|https?:)"  # as in `PATH`, and not after a drive's letter
_HOMES = (
    rf"(?:/?[A-Za-z]:[\\/]+Users)[\\/]+[\w.@'-]*\w(?:(?: {_WORD}){{1,3}}(?=\\)|(?: (?![a-z])\w[\w-]*){{1,3}})?"
    rf"|(?:/home|(?:/mnt/[a-z]|/[a-z])?/Users|\\\\wsl[\w$.]*\\[\w.-]+\\home)[\\/]+[\w.@-]+"
    rf"(?: {_CAPITALISED}){{0,3}}(?=[/\\])|/root(?=/)"
)
_ANY_HOME = r"(?:~|\$HOME|\$\{HOME\}|\"\$\{?HOME\}?\"|(?i:%USERPROFILE%|\$env:USERPROFILE))(?=[/\\])"
# With fewer folders, `/media/` is a web site's route.
_OTHER_PLACES = r"/(?:Volumes|run/media|(?:private/)?var/folders)(?=/)|/media(?=/[\w.-]+/[\w -]+/)"
# Agents name a project's folder after its whole path.
_FLATTENED = r"(?<=projects[/\\])(?:[A-Za-z]-)?-[\w-]+|(?<![\w-])(?:[A-Za-z]-)?-(?:Users|home)-\w+-[\w-]+"
_IN_EVERY_HOME = r"/?[^/]*$|/(?:\.|AppData/|bin/|go/(?:bin|pkg)\b|Library/(?!Mobile|CloudStorage))"
_SOURCE_FOLDERS = (".", "src", "app", "*/src", "*/app", "*/*/src", "*/*/app")
_ACCOUNTS = word_set("root user admin ubuntu debian runner vagrant vscode codespace jenkins ec2-user dev app www")


def without_local_paths(text: str, place: Place) -> str:
    """One in the repository becomes relative, and `~/.config` stays, being everyone's. Of others, the name is left."""
    if "/" not in text and "\\" not in text:
        return text
    project, home = place.project, Path.home()

    def either(*folders: Path | str) -> str:
        paths = {Path(form(each)) for each in folders for form in (str, os.path.realpath) if os.path.isabs(each)}
        paths = {path for path in paths if path != path.parent}
        forms = {form for path in paths for form in (str(path), path.as_posix(), path.as_uri().removeprefix("file://"))}
        below_home = [path.relative_to(home).as_posix() for path in paths if home in path.parents]
        forms |= {f"{start}/{path}" for path in below_home for start in ("~", "$HOME", "${HOME}")}
        return "|".join(map(re.escape, sorted(forms, key=len, reverse=True))) or "(?!)"

    def rest_of(found: re.Match[str]) -> str:
        return re.sub(r"[\\/]+", "/", found["rest"].replace("\\ ", " "))

    def relative(found: re.Match[str]) -> str:
        return rest_of(found).lstrip("/") or "."

    def in_a_home(found: re.Match[str]) -> str:
        return f"~{rest_of(found)}" if re.match(_IN_EVERY_HOME, rest_of(found)) else name_only(found)

    def in_any_home(found: re.Match[str]) -> str:
        rest = rest_of(found)
        stays = re.match(_IN_EVERY_HOME, rest) or (found[0][0] == "~" and _is_import_alias(rest[1:], project))
        return found[0] if stays else name_only(found)

    def name_only(found: re.Match[str]) -> str:
        name = rest_of(found).rstrip("/").rpartition("/")[2]
        return f"…/{name}" if name else "…"

    beside = [project.root.parent] * (len(project.root.parts) > 3)  # but not `/srv` or `/opt`
    mounted = [*glob("/media/*"), *(f"/media/{name}" for name in _user_names())]
    for start, replacement, name in (
        (either(project.root, *(each.worktree for each in checkouts(project))), relative, ""),
        (either(place.vault, state.home()), lambda _: "…", rf"|(?: [^{_ENDERS}/\\]++){{1,20}}?(?<=\.md)"),
        (f"{either(home)}|{_HOMES}", in_a_home, ""),
        (_ANY_HOME, in_any_home, ""),
        (f"{either(*beside, *mounted)}|{_OTHER_PLACES}|(?<=://file)(?=/)|(?<=file://)", name_only, ""),
    ):
        text = re.sub(_path_pattern(start, name), partial(_replaced, replacement), text)
    return re.sub(rf"(https?://\S++)|{_FLATTENED}", lambda found: found[1] or "…", text)


def _replaced(replacement: Callable[[re.Match[str]], str], found: re.Match[str]) -> str:
    """A path ends at its first space if it is there up to that, and no further."""
    first, space, more = found[0].partition(" ")
    ends_there = (
        space and os.path.exists(os.path.expanduser(first)) and not os.path.exists(os.path.expanduser(found[0]))
    )
    if ends_there and (shorter := found.re.fullmatch(first)):
        return f"{replacement(shorter)} {found.re.sub(replacement, more)}"
    return replacement(found)


def _path_pattern(start: str, name: str) -> str:
    """A space is inside a path if a folder's name goes on after it: in quotes, with a capital, or up to a backslash.

    `name` is a further way for it to go on.
    """
    in_quotes = rf"{_WORD}|\([\w ]++\)"
    folder = rf"(?: (?(quoted)(?:{in_quotes})|{_CAPITALISED})){{1,4}}(?=/)"
    folder += rf"|(?(windows)(?: (?:{in_quotes})){{1,4}}(?=\\\S)|(?!))"
    has_not_ended = r"(?<![.,;:!?/])" + "".join(rf"(?<!\.[a-z]{{{length}}})" for length in range(1, 5))
    char = rf"(?:\\ |(?!{_NEXT_IN_LIST})[^{_ENDERS}])"
    end = rf"(?=[.,;:!?]{{0,4}}(?:[{_ENDERS}]|\Z)|{_NEXT_IN_LIST})"
    rest = rf"(?:(?=/)|(?P<windows>(?=\\)))(?:{char}*+{has_not_ended}(?:{folder}{name}))*+(?:(?!{end}){char})*+"
    return rf"(?P<quoted>(?<=[`'\"]))?{_START}(?:{start})(?P<rest>{rest}|){end}"


def _is_import_alias(path: str, project: Project) -> bool:
    """Bundlers let `~/` stand for the source folder."""
    first, folder = path.partition("/")[0], os.path.dirname(path)
    tops = (top for pattern in _SOURCE_FOLDERS for top in glob(pattern, root_dir=project.worktree))
    is_source = any(os.path.isdir(project.worktree / top / folder) for top in tops)
    return is_source and not os.path.exists(Path.home() / first)


def _user_names() -> set[str]:
    names = {Path.home().name}
    with suppress(KeyError, OSError):  # an account with no name
        names.add(getpass.getuser())
    return names - {""}


def without_user_name(text: str, place: Place) -> str:
    """Unless it is also a word, or part of the repository's own address."""
    for name in (name for name in _user_names() if len(name) > 2 and name in text):
        if not (name in _ACCOUNTS or name in PRODUCTS or name == place.project.name or is_ordinary(name)):
            text = re.sub(rf"https?://\S++|(?<![^\W_])({re.escape(name)})(?![^\W_])", _as_anyone, text)
    return text


def _as_anyone(found: re.Match[str]) -> str:
    return "$USER" if found[1] else found[0]
