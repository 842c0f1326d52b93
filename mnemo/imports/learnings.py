"""Taking a Markdown file of learnings apart: into its list items, or its sections where those are the entries."""

import re
from collections.abc import Iterator
from itertools import permutations, zip_longest
from typing import NamedTuple

from mnemo.classify.lists import list_parts
from mnemo.dates import parse_date
from mnemo.hosts import instructions
from mnemo.hosts.claude.index_rows import cells
from mnemo.markdown.lines import is_table_rule, read_lines

_MAX_ENTRY_ITEMS = 8  # under a heading of the third level; more are a list of their own
_MAX_ENTRY_CHARS = 12_000
_INTRODUCTION_CHARS = _TOPIC_CHARS = 300
_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|(?:\d\d? [A-Za-z]{3,9}|[A-Za-z]{3,9}\.? \d\d?,?) \d{4}|\d\d?[./]\d\d?[./]\d{4}"
_DATED = (rf"^[\[(*_]{{0,3}}({_DAY})(?:[\])*_:]{{1,4}} *(?:[-–—:] +)?| +[-–—] +)(?=\S)", rf" *[\[(]({_DAY})[\])]\.?\Z")
_FIELD = (
    r"(?i)\W*(?:the )?(?:problem|issue|symptoms?|(?:root )?cause|fix|solution|resolution|context|lessons?|learning|why"
    r"|mistake|correction|rule|prevention|summary|details|what (?:happened|went wrong)|how to apply|date|impact"
    r"|takeaway|examples?|suggested action|pattern|before|after)\W*"
)
_ANY_TABLES = r"(?i)date|example|before|after|details|pattern|why|context|summary|impact"  # columns that say little
_ABOUT_THE_FILE = (
    r"(?i)\b(?:this (?:file|doc\w*|list|page|log)|learn\w+|lessons|found out|notes|gotchas|things|entries|read this"
    r"|newest|append)\b"
)
_GENERAL = r"(?i)\W*(?:(?:key|my|our|the|project|general|misc|other) )?(?:learnings|lessons(?: learn\w+)?|notes|til"
_GENERAL += r"|gotchas|tips|findings|takeaways|entries|log|general|misc\w*|memory(?: index)?)?(?:\.md)?\W*"
_OF_RULES = r"(?i)\W*(?:(?:general|project|coding|code|our|key) )?(?:rules|conventions|guidelines|best practices)\W*"
_RETRACTED = (
    r"deprecated|obsolete|outdated|out of date|superseded|retracted|withdrawn|rejected|reverted|disproved|wrong"
    r"|incorrect|bad|no longer|not (?:true|any ?more)"
)
_STRUCK = r"~~[^~\s]|<(?:s|del|strike)>"
_RETRACTED_ITEM = (
    rf"(?i){_STRUCK}|^\[-\]|^❌|(?:^|[\[(]|[-–—:] )[*_]*(?:{_RETRACTED})\b(?! [a-z]+ [a-z])"
    r"|\bno longer (?:true|appl|need|hold)"
)
_QUALIFYING_HEADING = (
    rf"(?i){_STRUCK}|\b(?:{_RETRACTED}|old|legacy|archived?|historical|myths?|anti-?patterns?|don['’]?ts?|do not|not to"
    r"|avoid|(?:did|does)(?:n['’]t| not) work|proposed|proposals?|ideas|unverified"
    r"|only|if|when|unless|until|while|during|before|after|except)\b|(?:^|/ )(?:on|for|in|with|without) "
)
_QUESTION = r"(?i)\W*(?:Q|question ?\d*|Q ?\d+(?=.*[?？]))[*_]*[:.]"  # but not a quarter
_ANSWER = r"(?i)\W*(?:A|answer)[*_]*:"
_SIDES = (r"(?i)\W*(?:correct|right|good)[*_]*:", r"(?i)\W*(?:wrong|incorrect|bad)[*_]*:")


class Learning(NamedTuple):
    text: str
    line: int
    last_line: int
    title: str | None = None
    topic: str | None = None  # the headings above it
    date: str | None = None
    is_item: bool = False  # of a list, so it may be a rule
    is_introduction: bool = False

    @property
    def section(self) -> str:
        return " / ".join(filter(None, (self.topic, self.title)))

    @property
    def subject(self) -> str:
        """Its topic, without the headings that only say that rules follow."""
        return " / ".join(each for each in (self.topic or "").split(" / ") if not re.fullmatch(_OF_RULES, each))

    @property
    def is_qualified(self) -> bool:
        """Whether it was taken back, or holds only under a condition that its headings state."""
        is_retracted = self.is_item and re.search(_RETRACTED_ITEM, self.text)
        return bool(is_retracted or re.search(_QUALIFYING_HEADING, self.topic or ""))


