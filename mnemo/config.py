"""`config.json`: every key is optional, unknown ones are kept, and a wrong value names its key."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from mnemo import state
from mnemo.errors import MnemoError, describe
from mnemo.textfile import read_any

# A key's default also gives its type; None stands for text that is unset.
DEFAULTS: dict[str, Any] = {
    "vault": None,
    "folder": None,
    "links_section": "## Links",
    "handoff_note": "Meta — Session Handoff",
    "taxonomy_roles.fact": "atom",
    "taxonomy_roles.insight": "molecule",
    "taxonomy_roles.source": "source",
    "taxonomy_roles.session": "session",
    "taxonomy_roles.moc": "moc",
    "cascade.obsidian.enabled": True,
    "cascade.claude_mem.enabled": False,
    "cascade.claude_mem.url": None,
    "cascade.memory_dir.enabled": True,
    "cascade.project_rules.enabled": True,
    "cascade.claude_md.enabled": False,
    "cascade.team.enabled": True,
    "cascade.team.folder": ".agents/memory",
    "cascade.agent_store.enabled": False,
    "cascade.agent_store.root": None,
    "cascade.agent_store.git.enabled": False,
    "cascade.agent_store.git.remote": None,
    "cascade.agent_store.git.branch": None,
    "cascade.agent_store.s3.enabled": False,
    "cascade.agent_store.s3.bucket": None,
    "cascade.agent_store.s3.prefix": None,
    "cascade.agent_store.s3.endpoint_url": None,
    "cascade.agent_store.s3.region": None,
    "cascade.agent_store.s3.profile": None,
    "cascade.agent_store.mongo.enabled": False,
    "cascade.agent_store.mongo.uri": None,
    "cascade.agent_store.mongo.database": "mnemo",
    "cascade.agent_store.mongo.collection": "files",
    "review.staleDays.default": 30,
    "memory.indexWarnKB": 22,
    "recall.exclude": [],
    "hooks.session_start": True,
    "hooks.user_prompt_submit": False,
    "hooks.files": True,
    "hooks.failures": True,
    "hooks.subagents": True,
    "hooks.before_write": True,
    "hooks.guards": True,
    "hooks.rules": True,
    "hooks.budget": 6000,
    "hooks.stop": True,
    "hooks.pre_compact": True,
    "capture.path": None,
    "semantic.model": "Xenova/all-MiniLM-L6-v2",
}
# Keys with a part that the user names, and a value of their type.
_OPEN_KEYS: dict[str, Any] = {
    r"taxonomy\.[^.]+\.(prefix|tag|folder)": None,
    r"review\.staledays(\.[^._$][^.]*)?": 0,
    r"properties\.[^.]+": None,
}
_PREFIXES = {
    "atom": "Atom — ",
    "molecule": "Molecule — ",
    "source": "Source — ",
    "session": "Session — ",
    "moc": "MOC — ",
}
_STALE_DAYS = {"atom": 60, "molecule": 120, "source": 180, "session": 90, "moc": 365}
_KNOWN = {key.lower(): default for key, default in DEFAULTS.items()}
_SECTIONS = {key[:at] for key in _KNOWN for at, char in enumerate(key) if char == "."} | {"taxonomy", "properties"}


class NoteType(NamedTuple):
    name: str
    prefix: str
    tag: str
    folder: str | None  # None leaves the folder to Obsidian's settings


class Config:
    def __init__(self, raw: Mapping[str, Any] | None = None) -> None:
        self.raw = dict(raw or {})
        self.unknown_keys: list[str] = []
        self._values: dict[str, Any] = {}
        for key, value in _flatten(self.raw):
            self._accept(key, value)
        self.folder = self._folder("folder")  # for each type that has none of its own
        self.taxonomy = self._read_taxonomy()

    def __getitem__(self, key: str) -> Any:
        return self._values.get(key.lower(), DEFAULTS[key])

    def enabled(self, backend: str) -> bool:
        """A backend with no default here is on."""
        key = f"cascade.{backend}.enabled"
        return bool(self._values.get(key, DEFAULTS.get(key, True)))

    @property
    def links_section(self) -> str:
        heading = " ".join(self["links_section"].split())
        return heading if heading.startswith("#") else f"## {heading}"

    def note_type(self, role: str) -> NoteType:
        """The taxonomy type that plays a role: fact, insight, source, session or moc."""
        name = self[f"taxonomy_roles.{role}"].lower()
        return self.taxonomy.get(name) or self._note_type(name)

    def stale_days(self, type_name: str) -> float:
        keys = (f"review.staledays.{type_name.lower()}", "review.staledays")
        given = next((self._values[key] for key in keys if key in self._values), None)
        return float(_STALE_DAYS.get(type_name, self["review.staleDays.default"]) if given is None else given)

    def property_name(self, name: str) -> str:
        """What this vault calls one of mnemo's frontmatter keys."""
        return str(self._values.get(f"properties.{name}") or name)

    @cached_property
    def renamed_properties(self) -> dict[str, str]:
        return {key[11:]: name for key, name in self._values.items() if key.startswith("properties.") and name}

    def _accept(self, key: str, value: Any) -> None:
        folded = key.lower()
        if value is None:
            return
        if folded in _KNOWN:
            self._values[folded] = _checked(key, value, _KNOWN[folded])
            return
        for pattern, sample in _OPEN_KEYS.items():
            if re.fullmatch(pattern, folded):
                self._values[folded] = _checked(key, value, sample)
                return
        if folded in _SECTIONS or re.fullmatch(r"taxonomy\.[^._$][^.]*", folded):
            raise _wrong(key, value, "an object, {…}")
        if re.fullmatch(r"cascade\.[^.]+\.enabled", folded):
            self._values[folded] = value
        self.unknown_keys.append(key)

    def _read_taxonomy(self) -> dict[str, NoteType]:
        named = [key.split(".")[1] for key in self._values if key.startswith("taxonomy.")]
        roles = {key: self[key].lower() for key in DEFAULTS if key.startswith("taxonomy_roles.")}
        for key, name in roles.items():
            if name not in named and name not in _PREFIXES:
                raise _wrong(key, name, f"a type in `taxonomy` ({', '.join(dict.fromkeys(named or _PREFIXES))})")
        return {name: self._note_type(name) for name in (*named, *roles.values())}

    def _note_type(self, name: str) -> NoteType:
        prefix = self._values.get(f"taxonomy.{name}.prefix", _PREFIXES.get(name, ""))
        if re.search(r'[\\/:*?"<>|#^\[\]\x00-\x1f]|^\.', prefix):
            raise _wrong(f"taxonomy.{name}.prefix", prefix, "text that is safe in a file name and a link")
        tag, folder = self._values.get(f"taxonomy.{name}.tag", name), self._folder(f"taxonomy.{name}.folder")
        return NoteType(name, prefix, tag.lstrip("#"), self.folder if folder is None else folder)

    def _folder(self, key: str) -> str | None:
        folder = self._values.get(key)
        if folder is None:
            return None
        parts = [part for part in folder.replace("\\", "/").split("/") if part not in ("", ".")]
        if ".." in parts or ":" in folder or "\0" in folder:
            raise _wrong(key, folder, "a folder inside the vault")
        return "/".join(parts)


