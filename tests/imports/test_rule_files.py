import pytest

from mnemo.hosts.claude import loading, rules
from mnemo.imports import rule_files
from mnemo.projects import find_project
from tests.support.world import git, properties_of, snapshot, write_files

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
BODY = "# Billing\n\n- Keep amounts in cents.\n\n## Example\n\n```py\n@dataclass\nclass Price: ...\n```\n"
CURSOR = {
    ".cursor/rules/billing.mdc": f"---\ndescription: Money: the basics\nglobs: src/billing/**,*.sql\n---\n{BODY}",
    ".cursor/rules/tone.mdc": f"---\nalwaysApply: true\n---\nSee @README.md, [this](mdc:db/schema.sql). Use {TOKEN}\n",
    ".cursor/rules/release.mdc": "---\ndescription: How to cut a release\nalwaysApply: false\n---\nTag it, and wait.\n",
    ".cursor/rules/empty.mdc": "---\nalwaysApply: true\n---\n",
    "web/.cursor/rules/ui.mdc": "---\nglobs: *.ts\n---\nName components after what they show.\n",
}


def loaded_for(path):
    return {each.path.name for each in loading.for_file(find_project(), path)}


def test_cursors_rules_stay_whole_and_load_when_they_did(world, repo, run, notes):
    before = snapshot(write_files(repo, CURSOR))
    (found,) = run("import")["sources"]
    assert (found["count"], found["command"]) == (4, "mnemo import . --from cursor")
    result = run("import", ".", "--from", "cursor")
    assert (result["imported"], result["rules"], result["masked"], len(result["errors"])) == (4, 3, 1, 1)
    billing, tone = (repo / ".claude/rules" / name for name in ("billing.md", "tone.md"))
    assert billing.read_text().endswith(f"---\n\n{BODY}")
    assert properties_of(billing)["imported_from"] == ".cursor/rules/billing.mdc"
    assert "[this](../../db/schema.sql)" in tone.read_text() and not rules.read_rule(tone, repo).imports
    assert loaded_for(repo / "src/billing/sign.py") == loaded_for(repo / "db/schema.sql") == {"billing.md", "tone.md"}
    assert loaded_for(repo / "web/app.ts") == {"ui.md", "tone.md"}
    assert loaded_for(repo / "lib/src/billing/a.ts") == {"tone.md"}
    assert list(notes()) == ["How to cut a release"]
    assert run("import", ".cursor/rules")["change"] is None
    run("undo")
    assert (snapshot(repo), world.notes()) == (before, [])


def test_a_changed_rule_is_updated_unless_its_copy_was_edited(repo, run):
    source, copy = repo / ".cursor/rules/billing.mdc", repo / ".claude/rules/billing-cursor.md"
    write_files(repo, {**CURSOR, ".claude/rules/billing.md": "Sign every invoice.\n"})
    run("import", source)
    source.write_text(source.read_text().replace("cents", "mills"))
    assert run("import", source)["imported"] == 1 and "mills" in copy.read_text()
    copy.write_text(copy.read_text().replace("mills", "pence"))
    assert run("import", source)["errors"] == []
    source.write_text(source.read_text().replace("mills", "euros"))
    assert "merge by hand" in run("import", source, code=1)["errors"][0]["reason"]
    assert "pence" in copy.read_text()


def test_always_on_rules_beyond_the_limit_are_scoped_or_kept_as_notes(repo, run, notes, monkeypatch):
    monkeypatch.setattr(rule_files, "MAX_ALWAYS_ON_BYTES", 30)
    files = {"a": "", "b": "globs: app/[id]/page.ts\n", "c": ""}
    texts = {
        f"{name}.mdc": f"---\nalwaysApply: true\n{more}---\nMind point {name} of the guide.\n"
        for name, more in files.items()
    }
    source = write_files(repo / ".cursor/rules", texts)
    assert run("import", source)["imported"] == 3
    assert (loaded_for(repo / "README.md"), len(notes())) == ({"a.md"}, 1)
    assert loaded_for(repo / "app/[id]/page.ts") == {"a.md", "b.md"}
    (repo / ".claude/rules/a.md").unlink()
    assert run("import", source)["imported"] == 0
    assert [run("import", source / name)["rules"] for name in ("b.mdc", "c.mdc")] == [1, 1]
    assert loaded_for(repo / "README.md") == {"b.md", "c.md"}
    assert run("import", source)["imported"] == 0


