import json
import re
from pathlib import Path

import pytest
from mcp import MCPError

from mnemo.cascade.options import SaveOptions
from mnemo.server.bounds import MAX_CHARS
from tests.support.world import git, properties_of, snapshot, write_files

DECISION = "We chose Postgres over DynamoDB for the audit log because we query its JSON."
RESET = "The staging database is reset every Sunday night by the cleanup job."
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def note_path(receipt):
    return Path(receipt["backends"][0]["path"])


def test_every_tool_is_typed_and_says_whether_it_writes(agent):
    tools = agent.tools()
    reads = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
    assert reads == {"recall", "recover", "list", "show", "lineage", "health", "policy"}
    writes = {"save", "session", "undo", "connect", "validate", "contradict", "move", "resolve", "review", "patterns"}
    assert set(tools) - reads == writes
    for tool in tools.values():
        assert tool.description and tool.output_schema["required"]
        assert all({"type", "enum"} & set(each) for each in tool.input_schema["properties"].values())
    batch_fields = {name.rstrip("_") for name in SaveOptions.__annotations__}
    assert set(tools["save"].input_schema["properties"]) == {"text", *batch_fields}
    assert "needs_choice" in agent.client.instructions and len(agent.client.instructions) < 2000


def test_a_brief_recall_has_the_same_results_in_half_the_room(agent, world):
    for text in (DECISION, RESET, "The audit log of the staging database is kept for a year."):
        agent("save", text=text, kind="fact")
    agent("save", text="Never write the audit log from a migration", kind="rule", paths=["src/**"])
    write_files(world.vault, {"Old.md": "---\ndate: 2020-01-01\nttl: 30\n---\nThe audit log was once a staging file."})
    full, brief = (agent("recall", query="staging audit log", brief=each)["results"] for each in (False, True))
    assert len(full) == 5 and len(json.dumps(brief)) < len(json.dumps(full)) / 2
    for whole, short in zip(full, brief, strict=True):
        assert agent("show", ref=short.get("id") or short["path"])["path"] == whole["path"]
        assert set(re.findall(r"\w+", whole["snippet"])) <= set(
            re.findall(r"\w+", f"{short['title']} {short.get('snippet')}")
        )
        assert all(short.get(flag, False) == whole[flag] for flag in ("weak", "stale", "draft", "other_project"))
    assert any(each.get("stale") for each in brief)
    assert "score" not in agent("list", brief=True)["results"][0]


def test_save_recall_show_and_undo(agent, world, repo):
    saved = agent("save", text=DECISION, tags="db", ttl=30)
    assert (saved["status"], saved["kind"]) == ("saved", "decision")
    properties = properties_of(note_path(saved))
    assert properties["source"] == f"mcp, shop@{git(repo, 'rev-parse', 'HEAD')[:7]}" and properties["ttl"] == 30

    found = agent("recall", query="why postgres for the audit log?")
    assert found["results"] == world.json("recall", "why postgres for the audit log?")["results"]
    assert found["results"][0]["id"] == saved["id"]
    assert agent("recall", query="postgres", kind="gotcha")["results"] == []
    shown = agent("show", ref=saved["id"][-8:])
    assert DECISION in shown["text"] and shown["backlinks"] == ["MOC — shop.md"] and shown["next_offset"] is None

    assert "`id`: field required" in agent.error("undo")
    assert "`id`" in agent.error("undo", id=saved["id"][:8])
    agent("undo", id=saved["id"], dry_run=True)
    assert note_path(saved).exists()
    assert agent("undo", id=saved["id"])["status"] == "undone"
    assert not note_path(saved).exists() and agent("recall", query="postgres")["results"] == []


