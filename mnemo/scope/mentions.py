"""Finds the words of a text that may be paths, and judges them by their form. Nothing here touches the disk."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemo.scope.languages import EXTENSIONS
from mnemo.text.lexicon import word_set
from mnemo.text.words import is_han

MAX_MENTIONS = 400
MAX_PATH_CHARS = 300
_CONTEXT_CHARS = 100

_FILE_EXTENSIONS = word_set(
    "astro bat cfg cmake conf csproj csv erb fbx glsl gradle hcl ini jinja jpg jsonl less lock mdx mk pdf plist png po "
    "prisma properties psd pyi rst sass snap svg tfvars txt wav xml"
).union(*EXTENSIONS.values())
_BARE_FILES = (
    *("Dockerfile", "Containerfile", "Makefile", "Justfile", "Gemfile", "Rakefile", "Podfile", "Procfile"),
    *("Jenkinsfile", "Vagrantfile", "Caddyfile", "CODEOWNERS", "go.mod", "go.sum"),
)
_DOT_FILES = (".env", ".git", ".docker", ".editorconfig", ".eslint", ".prettier", ".npmrc", ".nvmrc", ".htaccess")
_JS_PRODUCTS = word_set("node next nuxt vue react three d3 express chart moment day nest ember angular alpine solid p5")
# `response.json` is code, not a file.
_OBJECTS = word_set("self this res resp response req request r console process os np pd df obj threading asyncio spark")
_SOURCE_FOLDERS = word_set("src lib app apps packages pkg internal cmd crates tests test docs scripts services .github")
# These start the names of branches and media types.
_NOT_FOLDERS = word_set("origin upstream refs feature feat fix bugfix hotfix release chore application image text")
_TOP_DOMAINS = ("com", "org", "net", "io", "dev", "ai", "co", "de", "ru", "es", "cn", "in")


class Mention(NamedTuple):
    word: str
    before: str
    after: str
    start: int
    in_command: bool = False  # one word of a longer piece of inline code
    if_exists: bool = False  # it holds spaces or Chinese, so it may as well be prose


def mentions(text: str) -> Iterator[Mention]:
    """In order, each word with a dot, slash or star, each well-known file name, and each "x" of "the x folder"."""
    text = re.sub(r"://\S*", lambda url: "@" * len(url[0]), text)
    for piece in re.finditer(r"`([^`\n]+)`|[^\s`，。；：、！？（）「」“”«»—]+", text):
        if piece[1] and " " in piece[1]:
            yield from _mention(text, piece.start(1), piece.end(1), if_exists=True)
            words = list(re.finditer(r"\S+", piece[1]))
            is_list = all(word[0].endswith(",") for word in words[:-1])
            for word in words:
                start = piece.start(1)
                yield from _mention(text, start + word.start(), start + word.end(), in_command=not is_list)
            continue
        start, end = piece.span(1 if piece[1] else 0)
        if not any(map(is_han, piece[0])):
            yield from _mention(text, start, end)
            continue
        yield from _mention(text, start, end, if_exists=True)
        for word in re.finditer(r"[!-~]+", text[start:end]):
            yield from _mention(text, start + word.start(), start + word.end())


def is_glob(word: str) -> bool:
    return "*" in word or ("{" in word and "," in word)


def may_be_file(word: str) -> bool:
    """Whether it is worth searching a repository for: `sign.py` is, `e.g` and `3.11` are not."""
    name = word.rpartition("/")[2]
    stem, dot, extension = name.rpartition(".")
    if name in _BARE_FILES or name.startswith(_DOT_FILES) or stem in _BARE_FILES:
        return True
    if not dot or not extension[:1].isalpha() or is_product(word):
        return False
    return extension.lower() in _FILE_EXTENSIONS or "/" in word


def is_product(word: str) -> bool:
    return word.lower().endswith(".js") and word[:-3].lower() in _JS_PRODUCTS


def is_extension(word: str) -> bool:
    """Whether a word is a file extension, such as `.py` or `.test.ts`."""
    known = word.rpartition(".")[2] in _FILE_EXTENSIONS
    return known and word.startswith(".") and "/" not in word and not word.startswith(_DOT_FILES)


def is_surely_path(mention: Mention) -> bool:
    """Whether its form alone shows a path in a repository, even one that does not exist yet."""
    word = mention.word.removeprefix("./")
    first, slash, _ = word.partition("/")
    stem, dot, extension = word.rpartition("/")[2].rpartition(".")
    if mention.if_exists or mention.after.startswith("(") or word.startswith(("~", "$", "../")) or "=" in word:
        return False
    if not slash:
        is_code = stem.partition(".")[0] in _OBJECTS or (extension == "js" and stem.istitle())
        return (may_be_file(word) or (word.startswith("*.") and "{" in extension)) and not is_code
    if not first:  # a URL's route, or a place on the machine
        return word.split("/")[1] in _SOURCE_FOLDERS and (is_glob(word) or extension in _FILE_EXTENSIONS)
    if "." in first[1:] and first.rpartition(".")[2] in _TOP_DOMAINS:
        return False
    if dot and (extension in _FILE_EXTENSIONS or "{" in extension):
        return not any(map(is_product, word.split("/")))
    if first in _NOT_FOLDERS or not any(char.isalpha() for char in word) or len(word) < 3:
        return False
    return word.endswith("/") or is_glob(word) or (first in _SOURCE_FOLDERS and first not in ("test", "app"))


def _mention(text: str, start: int, end: int, *, in_command: bool = False, if_exists: bool = False) -> list[Mention]:
    raw = text[start:end]
    if raw.isalpha() and raw not in _BARE_FILES and not _is_called_folder(text, start, end):
        return []
    word = _trimmed(raw) if len(raw) <= MAX_PATH_CHARS else ""
    start += max(raw.find(word), 0)
    end = start + len(word)
    if not word.strip("./\\*") or "@@" in word or word.startswith(("@", "-")) or "\0" in word:
        return []
    if not any(mark in word for mark in "./\\*") and word not in _BARE_FILES:
        if not _is_called_folder(text, start, end):
            return []
        word, if_exists = f"{word}/", True
    before, after = text[max(start - _CONTEXT_CHARS, 0) : start], text[end : end + _CONTEXT_CHARS]
    if "/" not in word and re.fullmatch(r"[\w.*-]+(?:\\[\w.*-]{2,})+\\?", word):
        word = word.replace("\\", "/")
    return [Mention(word, before, after, start, in_command, if_exists)]


def _is_called_folder(text: str, start: int, end: int) -> bool:
    after = text[end : end + 12].lstrip("` -").lower()
    before = text[max(start - 14, 0) : start].rstrip("` ").lower()
    return after.startswith(
        ("folder", "directory", "package ", "module", "ordner", "目录", "文件夹")
    ) or before.endswith(("папке", "папки", "каталоге", "директории", "ordner", "verzeichnis", "carpeta", "directorio"))


def _trimmed(word: str) -> str:
    """Strip the punctuation, emphasis and line number around a path. Its own `[id]` and `(group)` stay."""
    word = word.rpartition("](")[2].removeprefix("mdc:")
    while True:
        shorter = word.lstrip("\"'‘<¿¡").rstrip(".,;:!?\"'’>…").removesuffix("'s").removesuffix("’s").removesuffix("()")
        for opening, closing in ("()", "[]"):
            unmatched = shorter.count(opening) - shorter.count(closing)
            if unmatched >= 0 and shorter.startswith(opening) and (unmatched or shorter.endswith(closing)):
                shorter = shorter[1:]
            elif unmatched < 0:
                shorter = shorter.removesuffix(closing)
        if len(shorter) > 4 and shorter[:2] == shorter[-2:] == "**" and shorter[2] != "/":
            shorter = shorter[2:-2]
        shorter = re.sub(r"^\*\*(?=\w)|(?<=[\w):])\*\*$", "", shorter)  # half of an emphasis of several words
        if ":" in shorter or "#" in shorter:
            shorter = re.sub(r"(?::\d[\d:-]*|::[\w:]+|#L\d[\dL-]*)$", "", shorter)
        if shorter == word:
            return word
        word = shorter
