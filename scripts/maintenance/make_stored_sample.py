"""Makes tests/stored/<format version>/: a sample of everything that this release stores, for later ones to open.

python -m scripts.maintenance.make_stored_sample
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from mnemo.config import update_config
from mnemo.state import FORMAT_VERSION
from tests.support import stored
from tests.support.world import World, clean_environment


def use_everything(world: World) -> None:
    project = stored.make_project(world.base)
    world.make_vault({"Mine.md": "A note of my own, about lighthouses.\n"}, cascade={"claude_md": {"enabled": True}})
    os.chdir(project)

    def save(kind: str, text: str, *options: str, code: int = 0) -> str:
        return world.json("save", "--kind", kind, text, *options, code=code)["id"]

    world.run("init", "--agent-store", world.base / "agent")
    old = save("decision", "Session cookies expire after 14 days.")
    world.run("validate", old, "--by", "tests", "--who", "ci")
    world.run("contradict", old, "Session cookies expire after 30 days.")
    save("fact", "The export runs on 4 workers.")
    save("fact", "The export runs on 8 workers.")
    save("rule", "Never log the signing key.", "--paths", "*.py")
    world.run("session", "--focus", "Invoice export", "--open", "Add a load test")
    # With its remote not there yet, the store owes it this entry.
    update_config(
        {"cascade.agent_store.git.enabled": True, "cascade.agent_store.git.remote": str(world.base / "remote.git")}
    )
    save("gotcha", "The proxy strips long headers.")
    world.run("show", "Mine")
    world.run("compile")
    for place in "abcd":
        world.run("patterns", "observe", "Asks for early returns", "--evidence", place)
    for decision in (
        "I'll use Dayjs rather than Moment, since it is smaller.",
        "I'll use Zod rather than Joi, since it infers types.",
    ):
        message = {"session_id": "s", "cwd": str(project), "last_assistant_message": decision}
        world.run("hook", "Stop", stdin=json.dumps(message))
    world.run("review", world.json("recall", "Dayjs")["results"][0]["id"], "--dismiss")
    save("person", "The night shift lead prefers calls.", "--vault", str(world.base / "Drive"), code=1)


if __name__ == "__main__":
    target = stored.SAMPLES / str(FORMAT_VERSION)
    if target.exists():
        sys.exit(f"{target} is released and must not change; raise FORMAT_VERSION to add a sample")
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch).resolve()
        environment = {**clean_environment(base), "MNEMO_TODAY": stored.DAY}
        os.environ.clear()
        os.environ.update(environment)
        use_everything(World(base))
        stored.pack(base, target)
