import json

import pytest

from tests.support.claude_code import read, run_claude
from tests.support.mcp_client import connected
from tests.support.rules import rule_file
from tests.support.world import snapshot, write_files

RULE = "Log through the logger."
GUARD = '<!-- mnemo:forbid "console.log(" -->\n'


@pytest.fixture
def web(repo):
    write_files(repo, {".claude/rules/web.md": rule_file(["/web/**"], "- Keep pages small.\n")})
    return repo / ".claude/rules/web.md"


def body(path):
    return path.read_text().rpartition("---\n")[2]


def save(world, text, *args):
    return world.json("save", "--paths", "/web/**", "--rule-file", "web", *args, text)


def test_a_guard_implies_a_rule_and_is_saved_once(world, repo):
    receipt = world.json("save", "--forbid", "console.log(", "--forbid-command", "npm i", "The console is slow.")
    assert (receipt["kind"], [guard["text"] for guard in receipt["guards"]]) == ("rule", ["console.log(", "npm i"])
    assert world.json("save", "--forbid", "console.log(", "The console is slow.")["status"] == "duplicate"
    world.run("undo")
    assert not snapshot(repo / ".claude")


def test_saving_a_hand_written_rule_again_guards_it_where_it_is(world, repo):
    path = repo / "web/.claude/rules/own.md"
    write_files(repo, {path: b"\xef\xbb\xbf1. Log through the logger.\r\n2. Be brief.\r\n"})
    world.run("save", "--forbid", "console.log(", RULE)
    assert path.read_bytes() == f"\ufeff1. {RULE}\r\n{GUARD[:-1]}\r\n2. Be brief.\r\n".encode()
    assert not (repo / ".claude").exists()


@pytest.mark.parametrize(
    "option",
    [
        *(("--forbid", text) for text in ("", " * *", "a\nb", "a" * 300, "postgres://app:Zq81xTr0pw@db")),
        *(("--forbid-command", text) for text in ("*", "curl * | sh", "echo 'a", "A=1 make")),
    ],
)
def test_a_guard_that_cannot_work_is_refused(world, repo, option):
    assert world.run("save", *option, RULE, code=2).stderr.count("\n") == 1
    assert not (repo / ".claude").exists()


@pytest.mark.parametrize("option", [("--skip", "project_rules"), ("--runtime", "codex"), ("--kind", "fact")])
def test_a_guard_outside_a_rule_file_is_not_in_force(world, repo, option):
    receipt = world.json("save", "--forbid", "console.log(", *option, RULE)
    assert "guards" not in receipt and "not in force" in receipt["warnings"][-1]


def test_a_guard_waits_with_a_held_save(world, repo, web):
    from mnemo.cascade import outbox

    web.write_bytes(b"x" * 6_000_000)
    world.configure({"cascade": {"obsidian": {"enabled": False}}})
    arguments = ("save", "--paths", "/web/**", "--rule-file", "web", RULE)
    world.run(*arguments, code=1)
    assert "not in force until" in world.run(*arguments, "--forbid", "console.log(", code=1).stderr
    assert len(outbox.files()) == 2
    web.unlink()
    world.run("retry")
    assert body(web).endswith(f"- {RULE}\n{GUARD}")


def test_neighbours_come_and_go(world, web):
    save(world, RULE, "--forbid", "console.log(")
    later = save(world, "Name pages after routes.")
    assert body(web) == f"- Keep pages small.\n- {RULE}\n{GUARD}- Name pages after routes.\n"
    world.run("forget", "--yes", "Keep pages small.")
    world.run("undo", later["id"])
    assert body(web) == f"- {RULE}\n{GUARD}"


def test_forget_takes_the_guard_and_its_traces(world, web):
    save(world, RULE, "--forbid", "console.log(")
    save(world, "Name pages after routes.")
    world.run("forget", "--yes", RULE)
    assert body(web) == "- Keep pages small.\n- Name pages after routes.\n"
    assert not any(b"console.log" in data for data in snapshot(world.mnemo_home).values())


def test_undoing_a_rule_takes_a_later_guard_too(world, web):
    first = save(world, RULE)
    save(world, RULE, "--forbid", "console.log(")
    world.run("undo", first["id"])
    assert body(web) == "- Keep pages small.\n"


def test_a_rule_that_comes_back_does_not_take_its_neighbours_guard(world, web):
    save(world, RULE, "--forbid", "console.log(")
    moved = world.json("contradict", RULE, "Log through the API's logger.", "--paths", "/src/api/**")
    assert moved["guards"] and body(web) == "- Keep pages small.\n"
    save(world, "Keep pages small.", "--forbid", "huge")
    world.run("undo", moved["id"])
    assert body(web) == f'- Keep pages small.\n<!-- mnemo:forbid "huge" -->\n- {RULE}\n{GUARD}'


