import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mnemo
from mnemo.hosts.claude import memory_dir
from mnemo.projects import find_project
from mnemo.search import keyword
from mnemo.search.filters import Filters
from mnemo.search.refs import find_note
from mnemo.search.show import show
from mnemo.workspace import Workspace
from tests.support.world import snapshot, write_files

NOTES = {
    "adr.md": "As ADR-007 says, we shard by tenant.",
    "other adr.md": "ADR-012 is about agent 007.",
    "colon.md": "The ratio a:b is fixed.",
    "cpp.md": "The engine is written in C++ throughout.",
    "c.md": "The driver is written in C.",
    "not.md": "Mind the NOT operator.",
    "snake.md": "Call get_user_by_id first.",
    "camel.md": "The parseHTTPResponse helper leaks.",
    "path.md": "It lives in src/billing/sign.py now.",
    "stem.md": "We are migrating the databases.",
    "accent.md": "Le café ferme tôt. Die Straße.",
    "russian.md": "Ночные сборки ломаются из-за тёплого кэша.",
    "chinese.md": "清理缓存目录之后重启redis服务",
    "japanese.md": "デプロイ前にキャッシュを削除する",
}


def paths(query, *, for_agent=False, limit=10, **filters):
    answer = Workspace().searcher(for_agent=for_agent).recall(query, Filters(**filters), limit=limit)
    return [hit.entry.path for hit in answer.hits]


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("ADR-007", "adr.md"),
        ("a:b", "colon.md"),
        ("C++", "cpp.md"),
        ("NOT", "not.md"),
        ("get_user_by_id", "snake.md"),
        ("getUserById", "snake.md"),
        ("parse_http_response", "camel.md"),
        ("http response", "camel.md"),
        ("parsehttpresponse", "camel.md"),
        ("billing/sign.py", "path.md"),
        ("when did we migrate the database?", "stem.md"),
        ("CAFE", "accent.md"),
        ("cafe\u0301", "accent.md"),
        ("strasse", "accent.md"),
        ("почему ломается ночная сборка", "russian.md"),
        ("теплый кэш", "russian.md"),
        ("缓存", "chinese.md"),
        ("启", "chinese.md"),
        ("redis", "chinese.md"),
        ("キャッシュ", "japanese.md"),
        ('"tenant', "adr.md"),
    ],
)
def test_questions_and_identifiers(world, query, path):
    world.make_vault(NOTES)
    assert paths(query)[0] == path


def test_a_note_that_another_process_reads_again_meanwhile_is_found(world, monkeypatch):
    write_files(world.vault, {"okapi.md": "The okapi sleeps standing up."})
    (path,), score = paths("okapi"), keyword.score

    def disturbed(*arguments):
        monkeypatch.setattr(keyword, "score", score)
        found = score(*arguments)
        Workspace().index().update([path])
        return found

    monkeypatch.setattr(keyword, "score", disturbed)
    assert paths("okapi") == [path]


def test_no_query_is_a_syntax_error(world):
    world.make_vault(NOTES)
    searcher = Workspace().searcher()

    @given(st.lists(st.sampled_from([*"\"'*^:(){}+-_.,\\\0 é缓", "NOT", "AND", "NEAR", "title", "\ud800"]), max_size=8))
    def finds_the_word_among(marks):
        assert "adr.md" in [hit.entry.path for hit in searcher.recall("".join(marks) + " tenant").hits]

    finds_the_word_among()
    assert world.json("recall", '"')["results"] == []


def test_no_match_is_said_and_the_way_to_search_by_meaning_is_said_once(world):
    world.make_vault(NOTES)
    first = world.run("search", "zebra", "stripes")
    assert first.stdout.startswith("Nothing matches")
    assert "index --semantic" in first.stderr
    assert world.run("recall", "zebra").stderr == ""


def test_an_overlong_or_empty_query_names_the_cause(world):
    assert "4 KB" in world.run("recall", "x " * 2100, code=2).stderr
    assert "no query" in world.run("recall", " ", code=2).stderr


def test_boilerplate_does_not_outrank_content(world):
    world.make_vault(
        {"MOC — Postgres.md": "", "List.md": "- [[Postgres]]\n- [[Postgres tips]]\n", "Lab.md": "The atom splits."}
    )
    mnemo.save("After a long afternoon of profiling we found that vacuum in Postgres stalls on big tables", kind="fact")
    found = paths("postgres")
    assert found[0].startswith("Atom — ")
    assert {"MOC — Postgres.md", "Postgres.md", "List.md"} <= set(found)
    assert paths("atom") == ["Lab.md"]


def test_common_words_still_rank_in_a_large_vault(world):
    filler = {f"n{number}.md": f"plugin theme filler{number}" for number in range(1200)}
    world.make_vault({**filler, "A plugin theme.md": "plugin theme", "a1.md": "rare plugin", "a2.md": "rare thing"})
    assert paths("plugin theme")[0] == "A plugin theme.md"
    assert paths("rare plugin")[:2] == ["a1.md", "a2.md"]
    assert len(paths("plugin", limit=1100)) == 1100


