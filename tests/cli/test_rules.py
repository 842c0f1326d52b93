import pytest

from mnemo.hosts.codex import AGENTS_LIMIT
from tests.support.codex import codex_prompt
from tests.support.rules import rule_file
from tests.support.world import snapshot, write_files

BEGIN, END = "<!-- mnemo:rules:begin -->", "<!-- mnemo:rules:end -->"


@pytest.fixture
def agents(world, repo):
    """The AGENTS.md of a project with a scoped rule and a general one, whose user has a rule of their own."""
    money = rule_file(["/src/billing/**", "!*.md"], "# Billing\n\n## Money\n- Use cents.\n")
    write_files(repo, {".claude/rules/billing.md": money, ".claude/rules/style.md": "- Be brief.\n"})
    write_files(repo, {"CLAUDE.md": "Shop.\n"})  # so that Claude Code does not read AGENTS.md
    write_files(world.claude_dir, {"rules/mine.md": "- Call me Captain.\n"})
    return repo / "AGENTS.md"


def test_list_and_match(world, repo, agents):
    write_files(repo, {"web/.claude/rules/web.md": "- Use fetch.\n"})
    listed = world.run("rules", "list").stdout
    assert ".claude/rules/billing.md  /src/billing/**, !*.md\n  - Use cents.\n" in listed
    assert "web/.claude/rules/web.md  for all of its folder" in listed

    def matched(path, cwd):
        return [rule["text"].split()[-1] for rule in world.json("rules", "match", path, cwd=cwd)["rules"]]

    for path in ("billing/new.py", repo / "src/billing/sign.py", "src/billing/sign.py"):
        assert matched(path, repo / "src") == ["Captain.", "Shop.", "cents.", "brief."]
    assert matched("web/app.ts", repo) == ["Captain.", "Shop.", "brief.", "fetch."]
    assert "name a file" in world.run("rules", "match", "src", code=2).stderr


def test_check_exits_1_on_errors_only(world, repo):
    assert world.run("rules", "check").stdout == "No faults.\n"
    write_files(repo, {".claude/rules/a.md": rule_file(["*.rs"], "- One\n")})
    assert "`*.rs` matches no file" in world.run("rules", "check").stdout
    world.run("rules", "check", "--strict", code=1)
    write_files(repo, {".claude/rules/a.md": "---\npaths:\n  - *.py\n---\n- One\n"})
    worst = world.json("rules", "check", code=1)["findings"][0]
    assert (worst["check"], worst["severity"], worst["line"], worst["fix"]) == ("rule", "error", 3, "quote each glob")


def test_sync_keeps_the_rest_of_the_file_and_can_be_undone(world, agents):
    agents.write_bytes(b"# Ours\r\n")
    world.run("rules", "sync", "--check", code=1)
    assert "+- Use cents." in world.run("rules", "sync", "--dry-run").stdout
    assert agents.read_bytes() == b"# Ours\r\n"

    assert world.json("rules", "sync")["bytes"] == agents.stat().st_size
    assert agents.read_bytes().startswith(f"# Ours\r\n\r\n{BEGIN}\r\n".encode())
    assert agents.read_text().endswith(
        "### style\n\nApplies to all work.\n\n- Be brief.\n\n### Billing\n\n"
        f"Applies only to files that match `/src/billing/**`, except `*.md`.\n\n#### Money\n- Use cents.\n{END}\n"
    )
    assert world.json("rules", "sync", "--check")["status"] == "unchanged"
    world.run("undo")
    assert agents.read_bytes() == b"# Ours\r\n"


def test_codex_shows_synced_and_later_rules_but_no_private_ones(world, repo, agents):
    write_files(repo, {".gitignore": "*.local.md\n", ".claude/rules/me.local.md": "- My port is 4711.\n"})
    assert "me.local.md is left out" in world.run("rules", "sync").stderr
    world.run("save", "Name tables in the plural.", "--kind", "rule", "--paths", "db/**", "--runtime", "codex")
    world.run("save", "Greet me in Latin.", "--kind", "rule", "--global")

    prompt = codex_prompt(world, repo)
    assert [text in prompt for text in ("Use cents.", "`/src/billing/**`", "in the plural.", "`db/**`")] == [True] * 4
    assert [text in prompt for text in ("Captain", "Latin", "port is 4711")] == [False] * 3


