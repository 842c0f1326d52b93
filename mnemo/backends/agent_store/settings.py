"""The store's root and storages, from the config."""

import os
import re
from pathlib import Path

from mnemo import state
from mnemo.backends.agent_store.tree import Storage
from mnemo.config import Config, config_path
from mnemo.errors import MnemoError

KEY = "cascade.agent_store"


def store_root(config: Config) -> Path:
    root = (config[f"{KEY}.root"] or "").strip()
    if not root:
        raise MnemoError(f"the agent store has no folder; set `{KEY}.root` in {config_path()}, then run `mnemo init`")
    return Path(os.path.abspath(state.home() / os.path.expanduser(root)))


def storages(config: Config) -> list[Storage]:
    """The enabled storages besides local files, the preferred one first. None is contacted yet."""
    found: list[Storage] = []
    if config[f"{KEY}.git.enabled"]:
        from mnemo.backends.agent_store.git_storage import GitStorage

        remote = _without_password(config, "git.remote", "git's credential helper or an SSH key")
        found.append(GitStorage(store_root(config), remote, config[f"{KEY}.git.branch"]))
    if config[f"{KEY}.s3.enabled"]:
        from mnemo.backends.agent_store.s3_storage import S3Storage

        bucket, prefix, region, profile = (config[f"{KEY}.s3.{n}"] for n in ("bucket", "prefix", "region", "profile"))
        if not bucket:
            raise MnemoError(f"S3 is on but has no bucket; set `{KEY}.s3.bucket` in {config_path()}")
        endpoint = _without_password(config, "s3.endpoint_url", "an AWS profile or the AWS_* variables")
        found.append(S3Storage(bucket, prefix or "", endpoint, region, profile))
    if config[f"{KEY}.mongo.enabled"]:
        from mnemo.backends.agent_store.mongo_storage import MongoStorage

        uri = _without_password(config, "mongo.uri", "the MONGODB_URI variable") or os.environ.get("MONGODB_URI")
        found.append(MongoStorage(uri, config[f"{KEY}.mongo.database"], config[f"{KEY}.mongo.collection"]))
    return found


def _without_password(config: Config, key: str, place: str) -> str | None:
    value: str = (config[f"{KEY}.{key}"] or "").strip()
    scheme, _, rest = value.partition("://")
    address, _, query = rest.partition("?")
    user = address.rpartition("@")[0]
    # Over HTTP, forges take a token in the place of the user's name.
    is_token = scheme.lower().startswith("http") and len(user) >= 20 and "/" not in user
    if ":" in user or is_token or re.search(r"(?i)password|token|secret", query):
        raise MnemoError(f"`{KEY}.{key}` in {config_path()} holds a password; take it out and use {place}")
    return value or None
