"""A MongoDB collection: `{_id: path, content, version}`, replaced only if `version` is still the one that was read."""

import os
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from mnemo.backends.agent_store.layout import is_store_path
from mnemo.backends.agent_store.settings import KEY
from mnemo.backends.agent_store.tree import ConflictError, Edit, Storage, Stored
from mnemo.errors import UnavailableError, missing_extra, without_credentials
from mnemo.textfile import as_windows_1252
from mnemo.time_limits import within

T = TypeVar("T")

_UNVERSIONED = "none"  # stands for a document that another program put there


class MongoStorage(Storage):
    name = "mongo"
    address = ""

    def __init__(self, uri: str | None, database: str, collection: str) -> None:
        self._uri = uri
        self._names = database, collection
        self._collection: Any = None
        hosts = (uri or "").rpartition("@")[2].split("://")[-1].partition("/")[0].partition("?")[0]
        self.address = f"mongodb://{hosts}/{database}.{collection}"

    def read(self, path: str) -> Stored | None:
        found = self._call(lambda files: files.find_one({"_id": path}))
        return found and Stored(str(found.get("content", "")).encode(), found.get("version") or _UNVERSIONED)

    def versions(self) -> dict[str, str]:
        found = self._call(lambda files: list(files.find({}, {"version": True})))
        return {each["_id"]: each.get("version") or _UNVERSIONED for each in found if is_store_path(str(each["_id"]))}

    def commit(self, edits: Sequence[Edit], message: str) -> None:
        for edit in edits:
            if not self._call(partial(_write, edit)):
                raise ConflictError(edit.path)

    def _call(self, call: Callable[[Any], T]) -> T:
        try:
            import pymongo
            from pymongo import errors
        except ImportError:
            raise missing_extra("mongo", "keeping the agent store in MongoDB") from None
        if not self._uri:
            raise UnavailableError(f"MongoDB has no address; set MONGODB_URI, or `{KEY}.mongo.uri` in the config")

        def run() -> T:
            if self._collection is None:
                with warnings.catch_warnings(action="ignore"):  # they quote parts of the URI
                    # Without `journal`, a server that crashes loses writes that it has acknowledged.
                    client: Any = pymongo.MongoClient(
                        self._uri, appname="mnemo", journal=True, readPreference="primary", serverMonitoringMode="poll"
                    )
                self._collection = client[self._names[0]][self._names[1]]
            with pymongo.timeout(self.timeout * 0.95):
                return call(self._collection)

        try:
            return within(self.timeout, run, self.address)
        except errors.OperationFailure as error:
            cause = (error.details or {}).get("codeName") or f"error {error.code}"
            raise UnavailableError(f"{self.address} answered {cause}; check MONGODB_URI and the user's roles") from None
        except errors.ConnectionFailure as error:
            cause = without_credentials(str(error).partition(" (configured")[0].partition(", Timeout:")[0])
            raise UnavailableError(f"cannot reach {self.address} ({cause})") from None
        except (errors.PyMongoError, ValueError) as error:  # its message may quote the password
            raise UnavailableError(
                f"cannot use MongoDB ({type(error).__name__}); check the URI, and the database and collection names"
            ) from None


def _write(edit: Edit, files: Any) -> bool:
    from pymongo.errors import DuplicateKeyError

    seen = {"_id": edit.path, "version": None if edit.version == _UNVERSIONED else edit.version}
    if edit.data is None:
        return bool(files.delete_one(seen).deleted_count)
    fields = {"content": as_windows_1252(edit.data.decode("utf-8", "surrogateescape")), "version": os.urandom(12).hex()}
    if edit.version:
        return bool(files.update_one(seen, {"$set": fields}).matched_count)
    try:
        files.insert_one({"_id": edit.path, **fields})
    except DuplicateKeyError:
        return False
    return True
