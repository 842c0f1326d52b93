"""What every backend promises over a memory's whole life, through the `mnemo` command."""

import json
import shutil
import sys
import uuid
from pathlib import Path

import pytest

from mnemo.backends.registry import BACKENDS, SHARED
from mnemo.changes.locks import write_lock
from tests.support.claude_mem import RealWorker
from tests.support.world import CHECKOUT, snapshot

TOY_LINE = '    "toy": Registration("mnemo.backends.toy", "decision correction"),\n'
KINDS = {"project_rules": "rule", "claude_md": "gotcha"}
# Where each keeps its files, and a file that a person might move with its new place.
FOLDERS = {
    "obsidian": ("Notes", "Atom*.md", "Archive/Renamed.md"),
    "memory_dir": ("home/.claude", "projects/*/memory/the-*.md", "renamed.md"),
    "agent_store": ("agent", "memory/decisions/*/README.md", "../renamed/README.md"),
    "project_rules": ("shop/.claude", "rules/*.md", "more/renamed.md"),
    "claude_md": ("shop", "CLAUDE.md", ".claude/CLAUDE.md"),
    "team": ("shop/.agents", "memory/*.md", "more/renamed.md"),
    "toy": ("home/cards", "*.md", "renamed.md"),
}


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    with RealWorker(tmp_path_factory.mktemp("claude-mem")) as running:
        yield running


@pytest.fixture(scope="module")
def with_toy(tmp_path_factory):
    """mnemo's source, with one more module and one more line."""
    folder = tmp_path_factory.mktemp("with-toy")
    backends = shutil.copytree(CHECKOUT / "mnemo", folder / "mnemo") / "backends"
    shutil.copy(Path(__file__).with_name("toy.py"), backends)
    head, opening, rest = (backends / "registry.py").read_text().partition('    "drafts":')
    (backends / "registry.py").write_text(head + TOY_LINE + opening + rest)
    return folder


class Home:
    """A machine on which only the vault and one other backend are on."""

    def __init__(self, name, world, request):
        self.name, self.world, self.kind = name, world, KINDS.get(name, "decision")
        self.has_note = self.kind != "rule"
        self.worker = request.getfixturevalue("worker") if name == "claude_mem" else None
        self.env = {"PYTHONPATH": str(request.getfixturevalue("with_toy"))} if name == "toy" else {}
        self.first, self.second = (
            f"zq{uuid.uuid4().hex[:6]}".translate(str.maketrans("0123456789", "ghijklmnop")) for _ in "ab"
        )
        self.switch(on=True)
        if name == "agent_store":
            self.run("init", "--yes")

    def switch(self, *, on):
        cascade = {name: {"enabled": name == "obsidian"} for name in BACKENDS}
        settings = {"agent_store": {"root": str(self.world.base / "agent")}}.get(self.name, {})
        cascade[self.name] = {"enabled": on, **settings, **({"url": self.worker.url} if self.worker else {})}
        self.world.make_vault(cascade=cascade)

    def run(self, *args, **options):
        return self.world.json(*args, env=self.env, **options)

    def saving(self):
        scope = ["--paths", "src/**"] * (self.kind == "rule") + [f"--{self.name}"] * (self.name in SHARED)
        return ["save", f"The {self.first} queue is drained by hand", "--kind", self.kind, *scope]

    def save(self):
        receipt = self.run(*self.saving())
        assert [each["status"] for each in receipt["backends"] if each["name"] == self.name] == ["written"]
        return receipt["id"]

    def hold(self):
        impatient = "import mnemo.cascade.save as s, mnemo.cli.main as m; s._LOCK_SECONDS = 0; m.main()"
        with write_lock():
            receipt = self.run("-c", impatient, *self.saving(), command=sys.executable, code=1)
        assert receipt["status"] == "held"
        return receipt["id"]

    def correct(self, ref):
        return self.run("contradict", ref, f"A job called {self.second} empties it now")["id"]

    def has(self, word):
        """Whether whoever reads this backend would find the word in a text; a link may keep an older name."""
        if self.worker:
            return any(f"{word} " in each["narrative"].partition("\n")[0] for each in self.worker.observations())
        files = snapshot(self.world.base / FOLDERS[self.name][0]).items()
        lines = [
            line for name, data in files if not name.startswith((".git/", ".trash/")) for line in data.splitlines()
        ]
        return any(f"{word} ".encode() in line and "Atom — ".encode() not in line for line in lines)

    def traces(self, word):
        on_disk = [name for name, data in snapshot(self.world.base).items() if word.encode() in name.encode() + data]
        return on_disk + [
            each["id"] for each in (self.worker.observations() if self.worker else ()) if word in json.dumps(each)
        ]

    def recalled(self, word):
        return [hit["snippet"] for hit in self.run("recall", word, "--keyword")["results"] if word in hit["snippet"]]

    def edit_note(self, old, new):
        note = next(self.world.vault.glob("Atom*.md"))
        note.write_text(new.join(note.read_text().rsplit(old, 1)))

    def move_files(self):
        if not self.worker:
            folder, pattern, new_place = FOLDERS[self.name]
            [path] = (self.world.base / folder).glob(pattern)
            (path.parent / new_place).parent.mkdir(exist_ok=True)
            path.rename(path.parent / new_place)


