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
