"""The audit notices each kind of damage."""

import shutil

import pytest

from tests.faults.children import batch

NOTE = "Atom — zq000001.md"


def change(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def cut(path, count):
    path.write_bytes(path.read_bytes()[:-count])


def drop_last_line(path):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))


def repeat_last_line(path):
    path.write_bytes(path.read_bytes() + path.read_bytes().splitlines(keepends=True)[-1])


DAMAGES = [
    ("lost: zq000001 from note", lambda scene: (scene.vault / NOTE).unlink()),
    ("lost: zq000001 from topic", lambda scene: (scene.memory / "zq000001.md").unlink()),
    ("lost: zq000001 from moc", lambda scene: drop_last_line(scene.moc)),
    ("lost: zq000001 from row", lambda scene: drop_last_line(scene.index)),
    ("lost: zq000002 from rule", lambda scene: drop_last_line(scene.rules)),
    ("twice: zq000001 in note", lambda scene: shutil.copy(scene.vault / NOTE, scene.vault / "Copy.md")),
    ("twice: zq000001 in moc", lambda scene: repeat_last_line(scene.moc)),
    ("twice: zq000001 in row", lambda scene: repeat_last_line(scene.index)),
    ("twice: zq000002 in rule", lambda scene: repeat_last_line(scene.rules)),
    ("half written", lambda scene: cut(scene.vault / NOTE, 5)),
    ("half written", lambda scene: cut(scene.memory / "zq000001.md", 5)),
    ("half written", lambda scene: cut(scene.rules, 5)),
    ("half written", lambda scene: (scene.vault / "Empty.md").touch()),
    ("stray", lambda scene: (scene.vault / "note.tmp").touch()),
    ("user's bytes changed", lambda scene: change(scene.moc, b"\r\n", b"\n")),
    ("user's bytes changed", lambda scene: change(scene.moc, b"\xef\xbb\xbf", b"")),
    ("user's bytes changed", lambda scene: change(scene.index, b"this  line", b"this line")),
    ("user's bytes changed", lambda scene: change(scene.vault / "Café.md", b"\xe9", "é".encode())),
    ("user's bytes changed", lambda scene: (scene.memory / "mine.md").unlink()),
    ("others can read", lambda scene: (scene.mnemo_home / "journal/current.jsonl").chmod(0o640)),
    ("others can read", lambda scene: (scene.mnemo_home / "journal").chmod(0o755)),
]


@pytest.mark.parametrize(("words", "damage"), DAMAGES, ids=[words for words, _ in DAMAGES])
def test_damage_is_found(scene, words, damage):
    saves = [scene.new_save("gotcha"), scene.new_save("rule")]
    scene.heard(saves, batch(saves).wait().receipts)
    assert scene.audit(settled=True) == []
    damage(scene)
    assert any(problem.startswith(words) for problem in scene.audit())


def test_a_held_save_counts_only_while_the_outbox_has_it(scene):
    saves, away = [scene.new_save("fact")], scene.vault.rename(scene.base / "away")
    scene.heard(saves, batch(saves).wait().receipts)
    away.rename(scene.vault)
    assert (scene.audit(), scene.audit(settled=True)) == ([], ["still held: zq000001"])
    shutil.rmtree(scene.mnemo_home / "outbox")
    assert scene.audit() == ["lost: zq000001 from note", "lost: zq000001 from moc"]
