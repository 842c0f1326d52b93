import pytest

from mnemo.imports.learnings import learnings
from tests.support.world import git, properties_of, write_files

LIST = """# Learnings

What we found out along the way.

## 2026-03-04

- The cron host has no swap.
  It dies when the export grows.
- 2026-03-05: The relay drops large attachments.

## Billing

* [x] Refunds take three days (2026-02-01)
* 01/02/2026: Invoices are numbered by year.
"""


def taken(text):
    return [(each.text, each.title, each.topic, each.date) for each in learnings(text, 1) if not each.is_introduction]


def test_items_keep_their_words_topic_and_date():
    assert taken(LIST) == [
        ("The cron host has no swap.\nIt dies when the export grows.", None, None, "2026-03-04"),
        ("The relay drops large attachments.", None, None, "2026-03-05"),
        ("Refunds take three days", None, "Billing", "2026-02-01"),
        ("01/02/2026: Invoices are numbered by year.", None, "Billing", None),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "- **Problem:** the queue stalls at midnight\n- **Fix:** rotate the log earlier",
        "### Symptom\nIt stalls.\n\n### Fix\n- Rotate the log earlier\n- Restart the worker",
        "It stalls when the log rotates.\n\n```sh\n# not a heading\nlogrotate -f queue\n```",
        "1. Stop the worker\n2. Then clear the lock file\n3. Start the worker",
    ],
)
def test_a_section_that_is_one_entry_stays_whole(body):
    text = f"# Lessons\n\n## [2026-01-09] The queue stalls\n\n{body}\n\n---\n\n"
    text += "## Other things\n\n- The cache is cold at boot.\n"
    assert taken(text) == [
        (body, "The queue stalls", None, "2026-01-09"),
        ("The cache is cold at boot.", None, "Other things", None),
    ]


def test_paragraphs_and_a_lone_entry_are_not_lost():
    assert [each[0] for each in taken("The cache is cold at boot.\n\nThe relay is slow.\n")] == [
        "The cache is cold at boot.",
        "The relay is slow.",
    ]
    assert len(taken("The cache is cold at boot, as we saw in May.\n\n- The relay is slow on Mondays.\n")) == 2


@pytest.mark.parametrize(
    "saved",
    [LIST.encode(), b"\xef\xbb\xbf" + LIST.replace("\n", "\r\n").encode(), LIST.replace("* ", "• ").encode("utf-16")],
    ids=["plain", "bom-crlf", "utf-16"],
)
def test_notes_have_dates_and_provenance_however_the_file_is_saved(repo, run, notes, saved):
    write_files(repo, {"docs/til.md": saved})
    git(repo, "add", "docs")
    git(repo, "commit", "-m", "Add the list", "--date", "2025-06-07T12:00:00")
    assert run("import", "docs/til.md")["imported"] == 4
    found = {each["source"]: str(each["date"]) for each in map(properties_of, notes().values())}
    days = {7: "2026-03-04", 9: "2026-03-05", 13: "2026-02-01", 14: "2025-06-07"}
    assert found == {f"docs/til.md:{line}": day for line, day in days.items()}


def test_a_list_that_recall_excludes_gives_only_private_notes(world, repo, run, notes):
    text = "- The cron host has no swap.\n- Always use parameterized queries in db/schema.sql.\n"
    world.make_vault({"Diary/list.md": text}, recall={"exclude": ["Diary/"]})
    assert run("import", world.vault / "Diary/list.md")["rules"] == 0
    assert [properties_of(path).get("private") for name, path in notes().items() if name != "list"] == [True, True]


def test_each_row_of_a_table_of_lessons_is_one():
    table = "| Date | Lesson |\n|--|--|\n| 2026-01-02 | Retries are silent by default |\n"
    fixes = "| Problem | Fix |\n|--|--|\n| It stalls | Rotate the log |\n"
    ports = "| Port | Details |\n|--|--|\n| 80 | web |"
    text = f"# Lessons\n\n## Queue\n\n- The pool runs dry past 20 workers.\n\n{table}\n{fixes}\n## Ports\n\n{ports}\n"
    assert taken(text) == [
        ("The pool runs dry past 20 workers.", None, "Queue", None),
        ("Retries are silent by default", None, "Queue", "2026-01-02"),
        ("Problem: It stalls\nFix: Rotate the log", None, "Queue", None),
        (ports, "Ports", None, None),
    ]