def test_rules_in_a_folder_that_git_ignores_whole_are_synced(world, repo, agents):
    write_files(repo, {".gitignore": ".claude/\n"})
    assert world.json("rules", "sync")["rules"] == 2


def test_a_save_refreshes_the_section_only_once_it_exists_and_undo_takes_both_back(world, repo, agents):
    world.run("save", "Sort imports.", "--kind", "rule", "--paths", "*.py")
    assert not agents.exists()
    world.run("rules", "sync")
    before = agents.read_bytes(), snapshot(repo / ".claude")
    world.run("save", "Name tables in the plural.", "--kind", "rule", "--paths", "db/**")
    world.run("rules", "sync", "--check")
    world.run("undo")
    assert (agents.read_bytes(), snapshot(repo / ".claude")) == before


def test_undoing_an_earlier_save_leaves_later_rules_their_scope(world, agents):
    world.run("rules", "sync")
    first, _ = (world.json("save", text, "--kind", "rule", "--paths", "db/**") for text in ("Use UTC.", "No triggers."))
    world.run("undo", first["id"])
    assert "`db/**`.\n\n- No triggers.\n" in agents.read_text()
    world.run("rules", "sync", "--check")


def test_the_limit_is_exact_and_costs_no_rule(world, repo, agents):
    agents.write_text("x\n")
    size = world.json("rules", "sync", "--dry-run")["bytes"]
    agents.write_text("x" * (AGENTS_LIMIT - size + 2) + "\n")
    assert "by 1 byte" in world.run("rules", "sync", code=1).stderr
    assert BEGIN not in agents.read_text()

    agents.write_text("x" * (AGENTS_LIMIT - size + 1) + "\n")
    assert world.json("rules", "sync")["bytes"] == AGENTS_LIMIT
    assert END in codex_prompt(world, repo)
    receipt = world.json("save", "Name tables in the plural.", "--kind", "rule", "--paths", "db/**")
    assert receipt["status"] == "saved"
    assert "32,768" in receipt["warnings"][0]
    assert "plural" in world.run("rules", "match", "db/schema.sql").stdout
    assert agents.stat().st_size == AGENTS_LIMIT


def test_sync_does_not_push_out_a_subfolders_file(world, repo, agents):
    write_files(repo, {"web/AGENTS.md": "x" * (AGENTS_LIMIT - 100)})
    assert "subfolders" in world.run("rules", "sync", code=1).stderr


@pytest.mark.parametrize("body", [f"- One\n{END}\n", f"```\n{END}\n", "<!-- open\n", "See @.env\n", f"  {END}\ntext\n"])
def test_a_rule_cannot_break_the_section(world, repo, agents, body):
    write_files(repo, {".claude/rules/a.md": f"Hello\n\n{body}"})
    world.run("rules", "sync")
    world.run("rules", "sync", "--check")
    assert "Use cents" in agents.read_text()
    assert " @.env" not in agents.read_text()


def test_a_damaged_marker_stops_sync_but_no_save(world, agents):
    agents.write_text(f"{BEGIN}\nMy own words\n")
    assert "lost its partner" in world.run("rules", "sync", code=2).stderr
    receipt = world.json("save", "Use UTC.", "--kind", "rule", "--paths", "db/**")
    assert (receipt["status"], agents.read_text()) == ("saved", f"{BEGIN}\nMy own words\n")
    assert "lost its partner" in receipt["warnings"][0]


def test_sync_only_points_at_a_scoped_rule_if_claude_code_reads_the_section_too(world, repo, agents):
    write_files(repo, {"CLAUDE.md": "@AGENTS.md\n"})
    world.run("rules", "sync")
    assert "except `*.md`: `.claude/rules/billing.md`\n" in agents.read_text()
    assert "Use cents." not in agents.read_text()
