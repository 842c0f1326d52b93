"""The memory type of a note that nobody gave one, from where it lies and how it opens."""

import re

_SAMPLE_CHARS = 2000

_FORMAL_FROM = 500  # characters
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_INBOX = re.compile(r"(?<![a-z])inbox(?![a-z])|входящие")
_DECISION = re.compile(
    r"\b(?:decided|approved|signed(?![ -](?:in|up|out|into|int|integers?|urls?|commits?|cookies?|tokens?)\b)"
    r"|decision(?=\**:)|решили|решено|утвержд[её]н\w*|подписан\w*)\b|(?m:^#{1,6} decisions?$)"
)
_UNSETTLED = re.compile(r"(?:\bnot|n't|n’t|\bnever|\bnothing|\bto be|\bonce|\bif|\buntil|\bне)(?: \w+){0,2} $|-$")
_DATE = re.compile(
    rf"(?<!\d)(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}})(?!\d)"
    rf"|\b\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}\b|\b{_MONTH} \d\d?(?:st|nd|rd|th)?\b"
)
_MEETING = re.compile(
    r"\b(?:meetings?|met with|stand-?up|retro(?:spective)?|one-on-one|1:1|1-on-1|attendees|sync with"
    r"|встреч\w+|созвон\w*|call(?<!api call)(?<!function call)(?<!method call)(?<!system call)(?<!to call)"
    r"(?<!can call)(?<!we call)(?<!you call)(?!\(| (?:it|the|this)\b))\b"
)
_PROCEDURE = re.compile(r"\b(?:how[ -]to|howto|workflow|playbook|runbook|step[ -]by[ -]step|step 1|инструкция)\b")
_PREFERENCE = re.compile(
    r"\b(?:(?:i|we) (?:\w+ly |always |don['’]t |do not )?(?:prefer|like|love|dislike|hate|favou?r)|prefers|dislikes"
    r"|(?:my|our) (?:\w+ )?(?:style|preferences?|favou?rite)|preference(?=:)|предпочита\w+)\b|(?m:^\W{0,4}prefer\b)"
)
_INFORMAL = re.compile(r"\b(?:i|i['’](?:m|ll|ve|d)|my|todo|tbd|wip|lol|btw|gonna|hmm+|idk)\b(?![./])|- \[ \]|!!|\?\?")


def classify(path: str, title: str, text: str, *, is_dated: bool = False) -> str:
    """The first sign that fits wins. `is_dated` says that its properties hold a date."""
    if _INBOX.search(path.rpartition("/")[0].lower()):
        return "raw"
    sample = f"{title}\n{text[:_SAMPLE_CHARS]}".lower()
    befores = (sample[max(sign.start() - 40, 0) : sign.start()] for sign in _DECISION.finditer(sample))
    if any(not _UNSETTLED.search(before) for before in befores):
        return "decision"
    if _MEETING.search(sample) and (is_dated or _DATE.search(sample)):
        return "episodic"
    if _PROCEDURE.search(sample):
        return "procedural"
    if _PREFERENCE.search(sample):
        return "preference"
    return "semantic" if len(text) > _FORMAL_FROM and len(_INFORMAL.findall(sample)) < 2 else "working"
