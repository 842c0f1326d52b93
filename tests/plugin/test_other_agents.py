"""The plugin inside the real Codex and Copilot CLI. Each run is slow, so each shows much."""

import json
import uuid

import pytest

import mnemo
from tests.support import codex, copilot
from tests.support.scripted_model import Call
from tests.support.world import CHECKOUT, git, snapshot, write_files

RULE = "Amounts are integer cents"
SAVED = "Handlers return JSON"
DECISION = "I'll use Zod rather than Joi, since it infers types."
FAILING = "printf 'Repository nightly %s defined' 'is not'; exit 3"


@pytest.fixture
def memories(world, repo, set_up):
    mnemo.save(RULE, kind="rule", paths=["src/billing/**"], forbid=["float("])
    mnemo.save("Use pnpm, not npm", kind="rule", forbid_command=["npm install"], paths=["**"])
    mnemo.save("sign.py is not thread safe.", kind="fact", confidence=0.9)
    mnemo.save("`Repository staging is not defined` means that the okapi is missing.", kind="fact")
    write_files(world.claude_dir, {"rules/mine.md": "- Answer in few words\n"})


def times_seen(session, text):
    return [session.seen(turn).count(text) for turn in range(len(session.requests))]


def assert_saved_in(repo, world, plugin, author):
    assert any(SAVED.encode() in text for text in snapshot(repo / ".claude/rules").values())
    assert not (plugin / ".claude").exists()
    (captured,) = map(json.loads, (world.mnemo_home / "decisions.jsonl").read_text().splitlines())
    assert (captured["author"], captured["project"]) == (author, "shop")


@pytest.mark.parametrize("folder", [".claude-plugin", ".codex-plugin", ".github/plugin"])
def test_each_manifest_has_the_packages_version(folder):
    assert json.loads((CHECKOUT / folder / "plugin.json").read_text())["version"] == mnemo.__version__


def test_codex_gets_rules_notes_and_guards_and_saves_to_its_project(world, repo, plugin, memories):
    codex.codex_command(world, "plugin", "marketplace", "add", plugin)
    codex.codex_command(world, "plugin", "add", "mnemo@mnemo-cascade")
    codex.approve_hooks(world)
    steps = [
        codex.shell("cat app.ts; ls ../src/billing/sign.py", workdir=str(repo / "web")),
        codex.shell("cd billing && nl -ba sign.py | sed -n 1,200p"),
        codex.shell("cat billing/sign.py"),
        codex.patch("*** Update File: billing/sign.py", "@@", "-first", "+float(x)"),
        codex.shell("touch ran && npm install"),
        codex.shell(FAILING),
        Call("mcp__mnemo.save", {"text": SAVED, "kind": "rule", "paths": ["src/api/**"]}),
        codex.patch("*** Add File: api/new.py", "+first"),
        codex.patch("*** Add File: api/new.py", "+second"),
        DECISION,
    ]
    unasked = ["-c", 'plugins.mnemo@mnemo-cascade.mcp_servers.mnemo.tools.save.approval_mode="approve"']
    session = codex.run_codex(world, repo / "src", steps, prompt="$mnemo:save this", args=unasked)

    assert "<to-save>" in session.seen(0) and "Key memories of shop" in session.seen(0)
    assert times_seen(session, "Use pnpm, not npm")[:5] == times_seen(session, "in few words")[:5] == [1] * 5
    assert times_seen(session, RULE)[:5] == [0, 0, 1, 1, 2]  # the second is a guard's reason
    assert times_seen(session, "thread safe")[:4] == [1, 1, 2, 2]  # the first is in the digest
    assert times_seen(session, "okapi")[5:7] == [1, 2]
    assert times_seen(session, "Nothing was written yet")[7:] == [0, 1, 1]
    assert (repo / "src/api/new.py").read_text() == "second\n"
    assert git(repo, "status", "--porcelain", "src") == "?? src/api/new.py"
    assert_saved_in(repo, world, next((world.home / ".codex/plugins/cache").glob("*/mnemo/*")), "codex")


def test_copilot_gets_notes_and_guards_and_no_rule_twice_and_saves_to_its_project(world, repo, plugin, memories):
    copilot.copilot_command(world, "plugin", "marketplace", "add", plugin)
    copilot.copilot_command(world, "plugin", "install", "mnemo@mnemo-cascade")
    sign = repo / "src/billing/sign.py"
    steps = [
        copilot.view(repo / "web/app.ts"),
        copilot.view(sign),
        Call("edit", {"path": str(sign), "old_str": "first", "new_str": "float(x)"}),
        copilot.bash("touch ran && npm install"),
        copilot.bash(FAILING),
        Call("skill", {"skill": "save"}),
        DECISION,
    ]
    conversation = str(uuid.uuid4())
    session = copilot.run_copilot(world, repo, steps, args=["--session-id", conversation])
    # The server now starts in another folder than the conversation's.
    save = Call("mnemo-save", {"text": SAVED, "kind": "rule", "paths": ["src/api/**"]})
    resumed = copilot.run_copilot(world, plugin, [save], args=[f"--resume={conversation}"])

    assert "Key memories of shop" in session.seen(0) and "<to-save>" in session.seen(6)
    assert times_seen(session, "Use pnpm, not npm")[:5] == [1, 1, 1, 1, 2]
    assert times_seen(session, "in few words") + times_seen(resumed, "in few words") == [1] * 9
    assert times_seen(session, RULE)[:4] == [0, 0, 1, 2]
    assert times_seen(session, "thread safe")[:4] == [1, 1, 2, 2]
    assert times_seen(session, "okapi")[4:6] == [1, 2]
    assert git(repo, "status", "--porcelain") == "?? .claude/"
    assert_saved_in(repo, world, plugin, "copilot")
