"""The scripts that a project defines: in package.json, deno.json, composer.json, a Makefile or a justfile."""

import json
import posixpath
import re
from typing import Any, NamedTuple

from mnemo.errors import MnemoError
from mnemo.health.checkout import Checkout
from mnemo.health.references.mention import Mention
from mnemo.hosts.claude.rules import leaves_project
from mnemo.textfile import read_text

_FILES = {
    "make": ("Makefile", "GNUmakefile"),
    "just": ("justfile", ".justfile"),
    "composer": ("composer.json",),
    "deno": ("deno.json", "deno.jsonc", "package.json"),
}
_PACKAGE_FILES = ("package.json", "package.yaml", "package.json5")
_GENERATE_MAKEFILES = ("CMakeLists.txt", "configure.ac", "configure", "Makefile.am", "Makefile.in", "Makefile.PL")
_MAX_INCLUDES = 50


class Manifest(NamedTuple):
    path: str
    scripts: frozenset[str] | None = None  # None if there may be some that cannot be seen
    name: str = ""
    programs: frozenset[str] = frozenset()  # what its dependencies may bring


class Scripts:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._manifests: dict[tuple[str, ...], list[Manifest]] = {}
        self._answers: dict[tuple[str, ...], list[Manifest]] = {}

    def lacking(self, mention: Mention, base: str) -> list[Manifest]:
        """The files that should define a script, the nearest first; none if one of them does, or might."""
        key = (mention.written, mention.runner, mention.folder, mention.package, base)
        if key not in self._answers:
            meant = self._meant(mention, base)
            is_defined = any(self._may_define(each, mention) for each in meant)
            self._answers[key] = [] if is_defined else sorted(meant, key=lambda each: _distance(each.path, base))
        return self._answers[key]

    def _meant(self, mention: Mention, base: str) -> list[Manifest]:
        """Texts seldom say where a command is run, so unless one does, any package will do."""
        found = self._all(_FILES.get(mention.runner, _PACKAGE_FILES))
        if package := mention.package.strip("./"):
            names = (lambda each: each.name, lambda each: each.name.rpartition("/")[2], _folder)
            return next(filter(None, ([each for each in found if name(each) == package] for name in names)), [])
        if mention.folder.strip("./"):
            places = {posixpath.normpath(posixpath.join(start, mention.folder)) for start in (base, "")}
            if not any(place in self._checkout.present for place in places):
                return []
            if mention.runner == "make" and not any(_folder(each) in places for each in found):
                return []
        return found

    def _may_define(self, manifest: Manifest, mention: Mention) -> bool:
        name, present = mention.written, self._checkout.present
        if manifest.scripts is None or name in manifest.scripts:
            return True
        if mention.runner == "make":
            return any(posixpath.join(_folder(manifest), each) in present for each in (name, *_GENERATE_MAKEFILES))
        if name == "start" and posixpath.join(_folder(manifest), "server.js") in present:
            return True
        return mention.runner in ("yarn", "bun", "pnpm") and name in manifest.programs

    def _all(self, names: tuple[str, ...]) -> list[Manifest]:
        if names not in self._manifests:
            present = self._checkout.present
            paths = (path for name in names for path in present.named(name) if present.has_file(path))
            self._manifests[names] = [self._read(path) for path in paths if "node_modules/" not in path]
        return self._manifests[names]

    def _read(self, path: str) -> Manifest:
        try:
            if path.lower().endswith("makefile"):
                return Manifest(path, self._targets(path))
            if path.lower().endswith("justfile"):
                return Manifest(path, _recipes(self._text(path)))
            return _package(path, json.loads(self._text(path)))
        except (OSError, MnemoError, ValueError, RecursionError):
            return Manifest(path)

    def _text(self, path: str) -> str:
        if leaves_project(self._checkout.top / path, self._checkout.top):
            raise OSError(path)
        return read_text(self._checkout.top / path)

    def _targets(self, path: str) -> frozenset[str] | None:
        targets, files = set(), [path]
        for file in files:
            text = self._text(file).replace("\\\n", " ")
            for names in re.findall(r"(?m)^[ \t]*[-s]?include +([^#\n]+)", text):
                wanted = (name for name in names.split() if ".env" not in name)
                files += (posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in wanted)
            for names in re.findall(r"(?m)^(?![\t#])([^:=#\n]++)::?+(?!=)", text):
                targets.update(names.split())
            is_computed = "$(eval" in text or any(
                re.fullmatch(r"[\w-]*(?:%|\$[({]\w+[)}])[\w-]*|\.DEFAULT", name) for name in targets
            )
            if is_computed or len(files) > _MAX_INCLUDES:
                return None
        return frozenset(targets)


def _package(path: str, content: Any) -> Manifest:
    def keys(*tables: str) -> list[str]:
        return [key for table in tables if isinstance(content.get(table), dict) for key in content[table]]

    if not isinstance(content, dict):
        return Manifest(path)
    dependencies = keys("dependencies", "devDependencies", "bin")
    programs = {word for name in dependencies for word in (*name.lstrip("@").split("/"), *re.split(r"[@/-]", name))}
    programs |= {"tsc"} if "typescript" in programs else set()
    return Manifest(path, frozenset(keys("scripts", "tasks")), str(content.get("name") or ""), frozenset(programs))


def _recipes(text: str) -> frozenset[str] | None:
    if re.search(r"(?m)^(?:import\b|set fallback)", text):
        return None
    return frozenset(re.findall(r"(?m)^(?:alias +|mod\?? +|@)?([\w-]+)", text))


def _folder(manifest: Manifest) -> str:
    return posixpath.dirname(manifest.path)


def _distance(path: str, base: str) -> tuple[bool, int]:
    folder = posixpath.dirname(path)
    is_above = not folder or f"{base}/".startswith(f"{folder}/")
    return not is_above, -len(folder) if is_above else len(folder)
