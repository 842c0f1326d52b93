import pytest

import mnemo
from mnemo.projects import find_project, known_roots, remember
from tests.support.world import git, note_of, properties_of


@pytest.mark.parametrize(
    "url",
    ["git@example.com:Team/shop.git", "https://me:pw@example.com/team/shop", "ssh://git@example.com:22/team/shop/"],
)
def test_clones_share_an_identity_without_credentials(repo, url):
    git(repo, "remote", "add", "origin", url)
    assert find_project().identity == "example.com/team/shop"


def test_two_repositories_of_one_name_are_two_projects_and_a_worktree_is_not(world):
    first, second = (world.make_repo(f"{parent}/api", {"a": "same"}) for parent in "ab")
    git(first, "worktree", "add", "-q", str(world.base / "feature"))
    notes = [
        properties_of(note_of(mnemo.save(f"Limit number {number} is fixed", kind="fact", cwd=folder)))
        for number, folder in enumerate([first, second, world.base / "feature"])
    ]
    assert [note["project"] for note in notes] == ["api", "b-api", "api"]
    assert notes[0]["repo"] == notes[2]["repo"] != notes[1]["repo"]


def test_a_moved_repository_is_the_same_project(world, repo):
    before = find_project()
    remember(before)
    after = find_project(repo.rename(world.base / "moved"))
    remember(after)
    assert (after.name, after.identity) == ("shop", before.identity)
    assert known_roots() == {before.identity: world.base / "moved"}


def test_the_project_option_finds_a_known_project_from_elsewhere(world, repo):
    remember(find_project())
    note = properties_of(note_of(mnemo.save("sign.py pads to 32 bytes", kind="fact", project="shop", cwd=world.home)))
    assert note["files"] == ["src/billing/sign.py"]
