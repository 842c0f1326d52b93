"""The long fault run. It prints a line of JSON for each part, and exits with 1 if any found a problem.

.venv/bin/python -m scripts.measuring.fault_run [--seed N] [PART ...]
"""

import argparse
import json
import sys
import time
from functools import partial

from tests.faults import crashes, editors, endurance, hazards
from tests.faults.scene import temporary_scene

_LONGER = {"vanishing vault": {"stride": 1}, "corrupt cache": {"rounds": 90}, "torn journal": {"rounds": 40}}

PARTS = {
    "crashes": {name: partial(crashes.crash_at_each_write, set_up=trial) for name, trial in crashes.TRIALS.items()},
    "kills": {"random moments": partial(crashes.random_kills, count=1000)},
    "editors": {
        "in place": partial(editors.crowd, in_place=True, saves_each=50),
        "by rename": partial(editors.crowd, in_place=False, saves_each=50),
    },
    "hazards": {name: partial(hazard, **_LONGER.get(name, {})) for name, hazard in hazards.HAZARDS.items()},
    "hanging": {"cost": hazards.cost_of_hanging},
    "endurance": {"one batch": partial(endurance.many_saves, count=100_000)},
}


def main() -> int:
    parser = argparse.ArgumentParser(description="Try hard to make mnemo lose something.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all by default")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}")
    failed = False
    for part in options.parts or PARTS:
        for name, trial in PARTS[part].items():
            started = time.monotonic()
            with temporary_scene(options.seed) as scene:
                result = trial(scene)
            figures = result if isinstance(result, dict) else {"problems": result}
            problems = figures.pop("problems")
            failed |= bool(problems)
            took = round(time.monotonic() - started)
            print(
                json.dumps({"part": part, "trial": name, **figures, "problems": len(problems), "took": took}),
                flush=True,
            )
            for problem in problems[:5]:
                print(f"  {problem}", file=sys.stderr)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
