import pytest

import mnemo

PYTHON = """Traceback (most recent call last):
  File "{0}/app/db.py", line {1}, in connect
    return pool.get()
{2}"""
SAVED = {
    "pasted": "Seen in CI:\n```\n{}\n```\nRestart the bouncer.".format(
        PYTHON.format("/builds/ci", 12, "OperationalError: server closed the connection unexpectedly (pid 411)")
    ),
    "quoted": "`Repository staging is not defined` means that the publish target is missing from the config.",
    "prose": "If it dies with panic: module already registered, two plugins claim one id.",
    "wrapped": "```\nError: loading config: starting app: listening on :443: bind: address already in use\n```",
    "code": "ERR_REQUIRE_ESM comes from chalk 5; pin chalk 4.",
    "plain": "`ModuleNotFoundError: No module named 'yaml'` means that the venv is not active.",
    "digit": "`ModuleNotFoundError: No module named 'boto3'`: activate the venv.",
    "key": "If you see `KeyError: 'REDIS_URL'`, source .env first.",
    "package": "Run npm ci first.\n\nError: Cannot find module '@playwright/test'\n    at load (node:cjs:11:9)",
    "header": "fatal error: libpq-fe.h: No such file or directory -> apt install libpq-dev",
    "symbol": "```\nA.java:1: error: cannot find symbol\n  symbol:   class ObjectMapper\n1 error\n```\nAdd jackson.",
    "like chatter": "`At least one bucket lifecycle rule must be healthy (quorum lost). For more information, ask`",
    "chinese": "`错误：数据库连接池已耗尽，请稍后重试` means that the pool is too small.",
    "everyday": "`/usr/bin/env: ‘bash\\r’: No such file or directory` comes from Windows line ends.",
    "java": 'Exception in thread "main" java.lang.reflect.InaccessibleObjectException: java.lang.String.value',
    "argument": "`load() missing 1 required positional argument: 'Loader'` started with PyYAML 6.",
    "unmarked": "If sqlite says database is locked, a write is still open.",
    "push": "```\n ! [rejected] main -> main (fetch first)\nerror: failed to push some refs to '/a/b.git'\n```",
    "command": "We build with `npm run build` before the tests.",
}


def save(text):
    return mnemo.save(text, force=True, on_duplicate="create", on_conflict="keep")


@pytest.fixture(autouse=True)
def notes(world, repo):
    return {name: save(text).id[-8:] for name, text in SAVED.items()}


@pytest.mark.parametrize(
    ("output", "wanted"),
    [
        (
            PYTHON.format("C:\\work", 977, "OperationalError: server closed the connection unexpectedly (pid 7)"),
            "pasted",
        ),
        ("2027-01-09T10:00:01Z \x1b[31mRepository nightly is not defined\x1b[0m", "quoted"),
        ("panic: module already registered: geoip\n\ngoroutine 1 [running]:", "prose"),
        ("Error: loading config: starting app: listening on :8080: bind: address already in use", "wrapped"),
        ("Error [ERR_REQUIRE_ESM]: require() of ES Module /srv/a/index.js not supported.", "code"),
        (PYTHON.format("/srv", 1, "ModuleNotFoundError: No module named 'yaml'"), "plain"),
        ("noise\n" * 50_000 + "Repository nightly is not defined", "quoted"),
        ("fine\n" * 300 + "Repository nightly is not defined\n" + "fine\n" * 300, "quoted"),
        (PYTHON.format("/srv", 1, "ModuleNotFoundError: No module named 'boto3'"), "digit"),
        (PYTHON.format("/srv", 1, "KeyError: 'REDIS_URL'"), "key"),
        ("Error: Cannot find module '@playwright/test'", "package"),
        ("b.c:2:10: fatal error: libpq-fe.h: No such file or directory", "header"),
        ("B.java:7: error: cannot find symbol\n  symbol:   class ObjectMapper", "symbol"),
        ("At least one bucket lifecycle rule must be healthy (quorum lost). For more information, ask", "like chatter"),
        ("错误：数据库连接池已耗尽，请稍后重试", "chinese"),
        ("/usr/bin/env: ‘bash\\r’: No such file or directory", "everyday"),
        ("sqlite3.OperationalError: database is locked", "unmarked"),
        (" ! [rejected] release -> release (fetch first)\nerror: failed to push some refs to '/c/d.git'", "push"),
        ("sed: can't read config/prod.ini: No such file or directory", None),
        ('Exception in thread "main" java.lang.NullPointerException: Cannot invoke "String.length()"', None),
        ("TypeError: send() missing 1 required positional argument: 'body'", None),
        ("Error: Cannot find module './helpers/missing'", None),
        ("b.c:2:10: fatal error: widget.h: No such file or directory", None),
        ("B.java:7: error: cannot find symbol\n  symbol:   variable cuont", None),
        (PYTHON.format("/builds/ci", 12, "KeyError: 'host'"), None),
        (PYTHON.format("/srv", 1, "ModuleNotFoundError: No module named 'numpy'"), None),
        ("Error: loading config: starting app: loading certificates: private key does not match", None),
        ("> npm run build\nnpm error Missing script: build", None),
        ('"NEAR( * OR title: \ud800 error', None),
    ],
    ids=lambda value: ascii(value)[-40:],
)
def test_only_the_note_that_holds_the_error_comes(answer, notes, output, wanted):
    said = answer("PostToolUseFailure", tool_name="Bash", error=f"Exit code 1\n{output}")
    assert [name for name, ending in notes.items() if ending in said] == ([wanted] if wanted else [])


def test_the_note_is_shown_with_its_remedy(hook):
    error = PYTHON.format("/srv", 3, "OperationalError: server closed the connection unexpectedly")
    assert "Restart the bouncer" in hook("PostToolUseFailure", tool_name="Bash", error=error)
    assert hook("PostToolUseFailure", tool_name="Bash", error=error, is_interrupt=True) == ""


@pytest.mark.parametrize(
    ("command", "comes"),
    [("make publish 2>&1 | tail -5", True), ("make publish || true", True), ("grep -r defined . | head", False)],
)
def test_a_failure_that_a_pipe_hides(answer, command, comes):
    response = {"stdout": "Repository nightly is not defined\n"}
    assert (
        bool(answer("PostToolUse", tool_name="Bash", tool_input={"command": command}, tool_response=response)) == comes
    )


def test_a_long_paste_gives_way_to_the_remedy_which_stays_as_written(answer):
    frames = "".join(f"    at Module._compile{n} (node:internal/modules/cjs/loader:{n}:14)\n" for n in range(30))
    error = "TypeError: Cannot read properties of undefined (reading 'map')"
    save(f"The envelope is empty on a 204:\n```\n{error}\n{frames}```\nUse cfg[key] or `args[0]`. " + "It is so. " * 40)
    said = answer("PostToolUseFailure", error=error)
    assert "Use cfg[key] or `args[0]`" in said and "_compile" not in said
