"""Which words of a text hold its claim."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from mnemo.text.lexicon import STOP_WORDS, word_set
from mnemo.text.titles.blocks import Block, read_blocks
from mnemo.text.titles.lead_ins import without_lead_in, without_sigh
from mnemo.text.titles.outline import CLAIM_WORDS, outline, size
from mnemo.text.titles.shortening import USUAL_CHARS, fits, shorten

_READ_SENTENCES = 6
_SENTENCE_CHARS = 600
_ERROR_AND_FIX_CHARS = 110

_SENTENCE_END = re.compile(r"(?<=[^\s.!?])(?:[.!?]+ |[.!?]$)|[。！？]")
_ABBREVIATIONS = word_set("""
e.g i.e eg ie vs cf al approx incl esp dr mr mrs ms prof st inc fig vol ch pp ca z.b d.h bzw nr sr sra dra т.е т.к см
""")
# A story's finding follows one of these. They are compiled only for a text that holds one of their words.
_FINDING_WORDS = (
    "turn",
    "cause",
    "culprit",
    "problem",
    "issue",
    "reason",
    "dr:",
    "lesson",
    "takeaway",
    "reali",
    "basically",
    "figured",
)
_FINDING = (
    r"(?i)\b(?:turn(?:s|ed) out(?! to\b),?(?: that)? |(?:tl;?dr|lesson|takeaway): |(?:i|we) reali[sz]ed (?:that )?"
    r"|and basically |figured (?:it|this) out[:,] |figured out that |the reason [^,;]+? (?:was|is) (?:that|because) "
    r"|(?=(?:the )?(?:(?:root|real|actual) (?:cause|problem|issue|reason)|culprit)(?::| was| is) ))"
)
_STORY = (
    r"(?i)\b(?:i|we|my|spent|wasted|lost|been|was|kept|took|tried|thought|finally|debugg\w+|chas\w+|today|yesterday)\b"
)
_DENIAL = (
    r"(?i)(?:(?:it|that|the (?:problem|issue|bug|cause))(?:'?s not| is not| was not| isn'?t| wasn'?t| was never)"
    r"|(?:i |we )?(?:thought|assumed)|(?:it )?looked like) [^,;]+?(?:[,;] (?:but )?| [—–-]+ | but )"
    r"(?!(?:so|and|because|which|or) )"
)
_FIX = r"(?i)\b(?:fix(?:ed)?|solution|solved|workaround|resolved)\b"
_FIX_LABEL = (
    r"(?i)^(?:the )?(?:fix(?:ed)?(?: it)?|solution|solved(?: it)?|workaround|resolved)(?::| is| was| by| with)(?: to)? "
)


def choose_title(text: str) -> str:
    """Pick the text's main claim and shorten it to a title. Empty if the text has no words."""
    blocks = read_blocks(text)
    prose = [block for block in blocks if block.role == "prose"]
    if error := _pasted_error(blocks):
        title = _error_title(error, blocks)
    elif prose:
        title = _prose_title(blocks[blocks.index(prose[0]) :], _topic(blocks))
    else:
        title = shorten(": ".join(block.text for block in blocks[: 2 if _topic(blocks) else 1])[:_SENTENCE_CHARS])
    first_word, _, rest = title.partition(" ")
    # Any other lowercase word may be a command or a name, such as npm, and the `a` of `a || b` is a variable.
    if first_word.rstrip(",:") in STOP_WORDS and (len(first_word) > 1 or rest[:1].isalnum()):
        return title[0].upper() + title[1:]
    return title


def _topic(blocks: list[Block]) -> str:
    return blocks[0].text.rstrip(":") if blocks and blocks[0].role == "topic" else ""


def _pasted_error(blocks: list[Block]) -> Block | None:
    """The error that the text is about, unless its writer opens with a claim of their own."""
    errors = [block for block in blocks if block.role == "error"]
    if not errors:
        return None
    opening = next((block.text for block in blocks[: blocks.index(errors[0])] if block.role == "prose"), "")
    if size(opening) > CLAIM_WORDS and not re.search(
        r"(?i)\b(?:this|following|error|with|got|get|see)\W*$|\bthis\b.*:$", opening
    ):
        return None
    telling = next((error for error in errors if size(error.text) > CLAIM_WORDS), errors[0])
    return errors[-1] if any(block.text.startswith("Traceback") for block in blocks) else telling


