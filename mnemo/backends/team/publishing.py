"""A memory as a team may read it: with nothing of this machine, its user or the vault."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from mnemo.backends.base import Place
from mnemo.backends.team.local_paths import without_local_paths, without_user_name
from mnemo.backends.team.note_file import MAX_CHARS, TeamNote, heading_and_text, visible
from mnemo.errors import UnavailableError
from mnemo.markdown.code import code_spans, span_at
from mnemo.masking.personal import personal_data_in
from mnemo.masking.secrets import mask
from mnemo.memory import PRIVATE_NAME, Memory
from mnemo.scope.named import named_files
from mnemo.search.privacy import has_private_mark, is_unshareable, notes_called, without_private_names
from mnemo.text.titles import make_title
from mnemo.text.words import alnum_runs, content_words
from mnemo.vault.links import Link, replace_links, scan
from mnemo.vault.note import stem, without_prefix
from mnemo.vault.resolve import is_phantom

MARKED_PRIVATE = "it is marked as private; leave out that part, or the mark, to share it"
# How code writes `%%`: before one letter (`%%f`, `%%5d`, `%%~nf`), after a number, and at the edge of a string.
_PERCENT_SIGN = re.compile(r"%%(?![aAI][ '](?!in \())[-.\d]*[A-Za-z]\b|%%~\w|(?<=[\d'\"])%%|(?<=\S)%%['\"]")


def refusal(kind: str, note: TeamNote) -> str | None:
    if kind == "session":
        return "a session note is not shared; save what the team should know as a note of its own"
    said = "\n".join([note.body, note.source or "", *note.tags])
    if has_private_mark(said, [*note.tags, *scan(f"\n{note.body}", in_maths_too=True).tags]):
        return MARKED_PRIVATE
    why = "it is about a person" if kind == "person" else personal_data_in(said)
    if why:
        return f"{why}, and personal data is not put in the repository; leave that out to share it"
    if len(note.text) > MAX_CHARS:
        return f"it is over the limit of {MAX_CHARS:,} characters for a team note; share a summary of it"
    return None if note.text else "nothing is left of it without its links to the vault"


def publish(
    memory: Memory, place: Place, amendments: Sequence[Sequence[str]] = (), cut: list[str] | None = None
) -> TeamNote:
    """`cut` gains the name of each kind of thing that was taken out."""
    whole, cut = "\n\n".join([memory.text, *(text for _, text in amendments)]), [] if cut is None else cut
    text, project = cleaned(whole, place, cut), place.project
    is_derived = memory.title == make_title(memory.text)
    title = "" if is_derived else cleaned(memory.title, place, cut)
    tags = [tag for tag in memory.tags if cleaned(tag, place) == tag]
    if text != whole.strip() or PRIVATE_NAME in text:
        # A title and tags that were made from the text have pieces of what was taken out of it.
        if _tells_what_was_cut(title, whole, text):
            is_derived = True
            cut.append("the title")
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


def _tells_what_was_cut(title: str, whole: str, text: str) -> bool:
    in_title, before, after = (set(alnum_runs(each.casefold())) for each in (title, whole, text))
    if PRIVATE_NAME in text:  # any other word may be about that note
        return bool(in_title - after)
    is_from_the_text = set(content_words(title)) <= set(content_words(whole))
    return is_from_the_text and bool(in_title & before - after)


def cleaned(text: str, place: Place, cut: list[str] | None = None) -> str:
    steps: dict[str, Callable[[str, Place], str]] = {
        "invisible characters": lambda text, _: visible(text),
        "%% comments %%": lambda text, _: _without_asides(text),
        "the names of private notes": _without_private_names,
        "links to the vault": _without_vault_links,
        "local paths": without_local_paths,
        "your user name": without_user_name,
        "secrets": lambda text, _: mask(text)[0],
    }
    for name, step in steps.items():
        before, text = text, step(text, place)
        if text != before and cut is not None and name not in cut:
            cut.append(name)
    return text.strip()


def _without_asides(text: str) -> str:
    """Obsidian hides a `%% comment %%`, so its author may not know that it would be shared."""
    code = code_spans(text) if "%%" in text else []
    marks = [mark.start() for mark in re.finditer("%%", text) if not span_at(code, mark.start())]
    paired: list[int] = []
    for mark in marks:
        if len(paired) % 2 or not _PERCENT_SIGN.match(text, mark):
            paired.append(mark)
    if len(paired) % 2:  # so what passed for code may open a comment
        paired = marks
    pieces, position = [], 0
    for start, end in zip(paired[::2], paired[1::2], strict=False):
        pieces.append(text[position:start].rstrip(" "))
        position = end + 2
    return "".join([*pieces, text[position:]])


def _without_private_names(text: str, place: Place) -> str:
    """Raises if there is a link and no vault to ask, so that the share is held."""

    def hidden(link: Link) -> str | None:
        notes = notes_called(place.index(), link.target)
        return PRIVATE_NAME if any(is_unshareable(place.index(), note) for note in notes) else None

    with suppress(UnavailableError):
        text = without_private_names(place.index(), text)
    return replace_links(f"\n{text}", hidden, in_maths_too=True)[1:]


def _without_vault_links(text: str, place: Place) -> str:
    """What leads to no note, and may be code such as `[[bin]]`, `[[ -f a || -f b ]]` or `calls[n](x)`, stays."""
    text = re.sub(r"(?i)!?\[([^\[\]\n]*+)\]\(<?obsidian://[^)\n]*+\)", r"\1", text)
    text = "\n" + re.sub(r"(?i) ?<?obsidian://[^\s>`)]*+>?", "", text)  # or a leading `---` would open frontmatter

    def words(link: Link) -> str | None:
        written, index = text[link.start : link.end].lstrip("!"), place.index()
        is_known = index.named(link.target) or notes_called(index, link.target) or is_phantom(link.target)
        if not link.wiki:
            is_in_repository = os.path.exists(place.project.worktree / link.target.lstrip("/"))
            is_a_call = re.match(r"[\w\])]", text[link.start - 1]) or not re.search(r"[./]", link.target)
            return None if is_in_repository or (is_a_call and not is_known) else written[1:].rpartition("](")[0]
        name = stem(link.target)
        for note_type in place.config.taxonomy.values():
            name = without_prefix(name, note_type)
        has_a_links_form = written[2] != " " and (name != stem(link.target) or link.embed or {*"|/#"} & {*written})
        return (written[2:-2].partition("|")[2] or name) if is_known or has_a_links_form else None

    return replace_links(text, words)[1:]