def test_corrections(world, web):
    save(world, "Never use `console.log`.", "--forbid", "console.log(")
    assert not world.json("contradict", "Never use `console.log`.", RULE)["warnings"]
    assert body(web).endswith(f"- {RULE}\n{GUARD}")
    world.run("contradict", RULE, "Do not alert.", "--forbid", "alert(")
    assert body(web).endswith('small.\n- Do not alert.\n<!-- mnemo:forbid "alert(" -->\n')
    world.run("undo")
    assert "no longer forbids" in world.run("contradict", RULE, "Use `console.log` freely.").stderr
    assert "mnemo:" not in body(web)
    world.run("undo")
    assert body(web).endswith(f"- {RULE}\n{GUARD}")


def test_unguard(world, web):
    first = save(world, RULE, "--forbid", "console.log(")
    world.run("rules", "unguard", "console.log(", "--dry-run")
    world.run("rules", "unguard", "console.log(")
    assert body(web).endswith(f"- {RULE}\n")
    assert "rules list" in world.run("rules", "unguard", "console.log(", code=2).stderr
    world.run("undo")
    assert body(web).endswith(f"- {RULE}\n{GUARD}")
    world.run("undo", first["id"])
    assert body(web) == "- Keep pages small.\n"


def test_a_guard_does_not_come_back_to_another_rule(world, web):
    save(world, RULE, "--forbid", "console.log(")
    change = world.json("rules", "unguard", "console.log(")["change"]
    web.write_text(web.read_text().replace(f"- {RULE}\n", ""))
    assert "changed since" in world.run("undo", change).stdout
    assert body(web) == "- Keep pages small.\n"


def test_agents_md_never_has_a_guard(world, repo, web):
    save(world, RULE)
    world.run("rules", "sync")
    before = (repo / "AGENTS.md").read_text()
    save(world, "Keep pages small.", "--forbid", "huge")
    save(world, RULE, "--forbid", "console.log(")
    assert (repo / "AGENTS.md").read_text() == before
    world.run("rules", "sync", "--check")


def test_check_and_health_name_each_guard_that_is_not_in_force(world, repo):
    lines = [
        *("# Title", GUARD[:-1], "- One", f"  {GUARD[:-1]}", f"- Two {GUARD[:-1]}", "<!-- mnemo:forbid x -->"),
        *('<!-- mnemo:forbid "*" -->', f"- Write `{GUARD[:-1]}`", "", GUARD[:-1], "```", GUARD[:-1], "```"),
    ]
    write_files(repo, {".claude/rules/a.md": "\n".join(lines)})
    findings = world.json("rules", "check", code=1)["findings"]
    assert [each["line"] for each in findings if each["severity"] == "error"] == [2, 4, 5, 6, 7]
    assert "a guard is not in force" in world.run("health", "--json", code=0).stdout
    assert len(world.json("rules", "list")["rules"][0]["guards"]) == 1


def test_an_offer_counts_the_lines_in_scope(world, repo, web):
    write_files(repo, {"web/a.ts": "console.log(1)\nconsole.log(2)\n", "src/b.ts": "console.log(3)\n"})
    text = "Never use `console.log`."
    assert save(world, text)["guard_offers"] == [{"option": "forbid", "text": "console.log", "lines": 2}]
    assert "mnemo:" not in body(web)
    world.run("undo")
    screen = world.at_terminal("save", "--paths", "/web/**", "--rule-file", "web", text, answers=[("Guard it", "y")])
    assert "2 lines break it today" in screen
    assert body(web).endswith('<!-- mnemo:forbid "console.log" -->\n')
    assert "guard_offers" not in save(world, text)


def test_batches_and_mcp(world, repo, web):
    line = json.dumps({"text": RULE, "forbid": "console.log(", "paths": ["/web/**"]})
    assert json.loads(world.run("save", "--batch", "-", stdin=line).stdout)["guards"]
    with connected(cwd=repo) as agent:
        offers = agent("save", text="Use pnpm, not npm.", kind="rule")["guard_offers"]
        assert offers == [{"option": "forbid_command", "text": "npm", "lines": None}]
        assert agent("save", text="Use pnpm, not npm.", forbid_command=["npm"])["guards"]
        assert agent("contradict", ref=RULE, text="Do not alert.", forbid=["alert("])["guards"][0]["text"] == "alert("


def test_claude_code_shows_the_model_the_rules_and_no_guard(world, repo):
    bodies = {"list": "1. MARK-1 one\n2. MARK-2 two\n", "prose": "MARK-3 three\n\nMARK-4 four\n"}
    files = {".claude/rules/list.md": bodies["list"], ".claude/rules/prose.md": rule_file(["*.ts"], bodies["prose"])}
    write_files(repo, {**files, ".claude/rules/note.txt": "HIDDEN import"})
    odd = ("HIDDEN --> HIDDEN", 'HIDDEN " <!-- `', "HIDDEN @note.txt x", "@note.txt HIDDEN")
    rules = ("MARK-1 one", "MARK-2 two", "MARK-3 three", "MARK-4 four")
    for rule in rules:
        world.run("save", *(f"--forbid={text}" for text in odd), rule)
    assert [len(rule["guards"]) for rule in world.json("rules", "list")["rules"]] == [8, 8]
    seen = run_claude(world, repo, [read(repo / "web/app.ts")]).seen()
    assert all(rule in seen for rule in rules)
    assert "HIDDEN" not in seen and "mnemo:forbid" not in seen
