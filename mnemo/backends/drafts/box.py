"""The waiting drafts: adding to them, and taking one out."""

from collections.abc import Sequence

from mnemo import state
from mnemo.backends.drafts import draft_file
from mnemo.changes.locks import lock
from mnemo.config import Config
from mnemo.draft import Draft
from mnemo.memory import fingerprint
from mnemo.projects import Project


class DraftBox:
    def __init__(self, config: Config) -> None:
        self._path = draft_file.location(config)
        self._reviewed = state.home() / "reviewed-decisions.json"

    def capture(self, project: Project, found: Sequence[Draft]) -> list[Draft]:
        """Keep those that are neither waiting nor reviewed, and return them. Their secrets must be masked already."""
        with lock("drafts"):
            contents, settled = draft_file.read(self._path), self._reviewed_keys()
            drafts, added = contents.drafts, []
            for draft in found:
                current = draft_file.waiting(drafts, project)
                if draft.keys & settled.union(*(each.keys for each in current)):
                    continue
                opposed = (each for each in reversed(current) if _turns_down(draft, each) and _turns_down(each, draft))
                if earlier := next(opposed, None):
                    draft = draft._replace(supersedes=earlier.id)
                    drafts[drafts.index(earlier)] = earlier._replace(superseded_by=draft.id)
                drafts.append(draft)
                added.append(draft)
            only_grows = len(drafts) <= draft_file.MAX_DRAFTS and not any(draft.supersedes for draft in added)
            if added and not (only_grows and draft_file.append(self._path, added)):
                draft_file.rewrite(self._path, contents)
        return added

    def pending(self, project: Project) -> list[Draft]:
        """Oldest first."""
        return draft_file.waiting(draft_file.read(self._path).drafts, project)

    def settle(self, draft: Draft, *, with_earlier: bool = False) -> None:
        """Remove a reviewed draft for good. Without `with_earlier`, those that it superseded wait again."""
        with lock("drafts"):
            state.write_state(self._reviewed, {"keys": sorted(draft.keys | self._reviewed_keys())})
            self._remove({draft.id}, with_earlier=with_earlier)

    def erase(self, ids_or_fingerprints: set[str]) -> int:
        """Remove drafts of any project by id, or by the `fingerprint` of their text. Returns how many."""
        with lock("drafts"):
            return self._remove(ids_or_fingerprints)

    def _reviewed_keys(self) -> set[str]:
        """The keys of promoted and dismissed drafts. They are hashes, so no text outlives its draft."""
        return set(state.read_state(self._reviewed).get("keys", ()))

    def _remove(self, wanted: set[str], *, with_earlier: bool = False) -> int:
        contents = draft_file.read(self._path)
        gone: set[str | None] = set()
        for draft in reversed(contents.drafts):
            if wanted & {draft.id, fingerprint(draft.text)} or (with_earlier and draft.superseded_by in gone):
                gone.add(draft.id)
        kept = [
            draft._replace(
                supersedes=None if draft.supersedes in gone else draft.supersedes,
                superseded_by=None if draft.superseded_by in gone else draft.superseded_by,
            )
            for draft in contents.drafts
            if draft.id not in gone
        ]
        if gone:
            draft_file.rewrite(self._path, contents._replace(drafts=kept))
        return len(gone)


def _turns_down(draft: Draft, other: Draft) -> bool:
    return fingerprint(other.choice) in map(fingerprint, draft.alternatives)
