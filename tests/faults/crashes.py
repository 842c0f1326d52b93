"""Kill a command at each of its writes in turn, or a save at a random moment; then recover and audit."""

import itertools
import re
import shutil
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from tests.faults.children import at_write, batch, die, run
from tests.faults.scene import SCRATCH, TOKEN, files_in
from tests.support.world import git, write_files


class Trial(NamedTuple):
    command: Sequence[str]
    # What must hold at the very moment of the crash.
    meanwhile: Callable[[], list[str]]
    # Whether a held save finishes it. Otherwise the user runs the command again.
    by_retry: bool = False
    # Whether `mnemo undo` must then give back the files as they were.
    undoable: bool = True


def crash_at_each_write(scene, set_up, stride=1):
    """After recovery, the files must be just as an undisturbed run leaves them."""
    trial = set_up(scene)
    pristine = scene.base.with_name(f"{scene.base.name}-pristine")
    shutil.copytree(scene.base, pristine)
    before = _contents(scene)
    problems = run(*trial.command).problems(0)
    expected = _contents(scene)
    problems += ["the command changes nothing, so this trial shows nothing"] * (expected == before)
    crashes = 0
    for number in itertools.count(scene.random.randint(1, stride), stride):
        _restore(scene, pristine)
        if not run(*trial.command, prepare=at_write(number, die)).killed:
            break
        crashes += 1
        found = trial.meanwhile()
        changes = 1
        if trial.by_retry and scene.held():
            found += run("retry").problems(0)
        elif (now := _contents(scene)) != expected or not trial.undoable:
            changes += now != before
            found += run(*trial.command).problems(0)
        found += _differences(expected, _contents(scene), "after recovery")
        found += [f"left in the outbox: {path.name}" for path in scene.mnemo_home.glob("outbox/*")]
        if trial.undoable:
            for _ in range(changes):
                found += run("undo").problems(0)
            found += _differences(before, _contents(scene), "after undo")
        problems += [f"write {number}: {problem}" for problem in found + scene.exposed()]
    shutil.rmtree(pristine)
    return {"crashes": crashes, "problems": problems + ["nothing was killed"] * (not crashes)}


def random_kills(scene, count):
    """Half of the killed saves are typed again, as a user who got no receipt would."""
    problems, kills, durations = [], 0, []
    while kills < count:
        save = scene.new_save()
        started = time.monotonic()
        child = batch([save])
        # Every tenth runs to its end, and so tells how long a save takes by now.
        is_timed = len(durations) <= kills // 10
        if not is_timed:
            time.sleep(scene.random.uniform(0, durations[-1] * 1.1))
            child.kill()
        child.wait()
        durations += [time.monotonic() - started] * is_timed
        kills += child.killed
        if child.killed and not child.receipts and scene.random.random() < 0.5:
            child = batch([save]).wait()
        scene.heard([save], child.receipts)
        problems += [] if child.killed else child.problems(0)
        problems += scene.audit() if is_timed else []
    _saved(scene, "fact")
    problems += run("retry").problems(0) + scene.audit(settled=True) + _partly_saved(scene)
    problems += [f"left in the outbox: {path.name}" for path in scene.mnemo_home.glob("outbox/*")]
    return {"kills": kills, "acknowledged": len(scene.acknowledged), "problems": problems}


def _partly_saved(scene):
    """Even a save that got no receipt ends up in all of its homes or in none."""
    found, _ = scene.places()
    pairs = (("note", "moc"), ("moc", "note"), ("topic", "row"), ("row", "topic"), ("topic", "note"))
    return [f"partly saved: {token}" for token, place in found for a, b in pairs if place == a and not found[token, b]]


def _restore(scene, pristine):
    for folder in scene.base.iterdir():
        # The working directory has to stay the same folder.
        for path in folder.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(pristine, scene.base, dirs_exist_ok=True)


def _contents(scene):
    """Ids differ from run to run."""
    paths = files_in(scene.vault, scene.memory, scene.rules.parent, scene.base / "store")
    return {
        path: re.sub(rb"[0-9a-f]{8}-[0-9a-f-]{27}", b"ID", path.read_bytes()) for path in paths if path.name != SCRATCH
    }


def _differences(wanted, found, when):
    paths = sorted(path for path in {*wanted, *found} if wanted.get(path) != found.get(path))
    return [f"{when}, {path.name} is {found.get(path)!r:.600}, not {wanted.get(path)!r:.600}" for path in paths]


def _saved(scene, *kinds):
    saves = [scene.new_save(kind) for kind in kinds]
    receipts = batch(saves).wait().receipts
    scene.heard(saves, receipts)
    assert [receipt["status"] for receipt in receipts] == ["saved"] * len(kinds)
    return saves, receipts


def _save(kind, scene):
    _saved(scene, "gotcha")
    return Trial(scene.new_save(kind).arguments, scene.audit, by_retry=True)


def _save_beside_a_neighbour(scene):
    """Its MOC is chosen by a note that it resembles, which a later delivery must know of too."""
    text = "The nightly invoice export reads settled payments from the warehouse replica"
    run("save", f"{text}.", "--kind", "fact", "--moc", "Ledger")
    command = ["save", f"{text} and mails auditors.", "--kind", "fact", "--on-duplicate", "create"]
    return Trial(command, scene.changed_bytes, by_retry=True)


