import pytest

from mnemo.backends.project_rules import backend as project_rules
from mnemo.changes.executor import Change
from mnemo.hosts.codex import AGENTS_LIMIT
from tests.support.rules import deliver, rule_file
from tests.support.world import snapshot, write_files


@pytest.fixture
def path(repo):
    return repo / ".claude/rules/billing.md"


def correct(path, old, new, **fields):
    return deliver(project_rules, new, replaces_rule=(str(path), old), **fields)[0]


def remove(path, text):
    return Change("forget", text, "shop").apply(lambda plan: project_rules.plan_removal(plan, path, text))


@pytest.mark.parametrize(
    "body",
    ["1. Log ids.\n2. {}\n3. Be brief.\n", "* Only for `*.py`: {}\n", "First.\n\n{}\n\nLast.\n"],
)
def test_a_correction_takes_the_old_items_place_once(path, body):
    def text(item):
        return rule_file(["src/**"], body.format(item)).replace("\n", "\r\n").encode()

    write_files(path.parent, {path.name: text("Use floats.")})
    statuses = [correct(path, "Use floats.", "Use cents in db/schema.sql.").status for _ in range(2)]
    assert statuses == ["written", "unchanged"]
    assert snapshot(path.parent) == {path.name: text("Use cents in db/schema.sql.")}


def test_a_users_rule_is_corrected_where_it_is(world, repo):
    path = write_files(world.claude_dir, {"rules/mine.md": "- Use tabs.\n"}) / "rules/mine.md"
    correct(path, "Use tabs.", "Use spaces.")
    assert path.read_text() == "- Use spaces.\n"
    assert not (repo / ".claude").exists()


def test_if_the_old_item_is_gone_the_rule_is_saved_as_usual(path):
    assert correct(path, "Use floats.", "Use cents in sign.py").path == str(path.with_name("billing-sign.md"))


@pytest.mark.parametrize("new", ["Use cents.", "Use floats."])
def test_another_scope_moves_the_rule(path, new):
    write_files(path.parent, {path.name: rule_file(["*.sql", "*.ts"], "# Billing\n- Use floats.\n- Log ids.\n")})
    for _ in range(2):
        correct(path, "Use floats.", new, paths=("*.py",))
        assert snapshot(path.parent) == {
            path.name: rule_file(["*.sql", "*.ts"], "# Billing\n- Log ids.\n").encode(),
            "python.md": rule_file(["*.py"], f"\n# Rules for python\n\n- {new}\n").encode(),
        }


def test_removal_takes_an_emptied_file_of_ours_and_spares_the_users(repo, path):
    write_files(path.parent, {path.name: "# Billing\n\n- Use floats.\n  Always.\n"})
    deliver(project_rules, "Sort imports.", paths=("*.py",))
    assert remove(path.with_name("python.md"), "Sort imports.")
    assert [remove(path, "Use floats.\nAlways.") for _ in range(2)] == [True, False]
    assert snapshot(path.parent) == {path.name: b"# Billing\n"}


def test_agents_md_follows_corrections_and_removals_even_when_it_is_full(world, repo, path):
    write_files(path.parent, {path.name: "- Use floats.\n- Log ids.\n"})
    world.run("rules", "sync")
    correct(path, "Use floats.", "Use cents.")
    assert "\n- Use cents.\n- Log ids.\n" in (repo / "AGENTS.md").read_text()
    write_files(path.parent, {"long.md": "x" * AGENTS_LIMIT})
    remove(path, "Use cents.")
    assert "work.\n\n- Log ids.\n" in (repo / "AGENTS.md").read_text()
