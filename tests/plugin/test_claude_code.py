"""The plugin inside the real Claude Code, with a scripted model."""

import json
import re
import threading

import pytest
import yaml

import mnemo
from mnemo.server.serve import TOOLS
from tests.support.claude_code import Call, plugin_command, run_claude
from tests.support.plugin import PREFIX, WAIT, result_of, slow_set_up, update
from tests.support.waiting import eventually
from tests.support.world import CHECKOUT, git

SKILLS = ("save", "recall", "session", "review", "connect", "health", "setup", "split")


def test_the_plugin_and_its_marketplace_are_valid(world, plugin):
    for target in (plugin, plugin / ".claude-plugin/plugin.json"):
        plugin_command(world, "validate", "--strict", target)
    assert json.loads((plugin / ".claude-plugin/plugin.json").read_text())["version"] == mnemo.__version__


@pytest.mark.parametrize("name", SKILLS)
def test_a_skill_runs_no_shell_line_and_names_only_what_exists(name):
    text = (CHECKOUT / "skills" / name / "SKILL.md").read_text()
    header = yaml.safe_load(text.split("---\n")[1])
    assert header["name"] == name and header["description"]
    assert "!`" not in text and "```!" not in text
    assert all(line == "$ARGUMENTS" for line in text.splitlines() if "$ARGUMENTS" in line)
    whole_command = r'Bash\(sh "\$\{CLAUDE_PLUGIN_ROOT}/scripts/mnemo" [a-z -]+\)'
    allowed = re.sub(whole_command, "", header.get("allowed-tools", ""))
    assert {tool.removeprefix(PREFIX) for tool in allowed.replace(",", " ").split()} <= {*TOOLS}
    assert all((CHECKOUT / path).exists() for path in re.findall(r"\$\{CLAUDE_PLUGIN_ROOT}/([\w/.-]+)", text))


def test_save_keeps_quotes_backticks_and_substitutions_as_text(world, repo, install):
    install()
    text = "Say \"it's done\" only after `touch one` and $(touch two); $HOME isn't '$1' && a\\b."
    steps = [Call(f"{PREFIX}save", {"text": text, "kind": "fact"})]
    session = run_claude(world, repo, steps, prompt=f"/mnemo:save {text}", allowed_tools=["Read"], env=WAIT)

    assert f"<to-save>\n{text}\n</to-save>" in session.seen(0)
    assert "${CLAUDE_PLUGIN_ROOT}" not in session.seen(0) and "mnemo is the user's long-term memory" in session.seen(0)
    receipt = result_of(session.tool_results()[0])
    assert receipt["status"] == "saved"
    with open(receipt["backends"][0]["path"]) as file:
        assert f"\n{text}\n" in (note := file.read()) and "\nproject: shop\n" in note
    assert git(repo, "status", "--porcelain") == ""


def test_a_new_conversation_gets_the_digest_and_a_decision_is_captured(world, repo, install):
    install()
    steps = [
        Call(f"{PREFIX}session", {"focus": "Signing webhooks", "open": ["Rotate the signing key"]}),
        "I'll use Zod rather than Joi, since it infers types.",
    ]
    first = run_claude(world, repo, steps, env=WAIT)
    assert "Rotate the signing key" not in first.seen(0) and len(first.requests) == 2
    (captured,) = map(json.loads, (world.mnemo_home / "decisions.jsonl").read_text().splitlines())
    assert "Zod" in captured["choice"] and captured["alternatives"] == ["Joi"]

    second = run_claude(world, repo, [Call(f"{PREFIX}recall", {"query": "Zod or Joi"})], env=WAIT)
    assert "Rotate the signing key" in second.seen(0)
    assert all(f"mnemo:{name}" in json.dumps(second.requests[0]) for name in SKILLS)
    assert result_of(second.tool_results()[0])["results"][0]["draft"]
    assert git(repo, "status", "--porcelain") == ""


def test_a_save_works_in_a_conversation_that_began_during_the_set_up(world, repo, plugin, install):
    update(plugin)
    install()
    steps = [
        Call("Write", {"file_path": str(repo / "begun"), "content": "x"}),
        Call(f"{PREFIX}finish_setup", {}),
        Call(f"{PREFIX}save", {"text": "Invoices are numbered per legal entity.", "kind": "fact"}),
    ]
    with slow_set_up(world) as finish:
        releaser = threading.Thread(target=lambda: (eventually((repo / "begun").exists), finish()), daemon=True)
        releaser.start()
        session = run_claude(world, repo, steps, env=WAIT)
    assert "finish_setup" in session.seen(0)
    assert result_of(session.tool_results()[-1])["status"] == "saved"


def test_a_save_follows_the_conversation_into_a_worktree_and_back(world, repo, install):
    install()
    steps = [
        Call("EnterWorktree", {"name": "signing"}),
        Call(f"{PREFIX}save", {"text": "Amounts are integer cents", "kind": "rule", "paths": ["src/billing/**"]}),
        Call("ExitWorktree", {"action": "keep"}),
        Call(f"{PREFIX}save", {"text": "Handlers return JSON", "kind": "rule", "paths": ["src/api/**"]}),
    ]
    run_claude(world, repo, steps, env=WAIT)
    tops = (repo / ".claude/worktrees/signing", repo)
    assert [[path.name for path in top.glob(".claude/rules/*")] for top in tops] == [["billing.md"], ["api.md"]]
