"""Measures whether `mnemo recall --keyword` finds words in each language of Obsidian's help.

    python -m scripts.measuring.measure_languages FOLDER [LANGUAGE]...

FOLDER is a checkout of github.com/obsidianmd/obsidian-help, which has a vault for each language. Words are drawn from
the middle of sentences, among those that at most three notes have. One counts if its note is among the top 10.
Where words are not spaced, a link's label or a bold phrase stands for a word, if a note has it in mid-sentence.

written: the word as it stands. retyped: in upper case, decomposed, without accents, or with vowel points or another
keyboard's letters. inflected: with an article, particle or ending added or taken off, by rule; some are no real words.
shown: the share of the words found as written whose snippet has the word.
"""

import argparse
import random
import re
import tempfile
import unicodedata
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from scripts.measuring.running import run_mnemo

SAMPLE = 60
UNSPACED = {"ja", "km", "th", "zh", "zh-TW"}
INFLECTIONS = {
    "ar": [("^ال(?=...)", ""), ("^(?=[تم])", "ال")],
    "bn": [("(?<=...)(?:ের|গুলো|গুলি|টি|কে)$", "")],
    "el": [("ος$", "ου"), ("εις$", "η"), ("(?<=[ηα])ς$", ""), ("ων$", "α")],
    "fa": [("\u200cهای?$", ""), ("(?<=[^ای])$", "\u200cها")],
    "he": [("^[הובל](?=....)", ""), ("^", "ה")],
    "ko": [("(?<=..)[을를은는의에]$", "도"), ("(?<=..)(?:에서|으로)$", "의")],
    "ru": [("(?:ами|ов|ах)$", "ы"), ("(?:ого|ых|ую)$", "ый")],
    "tr": [("(?<=....)l[ae]r[ıi]n?[ıi]?$", ""), ("(?<=l[ae]r)[ıid].*$", "")],
    "uk": [("(?:ами|ів|ах)$", "и"), ("(?:ого|их|ої|ою)$", "ий")],
}


def without_accents(word: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return bare.translate(str.maketrans("łđıø", "ldio"))


def retypings(language: str) -> list[Callable[[str], str]]:
    special: dict[str, list[Callable[[str], str]]] = {
        "ar": [
            lambda word: "\u064e".join(word),
            lambda word: re.sub("[أإآ]", "ا", re.sub("[\u064b-\u0652]", "", word)),
        ],
        "fa": [lambda word: word.replace("ی", "ي").replace("ک", "ك"), lambda word: word.replace("\u200c", "")],
        "he": ["\u05b8".join],
        "ru": [],
        "uk": [],
    }
    return [str.upper, lambda word: unicodedata.normalize("NFD", word), *special.get(language, [without_accents])]


def sentences(note: str) -> str:
    """The lines of running text, without links and code."""
    body = re.sub(r"(?s)\A---.*?\n---|```.*?```|%%.*?%%|\$\$.*?\$\$", "", note)
    lines = (line for line in body.split("\n") if len(line) > 40 and line[0].isalpha())
    return re.sub(r"\[\[.*?\]\]|\]\(.*?\)|`.*?`|<.*?>|https?://\S+", " ", "\n".join(lines))


def words_of(line: str) -> list[str]:
    runs = groupby(line, lambda char: unicodedata.category(char)[0] in "LM" or char == "\u200c")
    return ["".join(chars) for is_word, chars in runs if is_word]


def sample(vault: Path) -> list[tuple[str, str]]:
    """Words, each with the path of a note that has it."""
    notes = {path.relative_to(vault).as_posix(): path.read_text("utf-8") for path in sorted(vault.rglob("*.md"))}
    if vault.name in UNSPACED:
        labels = re.findall(r"(?:\*\*|\|)([^\x00-\x7f]{2,12})(?:\*\*|\]\])", "\n".join(notes.values()))
        known = {label for label in labels if words_of(label) == [label]}
        runs = {path: " ".join(run[1:-1] for run in words_of(sentences(text))) for path, text in notes.items()}
        pairs = {(word, path) for path, text in runs.items() for word in known if word in text}
    else:
        lines = ((path, line) for path, text in notes.items() for line in sentences(text).split("\n"))
        pairs = {(word, path) for path, line in lines for word in words_of(line)[1:-1] if len(word) > 2}
    is_latin = sum(word[0] < "\u0370" for word, _ in pairs) > len(pairs) * 0.7
    drawn = sorted(pair for pair in pairs if is_latin or not pair[0].isascii())
    random.Random(0).shuffle(drawn)
    lowered = [text.lower() for text in notes.values()]
    return [(word, path) for word, path in drawn[:6000] if sum(word.lower() in text for text in lowered) <= 3]


def questions(language: str, words: list[tuple[str, str]]) -> dict[str, list[tuple[str, str]]]:
    ways, rules = retypings(language), INFLECTIONS.get(language, [])
    retyped = [(ways[number % len(ways)](word), word, path) for number, (word, path) in enumerate(words)]
    inflected = [(re.sub(old, new, word, count=1), word, path) for word, path in words for old, new in rules]
    return {
        "written": words[:SAMPLE],
        "retyped": [(form, path) for form, word, path in retyped if form != word][:SAMPLE],
        "inflected": [(form, path) for form, word, path in inflected if form != word][:SAMPLE],
    }


def measure(vault: Path) -> str:
    figures = []
    with tempfile.TemporaryDirectory() as home:
        for name, asked in questions(vault.name, sample(vault)).items():
            if not asked:
                continue
            arguments = ("recall", f"--vault={vault.resolve()}", "--keyword", "--limit=10", "--batch", "-")
            answers = run_mnemo(home, *arguments, lines=[{"query": query} for query, _ in asked])
            shown = [
                query.lower() in result["snippet"].lower()
                for (query, path), answer in zip(asked, answers, strict=True)
                for result in answer["results"]
                if result["path"] == path
            ]
            figures.append(f"{name} {len(shown)}/{len(asked)}")
            figures += [f"shown {sum(shown)}/{len(shown)}"] if name == "written" else []
    return f"{vault.name:6} {', '.join(figures)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("languages", nargs="*")
    options = parser.parse_args()
    vaults = [each for each in options.folder.iterdir() if re.fullmatch(r"[a-z]{2}(?:-\w\w)?", each.name)]
    for vault in sorted(each for each in vaults if each.name in options.languages or not options.languages):
        print(measure(vault), flush=True)


if __name__ == "__main__":
    main()
