"""Compacting Claude Code's memory folder."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan
from mnemo.compaction import prose
from mnemo.compaction.draft import Draft, appended, essence, label_words
from mnemo.compaction.result import Compacted, Statement, compacted
from mnemo.compaction.verify import verify
from mnemo.hosts.claude import memory_index, rollover, topics
from mnemo.hosts.claude.index_rows import ROW_LIMIT, RowContent, cells, reference, width
from mnemo.hosts.claude.memory_index import ARCHIVE_NAME, INDEX_NAME, Row
from mnemo.markdown import frontmatter
from mnemo.markdown.lines import bullet_items, read_line
from mnemo.memory import fingerprint
from mnemo.text.titles import make_title, one_line, slugify
from mnemo.text.triggers import triggers
from mnemo.vault.files import modified_on

INDEXES = (ARCHIVE_NAME, INDEX_NAME)

_TIMELESS = ("user", "feedback")  # how someone likes to work does not go out of date
_DATE = r"\d{4}-\d\d-\d\d"


def compact_folder(change: Change, root: Path, cutoff: str) -> Compacted:
    """Read every file, draft, verify, and only then write."""

    def planner(plan: Plan) -> tuple[Draft, int]:
        paths = {path.relative_to(root).as_posix(): path for path in topics.files(root) if path.is_file()}
        paths |= {name: root / name for name in INDEXES}
        files = {name: text for name, path in paths.items() if (text := plan.read(path)) is not None}
        modified = {name: modified_on(paths[name].stat()) for name in files}
        draft = compact(files, modified, {name for name in files if paths[name].is_symlink()}, cutoff)
        verified = verify(draft, [INDEX_NAME], row_target)
        for name, text in draft.changes(INDEXES):
            if text is None:
                plan.remove(root / name)
            else:
                plan.write(root / name, text)
        return draft, verified

    draft, verified = change.apply(planner)
    result = compacted("memory_dir", root, draft, verified, statements(draft), change.steps, change.dry_run)
    return result._replace(status="written") if change.steps and not change.dry_run else result


def compact(files: Mapping[str, str], modified: Mapping[str, str], pinned: Collection[str], cutoff: str) -> Draft:
    """`modified` has each file's date on disk. `pinned` files are never merged. Rows from before `cutoff` are aged."""
    draft = Draft(files)
    if files:
        draft.files.setdefault(INDEX_NAME, memory_index.SKELETON)
        _move_prose(draft)
        _merge_topics(draft, pinned)
        _drop_second_rows(draft)
        _shorten_rows(draft)
        _list_topics(draft)
        _archive(draft, modified, cutoff)
    return draft


def row_target(path: str, line: str) -> str | None:
    if path not in INDEXES:
        return None
    item = read_line(line)
    parts = [item.content] if item.marker else cells(line) if "|" in line else []
    return next((posixpath.normpath(found.file) for part in parts if (found := reference(part))), None)


def statements(draft: Draft) -> Iterator[Statement]:
    """Each item of a topic file's list, or else its whole text."""
    for path in _topics(draft.files):
        body = _body(draft, path).strip("\n")
        items = [first for item in bullet_items(body) if (first := item.text.partition("\n")[0])]
        yield from (Statement(path, text) for text in (items if len(items) > 1 else [body.strip()]))


def _topics(files: Mapping[str, str]) -> list[str]:
    return sorted(path for path in files if path not in INDEXES)


def _move_prose(draft: Draft) -> None:
    """Move the index's prose into topic files. So too a row whose file is missing: it may be all that is left."""
    index = draft.files[INDEX_NAME]
    numbers = {number for number, _ in memory_index.prose(index)}
    names = {path.casefold() for path in draft.files}
    for row in memory_index.rows(index):
        leads_outside = row.file.startswith(("../", "/", "~")) or "[[" in row.text
        if posixpath.normpath(row.file).casefold() not in names and not leads_outside:
            numbers.update(range(row.line, row.last_line + 1))
    draft.files[INDEX_NAME], passages = prose.lift(index, numbers)
    for passage in passages:
        title = passage.title or "General notes"
        slug = f"notes-{slugify(passage.title or 'general', 34)}"
        said = [line for line in passage.text.split("\n") if not line.startswith("#")]
        head = {"description": one_line(f"{title}: {' '.join(said)}", 150), "metadata": {"type": "project"}}
        for name in (slug, f"{slug}-{fingerprint(passage.text)[:8]}", f"{slug}-{fingerprint(passage.text)}"):
            text = f"{frontmatter.render({'name': name, **head})}\n{passage.text}\n"
            if draft.files.get(f"{name}.md") == text or f"{name}.md" not in names:
                break
        draft.files.setdefault(f"{name}.md", text)
        names.add(f"{name}.md")
        _add_row(draft, f"{name}.md", title)
        draft.did("moved", f"{name}.md", title)


def _body(draft: Draft, path: str) -> str:
    return draft.files[path][frontmatter.body_start(draft.files[path]) :]


def _merge_topics(draft: Draft, pinned: Collection[str]) -> None:
    first: dict[tuple[str, ...], str] = {}
    bodies = {path: _body(draft, path) for path in _topics(draft.files)}
    mentioned = " ".join(body for body in bodies.values() if "[[" in body or ".md" in body.lower())
    # mnemo's own file stays, since corrections and `forget` find it by its id.
    for path in sorted(bodies, key=lambda path: (_own_id(draft, path) or "~", len(path))):
        said = (posixpath.dirname(path), *filter(None, map(essence, bodies[path].split("\n"))))
        if path in pinned or len(said) < 2 or (into := first.setdefault(said, path)) == path:
            continue
        if path in mentioned or f"[[{path[:-3]}" in mentioned:
            continue
        description = topics.parse(draft.files[path], draft.parts).description
        draft.fold_into(path, into)
        _keep_words(draft, into, description or "")
        draft.did("merged", path, f"into {into}")
    for index in (name for name in INDEXES if name in draft.files and draft.merged):
        spare = [row for row in memory_index.rows(draft.files[index]) if posixpath.normpath(row.file) in draft.merged]
        for row in spare:
            _keep_words(draft, draft.merged[posixpath.normpath(row.file)], _wording(row))
        draft.files[index] = memory_index.without_rows(draft.files[index], spare)


