import json

import pytest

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
    assert (result["vault"], result["enabled"]) == (str(vaults[1]), ["obsidian", "project_rules", "claude_md"])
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
