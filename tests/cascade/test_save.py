import random
import re
import shlex
import stat
import string
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mnemo
from mnemo.cascade import outbox
from mnemo.cascade.save import Saver
from mnemo.classify.classifier import classify
from mnemo.workspace import Workspace
from tests.support.world import note_of, outcome, properties_of, snapshot, write_files

RESET = "The staging database is reset every Sunday night."
RESET_AGAIN = "The staging database is fully reset every Sunday night."


@pytest.fixture(scope="module")
def unsure_rule():
    """Each of these reads as a fact or as a convention, so whatever the weights, some fall near the boundary."""
    things = ("Reports", "Invoices", "Thumbnails", "Receipts", "Exports", "Backups", "Labels", "Statements")
    verbs = ("generated", "stored", "signed", "checked", "cached")
    places = ("in the worker", "on the server", "by the gateway", "at night", "per tenant")
    texts = (f"{thing} are {verb} {place}" for thing in things for verb in verbs for place in places)
    return next(text for text in texts if classify(text).route == "rule" and classify(text).unsure)


def test_the_first_save_makes_the_default_vault_and_says_where(world, repo):
    result = world.run("save", "We chose Postgres over DynamoDB for the audit log because we query its JSON.")
    assert result.stdout.startswith("Saved decision:")
    assert f"made a new vault at {world.vault}" in result.stderr
    assert "made a new vault" not in world.run("save", "--kind", "fact", "Another one").stderr


def test_a_noop_says_how_to_force_it(world):
    assert "--force" in world.run("save", "thanks, that works").stdout
    assert not world.vault.exists()
    receipt = mnemo.save("thanks, that works", force=True)
    assert properties_of(note_of(receipt))["classification-confidence"] == "low"


def test_an_unsure_rule_is_a_note_with_the_command_that_makes_it_a_rule(world, repo, unsure_rule):
    receipt = mnemo.save(unsure_rule)
    assert (receipt.route, properties_of(note_of(receipt))["classification-confidence"]) == ("recall", "low")
    command = shlex.split(receipt.warnings[0].partition("to make it one: mnemo ")[2])
    assert world.run(*command).stdout.startswith(f"Moved {receipt.kind} to rule:")


def test_an_agent_is_told_to_move_what_may_be_misfiled(world, repo, unsure_rule):
    with closing(Workspace()) as workspace:
        saver = Saver(workspace, for_agent=True)
        doubted, repeated = saver.save(unsure_rule, {}), saver.save(unsure_rule, {"kind": "person"})
    assert doubted.warnings[0].endswith(f"call `move` with ref {doubted.id} and kind rule")
    assert repeated.warnings[-1].endswith(f"call `move` with ref {doubted.id} and kind person")


def test_a_terminal_asks_about_an_unsure_rule(world, repo, unsure_rule):
    assert "Saved rule" in world.at_terminal("save", unsure_rule, answers=[("standing rule", "r"), ("Where does", "")])
    assert not world.vault.exists()


def test_a_rule_that_no_rule_file_takes_becomes_a_note(world, repo):
    receipt = mnemo.save("Use tabs", kind="rule", skip=["project_rules"])
    assert properties_of(note_of(receipt))["kind"] == "rule"
    assert any("will not load by itself" in warning for warning in receipt.warnings)


def test_secrets_reach_no_file_name_or_receipt(world, repo):
    token = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    fields = dict.fromkeys(("title", "source", "moc", "links_block", "project"), token)
    lists = {name: [token] for name in ("tags", "links", "cites")}
    world.configure({"vault": str(world.base / "later")})
    receipt = mnemo.save(f"---\nkey: {token}\n---\nUse {token}", kind="gotcha", **fields, **lists)
    held = snapshot(world.base)
    (world.base / "later").mkdir()
    world.run("retry")
    assert receipt.masked == 10
    everything = repr((held, snapshot(world.base), receipt)).lower()
    assert "redacted" in everything
    assert token[4:].lower() not in everything


