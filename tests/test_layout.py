"""What import-linter cannot see of the source's layout."""

import ast
import re
from graphlib import TopologicalSorter

import pytest

from mnemo.backends.registry import REGISTERED
from mnemo.hosts.base import Host, NeedsCopy, Runtime, TakesServer
from mnemo.hosts.plugins import Plugin
from mnemo.hosts.registry import NEED_COPY, RUN_PLUGIN, RUNTIMES, TAKE_SERVER, host, plugin
from mnemo.hosts.registry import REGISTERED as HOSTS
from tests.support.world import CHECKOUT

SOURCE = CHECKOUT / "mnemo"
SQL = (
    r"(?s)\bSELECT\b.+\bFROM\b|\bINSERT (OR \w+ )?INTO\b|\bDELETE FROM\b|\bUPDATE \w+ SET\b|\bCREATE \w+\b|\bPRAGMA \w"
)
STORES = {"backends/agent_store/ledger.py", "imports/sources/claude_mem.py"}  # with a database other than the index


def nodes(kind):
    for path in sorted(SOURCE.rglob("*.py")):
        found = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kind))
        yield from ((path.relative_to(SOURCE).as_posix(), node) for node in found)


def files_with_a_string(pattern):
    return {
        name for name, node in nodes(ast.Constant) if isinstance(node.value, str) and re.search(pattern, node.value)
    }


def test_sql_is_only_in_search_and_the_stores():
    assert {name for name in files_with_a_string(SQL) if not name.startswith("search/")} == STORES


def test_search_and_changes_name_no_backend():
    named = files_with_a_string(rf"^({'|'.join(REGISTERED)})$")
    assert "backends/registry.py" in named
    assert not [name for name in named if name.startswith(("search/", "changes/"))]


def test_nothing_branches_on_a_hosts_name():
    compared = [(name, each) for name, node in nodes(ast.Compare) for each in (node.left, *node.comparators)]
    assert not [
        name
        for name, each in compared
        if isinstance(each, ast.Constant)
        and each.value in list(HOSTS)[1:]
        and not name.startswith(f"hosts/{each.value}")
    ]


@pytest.mark.parametrize(
    ("protocol", "hosts"), [(Host, HOSTS), (Runtime, RUNTIMES), (NeedsCopy, NEED_COPY), (TakesServer, TAKE_SERVER)]
)
def test_every_host_has_the_whole_protocol(protocol, hosts):
    names = {name for name in (*vars(protocol), *protocol.__annotations__) if not name.startswith("_")}
    assert [names - set(vars(host(each))) for each in hosts] == [set()] * len(hosts)


def test_no_modules_import_each_other_as_they_load():
    """Such a circle may break only when entered at one place, and a forked command has its modules loaded already."""
    paths = {".".join(path.relative_to(CHECKOUT).with_suffix("").parts): path for path in SOURCE.rglob("*.py")}
    modules = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    order = TopologicalSorter()
    for name, path in modules.items():
        order.add(name)
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.Import):
                order.add(name, *(each.name for each in node.names))
            elif isinstance(node, ast.ImportFrom):
                wanted = (f"{node.module}.{each.name}" for each in node.names)
                order.add(name, *(each if each in modules else node.module for each in wanted))
    assert set(order.static_order()) >= set(modules)  # a circle raises, and is named


@pytest.mark.parametrize("name", RUN_PLUGIN)
def test_every_host_that_runs_the_plugin_has_the_whole_protocol(name):
    assert {each for each in (*vars(Plugin), *Plugin.__annotations__) if each[0] != "_"} <= set(vars(plugin(name)))
