"""claude-mem's worker: where it listens, what it calls a project, and a client that never waits long."""

import json
import os
import re
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from mnemo.errors import MnemoError, UnavailableError
from mnemo.hosts import claude_mem
from mnemo.hosts.claude import read_settings
from mnemo.projects import Project
from mnemo.time_limits import within

if TYPE_CHECKING:
    import httpx

WAIT_SECONDS = 1.2
_MAX_REPLY_BYTES = 1024 * 1024
_URL_KEY = "`cascade.claude_mem.url`"
_HOST_KEY = "CLAUDE_MEM_WORKER_HOST"

# A worker that hung is left alone for a while, so that a batch or a full outbox waits for it once.
_REST_SECONDS = 15
_resting_until: dict[str, float] = {}


def worker_url(configured: str | None) -> str:
    if not configured or not configured.strip():
        return discover(os.environ, os.getuid() if hasattr(os, "getuid") else None)
    url = configured.strip() if "://" in configured else f"http://{configured.strip()}"
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        valid = False
    if not valid:
        raise MnemoError(f"{_URL_KEY} is not a worker's address; make it http://HOST:PORT, or remove it")
    return url.rstrip("/")


def discover(environment: Mapping[str, str], uid: int | None) -> str:
    """The address that claude-mem's own settings give. Nothing is contacted."""
    folder = claude_mem.data_dir(environment)
    sources = (environment, claude_mem.settings(folder))
    candidates = (
        *(each.get("CLAUDE_MEM_WORKER_PORT") for each in sources),
        read_settings(folder / "worker.pid").get("port"),
    )
    digits = (str(candidate).strip() for candidate in candidates)
    ports = (int(port) for port in digits if port.isdecimal() and len(port) <= 5 and 0 < int(port) < 2**16)
    host = next(filter(None, (str(each.get(_HOST_KEY) or "").strip() for each in sources)), "localhost")
    return f"http://{_address_of(host)}:{next(ports, 37777 if uid is None else 37700 + uid % 100)}"


def _address_of(host: str) -> str:
    """A worker that listens on every address is asked on loopback."""
    bare = host.removeprefix("[").removesuffix("]")
    bare = {"localhost": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(bare, bare)
    if not re.fullmatch(r"[\w.-]+|[0-9A-Fa-f.]*(?::[0-9A-Fa-f.]*){2,7}", bare, re.ASCII):
        raise MnemoError(f"{_HOST_KEY} is not a host's name or address; correct it, or set {_URL_KEY}")
    return f"[{bare}]" if ":" in bare else bare


def project_name(project: Project) -> str:
    """The name under which claude-mem shows a memory to sessions in this checkout.

    It knows a worktree only by a `.git/worktrees/` folder, so one of a bare repository is a project of its own.
    """
    has_parent = os.path.isdir(project.root / ".git" / "worktrees")
    folders = dict.fromkeys((project.root, project.worktree) if has_parent else (project.worktree,))
    return os.fsencode("/".join(folder.name for folder in folders)).decode("utf-8", "replace") or project.name


class Worker:
    """A short conversation with the worker. All its requests together get `seconds` seconds."""

    def __init__(self, url: str, seconds: float = WAIT_SECONDS) -> None:
        self.url = url
        self._seconds = self._time_left = seconds

    def version(self) -> str:
        version = self._expect(*self._request("GET", "/api/version")).get("version")
        if not isinstance(version, str):
            raise self._stranger()
        return " ".join(version.split())[:40]

    def save(self, request: Mapping[str, Any]) -> int:
        """The observation's id. The worker gives the same id for the same project, title and text."""
        number = self._expect(*self._request("POST", "/api/memory/save", request)).get("id")
        if not isinstance(number, int):
            raise self._stranger()
        return number

    def observation(self, number: int) -> dict[str, Any] | None:
        status, reply = self._request("GET", f"/api/observation/{number}")
        return None if status == 404 and reply is not None else self._expect(status, reply)

    def delete(self, number: int) -> None:
        self._expect(*self._request("DELETE", f"/api/observation/{number}"))

    def observation_url(self, number: int) -> str:
        return f"{self.url}/api/observation/{number}"

    def _expect(self, status: int, reply: dict[str, Any] | None) -> dict[str, Any]:
        if status >= 300:
            cause = " ".join(str((reply or {}).get("error", "")).split())[:120]
            answer = f"HTTP {status} ({cause})" if cause and cause.isprintable() else f"HTTP {status}"
            raise UnavailableError(f"the worker at {self.url} answered {answer}; restart or update claude-mem")
        if reply is None:
            raise self._stranger()
        return reply

    def _stranger(self) -> UnavailableError:
        return UnavailableError(f"{self.url} does not answer like a claude-mem worker; check {_URL_KEY}")

    def _too_slow(self) -> UnavailableError:
        return UnavailableError(f"the worker at {self.url} did not answer in {self._seconds:g} s; restart claude-mem")

    def _request(
        self, method: str, path: str, body: Mapping[str, Any] | None = None
    ) -> tuple[int, dict[str, Any] | None]:
        if self._time_left <= 0 or time.monotonic() < _resting_until.get(self.url, 0):
            raise self._too_slow()
        import httpx

        def exchange() -> tuple[int, dict[str, Any] | None]:
            with client.stream(method, self.url + path, json=body) as response:
                return response.status_code, _json_object(response)

        with _client(self.url, self._time_left) as client:
            started = time.monotonic()
            try:
                return within(self._time_left, exchange, self.url)
            except (UnavailableError, httpx.TimeoutException):
                _resting_until[self.url] = time.monotonic() + _REST_SECONDS
                raise self._too_slow() from None
            except (httpx.NetworkError, httpx.ProxyError):
                raise UnavailableError(
                    f"no worker answers at {self.url}; start claude-mem, or set {_URL_KEY}"
                ) from None
            except (httpx.HTTPError, httpx.InvalidURL):
                raise self._stranger() from None
            finally:
                self._time_left -= time.monotonic() - started


def is_loopback(url: str) -> bool:
    import ipaddress

    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _client(url: str, timeout: float) -> "httpx.Client":
    import ssl

    import httpx

    # Loading the trusted certificates takes longer than a whole save. An empty context trusts nobody.
    verify = True if urlsplit(url).scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx.Client(timeout=timeout, verify=verify, trust_env=not is_loopback(url))


def _json_object(response: "httpx.Response") -> dict[str, Any] | None:
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > _MAX_REPLY_BYTES:
            return None
    try:
        reply = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return reply if isinstance(reply, dict) else None
