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
    "command": "We build with `npm run build` before the tests.",
}


@pytest.fixture(autouse=True)
def notes(world, repo):
    return {name: mnemo.save(text, kind="gotcha", on_duplicate="create").id[-8:] for name, text in SAVED.items()}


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
        (PYTHON.format("/builds/ci", 12, "KeyError: 'host'"), None),
        (PYTHON.format("/srv", 1, "ModuleNotFoundError: No module named 'numpy'"), None),
        ("Error: loading config: starting app: loading certificates: private key does not match", None),
        ("> npm run build\nnpm error Missing script: build", None),
        ('"NEAR( * OR title: \ud800 error', None),
    ],
    ids=range(12),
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
