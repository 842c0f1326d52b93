"""The words around a claim that say nothing: `hmm so turns out`, `Note to self:`, a closing `ugh`."""

import re

from mnemo.text.lexicon import word_set


def _phrases(text: str) -> frozenset[str]:
    return frozenset(" ".join(phrase.split()) for phrase in text.split(","))


_ASKING = ("remember", "note", "keep in mind", "don't forget", "dont forget")
_FINDING = ("found out", "learned", "realized", "realised")
# These go whatever follows them.
_FILLERS = _phrases("""
hm, hmm, hmmm, um, umm, ugh, argh, ah, aha, oh, huh, wow, lol, yeah, yep, welp, oof, anyway, apparently, basically,
actually, alright, also, so, ok so, okay so, wait no, til, til that, fyi, just fyi, btw, fwiw, today i learned,
today i learned that, turns out, turns out that, turned out, turned out that, it turns out, it turns out that,
it turned out that, запомни что, запомните что, merke dass, merke dir dass, recuerda que
""").union(
    (f"{opening}{verb} {word}" for opening in ("", "please ", "just ") for verb in _ASKING for word in ("that", "to")),
    (f"{opening}{verb} that" for opening in ("", "just ", "i ", "i just ", "we ") for verb in _FINDING),
    (f"{opening}{verb}" for opening in ("just ", "i just ") for verb in _FINDING),
)
# After a filler, these show that it was part of the claim: `so many tests fail`, `note to self`.
_BINDING = word_set("far many much long self how why what about")
# These go only before punctuation, as each may also be a claim's subject.
_LABELS = _phrases("""
remember, please remember, remember this, note, notes, note to self, save this, for the record, for future reference,
to summarize, to summarise, in short, heads up, heads-up, psa, nb, tl;dr, tldr, ok, okay, well, important, reminder,
fact, insight, decision, gotcha, rule, lesson, lesson learned, source, preference, correction, found it, got it,
interesting, good to know, observation, figured it out,
finally figured it out, i figured it out, запомни, запомните, важно, заметка, решение, правило, кстати,
merke, wichtig, hinweis, notiz, zur info, entscheidung, regel, recuerda, nota, importante, ojo, decisión, regla
""")
_CHINESE_LABELS = ("记住", "注意", "备注", "提醒", "决定", "规则")
_SIGHS = word_set("ugh lol sigh argh haha smh facepalm btw fyi tbh")
_LONGEST_WORDS = 5


def without_lead_in(sentence: str) -> str:
    bare = sentence.removeprefix("请")
    if bare.startswith(_CHINESE_LABELS) and bare[2:3] in ":：，,":
        return bare[3:].lstrip()
    if " on this" in sentence.lower():  # or every save would wait for the pattern to compile
        sentence = re.sub(r"(?i)^(?:spent|lost|wasted) [\w .]{1,20} on this[:,.] (?=\S)", "", sentence)
    words = sentence.split(" ")
    while count := _lead_in_words(words):
        del words[:count]
    return " ".join(words)


def without_sigh(sentence: str) -> str:
    rest, _, last_word = sentence.rpartition(" ")
    return rest.rstrip(", ") if rest and last_word in _SIGHS else sentence


def _lead_in_words(words: list[str]) -> int:
    for count in range(min(len(words), _LONGEST_WORDS), 0, -1):
        phrase = " ".join(word.rstrip(",:.!…") for word in words[:count]).lower().replace("’", "'")
        following = words[count].lower().rstrip(":,") if count < len(words) else ""
        has_dash = words[count : count + 1] in (["—"], ["–"], ["-"], [":"])
        is_set_off = has_dash or words[count - 1].endswith((":", ",", "!", "."))
        is_filler = phrase in _FILLERS or words[:count] in (["ok"], ["okay"])  # not the OK button
        if (is_filler and following not in _BINDING) or (is_set_off and (is_filler or phrase in _LABELS)):
            return count + has_dash
    return 0
