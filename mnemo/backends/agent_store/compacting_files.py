"""Compacting what lies beneath the agent store's index: entries, daily logs and listings."""

import posixpath
import re
from collections.abc import Iterator

from mnemo.backends.agent_store import layout
from mnemo.backends.agent_store.layout import AMENDMENTS, CONFIRMED, CORRECTED, Item, is_entry, row_target
from mnemo.compaction.draft import Draft, appended, essence, label_words
from mnemo.compaction.result import Statement
from mnemo.compaction.verify import is_only_a_link
from mnemo.markdown import frontmatter
from mnemo.markdown.lines import demote_headings, read_lines
from mnemo.markdown.sections import append_to_section

_DAY = re.compile(r"memory/daily/((\d{4}-(?:0[1-9]|1[0-2]))-\d\d)\.md")
# A file with any other property, such as a retention period, keeps it by staying as it is.
_USUAL = {"doc-id", "title", "description", "category", "created", "last-updated", "tags"}
_PROVENANCE = {"kind", "project", "source", "classification-confidence", "origin"}


def statements(draft: Draft) -> Iterator[Statement]:
    """What each entry says now."""
    for path in filter(is_entry, sorted(draft.files)):
        text = draft.files[path]
        said = layout.corrected_or(text, "description") if CORRECTED in text else draft.property_of(text, "description")
        yield Statement(path, said, draft.property_of(text, "project"))


def merge_entries(draft: Draft, today: str) -> None:
    """Make the later of two equal entries an amendment of the earlier, as if it had been saved again."""
    first: dict[tuple[str, ...], str] = {}
    cited = _cited(draft)
    paths = sorted(filter(is_entry, draft.files), key=lambda p: (draft.property_of(draft.files[p], "created"), p))
    for path in paths:
        text = draft.files[path]
        properties, doc_id = draft.parts(text).properties, draft.property_of(text, "doc-id")
        is_plain = set(properties) <= _USUAL | _PROVENANCE and re.fullmatch(layout.ID, doc_id)
        if not is_plain or not (said := _said(draft, text)):
            continue
        into = first.setdefault((layout.store_of(path) or "", draft.property_of(text, "project"), *said), path)
        if into == path or path in cited or "](" in text:
            continue
        kept, kept_id = draft.files[into], draft.property_of(draft.files[into], "doc-id")
        date = layout.created_on(text) or today
        title, description = (draft.property_of(text, name) for name in ("title", "description"))
        wording = title if label_words(description) <= label_words(kept) else f"{title}: {description}"
        again = [Item(wording, doc_id, date, CONFIRMED), *(i for i in layout.items(text) if i.what == CONFIRMED)]
        for item in again:
            if f"<!-- {item.id}" not in kept:
                kept = append_to_section(kept, AMENDMENTS, item._replace(of=kept_id).render())
        draft.files[into] = layout.touched(_with_tags_of(kept, text), today)
        draft.fold_into(path, into)
        draft.did("merged", path, f"into {into}")


def roll_logs(draft: Draft, cutoff: str, today: str) -> None:
    cited = _cited(draft)
    for path in sorted(draft.files):
        match, text = _DAY.fullmatch(path), draft.files[path]
        if not match or match[1] >= cutoff or path in cited:
            continue
        parts = draft.parts(text)
        if parts.problem or not set(parts.properties) <= _USUAL:
            continue
        day, month = match.groups()
        into = layout.entry_path("daily", month)
        log = draft.files.get(into) or layout.header(month, f"The log of {month}", "daily", f"{month}-01")
        labels = (draft.property_of(text, name) for name in ("title", "description"))
        own = [label for label in labels if label not in ("", day, f"The log of {day}")]
        section = "\n\n".join(filter(None, [f"## {day}", *own, _demoted(parts.body, day)]))
        if section not in log:
            log = appended(log, section)
        draft.files[into] = layout.touched(_with_tags_of(log, text), today)
        draft.fold_into(path, into)
        draft.did("rolled", path, f"into {into}")


def rebuild_listings(draft: Draft, today: str) -> None:
    """Give every file one row in its store's README. Whatever else a person wrote there stays."""
    stores = {store for path in draft.files if (store := layout.store_of(path))}
    for store in sorted(stores):
        listing = layout.listing_path(store)
        before = draft.files.get(listing)
        text = tidy_rows(draft, listing, layout.skeleton(listing, today) if before is None else before)
        listed = {row_target(listing, line) for line in text.split("\n")}
        for path in sorted(draft.files):
            if layout.store_of(path) == store and path != listing and path not in listed:
                text = layout.with_row(text, layout.listing_row(path, draft.files[path]))
                draft.did("listed", path)
        if text != before:
            draft.files[listing] = layout.touched(text, today)


def tidy_rows(draft: Draft, source: str, text: str) -> str:
    """Drop plain rows that lead nowhere or come twice. A row that says more is linked to its file's new place."""
    kept, seen, code = [], set(), {line.number for line in read_lines(text) if line.hidden}
    for number, line in enumerate(text.split("\n"), 1):
        target = None if number in code else row_target(source, line)
        home = target and draft.merged.get(target, target)
        if target and home:
            is_spare = target not in draft.files or target in seen
            says_more = home in draft.files and not label_words(line) <= label_words(f"{home} {draft.files[home]}")
            if is_spare and is_only_a_link(line) and not says_more:
                if home == target:
                    draft.did("unlisted", target, "a second row" if target in seen else "its file is gone")
                continue
            if home != target:
                line = re.sub(r"\]\([^()\s]++\)", layout.link_end(home, source), line, count=1)
            seen.add(home)
        kept.append(line)
    return "\n".join(kept)


def _said(draft: Draft, text: str) -> list[str]:
    body = draft.parts(text).body
    body = layout.without(body, [item for item in layout.items(body) if item.what == CONFIRMED])
    framing = (f"# {draft.property_of(text, 'title')}", f"Date: {draft.property_of(text, 'created')}", AMENDMENTS)
    return [essence(line) for line in body.split("\n") if line.strip() and line not in framing]


def _cited(draft: Draft) -> set[str | None]:
    """Files that a text links to, other than by a row: removing one would break that link."""
    return {
        layout.linked(link, path)
        for path, text in draft.files.items()
        for line in text.split("\n")
        if "](" in line
        for link in re.findall(r"\]\([^()\s]++\)", line)[bool(row_target(path, line)) :]
    }


def _demoted(body: str, day: str) -> str:
    body = body.strip("\n").removeprefix(f"# {day}\n") if body.strip() != f"# {day}" else ""
    return demote_headings(body, below=2).strip("\n")


def _with_tags_of(text: str, other: str) -> str:
    own, more = (frontmatter.as_list(frontmatter.split(each).properties.get("tags")) for each in (text, other))
    return text if set(more) <= set(own) else frontmatter.set_properties(text, {"tags": [*dict.fromkeys(own + more)]})


def relinked(text: str, source: str, to: str) -> str:
    """The text with its relative links as they must be written in another file."""

    def moved(link: re.Match[str]) -> str:
        target = posixpath.join("/", posixpath.dirname(source), link[1])
        return f"]({posixpath.relpath(f'/root{target}', posixpath.dirname(f'/root/{to}'))})"

    return re.sub(r"\]\((?!/)([^()<>:\n]{1,500})\)", moved, text)
