import json
import shlex
import threading
from operator import itemgetter

import pytest

import mnemo
from mnemo.cli.main import group
from mnemo.health import first_findings
from mnemo.projects import find_project
from mnemo.search.database import cache_path
from tests.support.world import snapshot, write_files


@pytest.fixture
def vaults(world):
    paths = [write_files(world.base / name, {"a.md": ""}) for name in ("Work", "Home")]
    registry = {"vaults": {str(n): {"path": str(path), "ts": 9 - n} for n, path in enumerate(paths)}}
    write_files(world.home, {".config/obsidian/obsidian.json": json.dumps(registry)})
    return paths


def test_init_by_flags_leaves_host_settings_alone(world, vaults):
    before = snapshot(write_files(world.claude_dir, {"settings.json": '{"hooks": {}}'}))
    result = world.json("init", "--vault", "home", "--enable", "claude_md", "--disable", "memory_dir")
    assert result["vault"] == str(vaults[1]) and result["enabled"] == ["obsidian", "project_rules", "claude_md", "team"]
    assert snapshot(world.claude_dir) == before


def test_several_vaults_need_a_choice(world, vaults):
    assert "--vault" in world.run("init", code=3).stderr
    assert world.json("init", "--yes")["vault"] == str(vaults[0])


def test_init_by_prompts(world, vaults):
    world.at_terminal(
        "init", answers=[("Which vault?", "2"), ("claude-mem", "n"), ("Bases", "y"), ("sentence model", "n")]
    )
    assert json.loads((world.mnemo_home / "config.json").read_text())["vault"] == str(vaults[1])
    assert len(list(vaults[1].glob("*.base"))) == 1


def test_init_creates_the_agent_store(world):
    assert "--agent-store" in world.run("init", "--enable", "agent_store", code=2).stderr
    assert str(world.base / "agent/MEMORY.md") in world.json("init", "--agent-store", world.base / "agent")["created"]
    assert world.json("save", "--kind=fact", "Backups run at noon")["backends"][3]["status"] == "written"


def test_a_vault_that_is_missing_is_refused_and_not_made(world):
    world.run("init", "--vault", world.base / "absent", code=2)
    assert not (world.base / "absent").exists()


def test_the_option_beats_the_environment_which_beats_the_config(world, vaults):
    world.make_vault()

    def vault(*args, **env):
        return world.json("doctor", *args, env=env)["backends"][0]["path"]

    assert vault() == str(world.vault)
    assert vault(MNEMO_VAULT="Work") == str(vaults[0])
    assert vault("--vault", "Home", MNEMO_VAULT="Work") == str(vaults[1])


def test_doctor_says_what_to_do(world):
    world.configure({"vault": str(world.base / "drive")})
    report = world.run("doctor", code=1).stdout
    assert "mount or create it" in report
    assert "mnemo init --enable claude_mem" in report


ORDERLY = {"Readme.md": "", "Books/Dune.md": "", "People/Ada.md": "", "People/Alan.md": ""}
SUNDAY = "The staging database is reset every Sunday night."


@pytest.fixture
def run(capsys):
    """The command in this process, for its JSON."""

    def invoke(*args):
        capsys.readouterr()
        group.main([*map(str, args), "--json"], standalone_mode=False)
        return json.loads(capsys.readouterr().out)

    return invoke


def test_all_that_mnemo_creates_goes_to_the_proposed_folder(world, repo, run):
    vault = write_files(world.base / "Notes", ORDERLY)
    assert run("init", "--vault", vault, "--bases", "--yes")["folder"] == "Mnemo"
    mnemo.save("Invoices of [[shop]] are numbered per year.", kind="fact")
    mnemo.save("Moved the invoice numbers into a table.", kind="session")
    made = set(snapshot(vault)) - set(ORDERLY)
    assert {"Mnemo/Memories.base", "Mnemo/MOC — shop.md", "Mnemo/shop.md", "Mnemo/Meta — Session Handoff.md"} < made
    assert [name for name in made if not name.startswith("Mnemo/")] == []
    assert run("init", "--folder", "Books", "--bases")["created"] == []


def test_without_yes_the_proposal_and_the_import_are_only_shown(world, run):
    mnemo.save(SUNDAY, kind="fact")
    vault = write_files(world.base / "My notes", ORDERLY)
    result = run("init", "--vault", vault)
    assert (result["folder"], result["imported"], set(snapshot(vault))) == ("", 0, set(ORDERLY))
    assert run("doctor")["stranded"] == result["stranded"]
    for offer in (result["proposal"], *result["stranded"]):
        run(*shlex.split(offer["command"])[1:])
    assert len(list(vault.glob("Mnemo/Atom*"))) == 1
    assert run("doctor")["stranded"] == []


