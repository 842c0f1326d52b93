import pytest

from mnemo import git
from mnemo.health.checks import other_rules as check
from mnemo.hosts import agent_files
from mnemo.projects import find_project
from tests.support.world import git as run_git
from tests.support.world import write_files

CURSOR, COPILOT = ".cursor/rules/a.mdc", ".github/instructions/a.instructions.md"

# A file, its header; when it loads, its scope for .claude/rules, and words of its fault.
RULES = [
    (CURSOR, "globs: src/**, *.ts\nalwaysApply: false", "files", ("/src/**", "*.ts"), None),
    (CURSOR, 'globs: "src/api/*.py"', "files", ("src/api/*.py",), None),
    (CURSOR, 'globs:\n  - "**/*.{ts,py}"\n  - ./db/', "files", ("**/*.{ts,py}", "/db/"), None),
    (CURSOR, "description: Use: when asked\nglobs:\nalwaysApply: false", "request", (), None),
    (CURSOR, "globs: []", "request", (), None),
    (CURSOR, "globs: *.{a,b}\nalwaysApply: true", "always", (), None),
    (CURSOR, "globs: **/*", "files", (), None),
    (CURSOR, "globs: **/*.{ts,py}", "files", ("**/*.{ts,py}",), "at every comma"),
    (CURSOR, 'globs: ["*.ts", "*.py"]', "files", ("*.ts", "*.py"), "keeps brackets"),
    (CURSOR, "globs:\n- *.ts", "request", (), "not indented"),
    (CURSOR, "paths: *.ts", "request", (), "call it `globs:`"),
    (CURSOR, 'alwaysApply: "true"', "request", (), "a bare `true`"),
    (".cursor/rules/a.md", "alwaysApply: true", "always", (), "only .mdc"),
    (COPILOT, 'applyTo: "src/**,**/*.{ts,py}"', "files", ("/src/**", "**/*.{ts,py}"), None),
    (COPILOT, "applyTo: **/*.py", "files", ("**/*.py",), None),
    (COPILOT, 'applyTo: ["*.py", "*.ts"]', "files", ("*.py", "*.ts"), None),
    (COPILOT, 'applyTo: "**"', "always", (), None),
    (COPILOT, "description: Style", "always", (), None),
    (COPILOT, 'applyTo: "/src/**"', "files", ("/src/**",), "matches nothing"),
    (COPILOT, 'globs: "*.py"', "always", (), "call it `applyTo:`"),
    (".github/instructions/a.md", 'applyTo: "*.py"', "files", ("*.py",), "end in .instructions.md"),
]


@pytest.mark.parametrize(("name", "header", "when", "scope", "fault"), RULES)
def test_a_rule_is_read_as_its_agent_reads_it(world, name, header, when, scope, fault):
    clean = f"---\n{header}\n---\n- Be kind.\n"
    for text in (clean, "\ufeff" + clean.replace("\n", "\r\n")):
        (rule,) = agent_files.other_rules(write_files(world.base, {name: text}), [name])
        assert (rule.when, rule.scope) == (when, scope)
        assert [(item.text, item.line) for item in rule.items] == [("Be kind.", clean.count("\n"))]
        assert [fault in each.message for each in rule.faults] == ([True] if fault else [])


def test_dead_globs_are_warnings_with_their_new_place(repo):
    write_files(
        repo,
        {
            CURSOR: "---\nglobs: src/billing/**, *.ts, *.jsx, api/*.py\n---\n",
            COPILOT: '---\ndescription: x\napplyTo: "**/*.rs"\n---\n',
            ".cursor/rules/README.md": "Our rules.\n",
            ".cursor/rules/wide.mdc": "text".encode("utf-16"),
        },
    )
    run_git(repo, "mv", "src/billing", "src/money")
    found = [(each.severity, each.target, each.line, each.fix) for each in check.check_projects([find_project()])]
    assert found == [
        ("warning", "src/billing/**", 2, "change it to `src/money/**`"),
        ("warning", None, 1, "save it as UTF-8 text"),
        ("warning", "**/*.rs", 3, "correct the glob, or remove it if its code is gone"),
    ]


def test_every_agents_files_are_found_once_and_none_outside(world, repo):
    names = ["AGENTS.md", "web/GEMINI.md", "web/.claude/CLAUDE.md", "web/.cursor/rules/x/a.mdc", ".clinerules/a.md"]
    write_files(repo, {**dict.fromkeys([*names, "CLAUDE.local.md", "docs/rules.md"], "x"), ".gitignore": "*.local.md"})
    write_files(repo, {"AGENTS.md": "@docs/a.md @README.md.bak @../secret.md", "docs/a.md": "@../AGENTS.md"})
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo / "GEMINI.md").symlink_to(write_files(world.base, {"secret.md": "x"}) / "secret.md")
    found = agent_files.instruction_paths(repo, git.list_files(repo))
    assert sorted((each.path.relative_to(repo).as_posix(), each.agent, each.base.name) for each in found) == [
        (".clinerules/a.md", "cline", "shop"),
        ("AGENTS.md", "codex", "shop"),
        ("CLAUDE.local.md", "claude", "shop"),
        ("docs/a.md", "codex", "shop"),
        ("web/.claude/CLAUDE.md", "claude", "web"),
        ("web/.cursor/rules/x/a.mdc", "cursor", "web"),
        ("web/GEMINI.md", "gemini", "web"),
    ]