def test_copilots_instructions_keep_scope_and_links_and_do_not_repeat_claude_md(repo, run):
    files = {
        "CLAUDE.md": "# Shop\n\n- Write short commits.\n",
        ".github/copilot-instructions.md": "# For Copilot\n\n- Write short commits.\n",
        ".github/instructions/v1/api.instructions.md": '\ufeff---\r\napplyTo: "src/api/**, db/*.sql"\r\n---\r\n'
        "Follow [the schema](../../../db/schema.sql).\r\n",
    }
    result = run("import", write_files(repo, files) / ".github")
    assert (result["imported"], result["skipped"]) == (1, 1)
    assert loaded_for(repo / "src/api/orders.py") - loaded_for(repo / "web/app.ts") == {"api.md"}
    assert (repo / ".claude/rules/api.md").read_text().endswith("\nFollow [the schema](../../db/schema.sql).\n")


def test_nothing_is_read_or_written_through_a_link_that_leaves_the_repository(world, repo, run):
    outside = write_files(world.base / "outside", {"far.mdc": "---\nalwaysApply: true\n---\nFar away.\n"})
    write_files(repo, CURSOR)
    (repo / ".cursor/rules/far.mdc").symlink_to(outside / "far.mdc")
    (repo / ".claude").symlink_to(outside)
    for name in ("far", "billing"):
        assert "link" in run("import", f".cursor/rules/{name}.mdc", code=1)["errors"][0]["reason"]
    assert list(snapshot(outside)) == ["far.mdc"]


def test_rules_from_a_file_that_git_ignores_are_pointed_out(repo, run):
    write_files(repo, {".gitignore": ".cursor/\n", ".cursor/rules/mine.mdc": "---\nglobs: *.sql\n---\nBe terse.\n"})
    assert "git ignores .cursor/rules/mine.mdc" in run("import", ".cursor")["warnings"][-1]


@pytest.mark.parametrize(
    "text", ["\ufeff# Rules\r\n\r\nSee [AGENTS.md](AGENTS.md). Add nothing here.\r\n", "@AGENTS.md\n", None]
)
def test_a_file_that_only_points_to_the_instructions_is_left_out(repo, run, text):
    write_files(repo, {"AGENTS.md": "Keep amounts in cents.\n", "CLAUDE.md": "Be brief.\n"})
    write_files(repo, {".cursorrules": text}) if text else (repo / ".cursorrules").symlink_to("AGENTS.md")
    assert run("import")["sources"] == []
    result = run("import", ".cursorrules")
    assert (result["change"], result["warnings"]) == (
        None,
        [".cursorrules only points to AGENTS.md, so it is left out"],
    )


@pytest.mark.parametrize("text", ["See AGENTS.md. Never use floats.", "Update AGENTS.md with each new command."])
def test_a_file_that_says_more_than_that_is_imported(repo, run, text):
    write_files(repo, {"AGENTS.md": "Keep amounts in cents.\n", ".cursorrules": text})
    result = run("import", ".cursorrules")
    assert result["rules"] == 1 and " bytes of imported rules" in result["warnings"][0]


def test_a_repair_in_both_files_is_nothing_new_after_a_split(repo, run):
    items = "".join(
        f"- Round the amount number {number} in `src/billing/sign.py` to whole cents.\n" for number in range(9)
    )
    text = f"---\nalwaysApply: true\n---\n# Guide\n\nBe brief.\n\n## Billing\n\n{items}"
    source, copy = write_files(repo, {".cursor/rules/a.mdc": text}) / ".cursor/rules/a.mdc", repo / ".claude/rules/a.md"
    run("import", source)
    for path in (source, copy):
        path.write_text(path.read_text().replace("cents", "mills"))
    run("rules", "split", copy, "--yes")
    assert "mills" not in copy.read_text()
    assert (run("import")["sources"], run("import", source)["errors"]) == ([], [])
    source.write_text(source.read_text().replace("brief", "terse"))
    assert run("import")["sources"] == []
    assert "merge by hand" in run("import", source, code=1)["errors"][0]["reason"]


def test_a_rule_is_listed_with_the_date_of_its_source(repo, run):
    write_files(repo, {".cursorrules": "Keep amounts in cents.\n"})
    git(repo, "add", ".cursorrules")
    git(repo, "commit", "-m", "Add the rules", "--date", "2025-06-07T12:00:00")
    run("import", ".cursorrules")
    assert [hit["date"] for hit in run("list")["results"]] == ["2025-06-07"]
    assert run("list", "--since", "1d")["results"] == []
