import json

from tests.support.gemini import run_gemini
from tests.support.scripted_model import Call
from tests.support.world import MNEMO, snapshot, write_files

GEMINI, OPENCODE, CURSOR = ".gemini/settings.json", ".config/opencode/opencode.jsonc", ".cursor/mcp.json"


def test_each_agent_gets_the_server_and_keeps_its_other_settings(world):
    theirs = {
        GEMINI: '{"theme": "dark", "mcpServers": {"mnemo": {"command": "old", "env": {"A": "1"}}, "other": {}}}',
        OPENCODE: '\ufeff{\r\n  // mine\r\n  "model": "m",\r\n}\r\n',
    }
    write_files(world.home, theirs)
    agents = ("--agent", "gemini", "--agent", "OpenCode", "--agent", "cursor")
    assert [each["changed"] for each in world.json("init", *agents)["agents"]] == [True] * 3
    written = snapshot(world.home)
    server = {"command": MNEMO, "args": ["mcp"]}
    assert json.loads(written[GEMINI]) == {
        "theme": "dark",
        "mcpServers": {"mnemo": {**server, "env": {"A": "1"}}, "other": {}},
    }
    assert json.loads(written[CURSOR])["mcpServers"]["mnemo"]["command"] == MNEMO
    assert written[OPENCODE].startswith('\ufeff{\r\n  "mcp": {\r\n    "mnemo": {\r\n      "type": "local",'.encode())
    assert written[OPENCODE].endswith(b'  },\r\n  // mine\r\n  "model": "m",\r\n}\r\n')

    assert "Cursor has the server already" in world.run("init", *agents).stdout
    world.run("undo")
    assert [snapshot(world.home).get(name) for name in (GEMINI, OPENCODE, CURSOR)] == [
        *map(str.encode, theirs.values()),
        None,
    ]


def test_settings_that_do_not_parse_are_left_alone(world):
    before = snapshot(write_files(world.home, {CURSOR: '{"mcpServers": '}))
    assert "mcp.json cannot be changed" in world.run("init", "--agent", "gemini", "--agent", "cursor", code=2).stderr
    assert "Codex takes the plugin" in world.run("init", "--agent", "codex", code=2).stderr
    assert snapshot(world.home) == before


def test_a_save_goes_through_the_server_in_gemini_cli(world, repo):
    world.run("init", "--agent", "gemini")
    call = Call("mcp_mnemo_save", {"text": "Store times in UTC.", "kind": "rule", "paths": ["db/**"]})
    run_gemini(world, repo, [call], args=["--yolo"])
    assert b"- Store times in UTC.\n" in b"".join(snapshot(repo / ".claude/rules").values())


def test_the_options_of_an_earlier_entry_stay(world):
    earlier = {"command": "uvx", "args": ["--with", "mcp", "mnemo", "mcp", "--vault", "Work"]}
    write_files(world.home, {GEMINI: json.dumps({"mcpServers": {"mnemo": earlier}})})
    assert [world.json("init", "--agent", "gemini")["agents"][0]["changed"] for _ in range(2)] == [True, False]
    entry = json.loads((world.home / GEMINI).read_text())["mcpServers"]["mnemo"]
    assert entry == {"command": MNEMO, "args": ["mcp", "--vault", "Work"]}
