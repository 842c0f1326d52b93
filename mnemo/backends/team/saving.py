"""A save, a correction or a move in the team's folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from mnemo import git
from mnemo.backends.base import Delivery
from mnemo.backends.team import NAME, records
from mnemo.backends.team.folder import Copy, Folder, plan_removal, plan_writing
from mnemo.backends.team.note_file import TeamNote, parse, render
from mnemo.backends.team.publishing import MARKED_PRIVATE, publish, refusal
from mnemo.changes.plan import Plan
from mnemo.errors import UnavailableError
from mnemo.markdown import frontmatter
from mnemo.memory import Action, Memory, Outcome, RoutineReason, fingerprint
from mnemo.search.index import Entry
from mnemo.search.privacy import is_unshareable
from mnemo.search.untrusted import MAX_FILES, markdown_files
from mnemo.vault.linking import without_phantom_links

_NOT_SHARED = RoutineReason("not shared; --team does that")


def deliver(delivery: Delivery) -> Outcome:
    memory, folder = delivery.memory, Folder(delivery.config, delivery.memory.project)
    is_asked = NAME in memory.also and not delivery.is_following
    if memory.kind == "rule":
        reason = "a rule needs no --team; it is shared by committing its file"
        reason = "a rule for all your projects is yours alone; leave out --global" if memory.user_level else reason
        return _skipped(reason if is_asked else _NOT_SHARED)
    if problem := folder.problem(delivery.place.vault):
        return _skipped(problem if is_asked else _NOT_SHARED)
    if delivery.action is Action.MOVE and not delivery.note:
        return _refile(delivery, *folder.naming((), memory.moved_files))
    wordings = {fingerprint(without_phantom_links(text)) for text in (memory.text, *memory.replaced_texts)}
    earlier = _shared_predecessors(delivery)
    found = folder.naming([memory.id, *memory.replaces, *earlier], memory.replaces.values(), wordings)
    own = next((each for each in found if _is_own(each, memory)), None)
    outdated = [each for each in found if each is not own and _is_replaced(each, delivery)]
    if is_asked:  # a correction that was made on another branch
        outdated += (each for each in found if each.note.id in earlier and each not in outdated and _is_mnemos(each))
    if own:
        outcome = _update(delivery, own)
    elif outdated or is_asked or _is_owed(delivery, folder):
        outcome = _create(delivery, folder, [each for each in found if each not in outdated], outdated)
    else:
        outcome = _not_shared(delivery, found)
    for copy in outdated:
        delivery.apply(partial(plan_removal, copy=copy, owed=folder.branch))
    if outdated and outcome.status != "written":
        delivery.warnings += (f"{each.path} is taken out of the team's folder, being replaced" for each in outdated)
    return outcome


def wording_of(memory: Memory) -> str:
    """The fingerprint of its vault note."""
    return fingerprint(without_phantom_links(memory.text))


def _skipped(reason: str) -> Outcome:
    return Outcome(NAME, "skipped", reason=reason)


def _shared_predecessors(delivery: Delivery) -> list[str]:
    """The ids of the notes that it has superseded in the vault, and that the team was given."""
    with suppress(UnavailableError):
        notes = delivery.place.index().marked(f"before:{delivery.memory.id}") if delivery.memory.existing_note else []
        return [note.id for note in notes if note.id and records.read(note.id).written]
    return []


def _is_mnemos(copy: Copy) -> bool:
    return records.read(copy.note.id).has_written(copy.note)


def _is_own(copy: Copy, memory: Memory) -> bool:
    """A file may only claim the id of a note that this user never shared."""
    says_it = copy.note.digest == wording_of(memory)
    return copy.note.id == memory.id and (says_it or bool(records.read(memory.id).written))


def _is_replaced(copy: Copy, delivery: Delivery) -> bool:
    memory, record = delivery.memory, records.read(copy.note.id)
    if str(copy.path) in memory.replaces.values():
        return True
    if copy.note.id in memory.replaces and record.written:  # a merger has not seen what someone else added
        return delivery.action is not Action.MERGE or record.has_written(copy.note)
    # The team's note that the user's own repeats.
    return delivery.action is not Action.MERGE and copy.note.digest in map(fingerprint, memory.replaced_texts)


def _is_owed(delivery: Delivery, folder: Folder) -> bool:
    """Following writes only a file that mnemo itself took out or could not write, never one that git removed."""
    return delivery.is_following and records.read(delivery.memory.id).owed in (records.ANYWHERE, folder.branch)


def _not_shared(delivery: Delivery, found: Sequence[Copy]) -> Outcome:
    memory = delivery.memory
    if same := next((each for each in found if each.note.digest == wording_of(memory)), None):
        return _repeat(delivery, same)
    if any(record.written and not record.is_withdrawn for record in map(records.read, memory.replaces)):
        delivery.apply(lambda plan: records.write(plan, memory.id, records.Record(owed=records.ANYWHERE)))
        remedy = f"`mnemo move {memory.id[-8:]} --team` shares the correction"
        return _skipped(f"the team's note is not in this checkout, so it was not corrected; {remedy}")
    return _skipped(_NOT_SHARED)


def _repeat(delivery: Delivery, same: Copy) -> Outcome:
    """The user's note says what the team's does, so a correction of the one is a correction of the other."""
    if memory_id := same.note.id:
        wordings = [same.note.digest, wording_of(delivery.memory)]
        delivery.apply(lambda plan: records.write(plan, memory_id, records.read(memory_id, plan).adding(wordings)))
    return Outcome(NAME, "unchanged", str(same.path), "the team has it already")


def _create(delivery: Delivery, folder: Folder, others: Sequence[Copy], outdated: Sequence[Copy]) -> Outcome:
    memory, kept = delivery.memory, _vault_note(delivery)
    if memory.properties.get("superseded_by"):
        return _skipped("another memory already supersedes it")
    if kept and is_unshareable(delivery.place.index(), kept):
        return _skipped(MARKED_PRIVATE)
    if kept and delivery.action is Action.AMEND:  # the text is only what is being added
        memory = replace(memory, text=delivery.place.index().text(kept))
    cut: list[str] = []
    note = publish(memory, delivery.place, memory.amendments, cut)
    if same := next((each for each in folder.naming((), (), [note.digest]) if each not in outdated), None):
        return _repeat(delivery, same)
    successor = next((each for each in others if memory.id in each.note.supersedes), None)
    if successor and records.read(memory.id).written and not delivery.is_following:
        return _skipped(f"the team has replaced it with {successor.path}; `mnemo contradict` corrects that")
    if reason := refusal(memory.kind, note):
        return _skipped(reason)
    if len(markdown_files(folder.path, folder.project.worktree)) - len(outdated) >= MAX_FILES:
        return _skipped(f"{folder.path} is at its limit of {MAX_FILES:,} notes; remove some that no longer hold")
    note, path = _with_past(note, kept, outdated), folder.free_path(note)
    earlier = [*dict.fromkeys([*note.supersedes, *_shared_predecessors(delivery)])]
    note = note._replace(commit=note.commit if note.files else None, supersedes=earlier)
    wordings = [wording_of(memory), *filter(None, [kept and kept.digest])]
    delivery.apply(partial(plan_writing, path=path, source=render(note), wordings=wordings))
    _report(delivery, cut)
    if is_ignored(folder, path):
        delivery.warnings.append(f"git ignores {path}, so it will not reach the team; {HOW_TO_TRACK}")
    removed = f", with the removal of {', '.join(each.path.name for each in outdated)}," * bool(outdated)
    return Outcome(NAME, "written", str(path), f"commit it{removed} to share it")


def _report(delivery: Delivery, cut: Sequence[str]) -> None:
    if cut:
        delivery.warnings.append(f"the team's copy leaves out {', '.join(cut)}")


HOW_TO_TRACK = "`git check-ignore -v` names the pattern to change, or set `cascade.team.folder`"


def is_ignored(folder: Folder, path: Path) -> bool:
    with suppress(UnavailableError):
        return bool(git.ignored_files(folder.project.worktree, [path]))
    return False


def _vault_note(delivery: Delivery) -> Entry | None:
    with suppress(UnavailableError):
        return delivery.place.index().entry(delivery.memory.existing_note or "")
    return None


def _with_past(note: TeamNote, kept: Entry | None, outdated: Sequence[Copy]) -> TeamNote:
    """An older note is true as of its own day and commit. A correction is about the files of what it corrects."""
    if kept and kept.curated:
        then = parse(frontmatter.render({name: kept.properties.get(name) for name in ("commit", "ttl")}))
        note = note._replace(date=kept.date or note.date, commit=then.commit, ttl=then.ttl)
    earlier = [each for copy in outdated for each in (copy.note.id, *copy.note.supersedes) if each]
    files = note.files or [*dict.fromkeys(file for copy in outdated for file in copy.note.files)]
    return note._replace(files=files, supersedes=[*dict.fromkeys(earlier)])


def _refile(delivery: Delivery, copy: Copy | None = None) -> Outcome:
    """Of a note that only the team has. It gets no record, since it is still not the user's."""
    kind = delivery.memory.kind
    if copy is None:
        return _skipped("its file has just gone")
    if copy.note.problem:
        return _skipped(f"{copy.note.problem}; mend {copy.path} first")
    if refusal(kind, TeamNote("only its kind is new")):
        return _skipped(f"a {kind} note is not kept in the repository; add --no-team to take it out")
    delivery.apply(lambda plan: plan.write(copy.path, _with_kind(plan.read(copy.path) or "", kind)))
    return Outcome(NAME, "written", str(copy.path), "commit it to share the change")


