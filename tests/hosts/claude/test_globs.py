from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mnemo.hosts.claude import globs
from tests.support.claude_code import read, run_claude
from tests.support.rules import marks_in, rule_file
from tests.support.world import write_files

TOP, A, DEEP, LIB = "top.py", "src/api/a.py", "src/api/v1/top.py", "lib/src/x.py"
PAGE, OTHER_PAGE, ODD, HASH = "app/[id]/page.tsx", "app/i/page.tsx", "a,{b}---É.txt", "#x.sql"
FILES = [TOP, A, DEEP, LIB, PAGE, OTHER_PAGE, ODD, HASH]
PYTHON = [TOP, A, DEEP, LIB]

TABLE = [
    (["*.py"], PYTHON),
    (["**/*.py"], PYTHON),
    (["*.PY"], PYTHON),
    (["top.py"], [TOP, DEEP]),
    (["src/api"], [A, DEEP]),
    (["src/api/"], [A, DEEP]),
    (["src/api/*"], [A, DEEP]),
    (["src/**"], [A, DEEP, LIB]),
    (["/src/**"], [A, DEEP]),
    (["src/**/*"], [A, DEEP]),
    (["src/**/"], [A, DEEP]),
    (["src/*/*.py"], [A]),
    (["**/api/**"], [A, DEEP]),
    (["/top.py"], [TOP]),
    (["/top.py/"], []),
    (["./top.py"], []),
    (["../shop/top.py"], []),
    (["ROOT/top.py"], []),
    ([PAGE], [OTHER_PAGE]),
    ([r"app/\[id\]/page.tsx"], [PAGE]),
    (["app/[[]id]/page.tsx"], [PAGE]),
    (["[s-u]op.py"], [TOP, DEEP]),
    (["[!x]op.py"], []),
    (["[top.py"], []),
    (["a,{b}*.txt"], []),
    ([r"a\,\{b\}*.txt"], []),
    (["a??b?*é.txt"], [ODD]),
    ([globs.escape(ODD)], [ODD]),
    ([HASH], []),
    ([r"\#x.sql"], [HASH]),
    (["*.{sql,{tsx,md}}"], [PAGE, OTHER_PAGE, HASH]),
    (["*.sql, /top.py"], [TOP, HASH]),
    (["*.py", "!src/api/a.py"], [TOP, DEEP, LIB]),
    (["*.py", "!src/api/**"], PYTHON),
    (["*.py", "!src/api/**/*"], [TOP, LIB]),
    (["src/api/**", "!src/api/a.py"], [A, DEEP]),
    (["src/**/*", "!*/", "!src/api/v1/**/*"], [A]),
    (["src/**/*", "!src/**/", "!top.py"], [A]),
    (["!top.py"], []),
    (["**", "*.sql"], FILES),
]


@pytest.mark.parametrize(("patterns", "expected"), TABLE)
def test_matches(patterns, expected):
    assert [path for path in FILES if globs.matches(patterns, path)] == expected


@pytest.mark.parametrize("path", FILES)
def test_claude_code_loads_the_same_rules_for_a_file(world, path):
    repo = world.make_repo("shop", dict.fromkeys(FILES, "x\n"))
    for number, (patterns, _) in enumerate(TABLE):
        patterns = [pattern.replace("ROOT", repo.as_posix()) for pattern in patterns]
        write_files(repo, {f".claude/rules/{number}.md": rule_file(patterns, f"MARK-{number}\n")})

    session = run_claude(world, repo, [read(repo / path)])

    expected = {number for number, (_, matched) in enumerate(TABLE) if path in matched}
    assert marks_in(session.seen(0)) == set()
    assert marks_in(session.seen(1)) == expected
    matched = world.json("rules", "match", path, cwd=repo)["rules"]
    assert {int(Path(rule["path"]).stem) for rule in matched} == expected


def test_braces_and_wildcards_cannot_blow_up():
    assert globs.expand("{a,b}" * 200) == ["{a,b}" * 200]
    assert len(globs.expand("{a,b}" * 9)) == 512
    assert not globs.matches(["*a" * 100 + "b"], "a" * 250)
    assert not globs.matches(["**/a/" * 50 + "b"], "a/" * 100 + "c")


@given(st.lists(st.text("ab.é #!*?[]{},\\-()+$", min_size=1, max_size=6), min_size=1, max_size=3))
def test_an_escaped_path_matches_itself(names):
    path = "/".join(names)
    assert globs.matches([globs.escape(path)], path)


@given(st.text("a/.*?[]{},\\!#-^ ", max_size=12))
def test_any_glob_is_its_own_cover_and_none_crashes(glob):
    globs.matches([glob], "a/a.a")
    globs.fault(glob)
    globs.covers([glob], ["/a/**"])
    assert globs.covers([glob], [glob])


@pytest.mark.parametrize(
    ("outer", "inner", "expected"),
    [
        ([], ["*.py"], True),
        (["*.py"], [], False),
        (["src/**"], ["/src/billing/sign.py"], True),
        (["**/*.py"], ["*.py"], True),
        (["src/api/**/*"], ["/src/api/**"], True),
        (["src/api/*.py"], ["/src/api/**/*.py"], False),
        (["src/api/**/*.py"], ["/src/api/**"], False),
        (["/src/**"], ["*.py"], False),
        (["*.py"], ["*.{py,sql}"], False),
        (["*.py", "!src/a.py"], ["/src/b.py"], True),
        (["*.py", "!src/a.py"], ["/src/*.py"], False),
    ],
)
def test_covers(outer, inner, expected):
    assert globs.covers(outer, inner) is expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("*.py", ["*.py"]),
        ("*.py, *.{c,h}", ["*.py", "*.{c,h}"]),
        ("'*.[ch]'", ["*.[ch]"]),
        ("./api/a.py", ["/src/api/a.py"]),
        ("./api", ["/src/api/**"]),
        ("./**/*.py", ["/src/**/*.py"]),
        ("../top.py", ["/top.py"]),
        ("ROOT/src/api/*.py", ["/src/api/*.py"]),
        ("ROOT/app/[id]", [r"/app/\[id\]/**"]),
        ("/src/**", ["/src/**"]),
        (PAGE, [r"app/\[id\]/page.tsx"]),
        ("pages/[...slug].tsx", [r"pages/\[...slug\].tsx"]),
        (r"src\api\*.py", ["src/api/*.py"]),
        ("#x.sql", [r"\#x.sql"]),
        ("../../elsewhere/*.py", None),
    ],
)
def test_repair(world, typed, expected):
    root = write_files(world.base / "shop", dict.fromkeys(FILES, ""))
    assert globs.repair(typed.replace("ROOT", root.as_posix()), root, root / "src") == expected
