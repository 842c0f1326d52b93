from typing import Any

from mnemo import __version__, git
from mnemo.backends.base import Diagnosis
from mnemo.backends.registry import BACKENDS, backend
from mnemo.cascade import outbox
from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.output import count, plain, plain_line, print_json, say, short_path, styled
from mnemo.cli.stranded import find_stranded
from mnemo.config import Config, config_path
from mnemo.errors import MnemoError, describe
from mnemo.hosts.claude import loading
from mnemo.hosts.reach import reaches
from mnemo.projects import Project, git_problem
from mnemo.search import model, packages
from mnemo.vault.location import earlier_vaults
from mnemo.workspace import Workspace

_SWITCHES = {"agent_store": "--agent-store PATH"}
_COLOURS = {"ok": "green", "off": None, "problem": "red", "partial": "yellow"}


@subcommand("doctor", "mnemo doctor")
def command(as_json: bool) -> int:
    """Show each backend, where it writes, and what to do if it is off.

    It also says which rules reach each agent that the project uses. Exits 1 if a backend that
    is switched on cannot be used.
    """
    workspace = open_workspace()
    config, project, held = workspace.config, workspace.project, len(outbox.files())
    switches = [f"cascade.{name}.enabled" for name in BACKENDS]
    unknown = [key for key in config.unknown_keys if key.lower() not in switches]
    backends = [_check(name, workspace) for name in BACKENDS]
    hosts, problem = _hosts(project), git_problem(project)
    stranded = find_stranded(workspace, earlier_vaults())
    search = _search(config)
    if as_json:
        print_json(
            {
                "version": __version__,
                "config": config_path(),
                "unknown_keys": unknown,
                "project": {"name": project.name, "identity": project.identity, "root": project.root},
                "git_problem": problem,
                "held": held,
                "stranded": [each.to_json() for each in stranded],
                "search": search,
                "model": {"name": config["semantic.model"], "fetched": model.is_fetched(config)},
                "backends": backends,
                "hosts": hosts,
            }
        )
    else:
        say(f"mnemo {__version__}")
        say(f"  {'config':<13}", plain(short_path(config_path())), "" if config_path().exists() else "(none yet)")
        say(f"  {'project':<13}", plain(f"{project.name}, in {short_path(project.root)}"))
        if problem:
            say(" " * 15, styled(problem, fg="yellow"))
        for each in backends:
            status = styled(f"{each['status']:<7}", fg=_COLOURS[str(each["status"])])
            say(f"  {each['name']:<13}", status, plain(short_path(str(each["path"] or ""))))
            say(" " * 23, styled(each["detail"], dim=True))
        for agent in hosts:
            say(
                f"  {agent['name']:<13}",
                styled(f"{agent['status']:<7}", fg=_COLOURS[agent["status"]]),
                plain(agent["detail"]),
            )
        say(f"  {'search':<13}", plain(search))
        if unknown:
            say(plain(f"Config keys that mnemo does not use (they are kept): {', '.join(unknown)}"))
        if held:
            say(f"{count(held, 'save')} held; run `mnemo retry`.")
        for left in stranded:
            say(plain_line(f"{left.summary}; {left.remedy}."))
    return 1 if any(each["status"] == "problem" for each in backends) else 0


def _search(config: Config) -> str:
    """How this command searches, and the plugin if that differs. The model is loaded, since it may be damaged."""
    if not model.is_ready(config):
        return f"by word; {model.how_to_get(config)}"
    try:
        from mnemo.search.embedder import load_embedder

        load_embedder(model.model_folder(config))
    except MnemoError as error:
        return f"by word; {error}"
    except ImportError as error:
        return f"by word; the `{packages.EXTRA}` extra does not load ({describe(error)[:160]}); install it again"
    if not packages.launcher_lacks_them():
        return "by word and by meaning"
    cause = packages.failure() if packages.have_failed() else "it installs what runs the model when it is next used"
    return f"by word and by meaning, but in the plugin only by word so far: {cause}"


def _hosts(project: Project) -> list[dict[str, Any]]:
    """Whether the project's rules reach each agent that it has files for. A miss does not change the exit code."""
    if not project.in_git:
        return []
    found = loading.everything(project, git.list_files(project.worktree))
    lines = []
    for reach in reaches(project, [each.rule for each in found if each.is_rule_file and each.loads]):
        total = len(reach.rules) + len(reach.missed)
        detail = f"{reach.title} gets {f'{len(reach.rules)} of ' * bool(reach.missed)}{count(total, 'rule file')}"
        detail += f", {len(reach.pointed):,} only as a pointer" * bool(reach.pointed)
        cause = reach.problem or next(iter(reach.missed.values()), None)
        lines.append(
            {**reach.to_json(), "status": "partial" if cause else "ok", "detail": detail + f": {cause}" * bool(cause)}
        )
    return lines


def _check(name: str, workspace: Workspace) -> dict[str, str | bool | None]:
    enabled = workspace.config.enabled(name)
    try:
        found = backend(name).diagnose(workspace)
    except (MnemoError, OSError) as error:
        found = Diagnosis(False, None, describe(error))
    status = "off" if not enabled else "ok" if found.ok else "problem"
    detail = found.detail if enabled else f"to use it, run `mnemo init {_SWITCHES.get(name, f'--enable {name}')}`"
    return {"name": name, "enabled": enabled, "status": status, "path": found.path, "detail": detail}
