"""Titles that state a memory's claim, and the short forms made from them."""

import re
import unicodedata

from mnemo.routing.lexicon import STOP_WORDS, word_set
from mnemo.vault.names import safe_name

MAX_CHARS = 80
MAX_BYTES = 180
_READ_CHARS = 1500
_CLAIM_WORDS = 4  # Fewer words than this usually name a topic and say nothing about it.
_PUNCTUATION = " ,;:.!?—–-，；：。！？、"

_LEAD_IN = re.compile(
    r"(?:(?:please |just )?(?:remember|note|keep in mind|don'?t forget|запомни(?:те)?|merke?(?: dir)?|recuerda)"
    r",? (?:that|to(?! self\b)|что|dass|que) |(?:it )?turns out,? (?:that )?|(?:today i learned|til|fyi|btw) (?:that )?"
    r"|(?:(?:please )?remember(?: this)?|note(?: to self)?|save this|for the record|for future reference|heads[ -]up"
    r"|til|fyi|btw|psa|nb|tl;dr|ok(?:ay)?|important|reminder|fact|insight|decision|gotcha|rule|lesson(?: learned)?"
    r"|source|preference|correction|запомни(?:те)?|важно|заметка|решение|правило|кстати|merke|wichtig|hinweis|notiz"
    r"|zur info|entscheidung|regel|recuerda|nota|importante|ojo|decisión|regla)(?: ?[:,!]| [—–-]) "
    r"|请?(?:记住|注意|备注|提醒|决定|规则)[:：，,] ?)",
    re.IGNORECASE,
)
_BLOCK_MARK = re.compile(r"(?:> ?)*(?:\[![\w-]+\][+-]? ?|(?:[-*+•]|\d{1,3}[.)]) (?:\[.\] )?)?")
_SENTENCE_END = re.compile(r"[.!?]+[\"”»)]? |[。！？]|\n")
_ABBREVIATIONS = word_set("""
e.g i.e etc vs cf al approx dr mr mrs ms prof st inc fig vol ch pp ca z.b d.h bzw nr sr sra dra т.е т.к см
""")
_CLAUSE_END = re.compile(
    r"[,;:] |[，；：]| [—–-]{1,2} |—| (?=(?:because|since|so|which|weil|porque|потому|поскольку) )", re.IGNORECASE
)
_NEGATION = re.compile(
    r"\b(?:not|never|no|nothing|cannot|\w+n['’]t|не|нет|нельзя|никогда|nicht|nie|niemals|kein\w{0,2}|nunca|jamás)\b"
    r"|不|没|禁止|无法|切勿",
    re.IGNORECASE,
)
# A clause that opens with one of these sets the scene; the claim comes after it.
_SCENE_WORDS = word_set("""
when whenever if after before while although though during in on for at as since because once until unless according
despite with from under когда если после перед при в на для wenn falls nach beim bei im für cuando si después antes
al en para tras según
""")
_COMPARISONS = ("the more ", "the less ", "the longer ", "the bigger ", "чем ", "je ", "cuanto ")
_SCENE_SETTERS = (*(f"{word} " for word in _SCENE_WORDS), *_COMPARISONS, "如果", "当", "在", "由于", "因为", "虽然")
_REASONS = ("because ", "since ", "so ", "which ", "weil ", "porque ", "потому ", "поскольку ", "因为", "所以", "否则")
# A phrase starts at one of these, so the words before it can stand alone.
_PHRASE_STARTS = word_set("""
and or in on at for with by from when while after before during via that if until as whether than и в на для при с
после und mit für bei y en con para por cuando
""")
_MAY_END = word_set("off it them up down out nothing nicht nie")
_WINDOWS_DEVICES = frozenset(
    ["con", "prn", "aux", "nul", *(port + digit for port in ("com", "lpt") for digit in "0123456789")]
)


def make_title(text: str) -> str:
    """The claim of `text` in a few words, safe as a file name and as a link."""
    claim = _opening_claim(_prose(text[:_READ_CHARS]))
    if not any(char.isalnum() for char in claim):
        return "Untitled"
    first_word = claim.split()[0].rstrip(",:")
    if first_word in STOP_WORDS:  # Any other lowercase word may be a command or a name, such as npm.
        claim = claim[0].upper() + claim[1:]
    return safe_name(_shorten(claim))


