"""Copies of the rules for Cursor, Gemini CLI and Codex, and that serving one host harms no other."""

import json

import pytest

import mnemo
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.hosts import syncing
from mnemo.hosts.cursor import parse_rule
from tests.support.claude_code import read, run_claude
from tests.support.codex import codex_prompt
from tests.support.copilot import run_copilot
from tests.support.gemini import run_gemini
from tests.support.rules import rule_file
from tests.support.world import git, snapshot, write_files

RULES = {
    ".claude/rules/billing.md": rule_file(["src/billing/**"], "# Billing\n\n- Use cents.\n"),
    ".claude/rules/style.md": "- Be brief.\n",
}
POINTER = "- For files that match `src/billing/**`: `.claude/rules/billing.md`\n"


def sync(top, *names):
    done, warnings = Change("rules sync", "Rules", "").apply(lambda plan: syncing.plan_sync(plan, top, names))
    for refusal in (each for each in done.values() if isinstance(each, MnemoError)):
        raise refusal
    return done, warnings


def is_in_step(top):
    plan = Plan()
    return not syncing.plan_rules(plan, top) and not plan.steps


def copies(top):
    return {name: data.decode() for name, data in snapshot(top / ".cursor/rules").items() if name.endswith(".mdc")}


@pytest.mark.parametrize(
    ("folder", "scope", "expected"),
    [
        ("", ["src/billing/**"], ["src/billing/**"]),
        ("", ["/src/**", "db/**/*", "/README.md", "./README.md"], ["src/**", "db/**", "README.md"]),
        ("", ["web/**", "src/api", "src/billing/"], ["**/web/**", "src/api/**", "src/billing/**"]),
        ("", ["*.{ts,tsx}", "**/test_*.py"], ["**/*.ts", "**/*.tsx", "**/test_*.py"]),
        ("", ["Makefile"], ["**/Makefile", "**/Makefile/**"]),
        ("", ["src/**/*", "!*/", "!*.md"], ["src/**"]),
        ("web/", ["*.ts", "/lib/**"], ["web/**/*.ts", "web/lib/**"]),
        ("web/", [], ["web/**"]),
        ("", [], []),
    ],
)
def test_cursor_gets_the_same_scope_in_globs_that_it_can_read(repo, folder, scope, expected):
    sync(write_files(repo, {f"{folder}.claude/rules/a.md": rule_file(scope, "<!-- aside -->\n- Be kind.\n")}), "cursor")
    ((name, text),) = copies(repo).items()
    rule = parse_rule(text, repo / ".cursor/rules" / name, repo)
    assert (list(rule.paths), rule.when, rule.faults) == (expected, "files" if expected else "always", ())
    assert rule.items[-1].text == "Be kind."
    assert ("except `*.md`" in text, "aside" in text) == ("!*.md" in scope, False)


def test_copies_follow_save_correction_undo_and_forget(world, repo):
    theirs = {".cursor/rules/billing.mdc": "---\nalwaysApply: true\n---\nMine.\n", "GEMINI.md": "# Ours\r\n"}
    write_files(repo, {**RULES, **theirs})
    before = snapshot(repo / ".cursor"), (repo / "GEMINI.md").read_bytes()

    def said(words):
        assert is_in_step(repo)
        return [words in text for text in ("".join(copies(repo).values()), (repo / "GEMINI.md").read_text())]

    synced = world.json("rules", "sync", "--to", "cursor", "--to", "Gemini")
    assert [(each["name"], each["status"]) for each in synced["hosts"]] == [
        ("cursor", "written"),
        ("gemini", "written"),
    ]
    assert sorted(copies(repo)) == ["billing-mnemo.mdc", "billing.mdc", "style.mdc"]
    assert not (repo / "AGENTS.md").exists()
    first, second = (mnemo.save(text, kind="rule", paths=["db/**"]) for text in ("Store UTC.", "Avoid triggers."))
    assert said("Store UTC.") == said("Avoid triggers.") == [True, True]
    world.run("undo", first.id)
    assert (said("Store UTC."), said("Avoid triggers.")) == ([False, False], [True, True])
    world.run("contradict", second.id, "Prefer views to triggers.")
    assert (said("Avoid triggers."), said("Prefer views")) == ([False, False], [True, True])
    world.run("forget", "Prefer views to triggers.", "--yes")
    assert said("Prefer views") == [False, False]
    assert not [name for name, data in snapshot(world.mnemo_home).items() if b"Prefer views" in data]

    world.run("undo", next(each["id"] for each in world.json("log")["changes"] if each["action"] == "rules sync"))
    assert (snapshot(repo / ".cursor"), (repo / "GEMINI.md").read_bytes()) == before


