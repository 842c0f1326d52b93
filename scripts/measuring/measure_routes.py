"""Routes a set of real texts as `mnemo save` does without a terminal, and compares the routes with the labels.

    python -m scripts.measuring.measure_routes unstudied CLONES CHECKOUTS

Each text is routed in its own repository, since a rule that would be always on needs more certainty.
"""

from collections.abc import Sequence
from statistics import mean

from mnemo.cascade.routing import route
from mnemo.memory import route_of
from mnemo.workspace import Workspace
from scripts.measuring.real_text.checkouts import parse_arguments, without_instructions
from scripts.measuring.real_text.items import clones_of, read_set


def report(title: str, pairs: Sequence[tuple[str | None, str]]) -> None:
    """`pairs` holds each text's label and route."""
    shares = {
        "route right": [label == taken for label, taken in pairs],
        "non-rules written as rules": [taken == "rule" for label, taken in pairs if label != "rule"],
        "rules recognised": [taken == "rule" for label, taken in pairs if label == "rule"],
        "memories dropped": [taken == "noop" for label, taken in pairs if label != "noop"],
        "noise kept": [taken != "noop" for label, taken in pairs if label == "noop"],
    }
    print(title)
    for name, values in shares.items():
        print(f"  {name:28} {mean(values):.3f}  ({sum(values)} of {len(values)})")


def main() -> None:
    arguments = parse_arguments(__doc__)
    items, routed = read_set(arguments.set, arguments.clones), []
    for clone in clones_of(arguments.set, arguments.clones):
        workspace = Workspace(cwd=without_instructions(clone, arguments.checkouts))
        own = (item for item in items if item.repo == clone.folder.name)
        routed += [(item, route_of(route(item.text, {}, workspace).kind)) for item in own]
    report("As labelled", [(item.route, taken) for item, taken in routed])
    report("With every commit body taken for a note", [(item.kept_as, taken) for item, taken in routed])


if __name__ == "__main__":
    main()
