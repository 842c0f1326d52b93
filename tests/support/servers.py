"""A bare git remote, SeaweedFS and mongod, each real and on loopback, and read back without mnemo's own code."""

import itertools
import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.tools import tool
from tests.support.world import git

ACCESS_KEY, SECRET_KEY = "fake-access-key", "fake-secret-for-tests"
AWS_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": ACCESS_KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
_names = (f"store-{number}" for number in itertools.count())


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


@contextmanager
def silent_port():
    """A port that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0), backlog=64) as listener:
        yield listener.getsockname()[1]


class GitRemote:
    def __init__(self, folder):
        self.folder = folder / "remotes"
        self.folder.mkdir()
        self._away = folder / "away"

    def start(self):
        if self._away.exists():
            self._away.rename(self.folder)

    def stop(self):
        if self.folder.exists():
            self.folder.rename(self._away)

    def new_place(self):
        name = next(_names)
        git(self.folder, "init", "-q", "--bare", "-b", "main", name)
        return {"enabled": True, "remote": str(self.folder / name)}

    def files(self, place):
        paths = git(place["remote"], "ls-tree", "-r", "-z", "--name-only", "main").split("\0")
        return {path: git(place["remote"], "show", f"main:{path}") + "\n" for path in paths if path}


class _Server:
    """Keeps its ports and its data across `stop` and `start`."""

    def __init__(self, folder):
        self.folder = folder
        self.ports = free_ports(8)
        self._process = None

    def is_listening(self):
        """Asked first, since making a client costs a tenth of a second."""
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.ports[0])) == 0

    def start(self):
        if self._process:
            return
        command, log = self.command(), self.folder / "server.log"
        with log.open("ab") as output:
            environment = {"PATH": os.defpath, "HOME": str(self.folder)}
            self._process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        deadline = time.monotonic() + 120
        while not (self.is_listening() and self.is_ready()):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                pytest.fail(f"the server did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.2)

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None


class SeaweedFS(_Server):
    def command(self):
        keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
        identity = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        return [
            *(tool("weed"), "server", "-s3", "-dir=.", "-s3.config=s3.json", "-s3.port.iceberg=0"),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.raftHashicorp"),
            *("-master.volumeSizeLimitMB=16", "-volume.max=100", "-volume.minFreeSpace=0"),
            *(f"-{name}={port}" for name, port in zip(names, self.ports, strict=True)),
        ]

    @property
    def endpoint(self):
        return f"http://127.0.0.1:{self.ports[0]}"

    def client(self):
        boto3 = pytest.importorskip("boto3", reason="the `s3` extra is not installed")
        from botocore.config import Config

        config = Config(retries={"total_max_attempts": 1}, read_timeout=20)
        session = boto3.Session(ACCESS_KEY, SECRET_KEY, region_name="us-east-1")
        return session.client("s3", endpoint_url=self.endpoint, config=config)

    def is_ready(self):
        client = self.client()
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket="memory")
            # Conditional writes start to work some seconds after plain ones.
            client.put_object(Bucket="memory", Key=os.urandom(8).hex(), Body=b"ready", IfNoneMatch="*")
        except (BotoCoreError, ClientError):
            return False
        return True

    def new_place(self):
        return {"enabled": True, "bucket": "memory", "prefix": next(_names), "endpoint_url": self.endpoint}

    def files(self, place):
        client, prefix = self.client(), f"{place['prefix']}/"
        pages = client.get_paginator("list_objects_v2").paginate(Bucket="memory", Prefix=prefix)
        keys = [each["Key"] for page in pages for each in page.get("Contents", ())]
        return {
            key.removeprefix(prefix): client.get_object(Bucket="memory", Key=key)["Body"].read().decode()
            for key in keys
        }


class Mongod(_Server):
    def command(self):
        return [
            *(tool("mongod"), "--dbpath", ".", "--bind_ip", "127.0.0.1", "--port", str(self.ports[0])),
            *("--nounixsocket", "--wiredTigerCacheSizeGB", "0.25"),
            *("--setParameter", "diagnosticDataCollectionEnabled=false"),
        ]

    @property
    def uri(self):
        return f"mongodb://127.0.0.1:{self.ports[0]}"

    def client(self):
        pymongo = pytest.importorskip("pymongo", reason="the `mongo` extra is not installed")
        return pymongo.MongoClient(self.uri, serverSelectionTimeoutMS=1000)

    def is_ready(self):
        with self.client() as client:
            from pymongo.errors import PyMongoError

            try:
                return bool(client.admin.command("ping"))
            except PyMongoError:
                return False

    def new_place(self):
        return {"enabled": True, "uri": self.uri, "collection": next(_names)}

    def files(self, place):
        with self.client() as client:
            return {each["_id"]: each["content"] for each in client.mnemo[place["collection"]].find()}
