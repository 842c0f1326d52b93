"""Directory trees as people draw them, with branches or by indenting."""

import posixpath
import re
from collections.abc import Iterator

from mnemo.health.references.mention import Mention, path_mention

_BRANCH = r"[├└][─-]*|[|+`\\]--+"
_ENTRY = re.compile(rf"(?m)^((?:[ \t\xa0│|]|{_BRANCH}|- |[📁📂📄])*+)([^\s#]++)(.*)")
_REMARK = re.compile(r"\s*$|\s+(?:#|//|<?-|[—–←→(])|\s\s")


def is_tree(block: str) -> bool:
    entries = _ENTRY.findall(block.rstrip("`~ \t"))
    drawn = sum(bool(re.search(_BRANCH, lead)) and bool(re.search(r"\w[./]", name)) for lead, name, _ in entries)
    listed = sum(bool(re.search(r"\w[./]", name) and _REMARK.match(rest)) for _, name, rest in entries)
    return drawn > 1 or (listed * 3 > len(entries) * 2 and any(name.endswith("/") for _, name, _ in entries))


def mentions(block: str, start: int) -> Iterator[Mention]:
    """Each entry, with the entries above it as its `folder`. Below a placeholder there are none."""
    above: list[tuple[int, str | None]] = []
    for entry in _ENTRY.finditer(block):
        depth, name = len(entry[1].expandtabs(4)), entry[2]
        while above and above[-1][0] >= depth:
            above.pop()
        folder = above[-1][1] if above else ""
        mention = path_mention(name, start + entry.start(2), "tree", folder or "")
        if not above and (name in (".", "./", "/") or (not depth and not mention and name.endswith("/"))):
            above.append((depth, ""))
        elif folder is None or not mention or mention.written != name or not _REMARK.match(entry[3]):
            above.append((depth, None))
        else:
            above.append((depth, posixpath.join(folder, name.strip("/"))))
            yield mention
