"""Random lives of memories, in two repositories and two vaults, with a person editing the files in between.

Every text has a word that nothing else has, so a search of the disk shows where it is.
"""

import io
import json
import os
import re
import shutil
import sys
import tempfile
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from mnemo.cli.main import _run
from tests.support.world import World, clean_environment, snapshot

STEPS_IN_A_LIFE = 40
REPOS, VAULTS = ("shop", "blog"), ("Notes", "Work")
SHAPES = (
    "The {} queue is drained every night by the billing job",
    "Deploys of {} wait for the schema check\n\nIt takes about a minute.",
    "Keep {} handlers free of network calls",
    "Use `{}_retry()` | not a loop, see [the guide](https://example.com/guide)",
)
KINDS = ("fact", "decision", "gotcha", "preference", "rule")
PLACES = (
    *(("--kind", kind) for kind in (*KINDS, "insight")),
    ("--paths", "src/**"),
    ("--paths", "*.py"),
    ("--always",),
)
any_one = st.integers(0, 99)


@dataclass
class Saved:
    """A memory, with its near repeats and mergers."""

    text: str
    kind: str
    repo: str
    vault: str
    words: list[str]  # the one in its text now comes last
    ids: list[str] = field(default_factory=list)
    is_private: bool = False
    is_hidden: bool = False  # private, and mnemo has had its chance to act on that


