"""The check before writing: starting from the index, a reader can still get to all that the files said.

It looks only at the texts before and after, so a fault in any step of the compaction shows here.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from mnemo.compaction.draft import Draft, essence, label_words
from mnemo.errors import UnavailableError
from mnemo.markdown import frontmatter
from mnemo.markdown.lines import opens_bullet, read_line
from mnemo.masking.secrets import mask
from mnemo.text.titles import one_line

# The file that a line of an index or listing stands for; None for any other line.
RowTarget = Callable[[str, str], str | None]

_LINK = re.compile(r"\]\((?:<([^<>\n]{1,500})>|([^()\n]{1,500}))\)")
_DATED = re.compile(r"\d{4}-\d\d-\d\d (?:confirmed: )?")
_ONLY_A_LINK = re.compile(r"(?:\d{4}-\d\d-\d\d )?\[(?:[^\[\]\\]|\\.)*+\]\([^()]*+\)(?: <!-- [\w-]++ -->)?\s*")


class LostFactError(UnavailableError):
    pass


class _Fact(NamedTuple):
    path: str
    text: str
    about: str | None  # set for a label, whose words may be kept in any form by the file that it describes


def verify(draft: Draft, roots: Iterable[str], row_target: RowTarget) -> int:
    """Raise LostFactError unless every fact can be reached from `roots`. Returns how many were checked."""
    after = draft.files
    rows: defaultdict[str, list[str]] = defaultdict(list)
    reached = [path for path in roots if path in after]
    seen = set(reached)
    for path in reached:
        for line in after[path].split("\n"):
            for found in filter(None, (row_target(path, line), *_links(line, path))):
                rows[found].append(line)
                if found in after and found not in seen:
                    seen.add(found)
                    reached.append(found)
    intact = {path for path in reached if after[path] == draft.before.get(path)}
    unmoved = {path: set(after[path].split("\n")) for path in seen - intact}

    @cache
    def lines_of(path: str) -> set[str]:
        return {_key(line, path) for line in after[path].split("\n")}

    @cache
    def lines(*, of_intact: bool) -> set[str]:
        return {key for path in reached if (path in intact) == of_intact for key in lines_of(path)}

    def is_kept(fact: _Fact) -> bool:
        if fact.path in intact or fact.text in unmoved.get(fact.path, ()):
            return True
        home = fact.about and draft.merged.get(fact.about, fact.about)
        if home in seen and label_words(fact.text) <= label_words("\n".join([home, after[home], *rows[home]])):
            return True
        key = _key(fact.text, fact.path)
        if (into := draft.merged.get(fact.path)) in seen and key in lines_of(into):  # the likeliest place first
            return True
        return key in lines(of_intact=False) or key in lines(of_intact=True)

    facts = [fact for path in draft.before for fact in _facts(path, draft, row_target)]
    if fact := next((each for each in facts if not is_kept(each)), None):
        raise LostFactError(
            f"compacting would leave “{one_line(mask(fact.text)[0], 80)}” of {fact.path} out of reach, "
            "so nothing was changed; move that line into a file of its own and try again"
        )
    return len(facts)


def is_only_a_link(line: str) -> bool:
    return opens_bullet(line) and bool(_ONLY_A_LINK.fullmatch(line, 2))


def _facts(path: str, draft: Draft, row_target: RowTarget) -> Iterator[_Fact]:
    files = draft.before
    parts = draft.parts(files[path])
    description = frontmatter.get(parts.properties, "description")
    if isinstance(description, str) and not description.startswith("The log of "):
        yield _Fact(path, description, path)
    for line in parts.body.split("\n"):
        target = row_target(path, line)
        if not any(map(str.isalnum, line)) or (target and target not in files and is_only_a_link(line)):
            continue  # layout, or a signpost to nothing
        is_label = _is_heading(line) or re.fullmatch(r"Date: [\d-]{10}", line)
        yield _Fact(path, line, target if target in files else path if is_label else None)


def _links(line: str, source: str) -> Iterator[str]:
    for match in _LINK.finditer(line) if "](" in line else ():
        path = _resolved(match, source).partition("#")[0]
        yield from (path, f"{path}/README.md")


def _resolved(link: re.Match[str], source: str) -> str:
    target = unquote(link[1] or link[2])
    return target if ":" in target else posixpath.normpath(posixpath.join(posixpath.dirname(source), target))


def _key(line: str, source: str) -> str:
    """A line without what may change when it moves: its date, its heading level, and how its links are written."""
    line = _LINK.sub(lambda link: f"]({_resolved(link, source)})", line)
    if _is_heading(line):
        line = read_line(line).content
    elif opens_bullet(line) and (date := _DATED.match(line, 2)):
        line = line[date.end() :]
    return essence(line)


def _is_heading(line: str) -> bool:
    return line.startswith("#") and read_line(line).level > 0