def _error_title(error: Block, blocks: list[Block]) -> str:
    """A title of the error message, followed by its fix where there is room."""
    message = (
        re.sub(r"^(?:[a-z_][\w$]*\.)+(?=[A-Z])", "", error.text) if len(error.text) > USUAL_CHARS // 2 else error.text
    )
    message = shorten(_trimmed(next(_sentences(message[:_SENTENCE_CHARS]))))
    remarks = list(map(without_lead_in, islice(_statements(blocks[blocks.index(error) + 1 :]), _READ_SENTENCES)))
    fix = next((remark for remark in remarks if re.search(_FIX, remark)), remarks[0] if remarks else "")
    fix = _trimmed(re.sub(_FIX_LABEL, "fix: ", fix, count=1))
    room = _ERROR_AND_FIX_CHARS - len(message) - len(" — ")
    short = shorten(fix, room) if fix and room > 10 else "…"
    return f"{message} — {short}" if "…" not in short and size(short) > 1 and fits(f"{message} — {short}") else message


def _prose_title(blocks: list[Block], topic: str) -> str:
    sentences = _from_finding(list(islice(_statements(blocks), _READ_SENTENCES)))
    sentences = [said for said in map(without_lead_in, sentences) if any(map(str.isalnum, said))]
    claim, *rest = sentences or [blocks[0].text[:_SENTENCE_CHARS]]
    claim = _without_denial(claim)
    for sentence in rest:
        is_open = claim.endswith(("?", "？", ":", "："))
        if size(claim) >= CLAIM_WORDS and not is_open:
            break
        joined = f"{claim} {sentence}" if is_open else f"{_trimmed(claim)} — {sentence}"
        short = shorten(_trimmed(joined))
        if size(claim) >= CLAIM_WORDS - 1 and ("…" in short or len(short) <= len(claim)) and not is_open:
            break
        claim = joined
    claim = _trimmed(claim)
    needs_topic = size(claim) < CLAIM_WORDS or claim.lower().startswith(("it ", "this ", "they "))
    title = shorten(f"{topic}: {claim}" if topic and needs_topic else claim)
    is_taken_back = (
        bool(rest) and rest[0] not in claim and rest[0].startswith(("But ", "However", "Except ", "Unless "))
    )
    return f"{title}, but …" if is_taken_back and "…" not in title and fits(f"{title}, but …") else title


def _from_finding(sentences: list[str]) -> list[str]:
    """The sentences from the finding on, where the text first tells how it was found."""
    for at, sentence in enumerate(sentences):
        if any(word in sentence.lower() for word in _FINDING_WORDS) and (
            found := re.search(_FINDING, outline(sentence))
        ):
            story, finding = " ".join([*sentences[:at], sentence[: found.end()]]), sentence[found.end() :]
            # A short sentence is kept whole, as its start may name the subject.
            if re.search(_STORY, story) and size(finding) > CLAIM_WORDS and (at or len(sentence) > USUAL_CHARS):
                return [finding, *sentences[at + 1 :]]
    return sentences


def _without_denial(claim: str) -> str:
    """Reduce a long `it's not A, B` or `I thought A, but B` to B."""
    denial = re.match(_DENIAL, outline(claim)) if len(claim) > USUAL_CHARS else None
    return without_lead_in(claim[denial.end() :]) if denial and size(claim[denial.end() :]) > CLAIM_WORDS else claim


def _statements(blocks: list[Block]) -> Iterator[str]:
    """The sentences of the prose, and the list or code that a colon leads up to."""
    sentence = ""
    for at, block in enumerate(blocks):
        if block.is_item and sentence.endswith(":"):
            items = takewhile(lambda each: each.is_item, blocks[at : at + _READ_SENTENCES])
            said = [_trimmed(next(_sentences(item.text[:_SENTENCE_CHARS]))) for item in items]
            sentence = ", ".join(each.partition(": ")[0] if len(said) > 1 else each for each in said)
            yield sentence[:_SENTENCE_CHARS]
        elif block.role == "prose":
            for sentence in _sentences(block.text[: 2 * _SENTENCE_CHARS]):
                yield sentence[:_SENTENCE_CHARS]
        elif sentence.endswith(":"):
            sentence = ""
            yield block.text[:_SENTENCE_CHARS] if "`" in block.text else f"`{block.text[:_SENTENCE_CHARS]}`"


def _sentences(line: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(outline(line)):
        word, after = line[start : end.start()].rpartition(" ")[2], line[end.end() : end.end() + 1]
        is_initial = len(word) == 1 and word.isupper() and line[start : end.start()].istitle()
        goes_on = after.islower() and (word == "etc" or end[0].startswith("..."))
        if end[0].startswith("!") and word.isupper():  # `npm ERR! …`
            continue
        if not (end[0].startswith(".") and (is_initial or goes_on or word.lower() in _ABBREVIATIONS)):
            yield line[start : end.end()].strip()
            start = end.end()
    if line[start:]:
        yield line[start:]


def _trimmed(sentence: str) -> str:
    """Strip closing punctuation. A question keeps its mark, and `git add .` its dot."""
    sentence = sentence.strip(" ,;:—–，；：。！、¡")
    bare = sentence.rstrip(".!")
    sentence = sentence if bare.endswith((" ", "/")) else bare
    return without_sigh(sentence)
