"""Many processes save into one MOC, MEMORY.md and rule file, while an editor that takes no lock rewrites them."""

import itertools
import os
import time

from mnemo.changes.disk import _atomic_swap
from tests.faults.children import batch, run
from tests.faults.scene import TOKEN


class Editor:
    """Reads a file, adds a line and saves it. It keeps each version that it saves over, to see whose line it cost."""

    def __init__(self, scene, in_place):
        self._scene, self._in_place = scene, in_place
        self.saves = 0
        self.overwritten = set()

    def edit(self, path):
        self.saves += 1
        line = f"Thought {self.saves} of my own.".encode() + (b"\r\n" if path == self._scene.moc else b"\n")
        buffer = path.read_bytes()
        (self._rewrite if self._in_place else self._replace)(path, buffer + line)
        self._scene.written[path] += line

    def _rewrite(self, path, data):
        with open(path, "r+b", buffering=0) as file:
            self._note_losses(path, file.read(), data)
            file.seek(0)
            file.truncate()
            for part in (data[: len(data) // 2], data[len(data) // 2 :]):
                time.sleep(self._scene.random.uniform(0, 0.004))
                file.write(part)

    def _replace(self, path, data):
        # Where it can, it exchanges the files, so as to get hold of the very one that it replaced.
        draft = self._scene.base / "draft"
        draft.write_bytes(data)
        if not ((swap := _atomic_swap()) and swap(draft, path)):
            self._note_losses(path, path.read_bytes(), data)
            os.replace(draft, path)
        else:
            self._note_losses(path, draft.read_bytes(), data)
            draft.unlink()

    def _note_losses(self, path, replaced, data):
        place = dict(zip(self._scene.shared, ("moc", "row", "rule"), strict=True))[path]
        self.overwritten |= {(token.decode(), place) for token in {*TOKEN.findall(replaced)} ^ {*TOKEN.findall(data)}}


def crowd(scene, *, in_place, saves_each, processes=16, most_edits=120):
    """Only what the editor itself saved over may be amiss. Its own lines must all be there."""
    editor = Editor(scene, in_place)
    work = [[scene.new_save() for _ in range(saves_each)] for _ in range(processes)]
    children = [batch(saves) for saves in work]
    for path in itertools.cycle(scene.shared):
        if not any([child.is_running() for child in children]):  # noqa: C419 (each that has ended is reaped)
            break
        # Its prose must leave room in the index for rows.
        if path != scene.index or editor.saves < 3 * most_edits:
            editor.edit(path)
        time.sleep(scene.random.uniform(0, 0.01))
    problems = []
    for saves, child in zip(work, children, strict=True):
        scene.heard(saves, child.wait().receipts)
        problems += child.problems(0, 1)
    problems += ["a save was refused"] * (len(scene.acknowledged) < processes * saves_each)
    problems += scene.audit(overwritten=editor.overwritten) + run("retry").problems(0)
    return {
        "acknowledged": len(scene.acknowledged),
        "editor_saves": editor.saves,
        "lines_the_editor_saved_over": len(editor.overwritten),
        "problems": problems + scene.audit(settled=True, overwritten=editor.overwritten),
    }
