"""The scripts that a project defines: in package.json, deno.json, composer.json, a Makefile or a justfile."""

import json
import posixpath
import re
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from mnemo.health.checkout import Checkout
from mnemo.health.references.mention import Mention

_FILES = {
    "make": ("Makefile", "GNUmakefile"),
    "just": ("justfile", ".justfile"),
    "composer": ("composer.json",),
    "deno": ("deno.json", "deno.jsonc", "package.json"),
}
_PACKAGE_FILES = ("package.json", "package.yaml", "package.json5")
_GENERATE_MAKEFILES = ("CMakeLists.txt", "configure.ac", "configure", "Makefile.am", "Makefile.in", "Makefile.PL")
_COMPUTED_TARGET = r"[\w-]*+(?:%|\$[({]\w+[)}])[\w-]*|\.DEFAULT"
_MAX_INCLUDES = 50


class Manifest(NamedTuple):
    path: str
    scripts: frozenset[str] | None = None  # None if there may be some that cannot be seen
    name: str = ""
    dependencies: Sequence[str] = ()


class Scripts:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._manifests: dict[tuple[str, ...], list[Manifest]] = {}
        self._by_key: dict[tuple[str, ...], dict[str, list[Manifest]]] = {}  # by name, and by `./folder`
        self._answers: dict[tuple[str, ...], str | None] = {}

    def lacking(self, mention: Mention, base: str) -> str | None:
        """The nearest file that should define a script; None if any of them does, or might."""
        key = (mention.written, mention.runner, mention.folder, mention.package, base)
        if key not in self._answers:
            meant = self._meant(mention, base)
            lacking = [] if any(self._may_define(each, mention) for each in meant) else meant
            self._answers[key] = min((each.path for each in lacking), key=partial(_distance, base), default=None)
        return self._answers[key]

    def is_package(self, path: str) -> bool:
        """Whether a path starts with the name of a package that the project uses or publishes."""
        return path.partition("/")[0] in self._packages

    @cached_property
    def _packages(self) -> set[str]:
        names = (name for each in self._all(_PACKAGE_FILES) for name in (each.name, *each.dependencies))
        return {name.lstrip("@").partition("/")[0] for name in names}

    def _meant(self, mention: Mention, base: str) -> list[Manifest]:
        """Texts seldom say where a command is run, so unless the command itself does, any package will do."""
        names, package = _FILES.get(mention.runner, _PACKAGE_FILES), mention.package
        found, known = self._all(names), self._by_key[names]
        places = {posixpath.normpath(posixpath.join(start, package or mention.folder)) for start in (base, "")}
        there = [each for place in places for each in known.get(f"./{place}", ())]
        is_global = mention.runner == "yarn" and ":" in mention.written  # Yarn finds these in any workspace
        if package and not (is_global and package.startswith("./")):
            return there if package.startswith("./") else known.get(package, there)
        return [] if mention.folder.strip("./") and not there else found

    def _may_define(self, manifest: Manifest, mention: Mention) -> bool:
        name, present = mention.written, self._checkout.present
        if manifest.scripts is None or name in manifest.scripts:
            return True
        if mention.runner == "make":
            return any(posixpath.join(_folder(manifest), each) in present for each in (name, *_GENERATE_MAKEFILES))
        if name == "start" and posixpath.join(_folder(manifest), "server.js") in present:
            return True
        # These also run the programs that dependencies bring.
        words = (
            word for each in manifest.dependencies for word in (each.rpartition("/")[2], *re.split(r"[@/-]", each))
        )
        return mention.runner in ("yarn", "bun", "pnpm") and (name == "tsc" or name in words)

    def _all(self, names: tuple[str, ...]) -> list[Manifest]:
        if names not in self._manifests:
            present = self._checkout.present
            paths = (path for name in names for path in present.named(name) if present.has_file(path))
            self._manifests[names] = [self._read(path) for path in paths if "node_modules/" not in path]
            known = self._by_key[names] = {}
            for each in self._manifests[names]:
                for key in {each.name, each.name.rpartition("/")[2], f"./{_folder(each)}"}:
                    known.setdefault(key, []).append(each)
        return self._manifests[names]

    def _read(self, path: str) -> Manifest:
        if path.lower().endswith("makefile"):
            return Manifest(path, self._targets(path))
        if (text := self._checkout.text(path)) is None:
            return Manifest(path)
        if path.lower().endswith("justfile"):
            return Manifest(path, _recipes(text))
        try:
            return _package(path, json.loads(text))
        except (ValueError, RecursionError):
            return Manifest(path)

    def _targets(self, path: str) -> frozenset[str] | None:
        targets, files = set[str](), [path]
        for file in files:
            text = self._checkout.text(file)
            if text is None or "$(eval" in text or len(files) > _MAX_INCLUDES:
                return None
            text = text.replace("\\\n", " ")
            for names in re.findall(r"(?m)^[ \t]*[-s]?include +([^#\n]+)", text):
                wanted = (name for name in names.split() if ".env" not in name)
                files += (posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in wanted)
            for names in re.findall(r"(?m)^(?![\t#])([^:=#\n]++)::?+(?!=)", text):
                targets.update(names.split())
        return None if any(re.fullmatch(_COMPUTED_TARGET, name) for name in targets) else frozenset(targets)


def _package(path: str, content: Any) -> Manifest:
    def keys(*tables: str) -> list[str]:
        return [key for table in tables if isinstance(content.get(table), dict) for key in content[table]]

    if not isinstance(content, dict):
        return Manifest(path)
    dependencies = keys("dependencies", "devDependencies", "bin")
    return Manifest(path, frozenset(keys("scripts", "tasks")), str(content.get("name") or ""), dependencies)


def _recipes(text: str) -> frozenset[str] | None:
    if re.search(r"(?m)^(?:import\b|set fallback)", text):
        return None
    return frozenset(re.findall(r"(?m)^(?:alias +|mod\?? +|@)?([\w-]+)", text))


def _folder(manifest: Manifest) -> str:
    return posixpath.dirname(manifest.path)


def _distance(base: str, path: str) -> tuple[bool, int]:
    folder = posixpath.dirname(path)
    is_above = not folder or f"{base}/".startswith(f"{folder}/")
    return not is_above, -len(folder) if is_above else len(folder)
