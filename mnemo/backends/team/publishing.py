"""A memory as a team may read it: with nothing of this machine, its user or the vault."""

import getpass
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mnemo import state
from mnemo.backends.base import Place
from mnemo.backends.team.note_file import MAX_CHARS, TeamNote, heading_and_text, visible
from mnemo.errors import UnavailableError
from mnemo.markdown.code import code_spans, span_at
from mnemo.masking.personal import personal_data_in
from mnemo.masking.secrets import mask
from mnemo.memory import PRIVATE_NAME, Memory
from mnemo.projects import Project, checkouts
from mnemo.scope.named import named_files
from mnemo.search.privacy import without_private_names
from mnemo.text.keywords import is_ordinary
from mnemo.text.lexicon import PRODUCTS, word_set
from mnemo.text.titles import make_title
from mnemo.text.words import content_words
from mnemo.vault.links import Link, replace_links
from mnemo.vault.note import stem, without_prefix

_START = r"(?:file://(?:localhost)?|(?<![\w.~/\\-]))"
_REST = r"(?:[/\\][^\s`'\"<>|*()\[\]]*?)?(?=[.,;:!?]*(?:[\s`'\"<>|*()\[\]]|\Z))"
_HOMES = r"(?:/home|(?:/mnt/[a-z]|/[a-z])?/Users|[A-Za-z]:[\\/]+Users)[\\/]+[\w.@-]+(?=[/\\])|/root(?=/)"
_OTHER_PLACES = r"/(?:Volumes|media|(?:private/)?var/folders)(?=/)"
_ACCOUNTS = word_set("root user admin ubuntu debian runner vagrant vscode codespace jenkins ec2-user dev app www")


def refusal(kind: str, note: TeamNote) -> str | None:
    if kind == "session":
        return "a session note is not shared; save what the team should know as a note of its own"
    said = "\n".join([note.body, note.source or "", *note.tags])
    if "private" in map(str.lower, note.tags) or "<private>" in said.lower():
        return "it is marked as private; leave out that part, or the mark, to share it"
    why = "it is about a person" if kind == "person" else personal_data_in(said)
    if why:
        return f"{why}, and personal data is not put in the repository; leave that out to share it"
    if len(note.text) > MAX_CHARS:
        return f"it is over the limit of {MAX_CHARS:,} characters for a team note; share a summary of it"
    return None if note.text else "nothing is left of it without its links to the vault"


def publish(memory: Memory, place: Place, amendments: Sequence[Sequence[str]] = ()) -> TeamNote:
    whole = "\n\n".join([memory.text, *(text for _, text in amendments)])
    text, project = cleaned(whole, place), place.project
    title, tags = cleaned(memory.title, place), [tag for tag in memory.tags if cleaned(tag, place) == tag]
    is_derived = memory.title == make_title(memory.text)
    if text != whole.strip() or PRIVATE_NAME in text:
        # A title and tags that were made from the text have pieces of what was taken out of it.
        is_derived |= PRIVATE_NAME in text or set(content_words(memory.title)) <= set(content_words(whole))
        tags = [tag for tag in tags if tag not in whole.casefold() or tag in text.casefold()]
        tags = [tag for tag in tags if PRIVATE_NAME not in text or tag in text.casefold()]
    title, text = heading_and_text(text) if is_derived else (" ".join(title.split()), text)
    files = [*dict.fromkeys([*memory.files, *named_files(text, project)])]
    is_an_address = re.fullmatch(r"https?://\S+", memory.source) and cleaned(memory.source, place) == memory.source
    return TeamNote(
        text,
        memory.id,
        memory.kind,
        title,
        memory.date,
        tags,
        files,
        project.commit,
        memory.source if is_an_address else None,
        memory.ttl,
    )


