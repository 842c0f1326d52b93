"""Errors that a user can act on. Each message names the cause and the remedy in one line."""

import re


class MnemoError(Exception):
    """Bad usage, input or config."""

    exit_code = 2


class UnavailableError(MnemoError):
    """A destination cannot be used now, but may be later."""

    exit_code = 1


class ChoiceNeededError(MnemoError):
    """Only the user can decide, and there is no terminal to ask at."""

    exit_code = 3


def describe(error: Exception) -> str:
    """One line for an error, without Python's `[Errno 13]` dressing."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    message = " ".join(str(error).split())
    return message if isinstance(error, MnemoError) else f"{type(error).__name__}: {message}"


def missing_extra(extra: str, purpose: str) -> MnemoError:
    return MnemoError(
        f"{purpose} needs the `{extra}` extra: run `pip install '.[{extra}]'` in mnemo's checkout, "
        f"or set MNEMO_EXTRAS={extra} for scripts/mnemo"
    )


def without_credentials(message: str) -> str:
    """One line of a server's or a library's words, with nothing left of a URL's user, password or query."""
    line = " ".join(message.split())[:2000]
    line = re.sub(r"://\S*@", "://", line)
    return re.sub(r"(://[^\s?]*+)\?\S*+", r"\1", line)[:400]
