"""A team note, from one person's save to the model of another's Claude Code."""

from tests.support.claude_code import read, run_claude
from tests.support.plugin import WAIT
from tests.support.world import clean_environment, git


def test_a_gotcha_that_one_clone_pushes_is_shown_in_another_on_opening_its_file(world, repo, install):
    remote, clone = world.base / "shop.git", world.base / "mate/shop"
    git(world.base, "clone", "-q", "--bare", repo, remote)
    git(world.base, "clone", "-q", remote, clone)
    gotcha = "The signer in src/billing/sign.py is not thread safe."
    world.run("save", "--team", "--kind", "gotcha", gotcha, env=clean_environment(world.base / "author"))
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Note a trap")
    git(repo, "push", "-q", remote, "main")
    git(clone, "pull", "-q")

    install()
    session = run_claude(world, clone, [read(clone / "web/app.ts"), read(clone / "src/billing/sign.py")], env=WAIT)
    # The digest names it at the start, and the file brings it again.
    told = [session.seen(turn).count(f"[from the repository] {gotcha}") for turn in range(3)]
    assert told == [1, 1, 2] and not world.vault.exists()
