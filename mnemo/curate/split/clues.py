"""What a section names, and which files each of those names points to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from mnemo.curate.split import topics
from mnemo.curate.split.tree import IDENTIFIER, Tree
from mnemo.scope.areas import union
from mnemo.scope.mentions import MAX_MENTIONS, is_product, mentions


class Clue(NamedTuple):
    name: str
    members: int
    weight: float
    is_path: bool = False


class Clues:
    """One section, set against the repository."""

    def __init__(self, tree: Tree, title: str, body: str, own_name: str) -> None:
        self.tree, self.title, self.body, self.own_name = tree, title, body, own_name.lower()
        self.prose, self.samples, self.commands = topics.take_apart(body)
        others = topics.subject_words(" ".join([own_name, *topics.languages_in(title)]))
        self.subject = [word for word in topics.subject_words(title) if word not in others]
        # Advice to use something is for its callers, and not for the file that has it.
        self.is_about_helpers = bool(topics.HELPERS.search(title))
        self.advice = body if self.is_about_helpers else topics.advice_on_use(self.prose, self.samples)
        self.is_about_tests = bool(topics.WRITING_TESTS.search(re.sub(r"[(（].*", "", title)))

    @cached_property
    def all(self) -> list[Clue]:
        return self.paths + list(self._identifier_clues())

    @cached_property
    def paths(self) -> list[Clue]:
        """A document is only cited, and a script only run."""
        prose = "\n".join(line for line in self.prose.split("\n") if line not in self.commands)
        found = {clue.members: clue._replace(weight=clue.weight / 2) for clue in self.paths_in(self.samples)}
        found |= {clue.members: clue for clue in self.paths_in(prose)}
        tree = self.tree
        clues = (
            clue._replace(weight=clue.weight * 0.4) if clue.name in self.advice else clue for clue in found.values()
        )
        return [clue for clue in clues if clue.members & ~tree.docs and tree.code_share(clue.members) < 0.9]

    @cached_property
    def namesakes(self) -> list[Clue]:
        """The files named after the heading's subject, where work on it would start."""
        tree = self.tree
        named = [members for word in self.subject if (members := tree.named_after(word) & tree.code)]
        named = [members for members in named if tree.code_share(members) < 0.5]
        if not named:
            return []
        shared = tree.product
        for members in sorted(named, key=lambda members: -covered(self.all, members)):
            shared = shared & members or shared
        return [Clue(self.title, shared, max(0.5, sum(clue.weight for clue in self.all) / 2))]

    @property
    def has_named_subject(self) -> bool:
        """Whether some of what the text names is in the files that are named after the heading."""
        return any(covered(self.all, clue.members) >= 0.1 for clue in self.namesakes)

    def paths_in(self, text: str) -> Iterator[Clue]:
        for mention in islice(mentions(text), MAX_MENTIONS):
            places = [] if mention.in_command and " " in mention.word else self.tree.places_of(mention.word)
            members = union(self.tree.area_of(path).members for path in places)
            if members and len(places) <= 6 and not is_product(mention.word):
                is_minor = mention.in_command or not members & self.tree.product
                yield Clue(mention.word, members, 0.4 if is_minor else 1, is_path=True)

    def only_place(self, clue: Clue) -> list[str]:
        places = self.tree.places_of(clue.name)
        return places if len(places) == 1 else []

    def _identifier_clues(self) -> Iterator[Clue]:
        """A name that the repository does not define may be a library's or a product's, and counts only as code."""
        tree = self.tree
        quoted = {*re.findall(IDENTIFIER, " ".join(re.findall(r"`[^`\n]+`", self.prose)))}
        for name, count in Counter(re.findall(IDENTIFIER, f"{self.title}\n{self.prose}\n{self.samples}")).items():
            using, defining = tree.holders.get(name, (0, 0))
            if using and (defining or name in quoted) and not self.is_about_tests and name.lower() not in self.own_name:
                stress = min(count, 9) ** 0.5 * (3 if name in self.title else 1)
                yield Clue(name, using, stress * (0.4 if name in quoted else 0.25))
                if 0 < defining.bit_count() <= 3 and name not in self.advice:
                    yield Clue(name, defining, 0.3)


def covered(clues: Sequence[Clue], members: int) -> float:
    """The share of the clues' weight that lies in these files; 1 if there are none."""
    inside = sum(clue.weight * (clue.members & members).bit_count() / clue.members.bit_count() for clue in clues)
    return inside / sum(clue.weight for clue in clues) if clues else 1
