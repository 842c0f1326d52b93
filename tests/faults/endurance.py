"""Very many saves in one batch, the last of them while claude-mem is down."""

import time

from mnemo.cascade import outbox
from mnemo.cascade.save import Saver
from mnemo.changes import journal
from mnemo.workspace import Workspace
from tests.support.claude_mem import stand_in

_SLICES = 10
_LARGEST_CHANGE = 64 * 1024


def many_saves(scene, count):
    """The outage lasts a fifth longer than the outbox can bear. Times are of the processor, for each tenth."""
    outage_from, problems = count - min(outbox.MAX_HELD * 6 // 5, count // 2), []
    most_journal = most_held = 0
    times, started = [], time.process_time()
    with stand_in(lambda request: request.reply("<html>Bad gateway</html>", 502)) as worker:
        scene.enable(claude_mem={"url": worker.url})
        workspace = Workspace()
        saver = Saver(workspace)
        for number in range(1, count + 1):
            save = scene.new_save("gotcha" if number % 100 == 0 else "fact", words=2)
            options = save.line(moc=None, skip=["claude_mem"] * (number <= outage_from))
            scene.heard([save], [saver.save(options.pop("text"), options).to_json()])
            if number % (count // 100) == 0:
                size = sum(path.stat().st_size for path in scene.mnemo_home.glob("journal/*"))
                most_journal = max(most_journal, size)
                most_held = max(most_held, len(list(scene.mnemo_home.glob("outbox/*"))))
            if number % (count // _SLICES) == 0:
                times.append(round((time.process_time() - started) * 1000 * _SLICES / count, 1))
                started = time.process_time()
        workspace.close()
    problems += ["the journal outgrew its bound"] * (most_journal > 2 * (journal.ROTATE_BYTES + _LARGEST_CHANGE))
    problems += ["the outbox outgrew its bound"] * (most_held > outbox.MAX_HELD)
    return {
        "acknowledged": len(scene.acknowledged),
        "most_journal_bytes": most_journal,
        "most_held": most_held,
        "outbox_bytes": sum(path.stat().st_size for path in scene.mnemo_home.glob("outbox/*")),
        "ms_per_save": times,
        "problems": problems + scene.audit(),
    }
