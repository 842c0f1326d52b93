import pytest

from tests.support.servers import AWS_ENVIRONMENT, GitRemote, Mongod, SeaweedFS
from tests.support.store import Machine


@pytest.fixture(autouse=True)
def fake_keys(world, monkeypatch):
    for name, value in AWS_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Gives a running server by its storage's name, starting it if need be."""
    kinds, made = {"git": GitRemote, "s3": SeaweedFS, "mongo": Mongod}, {}

    def running(name):
        if name not in made:
            made[name] = kinds[name](tmp_path_factory.mktemp(name))
        made[name].start()
        return made[name]

    yield running
    for server in made.values():
        server.stop()


class Place:
    """An empty store on one storage."""

    def __init__(self, world, name, server):
        self.world, self.name, self.server = world, name, server
        self.settings = {name: server.new_place()} if server else {}
        self._last = None

    def machine(self, name="first", **options):
        self._last = Machine(self.world, name, **self.settings, **options).init()
        return self._last

    def files(self):
        return self.server.files(self.settings[self.name]) if self.server else self._last.files()


@pytest.fixture(params=["git", "s3", "mongo", "local"])
def place(request, world, servers):
    return Place(world, request.param, None if request.param == "local" else servers(request.param))


@pytest.fixture(params=["git", "s3", "mongo"])
def remote(request, world, servers):
    return Place(world, request.param, servers(request.param))


@pytest.fixture
def machine(world):
    """With local files alone."""
    return Machine(world).init()
