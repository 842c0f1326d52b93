"""Rewrite mnemo/text/ordinary-words.txt: the English words that the router's training texts write in lower case."""

import json
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    lower: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for path in (ROOT / "scripts/training/router_data").glob("*.jsonl"):
        rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        # A text without a capital writes names in lower case too.
        for text in (row["text"] for row in rows if row["lang"] == "en" and not row["text"].islower()):
            prose = re.sub(r"`[^`]*`", "", text)
            lower.update(re.findall(r"(?<![\w./@])[a-z]{2,}(?![\w/]|\.\w)", prose))
            capitalised.update(word.lower() for word in re.findall(r"(?<=[a-z,] )[A-Z][A-Za-z]+", prose))
    words = sorted(word for word, uses in lower.items() if uses >= capitalised[word])
    (ROOT / "mnemo/text/ordinary-words.txt").write_text("\n".join(words) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
