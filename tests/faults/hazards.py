"""A machine that fails around mnemo. Each hazard returns what went wrong."""

import ctypes
import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from mnemo.cascade import save as saving
from tests.faults.children import Child, at_write, batch, run
from tests.support.claude_mem import stand_in

_KINDS = ("gotcha", "rule", "fact")


def _try_saves(scene, prepare=None, codes=(0,), **options):
    """One of each kind. Returns their receipts, and the problems."""
    saves = [scene.new_save(kind) for kind in _KINDS]
    child = batch(saves, prepare, **options).wait()
    scene.heard(saves, child.receipts)
    return child.receipts, child.problems(*codes) + scene.audit()


def _recover(scene):
    return run("retry").problems(0) + _try_saves(scene)[1] + scene.audit(settled=True)


def _felt(receipts, words):
    """A hazard that no save noticed has shown nothing."""
    return [] if words in json.dumps(receipts) else [f"no receipt says “{words}”: {receipts}"]


@contextmanager
def _small_disk(folder):
    """Yields whether the folder is now on a disk of 2 MB."""
    kept = shutil.copytree(folder, folder.with_name("kept"))
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m,mode=700", "tmpfs", folder]
    mounted = bool(shutil.which("mount")) and subprocess.run(mount, capture_output=True).returncode == 0
    try:
        shutil.copytree(kept, folder, dirs_exist_ok=True)
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", folder], check=True)


def _limit_files_to(size):
    """A stand-in for a full disk, where none can be mounted. The limit spares pipes, so the output goes through one."""
    reader, writer = os.pipe()
    if os.fork() == 0:
        os.close(writer)
        while data := os.read(reader, 65536):
            os.write(sys.stdout.fileno(), data)
        os._exit(0)
    piped = open(writer, "w", encoding="utf-8")  # noqa: SIM115
    exit_now = os._exit

    def exit_once_copied(code):
        piped.close()
        os.wait()
        exit_now(code)

    sys.stdout, os._exit = piped, exit_once_copied
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def full_disk(which, scene, *, mount=True):
    """With no room at all, and then with a little more each time, so that it runs out at different writes."""
    problems, receipts, folder = _try_saves(scene)[1], [], getattr(scene, which)
    with _small_disk(folder) if mount else nullcontext() as mounted:
        ballast = folder / ".ballast" / "file"
        ballast.parent.mkdir()
        for room in (0, 1, 2, 4, 12):
            if mounted:
                with suppress(OSError), open(ballast, "ab", buffering=0) as file:
                    while file.write(bytes(4096)):
                        pass
                os.truncate(ballast, max(ballast.stat().st_size - room * 4096, 0))
            said, found = _try_saves(scene, None if mounted else partial(_limit_files_to, room * 300), (0, 1, 2))
            receipts, problems = receipts + said, problems + found
        shutil.rmtree(ballast.parent)
        return problems + _felt(receipts, "No space left" if mounted else "too large") + _recover(scene)


def _drop_privileges():
    """Root may write anywhere, until it gives up its capabilities."""
    if os.getuid() == 0:
        version_3, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(version_3, none) == 0


def read_only(which, scene):
    problems, folder = _try_saves(scene)[1], {**vars(scene), "rules": scene.rules.parent}[which]
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*")) if path.is_dir()}
    for path in modes:
        path.chmod(0o500)
    receipts, found = _try_saves(scene, _drop_privileges, (0, 1, 2))
    for path, mode in modes.items():
        path.chmod(mode)
    problems += ["a line of the batch got no receipt"] * (len(receipts) < len(_KINDS))
    return problems + found + _felt(receipts, "Permission denied") + _recover(scene)


def vanishing_vault(scene, stride=7):
    """At one write after another of a batch, as a drive does that is pulled out."""
    problems, away, receipts = [], scene.base / "away", []
    for number in itertools.count(scene.random.randint(1, stride), stride):
        saves = [scene.new_save(kind) for kind in ("gotcha", "fact")]
        child = batch(saves, at_write(number, partial(os.rename, scene.vault, away))).wait()
        scene.heard(saves, child.receipts)
        if not away.exists():
            break
        if scene.vault.exists():
            return [f"write {number}: the vault was made again"]
        os.rename(away, scene.vault)
        receipts += child.receipts
        found = child.problems(0, 1) + ["a save was refused"] * (saves[-1] not in scene.acknowledged)
        found += scene.audit() + run("retry").problems(0) + scene.audit(settled=True)
        problems += [f"write {number}: {problem}" for problem in found]
    return problems + _felt(receipts, "is missing")


@contextmanager
def _stopped_lock_holder(scene):
    """A save that is stopped, as by Ctrl-Z, as it writes its note."""

    def prepare():
        sys.addaudithook(lambda event, _: event == "os.link" and os.kill(os.getpid(), signal.SIGSTOP))

    save = scene.new_save("fact")
    child = Child(*save.arguments, prepare=prepare)
    assert os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1])
    try:
        yield child
    finally:
        child.kill()
        child.wait()


def dead_lock_holder(scene):
    with _stopped_lock_holder(scene):
        pass
    receipts, problems = _try_saves(scene)
    return problems + _felt(receipts, "held earlier") + scene.audit(settled=True)


def stopped_lock_holder(scene):
    with _stopped_lock_holder(scene):
        receipts, problems = _try_saves(scene, partial(setattr, saving, "_LOCK_SECONDS", 0.1), (1,))
    problems += ["a save was refused"] * (len(scene.acknowledged) < len(_KINDS))
    return problems + _felt(receipts, "another mnemo process holds") + _recover(scene)


