"""Decides which sections move. One that is needed before any of its files is opened must stay."""

from functools import cache, cached_property
from itertools import groupby

from mnemo.curate.split import kinds, language, topics
from mnemo.curate.split.outline import Outline, Section
from mnemo.curate.split.placing import Reading
from mnemo.curate.split.tree import Scope, Tree, without_narrower
from mnemo.guards import comments
from mnemo.hosts import instructions
from mnemo.scope.areas import f1
from mnemo.scope.generality import speaks_of_working

_MOSTLY_COMMANDS = 0.22
_MOSTLY_WORKING = 0.34
_MAX_OTHERS = 2
_NEARLY_THE_SAME = 0.9  # as F1
_LONG_SECTION, _LONG_PASSAGE, _SHORT_PASSAGE = 600, 300, 160  # in characters
_LABEL_WORDS = 7
_ONLY_COPY = "it has the only copy of a command"
_WAY_TO_WORK = "it is about commands, or the way to work"


class Judge:
    def __init__(self, outline: Outline, tree: Tree, project_name: str, *, may_import: bool) -> None:
        """Without `may_import`, a section with an import stays: in a rule file, that would load at start-up."""
        self._outline, self._tree, self._may_import = outline, tree, may_import
        self._project_name, top = project_name, outline.root.children
        is_titled = top and (len(top) == 1 or top[0].heading.level == 1) and top[0].start - outline.root.start < 12
        self._title = top[0] if is_titled and (top[0].children or top[0].heading.level == 1) else None
        self._read = cache(lambda section: Reading(tree, self._name(section), outline.body_of(section), project_name))
        self._objection = cache(self._find_objection)

    def movable(self, outer: Scope | None = None) -> dict[Section, Scope]:
        """Scopes that hold nearly the same files are joined, so that their sections share a rule file."""
        found = {section: scope for top in self._outline.root.children for section, scope in self._choose(top, outer)}
        groups: list[list[Scope]] = []
        for scope in found.values():
            alike = (group for group in groups if f1(group[0].members, scope.members) >= _NEARLY_THE_SAME)
            if group := next(alike, None):
                group.append(scope)
            else:
                groups.append([scope])
        joined = {
            scope: self._tree.written(without_narrower(glob for each in group for glob in each.globs))
            for group in groups
            for scope in group
        }
        return {section: scope._replace(globs=joined[scope]) for section, scope in found.items()}

    def subject_of_file(self) -> Scope | None:
        """The scope that a rule file's title, name or text gives."""
        root = self._outline.root
        names = (*([self._title.title] if self._title else ()), root.title)
        readings = [Reading(self._tree, name, self._outline.body_of(root), self._project_name) for name in names]
        found = (*(each.scope_by_heading for each in readings), *(each.scope_for_subsections() for each in readings))
        return None if self._objection_to_heading(root) else next(filter(None, found), None)

    def is_all_within(self, scope: Scope) -> bool:
        root = self._outline.root
        parts = [each for each in root.walk() if not each.children]
        strays = not self._read(root).is_about_tests and any(self._read(each).strays_from(scope) for each in parts)
        return not (strays or any(map(self._objection, (root, *parts))))

    def why_it_stays(self, section: Section) -> str:
        if objection := self._objection(section):
            return objection
        if self._is_title(section):
            return "it introduces the file"
        if self._read(section).scope_by_heading or self._scope_by_text(section):
            return "it was left out, or is too short to be worth a pointer"
        return "nothing ties it to a small enough part of the tree"

    def other_globs(self, section: Section, taken: tuple[str, ...] = ()) -> tuple[tuple[str, ...], ...]:
        found = dict.fromkeys(self._tree.written(scope.globs) for scope in self._read(section).guesses())
        return tuple(each for each in found if each != taken)[:_MAX_OTHERS]

    def _choose(self, section: Section, outer: Scope | None) -> list[tuple[Section, Scope]]:
        """`outer` is the scope that a heading above gives."""
        reading = self._read(section)
        if self._is_title(section):
            return [each for child in section.children for each in self._choose(child, outer)]
        is_step = self._is_step(section)  # it is of no use apart from the other steps
        is_working = self._objection_to_heading(section) == _WAY_TO_WORK  # "Workflow" names no folder
        own = None if section.is_passage or is_step or is_working else reading.scope_by_heading
        # Tests name the code that they test, so that says nothing against their scope.
        is_below_tests = any(self._read(each).is_about_tests for each in section.ancestors if each is not self._title)
        if outer and not is_below_tests and reading.strays_from(outer):
            outer = None
        is_crate = is_below_tests and outer and outer.name == "rust"  # its tests are kept with its code
        if outer and (is_below_tests or not reading.is_about_tests) and not is_crate:
            own = None  # one file for the whole topic is easier to keep
        if not section.children:
            if not self._outline.is_movable(section):
                return []
            objection, scope = self._objection(section), own or outer
            if not (scope or is_step) and objection in (None, _ONLY_COPY):
                scope = self._scope_by_text(section)
            if scope and not objection:
                return [(section, scope)]
            return [] if is_step else self._choose_passages(section, scope)

        if own and self._is_whole_recipe(section):
            return [(section, own)]
        is_general = any(kind.search(section.title) for kind in (topics.OVERVIEW, topics.DOCS, topics.WORKING))
        below = [self._read(each) for each in section.children]
        scope = own or outer or (None if is_general else reading.scope_for_subsections(below))
        parts = [each for child in section.children for each in self._choose(child, scope)]
        steps = [child for child in section.children if self._is_step(child)]
        if not set(steps) <= {each for each, _ in parts}:  # all of them move, or none
            parts = [part for part in parts if not any(step.holds(part[0]) for step in steps)]
        is_whole = [each for each, _ in parts] == section.children and len({each.globs for _, each in parts}) == 1
        if is_whole and self._outline.is_movable(section):
            return [(section, parts[0][1])]
        # A line or two of introduction stay with their heading.
        return [
            part for part in parts if not part[0].is_passage or len(self._outline.text_of(part[0])) > _SHORT_PASSAGE
        ]

    def _is_whole_recipe(self, section: Section) -> bool:
        """Its steps name other files and tasks, so they are not judged one by one."""
        has_process = any(topics.PROCESS.search(each.title) for each in section.walk())
        is_free = self._outline.is_movable(section) and not (has_process or self._objection(section))
        return is_free and bool(topics.RECIPE.search(section.title))

    def _choose_passages(self, section: Section, scope: Scope | None) -> list[tuple[Section, Scope]]:
        """Of a long section that cannot move whole: all but its commands and duties, or what has a label of its own."""
        outline = self._outline
        objection = self._objection_to_heading(section)
        if len(outline.text_of(section)) < _LONG_SECTION or objection == _WAY_TO_WORK:
            return []
        passages = outline.passages(section)
        if objection or not scope:
            found = ((each, self._scope_of_labelled(each, is_listed=bool(objection))) for each in passages)
            return [(each, own) for each, own in found if own]
        runs = [list(run) for stays, run in groupby(passages, lambda each: bool(self._objection(each))) if not stays]
        joined = [outline.passage(section, run[0].start, run[-1].end) for run in runs]
        for passage in joined:
            passage.label = ""
        return [(each, scope) for each in joined if len(outline.text_of(each)) >= _LONG_PASSAGE]

    def _scope_of_labelled(self, passage: Section, *, is_listed: bool) -> Scope | None:
        """An entry in a map of the project stays, unless it has grown into notes on that folder."""
        text = self._outline.text_of(passage)
        if not passage.label or len(text) < _SHORT_PASSAGE or self._objection(passage):
            return None
        reading, is_long = self._read(passage), len(text) >= (_LONG_PASSAGE if text[:2] == "**" else _LONG_SECTION)
        if is_listed or text.lstrip("-*+ ")[0] == "`":
            return reading.scope_of_path() if len(text) >= _LONG_PASSAGE else None
        if topics.subject_words(passage.heading.title)[1:]:  # it is one side of that subject, and no use alone
            return reading.scope_of_path() if is_long else None
        is_heading = len(passage.label.split()) <= _LABEL_WORDS  # and not a sentence
        if is_long:
            return (reading.scope_by_heading if is_heading else None) or reading.scope_by_text()
        return kinds.scope_of_kind(reading) if is_heading else None

    def _scope_by_text(self, section: Section) -> Scope | None:
        reading = self._read(section)
        titles = (*self._titles_above(section), section.title)
        is_convention, is_style, is_description = (
            any(map(kind.search, titles)) for kind in (topics.CONVENTIONS, topics.STYLE, topics.DESIGN)
        )
        is_principle = any(map(topics.PRINCIPLES.search, titles))
        scope = None if is_principle else reading.scope_by_text(is_description=is_description)
        scope = scope or language.scope_of_code(
            reading, is_convention=is_convention, is_style=is_style, is_description=is_description
        )
        return scope or (None if is_principle or is_style else reading.scope_of_home(is_description=is_description))

    def _objection_to_heading(self, section: Section) -> str | None:
        name, above = self._name(section), self._titles_above(section)
        reading = self._read(section)
        is_working = topics.WORKING.search(name) and not (reading.scope_of_path() or reading.scope_of_recipe())
        if any(topics.PROCESS.search(title) for title in (name, *above)) or is_working:
            return _WAY_TO_WORK
        is_listed = any(map(topics.INVENTORY.search, above)) and "/" not in name
        scopes = (self._read(each).scope_by_heading for each in (section, *section.ancestors) if each != self._title)
        is_overview = topics.OVERVIEW.search(name) or (topics.DOCS.search(name) and not language.shown(reading))
        if is_listed or (is_overview and not any(scopes)):
            return "it describes the whole project"
        return "it describes the whole project" if topics.LIST_OF_PARTS.search(name) else None

    def _titles_above(self, section: Section) -> list[str]:
        return [each.title for each in section.ancestors if each is not self._title]

    def _find_objection(self, section: Section) -> str | None:
        if objection := self._objection_to_heading(section):
            return objection
        reading, body, name = self._read(section), self._outline.body_of(section), self._name(section)
        if sum(map(len, reading.commands)) > _MOSTLY_COMMANDS * len(body):
            return "much of it is commands"
        items = [item.text for item in instructions.items(reading.prose)]
        if items[2:] and 2 * sum(bool(topics.commands_in(item)) for item in items) >= len(items):
            return "much of it is commands"
        if topics.UPKEEP.search(reading.prose):
            return "it is needed when other files change, or a command runs"
        if topics.WARNING.search(reading.prose.replace("*", "")):
            return "it has a warning that would come too late"
        is_ci = reading.scope_by_heading and reading.scope_by_heading.name == "workflows"  # it speaks of pushes and PRs
        if not is_ci and sum(len(item) for item in items if speaks_of_working(item)) > _MOSTLY_WORKING * len(body):
            return "it is mostly about the way to work"
        if any(self._read(each).is_about_tests for each in (section, *section.ancestors) if each != self._title):
            if topics.TESTS_AS_A_DUTY.search(f"{name}\n{body}".replace("*", "")) or any(map(speaks_of_working, items)):
                return "it is needed before any test is opened"
            if topics.commands_in(body) - self._commands_that_stay:
                return _ONLY_COPY
        elif (
            topics.commands_in("\n".join(reading.commands)) - self._commands_that_stay and not reading.scope_of_recipe()
        ):
            return _ONLY_COPY
        guards = (comments.parse(line.text) for line in instructions.guard_lines(body))
        if any(guard and guard.is_command for guard in guards):
            return "it guards a command"
        if not self._may_import and instructions.imports(body):
            return "its import would load at start-up"
        return None

    @cached_property
    def _commands_that_stay(self) -> set[str]:
        headings = {
            each: " ".join(part.title for part in (*each.ancestors, each)) for each in self._outline.root.walk()
        }
        stay = (
            each for each, title in headings.items() if topics.PROCESS.search(title) or topics.WORKING.search(title)
        )
        return topics.commands_in("\n".join(self._outline.text_of(each) for each in stay if not each.children))

    def _is_step(self, section: Section) -> bool:
        is_numbered = section.title[:1].isdecimal() and section.parent and section.parent is not self._title
        is_in_procedure = is_numbered and section.parent and topics.PROCEDURE.search(section.parent.title)
        return bool(is_in_procedure or topics.STEP.search(section.title))

    def _is_title(self, section: Section) -> bool:
        return (section.parent if section.is_passage else section) is self._title

    def _name(self, section: Section) -> str:
        """A whole file goes by its name and its title."""
        is_file = section is self._outline.root and self._title
        return f"{section.title} {self._title.title}" if is_file and self._title else section.title
