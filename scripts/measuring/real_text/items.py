"""Reads the measuring sets: real text from public repositories, kept here only as pointers and labels.

    for item in read_set("calibration", Path("clones")): ...

`clones` holds a clone of each repository in repos.jsonl, in a folder named OWNER+NAME. Texts are read through git at
the pinned commit, so the work tree may be in any state.

Study the `calibration` sets freely. Of the `unstudied` sets, which come from other repositories, look only at totals.

Routes are model-labelled from the text alone, without its file name or heading and before any router saw it:
`noop` if nobody will later do better for knowing it, which includes what git already shows; else `rule` if it tells
whoever edits the code what to do; else `recall`. The `-scopes` sets hold only rules whose globs match a tracked file.
"""

import hashlib
import json
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

HERE = Path(__file__).resolve().parent
SETS = ("calibration", "unstudied", "calibration-scopes", "unstudied-scopes")
MIN_CHARS, MIN_BODY_CHARS, MAX_CHARS = 15, 60, 900

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_FRONTMATTER = re.compile(r"\A---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_TRAILER = re.compile(r"\W*(?:\w+(?:-\w+)+: |Generated with |\(?cherry picked from )", re.IGNORECASE)
_SCOPE_KEYS = (
    (re.compile(r"\.claude/rules/.+\.md"), "paths"),
    (re.compile(r"\.cursor/rules/.+\.mdc"), "globs"),
    (re.compile(r"\.github/instructions/.+\.instructions\.md"), "applyTo"),
)


class Unreadable(SystemExit):
    """A clone is missing or does not hold the labelled text. Uncaught, it ends the script with its one line."""


@dataclass(frozen=True)
class Pointer:
    """Where a text is: a `line` of `path` at the pinned commit, or a `paragraph` of `commit` (0 is the subject)."""

    repo: str
    hash: str
    source: str
    route: str | None = None
    path: str | None = None
    line: int | None = None
    commit: str | None = None
    paragraph: int | None = None


@dataclass(frozen=True)
class Item:
    repo: str  # the clone's folder name, OWNER+NAME
    source: str  # scoped, always-loaded, docs, commit-subject or commit-body
    text: str
    route: str | None  # None only in a draw that is not labelled yet
    paths: tuple[str, ...]  # the author's globs; empty unless the source is scoped

    @property
    def kept_as(self) -> str | None:
        """The route that mnemo aims for. It keeps a commit's body that someone saves, though git has it too."""
        return "recall" if self.source == "commit-body" and self.route == "noop" else self.route


@dataclass(frozen=True)
class Clone:
    repo: str
    commit: str
    folder: Path

    def git(self, *arguments: str) -> str:
        result = subprocess.run(["git", "-C", str(self.folder), *arguments], capture_output=True)
        if result.returncode:
            raise Unreadable(f"Clone https://github.com/{self.repo} with commit {self.commit} into {self.folder}")
        return result.stdout.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def read(self, path: str) -> str:
        return self.git("show", f"{self.commit}:{path}")

    def tracked_files(self) -> list[str]:
        return self.git("ls-tree", "-r", "-z", "--name-only", self.commit).split("\0")[:-1]


def read_set(name: str, clones: Path) -> list[Item]:
    """The items of one of SETS, each checked against its hash."""
    by_repo = {clone.repo: clone for clone in clones_of(name, clones)}
    return [read_item(pointer, by_repo[pointer.repo]) for pointer in read_pointers(name)]


def read_pointers(name: str) -> list[Pointer]:
    return [Pointer(**row) for row in _rows(name)]


def clones_of(name: str, clones: Path) -> list[Clone]:
    """The repositories behind one of SETS, at their pinned commits."""
    rows = (row for row in _rows("repos") if row["set"] == name.removesuffix("-scopes"))
    return [Clone(row["repo"], row["commit"], clones / row["repo"].replace("/", "+")) for row in rows]


def read_item(pointer: Pointer, clone: Clone) -> Item:
    if pointer.path:
        texts, paths = read_file(clone, pointer.path)
        text, place = texts.get(pointer.line), f"{pointer.path}:{pointer.line}"
    else:
        texts, paths = commit_items(clone.git("log", "-1", "--no-show-signature", "--format=%B", pointer.commit)), ()
        text, place = texts.get(pointer.paragraph), f"paragraph {pointer.paragraph} of {pointer.commit}"
    if text is None or text_hash(text) != pointer.hash:
        raise Unreadable(f"{pointer.repo}: {place} is not the text that was labelled")
    return Item(clone.folder.name, pointer.source, text, pointer.route, paths)


@cache
def read_file(clone: Clone, path: str) -> tuple[dict[int, str], tuple[str, ...]]:
    """A Markdown file's items by line, and its globs."""
    content = clone.read(path)
    return markdown_items(content), author_globs(path, content)


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def markdown_items(content: str) -> dict[int, str]:
    """List items and prose paragraphs by their first line. A nested item is an item of its own."""
    tokens = _MARKDOWN.parse(_FRONTMATTER.sub(lambda block: "\n" * block[0].count("\n"), content))
    texts = {
        token.map[0] + 1: " ".join(tokens[at + 1].content.split())
        for at, token in enumerate(tokens)
        if token.type == "paragraph_open" and token.map
    }
    return {line: text for line, text in texts.items() if _is_item(text, MIN_CHARS) and not text.startswith("|")}


def commit_items(message: str) -> dict[int, str]:
    """The subject, as 0, and the body's paragraphs by number, without trailers."""
    paragraphs = enumerate(" ".join(part.split()) for part in re.split(r"\n\s*\n", message.strip()))
    return {
        number: text
        for number, text in paragraphs
        if (_is_item(text, MIN_BODY_CHARS) and not _TRAILER.match(text) if number else 0 < len(text) <= MAX_CHARS)
    }


def scope_key(path: str) -> str | None:
    """The frontmatter key that scopes this rule file; None if it is no rule file."""
    return next((key for pattern, key in _SCOPE_KEYS if pattern.fullmatch(path)), None)


def author_globs(path: str, content: str) -> tuple[str, ...]:
    """A rule file's globs; none if it applies everywhere. Read by pattern, because they are often not valid YAML."""
    key, block = scope_key(path), _FRONTMATTER.match(content)
    frontmatter = (block and block[1]) or ""
    if not key or (key == "globs" and re.search(r"^alwaysApply:\s*true", frontmatter, re.MULTILINE)):
        return ()
    value = re.search(rf"^{key}:(.*(?:\n[ \t#-].*)*)", frontmatter, re.MULTILINE)
    listed = re.sub(r"(?:^|\s)#.*|^\s*- ", "", value[1] if value else "", flags=re.MULTILINE).strip()
    if listed.startswith("[") and listed.endswith("]"):
        listed = listed[1:-1]
    globs = [part.strip(" \t\"'") for part in re.findall(r"(?:\{[^}]*\}|[^,\n])+", listed)]
    globs = [f"**/{glob}" if key == "globs" and "/" not in glob else glob for glob in globs if glob]
    return () if {"**", "**/*", "**/**", "**/*.*"} & set(globs) else tuple(globs)


def _is_item(text: str, min_chars: int) -> bool:
    return min_chars <= len(text) <= MAX_CHARS and not text.rstrip("*_ ").endswith(":")


def _rows(name: str) -> list[dict]:
    return [json.loads(line) for line in (HERE / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]