@pytest.fixture(params=[*BACKENDS, "toy"])
def home(request, world, repo):
    return Home(request.param, world, request)


def test_save_recall_correct_undo_forget(home):
    first = home.save()
    assert home.has(home.first) and len(home.recalled(home.first)) == 1
    assert home.run(*home.saving())["status"] == "duplicate"

    home.correct(first)
    assert home.has(home.second) and len(home.recalled(home.second)) == 1 and not home.recalled(home.first)
    assert home.run("undo")["status"] == "undone"
    assert home.has(home.first) and not home.has(home.second) and len(home.recalled(home.first)) == 1

    second = home.correct(first)
    home.run("forget", second, "--yes")
    home.run("forget", first, "--yes")
    assert home.traces(home.first) == home.traces(home.second) == []


def test_the_copy_follows_a_note_that_is_edited_and_made_private(home):
    memory = home.save()
    if home.has_note:
        home.edit_note(f"The {home.first} queue", f"The {home.second} queue")
        home.run("health", "--fix")
        assert home.has(home.second) and len(home.recalled(home.second)) == 1
        assert home.run("health", "--check", "stale_copy")["findings"] == []

        home.edit_note("\nkind:", "\nprivate: true\nkind:")
        home.run("health", "--fix")
        assert all(
            name.startswith(("Notes/", "home/.mnemo/")) for name in home.traces(home.first) + home.traces(home.second)
        )

        home.edit_note("\nprivate: true", "")
        home.run("health", "--fix")
        assert home.has(home.second)
    home.run("forget", memory, "--yes")
    assert home.traces(home.first) == home.traces(home.second) == []


def test_a_private_memory_reaches_only_the_vault(home):
    receipt = home.run(
        "save",
        f"---\nprivate: true\n---\nThe {home.first} queue is drained",
        "--kind",
        home.kind,
        *[f"--{home.name}"] * (home.name in SHARED),
    )
    assert [each["name"] for each in receipt["backends"] if each["status"] == "written"] == ["obsidian"]
    assert all(name.startswith(("Notes/", "home/.mnemo/")) for name in home.traces(home.first))


@pytest.mark.parametrize("ending", ["undo", "forget"])
@pytest.mark.parametrize("since", ["switched off", "held", "moved"])
def test_it_is_taken_back_whatever_happened_since(home, since, ending):
    memory = home.hold() if since == "held" else home.save()
    if since == "switched off":
        home.switch(on=False)
    elif since == "moved":
        home.move_files()
    home.run(ending, memory, *["--yes"] * (ending == "forget"))
    home.switch(on=True)
    home.run("retry")
    assert not home.has(home.first) and not home.recalled(home.first)
    assert ending == "undo" or home.traces(home.first) == []


def test_a_held_save_arrives_once(home):
    home.hold()
    assert [home.run("retry")["delivered"] for _ in range(2)] == [1, 0]
    assert home.has(home.first) and len(home.recalled(home.first)) == 1
