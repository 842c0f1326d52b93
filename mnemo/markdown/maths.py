"""Where a note has mathematics: `$…$` on one line, and `$$…$$`."""

import re

from mnemo.markdown.code import Span

# A dollar before a space opens nothing, and one after a space closes nothing. Nor does one that starts a price or a
# shell's variable, as in `$HOME/bin:$PATH`. A link's name opens nothing either.
# Only a block that starts a line may have empty lines in it.
_MATHS = r"""(?mx)
    \\[\\$] | \[\[ [^\[\]\n]*+ \]\]
  | ^[ \t>]*+ (\$\$ (?!\$) (?:[^$\\]|\\[\s\S]|\$(?!\$))++ \$\$)
  | (?<!\$) (\$\$ (?!\$) (?:[^$\\\n]|\\[\s\S]|\$(?!\$)|\n(?![ \t]*+\n))++ \$\$)
  | (?<![$0-9A-Za-z]) (\$ (?![\s$]) (?:[^$\\\n\0]|\\.)++ (?<!\s) \$ (?![$0-9A-Za-z_{(]))
"""


def maths_spans(prose: str, start: int = 0) -> list[Span]:
    """The sorted spans of the mathematics in a text whose code has been `blanked`."""
    first = prose.find("$", start)
    if first < 0 or first == prose.rfind("$"):
        return []
    found = re.compile(_MATHS).finditer(prose, max(prose.rfind("\n", 0, first), start))
    return [match.span(match.lastindex) for match in found if match.lastindex]
