"""Which files a rule that was given no paths is to load for."""

from typing import NamedTuple

from mnemo import state
from mnemo.cascade.options import SaveOptions
from mnemo.cascade.workspace import Question, Workspace
from mnemo.errors import describe
from mnemo.hosts import rules
from mnemo.memory import ScopeChoice
from mnemo.scope.everywhere import holds_everywhere
from mnemo.scope.stated import stated_scope

_ALWAYS = "always"


class Scoping(NamedTuple):
    choices: tuple[ScopeChoice, ...] = ()  # best first; none if there is nothing to choose
    is_always_on: bool = False  # unless someone picks another choice
    warning: str | None = None


def offer_scopes(text: str, options: SaveOptions, workspace: Workspace) -> Scoping:
    project = workspace.project_for(options.get("project"))
    if "project_rules" in options.get("skip", ()) or not workspace.config.enabled("project_rules"):
        return Scoping(is_always_on=True)  # no other home has scopes
    if options.get("global_") or not project.in_git or holds_everywhere(text):
        return Scoping(is_always_on=not stated_scope(text, None).governed)
    named = options.get("rule_file")
    if named and (rules.project_folder(project) / rules.rule_file_name(named)).exists():
        return Scoping()  # the file has its scope, which a guess must not widen
    from mnemo.scope.choices import scope_choices

    try:
        choices = scope_choices(text, project)
    except Exception as error:  # a guess that fails must not cost the save
        state.log_exception()
        return Scoping(is_always_on=True, warning=f"no scope was inferred ({describe(error)}); give --paths")
    return Scoping(choices, not choices[0].paths)


def pick_scope(choices: tuple[ScopeChoice, ...], workspace: Workspace) -> tuple[str, ...] | None:
    """A terminal picks; elsewhere the best one stands."""
    if not (workspace.ask and choices[1:]):
        return choices[0].paths if choices else None
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    always = (_ALWAYS,) * all(choice.paths for choice in choices)
    shown = tuple((number, str(choice)) for number, choice in numbered.items())
    answer = workspace.ask(Question("Where does this rule apply?", (*numbered, *always), shown))
    return () if answer == _ALWAYS else numbered[answer].paths