def _drop_second_rows(draft: Draft) -> None:
    listed: dict[str, str] = {}
    for index in (name for name in reversed(INDEXES) if name in draft.files):
        again = []
        for row in memory_index.rows(draft.files[index]):
            if row.file in listed and row.file in draft.files:
                again.append(row)
                _keep_words(draft, row.file, _wording(row), listed[row.file])
                draft.did("merged", row.file, "a second row")
            listed.setdefault(row.file, row.text)
        draft.files[index] = memory_index.without_rows(draft.files[index], again)


def _shorten_rows(draft: Draft) -> None:
    for row in memory_index.rows(draft.files[INDEX_NAME]):
        if width(row.text) > ROW_LIMIT and row.file in draft.files and "\n" not in row.text:
            label = re.search(r"\[([^\[\]]{1,100})\]\(", row.text)
            entry = _entry(draft, row.file, label and label[1])
            shorter = memory_index.replace_row(draft.files[INDEX_NAME], row.file, entry)
            new = memory_index.find_row(shorter, row.file)
            if new and width(new.text) <= ROW_LIMIT:
                draft.files[INDEX_NAME] = shorter
                _keep_words(draft, row.file, _wording(row))
                draft.did("moved", row.file, "the words of its overlong row")


def _list_topics(draft: Draft) -> None:
    rows = (row for index in INDEXES for row in memory_index.rows(draft.files.get(index, "")))
    listed = {posixpath.normpath(row.file) for row in rows}
    # Each new row stands in for those added just above it until the end, so that the index stays short to parse.
    above: dict[str, list[str]] = {}
    for path in sorted(set(_topics(draft.files)) - listed, key=lambda path: (_own_id(draft, path) or "", path)):
        _add_row(draft, path, None)
        draft.did("listed", path)
        if row := memory_index.find_row(draft.files[INDEX_NAME], path):
            lines = draft.files[INDEX_NAME].split("\n")
            above[row.text] = []
            if row.line > 1 and lines[row.line - 2] in above:
                previous = lines.pop(row.line - 2)
                above[row.text] = above.pop(previous)
                above[row.text].append(previous)
                draft.files[INDEX_NAME] = "\n".join(lines)
    lines = draft.files[INDEX_NAME].split("\n")
    draft.files[INDEX_NAME] = "\n".join(each for line in lines for each in (*above.pop(line, ()), line))


def _archive(draft: Draft, modified: Mapping[str, str], cutoff: str) -> None:
    index = draft.files[INDEX_NAME]
    aged = [row for row in memory_index.rows(index) if _last_touched(draft, row.file, modified) < cutoff]
    index = memory_index.without_rows(index, aged)
    if (aged or ARCHIVE_NAME in draft.files) and ARCHIVE_NAME not in index:
        index = memory_index.insert_at_top(index, rollover.ARCHIVE_LINK)
    fitted = rollover.fit(index, lambda file: _own_id(draft, file)) or rollover.Fitted(index)
    draft.files[INDEX_NAME] = fitted.text
    if moved := [*aged, *fitted.moved]:
        draft.files[ARCHIVE_NAME] = rollover.archive(draft.files.get(ARCHIVE_NAME, rollover.ARCHIVE_SKELETON), moved)
    for row in moved:
        draft.did("archived", row.file)


def _last_touched(draft: Draft, path: str, modified: Mapping[str, str]) -> str:
    never = "9999"
    if path not in modified or path not in draft.files:
        return never
    topic = topics.parse(draft.files[path], draft.parts)
    if topic.type in _TIMELESS:
        return never
    if topic.date and re.match(_DATE, topic.date):
        return max([topic.date, *re.findall(rf"\*\*Update ({_DATE})", topic.body)])
    return modified[path] if draft.files[path] == draft.before[path] else never


def _own_id(draft: Draft, path: str) -> str | None:
    mark = topics.mark(draft.files.get(path, ""))
    return mark.id if mark else None  # ids sort by time


def _entry(draft: Draft, path: str, title: str | None) -> RowContent:
    topic = topics.parse(draft.files[path], draft.parts)
    text = topic.body.strip() or topic.description or path
    title = title or make_title(topic.description or text)
    return RowContent(path, title, triggers(text, title), topic.date or "", topic.type or "")


def _add_row(draft: Draft, path: str, title: str | None) -> None:
    index, entry = draft.files[INDEX_NAME], _entry(draft, path, title)
    if not memory_index.find_row(index, path):
        index = memory_index.add_row(index, entry)
        if not memory_index.find_row(index, path):  # the index's own style cannot spell this name
            index = memory_index.add_row_early(draft.files[INDEX_NAME], entry)
        draft.files[INDEX_NAME] = index


def _wording(row: Row) -> str:
    """What a row says, without its link."""
    text = " · ".join(cells(row.text)) if row.header else read_line(row.text).content
    return re.sub(rf"\[([^\[\]]{{0,300}})\]\((?:\./)?{re.escape(row.file)}\)", r"\1", text)


def _keep_words(draft: Draft, path: str, label: str, beside: str = "") -> None:
    if not label_words(label) <= label_words(f"{path} {draft.files[path]} {beside}"):
        draft.files[path] = appended(draft.files[path], f"Also listed as: {label}")