def test_check_covers_every_copy_and_health_mends_them(world, repo):
    sync(write_files(repo, RULES), "cursor", "gemini")
    world.run("rules", "sync", "--check")
    (repo / ".cursor/rules/style.mdc").write_text(copies(repo)["style.mdc"] + "- Shout.\n")
    (repo / ".claude/rules/billing.md").rename(repo / ".claude/rules/money.md")
    checked = world.run("rules", "sync", "--check", code=1).stdout
    assert ".cursor/rules is out of step with 2 rule files; run `mnemo rules sync --to cursor`" in checked
    assert "GEMINI.md is in step" in checked
    world.run("health", "--fix")
    assert sorted(copies(repo)) == ["money.mdc", "style.mdc"]
    assert is_in_step(repo)
    assert "needs no copy" in world.run("rules", "sync", "--to", "copilot", code=2).stderr


def test_a_rule_imported_from_cursor_is_not_written_back_but_a_later_one_is(world, repo):
    theirs = "---\nglobs: db/**\n---\n# Tables\n\n- Name tables in the plural, as in [the schema](mdc:db/schema.sql).\n"
    write_files(repo, {".cursor/rules/tables.mdc": theirs})
    world.run("import", ".cursor/rules")
    sync(repo, "cursor")
    assert copies(repo) == {"tables.mdc": theirs}
    mnemo.save("Index every foreign key.", kind="rule", paths=["db/**"], rule_file="tables.md")
    later = copies(repo)["tables-mnemo.mdc"]
    assert ("foreign key" in later, "plural" in later) == (True, False)
    assert world.json("import", ".cursor/rules")["imported"] == 0


@pytest.mark.parametrize(
    ("files", "hosts", "is_pointed_at"),
    [
        ({}, [], True),
        ({"CLAUDE.md": "\n"}, [], True),
        ({"CLAUDE.local.md": "Mine."}, [], True),
        ({"CLAUDE.md": "Mine.", ".gitignore": "CLAUDE.md"}, [], True),
        ({"CLAUDE.md": "See @docs/a.md.", "docs/a.md": "@../AGENTS.md"}, [], True),
        ({".claude/CLAUDE.md": "Ours."}, [], False),
        ({"CLAUDE.md": "Ours.", ".github/copilot-instructions.md": "Ours."}, [], True),
        ({"CLAUDE.md": "Ours."}, ["cursor"], True),
        ({"AGENTS.override.md": "Ours.", ".github/copilot-instructions.md": "Ours."}, [], False),
    ],
)
def test_a_scoped_rule_is_only_pointed_at_where_another_host_would_load_it(repo, files, hosts, is_pointed_at):
    done, _ = sync(write_files(repo, {**RULES, **files}), "codex", *hosts)
    text = done["codex"].path.read_text()
    assert (POINTER in text, "Use cents." in text, "Be brief." in text) == (is_pointed_at, not is_pointed_at, True)


def test_pointers_that_one_machine_calls_for_are_kept_on_the_others(world, repo):
    (world.home / ".copilot").mkdir()
    sync(write_files(repo, {**RULES, "CLAUDE.md": "Ours."}), "codex")
    (world.home / ".copilot").rmdir()
    assert POINTER in (repo / "AGENTS.md").read_text()
    assert is_in_step(repo)


