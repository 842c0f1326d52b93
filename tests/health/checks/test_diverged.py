import textwrap

import pytest

from mnemo.health.checks import diverged
from mnemo.projects import find_project
from tests.support.world import write_files

GUIDE = """\
# CLAUDE.md

This file provides guidance to Claude Code (claude.ai/code) when working with code in this repository.

## Building

- Run `make check` before every commit, and fix what it reports.
- Prices are whole cents, and are rounded only when an invoice is printed.
- Claude should ask before it adds a dependency to the shop.

Migrations are never edited once they are merged. Write another one, and describe it in [the log](docs/log.md).

```sh
make serve PORT=8080
```
"""
CHANGED = GUIDE.replace("make check", "make verify")


@pytest.fixture
def found(world):
    repo = world.make_repo("shop", {"README.md": "A shop\n"})
    project = find_project(repo)

    def check(files):
        write_files(repo, files)
        return list(diverged.check_projects([project]))

    check.repo = repo
    return check


def test_each_side_has_its_own_lines(found):
    (finding,) = found({"CLAUDE.md": GUIDE, "AGENTS.md": f"\n\n{CHANGED}\nNever log a card number.\n"})
    assert (finding.check, finding.path, finding.line) == ("diverged", str(found.repo / "CLAUDE.md"), 7)
    assert (finding.target, finding.others) == ("AGENTS.md", (str(found.repo / "AGENTS.md"),))
    here, there = finding.message.split("only there")
    assert "line 7 “Run `make check`" in here
    assert "lines 9 “Run `make verify`" in there
    assert "19 “Never log a card number.”" in there


def test_layout_and_the_agents_name_are_no_difference(found):
    prose = "Migrations are never edited once they are merged. Write another one, and describe it in"
    copies = {
        "AGENTS.md": GUIDE.replace("CLAUDE.md", "Working on the shop").replace("Claude", "Codex")
        + "\n<!-- mnemo:rules:begin -->\n- Sign every webhook.\n<!-- mnemo:rules:end -->\n",
        "GEMINI.md": "\ufeff"
        + GUIDE.replace("- ", "* ").replace("Claude should", "The agent should").replace("\n", "\r\n"),
        ".cursorrules": "> Generated from CLAUDE.md. Do not edit.\n\n" + GUIDE.replace("- ", ""),
        ".github/copilot-instructions.md": GUIDE.replace(prose, textwrap.fill(prose, 30)).replace("(docs", "(../docs"),
        ".windsurfrules": "<!-- made by a script -->\n" + GUIDE.partition("repository.\n")[2].replace("- ", "1. "),
        ".cursor/rules/shop.mdc": "---\nalwaysApply: true\n---\n" + GUIDE.replace("(docs", "(mdc:docs"),
    }
    assert found({"CLAUDE.md": GUIDE, **copies}) == []
    (finding,) = found({"CLAUDE.md": CHANGED})
    assert len(finding.others) >= 5


@pytest.mark.parametrize(
    ("old", "new"),
    [("8080", "8081"), ("are never edited", "are edited"), ("- Prices", "- Not all prices"), ("## Building", "## Old")],
)
def test_one_word_is_a_difference(found, old, new):
    (finding,) = found({"CLAUDE.md": GUIDE, "AGENTS.md": GUIDE.replace(old, new)})
    assert "only here: line " in finding.message
    assert "only there: line " in finding.message


def test_links_and_imports_are_no_copies(found):
    (found.repo / "GEMINI.md").symlink_to("AGENTS.md")
    assert found({"AGENTS.md": GUIDE, "CLAUDE.md": f"@AGENTS.md\n\n{CHANGED}"}) == []


def test_a_shared_topic_another_folder_or_the_same_agent_is_no_copy(found):
    topic = (
        "# Building\n\n- Before a commit, run `make check`.\n- Keep prices in cents.\n- Leave old migrations alone.\n"
    )
    files = {"CLAUDE.md": GUIDE, "AGENTS.md": topic, "api/GEMINI.md": CHANGED, ".claude/rules/shop.md": CHANGED}
    assert found(files) == []


def test_three_copies_make_one_finding(found):
    (finding,) = found({"CLAUDE.md": GUIDE, "AGENTS.md": CHANGED, "GEMINI.md": GUIDE.replace("8080", "9000")})
    assert "from AGENTS.md (" in finding.message
    assert "from GEMINI.md (" in finding.message


def test_lines_that_the_agent_gets_from_another_file_are_not_missing(found):
    line = "- Prices are whole cents, and are rounded only when an invoice is printed.\n"
    assert len(found({"CLAUDE.md": GUIDE.replace(line, ""), "AGENTS.md": GUIDE})) == 1
    assert found({".claude/rules/prices.md": f"---\npaths: [billing/**]\n---\n{line}"}) == []


def test_rules_from_one_template_are_each_compared_with_their_own_copy(found):
    def rule(number):
        return f"{GUIDE}\nService {number} listens on port {7000 + number}.\n"

    files = {f".claude/rules/s{number}.md": rule(number) for number in range(40)}
    files |= {f".cursor/rules/s{number}.mdc": rule(number) for number in range(40)}
    files[".cursor/rules/s7.mdc"] = rule(7).replace("7007", "7070")
    assert [finding.target for finding in found(files)] == [".cursor/rules/s7.mdc"]


def test_a_quoted_line_shows_the_difference_and_no_secret_or_terminal_code(found):
    opening = "A request to the shop's staging server needs a header, which the proxy checks on each call: "
    secret = "ghp_" + "a1B2c3D4e5" * 4
    files = {"CLAUDE.md": f"{GUIDE}\n{opening}token {secret}\n", "AGENTS.md": f"{GUIDE}\n{opening}\x1b[2Jnone\n"}
    (finding,) = found(files)
    assert "each call: token [REDACTED]" in finding.message
    assert "\x1b" not in finding.message