class _Heading(NamedTuple):
    level: int
    title: str  # without its date; empty if it names no subject
    date: str | None
    at: int  # the index of its line
    is_field: bool = False


def learnings(body: str, first_line: int, *, by_section: bool = False) -> Iterator[Learning]:
    """`body` has no frontmatter. With `by_section`, a list under a heading of its own always stays whole."""
    lines = body.split("\n")
    found = (line for line in read_lines(body, holding="#", skip_frontmatter=False) if line.level and not line.indent)
    headings = [_Heading(0, "", None, -1), *(_heading(line.level, line.title, line.number - 1) for line in found)]
    ends = [*(each.at for each in headings[1:]), len(lines)]
    has_one_title = sum(each.level == 1 for each in headings) == 1
    chain: list[_Heading] = []
    number = 0
    while number < len(headings):
        heading, last = headings[number], number
        chain = [*(each for each in chain if each.level < heading.level), heading]
        start, is_top = heading.at + 1, heading.level <= has_one_title
        items = instructions.items("\n".join(lines[start : ends[number]]), start + first_line)
        items = [row for item in _joined(items, lines, first_line) for row in _rows(item) or [item]]
        while not is_top and last + 1 < len(headings) and headings[last + 1].level > heading.level:
            last += 1
        below = headings[number + 1 : last + 1]
        has_fields = any(each.is_field for each in below if each.level == below[0].level)
        has_fields |= bool(re.match(_QUESTION, heading.title))  # any heading below it is a part of the answer
        is_short = sum(map(len, lines[start : ends[last]])) <= _MAX_ENTRY_CHARS
        has_code = any(line.startswith("```") for line in lines[start : ends[last]])
        has_questions = any(re.match(_QUESTION, each.title) for each in below)
        has_questions |= any(re.match(_QUESTION, each.text) for each in items[1:])
        if has_questions or not (
            is_short and (has_fields or (heading.title and has_code and any(not each.marker for each in items)))
        ):
            last = number
        text = instructions.without_comments("\n".join(lines[start : ends[last]])).strip().removesuffix("\n---").strip()
        date = next((each.date for each in reversed(chain) if each.date), None)
        # The file's title is no topic, unless it takes everything back.
        named = (
            each for each in chain if each.level > has_one_title or re.match(rf"(?i)\W*(?:{_RETRACTED})\b", each.title)
        )
        topics = [each.title[:_TOPIC_CHARS] for each in named if each.title]
        if last > number or (
            items
            and not is_top
            and len(text) <= _MAX_ENTRY_CHARS
            and ((by_section and heading.title) or _is_entry(heading, items, text))
        ):
            stated = re.search(rf"(?im)^\W*(?:date|logged|added)\W+({_DAY})", text)
            date, topic = (stated and _iso(stated[1])) or date, " / ".join(topics[: -1 if heading.title else None])
            yield Learning(text, start + first_line, ends[last] + first_line - 1, heading.title, topic or None, date)
        else:
            yield from _items(items, " / ".join(topics), date, opens=is_top and len(headings) > number + 1, top=is_top)
        number = last + 1


def _heading(level: int, title: str, at: int) -> _Heading:
    date = (day := re.search(_DAY, title)) and _iso(day[0])
    if date:  # within a sentence, it stays
        title = re.sub(rf"^(?:{_DAY})|[\[(](?:{_DAY})[\])]|(?<=[-–—:|,] )(?:{_DAY})$", "", title).strip(" -–—:|,")
    return _Heading(level, "" if re.fullmatch(_GENERAL, title) else title, date, at, bool(re.fullmatch(_FIELD, title)))


