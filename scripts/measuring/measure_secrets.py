"""Measure secret masking: the share of fake secrets masked, the share of harmless texts changed, and speed.

Secrets are made from a seed at run time. In a shape, <a20> is 20 random characters of alphabet `a`.
"""

import argparse
import json
import random
import re
import string
import time
from pathlib import Path

from mnemo.masking.secrets import find_secrets, mask

DATA = Path(__file__).parent / "secret_data"
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_uppercase + string.digits,
    "w": string.ascii_letters + string.digits + "_-",
}
TOKEN_CONTEXTS = (
    "The deploy bot still uses {} until Friday.",
    "| staging | {} | expires soon |",
    "```\nVALUE={}\n```",
    "401 for '{}': check its scopes",
    "Старый доступ ({}) отозван",
    '{{"args":["{}"]}}',
)
DRAWS = 6
# Repeated, each makes a finder start again and again.
AWKWARD_UNITS = (
    *("mysql -u ", "echo | ", "a:@tcp(", "\x1b[0m", "[1;", "| password ", "| key |\n|---|\n", "<<< '", " -", "|"),
    *('"name":"password",', "name: token\nvalue: $", "<td>pw</td><td>", "pw=(", "pw=a,bb=", "pw: |\n ", "pw\t"),
)


def fill(shape, rng):
    def draw(slot):
        return "".join(rng.choices(ALPHABETS[slot[1]], k=int(slot[2])))

    return re.sub(r"<([abdhluw])(\d+)>", draw, shape).replace("⏎", "\n")


def read(folder, name):
    return (folder / name).read_text(encoding="utf-8").splitlines()


def leaks(secret, text):
    """Whether any six characters in a row of the secret are left."""
    masked = mask(text)[0]
    return any(secret[at : at + 6] in masked for at in range(max(1, len(secret) - 5)))


def report(label, faults, total):
    print(f"{label}: {len(faults)} of {total} ({len(faults) / total:.1%})")
    for fault in dict.fromkeys(faults):
        print(f"    {fault}")


def measure_speed(harmless, rng):
    paths = (Path(__file__).parents[1] / "training" / "router_data").glob("*.jsonl")
    lines = [line.partition('"text":')[2] for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    notes = ["\n".join([*rng.choices(lines, k=20), rng.choice(harmless)]) for _ in range(6000)]
    seconds = []
    for search in (find_secrets, re.compile(r"\w+").findall):
        start = time.process_time()
        for note in notes:
            search(note)
        seconds.append(time.process_time() - start)
    size = sum(len(note.encode()) for note in notes) / 1e6
    print(f"Scanning {size:.0f} MB: {seconds[0]:.2f} s, {seconds[0] / seconds[1]:.1f} times splitting it into words")


def awkward_text(unit, size):
    return "password | " + unit * (size // len(unit))


def measure_growth():
    def seconds(unit, size):
        text, start = awkward_text(unit, size), time.process_time()
        find_secrets(text)
        return time.process_time() - start

    def keeps_step(unit):
        return any(seconds(unit, 80_000) < 24 * seconds(unit, 10_000) + 0.05 for _ in range(3))  # a core may stall

    faults = [repr(unit) for unit in AWKWARD_UNITS if not keeps_step(unit)]
    report("Awkward texts whose time grows faster than their length", faults, len(AWKWARD_UNITS))


def scan(path):
    """Show what is masked in text that others wrote: a folder's Python files, or the `text` of JSON lines."""
    if path.is_dir():
        texts = [file.read_text(encoding="utf-8", errors="replace") for file in sorted(path.rglob("*.py"))]
    else:
        texts = [json.loads(line)["text"] for line in read(path.parent, path.name)]
    found = [text[max(0, start - 40) : end][:120] for text in texts for _, start, end in find_secrets(text)]
    print(f"{len(found)} masked in {len(texts)} texts of {sum(text.count(chr(10)) + 1 for text in texts)} lines")
    for excerpt in found:
        print(f"    {excerpt!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tuned", action="store_true", help="use the set that the masker was fitted to")
    parser.add_argument("--scan", type=Path, metavar="PATH", help=scan.__doc__)
    options = parser.parse_args()
    if options.scan:
        scan(options.scan)
        return
    rng, folder = random.Random(options.seed), DATA if options.tuned else DATA / "held-out"

    shapes = read(folder, "tokens.txt")
    tokens = [(shape, fill(shape, rng), context) for shape in shapes for context in TOKEN_CONTEXTS]
    missed = [shape for shape, token, context in tokens if leaks(token, context.format(token))]
    report(f"Tokens missed, of {len(shapes)} formats", missed, len(tokens))

    shapes = read(folder, "in-context.txt")
    texts = [(shape, re.split("[«»]", fill(shape, rng))) for shape in shapes for _ in range(DRAWS)]
    missed = [shape for shape, parts in texts if leaks(parts[1], "".join(parts))]
    report(f"Secrets missed, in {len(shapes)} contexts", missed, len(texts))

    harmless = [fill(shape, rng) for shape in read(folder, "harmless.txt")]
    report("Harmless texts changed", [repr(mask(text)[0]) for text in harmless if find_secrets(text)], len(harmless))
    measure_speed(harmless, rng)
    measure_growth()


if __name__ == "__main__":
    main()
