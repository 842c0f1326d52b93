"""Strips a text of what says nothing about its subject: trailers, licence notices, labels, headings and code."""

import re

from mnemo.markdown.lines import read_line
from mnemo.text.lexicon import STOP_WORDS

_READ_CHARS = 4000
_LABEL_WORDS = 5

_TRAILER = (
    r"(?i)[ \t>]*+(?:(?:[\w-]+-(?:by|to|id|on|with)|cc|author|committer|authordate|commitdate):"
    r"|(?:fixes|closes|resolves|refs?|bug|issue|link|see-also):? +(?:(?=[^\s\d/]*+[\d/])\S++ *+)++(?:\(.*\))?$"
    r"|date: +\w{3},? |commit [0-9a-f]{7}|\(cherry picked |\W*+(?:generated|made) (?:with|by) (?:\[|\S+(?: \S+)?$))"
)
_NOTICE = (
    r"(?i)spdx-|copyright (?:\(c\)|©|\d{4})|(?:©|\(c\)) ?\d{4}|all rights reserved|^\W*+licensed (?:under|to) "
    r"|permission is hereby granted|is free software|\bas is\W+ (?:basis|without)|without (?:any )?warrant"
    r"|redistributions? (?:and use|of source|in binary)|(?:copy of|see) the (?:gnu [\w ]{0,30})?licen[sc]e\b"
    r"|this (?:source code|file|software|code|work|program|project|patch) (?:\w+ )?is (?:licensed|governed|subject to"
    r"|released under|distributed)|the above copyright|^\W*+(?:[\w.-]++ ){1,4}licen[sc]e\W*+(?:version \S+)?$"
)
_NOTICE_HINTS = ("licen", "copyright", "©", "(c)", "spdx", "warrant", "reserved", "hereby", "free software", "redistr")


def own_words(text: str) -> str:
    """The start of a text without its trailers, licence notices, labels and headings. Code stays."""
    text = text[:_READ_CHARS].replace("’", "'").replace("\r\n", "\n").replace("[REDACTED]", "REDACTED")
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)
    may_have_notice = any(hint in text.lower() for hint in _NOTICE_HINTS)
    kept, in_notice, in_code = [], False, False
    for line in text.split("\n"):
        if line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2:
            in_code, line = not in_code, "```"
        # A notice runs to the end of its paragraph, or of its comment.
        is_comment = line.lstrip().startswith(("#", "/", "*", "--", ";"))
        in_notice = in_notice and bool(line.strip()) and (is_comment or not in_code)
        if in_notice:
            continue
        if may_have_notice and (notice := re.search(_NOTICE, line)):
            in_notice, line = True, line[: line.rfind(". ", 0, notice.start()) + 1]
        elif "\n" in text and re.match(_TRAILER, line):
            line = ""
        elif "-by:" in line.lower():  # a message that lost its line ends
            line = re.split(r"(?i)(?<![\w-])[\w-]+-by:", line)[0]
        kept.append(line if in_code else _without_label(line))
    return "\n".join(kept)


def _without_label(line: str) -> str:
    if "**" in line or "__" in line:
        line = re.sub(r"(?<![\w/*`])(\*\*|__)(?=[^\s/])(.{1,200}?)(?<=[^\s/])\1(?![\w/.]\w|[(`])", _unbolded, line)
    return _code_of(line) if _is_heading(line) else line


def _unbolded(match: re.Match[str]) -> str:
    line, inner = match.string, match[2]
    if match[1] == "__" and inner.islower() and inner.isidentifier():  # __init__
        return match[0]
    opens_line = not any(map(str.isalpha, line[: match.start()].replace("[x]", "")))
    after = line[match.end() :].lstrip()
    is_label = inner.endswith(":") or after.startswith(":") or (opens_line and not after[:1].islower())
    return f"{_code_of(inner)}." if is_label and len(inner.split()) <= _LABEL_WORDS else inner


def _is_heading(line: str) -> bool:
    """Whether a line is in Title Case or in capitals, where a capital no longer shows a name."""
    is_marked = read_line(line).level
    words = [word.strip("#*-:,()") for word in line.split()]
    words = [word for word in words if word.replace("-", "").isalpha() and word not in STOP_WORDS]
    if not all(word[0].isupper() for word in words):
        return False
    is_sentence = line.rstrip().endswith((".", "!", "?")) or "," in line or not line.isascii()
    has_verb = any(verb in line for verb in (" is ", " was ", " has ", " are "))
    return bool(is_marked) or (len(words) > 2 and not is_sentence and not has_verb and not _looks_like_code(line))


def _looks_like_code(line: str) -> bool:
    return any(mark in line for mark in "_=/`") or any(map(str.isdigit, line))


def _code_of(label: str) -> str:
    """The files and identifiers in a label, which are kept when the label is removed."""
    return " ".join(re.findall(r"`[^`]+`|\b\w+(?:_|\.(?=[a-z]))[\w.]*\w", label))


def without_code(text: str) -> str:
    """Replace code, addresses and masked secrets with a semicolon."""
    return re.sub(r"(?s:```.*?(?:```|\Z))|`[^`\n]*`|\b\w{2,9}://\S+|\]\([^()\s]*\)|REDACTED", ";", text)
