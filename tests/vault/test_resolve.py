import pytest

from mnemo.vault.resolve import choose, is_phantom, link_key

FILES = [
    *["N.md", "a/N.md", "a/M.md", "b/c/M.md", "b/c/d/M.md", "Ops/Node 20.1.md", "Cafe\u0301.md"],
    *["img/a.png", "a.png.md", "LICENSE", "twin.md", "Twin.md"],
]


@pytest.mark.parametrize(
    ("target", "source", "path"),
    [
        ("n", "a/x.md", "N.md"),
        ("M", "b/c/d/x.md", "b/c/d/M.md"),
        ("M.MD", "x.md", "a/M.md"),
        ("c/M", "x.md", "b/c/M.md"),
        ("./N", "a/x.md", "a/N.md"),
        ("../M.md", "b/c/d/x.md", "b/c/M.md"),
        ("/a/N", "b/x.md", "a/N.md"),
        ("Ops/Node 20.1", "x.md", "Ops/Node 20.1.md"),
        ("node 20.1", "x.md", "Ops/Node 20.1.md"),
        ("CAFÉ", "x.md", "Cafe\u0301.md"),
        ("a.png", "x.md", "img/a.png"),
        ("twin", "x.md", "twin.md"),
        *[(target, "x.md", None) for target in ("a", "LICENSE", "./M", "../N", "/M", "z/N", "ps/Node 20.1", "")],
    ],
)
def test_resolves_as_obsidian_does(target, source, path):
    assert choose(target, source, [file for file in FILES if link_key(file) == link_key(target)]) == path


def test_a_link_and_its_file_share_a_key():
    assert link_key("Ops/Node 20.1.MD") == link_key("node 20.1") == "node 20.1"


@pytest.mark.parametrize(
    "target", ["memory/db", "./memory/db.md", "MEMORY.md", "CLAUDE", "api/AGENTS.md", "~/.claude/rules/sql.md"]
)
def test_agent_files_are_phantoms(target):
    assert is_phantom(target)


@pytest.mark.parametrize("target", ["Claude", "Memory", "memory", "Agents", "Memory/Spaced repetition", "rules/Go", ""])
def test_ordinary_subjects_are_not(target):
    assert not is_phantom(target)
