"""A whole backend in one module: a card for each decision, in `~/cards`. The contract test adds it to mnemo."""

from pathlib import Path

from mnemo.backends.base import Diagnosis, Erased, Followed, reverse_file
from mnemo.memory import Outcome
from mnemo.search.documents import Document, Source


def folder():
    return Path.home() / "cards"


def cards(ids):
    return [path for path in folder().glob("*.md") if path.read_text().partition("\n")[0] in ids]


def deliver(delivery):
    memory = delivery.memory
    path = next(iter(cards([memory.id])), folder() / f"{memory.id}.md")

    def planner(plan):
        plan.write(path, f"{memory.id}\n{memory.text}\n")
        for old in cards(memory.replaces):
            plan.remove(old)

    return Outcome("toy", "written" if delivery.apply(planner)[1] else "unchanged", str(path))


def sources(place):
    def read(path, text):
        memory_id, _, body = text.partition("\n")
        return [Document(body[:60], body, memory_id)]

    return [Source("toy", folder(), read)]


def follow(note, change):
    for path in cards([note.id]):
        text = note.memory and f"{note.id}\n{note.memory.text}\n"
        change.apply(lambda plan, path=path, text=text: plan.write(path, text) if text else plan.remove(path))
        yield Followed(str(path))


def erase(target, change):
    change.apply(lambda plan: [plan.remove(path) for path in cards(target.ids)])
    return Erased()


def reverse(step, place, change):
    return reverse_file(step, change, lambda: cards([step["subject"]]))


def diagnose(place):
    return Diagnosis(True, str(folder()), "cards")
