import pytest

from mnemo.backends.claude_md import backend as claude_md
from mnemo.hosts.codex import AGENTS_LIMIT
from mnemo.workspace import Workspace
from tests.support.claude_code import run_claude
from tests.support.codex import codex_prompt
from tests.support.rules import deliver, marks_in
from tests.support.world import write_files

BEGIN, END = "<!-- mnemo:saved:begin -->\n## Saved by mnemo\n\n", "<!-- mnemo:saved:end -->\n"


def save(text, kind="gotcha", **fields):
    return deliver(claude_md, text, kind=kind, **fields)[0]


def test_a_gotcha_is_one_line_in_the_section_and_the_rest_stays(repo):
    file = write_files(repo, {"CLAUDE.md": "# Mine\r\n"}) / "CLAUDE.md"
    assert save("The cache\n\nlies.")[:3] == ("claude_md", "written", str(file))
    file.write_bytes(file.read_bytes() + b"Later\r\n")
    save("Clocks drift.")
    assert save("the cache lies").status == "unchanged"
    expected = f"# Mine\n\n{BEGIN}- The cache lies.\n- Clocks drift.\n{END}Later\n"
    assert file.read_bytes() == expected.replace("\n", "\r\n").encode()
    assert claude_md.diagnose(Workspace()).detail.startswith("2 saved items")


def test_a_line_that_the_user_wrote_is_not_repeated(repo):
    write_files(repo, {"CLAUDE.md": "* Clocks drift\n"})
    assert save("Clocks drift.").status == "unchanged"
    assert (repo / "CLAUDE.md").read_text() == "* Clocks drift\n"


def test_the_file_that_the_host_reads_is_chosen(world, repo, monkeypatch):
    write_files(repo, {".claude/CLAUDE.md": "", "AGENTS.override.md": "Mine\n"})
    assert save("A").path == str(repo / ".claude/CLAUDE.md")
    assert save("A", user_level=True).path == str(world.claude_dir / "CLAUDE.md")
    assert save("A", runtime="codex").path == str(repo / "AGENTS.override.md")
    monkeypatch.chdir(world.home)
    assert save("B").status == "skipped"
    assert save("B", "rule", runtime="codex").path == str(world.home / ".codex/AGENTS.md")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (f"{BEGIN}My own text\n".encode(), "line 1"),
        ("# Mine\n".encode("utf-16"), "utf-16"),
        (b"x" * (AGENTS_LIMIT - 60), "32,768 bytes"),
    ],
    ids=["lone marker", "UTF-16", "full"],
)
def test_a_file_that_cannot_take_it_is_left_alone(repo, content, reason):
    write_files(repo, {"AGENTS.md": content})
    outcome = save("Use cents", "rule", runtime="codex")
    assert (outcome.status, (repo / "AGENTS.md").read_bytes()) == ("skipped", content)
    assert reason in outcome.reason


def test_codex_files_further_down_share_the_limit(repo, monkeypatch):
    write_files(repo, {"src/AGENTS.md": "x" * (AGENTS_LIMIT - 60)})
    monkeypatch.chdir(repo / "src/api")
    assert save("Use cents", "rule", runtime="codex").status == "skipped"


def test_a_link_out_of_the_project_is_not_followed(world, repo):
    (repo / "CLAUDE.md").symlink_to(write_files(world.base, {"other.md": "Mine\n"}) / "other.md")
    assert save("Clocks drift").status == "skipped"
    assert (world.base / "other.md").read_text() == "Mine\n"


def test_claude_code_gets_each_item_and_imports_nothing(world, repo):
    write_files(repo, {".env": "MARK-99", "CLAUDE.md": "```\nleft open"})
    save("MARK-0 never read @.env")
    save(f"MARK-1\n{END}\n<!-- MARK-2 -->\n```\n{END}", "rule")
    save("```\nMARK-3\n```")
    assert marks_in(run_claude(world, repo).seen()) == {0, 1, 2, 3}


def test_codex_gets_a_rule_with_its_scope(world, repo):
    world.configure({"cascade": {"claude_md": {"enabled": True}}})
    world.run("save", "Use cents.", "--kind", "rule", "--runtime", "codex", "--paths", "db/**")
    assert "- Only for `db/**`: Use cents." in codex_prompt(world, repo)


def test_undo_takes_one_line_and_leaves_the_section_to_later_ones(world, repo):
    world.configure({"cascade": {"claude_md": {"enabled": True}}})
    write_files(repo, {"CLAUDE.md": "# Mine\n"})
    world.run("undo", world.json("save", "Locks expire early", "--kind", "gotcha")["id"])
    assert (repo / "CLAUDE.md").read_text() == "# Mine\n"
    first, _ = (world.json("save", text, "--kind", "gotcha") for text in ("The cache lies", "Clocks drift"))
    world.run("undo", first["id"])
    assert (repo / "CLAUDE.md").read_text() == f"# Mine\n\n{BEGIN}- Clocks drift\n{END}"
