import pytest
from hypothesis import given
from hypothesis import strategies as st

from mnemo.guards import comments, matching, shell
from mnemo.guards.wording import forbidden_in, is_lifted
from mnemo.hosts import instructions
from mnemo.memory import Guard


def runs(guard, command):
    return any(matching.is_command(guard, run.words) for run in shell.runs(command))


@pytest.mark.parametrize(
    "command",
    [
        "npm   install left-pad",
        "cd web && npm install",
        "true; npm install",
        "yes | npm install 2>&1 >log",
        "ls\nnpm install",
        'echo "$(npm install)"',
        "echo `npm install`",
        "A=1 B='x y' sudo -Eu me env -i C=2 time -p /usr/bin/npm install",
        "echo a | xargs -n 1 -I {} npm install {}",
        "bash -euo pipefail -c 'cd x; npm install'",
        "timeout 5 nice -n 3 npm --prefix web --silent install",
        "if true; then npm install; fi",
        "for a in b c; do (npm install); done",
        "case $a in b|c) npm install;; esac",
        "npm \\\n install",
        "'npm' \"install\"",
        "eval 'npm install'",
        "bash <<'END'\nnpm install\nEND",
        "cat <<END\n$(npm install)\nEND",
        "cat <<-END\n\tit's\n\tEND\nnpm install",
        "find . -name x -exec npm install {} \\;",
        "diff <(npm install) b",
    ],
)
def test_a_command_that_runs_it(command):
    assert runs("npm install", command)


@pytest.mark.parametrize(
    "command",
    [
        "pnpm install",
        "npm run install",
        "npm install-test",
        "echo npm install",
        'echo "a; npm install"',
        "echo '$(npm install)'",
        "git commit -m \"$(cat <<'END'\nDon't (ever)\nnpm install\nEND\n)\"",
        "cat > a <<END\nnpm install\nEND",
        "cat <<'END'\n$(npm install)\nEND",
        "ls # ; npm install",
        "command -v npm install",
        "words=(npm install)",
        "bash script.sh npm install",
        'echo "open; npm install',
        "$(" * 5000,
    ],
    ids=lambda command: command[:40],
)
def test_a_command_that_does_not(command):
    assert not runs("npm install", command)


@pytest.mark.parametrize(
    ("guard", "refused", "passed"),
    [
        ("git push --force", "git -C web push origin main --force", "git push --force-with-lease"),
        ("git push * main", "git push origin main", "git push origin maintenance"),
        ("--no-verify", "git commit --no-verify", "git commit -m 'Ban --no-verify'"),
        ("--no-verify", "git commit -m x --no-verify", 'git commit -m "--no-verify"; grep -rn -- --no-verify .'),
        ("pip install", "python3 -m pip install x", "python -m pipx install x"),
        ("npm install", "mise exec node@22 -- npm install", 'eval "$(' * 30 + "ls" + ')"' * 30),
        ("sudo pip", "sudo -H pip install x", "pip install x"),
        ("scripts/test", "./scripts/test -q", "test -f a"),
        ("git add \\*", "git add *", "git add a"),
        ("pytest", ".venv/bin/pytest -q", "uv run pytest"),
    ],
)
def test_forms_of_command_guards(guard, refused, passed):
    assert runs(guard, refused) and not runs(guard, passed)


def test_simple_commands_are_unwrapped():
    assert shell.simple_commands("A=1 sudo cat 'a b' >c 2>&1 | sh -c 'wc -l'") == [["cat", "a b"], ["wc", "-l"]]


@given(
    st.lists(st.sampled_from([*"\n \\'\"`$(){}<>|&;#=a", "<<", "sh", "-c", "sudo", "case", "in", "cd", "[[", "eval"]))
)
def test_any_command_line_is_read(parts):
    for joint in ("", " "):
        assert all(shell.simple_commands(joint.join(parts)))


@pytest.mark.parametrize(
    ("guard", "refused", "passed"),
    [
        ("print(", "x;print(1)", "pprint(1)"),
        ("as any", "a as\t any;", "as anyone"),
        ("from * import \\*", "from a import *", "from a import b"),
        ("legacy_*", "legacy_pay()", "no_legacy_pay()"),
        ("a.b", "a.b", "aXb"),
        ("密码", "打印密码了", "密 码"),
    ],
)
def test_forms_of_text_guards(guard, refused, passed):
    assert matching.TextPattern(guard).count(refused) and not matching.TextPattern(guard).count(passed)


def test_matching_does_not_blow_up():
    # A matcher that backtracks would never finish these.
    assert not matching.TextPattern("a*" * 90 + "b").count("a" * 1_000_000)
    assert not runs("x " + "* a " * 40 + "b", "x " + "a " * 5000)


@given(st.lists(st.sampled_from([*'-><!"@&\\ a`*', "-->", "<!--", "&gt;", "&amp;", "&#64;"]), max_size=20))
def test_any_text_survives_its_comment(parts):
    guard = Guard("forbid", " ".join("".join(["x", *parts]).split()))
    text = f"- One\n{comments.render(guard)}\n- Two\n"
    assert [comments.guards_of(item) for item in instructions.items(text)] == [[guard], []]
    assert instructions.without_comments(text) == "- One\n- Two\n"


@pytest.mark.parametrize(
    ("rule", "offered"),
    [
        ("Never use `console.log` in the web app.", ["forbid `console.log`"]),
        ("Don't call print() in library code", ["forbid `print(`"]),
        ("Never `git push --force`.", ["forbid-command `git push --force`"]),
        ("Never run npm install; use pnpm.", ["forbid-command `npm install`"]),
        ("Use pnpm, not npm or yarn.", ["forbid-command `npm`", "forbid-command `yarn`"]),
        ("Use pathlib instead of os.path.", ["forbid `os.path`"]),
        ("Prefer `const` over `var`.", ["forbid `var`"]),
        ("Run `uv run pytest`, not `pytest`.", ["forbid-command `pytest`"]),
        ("No `SELECT *` in queries.", ["forbid `SELECT \\*`"]),
        ("**Never** use `eval` or `exec`.", ["forbid `eval`", "forbid `exec`"]),
        ("No `var`, no `null`.", ["forbid `var`", "forbid `null`"]),
        ("Write `X | None`, not `Optional[X]`.", ["forbid `Optional[`"]),
        ("Use tabs, not spaces.", []),
        ("Never log the signing key in sign.py", []),
        ("Never edit `schema.sql` by hand.", []),
        ("Never call `save()` without a transaction.", []),
        ("Never use `float` for money.", []),
        ("Use `log.print(`, not `print(`.", []),
        ("Use `pyproject.toml`, not `setup.py`.", []),
    ],
)
def test_what_a_rules_words_forbid(rule, offered):
    assert list(map(str, forbidden_in(rule))) == offered


@pytest.mark.parametrize(
    ("new", "lifted"),
    [
        ("Use pnpm 9, never npm.", False),
        ("Install packages with pnpm.", False),
        ("Do not run `npm install` here.", False),
        ("Use npm, not pnpm.", True),
        ("`npm install` is fine now.", True),
        ("Use pnpm, not yarn.", True),
    ],
)
def test_when_a_correction_lifts_a_guard(new, lifted):
    assert is_lifted(Guard("forbid_command", "npm install"), "Use pnpm, not npm.", new) == lifted
