import json
from pathlib import Path

import pytest

from mnemo.vault.location import KnownVault, known_vaults


def register(folder, vaults):
    folder.mkdir(parents=True)
    (folder / "obsidian.json").write_text(json.dumps({"vaults": dict(enumerate(vaults))}))


@pytest.mark.parametrize(
    "folder",
    [
        "Library/Application Support/obsidian",
        "roaming/Obsidian",
        "xdg/obsidian",
        ".var/app/md.obsidian.Obsidian/config/obsidian",
        "snap/obsidian/current/.config/obsidian",
    ],
)
def test_every_location_is_read(folder, monkeypatch):
    home = Path.home()
    monkeypatch.setenv("APPDATA", str(home / "roaming"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
    assert known_vaults() == []
    register(home / folder, [{"path": str(home / "Work"), "ts": 1, "open": True}])
    assert known_vaults() == [KnownVault("Work", home / "Work", True)]


def test_most_recent_first_and_once_each(monkeypatch):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    register(Path.home() / ".config/obsidian", [{"path": "/a", "ts": 1}, {"path": "/b", "ts": 2}, {"path": 7}, None])
    register(Path.home() / "snap/obsidian/current/.config/obsidian", [{"path": "/a", "ts": 3}, {"path": "/c"}])
    assert [vault.name for vault in known_vaults()] == ["a", "b", "c"]
