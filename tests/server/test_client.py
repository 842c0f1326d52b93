"""Which project a call is for."""

import os
from functools import partial
from pathlib import Path

import pytest
from mcp import types

import mnemo
from mnemo.hosts.claude import project_slug
from tests.support.claude_code import run_claude
from tests.support.mcp_client import connected
from tests.support.world import MNEMO, git, outcome, snapshot, write_files

RULE = {"text": "Amounts are integer cents", "kind": "rule", "paths": ["src/billing/**"]}
APPROVED = '[plugins."mnemo@m"]\nenabled = true\n[hooks.state."mnemo@m:h:post_tool_use:0:0"]\ntrusted_hash = "x"\n'


def test_codex_names_the_project_with_each_call_and_nothing_goes_to_the_plugins_folder(world, repo):
    plugin, other = world.make_repo("plugin", {"a": ""}), world.make_repo("a café", {"AGENTS.md": "Hi\n"})

    def save(folder, **arguments):
        meta = {"codex/sandbox-state-meta": {"sandboxCwd": folder.as_uri()}}
        return agent.portal.call(partial(agent.client.call_tool, "save", arguments, meta=meta)).structured_content

    with connected(MNEMO, "mcp", "--agent", "codex", cwd=plugin) as agent:
        assert agent.tools()["save"].annotations.destructive_hint
        assert "codex/sandbox-state-meta" in agent.client.server_capabilities.experimental
        assert "did not name the project" in agent.error("save", **RULE)
        assert "approves mnemo's hooks" in " ".join(save(repo, **RULE)["warnings"])
        write_files(world.home, {".codex/config.toml": APPROVED})
        assert "hooks" not in " ".join(save(repo, **RULE | {"text": "Log every refund"})["warnings"])
        world.configure({"cascade": {"claude_md": {"enabled": True}}})
        save(other, text="The build fails on a full disk.", kind="gotcha")
    assert b"integer cents" in b"".join(snapshot(repo / ".claude/rules").values())
    assert "full disk" in (other / "AGENTS.md").read_text()
    assert not git(plugin, "status", "--porcelain")


def test_a_server_that_the_user_registered_answers_codexs_hooks(world, repo):
    mnemo.save(**RULE)
    fields = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "cat src/billing/*"}}
    with connected() as agent:
        assert RULE["text"] in agent.raw("hook", agent="codex", **fields).content[0].text


@pytest.mark.parametrize(("name", "follows"), [("claude-code", True), ("another", False)])
def test_only_claude_codes_root_overrides_the_folder_that_was_set(world, repo, name, follows):
    git(repo, "worktree", "add", "-q", tree := world.base / "tree")

    async def roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=tree.as_uri())])

    client = {"client_info": types.Implementation(name=name, version="1"), "list_roots_callback": roots}
    with connected(env={"CLAUDE_PROJECT_DIR": str(repo)}, mode="legacy", **client) as agent:
        agent("save", **RULE)
    assert [(top / ".claude/rules").is_dir() for top in (tree, repo)] == [follows, not follows]


def test_a_save_in_a_worktree_that_was_moved_lands_where_claude_code_loads_it(world, repo, monkeypatch):
    git(repo, "worktree", "add", "-q", world.base / "tree")
    os.rename(world.base / "tree", moved := world.base / "moved")
    monkeypatch.chdir(moved)
    mnemo.save("The build fails on a full disk.", kind="gotcha")
    assert "full disk" in run_claude(world, moved).seen(0)
    git(moved, "worktree", "repair")
    topic = outcome(mnemo.save("Tests hang without a terminal.", kind="gotcha"), "memory_dir").path
    assert Path(topic).parents[1].name == project_slug(repo)
