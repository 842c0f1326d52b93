"""What is measured on: vaults, queries and texts to save. All of it is seeded."""

import itertools
import os
import random
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from scripts.bench.floor import notes
from scripts.bench.process import BenchmarkError

CHOICES = (
    ("Postgres", "DynamoDB"),
    ("RabbitMQ", "Kafka"),
    ("SQLite", "flat files"),
    ("Terraform", "shell scripts"),
    ("Redis", "Memcached"),
    ("Go", "Python"),
    ("a hosted service", "building our own"),
)
SUBJECTS = ("audit log", "search page", "billing export", "plugin list", "daily report")
REASONS = (
    "the team already knows how to run it",
    "it costs half as much at our size",
    "the trial showed faster recovery after a crash",
    "support for the other one ends next year",
    "it needs fewer changes to the existing code",
    "customers asked for a simpler setup",
    "backups take minutes instead of hours",
    "its documentation is far better",
    "we can test it without a network",
    "the licence suits a commercial product",
    "memory use stayed flat under heavy load",
)
FUNCTION_WORDS = "the of and to a in is it for we that on as at our how over than because"
VOCABULARY_SIZE = 60_000
NOTES_PER_FOLDER = 250
NOTES_PER_MOC = 100
FIRST_NOTE_TIME = 1_600_000_000


class Vault(NamedTuple):
    name: str
    path: Path
    notes: int
    size: int


def decision(number: int) -> str:
    """A different text for each of the first 385 numbers, since the lengths of the lists share no factor."""
    (winner, loser), subject, reason = (items[number % len(items)] for items in (CHOICES, SUBJECTS, REASONS))
    return f"We chose {winner} over {loser} for the {subject} because {reason}."


def note_paths(folder: Path) -> list[Path]:
    return sorted(Path(entry.path) for entry in notes(folder))


def describe(name: str, folder: Path) -> Vault:
    sizes = [entry.stat().st_size for entry in notes(folder)]
    if not sizes:
        raise BenchmarkError(f"{name} holds no notes: give a folder of Markdown files")
    return Vault(name, folder, len(sizes), sum(sizes))


def copy(source: Path, target: Path, at_most: int | None = None) -> None:
    """Symbolic links become copies, so that no tool can write through one to the original."""
    paths = note_paths(source) if at_most else []
    if not at_most or len(paths) <= at_most:
        shutil.copytree(source, target, ignore=shutil.ignore_patterns(".git"), ignore_dangling_symlinks=True)
        return
    for path in random.Random(0).sample(paths, at_most):
        copied = target / path.relative_to(source)
        copied.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copied)


def choose_queries(folder: Path) -> dict[str, str]:
    """Queries by label, from the words of one longer note, so that a tool that needs every word finds it too."""
    paths = note_paths(folder)
    sample = random.Random(0).sample(paths, min(len(paths), 1000))
    word = re.compile(r"(?<!\S)[^\W\d_]{5,20}(?!\S)")
    texts = (path.read_text("utf-8", "replace").lower() for path in sample)
    word_sets = sorted((set(word.findall(text)) for text in texts), key=len)
    spread = Counter(itertools.chain.from_iterable(word_sets))
    for candidates in word_sets[len(word_sets) * 9 // 10 :]:
        # What is in most notes is a template or a stop word, and nobody searches for it.
        usable = (word for word in candidates if spread[word] <= max(1, len(sample) // 2))
        words = sorted(usable, key=lambda word: (spread[word], word))
        if len(words) >= 5:
            break
    else:
        raise BenchmarkError("the vault has too little text to take queries from: give a larger one")
    return {
        "rare words": " ".join(words[:2]),
        "common words": " ".join(words[-2:]),
        "mixed words": " ".join(words[(len(words) - 1) * step // 4] for step in range(5)),
    }


def generate(folder: Path, count: int) -> None:
    """Notes link only backwards, so a smaller vault is the beginning of a larger one."""
    rng = random.Random(0)
    vocabulary = _vocabulary(rng)
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(length: int) -> str:
        return " ".join(rng.choices(vocabulary, cum_weights=zipf, k=length))

    names: list[str] = []
    for number in range(count):
        area = number // NOTES_PER_FOLDER
        if number % NOTES_PER_MOC == NOTES_PER_MOC - 1:
            kind, name, place = "moc", f"MOC — {rng.choice(vocabulary)} {number}", folder / "Maps"
            body = "\n".join(f"- [[{listed}]]" for listed in names[1 - NOTES_PER_MOC :])
        else:
            kind = rng.choices(("atom", "molecule", "source"), (8, 1, 1))[0]
            name = f"{kind.title()} — {words(4)} {number}"
            place = folder / f"Area {area // 20}" / f"Topic {area}"
            paragraphs = [f"{words(rng.randint(20, 90)).capitalize()}." for _ in range(int(rng.expovariate(0.3)) + 1)]
            if rng.random() < 0.15:
                paragraphs.append(f"```python\n{words(3).replace(' ', '_')} = [[{number}]]\n```")
            # Squaring favours old notes, which become hubs.
            targets = [names[int(rng.random() ** 2 * number)] for _ in range(min(number, rng.randint(0, 6)))]
            if rng.random() < 0.05:
                targets.append(f"Unwritten {words(2)}")
            body = "\n\n".join([*paragraphs, "## Links\n" + "\n".join(f"- [[{target}]]" for target in targets)])
        tags = [kind, *(vocabulary[100 + int(rng.random() ** 3 * 400)] for _ in range(rng.randint(1, 3)))]
        date = f"{rng.randint(2020, 2025)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        place.mkdir(parents=True, exist_ok=True)
        path = place / f"{name}.md"
        header = f"type: {kind}\ntags: [{', '.join(dict.fromkeys(tags))}]\ndate: {date}"
        path.write_bytes(f"---\n{header}\n---\n\n# {name}\n\n{body}\n".encode())
        os.utime(path, (FIRST_NOTE_TIME + number * 60,) * 2)
        names.append(name)


def _vocabulary(rng: random.Random) -> list[str]:
    """Made-up words by rank, with the words of the saved texts among them so that a save has neighbours to weigh."""
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    made_up = ("".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(VOCABULARY_SIZE))
    vocabulary = list(dict.fromkeys(made_up))
    commonest = FUNCTION_WORDS.split()
    saved = set(re.findall("[a-z]+", " ".join(map(decision, range(len(REASONS)))).lower()))
    for word in sorted(saved.difference(commonest)):
        vocabulary.insert(int(30 * 200 ** rng.random()), word)
    return commonest + vocabulary
