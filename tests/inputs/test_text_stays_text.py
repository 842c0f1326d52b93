"""What a note says, or is called, cannot act on the terminal, a report or a shell."""

import re
import shlex
import sys

import pytest
from click.testing import CliRunner

import mnemo
from mnemo.cli.main import group
from mnemo.hosts import claude
from mnemo.projects import find_project
from tests.support.world import write_files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses such file names")

CODES = "\x1b]0;x\x07\x1b[2J\x9b\u202e"
NAME = f"zebra {CODES}\nFORGED"


def unnamed(command, output):
    """A diff spells out the names in it as they are."""
    return output.replace("\nFORGED", "") if "--fix" in command else output


def test_no_command_sends_a_stored_code_or_a_line_end_in_a_name(world, repo):
    text = f"The zebra service keeps its orders and its invoices in one Postgres database {CODES}"
    header = '---\ntype: atom\ndate: 2001-01-01\nkind: "a\\e[2J"\ntags: ["b\\e[2J"]\n---\n'
    notes = {f"Atom — {NAME}{n}.md": f"{header}{text} [[gone {CODES}]]\n" for n in (1, 2)}
    world.make_vault({**notes, "MOC — shop.md": f"- [[gone {CODES}]]\n"})
    write_files(repo, {f".claude/rules/{NAME}.md": f'---\npaths: ["db/**", "no\\e[2J"]\n---\n- {text}\n'})
    write_files(claude.memory_dir(find_project(repo)), {f"{NAME}.md": text, "MEMORY.md": f"- [a](b.md) — {text}\n"})
    saved = mnemo.save(f"The okapi queue holds ten thousand jobs at the most {CODES}", kind="decision").id
    odd = f"Atom — {NAME}1.md"
    commands = [
        ("save", text, "--kind", "fact", "--title", NAME, "--on-duplicate", "skip"),
        ("save", f"Always quote zebra names {CODES}", "--kind", "rule", "--paths", "db/**", "--dry-run"),
        *((name, "zebra") for name in ("recall", "recover")),
        *((name, ref) for name in ("show", "connect", "lineage", "weight") for ref in (saved, odd)),
        ("validate", odd, "--by", "human"),
        ("contradict", saved, f"The okapi queue holds five jobs {CODES}"),
        *(("health", "--format", form) for form in ("text", "markdown")),
        ("health", "--fix", "--rename", "--dry-run"),
        ("rules", "list"),
        ("rules", "check"),
        ("rules", "match", "db/schema.sql"),
        ("rules", "sync"),
        *((name,) for name in ("review", "resolve", "consolidate", "patterns", "log", "doctor", "retry", "index")),
        ("compact", "--dry-run"),
        ("compile",),
        ("forget", saved),
        ("undo",),
    ]
    shown, faults = 0, []
    for command in commands:
        result = CliRunner().invoke(group, command, color=True)
        assert result.exception is None or isinstance(result.exception, SystemExit | mnemo.MnemoError), command
        assert "Usage:" not in result.output, command
        shown += "\\x1b" in result.output
        if found := re.search("[\x1b\x07\x9b\u202e]|\nFORGED", unnamed(command, result.output)):
            faults.append((command[:2], result.output[max(0, found.start() - 90) : found.end()]))
    assert not faults, "\n".join(map(repr, faults))
    assert shown > 10


def test_a_name_cannot_add_markup_to_the_markdown_report(world):
    world.make_vault({"a | <img src=x> ![b](c) `.md": "[[<script>]]\n"})
    report = world.run("health", "--format", "markdown").stdout
    from markdown_it import MarkdownIt

    html = MarkdownIt().enable("table").render(report)
    assert "&lt;img src=x&gt;" in html
    assert not re.search("<img|<script", html)


def test_a_printed_command_gives_the_shell_one_argument(monkeypatch):
    from mnemo.classify import classifier

    text = "-Keep it's $(touch x) `y`; z"
    unsure = classifier.classify("Always quote names")._replace(route="rule", unsure=True)
    monkeypatch.setattr(classifier, "decide", lambda scores, **_: unsure)
    saved = mnemo.save(text)
    (warning,) = (each for each in saved.warnings if "mnemo move" in each)
    assert shlex.split(warning[warning.index("mnemo move") :]) == ["mnemo", "move", saved.id[-8:], "--kind", "rule"]