def test_a_text_is_kept_as_it_is_and_a_rule_lands_in_the_project(agent, world, repo):
    for text in ('["looks", "like JSON"]', "null", '缓存 "it\'s" `a` $(touch x) 😀'):
        assert f"\n{text}\n" in note_path(agent("save", text=text, kind="fact", title="null")).read_text()
    rule = agent("save", text="Amounts are integer cents.", kind="rule", paths=["src/billing/**"], title=None)
    assert rule["paths"] and b"integer cents" in b"".join(snapshot(repo / ".claude/rules").values())
    agent("save", text="Never force-push a shared branch.", kind="rule", **{"global": True})
    assert b"force-push" in b"".join(snapshot(world.claude_dir / "rules").values())


def test_a_likely_duplicate_writes_nothing_until_the_user_has_chosen(agent, world):
    first = agent("save", text=RESET, kind="fact")
    again = RESET.replace("cleanup job", "nightly cleanup job")
    before = snapshot(world.vault)
    asked = agent("save", text=again, kind="fact", on_duplicate="")
    assert asked["status"] == "needs_choice" and snapshot(world.vault) == before
    assert asked["choice"]["new"] == again
    assert [(old["text"], old["relation"]) for old in asked["choice"]["existing"]] == [(RESET, "duplicate")]
    updated = agent("save", text=again, kind="fact", on_duplicate="update")
    assert (updated["status"], updated["id"]) == ("updated", first["id"])


def test_a_conflict_writes_nothing_until_the_user_has_chosen(agent, world):
    old = agent("save", text="The API rate limit is 100 requests a minute.", kind="fact")
    new, before = "The API rate limit is 500 requests a minute.", snapshot(world.vault)
    asked = agent("save", text=new, kind="fact")
    assert asked["status"] == "needs_choice" and snapshot(world.vault) == before
    assert [version["relation"] for version in asked["choice"]["existing"]] == ["conflict"]
    saved = agent("save", text=new, kind="fact", on_conflict="supersede")
    assert agent("show", ref=old["id"])["superseded_by"] == saved["id"]


def test_session(agent):
    parts = {"focus": "Signing webhooks", "done": ["Added HMAC"], "decisions": ["SHA-256"], "open": ["Rotate the key"]}
    text = note_path(agent("session", **parts)).read_text()
    assert "- [ ] Rotate the key" in text and all(each in text for each in ("Signing webhooks", "HMAC", "SHA-256"))
    assert "focus" in agent.error("session")


def test_connect_suggests_and_adds_only_what_it_is_given(agent, world):
    write_files(world.vault, {"Ledger.md": "Entries feed the Audit Trail.\n", "Audit Trail.md": "Kept for years.\n"})
    before = snapshot(world.vault)
    assert [each["path"] for each in agent("connect", ref="Ledger")["suggestions"]] == ["Audit Trail.md"]
    assert snapshot(world.vault) == before
    linked = agent("connect", ref="Ledger", add=["Audit Trail"])
    assert linked["added"] == ["Audit Trail.md"] and "[[Audit Trail]]" in (world.vault / "Ledger.md").read_text()
    agent("undo", id=linked["change"])
    assert snapshot(world.vault) == before


def test_health_counts_everything_and_lists_a_page(agent, world):
    write_files(world.vault, {f"Note {number}.md": f"See [[Nowhere {number}]].\n" for number in range(60)})
    report = agent("health", check="unresolved", limit=5)
    assert report["notes"] == 60 and report["by_check"]["unresolved"] == 60
    assert [finding["check"] for finding in report["findings"]] == ["unresolved"] * 5
    assert {finding["check"] for finding in agent("health")["findings"]} >= {"unresolved", "orphan"}
    assert "unresolved" in agent.error("health", check="nonsense")


