"""Compares the scopes that mnemo infers with the globs that the rules' authors wrote.

python -m scripts.measuring.measure_scopes unstudied CLONES CHECKOUTS
"""

from statistics import mean

from mnemo.projects import find_project
from mnemo.scope.choices import scope_choices
from scripts.measuring.real_text.checkouts import (
    INSTRUCTIONS,
    f1,
    matched,
    parse_arguments,
    without_instructions,
    would_not_load,
)
from scripts.measuring.real_text.items import clones_of, read_set


def main() -> None:
    arguments = parse_arguments(__doc__)
    rules, rows = read_set(f"{arguments.set}-scopes", arguments.clones), []
    for clone in clones_of(arguments.set, arguments.clones):
        project = find_project(without_instructions(clone, arguments.checkouts))
        files = [path for path in clone.tracked_files() if not INSTRUCTIONS.search(path)]
        for rule in (rule for rule in rules if rule.repo == clone.folder.name):
            # A rule for the instruction files themselves has nothing left to match.
            if theirs := matched(rule.paths, files):
                choices = scope_choices(rule.text, project)
                ours = [matched(choice.paths, files) for choice in choices]
                fits = [f1(each, theirs) for each in ours]
                missed = would_not_load(ours[0], theirs)
                rows.append((fits[0], max(fits), missed, not choices[0].paths, f1(set(files), theirs)))
    print(f"{len(rows)} rules")
    names = ("mean F1", "best of three", "would not load", "left always on", "mean F1 if all were always on")
    for name, values in zip(names, zip(*rows, strict=True), strict=True):
        print(f"{name:30} {mean(values):.3f}")


if __name__ == "__main__":
    main()
