"""What `scripts/mnemo` runs: the command, after installing the packages for a sentence model that it would use."""

import sys
from contextlib import suppress
from typing import NoReturn

from mnemo.cli import main as cli
from mnemo.errors import MnemoError

_USE_THE_MODEL = frozenset(("recall", "search", "recover", "connect", "watch", "doctor"))


def main() -> NoReturn:
    given = set(sys.argv[1:])
    uses_the_model = "--deep" in given or _USE_THE_MODEL.intersection(sys.argv[1:2])
    if uses_the_model and given.isdisjoint(("--keyword", "--help", "-h")):
        try:
            with suppress(MnemoError, OSError):  # the command will meet a bad config too, and say so
                _add_packages()
        except KeyboardInterrupt:
            sys.exit(130)
    cli.main()


def _add_packages() -> None:
    from mnemo.config import load_config
    from mnemo.search import model, packages

    # Not again after a failure, or a machine that is offline would wait at every search.
    if packages.can_add() and not packages.have_failed() and model.is_fetched(load_config()):
        from mnemo.cli.index import add_packages

        add_packages()