def test_the_same_text_again_creates_nothing(world, repo):
    first = mnemo.save(RESET, kind="decision")
    before = snapshot(world.vault), snapshot(world.claude_dir)
    again = mnemo.save(f"  {RESET.upper()}\r\n", kind="fact", title="Other", on_duplicate="create")
    assert (again.status, again.id) == ("duplicate", first.id)
    assert (snapshot(world.vault), snapshot(world.claude_dir)) == before
    assert len(world.json("log")["changes"]) == 1


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([*RESET.split(), *string.ascii_letters, *string.punctuation, *"\n\n缓й😀"]), max_size=40)
)
def test_any_text_is_saved_once(world, words):
    text = "Note " + " ".join(words)
    assert outcome(mnemo.save(text, kind="fact"), "obsidian").status in ("written", "unchanged")
    assert mnemo.save(text, kind="fact").status == "duplicate"


def test_a_near_match_is_created_and_listed(world):
    first = mnemo.save(RESET, kind="fact")
    second = mnemo.save(RESET_AGAIN, kind="fact")
    assert second.status == "saved"
    assert second.related[0][:2] == (note_of(first).name, "duplicate")


def test_update_appends_a_dated_amendment_once(world):
    first = mnemo.save(RESET, kind="fact")
    before = note_of(first).read_text()
    updated = mnemo.save(RESET_AGAIN, kind="fact", on_duplicate="update", date="2027-02-01")
    assert (updated.status, updated.id) == ("updated", first.id)
    assert mnemo.save(RESET_AGAIN, kind="fact").status == "duplicate"
    assert note_of(first).read_text() == f"{before}\n## History\n- 2027-02-01 amended: {RESET_AGAIN}\n"


def test_updating_a_persons_note_keeps_every_other_byte(world):
    theirs = f"---\r\nz: 1 # why\r\na: 2\r\ndue: 2027-01-09\r\n---\r\n{RESET}\r\n".encode()
    world.make_vault({"Staging database.md": theirs})
    assert mnemo.save(RESET_AGAIN, kind="fact", on_duplicate="update").status == "updated"
    assert (world.vault / "Staging database.md").read_bytes().startswith(theirs)
    assert mnemo.save(RESET_AGAIN, kind="fact").status == "duplicate"


def test_skip_and_ask_write_nothing(world):
    mnemo.save(RESET, kind="fact")
    before = snapshot(world.vault)
    assert world.json("save", RESET_AGAIN, "--kind=fact", "--on-duplicate=skip")["status"] == "duplicate"
    assert world.json("save", RESET_AGAIN, "--kind=fact", "--on-duplicate=ask", code=3)["status"] == "needs_choice"
    assert snapshot(world.vault) == before


def test_a_terminal_asks_update_or_create(world):
    mnemo.save(RESET, kind="fact")
    screen = world.at_terminal("save", "--kind=fact", RESET_AGAIN, answers=[("update or create?", "update")])
    assert RESET in screen
    assert "Updated fact" in screen


def test_a_dry_run_shows_the_same_and_changes_nothing(world, repo):
    def lasting_files():
        return {name: data for name, data in snapshot(world.base).items() if not re.search("/(index|locks)/", name)}

    for text, kind in ((RESET, "decision"), ("Never log in sign.py", "rule")):
        before = lasting_files()
        planned = mnemo.save(text, kind=kind, dry_run=True)
        assert lasting_files() == before
        done = mnemo.save(text, kind=kind)
        assert [(o.name, o.status.replace("planned", "written"), o.path) for o in planned.backends] == [
            o[:3] for o in done.backends
        ]