def _with_kind(source: str, kind: str) -> str:
    name = next((name for name in frontmatter.split(source).properties if name.lower() == "kind"), "kind")
    return frontmatter.set_properties(source, {name: kind})


def _update(delivery: Delivery, own: Copy) -> Outcome:
    """Its words stay, whoever wrote them."""
    memory, added = delivery.memory, ""
    is_mnemos = _is_mnemos(own) or own.note.digest == wording_of(memory)
    cut: list[str] = []
    addition = publish(memory, delivery.place, cut=cut) if delivery.action is Action.AMEND else None
    if addition and addition.text not in own.note.text:
        if reason := refusal(memory.kind, addition._replace(text=f"{own.note.text}\n\n{addition.text}")):
            return _skipped(reason)
        added = addition.text
        _report(delivery, cut)
    if delivery.action is Action.MOVE and (reason := refusal(memory.kind, TeamNote("only its kind is new"))):
        delivery.apply(partial(plan_removal, copy=own))
        return Outcome(NAME, "written", str(own.path), f"taken out: {reason}")

    def planner(plan: Plan) -> bool:
        before = text = plan.read(own.path) or ""
        if delivery.action is Action.MOVE and own.note.kind != memory.kind and not own.note.problem:
            text = _with_kind(text, memory.kind)
        text = f"{text.rstrip()}\n\n{added}\n" if added else text
        if is_mnemos and parse(before).body == own.note.body:
            plan_writing(plan, own.path, text, [wording_of(memory)])
        else:
            plan.write(own.path, text)
        return text != before

    is_changed = delivery.apply(planner)[0]
    reason = None if is_mnemos else "someone has edited the team's note, and their words stay"
    return Outcome(NAME, "written" if is_changed else "unchanged", str(own.path), reason)
