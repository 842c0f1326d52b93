"""The manual says what the product does: its examples run, its links lead somewhere, and its reference is current."""

import re
import subprocess
import sys

import click
import pytest

import mnemo
from mnemo.cli.main import group
from mnemo.config import DEFAULTS
from tests.support.world import CHECKOUT, git, write_files

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "references").glob("*.md"))]
GUIDE = CHECKOUT / "references/guide.md"
CLAUDE_MD = "## Testing\n\nUse fakes.\n\n## Database\n\nIndex each foreign key.\n"


def commands(command=group, name="mnemo"):
    for each in command.list_commands(click.Context(command)) if isinstance(command, click.Group) else ():
        child = command.get_command(click.Context(command), each)
        yield f"{name} {each}", child
        yield from commands(child, f"{name} {each}")


def blocks(page):
    return re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text(encoding="utf-8"))


def examples(page):
    """The blocks that use only mnemo. Installing and measuring have tests and scripts of their own."""
    return "".join(block for block in blocks(page) if block.startswith(("mnemo ", "echo ")))


def run(script):
    result = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert result.returncode == 0, f"{script}\n{result.stdout}{result.stderr}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page != GUIDE], ids=lambda page: page.name
)
def test_a_pages_examples_run_in_a_new_home(repo, page):
    if "rules split CLAUDE.md" in examples(page):
        (repo / "CLAUDE.md").write_text(CLAUDE_MD)
    run(examples(page))


def test_the_guide_runs_from_top_to_bottom_and_does_what_it_says(world, repo, monkeypatch):
    (world.home / "Notes").mkdir()
    write_files(repo, {"CLAUDE.md": CLAUDE_MD, "LEARNINGS.md": "- The mail relay drops large attachments.\n"})
    git(world.base, "init", "-q", "--bare", "remote.git")
    monkeypatch.setenv("URL", str(world.base / "remote.git"))

    run("".join(blocks(GUIDE)))

    pushed = git(world.base / "remote.git", "log", "--all", "--patch")
    assert [text for text in ("audit log", "30 days", "mail relay", "thread safe") if text not in pushed] == []
    assert "whiteboard" not in pushed
    assert "thread safe" in git(repo, "show", "HEAD", "--", ".agents/memory")
    assert "integer cents" in (repo / ".cursor/rules/billing.mdc").read_text()
    assert "Use pnpm" in (repo / "GEMINI.md").read_text()


def test_the_python_example_runs(world, repo):
    (code,) = re.findall(r"(?ms)^```python\n(.*?)^```", (CHECKOUT / "references/saving.md").read_text(encoding="utf-8"))
    assert subprocess.check_output([sys.executable, "-c", code], text=True).startswith(f"saved {world.vault}")


@pytest.mark.parametrize(("name", "command"), list(commands()), ids=[name for name, _ in commands()])
def test_each_commands_help_has_an_example_that_runs(world, repo, name, command):
    script = command.epilog.partition("Example:\n")[2]
    assert name in script
    if name == "mnemo watch":  # it would not end, and has its own tests
        return
    (world.home / "Notes").mkdir()
    mnemo.save("The staging database is reset every Sunday night.", kind="fact")
    if name == "mnemo sync":
        git(world.base, "init", "-q", "--bare", "remote.git")
        git(world.vault, "init", "-q")
        git(world.vault, "remote", "add", "origin", str(world.base / "remote.git"))
    elif name == "mnemo rules split":
        (repo / "CLAUDE.md").write_text(CLAUDE_MD)
    elif name.startswith("mnemo patterns "):
        run('for place in a b c d; do mnemo patterns observe "Asks for early returns" --evidence $place; done')
    run(script)


def test_the_command_reference_is_current():
    subprocess.run([sys.executable, CHECKOUT / "scripts/maintenance/generate_commands.py", "--check"], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_heading(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page_and_the_manual_every_setting():
    readme, manual = PAGES[0].read_text(encoding="utf-8"), "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [page.name for page in PAGES[1:] if f"(references/{page.name})" not in readme] == []
    assert [key for key in DEFAULTS if key.rpartition(".")[2] not in manual] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("mnemo rec", ["recall", "recover"]), ("mnemo save --kind go", ["gotcha"]), ("mnemo rules m", ["match"])],
)
def test_completion_in_bash(typed, offered):
    script = f"""
        eval "$(_MNEMO_COMPLETE=bash_source mnemo)"
        COMP_WORDS=({typed}) COMP_CWORD={len(typed.split()) - 1}
        _mnemo_completion mnemo
        echo "${{COMPREPLY[@]}}"
    """
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == offered