def _joined(items: list[instructions.Item], lines: list[str], first_line: int) -> Iterator[instructions.Item]:
    """A question with its answer as one item, and so a right example with its wrong one."""
    groups: list[list[instructions.Item]] = []
    for item in items:
        group = groups[-1] if groups else [item]
        opening = group[0]
        asks = re.match(_QUESTION, opening.text) and not re.match(_QUESTION, item.text)
        is_answer = asks and (not opening.marker or re.match(_ANSWER, item.text))
        is_pair = len(group) == 1 and any(
            re.match(one, opening.text) and re.match(other, item.text) for one, other in permutations(_SIDES)
        )
        if is_answer or is_pair:
            group.append(item)
        else:
            groups.append([item])
    for opening, *rest in groups:
        if rest:
            text = "\n".join(lines[opening.line - first_line : rest[-1].last_line - first_line + 1])
            opening = opening._replace(text=instructions.without_comments(text), last_line=rest[-1].last_line)
        yield opening


def _rows(item: instructions.Item) -> list[instructions.Item]:
    """The rows of a table of learnings, as list items. Any other table has none, and stays whole."""
    lines = item.text.split("\n")
    if item.marker or len(lines) < 3 or not is_table_rule(lines[1]):
        return []
    columns, rows = cells(lines[0]), []
    if not any(re.fullmatch(_FIELD, each) and not re.search(_ANY_TABLES, each) for each in columns):
        return []
    for number, line in enumerate(lines[2:], item.line + 2):
        said = list(zip_longest(columns, cells(line), fillvalue=""))
        day = next((each for each in said if re.fullmatch(_DAY, each[1])), None)
        said = [each for each in said if each[1] and each is not day]
        text = "\n".join(f"{column}: {cell}" if column and said[1:] else cell for column, cell in said)
        if text:
            rows.append(
                item._replace(text=f"{day[1]}: {text}" if day else text, line=number, last_line=number, marker="- ")
            )
    return rows


def _is_entry(heading: _Heading, items: list[instructions.Item], text: str) -> bool:
    """Whether a section is one learning, whose parts would say little alone."""
    listed = [item for item in items if item.marker]
    labels = [label[0].lower() for item in items if (label := re.match(rf"{_FIELD}:", item.text))]
    if len(set(labels)) > 1 and labels.count(labels[0]) == 1:
        return True
    if not heading.title:
        return False
    if re.match(_QUESTION, heading.title) or re.match(_ANSWER, text):
        return True
    if any(re.match(_QUESTION, item.text) for item in items[1:]):
        return False
    has_prose = any(not item.marker and not item.text.rstrip("*_").endswith(":") for item in items)
    asks = heading.title.endswith(("?", "？"))
    are_names = 2 * sum(len(item.text) < 16 for item in listed) > len(listed)
    if not listed or (len(listed) <= _MAX_ENTRY_ITEMS and (heading.level > 2 or heading.date or has_prose or asks)):
        return True
    return are_names or list_parts(f"# {heading.title}\n{text}").are_steps


def _items(
    items: list[instructions.Item], topic: str, date: str | None, *, opens: bool, top: bool
) -> Iterator[Learning]:
    """`top` is for what stands under the file's title, and `opens` if sections follow that."""
    first_listed = next((at for at, item in enumerate(items) if item.marker), len(items) if opens else 0)
    lead_in = ""
    for at, item in enumerate(items):
        text, own_date = re.sub(r"^\[[ xX]\] +", "", item.text), None
        for pattern in _DATED:
            if (dated := re.search(pattern, text)) and (day := _iso(dated[1])) and not own_date:
                text, own_date = text[: dated.start()] + text[dated.end() :], day
        leads = not item.marker and "\n" not in text and at + 1 < len(items) and bool(items[at + 1].marker)
        if leads and text.rstrip("*_").endswith(":") and len(text) < 100:
            lead_in = "" if re.fullmatch(_GENERAL, text) else text.strip("*_: ")
            continue
        lead_in = lead_in if item.marker else ""
        is_framing = (top and at < first_listed and re.search(_ABOUT_THE_FILE, text)) or (
            not item.marker and re.match(r"(?i)\W*last updated", text)
        )
        yield Learning(
            text,
            item.line,
            item.last_line,
            topic=" / ".join(filter(None, (topic, lead_in))) or None,
            date=own_date or date,
            is_item=bool(item.marker) and not any(re.match(each, text) for each in (_QUESTION, *_SIDES)),
            is_introduction=bool(is_framing) and len(text) <= _INTRODUCTION_CHARS,
        )


def _iso(written: str) -> str | None:
    day = parse_date(written)
    return day.isoformat() if day else None