def corrupt_cache(scene, rounds=6):
    problems = _try_saves(scene)[1]
    damages = (
        lambda data, at: data[:at] + scene.random.randbytes(8192) + data[at + 8192 :],
        lambda data, at: data[:at] + bytes(8192) + data[at + 8192 :],
        lambda data, at: data[: at + 100],
    )
    for number in range(rounds):
        for cache in scene.mnemo_home.glob("index/*.sqlite"):
            data = cache.read_bytes()
            at = 8192 * (number // 3 if number < 6 else scene.random.randrange(len(data) // 8192))
            cache.write_bytes(damages[number % 3](data, at))
        registry = (b"\0\xff", b'{"version":1,"projects":[3]}', b'{"version":1,"projects":{"a":{"name":1}}}')
        (scene.mnemo_home / "projects.json").write_bytes(registry[number % 3])
        earlier = scene.random.choice([save for save in scene.acknowledged if save.kind != "rule"])
        problems += batch([earlier]).wait().problems(0) + _try_saves(scene)[1]
        recalled = run("recall", earlier.token, "--json")
        problems += recalled.problems(0) + [f"not recalled: {earlier.token}"] * (earlier.token not in recalled.output)
    return problems + scene.audit(settled=True)


def torn_journal(scene, rounds=4):
    """As a power cut leaves it: cut short, perhaps inside a character, or padded with zeros."""
    problems, journal = [], scene.mnemo_home / "journal/current.jsonl"
    for number in range(rounds):
        problems += _try_saves(scene)[1]
        data = journal.read_bytes()
        cut = data.rindex("—".encode()) + 1 if number == 0 else len(data) - scene.random.randint(1, 200)
        journal.write_bytes(data[:cut] + bytes(number % 2 * 64))
        save = scene.new_save("gotcha")
        problems += run(*save.arguments).problems(0) + run("log").problems(0) + run("undo").problems(0)
        problems += [f"not undone: {token}" for token, _ in scene.places()[0] if token == save.token] + scene.audit()
    return problems


def hang(request):
    request.server.closing.wait()


def failing_claude_mem(answer, words, scene):
    """Once it works again, it gets each save that was held for it, once."""
    observations = {}

    def work(request):
        method, _, body = request.server.requests[-1]
        if method == "POST":
            request.reply({"id": observations.setdefault(body["text"], len(observations) + 1)})
        else:
            request.reply({"version": "1.0"})

    with stand_in(answer) as worker:
        scene.enable(claude_mem={"url": worker.url})
        receipts, problems = _try_saves(scene)
        problems += _felt(receipts, words) + ["it was asked more than once"] * (len(worker.requests) > 1)
        worker.answer = work
        problems += _recover(scene)
    wanted = [save.token for save in scene.acknowledged if save.kind == "fact"]
    return problems + [f"claude-mem has {list(observations)}"] * ([text[:8] for text in observations] != wanted)


def cost_of_hanging(scene):
    """Seconds that the installed command takes beyond what it takes when the same services refuse at once."""
    os.environ.update(AWS_ACCESS_KEY_ID="test", AWS_SECRET_ACCESS_KEY="test", AWS_EC2_METADATA_DISABLED="true")

    def refuse(request):
        request.reply("<html>Forbidden</html>", 403)

    def seconds(server, answer):
        server.answer, save, started = answer, scene.new_save("decision"), time.monotonic()
        scene.heard([save], [scene.json(*save.arguments)])
        return time.monotonic() - started

    def cost(server):
        return round(max(seconds(server, hang) for _ in range(3)) - min(seconds(server, refuse) for _ in range(3)), 2)

    with stand_in(refuse) as server:
        store = {"root": str(scene.base / "store")}
        scene.enable(agent_store=store)
        scene.run("init", "--vault", scene.vault)
        scene.enable(claude_mem={"url": server.url})
        first = seconds(server, hang)
        costs = {"claude-mem": round(first - seconds(server, refuse), 2)}
        batch([scene.new_save("fact") for _ in range(50)]).wait()
        costs["claude-mem, 50 saves held"] = cost(server)
        s3 = {"enabled": True, "bucket": "memory", "region": "us-east-1", "endpoint_url": server.url}
        scene.enable(claude_mem={"url": server.url}, agent_store={**store, "s3": s3})
        costs["claude-mem and S3, 50 saves held"] = cost(server)
    problems = [f"{name} cost {cost} s" for name, cost in costs.items() if cost > 2]
    return {"seconds": costs, "problems": problems + scene.audit()}


HAZARDS = {
    "full vault": partial(full_disk, "vault"),
    "full home": partial(full_disk, "mnemo_home"),
    "limit on file size": partial(full_disk, "vault", mount=False),
    **{f"read-only {which}": partial(read_only, which) for which in ("vault", "memory", "rules", "mnemo_home")},
    "vanishing vault": vanishing_vault,
    "dead lock holder": dead_lock_holder,
    "stopped lock holder": stopped_lock_holder,
    "corrupt cache": corrupt_cache,
    "torn journal": torn_journal,
    "claude-mem hangs": partial(failing_claude_mem, hang, "did not answer"),
    "claude-mem answers HTML": partial(
        failing_claude_mem, lambda request: request.reply("<html>"), "does not answer like"
    ),
}
