"""Against the real Copilot CLI. Each run takes seconds, so each has many rule files."""

import mnemo
from mnemo.hosts import copilot
from mnemo.hosts.claude import rules
from mnemo.projects import find_project
from tests.support.copilot import run_copilot, view
from tests.support.rules import marks_in, rule_file
from tests.support.world import write_files

GLOBS = r"""
    src/** src/**/* /src/** ./src/** ././top.py ./top.py top.py /top.py src src/ src/* src/api src/api/ src/api/*
    src/api/** api/** **/api/** **/api *.py **/*.py *.PY SRC/** src/**.py src/*/a.py src/a**/a.py ** **/* * *.* */**
    {src,lib}/** *.{py,ts} {./top.py,z/y} src/{api,{b,c}}/** top.py/** t?p.py caf?.py café.py [t]op.py [!x]op.py
    app/[id]/p.ts app/\[id\]/p.ts app/[[]id]/p.ts src?api/a.py src//api/** src/api/**/ top.py,z src/[ {a !top.py !src/**
    [^t]op.py !*/ !!top.py
""".split()  # noqa: SIM905
HEADERS = [
    *(rule_file([glob], "") for glob in (*GLOBS, " top.py", "{z, top.py}")),
    rule_file(["/top.py", "./top.py"], ""),
    rule_file(["src/**/*", "!*/", "!src/api/**/*"], ""),
    *(
        f"---\n{header}\n---\n"
        for header in (
            "paths: src/api/**, *.ts",
            'paths: "*.{ts,yml}, top.py"',
            "paths: []",
            "globs: src/**",
            'paths: [top.py]\napplyTo: "*.ts"',
            "paths: [top.py]\nexcludeAgent: coding-agent",
        )
    ),
]
# A rule comes only once, so each file is one that brings in few of those that the later ones would.
FILES = ["app/[id]/p.ts", "café.py", "lib/src/api/a.py", "top.py", "src/top.py", "src/api/v/b.py", "src/api/a.py"]


def test_we_know_which_rules_copilot_loads(world, repo):
    texts = {f".claude/rules/{n % 2 * 'sub/'}{n}.md": f"{header}MARK-{n}\n" for n, header in enumerate(HEADERS)}
    nested = {"lib/.claude/rules/a.md": ["src/*/*.py"], "lib/.claude/rules/b.md": ["lib/src/**"]}
    texts |= {name: rule_file(globs, f"MARK-{n}\n") for n, (name, globs) in enumerate(nested.items(), 200)}
    write_files(repo, {**texts, **dict.fromkeys(FILES, "x\n")})
    write_files(world.claude_dir, {"rules/mine.md": "MARK-300\n"})
    session = run_copilot(world, repo, [view(repo / file) for file in FILES])

    found = [*rules.user_rules(), *rules.project_rules(find_project(), FILES)]
    expected = marks_in(" ".join(rule.body for rule in found if rule.base and copilot.globs_in(rule) == ()))
    assert marks_in(session.seen(0)) == expected
    for turn, file in enumerate(FILES, 1):
        # A subfolder's rules wait for a file below it, and then hold in the whole checkout.
        seen = [repo / each for each in FILES[:turn]]
        below = (rule for rule in found if any(each.is_relative_to(rule.base or repo) for each in seen))
        expected |= marks_in(" ".join(rule.body for rule in below if not copilot.why_missed(repo, rule, repo / file)))
        assert marks_in(session.seen(turn)) == expected, file


def test_a_saved_rule_comes_once_and_for_its_files_also_after_a_sync(world, repo):
    old = rule_file(["/db/**"], "\n# Rules for db\n\n- Name each index.\n")
    write_files(repo, {".claude/rules/db.md": old, "package.json": "{}", "web/package.json": "{}"})
    write_files(repo, {".github/copilot-instructions.md": "Be brief.\n"})
    saved = {
        "src/billing/sign.py": ("Billing code keeps amounts in cents", []),
        "src/api/orders.py": ("Return problem details on errors", ["src/api"]),
        "db/schema.sql": ("Give each table a primary key", ["/db/**"]),
        "package.json": ("Pin every dependency", ["/package.json"]),
    }
    for text, paths in saved.values():
        mnemo.save(text, kind="rule", paths=paths)
    world.run("rules", "sync", "--to", "codex", "--to", "gemini")

    files = ["README.md", *saved, "src/billing/sign.py"]
    session = run_copilot(world, repo, [view(repo / file) for file in files])
    for file, (text, _) in saved.items():
        turn = files.index(file) + 1
        assert [session.seen(each).count(text) for each in (turn - 1, turn, -1)] == [0, 1, 1], file
