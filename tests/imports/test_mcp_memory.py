import json

from tests.support.world import properties_of, write_files

RELAY = {"type": "entity", "name": "Mail_Relay", "entityType": "service", "observations": ["Drops large attachments"]}
TEAM = {
    "type": "entity",
    "name": "Platform team",
    "entityType": "Project",
    "observations": [],
    "createdAt": "2025-04-06",
}
OWNS = {"type": "relation", "from": "Platform team", "to": "Mail_Relay", "relationType": "looks_after"}


def graph(folder, *lines):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return write_files(folder, {"graph.jsonl": text}) / "graph.jsonl"


def test_entities_become_linked_notes_and_bad_lines_are_named(repo, run, notes):
    source = graph(
        repo, OWNS, '{"type": "ent', RELAY, "", {"type": "entity"}, TEAM, {**RELAY, "observations": {"a": 1}}
    )
    write_files(repo, {".mcp.json": json.dumps({"mcpServers": {"m": {"env": {"MEMORY_FILE_PATH": str(source)}}}})})
    assert [(each["format"], each["count"]) for each in run("import")["sources"]] == [("mcp-memory", 2)]
    result = run("import", source)
    assert (result["imported"], [each["where"] for each in result["errors"]]) == (2, ["line 2", "line 5", "line 7"])
    team = notes()["Platform team"]
    assert "- looks after [[Atom — Mail_Relay|Mail_Relay]]\n" in team.read_text()
    assert (str(properties_of(team)["date"]), properties_of(team)["kind"]) == ("2025-04-06", "project")
    assert run("recall", "attachments")["results"][0]["title"] == "Mail_Relay"


def test_a_later_observation_joins_its_note_but_a_forgotten_one_stays_away(repo, run, notes):
    run("import", graph(repo, RELAY))
    first = notes()["Mail_Relay"].read_text()
    grown = {**RELAY, "observations": [*RELAY["observations"], "Restarts on Sundays"]}
    assert run("import", graph(repo, grown))["imported"] == 1
    assert [path.read_text().count(word) for path in notes().values() for word in ("Drops", "Sundays")] == [1, 1]
    assert run("import", "graph.jsonl")["imported"] == 0
    run("undo")
    assert notes()["Mail_Relay"].read_text() == first
    run("forget", "Mail_Relay", "--yes")
    run("import", "graph.jsonl")
    assert [word in notes()["Mail_Relay"].read_text() for word in ("Drops", "Sundays")] == [False, True]


def test_a_whole_graph_in_one_object_with_an_entity_too_large_for_one_save(repo, run, notes):
    many = [f"Queue {number} waits {'very ' * 200}long" for number in range(70)]
    source = graph(repo, json.dumps({"entities": [{**RELAY, "observations": many}], "relations": []}, indent=1))
    assert run("import", source)["errors"] == []
    (text,) = (path.read_text() for path in notes().values())
    assert all(each in text for each in many)


def test_an_entity_of_another_project_with_the_same_name_is_another_note(world, repo, run, notes, monkeypatch):
    run("import", graph(repo, RELAY))
    monkeypatch.chdir(depot := world.make_repo("depot", {"README.md": "Depot\n"}))
    run("import", graph(depot, {**RELAY, "observations": ["Restarts on Sundays"]}))
    said = {properties_of(path)["project"]: "Sundays" in path.read_text() for path in notes().values()}
    assert said == {"shop": False, "depot": True}