class Lives(RuleBasedStateMachine):
    steps = 0

    def __init__(self):
        super().__init__()
        self.base = Path(tempfile.mkdtemp()).resolve()
        self.cleanup = ExitStack()
        self.cleanup.callback(shutil.rmtree, self.base)
        self.cleanup.enter_context(patch.dict(os.environ, clean_environment(self.base), clear=True))
        world = World(self.base)
        for name in REPOS:
            world.make_repo(name, {f"src/{name}.py": name})
        for name in VAULTS:
            (self.base / name).mkdir()
        store = {"enabled": True, "root": str(self.base / "agent")}
        world.make_vault(cascade={"claude_md": {"enabled": True}, "agent_store": store})
        self.saved, self.users_words, self.forgotten, self.listed, self.count = [], set(), set(), "", 0
        self.just_forgotten = set()
        self.mnemo("shop", "Notes", "init", "--yes")

    def teardown(self):
        self.cleanup.close()

    def mnemo(self, repo, vault, *args):
        """The exit code and the JSON of a command. It runs in this process, which is ten times as fast."""
        arguments = ["mnemo", *args, "--json", *(["--vault", str(self.base / vault)] if args[0] != "init" else [])]
        out, errors = io.StringIO(), io.StringIO()
        with (
            chdir(self.base / repo),
            patch.object(sys, "argv", arguments),
            redirect_stdout(out),
            redirect_stderr(errors),
        ):
            code = _run()
        log = self.base / "home/.mnemo/error.log"
        assert not log.exists(), log.read_text()
        return code, json.loads(out.getvalue())

    def word(self):
        self.count += 1
        return "zq" + "".join("bcdfghjklm"[int(digit)] for digit in f"{self.count:03}") + "x"

    def files(self):
        return {
            name: name + data.decode("latin-1") for name, data in snapshot(self.base).items() if "/.git/" not in name
        }

    def visible(self, word):
        """The files in which a person or an agent would come across it."""
        return [
            name for name, text in self.files().items() if word in text and not re.search(r"\.(mnemo|trash)/", name)
        ]

    def own_files(self, memory, folder):
        marks = [rf"(?m)^ *(doc-)?id: \"?{each}" for each in memory.ids]
        found = (
            name
            for name, text in self.files().items()
            if name.startswith(folder) and "/.trash/" not in name and any(re.search(mark, text) for mark in marks)
        )
        return [self.base / name for name in found if name.endswith(".md")]

    def pick(self, number):
        return self.saved[number % len(self.saved)]

    def store(self, memory, code, receipt):
        if code == 0 and receipt["status"] == "saved":
            assert self.visible(memory.words[-1]), "a save exited 0 and kept nothing"
            memory.ids.append(receipt["id"])
            self.saved += [memory] * (len(memory.ids) == 1)

    @rule(
        shape=st.sampled_from(SHAPES),
        kind=st.sampled_from(KINDS),
        repo=st.sampled_from(REPOS),
        vault=st.sampled_from(VAULTS),
        private=st.sampled_from([False, False, False, True]),
        team=st.booleans(),
    )
    def save(self, shape, kind, repo, vault, private, team):
        word = self.word()
        memory = Saved(shape.format(word), kind, repo, vault, [word], is_private=private, is_hidden=private)
        scope = ["--paths", "src/**"] * (kind == "rule") + ["--team"] * team
        self.store(
            memory,
            *self.mnemo(
                repo, vault, "save", "---\nprivate: true\n---\n" * private + memory.text, "--kind", kind, *scope
            ),
        )

    @precondition(lambda self: self.saved)
    @rule(which=any_one, ending=st.sampled_from(["", " as a rule"]))
    def save_again(self, which, ending):
        memory = self.pick(which)
        if memory.kind != "rule" and not memory.is_private:
            saving = ("save", memory.text + ending, "--kind", memory.kind, "--on-duplicate", "create")
            self.store(memory, *self.mnemo(memory.repo, memory.vault, *saving))

    @precondition(lambda self: self.saved)
    @rule(which=any_one, shape=st.sampled_from(SHAPES), repo=st.sampled_from(REPOS))
    def contradict(self, which, shape, repo):
        old, word = self.pick(which), self.word()
        code, receipt = self.mnemo(repo, old.vault, "contradict", old.ids[-1], shape.format(word))
        new = Saved(
            shape.format(word), "rule" if receipt.get("kind") == "rule" else "fact", old.repo, old.vault, [word]
        )
        self.store(new, code, receipt)
        if new.ids and new.kind != "rule":
            shown = self.mnemo(repo, old.vault, "show", new.ids[0])[1]
            new.is_private = new.is_hidden = bool(shown["properties"].get("private"))
            assert shown["supersedes"], "a correction exited 0 and superseded nothing"

    @precondition(lambda self: self.saved)
    @rule(which=any_one, to=st.sampled_from(PLACES), is_undone=st.sampled_from([False, False, True]))
    def move(self, which, to, is_undone):
        memory = self.pick(which)
        run = partial(self.mnemo, memory.repo, memory.vault)
        code, receipt = run("move", memory.ids[-1], *to)
        assert code in (0, 2), receipt
        if code or receipt["status"] != "updated":
            return
        assert receipt["id"] == memory.ids[-1], "a move changed the id"
        listed = [each["kind"] for each in run("list", "--limit", "999")[1]["results"] if each["id"] == receipt["id"]]
        assert listed == [receipt["kind"]], f"after a move it is listed as {listed}"
        assert run("move", receipt["id"], *to)[1]["status"] == "duplicate", "it moved to where it was"
        if is_undone:
            assert run("undo", receipt["id"])[0] == 0
            assert run("show", receipt["id"])[1]["kind"] == receipt["moved_from"], "undo did not move it back"
        else:
            memory.kind = receipt["kind"]

    @precondition(lambda self: self.saved)
    @rule(which=any_one, flag=st.sampled_from(["--team", "--no-team"]))
    def share(self, which, flag):
        memory = self.pick(which)
        code, receipt = self.mnemo(memory.repo, memory.vault, "move", memory.ids[-1], flag)
        assert code in (0, 2), receipt
        if code == 0 and receipt["kind"] != "rule":
            files = (self.base / memory.repo).glob(".agents/memory/*.md")
            is_shared = any(f"\nid: {memory.ids[-1]}" in path.read_text() for path in files)
            is_repeat = any(each["name"] == "team" and each["status"] == "unchanged" for each in receipt["backends"])
            assert is_repeat or is_shared == (flag == "--team"), receipt

    @rule(repo=st.sampled_from(REPOS), vault=st.sampled_from(VAULTS), which=st.none() | any_one)
    def undo(self, repo, vault, which):
        changes = self.mnemo(repo, vault, "log", "--all", "--limit", "100")[1]["changes"]
        named = [changes[which % len(changes)]["id"]] if changes and which is not None else []
        code, answer = self.mnemo(repo, vault, "undo", *named)
        assert (code == 0) == (answer["status"] == "undone")
        if code == 0 and answer["action"] == "save" and all(step["result"] != "kept" for step in answer["steps"]):
            notes = (path for path in self.base.glob("*/**/*.md") if ".trash" not in path.parts)
            assert all(f"\nid: {answer['id']}" not in path.read_text() for path in notes), "undo left the note"

    @precondition(lambda self: self.saved)
    @rule(which=any_one, repo=st.sampled_from(REPOS), vault=st.sampled_from(VAULTS))
    def forget(self, which, repo, vault):
        memory = self.pick(which)
        for path in self.own_files(memory, ""):  # what was written into the memory itself goes with it
            self.users_words -= set(re.findall(r"zq\w+x", path.read_text()))
        for each in memory.ids:
            code, answer = self.mnemo(repo, vault, "forget", each, "--yes")
            assert code == 0 or "no note has" in answer["error"], answer
            self.listed += "\n".join(answer.get("out_of_reach", ()))
        self.saved.remove(memory)
        self.just_forgotten = set(memory.words)
        self.forgotten |= self.just_forgotten

    @rule(repo=st.sampled_from(REPOS), vault=st.sampled_from(VAULTS))
    def consolidate(self, repo, vault):
        answer = self.mnemo(repo, vault, "consolidate", "--dry-run")[1]
        owners = [
            {id(each): each for note in group["notes"] for each in self.saved if note["id"] in each.ids}
            for group in answer["groups"]
        ]
        if owners and all(len(each) == 1 for each in owners):
            for owner, receipt in zip(
                owners, self.mnemo(repo, vault, "consolidate", "--yes")[1]["merged"], strict=True
            ):
                self.store(*owner.values(), 0, receipt)

    @rule(repo=st.sampled_from(REPOS), days=st.sampled_from(["0", "180"]))
    def compact(self, repo, days):
        self.mnemo(repo, "Notes", "compact", "--older-than", days)

    @rule(repo=st.sampled_from(REPOS), vault=st.sampled_from(VAULTS))
    def fix(self, repo, vault):
        code, report = self.mnemo(repo, vault, "health", "--fix", "--rename")
        assert code == 0 and not report["not_fixed"], report["not_fixed"]
        assert not [each for each in report["findings"] if each["check"] == "stale_copy" and each["fixable"]]
        for memory in self.saved:
            memory.is_hidden |= memory.is_private and memory.vault == vault

    @precondition(lambda self: self.saved)
    @rule(which=any_one, edit=st.sampled_from(["reword", "private", "delete", "move", "add"]))
    def edit_a_note(self, which, edit):
        memory, word = self.pick(which), self.word()
        for note in self.own_files(memory, memory.vault):
            text = note.read_text()
            if edit == "reword":
                head, heading, body = re.split(r"(?m)^(# .*)", text, maxsplit=1)
                note.write_text(head + heading + body.replace(memory.words[-1], word, 1))
            elif edit == "private" and "\nprivate:" not in text and "\nkind: rule" not in text:  # a rule is no copy
                note.write_text(text.replace("\nkind:", "\nprivate: yes\nkind:", 1))
                memory.is_private = True
            elif edit == "delete":
                self.users_words -= set(re.findall(r"zq\w+x", text))
                note.unlink()
                memory.is_private = memory.is_hidden  # nothing is left to say that it was
            elif edit == "move":
                (self.base / memory.vault / "Archive").mkdir(exist_ok=True)
                note.rename(
                    self.base / memory.vault / "Archive" / f"Moved {self.count} {len(text)}{note.stem[-3:].strip()}.md"
                )
            elif edit == "add":
                note.write_text(text.replace("\n## Links", f"\nI checked this, {word}.\n\n## Links", 1))
                self.users_words.add(word)
        if edit == "reword":
            memory.text = memory.text.replace(memory.words[-1], word)
            memory.words.append(word)

    @rule(which=any_one, at=any_one)
    def write_in_a_file(self, which, at):
        patterns = (
            "*/MOC*.md",
            "*/CLAUDE.md",
            "*/.claude/rules/*.md",
            "home/.claude/projects/*/memory/*.md",
            "agent/MEMORY.md",
        )
        if paths := sorted(path for pattern in patterns for path in self.base.glob(pattern)):
            path, word = paths[which % len(paths)], self.word()
            path.write_text(f"{path.read_text()}{('- ', '')[at % 2]}My own words, {word}\n")
            self.users_words.add(word)

    @rule(vault=st.sampled_from(VAULTS), which=any_one)
    def write_in_the_diary(self, vault, which):
        folder, word = self.base / vault, self.word()
        (folder / f"Q{which}: plan.md").write_text("A name that breaks sync.\n")
        names = sorted(path.stem for path in folder.glob("*.md"))
        with (folder / "Diary.md").open("a") as diary:
            diary.write(f"Today, {word}: [[{names[which % len(names)]}]], and [[Q{which}: plan]]\n")
        self.users_words.add(word)

    @invariant()
    def promises_hold(self):
        Lives.steps += 1
        files = self.files()
        kept = "".join(text for name, text in files.items() if "/.mnemo/" not in name)
        assert not [word for word in self.users_words if word not in kept], "a line of the user's is lost"
        still_said = set(re.findall(r"zq[a-z]{3}x", kept))
        for name, text in files.items():
            said = set(re.findall(r"zq[a-z]{3}x", text))
            left = said & self.forgotten if Path(name).name not in self.listed else set()
            # What a listed file still says gets into the index, and into the record of a later edit of that file.
            if "/.mnemo/index/" in name:
                left -= still_said
            elif "/.mnemo/journal/" in name:
                left -= still_said - self.just_forgotten
            assert not left, f"{left} was forgotten, but is in {name}"
            if not name.startswith((*VAULTS, "home/.mnemo/")) and "/.superseded/" not in name:
                hidden = {word for each in self.saved if each.is_hidden for word in each.words}
                assert not said & hidden, f"{said & hidden} is private, but is in {name}"
        self.just_forgotten = set()


def live(steps, first_seed=0):
    """Run lives until they have taken this many steps, and return how many they took."""
    Lives.steps, number = 0, first_seed
    while Lives.steps < steps:
        lives = settings(
            max_examples=min(steps // STEPS_IN_A_LIFE, 25),
            stateful_step_count=STEPS_IN_A_LIFE,
            deadline=None,
            database=None,
            derandomize=False,
            phases=["generate"],
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(seed(number)(lambda: Lives()), settings=lives)
        number += 1
    return Lives.steps


if __name__ == "__main__":
    print(f"{live(int(sys.argv[1]), int(sys.argv[2])):,} steps, and every promise held")
