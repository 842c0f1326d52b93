"""Makes and updates the virtual environments behind `scripts/mnemo` and `scripts/test`. Standard library only.

    environment.py FOLDER EXTRAS [PIP_ARGUMENT…]

FOLDER gets mnemo's dependencies, not mnemo itself, so it outlives a plugin update that moves the checkout.
It is installed into again only when the dependencies change or an extra is added. It keeps a copy of each
`pyproject.toml` that it is good for, so that a clone and a plugin, or two versions of the plugin, can share it.
mnemo reads two of its files: `extras`, written once they are whole, and `failed`, left by an install that failed.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

CHECKOUT = Path(__file__).resolve().parent.parent


def requirements(extras: list[str]) -> list[str]:
    import tomllib

    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    optional = project["optional-dependencies"]
    if unknown := [extra for extra in extras if extra not in optional]:
        sys.exit(f"mnemo: there is no extra “{unknown[0]}”; MNEMO_EXTRAS takes {', '.join(optional)}")
    return [*project["dependencies"], *(line for extra in extras for line in optional[extra])]


def python_of(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(folder: Path, packages: list[str], lock: IO) -> None:
    uv, python = shutil.which("uv"), python_of(folder)

    def run(*command: str | Path, check: bool = True) -> bool:
        # Our stdout may be a pipe that expects JSON. The user's project, with its settings and modules, is kept out.
        # The installer holds the lock too, in case it outlives this process.
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=CHECKOUT,
            pass_fds=() if os.name == "nt" else (lock.fileno(),),
            check=False,
        )
        if result.returncode and check:
            sys.stderr.write(result.stdout.decode(errors="replace")[-2000:])
            sys.exit("mnemo: set-up failed (see above); check the network and that Python has venv, then run it again")
        return not result.returncode

    if not (folder / "made").exists() or not python.exists():
        shutil.rmtree(folder, ignore_errors=True)
        if uv:
            run(uv, "venv", "-q", "--python", sys.executable, folder)
        else:
            run(sys.executable, "-I", "-m", "venv", folder)
        (folder / "made").touch()
    if uv:
        run(uv, "pip", "install", "-q", "--compile-bytecode", "--python", python, *packages)
        return
    if not run(python, "-I", "-c", "import pip", check=False):
        run(python, "-I", "-m", "ensurepip")  # uv made it, and has gone since
    run(python, "-I", "-m", "pip", "install", "-q", "--disable-pip-version-check", *packages)


def wait_for(lock: IO) -> None:
    if os.name != "nt":
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX)
        return None
    import msvcrt

    while True:
        try:
            return msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
        except PermissionError:
            time.sleep(0.2)


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.exists() else ""


def write(path: Path, data: bytes) -> None:
    """Replace a record whole, since hooks and servers read it without the lock."""
    temporary = path.with_name("record.new")
    temporary.write_bytes(data)
    temporary.replace(path)


def main() -> None:
    folder, extras = Path(sys.argv[1]).absolute(), list(filter(None, re.split("[, ]", sys.argv[2])))
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(folder.with_name(f"{folder.name}.lock"), "a") as lock:
        wait_for(lock)  # a second first run waits here, and then finds the work done
        extras = sorted({*read(folder / "extras").split(), *extras})
        packages = [*requirements(extras), *sys.argv[3:]]
        served = (CHECKOUT / "pyproject.toml").read_bytes()
        stamp = folder / f"pyproject-{hashlib.sha256(served).hexdigest()[:12]}.toml"
        if not python_of(folder).exists() or read(folder / "installed") != "\n".join(packages):
            print(f"mnemo: setting up {folder} (only this once)…", file=sys.stderr, flush=True)
            try:
                install(folder, packages, lock)
            except (OSError, SystemExit):
                with suppress(OSError):
                    (folder / "failed").touch()
                raise
            # Our own stays, since hooks go on running while an extra is added.
            for outdated in {*folder.glob("pyproject*.toml"), folder / "failed"} - {stamp}:
                outdated.unlink(missing_ok=True)
            write(folder / "installed", "\n".join(packages).encode())
        write(folder / "extras", " ".join(extras).encode())
        write(stamp, served)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"mnemo: set-up failed ({error}); check MNEMO_HOME, its permissions and the free space")
    except KeyboardInterrupt:
        sys.exit("mnemo: set-up was interrupted; run this again to finish it")