def test_private_notes_are_never_matched_or_named(agent, world):
    world.make_vault(
        {
            "Hidden Diary.md": f"---\nprivate: true\n---\n{RESET}\n",
            "Therapy/Hidden Visit.md": "The staging database worries me. [[Staging]] [[Hidden Nowhere]]\n",
            "Staging.md": "The staging database is small.\n",
        },
        recall={"exclude": ["Therapy/**"]},
    )
    results = [
        agent("recall", query="staging database"),
        agent("recover", query="staging database"),
        agent("show", ref="Staging"),
        agent("connect", ref="Staging"),
        agent("health"),
        agent("save", text=RESET.replace("cleanup", "nightly cleanup"), kind="fact", dry_run=True),
        agent("save", text=RESET, kind="fact", on_conflict="keep"),
    ]
    assert results[0]["results"] and results[-1]["status"] == "saved"
    assert "Hidden" not in json.dumps(results)
    for tool, more in {"show": {}, "connect": {}, "lineage": {}, "validate": {"by": "tests"}}.items():
        assert agent.error(tool, ref="Hidden Diary", **more).startswith("no note has")
    assert agent.error("contradict", ref="Hidden Diary", text="It is never reset.").startswith("no note has")
    assert agent.error("connect", ref="Staging", add=["Hidden Diary"]).startswith("no note has")


def test_secrets_are_masked_in_results_and_errors(agent, world):
    write_files(
        world.vault, {f"Deploy {TOKEN}.md": f"---\naliases: [Deploy]\nkey: {TOKEN}\n---\nDeploy with {TOKEN}.\n"}
    )
    results = [
        agent("recall", query="deploy"),
        agent("show", ref="Deploy"),
        agent("health"),
        agent("save", text=f"The bot signs in with {TOKEN}.", kind="fact"),
        agent.error("show", ref=TOKEN),
    ]
    assert results[0]["results"] and results[3]["masked"] == 1
    assert TOKEN[:12] not in json.dumps(results)


def test_a_long_note_comes_in_pages_and_odd_properties_do_no_harm(agent, world):
    properties = "due: 2027-01-09\nodd: .nan\n" + "".join(f"key{number}: {'v' * 90}\n" for number in range(500))
    whole = f"---\n{properties}---\n" + "".join(f'Line "{number}" of the log.\n' for number in range(2000))
    write_files(world.vault, {"Log.md": whole})
    pages, offset = [], 0
    while offset is not None:
        page = agent("show", ref="Log", offset=offset)
        assert len(json.dumps(page, separators=(",", ":"))) <= MAX_CHARS
        assert page["properties"]["due"] == "2027-01-09" and page["truncated"]
        pages.append(page["text"])
        offset = page["next_offset"]
    assert "".join(pages) == whole


def test_bad_input_gets_one_helpful_line_and_the_server_goes_on(agent, world):
    for tool, arguments, said in (
        ("save", {"text": " "}, "no text"),
        ("save", {"text": ""}, "no text"),
        ("save", {"text": "x" * 70_000}, "64 KB"),
        ("save", {"text": DECISION, "kind": "idea"}, "one of: fact"),
        ("save", {"text": DECISION, "dryrun": True}, "takes: text, .*dry_run"),
        ("save", {"text": DECISION, "ttl": "soon"}, "`ttl`: .*integer"),
        ("recall", {"query": "a", "limit": 1000}, "`limit`: .*25"),
        ("recall", {"query": "a", "since": "whenever"}, "30d"),
        ("show", {"ref": "../home/.mnemo/config.json"}, "no note has"),
    ):
        message = agent.error(tool, **arguments)
        assert re.search(said, message) and "\n" not in message
    with pytest.raises(MCPError, match="no such tool"):
        agent.raw("forget", ref="x")
    assert world.notes() == []

    (world.mnemo_home / "config.json").write_text("{oops")
    assert "not valid JSON" in agent.error("recall", query="postgres")
    world.make_vault()
    assert agent("save", text=DECISION)["status"] == "saved"


def test_a_list_is_split_and_undone_as_one(agent, world):
    saved = agent("save", text="- The cache is per tenant\n- Staging is reset on Sundays", kind="fact", split=True)
    assert [item["title"] for item in saved["items"]] == ["The cache is per tenant", "Staging is reset on Sundays"]
    agent("undo", id=saved["id"])
    assert world.notes() == []
