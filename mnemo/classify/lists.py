"""Whether a text is a list of separate learnings, which can be saved one by one, or must be read whole."""

import re
from itertools import groupby
from typing import NamedTuple

from mnemo.hosts import instructions
from mnemo.markdown.lines import read_lines
from mnemo.text.cues import CUES, VERBS

_LEAST_WORDS = 3  # fewer name a thing, and claim nothing

# A lead-in made only of these says nothing that an item needs.
_FILLER = """
    a an and some few couple several two three four five of the this these my our i we i've we've from for to today
    today's week day session here are is things stuff what learned learnt learning learnings lesson lessons note notes
    til takeaways findings remember keep in mind misc random various key quick more other worth found out
    """
_ANNOUNCES_LEARNINGS = (
    r"\b(?:learn\w*|lessons|til|takeaways|findings|notes|gotchas|pitfalls|quirks|tips|rules|conventions|guidelines"
    r"|decisions|facts|things|remember|выводы|заметки|erkenntnisse|notizen|lecciones|notas)\b|笔记|经验"
)
_ANNOUNCES_STEPS = (
    r"^\W*(?:to|how) |\b(?:steps?|how to|procedure|process|runbook|recipe|checklist|in (?:this )?order|repro\w*"
    r"|шаги|чтобы|schritte|anleitung|pasos)\b|步骤"
)
_FOLLOWS_ON = (
    r"\W*(?:then|next,|after (?:that|this)|afterwards|finally|lastly|step \d|once (?:that|it|this|done)"
    r"|wait (?:for|until)|затем|потом|dann|danach|luego|después)(?!\w)|然后|最后"
)
_LEANS_BACK = r"\W*(?:it|its|it's|they|this|that|these|those|so|but|and|which|because|otherwise)\b"


class Parts(NamedTuple):
    texts: tuple[str, ...] = ()  # each readable alone; none if there is no list to split
    are_steps: bool = False
    are_separate: bool = False  # sure enough to offer a split unasked


def list_parts(text: str) -> Parts:
    """The top-level items of a list, each with the lead-in that it needs, and any paragraphs around them."""
    items = instructions.items(text)
    listed = [item for item in items if item.marker]
    if len(listed) < 2:
        return Parts()
    texts: list[str] = []
    lead_ins: list[str] = []
    lead_in, has_prose = "", False
    chains, left_over = _surroundings(text, items)
    for item, following, chain in zip(items, [*items[1:], None], chains, strict=True):
        if item.marker:
            context = ": ".join(filter(None, map(_subject, (*chain, lead_in))))
            texts.append(f"{context}: {item.text}" if context else item.text)
        elif following and following.marker and _is_lead_in(item.text):
            lead_in = item.text.strip("*_: ")
            lead_ins.append(lead_in)
        elif item.text.startswith(("```", "~~~")) and texts:
            texts[-1] += f"\n\n{item.text}"
        else:
            lead_in, has_prose = "", True
            texts.append(": ".join([*filter(None, map(_subject, chain)), item.text]))
    texts += left_over
    introduction = " ".join([*dict.fromkeys(item.heading for item in listed), *lead_ins]).strip().lower()
    announced = bool(re.search(_ANNOUNCES_LEARNINGS, introduction))
    if _are_steps(listed, introduction, announced=announced):
        return Parts(tuple(texts), are_steps=True)
    stand_alone = all(_stands_alone(item.text) for item in listed)
    return Parts(
        tuple(texts), are_separate=stand_alone and not (has_prose or left_over) and (announced or not introduction)
    )


def _is_lead_in(paragraph: str) -> bool:
    return "\n" not in paragraph and (paragraph.rstrip("*_ ").endswith((":", "：")) or len(paragraph.split()) <= 6)


def _surroundings(text: str, items: list[instructions.Item]) -> tuple[list[list[str]], list[str]]:
    """The headings above each item, and what would otherwise be lost: comments, and headings over nothing."""
    lines, chains, used, end = text.split("\n"), [], set(), 0
    chain: list[tuple[int, str]] = []
    found: list[str] = []
    for item in [*items, None]:
        between = "\n".join(lines[end : item.line - 1 if item else None])
        for hidden, run in groupby(read_lines(between, skip_frontmatter=False), key=lambda line: line.hidden):
            if hidden:
                comments = re.findall(r"(?s)<!--(.*?)(?:-->|\Z)", "\n".join(line.text for line in run))
                found += (comment.strip("# \t\n") for comment in comments)
                continue
            for heading in (line for line in run if line.level and line.content):
                found.append(heading.title)
                chain = [*(each for each in chain if each[0] < heading.level), (heading.level, heading.title)]
        if item:
            chains.append([heading for _, heading in chain])
            used.update(chains[-1])
            end = item.last_line
    return chains, [each for each in found if each not in used and _subject(each)]


def _subject(lead_in: str) -> str:
    """What a lead-in adds to its items: `Playwright tests` of "Things I learned about the Playwright tests"."""
    announcing, *subject = re.split(r" (?:about|on|from|with)(?: the| our)? ", lead_in, maxsplit=1)
    return lead_in if _says_something(announcing) else "".join(filter(_says_something, subject))


def _says_something(words: str) -> bool:
    return bool(set(re.findall(r"[\w']+", words.lower())).difference(_FILLER.split(), "23456789"))


def _are_steps(listed: list[instructions.Item], introduction: str, *, announced: bool) -> bool:
    if any(re.match(_FOLLOWS_ON, item.text.lower()) for item in listed[1:]):
        return True
    if announced and "steps" not in introduction:
        return False
    is_numbered = all(item.marker.strip()[0].isdigit() for item in listed)
    actions = sum(map(_is_action, (item.text for item in listed)))
    return bool(re.search(_ANNOUNCES_STEPS, introduction)) or (is_numbered and 2 * actions > len(listed))


def _is_action(item: str) -> bool:
    """Whether it opens as a step does: with a command, or with a verb other than those that rules open with."""
    word = re.sub(r"\W+", " ", item.lower()).strip().partition(" ")[0]
    return bool(re.fullmatch(r"`[^`]+`\.?", item)) or (word in VERBS and CUES.get(word) != "OBEY")


def _stands_alone(item: str) -> bool:
    is_long_enough = len(item.split()) >= _LEAST_WORDS or (not item.isascii() and len(item) >= 3 * _LEAST_WORDS)
    return is_long_enough and not re.match(rf"\[[ xX]\]|{_LEANS_BACK}", item.lower())