def test_yes_brings_in_the_default_vaults_notes_and_one_undo_takes_them_back(world, run):
    mnemo.save(SUNDAY, kind="fact")
    vault, default = write_files(world.base / "Notes", ORDERLY), snapshot(world.vault)
    assert run("init", "--vault", vault, "--yes", "--bases", "--dry-run")["imported"] == 1
    assert set(snapshot(vault)) == set(ORDERLY)
    assert not (world.mnemo_home / "config.json").exists()
    assert run("init", "--vault", vault, "--yes", "--bases")["imported"] == 1
    assert (len(list(vault.glob("Mnemo/Atom*"))), snapshot(world.vault)) == (1, default)
    run("undo")
    assert {name for name in snapshot(vault) if not name.startswith(".")} == set(ORDERLY)


@pytest.mark.parametrize("own", [{}, {"Diary.md": "Mine. ![[me.png]]", "me.png": "x", "Life MOC.md": "- [[Diary]]"}])
def test_of_an_earlier_vault_only_what_mnemo_wrote_is_brought_in(world, run, own):
    world.make_vault(own)
    mnemo.save(SUNDAY, kind="fact", project="shop")
    earlier, new = snapshot(world.vault), write_files(world.base / "New", ORDERLY)
    assert run("init", "--vault", new, "--yes")["imported"] == 1
    saved = {name for name in earlier if not name.startswith(".")} - set(own)
    assert {path.name for path in (new / "Mnemo").iterdir()} == saved and len(saved) > 1
    assert (run("doctor")["stranded"], snapshot(world.vault)) == ([], earlier)
    run("undo")
    (left,) = run("doctor")["stranded"]
    assert (left["has_others"], "--only-saved" in left["command"]) == (bool(own), bool(own))
    assert run(*shlex.split(left["command"])[1:])["imported"] == 1


def test_a_chosen_folder_or_a_place_in_use_is_not_changed_unasked(world, run):
    world.make_vault(ORDERLY, taxonomy={"atom": {"folder": "Books"}})
    assert itemgetter("folder", "proposal")(run("init", "--yes")) == ("Books", None)
    world.make_vault()
    mnemo.save(SUNDAY, kind="fact")
    result = run("init", "--yes")
    assert (result["folder"], result["proposal"]["folder"]) == ("", "Mnemo")
    assert run("init", "--folder", ".")["folder"] == ""
    assert run("init", "--yes")["proposal"] is None


def test_a_terminal_is_asked_for_the_folder_and_the_import(world):
    mnemo.save(SUNDAY, kind="fact")
    vault = write_files(world.base / "Notes", ORDERLY)
    answers = [("Which folder?", "../out"), ("Which folder?", "books/Agent"), ("Copy them here?", "")]
    assert "imported  1 note" in world.at_terminal("init", "--vault", vault, answers=answers)
    assert len(list(vault.glob("Books/Agent/Atom*"))) == 1


def test_it_ends_with_three_findings_whose_commands_show_them(world, run, monkeypatch):
    assert run("init")["findings"] == []
    guide = "- Run the linter before every commit.\n- Prices are whole cents until an invoice is printed.\n"
    files = {
        "src/api/orders.py": "",
        "CLAUDE.md": f"{guide}- Routes are in `src/api/routes.py`.\n",
        "AGENTS.md": guide,
        ".claude/rules/python.md": "---\npaths:\n  - *.py\n---\n- Use type hints.\n",
        ".cursor/rules/api.mdc": "---\nglobs: src/api/**\n---\n- Every handler checks the tenant.\n",
    }
    monkeypatch.chdir(world.make_repo("shop", files) / "src")
    monkeypatch.setattr(first_findings, "_SECONDS", 120)
    findings = run("init")["findings"]
    assert [each["check"] for each in findings] == ["rule", "dead_reference", "diverged"]
    for each in findings:
        assert each["check"] in [shown["check"] for shown in run(*shlex.split(each["command"])[1:])["findings"]]
    (world.base / "shop/AGENTS.md").unlink()
    assert run(*shlex.split(run("init")["findings"][2]["command"])[1:])["imported"] == 1


def test_a_probe_that_fails_or_never_ends_is_left_out(repo, monkeypatch):
    monkeypatch.setattr(first_findings, "_SECONDS", 0.05)
    released = threading.Event()
    probes = (lambda project: 1 / 0, lambda project: released.wait() and [])
    assert first_findings.first_findings(find_project(), *probes) == ([], False)
    released.set()


def test_a_large_vault_is_not_indexed_to_find_what_can_be_imported(world, repo, run, monkeypatch):
    monkeypatch.setattr(first_findings, "_SECONDS", 120)
    vault = world.make_vault({f"Books/{number}.md": "" for number in range(200)})
    write_files(repo, {".cursorrules": "- Every handler checks the tenant.\n"})
    assert [each["check"] for each in run("init")["findings"]] == ["import"]
    assert not cache_path(vault, "sqlite").exists()