def cleaned(text: str, place: Place) -> str:
    text = _without_asides(visible(text))
    with suppress(UnavailableError):
        text = without_private_names(place.index(), text)
    text = _without_local_paths(_without_vault_links(text, place), place)
    return mask(_without_user_name(text, place.project))[0].strip()


def _without_asides(text: str) -> str:
    """Obsidian hides a `%% comment %%`, so its author may not know that it would be shared."""
    code = code_spans(text) if "%%" in text else []
    marks = [mark.start() for mark in re.finditer("%%", text) if not span_at(code, mark.start())]
    for start, end in reversed(list(zip(marks[::2], marks[1::2], strict=False))):
        text = text[:start].rstrip(" ") + text[end + 2 :]
    return text


def _without_vault_links(text: str, place: Place) -> str:
    text = re.sub(r"(?i)!?\[([^\[\]\n]*+)\]\(<?obsidian://[^)\n]*+\)", r"\1", text)
    text = "\n" + re.sub(r"(?i) ?<?obsidian://[^\s>`)]*+>?", "", text)  # or a leading `---` would open frontmatter

    def words(link: Link) -> str | None:
        written = text[link.start : link.end].lstrip("!")
        if not link.wiki:
            is_in_repository = os.path.exists(place.project.worktree / link.target.lstrip("/"))
            return None if is_in_repository else written[1:].rpartition("](")[0]
        name = stem(link.target)
        for note_type in place.config.taxonomy.values():
            name = without_prefix(name, note_type)
        return written[2:-2].partition("|")[2] or name

    return replace_links(text, words)[1:]


def _without_local_paths(text: str, place: Place) -> str:
    """One in the repository becomes relative, and `~/.config` stays, being everyone's. Of others, the name is left."""
    project, home = place.project, Path.home()

    def either(*folders: Path | str) -> str:
        paths = {Path(form(each)) for each in folders for form in (str, os.path.realpath) if os.path.isabs(each)}
        paths = {path for path in paths if path != path.parent}
        forms = {form for path in paths for form in (str(path), path.as_posix(), path.as_uri().removeprefix("file://"))}
        forms |= {f"~/{path.relative_to(home).as_posix()}" for path in paths if home in path.parents}
        return "|".join(map(re.escape, sorted(forms, key=len, reverse=True))) or "(?!)"

    def relative(found: re.Match[str]) -> str:
        return found[1].replace("\\", "/").lstrip("/") or "."

    def in_a_home(found: re.Match[str]) -> str:
        rest = found[1].replace("\\", "/")
        return f"~{rest}" if rest[:2] in ("", "/", "/.") else name_only(found)

    def name_only(found: re.Match[str]) -> str:
        name = found[1].replace("\\", "/").rstrip("/").rpartition("/")[2]
        return f"…/{name}" if name else "…"

    beside = [project.root.parent] * (len(project.root.parts) > 3)  # but not `/srv` or `/opt`
    for start, replacement in (
        (either(project.root, *(each.worktree for each in checkouts(project))), relative),
        (either(place.vault, state.home()), lambda _: "…"),
        (f"{either(home)}|{_HOMES}|~(?=/)", in_a_home),
        (f"{either(*beside)}|{_OTHER_PLACES}|(?<=file://)", name_only),
    ):
        text = re.sub(rf"{_START}(?:{start})({_REST})", replacement, text)
    return text


def _without_user_name(text: str, project: Project) -> str:
    """Unless it is also a word, or part of the repository's own address."""
    names = {Path.home().name}
    with suppress(KeyError, OSError):  # an account with no name
        names.add(getpass.getuser())
    for name in (name for name in names if len(name) > 2 and name in text):
        if not (name in _ACCOUNTS or name in PRODUCTS or name == project.name or is_ordinary(name)):
            text = re.sub(rf"https?://\S++|(?<![^\W_])({re.escape(name)})(?![^\W_])", _as_anyone, text)
    return text


def _as_anyone(found: re.Match[str]) -> str:
    return "$USER" if found[1] else found[0]
