"""Look for input on which a parser's time grows faster than its length.

Each piece of syntax is repeated to a size. Where that is slow enough to time, the size is doubled twice: linear
work then takes 4 times as long, and quadratic work 16 times. Exits 1 if any takes over 9 times, in three tries.
"""

import argparse
import sys
import time
from contextlib import suppress

from mnemo.errors import MnemoError
from tests.support.parsers import PARSERS, PIECES

SHORTEST_SECONDS = 0.002
MOST_GROWTH = 9


def seconds(parse, piece, size):
    text = f"x{piece * (size // len(piece))}x" if piece.isspace() else f"{piece * (size // len(piece))}x"
    start = time.process_time()
    with suppress(MnemoError):
        parse(text)
    return time.process_time() - start


def growth(parse, piece, size):
    least = float("inf")
    for _ in range(3):
        short = seconds(parse, piece, size)
        if short < SHORTEST_SECONDS:
            return 0
        least = min(least, seconds(parse, piece, 4 * size) / short)
        if least <= MOST_GROWTH:
            break
    return least


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of: {', '.join(PARSERS)}")
    parser.add_argument("--size", type=int, default=3000, help="characters before doubling")
    options = parser.parse_args()
    names, faults = options.names or list(PARSERS), 0
    for name in names:
        for piece in PIECES:
            if (times := growth(PARSERS[name], piece, options.size)) > MOST_GROWTH:
                faults += 1
                print(f"{name}: {piece!r} takes {times:.0f} times as long at 4 times the length", flush=True)
    print(f"{faults} of {len(names) * len(PIECES)} inputs to {len(names)} parsers grow faster than linearly")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
