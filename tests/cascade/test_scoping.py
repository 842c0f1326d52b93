import pytest

import mnemo
from mnemo.classify import classifier
from tests.support.world import write_files

RULE = "Billing code keeps amounts in cents"


def rule_files(repo):
    return sorted(path.name for path in (repo / ".claude/rules").iterdir())


def test_the_first_choice_is_taken_and_the_rest_are_offered(world, repo):
    receipt = world.json("save", "--kind", "rule", RULE)
    first = receipt["scope_choices"][0]
    assert first == {"paths": ["src/billing/**"], "files": 1, "why": "the rule speaks of “Billing”"}
    assert (receipt["paths"], rule_files(repo)) == (first["paths"], ["billing.md"])
    assert 1 < len(receipt["scope_choices"]) <= 3


def test_the_text_receipt_gives_the_reason_and_the_other_choices(world, repo):
    shown = world.run("save", "--kind", "rule", RULE).stdout
    assert "applies to    src/billing/** (1 file): the rule speaks of “Billing”\n  or --paths" in shown


def test_only_a_rule_without_paths_has_choices(world, repo):
    assert "scope_choices" not in world.json("save", RULE, "--paths", "web/")
    assert "scope_choices" not in world.json("save", RULE, "--kind", "fact")


@pytest.mark.parametrize(("answer", "position"), [("", 0), ("2", 1), ("always", None)])
def test_a_terminal_picks(world, repo, answer, position):
    choices = mnemo.save(RULE, kind="rule", dry_run=True).scope_choices
    shown = world.at_terminal("save", "--kind", "rule", RULE, answers=[("Where does", answer)])
    assert f"1. {choices[0]}" in shown
    again = mnemo.save(RULE, kind="rule")
    assert (again.status, again.paths) == ("duplicate", () if position is None else choices[position].paths)


def test_a_repeat_is_not_written_again_under_another_guess(world, repo):
    mnemo.save(RULE, paths=["web/**"])
    assert "Already saved" in world.at_terminal("save", "--kind", "rule", RULE, answers=[])
    assert rule_files(repo) == ["web.md"]


def test_a_guess_does_not_widen_a_named_rule_file(world, repo):
    write_files(repo, {".claude/rules/front.md": '---\npaths: ["web/**"]\n---\n- Use hooks\n'})
    assert mnemo.save(RULE, rule_file="front").paths == ("web/**",)


def test_a_new_file_has_a_brief_name(world, repo):
    mnemo.save("Use tabs", paths=["src/billing/sign.py", "src/api/orders.py", "db/schema.sql", "web/*.{ts,tsx}"])
    assert rule_files(repo) == ["billing-sign.md"]


def test_an_always_on_rule_needs_more_certainty(world, repo, monkeypatch):
    certainty = (classifier.SURE_RULE + classifier.SURE_ALWAYS_ON) / 2
    monkeypatch.setattr(classifier, "classify", lambda _: classifier.Verdict("rule", "rule", certainty, False, "fact"))
    assert mnemo.save(RULE).route == "rule"
    for options in ({"text": "Never force-push to main"}, {"text": "Amounts are in cents", "global_": True}):
        receipt = mnemo.save(**options)
        assert receipt.route == "recall"
        assert f"to make it one: mnemo move {receipt.id[-8:]} --kind rule" in receipt.warnings[0]
    world.run("move", receipt.id, "--kind", "rule")
    assert "Amounts are in cents" in (world.claude_dir / "rules/general.md").read_text()


def test_a_guess_that_fails_costs_no_save(world, repo, monkeypatch):
    monkeypatch.setattr("mnemo.scope.choices.look_up", lambda *_: 1 / 0)
    receipt = mnemo.save(RULE, kind="rule")
    assert (receipt.status, receipt.paths) == ("saved", ())
    assert "no scope was inferred" in receipt.warnings[0]


def test_a_terminal_takes_a_glob(world, repo):
    shown = world.at_terminal("save", "--kind", "rule", RULE, answers=[(f"“{RULE}” apply", "web/*.ts")])
    assert "applies to    web/*.ts" in shown
    assert "or --paths" not in shown


def test_a_guess_is_not_widened_by_the_file_that_takes_it(world, repo):
    mnemo.save("Use tabs", paths=["/src/**"])
    assert mnemo.save(RULE, kind="rule").paths == ("src/billing/**",)


def test_a_rule_joins_the_file_that_has_nearly_its_scope(world, repo):
    header = '---\npaths: ["src/billing/**/*.py", "gone/**"]\n---\n'
    write_files(repo, {".claude/rules/billing.md": f"{header}# Ledger\n- Post twice\n"})
    receipt = mnemo.save(RULE, kind="rule")
    assert (rule_files(repo), receipt.warnings) == (["billing.md"], ())


def test_a_named_path_that_matches_nothing_is_reported_and_not_written(world, repo):
    receipt = mnemo.save("*.proto files must keep their field numbers", kind="rule")
    assert receipt.paths == ()
    assert "the rule names *.proto, which matches no file" in receipt.warnings[0]


def test_paths_typed_in_a_subfolder_stay_in_it(world, repo):
    write_files(repo, {"crates/a/lib/x.rs": "", "crates/b/lib/x.rs": ""})
    assert mnemo.save("Use tabs", paths=["lib/**"], cwd=repo / "crates/a").paths == ("crates/a/lib/**",)


def test_a_rule_for_agents_md_is_always_on(world, repo, monkeypatch):
    monkeypatch.setattr(classifier, "classify", lambda _: classifier.Verdict("rule", "rule", 0.7, False, "fact"))
    assert "this may be a rule" in mnemo.save(RULE, runtime="codex").warnings[0]
