"""Decides which sections move. One that is needed before any of its files is opened must stay."""

from functools import cache

from mnemo.curate.split import topics
from mnemo.curate.split.outline import Outline, Section
from mnemo.curate.split.placing import Reading
from mnemo.curate.split.tree import Scope, Tree
from mnemo.guards import comments
from mnemo.hosts import instructions
from mnemo.scope.generality import speaks_of_working

_MOSTLY_COMMANDS = 0.35
_MOSTLY_WORKING = 0.34
_MAX_OTHERS = 2


class Judge:
    def __init__(self, outline: Outline, tree: Tree, project_name: str, *, may_import: bool) -> None:
        """Without `may_import`, a section with an import stays: in a rule file, that would load at start-up."""
        self._outline, self._tree, self._may_import = outline, tree, may_import
        top = outline.root.children
        is_titled = top and (len(top) == 1 or top[0].heading.level == 1) and top[0].start - outline.root.start < 12
        self._title = top[0] if is_titled and (top[0].children or top[0].heading.level == 1) else None
        self._read = cache(lambda section: Reading(tree, self._name(section), outline.body_of(section), project_name))
        self._objection = cache(self._find_objection)

    def movable(self) -> dict[Section, Scope]:
        return {section: scope for top in self._outline.root.children for section, scope in self._choose(top, None)}

    def scope_of_file(self) -> Scope | None:
        """The scope of a rule file, if all of it concerns part of the tree."""
        root = self._outline.root
        reading = self._read(root)
        scope = reading.scope_by_heading() or reading.scope_by_text()
        if not scope or self._objection(root):
            return None
        parts = (each for each in root.walk() if not each.children)
        return None if any(self._objection(each) or self._read(each).strays_from(scope) for each in parts) else scope

    def why_it_stays(self, section: Section) -> str:
        if objection := self._objection(section):
            return objection
        if self._is_title(section):
            return "it introduces the file"
        reading = self._read(section)
        if reading.scope_by_heading() or reading.scope_by_text():
            return "it was left out, or is too short to be worth a pointer"
        return "nothing ties it to a small enough part of the tree"

    def other_globs(self, section: Section, taken: tuple[str, ...] = ()) -> tuple[tuple[str, ...], ...]:
        found = dict.fromkeys(scope.globs for scope in self._read(section).guesses())
        return tuple(each for each in found if each != taken)[:_MAX_OTHERS]

    def _choose(self, section: Section, outer: Scope | None) -> list[tuple[Section, Scope]]:
        """`outer` is the scope that a heading above gives."""
        reading = self._read(section)
        if self._is_title(section):
            return [each for child in section.children for each in self._choose(child, None)]
        own = None if section.is_intro else reading.scope_by_heading()
        if outer and own and not reading.is_about_tests and not reading.strays_from(outer):
            own = None  # one file for the whole topic is easier to keep
        if outer and reading.strays_from(outer):
            outer = None
        if not section.children:
            if self._objection(section) or not self._outline.is_movable(section):
                return []
            scope = own or outer or reading.scope_by_text()
            return [(section, scope)] if scope else []

        is_general = topics.OVERVIEW.search(section.title) or topics.WORKING.search(section.title)
        scope = own or outer or (None if is_general else reading.scope_by_text())
        parts = [each for child in section.children for each in self._choose(child, scope)]
        is_whole = [each for each, _ in parts] == section.children and len({each.globs for _, each in parts}) == 1
        return [(section, parts[0][1])] if is_whole and self._outline.is_movable(section) else parts

    def _find_objection(self, section: Section) -> str | None:
        reading, body, name = self._read(section), self._outline.body_of(section), self._name(section)
        above = [each.title for each in section.ancestors if each is not self._title]
        if any(topics.PROCESS.search(title) for title in (name, *above)) or topics.WORKING.search(name):
            return "it is about commands, or the way to work"
        if topics.OVERVIEW.search(name) and not reading.scope_by_heading():
            return "it describes the whole project"
        if sum(map(len, reading.commands)) > _MOSTLY_COMMANDS * len(body):
            return "it is mostly commands"
        items = [item.text for item in instructions.items(reading.prose)]
        if sum(len(item) for item in items if speaks_of_working(item)) > _MOSTLY_WORKING * len(body):
            return "it is mostly about the way to work"
        if any(topics.WRITING_TESTS.search(title) for title in (name, *above)):
            if topics.TESTS_AS_A_DUTY.search(body):
                return "it is needed before any test is opened"
            if topics.commands_in(body) - self._commands_that_stay():
                return "it has the only copy of a command"
        guards = (comments.parse(line.text) for line in instructions.guard_lines(body))
        if any(guard and guard.is_command for guard in guards):
            return "it guards a command"
        if not self._may_import and instructions.imports(body):
            return "its import would load at start-up"
        return None

    def _commands_that_stay(self) -> set[str]:
        headings = {
            each: " ".join(part.title for part in (*each.ancestors, each)) for each in self._outline.root.walk()
        }
        stay = (each for each, title in headings.items() if topics.PROCESS.search(title) or topics.WORKING.search(title))
        return topics.commands_in("\n".join(self._outline.text_of(each) for each in stay if not each.children))

    def _is_title(self, section: Section) -> bool:
        return (section.parent if section.is_intro else section) is self._title

    def _name(self, section: Section) -> str:
        """A whole file goes by its name and its title."""
        is_file = section is self._outline.root and self._title
        return f"{section.title} {self._title.title}" if is_file and self._title else section.title