def test_scoped_rules_stay_scoped_in_claude_code_and_gemini_sees_its_section(world, repo):
    write_files(repo, {**RULES, "AGENTS.md": "Ours.\n"})
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    sync(repo, "codex", "gemini")
    session = run_claude(world, repo, [read(repo / "src/billing/sign.py")])
    assert [session.seen(turn).count("Use cents.") for turn in (0, 1)] == [0, 1]
    seen = run_gemini(world, repo).seen(0)
    assert [text in seen for text in ("Use cents.", "`src/billing/**`", "Be brief.")] == [True] * 3


@pytest.mark.parametrize(
    "files", [{"GEMINI.md": "@./AGENTS.md\n"}, {".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'}]
)
def test_gemini_gets_no_second_copy_of_a_section_that_it_reads(repo, files):
    sync(write_files(repo, {**RULES, **files}), "codex", "gemini")
    assert [name for name, data in snapshot(repo).items() if b"mnemo:rules:begin" in data] == ["AGENTS.md"]


@pytest.mark.parametrize("name", ["AGENTS.md", "web/AGENTS.md"])
def test_a_saved_line_does_not_switch_off_agents_md(world, repo, name):
    world.configure({"cascade": {"claude_md": {"enabled": True}}})
    write_files(repo, {name: "Ours is the old way.\n"})
    mnemo.save("The sandbox drops idle connections after a minute", kind="gotcha", skip=["memory_dir"])
    seen = run_claude(world, repo, [read(repo / "web/app.ts")]).seen()
    assert ("the old way" in seen, "drops idle connections" in seen) == (True, True)


def test_codexs_fallback_file_and_limit_are_honoured(world, repo):
    config = 'project_doc_fallback_filenames = ["GUIDE.md"]\nproject_doc_max_bytes = 40000\n'
    write_files(world.home, {".codex/config.toml": config})
    sync(write_files(repo, {**RULES, "GUIDE.md": "The old guide.\n" + "x" * 35_000 + "\n"}), "codex")
    assert not (repo / "AGENTS.md").exists()
    prompt = codex_prompt(world, repo)
    assert ("The old guide." in prompt, "Use cents." in prompt) == (True, True)
    assert "of the 40,000 that Codex reads" in world.run("rules", "check").stdout


def test_a_new_agents_md_does_not_hide_claude_md_from_opencode(repo):
    write_files(repo, {**RULES, "CLAUDE.md": "Ours.", "opencode.json": '{\n  "instructions": ["docs/*.md"]\n}\n'})
    _, warnings = sync(repo, "codex")
    assert json.loads((repo / "opencode.json").read_text()) == {"instructions": ["docs/*.md", "CLAUDE.md"]}
    assert ["now lists it" in each for each in warnings] == [True]


def test_nothing_is_written_through_a_link(world, repo):
    write_files(repo, RULES)
    (repo / ".cursor").symlink_to(write_files(world.base / "other", {"rules/a.mdc": "x"}))
    (repo / "GEMINI.md").symlink_to(world.base / "other/rules/a.mdc")
    for name in ("cursor", "gemini"):
        assert "make it a real" in world.run("rules", "sync", "--to", name, code=2).stderr
    assert snapshot(world.base / "other") == {"rules/a.mdc": b"x"}


@pytest.mark.parametrize(
    ("name", "link", "target"),
    [
        ("codex", "AGENTS.md", ".git/config"),
        ("codex", "AGENTS.md", "AGENTS.md"),
        ("gemini", "GEMINI.md", "GEMINI.md"),
        ("cursor", ".cursor/rules", "../.git"),
        ("cursor", ".cursor/rules/.mnemo", "../../../new"),
    ],
)
def test_a_link_into_git_or_to_nothing_is_refused_and_holds_up_no_save(repo, name, link, target):
    (write_files(repo, RULES) / link).parent.mkdir(parents=True, exist_ok=True)
    (repo / link).symlink_to(target)
    with pytest.raises((MnemoError, OSError)):
        sync(repo, name)
    assert mnemo.save("Never round", paths=["src/**"]).status == "saved"


def test_a_rule_is_not_saved_into_one_of_gits_files(repo):
    before = (write_files(repo, RULES) / ".git/config").read_bytes()
    (repo / ".claude/rules/linked.md").symlink_to("../../.git/config")
    mnemo.save("Never round", kind="rule", rule_file="linked")
    assert (repo / ".git/config").read_bytes() == before


@pytest.mark.parametrize("name", [".git/notes.md", ".venv/bin/activate", "../a.md"])
def test_geminis_settings_steer_no_section_into_another_file(repo, name):
    write_files(repo, {**RULES, ".gemini/settings.json": json.dumps({"context": {"fileName": name}})})
    with pytest.raises(MnemoError):
        sync(repo, "gemini")


def test_names_that_no_file_can_have_are_passed_over(repo):
    settings = json.dumps({"context": {"fileName": "a\0.md"}})
    write_files(repo, {**RULES, "CLAUDE.md": f"See @{'a' * 300}.md and @b\0.md", ".gemini/settings.json": settings})
    assert [each.path.name for each in sync(repo, "codex", "gemini")[0].values()] == ["AGENTS.md", "GEMINI.md"]


def test_a_personal_rule_is_not_copied_from_behind_a_link(repo):
    files = {"rules/ours.md": "- Ours.\n", "rules/me.local.md": "- Mine.\n", "CLAUDE.local.md": "- Mine too.\n"}
    write_files(repo, {**files, ".gitignore": "*.local.md\n", ".claude/settings.json": "{}"})
    links = {".claude/rules": "rules", "rules/local.md": "CLAUDE.local.md", "rules/git.md": ".git/config"}
    for link, target in links.items():
        (repo / link).symlink_to(f"../{target}")
    assert [rule.path.name for rule in syncing.shared_rules(Plan(), repo).rules] == ["ours.md"]


def test_an_agents_md_that_another_host_needs_warns_of_codexs_fallback_file(world, repo):
    write_files(world.home, {".codex/config.toml": 'project_doc_fallback_filenames = ["GUIDE.md"]\n'})
    write_files(repo, {**RULES, "GUIDE.md": "x", ".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'})
    assert ["no longer reads GUIDE.md" in each for each in sync(repo, "gemini")[1]] == [True]


def test_match_and_doctor_answer_for_each_host_in_use(world, repo):
    others = {".cursor/rules/py.mdc": "---\nglobs: *.py\n---\nx", ".cursor/rules/ts.mdc": "---\nglobs: *.ts\n---\nx"}
    sync(write_files(repo, {**RULES, **others, "src/GEMINI.md": "x", ".gemini/settings.json": "{}"}), "cursor")

    def names(paths):
        return [path.rpartition("shop/")[2] for path in paths]

    hosts = {each["name"]: each for each in world.json("rules", "match", "src/billing/sign.py")["hosts"]}
    assert {name: (names(each["files"]), len(each["rules"]), len(each["missed"])) for name, each in hosts.items()} == {
        "claude": ([], 2, 0),
        "cursor": ([".cursor/rules/py.mdc"], 2, 0),
        "gemini": (["src/GEMINI.md"], 0, 2),
    }
    assert "Gemini CLI: nothing\n  misses .claude/rules/style.md: " in world.run("rules", "match", "README.md").stdout
    write_files(repo, {".claude/rules/new.md": "- New.\n"})
    details = [each["detail"] for each in world.json("doctor")["hosts"]]
    assert details == [
        "Claude Code gets 3 rule files",
        "Cursor gets 3 rule files: its copy of the rules is out of step; run `mnemo rules sync --to cursor`",
        "Gemini CLI gets 0 of 3 rule files: it does not read .claude/rules; run `mnemo rules sync --to gemini`",
    ]


def test_an_import_of_rule_files_refreshes_each_copy_once(world, repo):
    theirs = {f".github/instructions/{name}.instructions.md": f"Mind the {name}.\n" for name in ("gap", "step")}
    sync(write_files(repo, theirs), "gemini")
    before = (repo / "GEMINI.md").read_text()
    world.run("import", ".github/instructions")
    assert "@./.claude/rules/step.md" in (repo / "GEMINI.md").read_text()
    assert is_in_step(repo)
    world.run("undo")
    assert (repo / "GEMINI.md").read_text() == before


def test_a_clone_without_the_ignored_rule_files_does_not_erase_their_copies(world, repo, monkeypatch):
    _, warnings = sync(write_files(repo, {**RULES, ".gitignore": ".claude/\n"}), "codex", "cursor", "gemini")
    assert ["without the rule files" in each for each in warnings] == [True]
    write_files(repo, {".claude/rules/by-hand.md": "- Be kind.\n"})
    mnemo.save("Store UTC.", kind="rule", paths=["db/**"])
    assert is_in_step(repo)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Copies")
    git(world.base, "clone", "-q", repo, "mate")
    monkeypatch.chdir(mate := world.base / "mate")
    saved = mnemo.save("Avoid triggers.", kind="rule", paths=["web/**"])
    assert sum("another clone's rules" in each for each in saved.warnings) == 3
    assert "another clone's rules" in world.run("health", "--fix").stdout
    assert "another clone's rules" in world.run("doctor").stdout
    assert git(mate, "status", "--short") == ""


def test_one_hosts_refusal_does_not_stop_the_others(world, repo):
    write_files(repo, {**RULES, "AGENTS.md": "x" * 32_700})
    synced = world.json("rules", "sync", "--to", "codex", "--to", "gemini", code=1)
    assert (synced["status"], [each["name"] for each in synced["hosts"]]) == ("partial", ["gemini"])
    assert "would pass" in synced["warnings"][0] and "Be brief." in (repo / "GEMINI.md").read_text()


def test_gemini_imports_the_rules_that_copilot_would_get_twice(world, repo):
    sync(write_files(repo, {**RULES, ".github/copilot-instructions.md": "Ours."}), "gemini")
    seen = [run(world, repo).seen(0) for run in (run_gemini, run_copilot)]
    assert [(each.count("Use cents."), each.count("Be brief.")) for each in seen] == [(1, 1), (0, 1)]


@pytest.mark.parametrize("link", ["AGENTS.md", "CLAUDE.md"])
def test_a_gemini_md_that_is_another_agents_file_too_has_no_imports(repo, link):
    write_files(repo, {**RULES, "GEMINI.md": "Ours.\n", ".github/copilot-instructions.md": "Ours."})
    (repo / link).symlink_to("GEMINI.md")
    sync(repo, "gemini")
    assert POINTER in (text := (repo / "GEMINI.md").read_text()) and "@" not in text


def test_a_receipt_names_the_copies_and_doctor_a_mere_pointer(world, repo):
    sync(write_files(repo, RULES), "codex", "cursor")
    saved = mnemo.save("Store UTC.", kind="rule", paths=["db/**"])
    assert "also changed: .cursor/rules/db.mdc, AGENTS.md" in [each.reason for each in saved.backends]
    assert "Codex gets 3 rule files, 2 only as a pointer" in world.run("doctor").stdout
    assert "is only told to read .claude/rules/db.md\n" in world.run("rules", "match", "db/a.sql").stdout


def test_copies_follow_an_undo_that_their_own_lines_cannot(world, repo):
    sync(write_files(repo, RULES), "gemini")
    saved = mnemo.save("Store UTC.", kind="rule", paths=["db/**"])
    world.run("move", saved.id, "--kind", "decision")
    sync(repo, "cursor")
    world.run("undo", saved.id)
    assert "Store UTC." in copies(repo)["db.mdc"]
    (repo / "GEMINI.md").write_text((repo / "GEMINI.md").read_text().replace("UTC", "GMT"))
    assert "kept" not in world.run("undo", saved.id).stdout
    assert is_in_step(repo)
