import json

import pytest

from mnemo.vault.settings import Settings, read_settings


def write(vault, name, content, encoding="utf-8"):
    path = vault / ".obsidian" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding=encoding)


@pytest.mark.parametrize("content", [None, "", "{broken", "[]", '{"userIgnoreFilters": 1, "newFileLocation": []}'])
def test_missing_or_broken_settings_are_the_defaults(tmp_path, content):
    if content is not None:
        write(tmp_path, "app.json", content)
    assert read_settings(tmp_path) == Settings()


@pytest.mark.parametrize(
    ("location", "setting", "folder"),
    [
        ("folder", "/Inbox\\New/", "Inbox/New"),
        ("root", "Inbox", ""),
        ("current", "Inbox", ""),
        *[("folder", setting, "") for setting in ("../out", "C:\\x", ".obsidian", "a\0", 7)],
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_new_note_folder_stays_in_the_vault(tmp_path, location, setting, folder, encoding):
    write(tmp_path, "app.json", {"newFileLocation": location, "newFileFolderPath": setting}, encoding)
    assert read_settings(tmp_path).new_note_folder == folder


def test_ignore_filters_are_prefixes_or_patterns(tmp_path):
    write(tmp_path, "app.json", {"userIgnoreFilters": ["Archive/", "/(?<n>draft)\\.md$/", "/(/", "", 7]})
    paths = ["archive/a.md", "a/My DRAFT.md", "Archived.md", "a/Archive/b.md"]
    assert list(filter(read_settings(tmp_path).is_ignored, paths)) == paths[:2]


def test_both_template_plugins_count(tmp_path):
    write(tmp_path, "plugins/templater-obsidian/data.json", {"templates_folder": "Meta/Templater"})
    assert read_settings(tmp_path).is_template("Meta/Templater/b.md")
    write(tmp_path, "templates.json", {"folder": "Templates"})
    settings = read_settings(tmp_path)
    paths = ["templates/a.md", "Meta/Templater/b.md", "Templates.md"]
    assert list(filter(settings.is_template, paths)) == paths[:2]