def _save_with_rollover(scene):
    rows = "".join(f"- [Old {number}](old-{number}.md) — by hand\n" for number in range(195))
    scene.write(scene.index, scene.index.read_text(encoding="utf-8") + rows)
    return Trial(scene.new_save("gotcha").arguments, scene.audit, by_retry=True)


def _save_to_the_store(scene):
    scene.enable(agent_store={"root": str(scene.base / "store")})
    assert not run("init", "--vault", scene.vault).problems(0)
    return Trial(scene.new_save("gotcha").arguments, scene.audit, by_retry=True)


def _update(scene):
    text = "The nightly invoice export reads settled payments from the warehouse replica"
    run("save", f"{text}.", "--kind", "gotcha", "--moc", "Ledger")
    command = ["save", f"{text} too.", "--kind", "gotcha", "--on-duplicate", "update"]
    return Trial(command, scene.changed_bytes, by_retry=True)


def _contradict(kind, scene):
    _, receipts = _saved(scene, kind)
    command = ["contradict", receipts[0]["id"], scene.new_save(kind).text]
    return Trial(command, scene.changed_bytes, by_retry=True)


def _move(kind, to, scene):
    _, receipts = _saved(scene, kind, kind)
    return Trial(["move", receipts[0]["id"], *to], partial(_missing_words, scene, _words(scene)), by_retry=True)


def _undo(kind, scene):
    _, receipts = _saved(scene, kind, kind)
    del scene.acknowledged[0]
    return Trial(["undo", receipts[0]["id"]], scene.audit, undoable=False)


def _fix(scene):
    _saved(scene, "gotcha")
    write_files(scene.memory, {"unlisted.md": "---\nname: unlisted\ndescription: Tea rules\n---\n\nMilk first.\n"})
    linking = {f"Diary {day}.md": f"Day {day}\r\nSee [[What now?]], [[Ledger]] and [[MEMORY]].\r\n" for day in (1, 2)}
    write_files(scene.vault, {"What now?.md": "Back to [[What now?#Top]].\n", **linking})
    return Trial(["health", "--fix", "--rename"], partial(_missing_words, scene, _words(scene)))


def _compact(scene):
    _saved(scene, "gotcha", "gotcha")
    twin = "---\r\nname: {}\r\ndescription: Kettle\r\n---\r\n\r\nThe kettle is descaled on Fridays.\r\n"
    write_files(scene.memory, {f"{name}.md": "\ufeff" + twin.format(name) for name in ("kettle", "boiler")})
    prose = "".join(f"\n## Part {n}\n\n" + f"A long account of zq90000{n}, kept by hand. " * 8 + "\n" for n in (1, 2))
    scene.index.write_bytes(scene.index.read_bytes() + prose.encode())
    return Trial(["compact"], partial(_missing_words, scene, _words(scene)))


def _compact_the_store(scene):
    _save_to_the_store(scene)
    _saved(scene, "gotcha")
    index = scene.base / "store/MEMORY.md"
    prose = "\n## Account\n\n" + "A long account of zq900001, kept by hand. " * 8 + "\n"
    index.write_bytes(index.read_bytes() + prose.encode())
    command = ["compact", "--only", "agent_store"]
    return Trial(command, partial(_missing_words, scene, _words(scene)), undoable=False)


def _words(scene):
    contents = b" ".join(_contents(scene).values())
    return {*TOKEN.findall(contents), *re.findall(rb"Milk first|Day \d|descaled|Keep this|Tea at", contents)}


def _missing_words(scene, words):
    return [f"lost: {word.decode()}" for word in words - _words(scene)]


def _sync(scene):
    """Both machines have added to one MOC."""
    remote, other = scene.base / "remote.git", scene.base / "other"
    git(scene.base, "init", "-q", "--bare", "--template=", "-b", "main", remote)
    git(scene.vault, "init", "-q", "--template=", "-b", "main")
    git(scene.vault, "remote", "add", "origin", remote)
    assert not run("sync").problems(0)
    git(scene.base, "clone", "-q", "--template=", remote, other)
    assert not run(*scene.new_save("fact").arguments, "--vault", other).problems(0)
    assert not run("sync", "--vault", other).problems(0)
    _saved(scene, "fact")
    return Trial(["sync"], scene.audit, undoable=False)


TRIALS = {
    "note": partial(_save, "gotcha"),
    "note beside a neighbour": _save_beside_a_neighbour,
    "note with rollover": _save_with_rollover,
    "note to the agent store": _save_to_the_store,
    "rule": partial(_save, "rule"),
    "update": _update,
    "contradict a note": partial(_contradict, "gotcha"),
    "contradict a rule": partial(_contradict, "rule"),
    "move a note to a rule": partial(_move, "gotcha", ["--paths", "db/**"]),
    "move a note to another kind": partial(_move, "gotcha", ["--kind", "insight"]),
    "move a rule to a note": partial(_move, "rule", ["--kind", "gotcha"]),
    "move a rule to another scope": partial(_move, "rule", ["--paths", "db/**"]),
    "undo a note": partial(_undo, "gotcha"),
    "undo a rule": partial(_undo, "rule"),
    "fix and rename": _fix,
    "compact": _compact,
    "compact the agent store": _compact_the_store,
    "sync": _sync,
}
