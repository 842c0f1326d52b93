"""`mnemo rules split`: what it writes, what it refuses, and taking it back."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

from mnemo.curate.split import rewriting
from mnemo.curate.split.outline import Outline
from mnemo.errors import MnemoError
from mnemo.hosts.claude import loading
from mnemo.projects import find_project
from tests.support.claude_code import read, run_claude
from tests.support.world import git, snapshot, write_files


def points(word):
    return "".join(f"- {word} point {number} holds without exception, and is spelled out.\n" for number in range(9))


BILLING, SHIPPING = f"## Billing\n\n{points('Lemon')}", f"## Shipping\n\n{points('Mango')}"
TEXT = f"# Shop\n\nBe brief.\n\n{BILLING}\n## Commands\n\n- `make test`\n\n{SHIPPING}"
RULES = ".claude/rules"


def files(repo):
    return {name: data for name, data in snapshot(repo).items() if not name.startswith(".git/")}


def test_claude_code_loads_a_moved_section_for_its_files_only(world, shop):
    repo = shop({"CLAUDE.md": TEXT.replace("Lemon point 0", "See @docs/vat.md as point 0"), "docs/vat.md": "Quince\n"})
    assert "imports docs/vat.md" in world.run("rules", "split", "CLAUDE.md", "--yes").stderr
    session = run_claude(world, repo, [read(repo / "src/api/orders.py"), read(repo / "src/billing/sign.py")])
    assert "Be brief" in session.seen(0) and "Quince" in session.seen(0) and f"{RULES}/billing.md" in session.seen(0)
    assert "Lemon" not in session.seen(1) and "Lemon point 8" in session.seen(2) and "Mango" not in session.seen(2)


def test_the_figures_are_what_loads_and_a_second_run_moves_nothing(shop, run):
    repo = shop(
        {"CLAUDE.md": f"{TEXT}\nSee @docs/vat.md\n", f"{RULES}/Billing.md": '---\npaths: ["/db/**"]\n---\nOld\n'}
    )
    before = loading.always_on_bytes(find_project())
    for options in ([], ["--yes", "--dry-run"]):
        assert run("rules", "split", "CLAUDE.md", *options)["moves"] and not git(repo, "status", "--short")
    result = run("rules", "split", "CLAUDE.md", "--yes")
    assert (result["before_bytes"], result["after_bytes"]) == (before, loading.always_on_bytes(find_project()))
    assert [move["file"] for move in result["moves"]] == [f"{RULES}/billing-2.md", f"{RULES}/shipping.md"]
    assert (repo / RULES / "billing-2.md").read_text() == f'---\npaths:\n  - "src/billing/**"\n---\n\n{BILLING}'
    after = files(repo)
    assert not run("rules", "split", "CLAUDE.md", "--yes")["moves"] and files(repo) == after


def test_an_earlier_pointer_stays_when_the_section_above_it_moves(shop, run):
    repo = shop({"CLAUDE.md": f"{BILLING}\n{SHIPPING}"})
    run("rules", "split", "CLAUDE.md", "--keep", "billing", "--yes")
    run("rules", "split", "CLAUDE.md", "--yes")
    assert re.findall(r"(?m)^(\w+): read", (repo / "CLAUDE.md").read_text()) == ["Billing", "Shipping"]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("out.\n", "out.\r\n", 4).encode(),
        TEXT.rstrip().encode().replace(b"Mango point 1", b"Caf\xe9"),
    ],
    ids=["bom and crlf", "mixed line ends", "stray byte and no last line end"],
)
def test_one_undo_restores_every_byte(shop, run, saved):
    repo = shop({"CLAUDE.md": saved})
    before = files(repo)
    assert [move["heading"] for move in run("rules", "split", "CLAUDE.md", "--yes")["moves"]] == ["Billing", "Shipping"]
    assert saved[saved.index(b"## Shipping") :] in (repo / RULES / "shipping.md").read_bytes()
    assert (repo / "CLAUDE.md").read_bytes().startswith(saved[: saved.index(b"## Billing")])
    run("undo")
    assert files(repo) == before


def test_links_anchors_and_definitions_still_resolve(shop, run):
    links = "[a](docs/vat.md#top) ![b](<./docs/tax rules.md>) [c](#notes) [d](#notes-1) [e][vat] [f](#shipping)\n"
    same = "[g](https://example.com/a) [h](/docs/vat.md) `[i](docs/vat.md)` @nobody\n"
    text = f"[j](#notes-1) [k][rate]\n\n## Notes\n\n[vat]: docs/vat.md\n\n## Billing\n\n{links}{same}\n"
    repo = shop(
        {"CLAUDE.md": f"{text}### Notes\n\n[rate]: docs/vat.md 'Rate'\n\n{SHIPPING}", "A.md": "CLAUDE.md#billing"}
    )
    result = run("rules", "split", "CLAUDE.md", "--move", "Billing=src/billing/**", "--move", "Shipping", "--yes")
    rule, source = (repo / RULES / "billing.md").read_text(), (repo / "CLAUDE.md").read_text()
    assert "[a](../../docs/vat.md#top) ![b](<../../docs/tax rules.md>) [c](../../CLAUDE.md#notes) [d](#notes)" in rule
    assert f"[e][vat] [f](shipping.md#shipping)\n{same}" in rule and rule.endswith("\n[vat]: ../../docs/vat.md\n")
    assert f"[j]({RULES}/billing.md#notes)" in source and source.endswith("\n[rate]: docs/vat.md 'Rate'\n")
    assert result["notes"] == ["A.md links to CLAUDE.md#billing, which moves"]


@pytest.mark.parametrize(
    ("own", "links", "given", "real"),
    [
        ({"AGENTS.md": TEXT}, {"CLAUDE.md": "AGENTS.md"}, "CLAUDE.md", "AGENTS.md"),
        ({"AGENTS.md": TEXT, "CLAUDE.md": "@AGENTS.md\n"}, {}, "CLAUDE.md", "AGENTS.md"),
        ({".claude/CLAUDE.md": TEXT}, {}, ".claude/CLAUDE.md", ".claude/CLAUDE.md"),
        ({"src/CLAUDE.md": TEXT}, {}, "src/CLAUDE.md", "src/CLAUDE.md"),
    ],
)
def test_the_file_that_has_the_text_is_split(shop, run, own, links, given, real):
    repo = shop(own, links)
    result = run("rules", "split", given, "--yes")
    assert [move["paths"] for move in result["moves"]] == [["src/billing/**"], ["src/shipping/**"]]
    assert git(repo, "diff", "--name-only") == result["file"] == real and "Lemon" not in (repo / real).read_text()


def test_a_rule_file_is_scoped_in_place_with_its_guard(shop, run):
    body = f'# Billing\n\n{points("Lemon")}<!-- mnemo:forbid "float(" -->\n'
    repo = shop({f"{RULES}/money.md": f"---\ndescription: Sums\n---\n{body}", f"{RULES}/tone.md": "Be brief.\n"})
    result = run("rules", "split", f"{RULES}/money.md", "--yes")
    assert result["after_bytes"] == 0 and result["moves"][0]["file"] == f"{RULES}/money.md"
    (loaded,) = (each.rule for each in loading.for_file(find_project(), repo / "src/billing/a.py") if each.rule.paths)
    assert loaded.description == "Sums" and loaded.path.read_text().endswith(body)
    assert not run("rules", "split", f"{RULES}/tone.md")["moves"]
    run("rules", "split", f"{RULES}/tone.md", "--paths", "./web", "--yes")
    assert (repo / RULES / "tone.md").read_text() == '---\npaths:\n  - "web/**/*"\n---\nBe brief.\n'


def test_lines_of_a_section_can_be_chosen(shop, run):
    repo = shop({"CLAUDE.md": '## Notes\n\n- One\n- Two\n  more\n<!-- mnemo:forbid "x(" -->\n- Three\n'})
    run("rules", "split", "CLAUDE.md", "--move", "4-6=*.css", "--yes")
    assert (repo / RULES / "notes.md").read_text().endswith('## Notes\n\n- Two\n  more\n<!-- mnemo:forbid "x(" -->\n')


def test_a_synced_agents_md_follows_unless_it_would_undo_the_saving(shop, run):
    repo = shop({"CLAUDE.md": TEXT, "AGENTS.md": TEXT, f"{RULES}/tone.md": "Be kind.\n"})
    run("rules", "sync")
    own = run("rules", "split", "AGENTS.md", "--yes")
    assert not own["moves"] and "would take back" in own["notes"][-1]
    run("rules", "split", "CLAUDE.md", "--yes")
    assert "Applies only to files that match `src/billing/**`" in (repo / "AGENTS.md").read_text()


def test_what_a_synced_section_gains_is_counted(shop, run):
    repo = shop({"AGENTS.md": TEXT, f"{RULES}/web.md": '---\npaths: ["/web/**"]\n---\nBe kind.\n'})
    run("rules", "sync")
    result = run("rules", "split", "AGENTS.md", "--yes")
    assert result["after_bytes"] == loading.always_on_bytes(find_project()) < result["before_bytes"]
    assert "Lemon" not in (repo / "AGENTS.md").read_text()


def test_personal_text_goes_only_where_git_ignores_it(shop, run):
    repo = shop({"CLAUDE.local.md": TEXT, ".gitignore": "*.local.md\n"})
    assert run("rules", "split", "CLAUDE.local.md", "--yes")["moves"][0]["file"] == f"{RULES}/billing.local.md"
    assert not git(repo, "status", "--short")


@pytest.mark.parametrize(
    ("own", "links", "arguments", "message"),
    [
        ({".gitignore": ".claude/\n"}, {}, ["CLAUDE.md"], "others would lose"),
        ({"CLAUDE.local.md": TEXT}, {}, ["CLAUDE.local.md"], "is personal"),
        ({}, {RULES: "../../home"}, ["CLAUDE.md"], "symlink to outside"),
        ({}, {"AGENTS.md": "../home/notes.md"}, ["AGENTS.md"], "links to outside"),
        ({}, {}, ["~/.claude/CLAUDE.md"], "for all your projects"),
        ({}, {}, ["README.md"], "not always loaded"),
        ({}, {}, ["GONE.md"], "not there"),
        ({"AGENTS.md": TEXT.encode("utf-16")}, {}, ["AGENTS.md"], "utf-16"),
        ({f"{RULES}/a.md": "---\npaths: [web]\n---\nA\n"}, {}, [f"{RULES}/a.md"], "`paths:` already"),
        ({"CLAUDE.md": TEXT + BILLING}, {}, ["CLAUDE.md", "--move", "Billing"], "give the line of one: 5, 32"),
        ({}, {}, ["CLAUDE.md", "--move", "5=nowhere/**"], "matches no file"),
        ({}, {}, ["CLAUDE.md", "--move", "5=**"], "load everywhere"),
        ({}, {}, ["CLAUDE.md", "--move", "Commands"], "no globs are suggested"),
        ({}, {}, ["CLAUDE.md", "--move", "1=*.py", "--move", "5"], "overlapping"),
        ({}, {}, ["CLAUDE.md", "--move", "6-18=*.py"], "not whole paragraphs"),
        ({}, {}, ["CLAUDE.md", "--paths", "*.py"], "whole file in .claude/rules"),
    ],
)
def test_a_refusal_changes_nothing(world, shop, run, own, links, arguments, message):
    write_files(world.home, {"notes.md": TEXT, ".claude/CLAUDE.md": TEXT})
    repo = shop({"CLAUDE.md": TEXT} | own, links)
    before = files(repo), snapshot(world.claude_dir), sorted(world.home.glob("*.md"))
    with pytest.raises(MnemoError, match=re.escape(message)):
        run("rules", "split", *arguments, "--yes")
    assert (files(repo), snapshot(world.claude_dir), sorted(world.home.glob("*.md"))) == before


def test_a_person_accepts_skips_or_rescopes_each_move(world, shop):
    repo = shop({"CLAUDE.md": f"{TEXT}\n## Frontend\n\n{points('Peach')}"})
    answers = [("Move it?", answer) for answer in ("y", "n", "nowhere/**", "web/*.css")]
    assert "matches no file" in world.at_terminal("rules", "split", "CLAUDE.md", answers=answers)
    assert sorted(path.name for path in (repo / RULES).iterdir()) == ["billing.md", "frontend.md"]
    assert '"web/*.css"' in (repo / RULES / "frontend.md").read_text()


def test_no_line_is_lost_whatever_is_chosen():
    blocks = [
        "# T{}",
        "## H{}",
        "### S{}",
        "## Same",
        "U{}\n---",
        "text {}",
        "- item {}\n  more",
        "1. step {}",
        "---",
        "",
    ]
    blocks += ["```\n## code {}\n\n```", "<!--\n# note {}\n-->", "| a | {} |\n|---|---|", "> quote {}", "~~~ open {}"]
    blocks += ["<!-- mnemo:saved:begin -->\n## Saved {}\n<!-- mnemo:saved:end -->", "**Label {}:** text", "    code {}"]
    chance, base, moved = random.Random(14), Path("/shop"), 0
    for _ in range(200):
        pieces = (chance.choice(blocks).format(number) + "\n" * chance.randint(1, 2) for number in range(24))
        outline = Outline(text := "".join(pieces))
        sections = list(outline.root.walk())
        sections += (part for each in list(sections) if not each.children for part in outline.passages(each))
        targets = [rewriting.Target(base / RULES / f"{name}.md", ("*.py",), [], ("*.py",)) for name in "ab"]
        for section in sorted(chance.sample(sections, len(sections) // 3), key=lambda each: each.start):
            if outline.is_movable(section) and not any(section.overlaps(x) for t in targets for x in t.sections):
                chance.choice(targets).sections.append(section)
        texts = rewriting.rewrite(outline, base / "CLAUDE.md", [t for t in targets if t.sections], base).texts

        lost = Counter(text.split("\n")) - Counter("\n".join(texts.values()).split("\n"))
        assert set(lost) <= {""}, text
        for target in targets:
            assert all(outline.text_of(section) in texts[target.path] for section in target.sections), text
            moved += len(target.sections)
        assert texts[base / "CLAUDE.md"].count("mnemo:saved") == text.count("mnemo:saved") or "~~~" in text, text
    assert moved > 250


@pytest.mark.parametrize("since", ["reworded", "renamed"])
def test_an_undo_keeps_the_rules_whose_text_cannot_go_back(shop, run, since):
    source = shop({"CLAUDE.md": TEXT}) / "CLAUDE.md"
    run("rules", "split", "CLAUDE.md", "--yes")
    assert {step["result"] for step in run("undo", "--dry-run")["steps"]} == {"removed", "restored"}
    if since == "reworded":
        source.write_text(source.read_text().replace("Billing: read", "For billing, read"))
    else:
        source.rename(source.with_name("AGENTS.md"))
    assert "could not go back" in run("undo")["steps"][0]["reason"]
    assert BILLING in (source.parent / RULES / "billing.md").read_text()
