import json
import shutil
import sqlite3
from contextlib import closing

import httpx

from tests.support.claude_mem import RealWorker, use_worker
from tests.support.world import properties_of, snapshot

OWN = "We chose Postgres for the audit log because we query its JSON."
WHEN = {"created_at": "2026-02-03T12:00:00.000Z", "created_at_epoch": 1770120000000}


def database_files(folder):
    return {name: data for name, data in snapshot(folder).items() if name.startswith("claude-mem.db")}


def test_import_from_a_real_worker_running_backed_up_and_stopped(world, repo, run, notes, monkeypatch):
    worker = RealWorker(world.base / "worker")
    folder, backup = worker.home / ".claude-mem", world.base / "backup"
    monkeypatch.setenv("CLAUDE_MEM_DATA_DIR", str(folder))
    shared = {"memory_session_id": "m1", "project": "shop", **WHEN}
    session = {"content_session_id": "c1", "status": "completed", "started_at": "2026", "started_at_epoch": 1}
    observation = {
        "type": "bugfix",
        "title": "Signing failed on empty bodies",
        "narrative": "The signer hashed a missing body.",
        "facts": json.dumps(["An empty body is now signed as zero bytes"]),
        "files_modified": json.dumps([str(repo / "src/billing/sign.py"), "/etc/hosts"]),
    }
    summary = {"request": "Speed up the export", "learned": "The export sorts twice.", "next_steps": "Add an index"}
    with worker:
        use_worker(world, worker.url)
        run("save", OWN, "--kind", "decision")
        for path, body in (
            (
                "import",
                {
                    "sessions": [shared | session],
                    "observations": [shared | observation],
                    "summaries": [shared | summary],
                },
            ),
            ("memory/save", {"text": "The relay drops large attachments.", "project": "shop"}),
            ("memory/save", {"text": "The blog is built every hour.", "project": "blog"}),
        ):
            httpx.post(f"{worker.url}/api/{path}", json=body, trust_env=False).raise_for_status()
        held = worker.observations()
        assert [(each["format"], each["count"]) for each in run("import")["sources"]] == [("claude-mem", 3)]
        result = run("import", folder)
        assert (result["imported"], result["skipped"]) == (3, 1)
        note = notes()["Signing failed on empty bodies"]
        assert "body.\n\n- An empty body is now signed as zero bytes\n" in note.read_text()
        own = properties_of(note)
        assert (str(own["date"]), own["kind"], own["files"]) == ("2026-02-03", "gotcha", ["src/billing/sign.py"])
        assert own["source"] == "claude-mem observation 2"
        note.write_text(note.read_text().replace("missing", "null"))
        run("health", "--fix")
        run("undo", result["change"])
        assert worker.observations() == held
        backup.mkdir()
        for name in ("claude-mem.db", "claude-mem.db-wal"):
            shutil.copy(folder / name, backup)

    for source in (folder, backup):
        before = database_files(source)
        assert run("import", source / "claude-mem.db", "--all-projects")["imported"] == 3
        blog = properties_of(notes()["The blog is built every hour"])
        assert blog["project"] == "blog" and "repo" not in blog
        run("undo")
        assert database_files(source) == before

    elsewhere = world.base / "Other"
    elsewhere.mkdir()
    assert run("import", folder, "--vault", elsewhere)["imported"] == 4
    assert not any(b"claude_mem_version" in data for data in snapshot(elsewhere).values())


def test_an_older_database_with_odd_rows_and_a_log_that_a_crash_left(world, repo, run, notes):
    live, folder = world.base / "live", world.base / "data ?#"
    live.mkdir()
    rows = [
        (1, "shop/fix-tree", "discovery", b"The caf\xe9 list is cached.", "not JSON", 1770120000000),
        (2, "shop", "discovery", None, None, None),
        (3, "shop", "sensitive", "The lease ends in June.", "[]", "never"),
        (4, "blog", "discovery", "The blog is built every hour.", "[]", 0),
    ]
    with closing(sqlite3.connect(live / "claude-mem.db", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE observations(id, project, type, text, facts, created_at_epoch)")
        database.executemany("INSERT INTO observations VALUES (?, ?, ?, ?, ?, ?)", rows)
        before = snapshot(shutil.copytree(live, folder))
    result = run("import", folder)
    assert (result["imported"], result["errors"]) == (2, [{"where": "observation 2", "reason": "it has no text"}])
    assert properties_of(notes()["The lease ends in June"])["private"] is True
    assert run("import", folder, "--project", "blog")["imported"] == 1
    assert "has for blog, shop" in run("import", folder, "--project", "wiki")["warnings"][0]
    assert snapshot(folder) == before
