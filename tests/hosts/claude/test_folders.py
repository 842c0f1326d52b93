"""mnemo and the real Claude Code must agree on where a project's memory is, and on how much of it loads."""

import json
import re

import pytest

from mnemo.hosts import claude
from mnemo.hosts.claude import memory_index
from mnemo.projects import find_project
from tests.support.claude_code import run_claude
from tests.support.world import git, write_files


def host_loads_our_folder(world, cwd, **options):
    write_files(claude.memory_dir(find_project(cwd)), {"MEMORY.md": "- CANARY\n"})
    return "CANARY" in run_claude(world, cwd, **options).seen()


@pytest.mark.parametrize(
    ("root", "slug"), [("/a/My.app_v2 x", "-a-My-app-v2-x"), ("/café日本😀", "-caf-----"), ("C:\\Code\\a", "C--Code-a")]
)
def test_slug(root, slug):
    assert claude.project_slug(root) == slug


@pytest.mark.parametrize(
    "name", ["My.app_v2 x", "café日本😀", "/".join(["long-name" * 9] * 3), "/".join(["😀 long" * 12] * 3)]
)
def test_host_agrees_on_odd_paths(world, name):
    assert host_loads_our_folder(world, write_files(world.base / name, {"a": ""}))


@pytest.mark.parametrize("place", ["subfolder", "symlink", "worktree", "bare worktree", "submodule"])
def test_host_agrees_on_the_root(world, repo, place):
    cwd = world.base / "elsewhere"
    if place == "subfolder":
        cwd = repo / "src/api"
    elif place == "symlink":
        cwd.symlink_to(repo)
    elif place == "worktree":
        git(repo, "worktree", "add", "-q", cwd)
    elif place == "bare worktree":
        git(world.base, "clone", "-q", "--bare", repo, "bare.git")
        git(world.base / "bare.git", "worktree", "add", "-q", cwd)
    else:
        git(repo, "-c", "protocol.file.allow=always", "submodule", "add", world.make_repo("lib", {"a": ""}), "lib")
        cwd = repo / "lib"
    assert host_loads_our_folder(world, cwd)


def settle(world, repo, **files):
    places = {
        "user": world.claude_dir / "settings.json",
        "shared": repo / ".claude/settings.json",
        "local": repo / ".claude/settings.local.json",
    }
    for name, settings in files.items():
        text = settings if isinstance(settings, str) else json.dumps(settings)
        write_files(places[name].parent, {places[name].name: text})


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({"user": "~/u"}, "u"),
        ({"user": "~/u", "shared": "~/s"}, "s"),
        ({"user": "~/u", "shared": "~/s", "local": "~/l"}, "l"),
        ({"user": "~/u", "local": "relative"}, "memory"),
        ({"user": "$HOME/u"}, "memory"),
        ({"user": "~/"}, "memory"),
    ],
)
def test_host_agrees_on_a_chosen_folder(world, repo, chosen, expected):
    settle(world, repo, **{name: {"autoMemoryDirectory": folder} for name, folder in chosen.items()})
    assert claude.memory_dir(find_project(repo)).name == expected
    assert host_loads_our_folder(world, repo)


def test_a_worktree_follows_the_main_checkouts_local_settings(world, repo):
    git(repo, "worktree", "add", "-q", world.base / "wt")
    settle(world, repo, local={"autoMemoryDirectory": "~/l"})
    assert claude.memory_dir(find_project(world.base / "wt")) == world.home / "l"
    assert host_loads_our_folder(world, world.base / "wt")


@pytest.mark.parametrize(
    ("files", "switch", "is_on"),
    [
        ({"user": {"autoMemoryEnabled": False}}, None, False),
        ({"user": {"autoMemoryEnabled": False}, "local": {"autoMemoryEnabled": True}}, None, True),
        ({"user": {"autoMemoryEnabled": False}}, "0", True),
        ({"user": {"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}}, None, False),
        ({"shared": "{broken"}, None, True),
        ({}, "true", False),
    ],
)
def test_host_agrees_on_whether_memory_is_on(world, repo, monkeypatch, files, switch, is_on):
    settle(world, repo, **files)
    env = {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": switch} if switch else {}
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert (claude.auto_memory_off(find_project(repo)) is None) == is_on
    assert host_loads_our_folder(world, repo, env=env) == is_on


@pytest.mark.parametrize(
    ("top", "filler", "crlf"),
    [
        ("\n\n", "", False),
        ("---\na: b\n---\n\n# T\n\n<!-- a\nb -->\n\n", "", False),
        ("# T\n<!-- a --> x\n- a\n  <!-- a\n  b -->\n\n```\n<!-- a\nb -->\n```\n", "", False),
        ("", "x" * 189, False),
        ("", "x" * 189, True),
        ("", "😀" * 95, False),
    ],
    ids=["blank lines", "hidden parts", "comments that stay", "characters", "CRLF", "UTF-16 units"],
)
def test_host_cuts_where_we_say(world, repo, top, filler, crlf):
    text = top + "".join(f"- ROW{number:03}: {filler}".rstrip() + "\n" for number in range(220))
    write_files(claude.memory_dir(find_project(repo)), {"MEMORY.md": text.replace("\n", "\r\n") if crlf else text})
    loaded = re.findall(r"(?m)^(?:> )?(- ROW\d+)", run_claude(world, repo).seen())
    last_line = text.split("\n")[memory_index.measure(text, crlf=crlf).cut_at - 2]
    assert last_line.startswith(loaded[-1])
