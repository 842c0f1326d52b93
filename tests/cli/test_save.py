import json
import os
import subprocess
import sys

import pytest

from tests.support.world import MNEMO

pytestmark = pytest.mark.no_forks  # these are about the process: its streams, signals and start


@pytest.mark.parametrize(
    ("args", "stdin", "cause"),
    [
        ([" "], "", "no text"),
        ([], "", "no text"),
        (["-"], b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (["-"], "word " * 14000, "64 KB"),
        (["x", "--kind", "nope"], "", "--kind"),
        (["x", "--date", "01/02/2027"], "", "date cannot be"),
        (["x", "--ttl", "-1"], "", "ttl cannot be"),
        (["x", "--confidence", "7"], "", "from 0 to 1"),
        (["x", "--skip", "notion"], "", "obsidian"),
        (["x y", "--kind", "person", "--skip", "obsidian", "--skip", "nope"], "", "skip cannot be"),
        (["x", "--rule-file", "../x"], "", "rule"),
        (["--batch", "absent.jsonl"], "", "absent.jsonl"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_one_line_and_writes_nothing(world, args, stdin, cause):
    result = world.run("save", *args, stdin=stdin, code=2)
    assert cause in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert not world.vault.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_piped_text_in_any_encoding(world, encoding):
    assert (
        world.json("save", "-", "--kind=fact", stdin="Café opens late\r\n".encode(encoding))["title"]
        == "Café opens late"
    )


def test_the_json_receipt(world, repo):
    receipt = world.json("save", "--kind", "Decision", "We picked Zod")
    assert receipt.keys() >= {"status", "id", "route", "kind", "certainty", "title", "masked", "paths", "warnings"}
    note = str(world.vault / "Atom — We picked Zod.md")
    assert receipt["backends"][0] == {"name": "obsidian", "status": "written", "path": note, "reason": None}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_batch_gives_one_receipt_a_line_and_goes_on_after_a_bad_one(world, encoding):
    lines = [
        '{"text": "One thing", "Tags": "a, b"}',
        "not json",
        "",
        '{"text": "One thing"}',
        '{"text": "Two things", "kind": "source"}',
        '{"text": "x", "colour": 1}',
        "[1]",
        '{"title": "no text"}',
    ]
    result = world.run("save", "--kind=fact", "--batch", "-", stdin="\r\n".join(lines).encode(encoding), code=2)
    receipts = [json.loads(line) for line in result.stdout.splitlines()]
    assert [each["status"] for each in receipts] == ["saved", "error", "duplicate", "saved", "error", "error", "error"]
    assert "line 2" in receipts[1]["error"]
    assert world.notes() == ["Atom — One thing.md", "MOC — General.md", "Source — Two things.md"]


def test_a_closed_pipe_stops_no_batch(world):
    read_end, write_end = os.pipe()
    os.close(read_end)
    batch = "".join(json.dumps({"text": f"Item {number} counts", "kind": "fact"}) + "\n" for number in range(3))
    result = subprocess.run(
        [MNEMO, "save", "--batch=-"], input=batch.encode(), stdout=write_end, stderr=subprocess.PIPE
    )
    os.close(write_end)
    assert (result.returncode, b"Error" in result.stderr, len(world.notes())) == (0, False, 4)


def test_escape_codes_in_a_text_never_reach_the_terminal(world):
    world.run("save", "--kind=fact", "--title", "a\x1b]0;x\x07b\x9b", "Some text")
    for args in (["log"], ["log", "--json"], ["undo"]):
        assert not set(world.run(*args).stdout) & set("\x1b\x07\x9b")


def test_colour_only_at_a_terminal_that_wants_it(world, monkeypatch):
    assert "\x1b[" in world.at_terminal("save", "--kind=fact", "One thing", answers=[])
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in world.at_terminal("save", "--kind=fact", "Another text", answers=[])


def test_a_save_imports_nothing_heavy(world, repo):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "mnemo",
        "save",
        "We chose Zod over Joi since it infers types.",
    ]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "mnemo.cascade.save" in imported
    assert not imported & {"rich", "httpx", "numpy", "asyncio", "jinja2", "mcp", "watchdog", "boto3", "pymongo"}


@pytest.mark.parametrize("text", ["- first item of a list", "--max-old-space-size=4096 stops the crash", "-O2 is slow"])
def test_a_text_may_start_with_a_dash(world, text):
    world.run("save", text, "--kind=fact", "--source", "-- a signature")
    assert text in (world.vault / world.notes()[0]).read_text(encoding="utf-8")
    assert world.json("recall", text, "--keyword")["results"]
    assert "No such option" in world.run("save", "--dryrun", "Some text", code=2).stderr


def test_paths_beside_another_kind_are_said_to_be_unused(world, repo):
    result = world.run("save", "--kind", "decision", "--paths", "src/**", "We picked Zod")
    assert "--paths is only for a rule" in result.stderr


def test_colour_codes_are_left_out(world):
    receipt = world.json("save", "--kind", "gotcha", "\x1b[1;31mENOSPC\x1b[0m means the inodes ran out\x1b[K")
    assert receipt["title"] == "ENOSPC means the inodes ran out"
    assert "\x1b" not in (world.vault / world.notes()[0]).read_text(encoding="utf-8")


def test_the_text_receipt_lists_routine_skips_only_when_asked(world, repo):
    args = ("save", "--kind", "fact", "--dry-run", "Invoices are numbered per legal entity.")
    assert [line.split()[0] for line in world.run(*args).stdout.splitlines()[1:]] == ["obsidian"]
    assert "not a home for kind fact" in world.run(*args, "--verbose").stdout
    assert "turns it on" in world.run(*args, "--also", "claude_md").stdout
