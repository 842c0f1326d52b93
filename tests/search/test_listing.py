import mnemo
from mnemo.search import listing
from mnemo.search.filters import Filters
from mnemo.workspace import Workspace
from tests.support.world import write_files


def listed(limit=20, offset=0, for_agent=False, **filters):
    workspace = Workspace()
    found = listing.list_memories(
        workspace.searcher(for_agent=for_agent), Filters(**filters), limit=limit, offset=offset
    )
    workspace.close()
    return found


def titles(**options):
    return [hit.entry.title for hit in listed(**options).hits]


def test_each_memory_is_listed_once_and_newest_first(world, repo):
    world.make_vault(
        {"Mine.md": "---\ndate: 2020-05-01\nprivate: true\n---\nMy own note\n"},
        cascade={"claude_md": {"enabled": True}},
    )
    write_files(repo, {"AGENTS.md": "- Run the linter\n"})
    mnemo.save("Use tabs", paths=["web/**"], date="2021-01-01")
    old = mnemo.save("Staging is reset on Sundays", kind="fact")
    mnemo.save("The cache ignores the lock file", kind="gotcha", tags=["ci"])
    rule = mnemo.save("Amounts are cents", paths=["db/**"])
    mnemo.save("Deploys wait for review", kind="decision", skip=["obsidian"])
    world.run("contradict", old.id, "Staging is reset on Mondays")

    everything = [
        *("Staging is reset on Mondays", "Deploys wait for review", "Amounts are cents"),
        *("The cache ignores the lock file", "Use tabs", "Mine"),
    ]
    assert titles() == everything and titles(for_agent=True) == everything[:-1]
    assert titles(limit=2, offset=2) == everything[2:4]
    assert [listed(limit=limit).has_more for limit in (5, 6)] == [True, False]
    assert titles(kinds=["rule"], since="30d") == ["Amounts are cents"]
    assert listed(kinds=["rule"]).hits[0].entry.id == rule.id
    assert [hit.homes for hit in listed(tags=["ci"]).hits] == [("vault", "memory")]
    assert titles(min_weight=0.6) == everything[:1]
    assert titles(project="blog") == []
    assert (titles(kinds=["instruction"]), titles(kinds=["moc"])) == (["Run the linter"], ["shop"])


def test_a_filter_on_weight_reads_past_the_first_page(world, monkeypatch):
    monkeypatch.setattr(listing, "_PAGE", 2)
    strong = "---\nmemory_type: semantic\nweight: 1\nweighed: 2999-01-01\ndate: 2020-01-01\n---\nOld and strong\n"
    world.make_vault({"Strong.md": strong, **{f"Note {n}.md": f"---\ndate: 2021-01-1{n}\n---\nA\n" for n in range(10)}})
    assert titles(min_weight=0.9, limit=1) == ["Strong"]
    assert titles() == [*(f"Note {n}" for n in reversed(range(10))), "Strong"]


def test_results_have_recalls_fields(world, repo):
    mnemo.save("Staging is reset on Sundays", kind="decision")
    [found], [shown] = world.json("recall", "staging")["results"], world.json("list")["results"]
    assert shown == {**found, "score": 0}