@pytest.mark.parametrize("name", ["a guide.md", "n750 guide.md", "z guide.md"])
def test_the_note_about_a_common_word_is_first_whatever_its_name(world, name):
    filler = {f"n{number}.md": f"Item {number} mentions kubernetes and then other things." for number in range(1500)}
    world.make_vault({**filler, name: "Kubernetes runs pods. In kubernetes, a service fronts them. Kubernetes heals."})
    assert paths("kubernetes")[0] == paths("what is Kubernetes?")[0] == name


def test_words_that_are_everywhere_are_looked_for_in_titles_first(world, monkeypatch):
    monkeypatch.setattr(keyword, "_COMMON_FROM", 10)
    monkeypatch.setattr(keyword, "_EVERYWHERE_FROM", 20)
    filler = {f"n{number}.md": "A pod and a node, among other things." for number in range(30)}
    world.make_vault({**filler, "Pod.md": "A pod is on a node.", "guide.md": "Pod, node. Pod, node. Pod, node."})
    assert set(paths("pod node")[:2]) == {"guide.md", "Pod.md"}  # the titles were too few
    write_files(world.vault, {f"Pod {number}.md": "A pod and a node, among other things." for number in range(70)})
    assert paths("pod node")[0] == "Pod.md"


def test_this_projects_memories_come_first_and_anothers_are_labelled(world, repo, monkeypatch):
    world.make_vault({"Ferries.md": "The ferry lease lasts 20 days."})
    ours = mnemo.save("The ferry lease lasts 30 days.", kind="fact")
    monkeypatch.chdir(world.make_repo("harbour", {"a": "b"}))
    theirs = mnemo.save("The ferry lease lasts 40 days.", kind="fact")
    assert [each["id"] for each in world.json("recall", "ferry lease")["results"]] == [theirs.id, ours.id, None]
    monkeypatch.chdir(repo)
    found = [(each["id"], each["other_project"]) for each in world.json("recall", "ferry lease")["results"]]
    assert found == [(ours.id, False), (theirs.id, True), (None, False)]
    assert world.run("recall", "ferry lease").stdout.count("[project ") == 1
    assert "[project harbour]" in world.run("list").stdout


def test_a_stray_word_gives_a_weak_result_which_counts_as_no_use(world, repo):
    receipt = mnemo.save("The ferry lease lasts 30 days.", kind="fact")
    mnemo.save("Invoices are numbered for each legal entity.", kind="fact")
    assert [each["weak"] for each in world.json("recall", "how many days until the concert starts")["results"]] == [
        True
    ]
    assert world.json("weight", receipt.id)["uses"] == 0
    assert [each["weak"] for each in world.json("recall", "how long does the ferry lease last")["results"]] == [False]
    assert world.json("weight", receipt.id)["uses"] == 1


def test_an_identifier_that_no_note_has_gets_only_weak_results(world):
    world.make_vault({**NOTES, "parts.md": "We get the order, and the user, by its id."})
    for query, is_weak in (("getOrderById", True), ("src/billing/nosuch.py", True), ("getUserById", False)):
        assert world.json("recall", query)["results"][0]["weak"] is is_weak


def test_a_filter_on_weight_looks_past_the_first_shortlist(world, repo):
    world.make_vault({f"n{number}.md": "---\ndate: 2020-01-01\n---\ncache cache" for number in range(300)})
    write_files(world.vault, {"fresh.md": "Among many other long-winded things, the cache is cold."})
    assert paths("cache", min_weight=0.4) == ["fresh.md"]


def test_filters_apply_before_the_limit(world, repo):
    world.make_vault({f"n{number}.md": "---\ndate: 2020-01-01\n---\ncache cache cache" for number in range(120)})
    mnemo.save("Among many other long-winded things, the cache is cold", kind="gotcha", tags=["ops/ci"], title="G")
    for filters in (
        {"kinds": ["gotcha"]},
        {"kinds": ["atom"]},
        {"tags": ["#Ops"]},
        {"project": "SHOP"},
        {"since": "30d"},
        {"since": "2021"},
        {"min_weight": 0.4},
    ):
        assert paths("cache", limit=1, **filters) == ["Atom — G.md"]
    assert paths("cache", kinds=["gotcha"], tags=["db"]) == []
    assert "check their spelling" in world.run("recall", "cache", "--kind", "gotchas").stderr
    assert world.json("recall", "zebra", "--kind", "gotcha")["warnings"] == []
    assert "since cannot be" in world.run("recall", "x", "--since", "soon", code=2).stderr


