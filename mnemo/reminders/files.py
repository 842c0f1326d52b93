"""The notes about a file: those that list it, name it, or name something that it defines."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath

from mnemo.errors import MnemoError
from mnemo.git.listing import listing
from mnemo.reminders.pool import Candidate, Pool, Reminder
from mnemo.scope.mentions import is_product, may_be_file
from mnemo.text.code_names import code_words, count_parts, defined_names, is_compound
from mnemo.text.lexicon import PRODUCTS
from mnemo.textfile import read_text
from mnemo.vault.note import listed_files

_MAX_SOURCE_BYTES = 512 * 1024  # a larger file is data or generated
_MAX_CANDIDATES = 200
_MAX_OTHER_FILES = 4
_NOT_CODE = (".md", ".mdx", ".rst", ".txt", ".html", ".json", ".lock", ".yaml", ".yml", ".toml", ".csv", ".snap")
_TEST = r"(?:^|/)(?:tests?|__tests__|spec|fixtures?|testdata|examples?|playground)/|[._-](?:test|spec)\.|(?:^|/)test_"
_ANY_PROGRAMS = ("main", "app", "run", "init", "setup", "test", "config")  # names that every program has
_FOLDER_FILES = ("__init__", "index", "mod")  # their module has the folder's name
_FILE_NAME, _MODULE, _TOP_NAME, _MEMBER = 3.0, 2.5, 2.0, 1.5


def about_file(pool: Pool, path: str) -> Iterator[Reminder]:
    """`path` is from the top of the checkout."""
    file = _File(pool.project.worktree, path)
    mentions = pool.mentions({file.name, file.module[-1], *filter(file.may_tell, file.defined)})
    rows, names = list(dict(mentions))[:_MAX_CANDIDATES], {file.name, *(name for _, name in mentions)}
    if "/" in path:  # the index has no names from plain prose in notes of no project
        rows += pool.others_with(["/".join(path.split("/")[-2:])], _MAX_OTHER_FILES)
    for whole in pool.candidates(rows):
        note = whole._replace(text=whole.lines_with(lambda line: any(name in line for name in names)))
        if evidence := dict(file.evidence_in(note)):
            # Of two notes that name it, the one that names fewer other files is more about it.
            strength = max(evidence.values()) + 0.1 * len(evidence) - 0.1 * len(listed_files(note.entry.properties))
            yield Reminder(note.entry, strength, [word.lower() for word in evidence], path)


class _File:
    def __init__(self, top: Path, path: str) -> None:
        self.top, self.path, self.name = top, path, path.rpartition("/")[2]
        parts = (*PurePosixPath(path).parent.parts, PurePosixPath(path).stem)
        self.module = parts[:-1] if parts[-1] in _FOLDER_FILES and parts[1:] else parts
        self.is_code = not path.lower().endswith(_NOT_CODE)
        self.source = _source(top / path) if self.is_code else ""
        self.defined = _defined(self.source)

    def may_tell(self, name: str) -> bool:
        """Whether a name that it defines could be enough. A plain member's name needs its type's beside it."""
        return is_compound(name) or (self.defined[name] and len(name) > 2 and name[0].isupper())

    def evidence_in(self, note: Candidate) -> Iterator[tuple[str, float]]:
        """The words by which the note is about this file, each with its strength."""
        listed, words = listed_files(note.entry.properties), dict[str, bool]()
        for word, is_marked in code_words(note.text):
            words[word] = words.get(word, False) or is_marked
        names = dict(self._names_among(words, note, [each for each in listed if each != self.path]))
        yield from names.items()
        if self.path in listed and (note.is_ours or "/" in self.path):
            yield self.name, _FILE_NAME
        for word in words:
            if self._is_its_path(word, note, listed, is_backed=bool(names)):
                yield self.name, _FILE_NAME
            elif note.is_ours and self._is_its_module(word):
                yield word, _MODULE

    def _is_its_path(self, word: str, note: Candidate, listed: list[str], *, is_backed: bool) -> bool:
        word = word.removeprefix("./")
        if not f"/{self.path}".endswith(f"/{word}") or is_product(word) or not ("." in word or may_be_file(word)):
            return False
        if not note.is_ours:  # every project has a `src/index.ts`
            return is_backed or word.count("/") > 1 or ("/" in word and self.module[-1] == PurePosixPath(word).stem)
        if word == self.path or is_backed:
            return True
        # A save lists the file that a name meant, if it could mean only one.
        if any(f"/{each}".endswith(f"/{word}") for each in listed):
            return False
        namesakes = listing(self.top).files_ending(word)
        if namesakes[1:] and len(namesakes) <= _MAX_OTHER_FILES:
            names = {word for word, _ in code_words(note.text) if word.isidentifier() and is_compound(word)}
            using = [each for each in namesakes if names.intersection(re.findall(r"\w+", _source(self.top / each)))]
            namesakes = using or namesakes
        in_named_folder = [each for each in namesakes if _folder_is_named(each, note.text)]
        likely = in_named_folder or [each for each in namesakes if not re.search(_TEST, each)] or namesakes
        return likely in ([], [self.path])

    def _is_its_module(self, word: str) -> bool:
        """As in `billing.sign`, `billing/sign` or `billing.sign.verify`."""
        parts = tuple(re.split(r"[./]", word))
        if parts[-1] in self.defined and len(parts) > 2:
            parts = parts[:-1]
        # A package's name alone says nothing about the file that only makes it one.
        is_own = self.module[-1] == PurePosixPath(self.name).stem or ("/" not in word and bool(self.defined))
        is_telling = len(parts) > 1 or ("_" in word.strip("_") and word not in self.defined)
        return self.is_code and is_own and is_telling and self.module[-len(parts) :] == parts

    def _names_among(self, words: dict[str, bool], note: Candidate, others: list[str]) -> Iterator[tuple[str, float]]:
        said = {part for word in words for part in word.split(".")}
        # A method's short name could be any type's, unless the note also names its type or another member.
        has_owner = any(self.defined.get(name) and name[0].isupper() and len(name) > 3 for name in said)
        has_owner = has_owner or sum(name in self.defined and is_compound(name) for name in said) > 1
        for word, is_marked in words.items():
            *owners, name = word.split(".")
            if "/" in word or may_be_file(word):
                continue
            if owners and name not in self.defined:
                *owners, name = owners  # `Signer.key` is about Signer, even if the key is not found
                is_marked = name[:1].isupper()
            if name not in self.defined or (not note.is_ours and len(name) < 12):
                continue
            strength = self._strength(name, owners, is_marked=is_marked, has_owner=has_owner)
            # A note that names other files means their own namesake.
            if strength and not any(name in _defined(_source(self.top / each)) for each in others[:_MAX_OTHER_FILES]):
                yield name, strength

    def _strength(self, name: str, owners: list[str], *, is_marked: bool, has_owner: bool) -> float:
        is_top, parts = self.defined[name], count_parts(name)
        if name.startswith("__") or name.lower() in PRODUCTS:
            return 0
        if owners:
            is_its_type = self.defined.get(owners[-1]) and (owners[-1][0].isupper() or is_compound(owners[-1]))
            is_its_owner = is_its_type or (is_top and owners[-1] in self.module[-2:])
            return _MODULE if is_its_owner else _MEMBER if owners[-1].islower() and parts > 2 and not is_top else 0
        if re.search(_TEST, self.path) and parts < 3 and PurePosixPath(self.path).stem != "conftest":
            return 0  # tests define stand-ins under the names of real things
        if is_top:
            is_its_name = name.lower() == self.module[-1].lower() and name.lower() not in _ANY_PROGRAMS
            return _TOP_NAME if is_compound(name) or (is_marked and (name[0].isupper() or is_its_name)) else 0
        is_telling = parts > 2 or name[0] == "_" or has_owner
        return _MEMBER if is_compound(name) and is_telling else 0


def _folder_is_named(path: str, text: str) -> bool:
    folder = PurePosixPath(path).parent.name
    return len(folder) > 2 and bool(re.search(rf"(?i)\b{re.escape(folder)}\b(?!\.\w)", text))


def _source(path: Path) -> str:
    with suppress(OSError, MnemoError, ValueError):
        return read_text(path, _MAX_SOURCE_BYTES)
    return ""


@lru_cache(maxsize=16)
def _defined(source: str) -> dict[str, bool]:
    return defined_names(source)
