"""Past a limit the answer names it, in a process that may use little memory and CPU time."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from mnemo.hosts import claude
from mnemo.projects import find_project
from tests.support.world import MNEMO, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")

BOMB = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}x]\n" for n in range(12))
DEEP = "[" * 30_000 + "]" * 30_000


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def capped(*args, stdin=b"", code=2):
    """With `stdin` None, the input never ends."""
    with ExitStack() as stack:
        given = {"input": stdin} if stdin is not None else {"stdin": stack.enter_context(open("/dev/zero", "rb"))}
        result = subprocess.run([MNEMO, *args], capture_output=True, preexec_fn=cap, timeout=120, **given)
    said = (result.stdout + result.stderr).decode()
    assert result.returncode == code, said[:500]
    assert "unexpected" not in said
    return said


@pytest.mark.parametrize(
    ("args", "limit"),
    [(("save", "-"), "64 KB"), (("save", "--batch", "-"), "32 MB"), (("recall", "--batch", "-"), "32 MB")],
)
def test_endless_input(args, limit):
    assert limit in capped(*args, stdin=None)


def test_a_hook_leaves_endless_input():
    capped("hook", "SessionStart", stdin=None, code=0)


def test_a_huge_utf16_batch():
    assert "32 MB" in capped("save", "--batch", "-", stdin=("{}\n" * 6_000_000).encode("utf-16"))


def test_a_long_query():
    assert "4 KB" in capped("recall", "word " * 1000)


def test_bad_batch_lines_leave_the_rest_alone(world):
    lines = [DEEP, json.dumps({"text": "x" * 2**21}), json.dumps({"text": "Orders live in Postgres", "kind": "fact"})]
    said = capped("save", "--batch", "-", "--json", stdin="\n".join(lines).encode(), code=2)
    assert "too deep" in said
    assert "1 MB" in said
    assert any("Orders" in name for name in world.notes())


def test_notes_past_a_limit_are_named(world):
    headers = {"bomb.md": BOMB, "deep.md": f"a: {DEEP}\n", "long.md": "a: b\n" * 20_000}
    notes = {name: f"---\n{header}---\nText\n" for name, header in headers.items()}
    world.make_vault({**notes, "huge.md": "word " * 1_100_000, "deep.canvas": DEEP, "quotes.md": "> " * 100_000 + "`"})
    findings = json.JSONDecoder().raw_decode(capped("health", "--json", code=0))[0]["findings"]
    said = {each["path"]: each["message"] for each in findings if each["check"] in ("bad_frontmatter", "oversize")}
    assert "aliases expand past the limit of 64 KB" in said["bomb.md"]
    assert "limit of 20 levels" in said["deep.md"]
    assert "limit of 64 KB" in said["long.md"]
    assert "limit of 5 MB" in said["huge.md"]


@pytest.mark.parametrize("header", [BOMB, f"a: {DEEP}\n"], ids=["bomb", "deep"])
def test_such_yaml_in_a_saved_text_stays_text(world, header):
    capped("save", "-", "--kind", "fact", "--title", "Sample", stdin=f"---\n{header}---\nText".encode(), code=0)
    assert header[:20] in (world.vault / "Atom — Sample.md").read_text(encoding="utf-8").split("# Atom — Sample")[1]


def test_such_yaml_in_rule_and_topic_files(world, repo):
    files = {"bomb.md": f"---\n{BOMB}paths: *a12\n---\n- Zebra\n", "deep.md": f"---\npaths: {DEEP}\n---\n- Zebra\n"}
    write_files(repo / ".claude/rules", {**files, "braces.md": f'---\npaths: "{"{a,b}" * 60}"\n---\n- Zebra\n'})
    write_files(claude.memory_dir(find_project(repo)), files)
    assert "Zebra" in capped("recall", "zebra", code=0)
    capped("rules", "match", "src/api/orders.py", code=0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(f'{{"a": {DEEP}}}', "nested too deeply"), (" " * 6 * 2**20, "5 MB")],
    ids=["deep", "huge"],
)
def test_a_config_past_a_limit(world, text, cause):
    write_files(world.mnemo_home, {"config.json": text})
    assert cause in capped("recall", "word")
