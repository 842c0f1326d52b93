"""`move`, in this process, with every file backend on."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest

from mnemo.backends.agent_store.backend import create_tree
from mnemo.cli.main import _run
from mnemo.config import load_config
from tests.support.world import properties_of, snapshot, write_files

TEXT = "Webhook handlers verify the okapi signature before parsing"
HAND_WRITTEN = "---\npaths:\n  - src/api/**\n---\n\n# API\n\n- Return problem details\n- Paginate every list\n"


def printed(*args, code=0):
    out, errors = io.StringIO(), io.StringIO()
    with patch.object(sys, "argv", ["mnemo", *args]), redirect_stdout(out), redirect_stderr(errors):
        assert _run() == code, out.getvalue() + errors.getvalue()
    return out.getvalue()


def run(*args, code=0):
    return json.loads(printed(*args, "--json", code=code))


def save(kind, *options, text=TEXT):
    return run("save", text, "--kind", kind, *options)["id"]


def refusal(*args):
    return run(*args, code=2)["error"]


@pytest.fixture
def files(world, repo):
    """A function that gives what a person or an agent can read."""
    store = {"enabled": True, "root": str(world.base / "agent")}
    world.make_vault(cascade={"claude_md": {"enabled": True}, "agent_store": store})
    create_tree(load_config())
    hidden = (".git/", ".mnemo/", ".trash/")
    return lambda: {
        name: data.decode() for name, data in snapshot(world.base).items() if not any(each in name for each in hidden)
    }


def homes(files, word="okapi"):
    places = {"Notes/": "vault", "home/": "memory", "agent/": "store", "shop/.claude": "rule", "shop/CLAUDE": "line"}
    found = [name for name, text in files().items() if word in text]
    return {home for start, home in places.items() if any(name.startswith(start) for name in found)}


def problems():
    return [each for each in run("health")["findings"] if each["severity"] != "info" and each["check"] != "orphan"]


def note(world):
    [path] = (path for path in world.vault.rglob("*okapi*.md") if ".trash" not in path.parts)
    return path


HOMES = {
    "fact": {"vault", "store"},
    "insight": {"vault", "store"},
    "preference": {"vault", "store", "memory"},
    "gotcha": {"vault", "store", "memory", "line"},
    "rule": {"rule"},
}


@pytest.mark.parametrize(
    ("old", "new"),
    [("fact", "gotcha"), ("gotcha", "insight"), ("gotcha", "preference"), ("gotcha", "rule"), ("rule", "gotcha")],
)
def test_it_has_the_homes_of_its_new_kind_until_one_undo(files, old, new):
    scope = ["--paths", "src/api/**"]
    memory = save(old, *scope * (old == "rule"))
    before, moving = files(), ("move", memory[-8:], "--kind", new, *scope * (new == "rule"))
    assert run(*moving, "--dry-run")["status"] == "updated" and files() == before

    receipt = run(*moving)
    assert (receipt["status"], receipt["id"], receipt["kind"], receipt["moved_from"]) == ("updated", memory, new, old)
    assert homes(files) == HOMES[new] and f"kind: {old}" not in "".join(files().values())
    assert [(each["id"], each["kind"]) for each in run("list")["results"]] == [(memory, new)]
    assert run("show", memory)["id"] == memory

    after = files()
    assert run(*moving)["status"] == "duplicate"
    assert problems() == [] and files() == after
    assert [each["action"] for each in run("log")["changes"][:2]] == ["move", "save"]
    run("undo")
    assert {name: text for name, text in files().items() if before.get(name) != text} == {} and homes(files) == HOMES[
        old
    ]
    run("undo")
    assert homes(files) == set()


def test_a_round_trip_keeps_all_that_the_note_had(world, files):
    line = {"text": TEXT, "kind": "decision", "title": "Verify okapi first", "date": "2025-03-01", "tags": ["hooks"]}
    write_files(world.base, {"batch": json.dumps({**line, "details": {"why": "Forged calls reached billing"}})})
    memory = run("save", "--batch", str(world.base / "batch"))["id"]
    run("validate", memory, "--by", "tests")
    run("save", f"{TEXT} it", "--kind", "decision", "--on-duplicate", "update")
    path, before, moc = note(world), properties_of(note(world)), files()["Notes/MOC — shop.md"]
    run("move", memory, "--paths", "src/api/**")
    assert not path.exists() and run("list")["results"][0]["date"] == "2025-03-01"

    run("move", memory, "--kind", "decision")
    assert properties_of(path) == before and files()["Notes/MOC — shop.md"] == moc
    assert [event["what"] for event in run("lineage", memory)["lineage"][0]["history"]][-2:] == ["amended", "moved"]
    assert homes(files, "Forged calls") == {"store"} and not run("health", "--check", "stale_copy")["findings"]
    assert run("move", memory, "--kind", "rule")["paths"] == ["src/api/**"]


def test_a_rule_keeps_what_its_save_gave_it(world, files):
    memory = save("rule", "--paths", "web/**", "--title", "Verify okapi", "--date", "2025-03-01", "--tag", "hooks")
    run("move", memory, "--always")
    run("move", memory, "--kind", "fact")
    found = properties_of(world.vault / "Atom — Verify okapi.md")
    assert (found["id"], str(found["date"]), found["tags"]) == (memory, "2025-03-01", ["atom", "hooks"])


def test_guards_and_agents_md_go_with_a_rule_to_its_new_scope(files):
    memory = save("rule", "--paths", "src/**", "--forbid", "verify=False")
    save("rule", "--paths", "src/**", text="Handlers return within a second")
    run("rules", "sync")
    before = files()
    receipt = run("move", memory, "--paths", "src/api/**")
    assert (receipt["paths"], receipt["guards"]) == (["src/api/**"], [{"option": "forbid", "text": "verify=False"}])
    [holder] = (text for name, text in files().items() if "/rules/" in name and ("okapi" in text or "forbid" in text))
    assert "src/api/**" in holder and "mnemo:forbid" in holder and "`src/api/**`" in files()["shop/AGENTS.md"]

    assert "the guard forbid `verify=False` ends" in run("move", memory, "--kind", "fact")["warnings"][0]
    assert not [name for name, text in files().items() if name.startswith("shop/") and "okapi" in text]
    run("undo")
    run("undo")
    assert {name: text for name, text in files().items() if name.startswith("shop/")}.items() <= before.items()


def test_a_hand_written_rule_gains_an_id_and_leaves_the_other_bytes(repo, files):
    path = (
        write_files(repo, {".claude/rules/api.md": "\ufeff" + HAND_WRITTEN.replace("\n", "\r\n")})
        / ".claude/rules/api.md"
    )
    before = path.read_bytes()
    assert "several rules" in refusal("move", ".claude/rules/api.md", "--always")
    receipt = run("move", ".claude/rules/api.md:8", "--always")
    assert receipt["paths"] == [] and path.read_bytes() == before.replace(b"- Return problem details\r\n", b"")
    assert run("move", receipt["id"], "--kind", "fact")["id"] == receipt["id"]
    run("undo")
    run("undo")
    assert path.read_bytes() == before and homes(files, "problem details") == {"rule"}


def test_undo_brings_a_rule_back_though_its_file_has_gone(files):
    first, second = save("rule", "--paths", "web/**"), save("rule", "--paths", "web/**", text="Use tabs")
    run("move", first, "--kind", "fact")
    run("move", second, "--kind", "fact")
    run("undo", first)
    assert homes(files) == {"rule"} and run("show", first)["properties"]["paths"] == ["web/**"]


def test_a_rule_that_is_already_there_takes_the_notes_id(files):
    memory = save("fact")
    save("rule", "--paths", "web/**")
    run("move", memory, "--paths", "web/**")
    assert homes(files) == {"rule"} and [each["id"] for each in run("list")["results"]] == [memory]


def test_a_rule_is_moved_in_its_own_project_from_anywhere(world, repo, monkeypatch):
    memory = save("rule", "--paths", "web/**")
    monkeypatch.chdir(world.home)
    run("move", memory[-8:], "--paths", "db/**")
    assert list(snapshot(repo / ".claude/rules")) == ["db.md"]


def test_a_hand_written_topic_file_gains_a_note_and_stays(world, repo):
    save("gotcha", text="Staging is reset on Sundays")
    [folder] = world.claude_dir.glob("projects/*/memory")
    before = snapshot(write_files(folder, {"hooks.md": f"---\nname: hooks\ndescription: okapi\n---\n{TEXT}\n"}))
    memory = run("move", str(folder / "hooks.md"), "--kind", "preference")["id"]
    assert properties_of(note(world))["id"] == memory and snapshot(folder) == before
    assert len(run("list")["results"]) == 2


def test_without_rule_files_a_rule_moves_within_claude_md(world, files):
    memory = save("gotcha")
    world.make_vault(cascade={"claude_md": {"enabled": True}, "project_rules": {"enabled": False}})
    run("move", memory, "--paths", "web/**")
    run("move", memory, "--paths", "db/**")
    run("health", "--fix")
    assert files()["shop/CLAUDE.md"].count("okapi") == 1 and "Only for `db/**`" in files()["shop/CLAUDE.md"]
    run("move", memory, "--kind", "fact")
    assert "line" not in homes(files) and note(world).exists()


def test_links_follow_a_new_name_and_folder(world, files):
    world.make_vault(taxonomy={"atom": {"folder": "Atoms"}, "molecule": {"folder": "Ideas"}})
    memory = save("fact", "--title", "okapi")
    links = "[[{1} — okapi|it]] [[{0}/{1} — okapi#Links]] [it](../{0}/{1}%20—%20okapi.md)\n"
    canvas = '{{"nodes": [{{"id": "1", "type": "file", "file": "{0}/{1} — okapi.md"}}]}}'
    write_files(
        world.vault, {"Days/Mon.md": links.format("Atoms", "Atom"), "Map.canvas": canvas.format("Atoms", "Atom")}
    )
    run("move", memory, "--kind", "insight")
    assert files()["Notes/Days/Mon.md"] == links.format("Ideas", "Molecule")
    assert files()["Notes/Map.canvas"] == canvas.format("Ideas", "Molecule")
    assert "type: molecule" in files()["Notes/Ideas/Molecule — okapi.md"] and run("show", memory)["title"] == "okapi"


@pytest.mark.parametrize("why", ["your own", "says more", "link to it", "written in it"])
def test_a_note_with_a_persons_words_stays_beside_its_rule(world, files, why):
    if why == "your own":
        path = write_files(world.vault, {"okapi.md": f"---\nmood: calm\n---\n{TEXT}\n"}) / "okapi.md"
    elif why == "written in it":
        save("fact")
        path = note(world)
        path.write_text(path.read_text().replace("\n## Links", "\nI checked this.\n\n## Links"))
    else:
        save("gotcha")
        path = note(world)
        with (path if why == "says more" else world.vault / "Diary.md").open("a") as file:
            file.write(f"\nI learned it from [[{path.stem}]] the hard way.\n")
    lines = {line for line in path.read_text().split("\n") if not line.startswith(("kind:", "confidence:"))}
    receipt = run("move", path.name, "--paths", "web/**")
    assert why in " ".join(receipt["warnings"]) and lines <= set(path.read_text().split("\n"))
    assert homes(files) == {"vault", "rule"} and problems() == []
    assert [each["homes"] for each in run("list", "--kind", "rule")["results"]] == [["vault", "rule"]]
    found = [each for each in run("recall", "okapi signature", "--keyword")["results"] if each["kind"] == "rule"]
    assert len(found) == 1

    run("move", receipt["id"], "--kind", "fact")
    assert homes(files) == HOMES["fact"] and note(world) == path
    run("undo")
    run("contradict", receipt["id"], "Webhook handlers leave the tapir check to the gateway")
    assert "rule" in homes(files, "tapir") - homes(files) and properties_of(path)["superseded_by"]


def test_a_copy_that_was_edited_by_hand_stays(world, files):
    memory = save("gotcha")
    [topic] = world.claude_dir.glob("projects/*/memory/webhook*.md")
    topic.write_text(f"{topic.read_text()}\nAlso the tapir.\n")
    run("move", memory, "--kind", "preference")
    assert "kind: preference" in topic.read_text()
    assert str(topic) in run("move", memory, "--paths", "web/**")["warnings"][-1]
    assert "tapir" in topic.read_text() and run("show", memory)["home"] == "rule"


def test_a_private_note_stays_private(world, files):
    world.make_vault(taxonomy={"atom": {"folder": "Atoms"}}, recall={"exclude": ["Atoms/"]})
    memory = save("fact")
    assert "private note cannot become a rule" in refusal("move", memory, "--always")
    run("move", memory, "--kind", "gotcha")
    run("move", memory, "--kind", "insight")
    assert homes(files) == {"vault"} and properties_of(note(world))["private"] is True


def test_undo_does_not_make_a_rule_of_what_is_private_now(world, files):
    run("move", save("rule", "--paths", "web/**"), "--kind", "fact")
    note(world).write_text(note(world).read_text().replace("\nkind:", "\nprivate: true\nkind:"))
    assert "private" in refusal("undo") and "rule" not in homes(files)


@pytest.mark.parametrize(("old", "new"), [("gotcha", "rule"), ("rule", "gotcha"), ("gotcha", "insight")])
def test_forget_leaves_no_trace_of_either_place(world, files, old, new):
    memory = save(old)
    run("move", memory, "--kind", new)
    run("forget", memory, "--yes")
    assert [name for name, data in snapshot(world.base).items() if b"okapi" in name.encode() + data] == []


def test_copies_follow_a_moved_note_and_none_comes_back(world, files):
    memory = save("gotcha")
    run("move", memory, "--kind", "preference")
    note(world).write_text(note(world).read_text().replace(f"\n{TEXT}", "\nHandlers ask the tapir"))
    run("health", "--fix")
    assert homes(files, "tapir") == HOMES["preference"] and "line" not in homes(files)


@pytest.mark.parametrize("kind", ["rule", "insight"])
def test_changes_are_undone_in_order(files, kind):
    memory = save("fact")
    run("save", f"{TEXT} it", "--kind", "fact", "--on-duplicate", "update")
    run("move", memory, "--kind", kind)
    run("contradict", memory, "The gateway checks the tapir signature")
    _, moved, amended = (each["id"] for each in run("log")["changes"][:3])
    assert "moved since" in refusal("undo", amended) and "corrected since" in refusal("undo", moved)


def test_nothing_is_given_up_until_the_new_place_has_it(repo, files):
    memory, path = save("gotcha"), write_files(repo, {".claude/rules/api.md": HAND_WRITTEN}) / ".claude/rules/api.md"
    path.chmod(0o444)
    assert run("move", memory, "--paths", "src/api/**", code=1)["status"] == "held"
    assert homes(files) == HOMES["gotcha"] and "still held" in refusal("move", memory, "--kind", "fact")
    path.chmod(0o644)
    assert run("retry")["delivered"] == 1 and homes(files) == {"rule"}
    run("undo")
    assert homes(files) == HOMES["gotcha"] and path.read_text() == HAND_WRITTEN


def test_a_store_that_is_away_gets_its_shares_in_order(world, files):
    memory = save("gotcha")
    (world.base / "agent").rename(world.base / "away")
    for kind in ("rule", "decision"):
        assert "held for agent_store" in run("move", memory, "--kind", kind)["warnings"][-1]
    (world.base / "away").rename(world.base / "agent")
    assert run("retry")["held"] == 0
    stores = {Path(name).parts[2] for name, text in files().items() if name.startswith("agent/memory") and TEXT in text}
    assert stores == {"decisions"}


def test_what_cannot_move_is_refused_in_one_line(world, repo, files):
    write_files(repo, {"AGENTS.md": "# Guide\n\n- Run the linter before pushing\n"})
    old, memory = save("fact", text="Staging is reset on Sundays"), save("fact")
    new = run("contradict", old, "Staging is reset on Mondays")["id"]
    world.make_vault({"Book.md": "---\nkind: novel\n---\nA story\n"})
    before = files()
    for said, args in {
        "say where": [memory],
        "one of: fact": [memory, "--kind", "banana"],
        "mnemo forget": [memory, "--kind", "noop"],
        "only a rule has a scope": [memory, "--kind", "fact", "--paths", "web/**"],
        "one of the two": [memory, "--always", "--paths", "web/**"],
        "outside the project": [memory, "--paths", "../../y"],
        "no note has": ["nothing like it", "--always"],
        new: [old, "--kind", "gotcha"],
        "not a memory": ["MOC — shop", "--always"],
        "its own `kind`": ["Book", "--kind", "fact"],
        "mnemo rules split": ["Run the linter before pushing", "--paths", "web/**"],
    }.items():
        assert said in refusal("move", *args)
    assert files() == before and run("retry")["held"] == 0


def test_the_installed_command_says_what_moved(world, repo):
    memory = save("fact")
    shown = world.run("move", memory[-8:], "--paths", "web/**").stdout
    assert shown.startswith(f"Moved fact to rule: {TEXT} (id {memory[-8:]})") and "taken out" in shown
    assert f"rule · today · id {memory[-8:]}" in world.run("list").stdout
    assert printed("move", memory, "--kind", "rule").startswith("Already there")


def test_a_rule_that_git_ignores_is_not_moved_to_a_shared_file(repo):
    write_files(repo, {".gitignore": "*.local.md\n", ".claude/rules/me.local.md": "- Answer in Welsh\n"})
    assert "git ignores .claude/rules/me.local.md" in refusal("move", "Answer in Welsh", "--paths", "db/**")
    assert [path.name for path in (repo / ".claude/rules").iterdir()] == ["me.local.md"]