def test_a_missing_vault_is_held_and_delivered_once_from_anywhere(world, repo):
    world.vault = world.base / "drive"
    assert world.json("save", RESET, "--kind=fact", "--vault", world.vault, code=1)["status"] == "held"
    assert mnemo.save(RESET, kind="fact", vault=world.vault).status == "held"
    partly = mnemo.save("We picked Zod", kind="decision", vault=world.vault)
    assert (partly.status, outcome(partly, "obsidian").status) == ("saved", "held")
    assert not world.vault.exists()
    assert world.json("retry", code=1)["held"] == 2

    world.vault.mkdir()
    assert world.json("retry", cwd=world.home)["delivered"] == 2
    assert world.notes() == [f"Atom — {RESET[:-1]}.md", "Atom — We picked Zod.md", "MOC — shop.md"]
    assert world.run("retry").stdout == "Nothing is held.\n"


def test_a_backend_fails_alone_and_a_later_save_catches_up(world, repo):
    blocker = write_files(world.claude_dir, {"projects": "a file where a folder should be"}) / "projects"
    receipt = mnemo.save(RESET, kind="gotcha")
    assert (outcome(receipt, "obsidian").status, outcome(receipt, "memory_dir").status) == ("written", "held")
    blocker.unlink()
    assert "also delivered 1 save held earlier" in mnemo.save("Other words", kind="fact").warnings
    assert len(list(world.claude_dir.rglob("*.md"))) == 2


def test_a_save_that_no_enabled_backend_takes_is_held(world):
    world.configure({"cascade": {"obsidian": {"enabled": False}}})
    assert mnemo.save(RESET, kind="fact").status == "held"
    world.configure({})
    assert world.json("retry")["delivered"] == 1


def test_a_full_outbox_refuses_rather_than_growing(world, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_HELD", 2)
    for text in ("one a", "two b"):
        mnemo.save(text, kind="fact", vault=world.base / "drive")
    with pytest.raises(mnemo.MnemoError, match="outbox is full"):
        mnemo.save("three c", kind="fact", vault=world.base / "drive")
    assert [parcel.memory.text for parcel in outbox.parcels()] == ["one a", "two b"]


def test_a_damaged_held_save_is_named_and_kept(world):
    write_files(world.mnemo_home, {"outbox/01.ab.json": "{"})
    assert mnemo.save(RESET, kind="fact").status == "saved"
    assert "01.ab.json is damaged" in world.run("retry", code=1).stderr


def test_processes_saving_at_once_lose_and_repeat_nothing(world, repo):
    texts = [f"Topic {number % 4} has its own queue" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        receipts = list(pool.map(lambda text: world.json("save", "--kind=gotcha", text), texts))
    assert sorted(receipt["status"] for receipt in receipts) == ["duplicate"] * 4 + ["saved"] * 4
    assert (world.vault / "MOC — shop.md").read_text().count("- [[") == 4


def test_only_the_owner_can_read_the_state(world, repo):
    world.make_vault()
    mnemo.save(RESET, kind="fact")
    mnemo.save("Held one", kind="fact", vault=world.base / "drive")
    made = [path for path in world.mnemo_home.rglob("*") if path.name != "config.json"]
    assert {"journal", "outbox", "index"} <= {path.name for path in made}
    assert not [path for path in made if stat.S_IMODE(path.stat().st_mode) & 0o077]


@pytest.mark.parametrize("kind", ["gotcha", "rule"])
def test_a_private_memory_goes_only_to_the_vault(world, repo, kind):
    world.configure({"cascade": {"claude_md": {"enabled": True}}})
    receipt = mnemo.save("---\nPrivate: true\n---\nNever mention the acquisition", kind=kind)
    assert [each.name for each in receipt.backends if each.status != "skipped"] == ["obsidian"]


@pytest.mark.parametrize("text", ["TIL git worktree lets you check out two branches", "TIL you can pass -x to pytest"])
def test_something_said_to_be_learned_is_knowledge(world, text):
    assert mnemo.save(text).route == "recall"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Timeout is 2.5 seconds", "Timeout is 2.5 seconds"),
        ("Note to self: the VPN drops at noon", "The VPN drops at noon"),
    ],
)
def test_a_title_keeps_the_claim(world, text, title):
    assert mnemo.save(text, kind="fact").title.lower() == title.lower()
