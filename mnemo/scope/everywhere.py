"""Whether a rule says that it is for all of someone's projects."""

import re

from mnemo.projects import Project

_EVERY_PROJECT = (
    r"(?:\b(?:in|for|across|on|to) (?:all|every|any|each)(?: of)?(?: (?:my|our|the|your))?(?: [\w#+]+)??"
    r"|\bacross(?: my| our)?|\b(?:regardless of|no matter|whatever|whichever)(?: the| which| what)?"
    r"|^(?:all|every|any)(?: my| our)?(?=\s\w+:))"
    r" (?:projects?|repos?|repositor(?:y|ies)|codebases?)\b"
    # Not "every project in this solution" or "all repository classes".
    r"(?![ -](?:(?:in|under|of|within|inside) (?:this|the)|class|method|file|folder|director|setting|layer)|['’/])"
    r"|\bglobal rule\b"
    r"|\b(?:во?|для|на|ко?) (?:все[хм]|любо\w+|кажд\w+)(?: моих| наших)? (?:проект|репозитори)|независимо от проекта"
    r"|\b(?:in|für|bei) (?:allen?|jede[ms])(?: meinen?| unseren?)? (?:projekt|repo)(?:en?|s|sitor\w+)?\b"
    r"|projektübergreifend"
    r"|\b(?:en|para|a) (?:todos (?:los|mis|nuestros)|cualquier|cada) (?:proyecto|repo)(?:s|sitorios?)?\b"
    r"|(?:所有|任何|每个|全部|每一个)的?(?:项目|仓库|代码库)|[无不][论管](?:哪个|什么)项目"
)


def is_for_user(text: str, project: Project, *, asked: bool) -> bool:
    """Whether a rule belongs with the user's own rules, and not with the project's."""
    return asked or not project.in_git or holds_everywhere(text)


def holds_everywhere(text: str) -> bool:
    """Whether a rule says that it is for every project, in English, Russian, German, Spanish or Chinese."""
    words = " ".join(text.lower().split())
    denial = r"(?:\bnot|n't|\bnicht|\bне|\bno|不是|并非)(?: \w+)? ?$"
    claims = re.finditer(_EVERY_PROJECT, words)
    return any(not re.search(denial, words[max(claim.start() - 20, 0) : claim.start()]) for claim in claims)