def config_path() -> Path:
    return state.home() / "config.json"


def load_config() -> Config:
    path = config_path()
    try:
        text = read_any(path)
        raw = json.loads(text) if text.strip() else {}
        if not isinstance(raw, dict):
            raise MnemoError(f"{path} must hold a JSON object, {{…}}; fix it, or delete it and run `mnemo init`")
        return Config(raw)
    except FileNotFoundError:
        if path.is_symlink():  # with the defaults, saves would go to another vault
            raise MnemoError(f"{path} links to a file that is missing; restore that file, or delete the link") from None
        return Config()
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise MnemoError(f"{path} is not valid JSON at {place} ({error.msg}); fix it there") from None
    except (RecursionError, ValueError):
        raise MnemoError(f"{path} is nested too deeply or holds a huge number; fix or delete it") from None
    except OSError as error:
        raise MnemoError(f"cannot read the config ({describe(error)}); check MNEMO_HOME and its permissions") from None


def update_config(changes: Mapping[str, Any], *, dry_run: bool = False) -> Config:
    """Set dotted keys in the config file, keeping everything else that it holds."""
    raw = load_config().raw
    for key, value in changes.items():
        section = raw
        *parents, last = key.split(".")
        for name in parents:
            name = _spelling(section, name)
            section[name] = section.get(name) or {}
            section = section[name]
        section[_spelling(section, last)] = value
    config = Config(raw)
    data = (json.dumps(raw, indent=2, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")
    if not dry_run:
        state.write_private(Path(os.path.realpath(config_path())), data)
    return config


def _spelling(section: Mapping[str, Any], name: str) -> str:
    return next((key for key in section if key.lower() == name.lower()), name)


def _flatten(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in section.items():
        key = prefix + name
        if isinstance(value, dict) and key.lower() not in _KNOWN:
            yield from _flatten(value, f"{key}.")
        else:
            yield key, value


def _checked(key: str, value: Any, sample: Any) -> Any:
    if isinstance(sample, bool):
        if not isinstance(value, bool):
            raise _wrong(key, value, "true or false")
    elif isinstance(sample, int | float):
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 10**9:
            raise _wrong(key, value, "a number, 0 or more")
    elif isinstance(sample, list):
        value = [value] if isinstance(value, str) else value
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise _wrong(key, value, "a list of strings")
    elif not isinstance(value, str) or "\0" in value or (sample and not value.strip()):
        raise _wrong(key, value, "a string that is not blank" if sample else "a string")
    return value


def _wrong(key: str, value: Any, expected: str) -> MnemoError:
    shown = json.dumps(value, ensure_ascii=False)[:60]
    return MnemoError(f"`{key}` in {config_path()} is {shown}; make it {expected}")
