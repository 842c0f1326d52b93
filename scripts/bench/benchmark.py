"""Time mnemo's commands as whole processes, beside the floors and the peers on PATH, and print a Markdown report.

Run it with the Python that mnemo is installed in. Every tool gets a temporary home and its own copy of the vault.
The floors import click, yaml and sqlite3, then stat every note or parse its frontmatter. Of several generated
vaults, peers run on the smallest. The `import` and `growth` groups take minutes, and so run only when named.
Compare figures only within one report. Exits with 1 if anything failed.
"""

import argparse
import compileall
import contextlib
import functools
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mnemo
from scripts.bench import agent, growth, health, importing, scenarios, scope, vaults
from scripts.bench.process import BenchmarkError
from scripts.bench.report import report
from scripts.bench.scenarios import PEERS, Bench, Row, floors

SLOW_GROUPS = {**importing.GROUPS, **growth.GROUPS}
GROUPS = {**scenarios.GROUPS, **health.GROUPS, **agent.GROUPS, **scope.GROUPS, **SLOW_GROUPS}


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--vault", type=folder, metavar="DIR", help="measure on copies of this vault")
    source.add_argument("--generate", type=positive, nargs="+", metavar="N", help="or on seeded vaults of N notes")
    groups = [*GROUPS, *PEERS]
    parser.add_argument(
        "--only", action="extend", nargs="+", choices=groups, metavar="GROUP", help=f"any of: {', '.join(groups)}"
    )
    parser.add_argument("--no-peers", action="store_true", help="leave out the peers")
    parser.add_argument("--model", type=folder, metavar="DIR", help="a sentence model, for hybrid recall")
    parser.add_argument("--runs", type=positive, default=7, help="timed runs of a row; slow rows get fewer (default 7)")
    arguments = parser.parse_args()
    if "hybrid" in (arguments.only or ()) and not arguments.model:
        parser.error("the hybrid group needs --model")
    return arguments


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def make_vaults(arguments: argparse.Namespace, scratch: Path) -> Iterator[vaults.Vault]:
    if arguments.vault:
        yield vaults.describe(arguments.vault.name, arguments.vault)
    for count in sorted(set(arguments.generate or ())):
        progress(f"Generating {count:,} notes")
        vaults.generate(scratch / str(count), count)
        yield vaults.describe("Generated", scratch / str(count))


def set_up(bench: Bench, only: list[str] | None, with_peers: bool) -> bool:
    """Add the rows of the chosen groups, and say whether every group could be set up."""
    groups = dict(GROUPS)
    for name, peer in PEERS.items() if with_peers else ():
        if program := shutil.which(name):
            groups[name] = functools.partial(peer, program=str(Path(program).absolute()))
        else:
            progress(f"Leaving out {name}: it is not on PATH")
    bench.rows += floors(bench)
    complete = True
    for name, group in groups.items():
        if name in only if only else name not in SLOW_GROUPS:
            progress(f"Setting up {name} on {bench.vault.notes:,} notes")
            try:
                bench.rows += group(bench)
            except (BenchmarkError, OSError) as error:
                progress(f"Failed: {name}: {error}")
                complete = False
    return complete


def measure(row: Row, number: int) -> None:
    """Run 0 warms the caches and is sampled for memory, so that sampling does not disturb the timed runs."""
    warm_up = number == 0 and not row.slow
    if row.failure or len(row.seconds) == row.max_runs:
        return
    try:
        if row.before:
            row.before()
        command = row.command(number) if callable(row.command) else row.command
        run = row.sandbox.run(command, row.stdin, sample_memory=number == 0)
        if row.check and not row.check(run.stdout):
            raise BenchmarkError(f"it did not do the expected work: {' '.join(run.stdout.split())[:300]}")
        if row.after:
            row.after()
    except (BenchmarkError, OSError, ValueError, KeyError) as error:
        row.failure = str(error)
        progress(f"Failed: {row.name}: {error}")
        return
    row.peak_bytes = row.peak_bytes or run.peak_bytes
    if not warm_up:
        row.seconds.append(run.processor_seconds if row.by_processor else run.seconds)


def main() -> int:
    arguments = parse_arguments()
    compileall.compile_dir(Path(mnemo.__file__).parent, quiet=1)
    with contextlib.ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="mnemo-benchmark-"))).resolve()
        sources = list(make_vaults(arguments, scratch))
        queries = vaults.choose_queries(sources[0].path)
        benches = [Bench(vault, queries, arguments.model, scratch, cleanup) for vault in sources]
        complete = [set_up(bench, arguments.only, bench is benches[0] and not arguments.no_peers) for bench in benches]
        rows = [row for bench in benches for row in bench.rows]
        for number in range(arguments.runs + 1):
            progress(f"Round {number} of {arguments.runs}" if number else "Warming up and measuring memory")
            for row in rows:
                if len(row.seconds) < arguments.runs:
                    measure(row, number)
        print("\n".join(report(benches)), flush=True)
    return 0 if all(complete) and not any(row.failure for row in rows) else 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that watchers and copies are cleaned up
    try:
        sys.exit(main())
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmark: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
