"""A forked command must be as good a witness as the installed one."""

import subprocess

import pytest

from tests.support.world import MNEMO, write_files

CALLS = [
    (("--version",), "", 0),
    (("save", "-", "--kind", "fact", "--dry-run"), "Кэш живёт в Redis.", 0),
    (("save", "--no-such-flag"), "unread " * 50_000, 2),
    (("show", "nothing", "--json"), "", 2),
]


@pytest.mark.parametrize(("args", "stdin", "code"), CALLS, ids=["version", "input", "unread input", "error"])
def test_it_answers_as_the_installed_command_does(world, args, stdin, code):
    world.make_vault()
    real = subprocess.run([MNEMO, *args], input=stdin, capture_output=True, encoding="utf-8")
    for _ in range(2):  # the first of its kind is not forked
        result = world.run(*args, stdin=stdin, code=code)
        assert (result.returncode, result.stdout, result.stderr) == (real.returncode, real.stdout, real.stderr)


def test_no_variable_outlasts_its_command(world):
    own, other = world.make_vault(), world.base / "other"
    other.mkdir()
    for text in ("The queue is paused on Sundays.", "Invoices are numbered by year."):
        world.run("save", text, "--kind", "fact", env={"MNEMO_VAULT": str(other)})
    assert world.json("recall", "queue", env={"MNEMO_VAULT": str(other)})["results"]
    assert [world.json("recall", "queue")["results"] for _ in range(2)] == [[], []]
    assert not list(own.rglob("*.md"))


def test_a_variable_that_python_reads_gets_a_real_start(world):
    folder = write_files(world.base / "site", {"sitecustomize.py": "print('started')"})
    assert all(world.run("--version", env={"PYTHONPATH": str(folder)}).stdout.startswith("started") for _ in "12")
