"""An S3 bucket: an object for each file, written only if its ETag is still the one that was read."""

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from mnemo.backends.agent_store.layout import INDEX, is_store_path
from mnemo.backends.agent_store.tree import ConflictError, Edit, Storage, Stored
from mnemo.errors import UnavailableError, missing_extra, without_credentials
from mnemo.time_limits import within

T = TypeVar("T")

_OUT_OF_DATE = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")
_SOCKET_SECONDS = 20


class S3Storage(Storage):
    name = "s3"
    address = ""

    def __init__(self, bucket: str, prefix: str, endpoint: str | None, region: str | None, profile: str | None) -> None:
        self._bucket = bucket
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        self._endpoint, self._region, self._profile = endpoint, region or None, profile or None
        self._client: Any = None
        self.address = f"s3://{bucket}/{self._prefix}" + (f" at {without_credentials(endpoint)}" if endpoint else "")

    def read(self, path: str) -> Stored | None:
        def get(client: Any) -> Stored | None:
            try:
                response = client.get_object(Bucket=self._bucket, Key=self._prefix + path)
            except client.exceptions.NoSuchKey:
                return None
            return Stored(response["Body"].read(), response["ETag"])

        return self._call(get)

    def versions(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for start in (INDEX, "memory/"):  # the bucket may hold much else
            request = {"Bucket": self._bucket, "Prefix": self._prefix + start}
            while True:
                page = self._request("list_objects_v2", request)
                found |= {each["Key"].removeprefix(self._prefix): each["ETag"] for each in page.get("Contents", ())}
                if not page.get("IsTruncated"):
                    break
                request["ContinuationToken"] = page["NextContinuationToken"]
        return {path: version for path, version in found.items() if is_store_path(path)}

    def commit(self, edits: Sequence[Edit], message: str) -> None:
        for edit in edits:
            request: dict[str, Any] = {"Bucket": self._bucket, "Key": self._prefix + edit.path}
            request |= {"IfMatch": edit.version} if edit.version else {"IfNoneMatch": "*"}
            if edit.data is not None:
                request |= {"Body": edit.data, "ContentType": "text/markdown; charset=utf-8"}
            try:
                self._request("delete_object" if edit.data is None else "put_object", request)
            except ConflictError:
                raise ConflictError(edit.path) from None

    def _request(self, method: str, request: dict[str, Any]) -> Any:
        return self._call(lambda client: getattr(client, method)(**request))

    def _call(self, call: Callable[[Any], T]) -> T:
        started = time.monotonic()
        try:
            from boto3 import Session
            from botocore.exceptions import BotoCoreError, ClientError
        except ImportError:
            raise missing_extra("s3", "keeping the agent store in S3") from None
        try:
            if self._client is None:
                self._client = self._connect(Session(profile_name=self._profile, region_name=self._region))
            # Loading boto3 is slow enough to count towards the wait, as long as a distant server still has a chance.
            left = max(self.timeout - (time.monotonic() - started), self.timeout * 0.6)
            return within(left, lambda: call(self._client), self.address)
        except ClientError as error:
            code = error.response.get("Error", {}).get("Code")
            if code in _OUT_OF_DATE:
                raise ConflictError from None
            # The server's own words may quote the access key.
            raise UnavailableError(f"{self.address} answered {code}; check the bucket and the credentials") from None
        except (BotoCoreError, ValueError) as error:
            # A credential program's output, or a header with a key in it, is quoted in these.
            is_about_keys = "Credential" in type(error).__name__ or "Credential" in str(error)
            cause = "boto3 found no usable credentials" if is_about_keys else without_credentials(str(error))
            raise UnavailableError(f"cannot use {self.address} ({cause})") from None

    def _connect(self, session: Any) -> Any:
        from botocore.config import Config

        within(self.timeout, session.get_credentials, "the source of AWS credentials")
        config = Config(
            retries={"total_max_attempts": 1},  # the store retries
            connect_timeout=_SOCKET_SECONDS,
            read_timeout=_SOCKET_SECONDS,
            # Many compatible servers refuse the checksums that boto3 adds by default.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        return session.client("s3", endpoint_url=self._endpoint, config=config)
