import subprocess
import sys

from tests.support.world import CHECKOUT


def test_the_benchmark_measures_commands_and_calls_to_the_server(world):
    options = ["--generate", "10", "--only", "save", "mcp", "--no-peers", "--runs", "1"]
    command = [sys.executable, "-m", "scripts.bench.benchmark", *options]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "| mnemo save" in done.stdout and "MCP" in done.stdout


def test_the_growth_group_compares_two_sizes(world):
    small = "from scripts.bench import benchmark, growth; growth.SIZES = (6, 12); growth._REPEAT_EVERY = 3"
    options = ["--generate", "10", "--only", "growth", "--no-peers", "--runs", "1"]
    command = [sys.executable, "-c", f"{small}; raise SystemExit(benchmark.main())", *options]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "× mnemo consolidate --yes, 6 memories" in done.stdout
