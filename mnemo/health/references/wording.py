"""What the words around a mention say of it: that it is an example, is yet to be made, is gone, or is elsewhere."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from mnemo.health.references.mention import Mention
from mnemo.markdown.code import fenced_blocks, span_at
from mnemo.markdown.lines import Line, is_table_rule, read_lines

# absent: the text does not claim that it is there. doubtful: it may not, so only git's word counts.
Verdict = Literal["", "doubtful", "absent"]

_REACH = 400  # characters to each side
_LINES_BACK = 40
_SHARE_OF_TREE = 0.4
_SENTENCE_END = r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<!\bex)(?<!\bvs)[.!?](?:\*\*)?\s|[。！？]"
_CODE = r"`[^`]*`|\]\([^)]*\)|[\w.-]*\w[/.]\w[\w/.-]+"  # its words are not the sentence's

# The text says that it is not there, or may not be.
_GONE = (
    r"\b(?:removed|deleted|retired|gone|former(?:ly)?|previously|no longer|obsolete|renamed|superseded|replaced"
    r"|(?<!is )(?<!are )(?<!be )used to (?:be|live|have|hold)|(?:was|were|been|got) (?:\w+ )?(?:moved|merged|split"
    r"|folded)|(?:not|n't|never) (?:\w+ )?(?:exists?|created|present|implemented)|n't exist|non-?existent|not yet"
    r"|git-?ignored|untracked|(?:not|never) (?:be )?(?:committed|tracked|checked in|in (?:the |this )?(?:git|repo))"
    r"|local[- ]only|(?:if|when|where|unless|whether) (?:(?:an?|the|it|they|one|file|is|are|already|§"
    r"|or) )*(?:exists?|present|missing|absent)|eliminad[oa]s?|removid[oa]s?|supprimée?s?|entfernt|gelöscht|no existe"
    r"|não existe)\b|已删除|已移除|不存在|废弃|削除|廃止|삭제|удал[её]н"
)
_DENIED = (
    r"(?:\b(?:no|not|never|without|instead of|rather than|old|was|nor|avoid|delete|remove|replaces"
    r"|(?:not|n't)\W+(?:include|have|has|contain|ship|need)\b[^,;—(]{0,20}"
    r"|(?:moved|migrated|ported|extracted|split) (?:out |here )?(?:from|of)"
    r"|(?:refactored|rewritten|evolved|grew|split) (?:out )?(?:from|of) (?:an?|the|one)(?: [\w,-]+){0,3}"
    r"|(?:don't|do not|never)\W+(?:\w+ )?(?:use|create|add|run|write|make|commit|(?:re)?introduce|recreate"
    r"|put)\b[^,;—(]{0,40})[\s*:]|不要[^，；]{0,20}|禁止[^，；]{0,20})"
    r"[\s*:]*+(?:(?:an?|the|any|separate|root|top-level|more) )*(?:§[\s,/、]*(?:or |and )?)*[\s`*\[]*$"
)
_TO_CREATE = r"\b(?:creates?|generates?|produces?)\W*(?:(?:an?|the|new|file|folder|directory|called|named)\W+)*$"
_IS_GENERATED = (
    r"^\W*(?:(?:file|folder|directory|which|is|are|gets?|will|be)\s+)*(?:(?:re|auto-?)?generated|created)\b"
    r"(?! (?!from|when|during)[a-z]{4})"
)
_GONE_HEADING = r"\b(?:removed|deleted|retired|change ?log|recent changes|never do)\b|❌"
_CROSSED_OUT = r"❌[^✅|]*$"

# The text may be inventing it, or speaking of another place.
_EXAMPLE = (
    r"\b(?:e\.?g\b|ex(?=[.:])|examples?(?! (?:of|in)\b)|for instance|such as|like|say|hypothetical|imagine|suppose"
    r"|would|may|might|could|naming|named|(?:kebab|snake|camel|pascal)[-_ ]?case|ejemplos?|exemplos?|exemples?|z\. ?B"
    r"|Beispiel|например|good|bad|wrong)\b|例|比如|如[\s：:`§]|예[:시)]|[❌✗]"
)
_MADE = (
    r"\b(?:creat(?:e[sd]?|ing)|(?:re|auto-?)?generat(?:e[sd]?|ing)|writ(?:es?|ten|ing)|sav(?:e[sd]?|ing)|outputs?"
    r"|produce[sd]?|emit(?:s|ted)?|scaffold\w*|new|download\w*|install(?:s|ed)|cop(?:ies|ied)|artifacts?|at runtime"
    r"|temporary|cached?|logs? to|planned|future|todo|proposed|will|optional(?:ly)?|suggested|consider|cri(?:ar|e)"
    r"|crear?|créer|erstell\w+)\b|创建|新建|生成|输出|作成|出力|생성|созда|\[ \]"
)
_MADE_AFTER = (
    r"\b(?:(?:re|auto-?)?generated|created?(?= (?:it|one|if|by|on|at|when|auto))|(?:is|are|be"
    r"|gets?) (?:\w+ )?(?:created|written|produced)|outputs?|artifacts?|planned|future|todo|optional|if (?:needed"
    r"|any)|to be)\b|\(new\b|生成|생성|反模式"
)
_ADDED = r"\b(?:add|make|into|as)\s+(?:(?:an?|the|it|them) )?(?:file )?[`*]*$"
_ELSEWHERE = (
    r"\b(?:upstream|sibling|(?:other|another|separate|their|target|consumer|consuming|downstream|user's|parent"
    r"|external) (?:\S+ )?(?:repo|repository|repositorie|project)s?|(?:in|from|of) (?:the )?(?!this|the"
    r"|our)\S+ (?:repo|repository)\b(?! root)|branch(?:es)?|bucket|in(?:side)? the (?:container|image|archive)"
    r"|node_modules|mirrors \S+['’]s|inspired by|(?:adapted|borrowed) from|modell?ed (?:on|after))\b"
)
_TO_CHECK = r"\b(?:check|verify|ensure|make sure|confirm|v[ée]rifi\w+|comprueb\w+)\b[^§]{0,30}§\W*(?:exist|is present)"
_DOUBTFUL_HEADING = (
    r"\b(?:examples?|naming|planned|future|roadmap|todo|proposed|recommended|suggested|outputs?|generated"
    r"|anti-?patterns?|target)\b|示例|命名|反模式"
)


class Context(NamedTuple):
    before: str  # the start of its sentence, with `§` for code
    after: str
    lead: str  # what introduces its list, table or block
    heading: str


class Wording:
    def __init__(self, text: str) -> None:
        self._text = text

    def verdict(self, mention: Mention) -> Verdict:
        before, after, lead, heading = self._context(mention)
        near = f"{before[-120:]} § {after[:100]}"
        if _says(_GONE, near) or _says(_DENIED, before[-100:]) or _says(_GONE, lead) or _says(_GONE_HEADING, heading):
            return "absent"
        if _says(_CROSSED_OUT, before[-60:]) or re.match(r"[\s#/*(—–-]*❌", after):
            return "absent"
        if re.search(r"~~[`\[]*$", before) or (
            re.match(r"[`*]*\s*(?:→|->|=>)\s*§", after) and "copy" not in before.lower()
        ):
            return "absent"
        if mention.form != "script" and (_says(_TO_CREATE, before[-60:]) or _says(_IS_GENERATED, after[:60])):
            return "absent"
        if mention.form == "script":
            return (
                "doubtful" if _says(r"\b(?:e\.g|example|such as|planned|future|add|if)\b", f"{lead} {before}") else ""
            )
        introduction = f"{lead} {before}"
        if _says(_EXAMPLE, introduction):
            return "doubtful"
        is_doubtful = mention.form != "link" and (
            _says(_MADE, introduction)
            or _says(_MADE_AFTER, after[:80])
            or _says(_ELSEWHERE, f"{introduction} {after[:60]}")
            or _says(_DOUBTFUL_HEADING, heading)
            or _says(_ADDED, before[-40:])
            or _says(_TO_CHECK, near)
        )
        return "doubtful" if is_doubtful else ""

    def is_beside(self, mention: Mention, path: str) -> bool:
        """Whether its line also names this path, as in "prefer NEW over OLD"."""
        named = rf"(?<![\w/.-])(?:\./)?{re.escape(path)}(?![\w/-]|\.\w)"
        line = self._lines[self._place(mention.start)]
        return bool(re.search(named, f"{self._text[line.start : mention.start]} {self._text[mention.end : line.end]}"))

    def may_be_elsewhere(self, mention: Mention) -> bool:
        before, after, lead, _ = self._context(mention)
        return _says(_ELSEWHERE, f"{lead} {before} {after[:60]}")

    def is_drawn_among(self, mention: Mention, others: Sequence[int]) -> bool:
        """Whether its tree is of this project, since a good part of its lines have one of these sorted offsets."""
        start, end = span_at(self._blocks, mention.start) or (0, 0)
        count = bisect_right(others, end) - bisect_right(others, start)
        is_root = self._place(mention.start) == self._place(start) + 1 and not mention.folder
        return not is_root and count >= max(2, (self._place(end) - self._place(start)) * _SHARE_OF_TREE)

    def headings_over(self, offset: int) -> str:
        return self._headings[self._place(offset)]

    def line_of(self, mention: Mention) -> int:
        return self._lines[self._place(mention.start)].number

    def _context(self, mention: Mention) -> Context:
        at = self._place(mention.start)
        line, text = self._lines[at], self._text
        first = last = at
        block = span_at(self._blocks, mention.start)
        while not block and first > at - 5 and self._continues(first):
            first -= 1
        while not block and last < at + 5 and self._continues(last + 1):
            last += 1
        before = text[max(self._lines[first].start, mention.start - _REACH) : mention.start]
        after = text[mention.end : min(self._lines[last].end - 1, mention.end + _REACH)]
        if block:
            above = self._lines[at - 1].content
            before = f"{above if above.startswith('#') else ''} {before}"
            after = after if mention.form == "tree" else after.partition("#")[2]
            first = self._place(block[0])
        elif before.count("`") % 2:  # it is inside backticks
            before, after = before.rpartition("`")[0], after.partition("`")[2]
        elif mention.form == "link" and before.endswith(("](", "](mdc:")):
            before = before.rpartition("[")[0]
        sentences = re.split(_SENTENCE_END, _words(before))
        lead = self._lead(first, is_item=bool(line.marker or self._lines[first].marker) and not block)
        return Context(
            sentences[-1], re.split(_SENTENCE_END, _words(after))[0], _words(lead), _words(self._headings[at])
        )

    def _continues(self, at: int) -> bool:
        """Whether a line goes on with the paragraph of the one above."""
        if not 0 < at < len(self._lines):
            return False
        above, line = self._lines[at - 1 : at + 1]
        is_text = all(
            each.content and not (each.level or each.hidden or each.content[0] == "|") for each in (above, line)
        )
        return is_text and not line.marker

    def _lead(self, at: int, *, is_item: bool) -> str:
        line = self._lines[at]
        is_row = line.content.startswith("|")
        if not (is_item or is_row or line.hidden):
            return ""
        for place in range(at - 1, max(at - _LINES_BACK, -1), -1):
            above = self._lines[place]
            if is_row and is_table_rule(above.text):
                return self._lines[place - 1].content
            is_beside = is_item and len(above.indent) >= len(line.indent) and (above.marker or above.indent)
            if above.content and not is_row and not is_beside:
                return "" if above.level or above.hidden else re.split(_SENTENCE_END, above.content[-_REACH:])[-1]
        return ""

    def _place(self, offset: int) -> int:
        return bisect_right(self._lines, offset, key=lambda line: line.start) - 1

    @cached_property
    def _lines(self) -> list[Line]:
        return list(read_lines(self._text))

    @cached_property
    def _blocks(self) -> list[tuple[int, int]]:
        return fenced_blocks(self._text, self._lines[0].start).spans

    @cached_property
    def _headings(self) -> list[str]:
        """For each line, the headings that it is under, but for the file's title."""
        found, titles, current = [], dict[int, str](), ""
        for line in self._lines:
            if line.level:
                titles = {level: title for level, title in titles.items() if level < line.level}
                titles[line.level] = line.title[:100] if line.level > 1 or current else " "
                current = " ".join(titles.values())
            found.append(current)
        return found


def _words(text: str) -> str:
    return re.sub(
        _CODE, lambda code: code[0] if code[0].lower() in ("e.g", "e.g.", "i.e.") else "§", text.replace("\n", " ")
    )


def _says(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))
