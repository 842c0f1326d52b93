"""No save goes to the drafts, so they can only be searched and erased."""

from mnemo.backends.base import Erased, Target
from mnemo.backends.drafts.box import DraftBox
from mnemo.changes.executor import Change
from mnemo.memory import fingerprint


def erase(target: Target, change: Change) -> Erased:
    digests = {*map(fingerprint, target.texts), *(step["digest"] for step in target.steps if "digest" in step)}
    count = DraftBox(target.place.config).erase(target.ids | digests)
    return Erased(["the captured drafts"] if count else [])