def test_topic_files_archived_rows_and_rules_of_this_project_only(world, repo, monkeypatch):
    folder = write_files(
        memory_dir(find_project()),
        {
            "old.md": "---\nname: old\ndescription: Proxy trouble\n---\nThe proxy strips headers.\n",
            "MEMORY-archive-index.md": "- [Proxy](old.md) — walrus\n- [Lost](gone.md) — narwhal\n",
        },
    )
    rule = mnemo.save("Never log the signing key in sign.py", kind="rule").backends
    assert paths("proxy headers") == paths("walrus") == [str(folder / "old.md")]
    assert paths("narwhal") == [str(folder / "MEMORY-archive-index.md")]
    assert paths("signing key") == [each.path for each in rule if each.status == "written"]
    monkeypatch.chdir(world.make_repo("other", {"a": "b"}))
    assert paths("proxy") == paths("signing key") == []


def test_a_memory_with_several_homes_shows_once_with_its_age(world, repo):
    receipt = mnemo.save("We picked Zod for validation", kind="decision", date="2020-01-01")
    (result,) = world.json("recall", "zod")["results"]
    assert (result["id"], result["homes"], result["stale"]) == (receipt.id, ["vault", "memory"], True)
    assert (result["path"], result["date"], result["layer"]) == (
        "Atom — We picked Zod for validation.md",
        "2020-01-01",
        "deep",
    )
    text = world.run("recall", "zod").stdout
    assert "[stale]" in text
    assert "years ago" in text


def test_private_notes_and_secrets_never_reach_an_agent(world):
    notes = {
        "a.md": "needle password=hunter2hunter2",
        "Diary/b.md": "needle [[a]]",
        "c.md": "---\nPrivate: Yes\n---\nneedle [[a]]",
    }
    world.make_vault(notes, recall={"exclude": ["diary/**"]})
    assert len(paths("needle")) == 3
    searcher = Workspace().searcher(for_agent=True)
    assert [hit.snippet for hit in searcher.recall("needle").hits] == ["needle password=[REDACTED]"]
    shown = show(searcher, find_note(searcher, "a"))
    assert (shown.text, shown.backlinks) == ("needle password=[REDACTED]", [])
    with pytest.raises(mnemo.MnemoError, match="no note"):
        find_note(searcher, "Diary/b.md")


def test_a_batch_answers_each_line(world):
    world.make_vault(NOTES)
    result = world.run("recall", "--batch", "-", stdin='{"query": "tenant"}\n{}\n{"query": "zebra"}\n', code=2)
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(each.get("mode"), len(each["results"])) for each in answers] == [("keyword", 1), (None, 0), ("keyword", 0)]


def test_a_snippet_shows_the_matching_part(world):
    world.make_vault({"long.md": "filler " * 500 + "the needle is here " + "padding " * 500})
    snippet = world.json("recall", "needles")["results"][0]["snippet"]
    assert "the needle is here" in snippet
    assert len(snippet) < 250


def test_show_by_any_ref_with_backlinks_and_changing_nothing(world):
    root = world.make_vault({"x/Twin.md": "", "y/Twin.md": "---\ndue: 2027-01-09\n---\n", "y/Fan.md": "[[twin]]"})
    receipt = mnemo.save("We picked Zod", kind="decision", title="Zod: yes")
    before, path = snapshot(root), "Atom — Zod - yes.md"
    searcher = Workspace().searcher()
    for ref in (receipt.id, receipt.id[:13], receipt.id[-8:].upper(), "zod: yes", path, path[:-3], str(root / path)):
        assert find_note(searcher, ref).path == path
    assert "could be 2 notes" in world.run("show", "Twin", code=2).stderr
    shown = world.json("show", "y/Twin")
    assert (shown["backlinks"], shown["properties"]) == (["y/Fan.md"], {"due": "2027-01-09"})
    assert world.json("show", "x/Twin.md")["backlinks"] == []
    assert "obsidian://open?path=" in world.at_terminal("show", receipt.id, answers=[])
    assert snapshot(root) == before


def test_connect_gives_reasons_and_links_only_when_told(world):
    root = world.make_vault(
        {
            "Outage.md": "Retry storms overloaded the payment gateway; see [[Known]]. Exponential backoff helped.\r\n",
            "Known.md": "Retry storms overloaded the payment gateway",
            "Exponential backoff.md": "Wait longer each time.",
            "Gateway.md": "Our payment provider gets overloaded by retry traffic.",
            "Soup.md": "Add thyme.",
        }
    )
    before = snapshot(root)
    suggestions = {each["path"]: each["reason"] for each in world.json("connect", "Outage")["suggestions"]}
    assert set(suggestions) == {"Exponential backoff.md", "Gateway.md"}
    assert "names it" in suggestions["Exponential backoff.md"]
    assert "payment" in suggestions["Gateway.md"]
    assert snapshot(root) == before
    world.run("connect", "Outage", "--add", "Gateway")
    assert (root / "Outage.md").read_bytes() == before["Outage.md"] + b"\r\n## Links\r\n- [[Gateway]]\r\n"
    assert world.json("connect", "Outage", "--apply")["added"] == ["Exponential backoff.md"]
    world.run("undo")
    world.run("undo")
    assert snapshot(root) == before
