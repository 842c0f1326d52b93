"""Which files a rule that was given no paths is to load for."""

from typing import NamedTuple

from mnemo import state
from mnemo.backends.registry import RULE_HOMES
from mnemo.cascade.options import SaveOptions
from mnemo.errors import MnemoError, describe
from mnemo.hosts.claude import rules
from mnemo.hosts.registry import runtime
from mnemo.memory import ScopeChoice
from mnemo.scope.everywhere import is_for_user
from mnemo.scope.given import given_scope
from mnemo.scope.stated import stated_scope
from mnemo.text.titles import one_line
from mnemo.workspace import QUOTED_CHARS, Question, Workspace

_ALWAYS = "always"


class Scoping(NamedTuple):
    choices: tuple[ScopeChoice, ...] = ()  # best first; none if there is nothing to choose
    is_always_on: bool = False  # unless someone picks another choice
    warning: str | None = None


def offer_scopes(text: str, options: SaveOptions, workspace: Workspace) -> Scoping:
    project = workspace.project_for(options.get("project"))
    is_unread = not runtime(options.get("runtime", "claude")).reads_rules(project.worktree)
    if is_unread or RULE_HOMES[0] in options.get("skip", ()) or not workspace.config.enabled(RULE_HOMES[0]):
        return Scoping(is_always_on=True)  # no other home has scopes
    if is_for_user(text, project, asked=options.get("global_", False)):
        return Scoping(is_always_on=not stated_scope(text, None).governed)
    named = options.get("rule_file")
    if named and (rules.project_folder(project) / rules.rule_file_name(named)).exists():
        return Scoping()  # the file has its scope, which a guess must not widen
    from mnemo.scope.choices import scope_choices

    try:
        choices = scope_choices(text, project)
    except Exception as error:  # a guess that fails must not cost the save
        state.log_exception()
        return Scoping(
            is_always_on=True, warning=f"no scope was inferred ({describe(error)}); `mnemo move` with --paths sets one"
        )
    missing = ", ".join(stated_scope(text, project).missing)
    warning = (
        f"the rule names {missing}, which matches no file; `mnemo move` with --paths scopes it to that all the same"
    )
    return Scoping(choices, not choices[0].paths, warning if missing else None)


def pick_scope(
    text: str, choices: tuple[ScopeChoice, ...], options: SaveOptions, workspace: Workspace
) -> tuple[str, ...] | None:
    """A terminal picks; elsewhere the best one stands."""
    if not (workspace.ask and choices[1:]):
        return choices[0].paths if choices else None
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    always = (_ALWAYS,) * all(choice.paths for choice in choices)
    shown = tuple((number, str(choice)) for number, choice in numbered.items())
    prompt = f"Where does “{one_line(text, QUOTED_CHARS)}” apply?"
    answer = workspace.ask(Question(prompt, (*numbered, *always), shown, takes_globs=True))
    if answer in numbered:
        return numbered[answer].paths
    typed = given_scope([] if answer == _ALWAYS else [answer], workspace.project_for(options.get("project")))
    if typed.outside:
        raise MnemoError(f"{typed.outside[0]} is outside the project; save the rule from there")
    return typed.globs