RULE = "Never use floats for money in `src/billing/`."


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (f"## Gotchas\n- ~~{RULE}~~ (too strict)", "~~Never"),
        (f"## Gotchas\n- {RULE} (no longer true)", "Never"),
        (f"## Deprecated\n- {RULE}", "Deprecated: Never"),
        (f"# Obsolete advice\n- {RULE}", "Obsolete advice: Never"),
        (f"## Only on Windows\n- {RULE}", "Only on Windows: Never"),
        (f"## Gotchas\nWhen offline:\n- {RULE}", "When offline: Never"),
    ],
)
def test_a_retracted_or_conditional_item_stays_a_note(repo, run, text, title):
    write_files(repo, {"til.md": text})
    assert run("import", "til.md")["rules"] == 0
    assert [hit["title"][: len(title)] for hit in run("list")["results"]] == [title]


def test_a_rule_keeps_its_subject_and_its_file_is_named(world, repo, run):
    general, known = "Always write commit messages in English.", "Never commit directly to the main branch."
    text = f"## Rules\n- {general}\n## Invoices\n- {RULE}\n- {known}\n"
    write_files(repo, {"til.md": text, ".claude/rules/own.md": f"- {known}\n"})
    assert "1 rule in .claude/rules/own.md, always on\n" in world.run("import", "til.md", "--dry-run").stdout
    files = run("import", "til.md")["rule_files"]
    assert [(each["rules"], each["always_on"]) for each in files] == [(1, True), (1, False)]
    assert [(repo / each["path"]).read_text().splitlines()[-1] for each in files] == [
        f"- {general}",
        f"- Invoices: {RULE}",
    ]


@pytest.mark.parametrize("marker", ["- ", "", "### Backups\n"])
def test_the_same_text_under_two_headings_is_two_notes(world, repo, run, marker):
    sections = [f"## {name}\n{marker}The dump runs at night\n" for name in ("Staging", "Production", "Demo")]
    write_files(repo, {"til.md": sections[1]})
    assert run("import", "til.md")["imported"] == 1
    write_files(repo, {"til.md": "".join([*sections, sections[2]])})
    assert [run("import", "til.md")["imported"] for _ in range(2)] == [2, 0]
    for name in ("Staging", "Demo"):
        assert run("recall", f"{name} dump")["results"][0]["title"].startswith(name)


@pytest.mark.parametrize("opening", ["## Q: ", "## ", "### Q: ", "Q: ", "## Queue\n\n**Q:** "])
def test_a_question_and_its_answer_are_one(opening):
    answers = ["A: Call `push(job)`.\n\nWhere:\n- `job` is a mapping of names\n- it must have an owner", "A:\n- Never."]
    found = taken("# Answers\n\n" + "".join(f"{opening}How is it done?\n{each}\n\n" for each in answers))
    assert len(found) == 2 and all(each[0].endswith(answer) for each, answer in zip(found, answers, strict=True))


def test_a_right_example_stays_with_its_wrong_one():
    pair = "- Wrong: `push(job=job)`\n- Correct: `push(job)`"
    assert [each[0] for each in taken(f"{pair}\n{pair}\n- The cache is cold.")] == [pair, pair, "The cache is cold."]


@pytest.mark.parametrize(
    ("text", "are_items"),
    [
        ("- ✅ Always write in English.\n- ❌ Never use floats.\n", [True, True]),
        ("- Correct: `round(x)`\n- Wrong: `int(x)`\n", [False]),
        ("## Q3: Migration\n- Always back up the ledger first.\n- Never drop a column in use.\n", [True, True]),
        ("## Q3: How do we migrate?\n- Always back up the ledger first.\n- Never drop a column in use.\n", [False]),
    ],
)
def test_only_examples_and_answers_are_joined_and_those_are_no_rules(text, are_items):
    assert [each.is_item for each in learnings(text, 1)] == are_items
