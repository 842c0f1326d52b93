"""Finds the files that a section concerns, from its heading and from what its text names."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from mnemo.curate.split import kinds, language, topics
from mnemo.curate.split.clues import Clues, covered
from mnemo.curate.split.covering import (
    LEAST_COVERED,
    MAX_CODE_SHARE,
    MOST,
    MOST_OF_THE_CODE,
    SMALL_SHARE,
    around,
    cover,
    widened,
    with_callers,
)
from mnemo.curate.split.tree import Scope
from mnemo.scope.areas import name_of, union
from mnemo.scope.mentions import mentions
from mnemo.scope.terms import first_sentence
from mnemo.text.stemming import stem_prefix

_MANY_GLOBS = 5
_HOME_SHARE = 0.3  # of all files; in a larger folder, the names may lie there by chance
_ENOUGH_CLUES, _NEARLY_ALL = 1.5, 0.8  # by weight


class Reading(Clues):
    """The scopes that one section may have, each by another kind of sign."""

    @cached_property
    def scope_by_heading(self) -> Scope | None:
        """The scope that the heading gives, which holds for subsections too."""
        scope = self.scope_of_path() or self._of_layer() or self.scope_of_recipe() or kinds.scope_of_kind(self)
        scope = scope or self._of_language() or self._of_folder() or self._of_back_end()
        return scope._replace(is_sure=True) if scope else None

    def scope_by_text(self, *, is_description: bool = False) -> Scope | None:
        """A description of the design needs less to go on than a rule, which may hold beyond the code that it names."""
        if self.is_about_tests or (kinds.is_native(self.tree) and topics.TRANSLATIONS.search(self.title)):
            return None
        if topics.STYLE.search(self.title):
            return self._of_opening() or language.scope_of_style(self)
        return self._of_opening() or self._of_subject(is_description=is_description)

    def scope_of_home(self, *, is_description: bool) -> Scope | None:
        """The one folder that has nearly all that the text names. Only rules may take most of the code that way."""
        tree, clues = self.tree, self.all
        if self.is_about_tests or not self.subject or sum(clue.weight for clue in clues) < _ENOUGH_CLUES:
            return None
        homes = [
            each for each, members in tree.survey.folders.items() if each and covered(clues, members) >= _NEARLY_ALL
        ]
        if not homes:
            return None
        area = tree.area_of(max(homes, key=len))
        is_wide = tree.code_share(area.members) > MAX_CODE_SHARE
        if not area.members & tree.code or tree.share(area.members) > _HOME_SHARE or (is_wide and is_description):
            return None
        why = f"nearly all that it names is in {area.folders[0]}" + MOST_OF_THE_CODE * is_wide
        return with_callers(self, [area], why, name_of(area.folders[0]))

    def scope_for_subsections(self, parts: Sequence["Reading"] = ()) -> Scope | None:
        """What the text shows holds for every subsection only if the heading says so, or most of them show it too."""
        scope = self.scope_by_text()
        if not scope or (self.has_named_subject and not self.subject[3:]) or topics.STYLE.search(self.title):
            return scope
        agreeing = sum(bool(part.all) and covered(part.all, scope.members) >= 0.5 for part in parts)
        return scope if 2 * agreeing > len(parts) else self._of_opening()

    def guesses(self) -> Iterator[Scope]:
        """Scopes to offer, however weak."""
        by_text = (cover(self, clues, "") for clues in (self.all + self.namesakes, self.paths))
        return filter(None, (*by_text, language.scope_of_family(self.tree, language.family_of(self))))

    def strays_from(self, scope: Scope) -> bool:
        """Whether the text mostly names files outside a scope. Identifiers alone may be helpers that it calls."""
        if sum(clue.weight for clue in self.all) < 2 or covered(self.all, scope.members) >= 0.5:
            return False
        return covered(self.paths, scope.members) < 0.5 or bool(self.scope_by_text())

    def scope_of_path(self) -> Scope | None:
        """The scope of a heading that names a file or folder."""
        tree = self.tree
        title = re.sub(r"@[\w-]+/([\w-]+)", r"\1/", self.title)  # a package, by its folder
        title = re.sub(r"^[a-z0-9]+(?:[_-][a-z0-9]+)+(?= \(|$)", r"\g<0>/", title)
        named = [clue for clue in self.paths_in(title) if clue.members & ~tree.docs or "/" in clue.name]
        if not named:
            return None
        why, places = f"its heading names {named[0].name}", [path for clue in named for path in self.only_place(clue)]
        members = union(clue.members for clue in named)
        is_whole = len(places) == len(named) and all(path in tree.survey.folders for path in places)
        if is_whole and tree.code_share(members) >= MOST:
            return None
        if is_whole and covered(self.paths, members) >= 0.5:
            return with_callers(self, [*map(tree.area_of, places)], why, name_of(places[0]))
        return around(self, members, why, 1.5)

    def scope_of_recipe(self) -> Scope | None:
        """How to add a provider is needed where the providers are, and in the files that the steps name."""
        tree = self.tree
        if not topics.RECIPE.search(self.title) or (topics.languages_in(self.title) and not self.subject):
            return None
        kind = re.findall(r"\w+", re.sub(r"\(.*", "", self.title))[-1].lower().removesuffix("s")
        names = (name for name in tree.areas.by_name if name.removesuffix("s") == kind)
        homes = union(tree.survey.under(each) for name in names for each in tree.areas.by_name[name]) & ~tree.aside
        steps = [clue for clue in self.paths if clue.members & tree.product]
        if not steps and not (homes or self.has_named_subject):
            return None
        start = homes if homes and covered(steps, homes) else (steps or self.namesakes)[0].members
        scope = around(self, start, "the work that it describes starts there", more=self.namesakes)
        return scope if scope and covered(steps, scope.members) >= LEAST_COVERED else None

    def _of_layer(self) -> Scope | None:
        """For "Filtering", where the text names `<app>/filters.py` and every app has one."""
        if self.is_about_tests or (self.subject[2:] and not topics.RECIPE.search(self.title)):
            return None
        open_ended = (each.word for each in mentions(self.prose) if len(self.tree.places_of(each.word)) != 1)
        names = dict.fromkeys(name for word in open_ended for name in word.split("/"))
        for name in (
            name for stem in map(stem_prefix, self.subject) for name in names if name.lower().startswith(stem)
        ):
            area = self.tree.recurring(name)
            if area and self.tree.code_share(area.members) < 0.5 and covered(self.all, area.members) >= 0.3:
                scope = widened(self, [area], f"it is about {name}, which many parts have", name.partition(".")[0])
                return scope if scope and self.tree.code_share(scope.members) <= MAX_CODE_SHARE else None
        return None

    def _of_language(self) -> Scope | None:
        is_usage = topics.USAGE.search(self.title)
        return None if is_usage or (self.namesakes and self._of_subject()) else language.scope_of_heading(self)

    def _of_folder(self) -> Scope | None:
        """For a heading such as "Backend" or "The billing service"."""
        tree, stems = self.tree, [stem_prefix(word) for word in self.subject]
        joined = "".join(words) if (words := re.findall(r"[a-z]+", self.title.lower()))[1:] else ""
        if not (joined or stems) or len(stems) > 3 or topics.STYLE.search(self.title):
            return None
        wanted = {*(stems if len(stems) < 3 else ()), stem_prefix("".join(self.subject)), stem_prefix(joined)} - {""}
        names = (name for name in tree.areas.by_name if stem_prefix(re.sub(r"[_.-]", "", name)) in wanted)
        folders = [
            each for name in names for each in tree.areas.by_name[name] if tree.survey.under(each) & tree.product
        ]
        members = union(map(tree.survey.under, folders)) & tree.product
        spelled = {re.sub(r"[_.-]|s$", "", name_of(each)) for each in folders}
        is_whole_name = "".join(self.subject).removesuffix("s") in spelled
        is_at_top = is_whole_name and all(folder.count("/") < 2 for folder in folders)
        if not members or not (self.all or is_at_top) or covered(self.all, members) < 0.3:
            return None
        return around(self, members, f"its heading names the folder {name_of(folders[0])}", more=self.namesakes)

    def _of_back_end(self) -> Scope | None:
        """For one whose folder has another name."""
        tree, why = self.tree, "it is about the back end"
        if not topics.BACK_END.search(self.title) or self.subject[2:]:
            return None
        homes = (each for name in ("server", "api") for each in tree.areas.by_name.get(name, ()) if each.count("/") < 2)
        members = union(map(tree.survey.under, homes)) & tree.code
        return around(self, members, why) if tree.code_share(members) > SMALL_SHARE else None

    def _of_opening(self) -> Scope | None:
        """For a text that opens with "These rules apply to `web/`", or "All templates live in `mail/`"."""
        paragraphs = (each for each in self.prose.split("\n\n") if each.strip() and not each.startswith("#"))
        opening = first_sentence(next(paragraphs, "") if self.subject else "")
        if not topics.LOCATING.search(opening) or topics.USING.search(self.prose.replace("*", "")):
            return None
        named = [clue for clue in self.paths_in(opening) if {*self.only_place(clue)} & {*self.tree.survey.folders}]
        members = union(clue.members for clue in named)
        return around(self, members, f"it opens with {named[0].name}") if members & self.tree.product else None

    def _of_subject(self, *, is_description: bool = False) -> Scope | None:
        """The heading has a subject, and the text's paths and names lie together."""
        clues = self.all
        weight = sum(clue.weight for clue in clues)
        names = ", ".join(list(dict.fromkeys(clue.name for clue in sorted(clues, key=lambda clue: -clue.weight)))[:3])
        scope = cover(self, clues + self.namesakes, f"it names {names}") if weight >= 1 else None
        if not scope or (topics.CONVENTIONS.search(self.title) and covered(clues, scope.members) < LEAST_COVERED):
            return None
        if scope.globs[_MANY_GLOBS:]:  # a tour of the project
            return None
        if self.has_named_subject:
            return scope
        # With no help from the heading, the text must say much, and all of it point one way.
        is_narrow = len(scope.globs) <= 4 and self.tree.code_share(scope.members) < 0.5
        is_clear = self.subject and weight >= 1.5 and covered(clues, scope.members) >= MOST
        is_clear = is_clear and covered(clues, self.tree.code) >= 0.5
        if is_description and is_clear:
            return scope
        has_names = not all(clue.is_path for clue in clues)  # a checklist has only paths
        return scope if is_narrow and is_clear and has_names and not topics.languages_in(self.title) else None