def slugify(title: str, limit: int = 60) -> str:
    """A kebab-case file stem of at most `limit` characters, in the title's own script."""
    plain = unicodedata.normalize("NFKC", title).lower().replace("'", "").replace("’", "")
    words = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in plain).split()
    whole = "-".join(words)
    slug = whole[:limit].encode()[:MAX_BYTES].decode(errors="ignore")
    if slug != whole and whole[len(slug)] != "-" and slug.rfind("-") >= len(slug) // 2:
        slug = slug[: slug.rfind("-")]
    slug = slug.strip("-") or "note"
    return f"{slug}-note" if slug in _WINDOWS_DEVICES else slug


def one_line(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters, with an ellipsis where it was cut."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    if limit < 1:
        return ""
    space = line.rfind(" ", 0, limit)
    return line[: space if space >= limit // 2 else limit - 1].rstrip(_PUNCTUATION) + "…"


def _prose(text: str) -> str:
    """The text without markup, one block to a line. Code and topic headings count only when there is nothing else."""
    blocks: list[str] = []
    fallback: list[str] = []
    in_code = continues = False
    for raw in text.lstrip("\ufeff").splitlines():
        line = " ".join(raw.split())
        if line.startswith(("```", "~~~")) and line.count(line[:3]) == 1:
            in_code = not in_code
            continue
        mark = _BLOCK_MARK.match(line)
        body = line[mark.end() :] if mark else line
        is_heading = body.startswith("#") and body.lstrip("#").startswith(" ")
        plain = _without_markup(body.strip("# ") if is_heading else body)
        if not any(char.isalnum() for char in plain):
            continues = False
        elif in_code or (is_heading and _size(plain) <= _CLAIM_WORDS):
            fallback.append(plain)
        elif continues and body == line and (plain[0].islower() or len(blocks[-1]) > 60):
            blocks[-1] += " " + plain  # A hard-wrapped paragraph.
        else:
            blocks.append(plain)
            continues = not is_heading
    return "\n".join(blocks or fallback)


def _without_markup(line: str) -> str:
    line = line.replace("[REDACTED]", "REDACTED")
    if "[" in line:
        line = re.sub(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]", r"\1", line)
        line = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", line)
    if "<" in line:
        line = re.sub(r"</?(?:b|i|p|em|strong|code|br|h\d|li|ul)/?>|<!--[^<>]*-->", " ", line)
    if "://" in line:
        rest = re.sub(r"[(<]?https?://\S+", "", line)
        has_words = _size(rest) >= _CLAIM_WORDS
        if has_words:  # an address in brackets is an aside
            line = re.sub(r" \(https?://[^\s()]*+\)", "", line)
        line = re.sub(r"[(<]?https?://(?:www\.)?([^\s/)>]*)(\S*)", r"\1" if has_words else r"\1\2", line)
    if "*" in line or "_" in line:
        line = re.sub(r"(?<![\w*/`])(\*{1,3}|_)(?=[^\W_]|`)([^*_]+)\1(?![\w*/])", r"\2", line)
    if "#" in line:
        line = re.sub(r"(?: #[^\W\d][\w/-]*)+$", "", line)
    return " ".join(line.replace("`", "").replace("~~", "").split())


def _opening_claim(prose: str) -> str:
    """The first sentence, and the next ones too while it is a mere topic or a question."""
    claim = ""
    for sentence in _sentences(prose):
        while lead_in := _LEAD_IN.match(sentence + " "):
            sentence = sentence[lead_in.end() :]
        asks = sentence.endswith(("?", "？", ":", "："))
        if sentence := sentence.strip(_PUNCTUATION.replace("-", "").replace(".", "") + "¿¡").rstrip("."):
            claim = f"{claim} — {sentence}" if claim else sentence
            if _size(claim) >= _CLAIM_WORDS and not asks:
                break
    return claim or prose.replace("\n", " ").strip(_PUNCTUATION)


def _sentences(prose: str) -> list[str]:
    sentences, start = [], 0
    for end in _SENTENCE_END.finditer(prose):
        word = prose[start : end.start()].rpartition(" ")[2].lstrip("(")
        is_initial = len(word) == 1 and word.isupper()
        if end.group() == ". " and (is_initial or word.lower() in _ABBREVIATIONS):
            continue
        sentences.append(prose[start : end.end()].strip())
        start = end.end()
    return [*sentences, prose[start:]]


def _shorten(claim: str) -> str:
    if not _fits(claim):
        claim = re.sub(r" \([^()]*\)|（[^（）]*）", lambda aside: aside[0] if _NEGATION.search(aside[0]) else "", claim)
    if _fits(claim):
        return claim
    breaks = list(_CLAUSE_END.finditer(claim))
    core = _core_start(claim, breaks)
    for end in reversed(breaks):
        head = claim[: end.start()]
        if end.start() > core and _size(head[core:]) >= _CLAIM_WORDS and _fits(head) and not _dangles(head):
            return head
    if _size(_cut(claim)[core:]) >= _CLAIM_WORDS or core == 0:
        return _cut(claim)
    # The point comes too late to fit, so the middle gives way.
    point_ends = (end.start() for end in breaks if _size(claim[core : end.start()]) >= _CLAIM_WORDS - 1)
    point = _cut(claim[core : next(point_ends, len(claim))], share=0.62)
    room = 0.93 - max(len(point) / MAX_CHARS, len(point.encode(errors="replace")) / MAX_BYTES)
    return f"{_cut(claim[:core].rstrip(_PUNCTUATION), share=room)} … {point}"


def _core_start(claim: str, breaks: list[re.Match[str]]) -> int:
    """Where the part begins that a title must reach: after any topic or scene, and up to a negation."""
    citation, colon, _ = claim[:MAX_CHARS].partition(": ")
    is_citation = colon and sum(word.islower() for word in citation.split()) * 3 <= len(citation.split())
    start = len(citation + colon) if is_citation else 0
    for end in (end for end in breaks if end.start() > start):
        clause = claim[start : end.start()]
        is_topic = end.group().strip() in (":", "：", "—") and _size(clause) <= _CLAIM_WORDS + 2
        sets_scene = end.group().strip() in (",", "，") and clause.lower().startswith(_SCENE_SETTERS)
        if not (is_topic or sets_scene) or (is_topic and _NEGATION.search(clause)):
            break
        start = end.end()
    asides = (end for end in breaks if end.start() > start)
    stop = next((end.start() for end in asides if _opens_aside(claim, end)), len(claim))
    negation = _NEGATION.search(claim, start, stop)
    if not negation:
        return start
    before = claim[start : negation.start()].split()
    if before and before[-1].lower() in STOP_WORDS and claim[negation.start() - 1] == " ":
        return max(start, negation.start() - len(before[-1]) - 1)  # "must not", "is never"
    return negation.start()


def _opens_aside(claim: str, end: re.Match[str]) -> bool:
    """Whether what follows only explains the claim, so that a negation in it does not reverse the claim."""
    return end.group().strip() not in (",", "，") or claim[end.end() :].lower().startswith((*_REASONS, "and "))


def _cut(text: str, share: float = 1.0) -> str:
    """The longest start of `text` that fills at most `share` of a title and ends on a whole phrase or word."""
    end = min(len(text), MAX_CHARS)
    while end > 1 and not _fits(text[:end], share):
        end -= 1
    head = text[:end]
    if end < len(text):
        splits_word = text[end] != " " and not _is_ideograph(text[end]) and not _is_ideograph(text[end - 1])
        words = head.split(" ")
        if splits_word and len(words) > 1:
            words.pop()
        following = text[len(" ".join(words)) :].split()[:1]
        if not _PHRASE_STARTS.intersection(following):
            starts = [at for at, word in enumerate(words) if word in _PHRASE_STARTS and at >= len(words) * 0.55]
            if starts and not _NEGATION.search(" ".join(words[starts[-1] :])):
                words = words[: starts[-1]]
        while len(words) > 1 and _dangles(words[-1]):
            words.pop()
        head = " ".join(words).rstrip("的和与或在把被是")
    if head.count("(") > head.count(")") and head.rfind("(") > len(head) // 2:
        head = head[: head.rfind("(")]
    return head.rstrip(_PUNCTUATION) or text[:end]


def _dangles(head: str) -> bool:
    word = head.rpartition(" ")[2].strip(_PUNCTUATION).lower()
    return not word or (word in STOP_WORDS and word not in _MAY_END)


def _fits(text: str, share: float = 1.0) -> bool:
    if len(text) > MAX_CHARS * share or len(text.encode(errors="replace")) > MAX_BYTES * share:
        return False
    name = safe_name(text)  # It may spell a sign out.
    return len(name) <= MAX_CHARS * share and len(name.encode()) <= MAX_BYTES * share


def _size(text: str) -> int:
    """The length in words, counting two ideographs as one."""
    ideographs = sum(map(_is_ideograph, text))
    return ideographs // 2 + sum(any(map(str.isalnum, word)) and not _is_ideograph(word[0]) for word in text.split())


def _is_ideograph(char: str) -> bool:
    return "\u3040" <= char <= "\u9fff"
