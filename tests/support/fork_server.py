"""A process that has imported mnemo, and forks to run each command that `forks.py` sends it.

Four fifths of a command's time is Python starting and importing. This process runs no command itself, so no state
passes from one to the next.
"""

import atexit
import gc
import json
import os
import pkgutil
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module

import mnemo
from mnemo.cli.main import main

# Their libraries start threads or are large, which would make each fork unsafe or slow.
_LEFT_OUT = ("mnemo.__main__", "mnemo.server", "mnemo.search.embedder", "mnemo.search.vectors", "mnemo.search.watch")


def import_modules():
    for module in pkgutil.walk_packages(mnemo.__path__, "mnemo.", onerror=lambda _: None):
        if not module.name.startswith(_LEFT_OUT):
            with suppress(Exception):  # the command that needs it will fail in the same way, and say so
                import_module(module.name)


def serve(channel):
    """For each request, answer with the child's id and then with its exit code."""
    lines = channel.makefile("rb")
    while descriptors := socket.recv_fds(channel, 1, 4)[1]:
        request = json.loads(lines.readline())
        if (child := os.fork()) == 0:
            lines.close()
            channel.close()
            become_command(descriptors, **request)
        for descriptor in descriptors:
            os.close(descriptor)
        channel.sendall(b"%d\n" % child)
        channel.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def become_command(descriptors, arguments, environment, umask):
    *streams, folder = descriptors
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.fchdir(folder)
    for descriptor in descriptors:
        os.close(descriptor)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    try:
        main()
    except SystemExit as end:
        # What Python does as it ends, short of freeing every module, which would copy all the shared memory.
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(end.code)


if __name__ == "__main__":
    gc.disable()
    import_modules()
    gc.freeze()
    gc.enable()
    serve(socket.socket(fileno=int(sys.argv[1])))
