"""Makes and updates the virtual environments behind `scripts/mnemo` and `scripts/test`. Standard library only.

    environment.py FOLDER EXTRAS [PIP_ARGUMENT…]

FOLDER gets mnemo's dependencies, not mnemo itself, so it outlives a plugin update that moves the checkout.
It is touched again only when `pyproject.toml` changes or an extra is added.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def requirements(extras: list[str]) -> list[str]:
    import tomllib

    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    optional = project["optional-dependencies"]
    if unknown := [extra for extra in extras if extra not in optional]:
        sys.exit(f"mnemo: there is no extra “{unknown[0]}”; MNEMO_EXTRAS takes {', '.join(optional)}")
    return [*project["dependencies"], *(line for extra in extras for line in optional[extra])]


def install(folder: Path, packages: list[str]) -> None:
    uv, python = shutil.which("uv"), folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (folder / "made").exists() or not python.exists():
        shutil.rmtree(folder, ignore_errors=True)
        run([uv, "venv", "-q", "--python", sys.executable, folder] if uv else [sys.executable, "-m", "venv", folder])
        (folder / "made").touch()
    if uv:
        run([uv, "pip", "install", "-q", "--compile-bytecode", "--python", python, *packages])
        return
    if subprocess.run([python, "-c", "import pip"], capture_output=True, check=False).returncode:
        run([python, "-m", "ensurepip"])  # uv made it, and has gone since
    run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", *packages])


def run(command: list) -> None:
    # Our stdout may be a pipe that expects JSON.
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.stderr.write((result.stdout + result.stderr)[-2000:])
        sys.exit("mnemo: set-up failed (see above); check the network and that Python has venv, then run this again")


def main() -> None:
    folder, extras = Path(sys.argv[1]), sys.argv[2].replace(",", " ").split()
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    wanted = (CHECKOUT / "pyproject.toml").read_bytes()
    with open(folder.with_name(f"{folder.name}.lock"), "w") as lock:
        if os.name != "nt":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)  # a second first run waits here, and then finds the work done
        stamp, extras_stamp = folder / "pyproject.toml", folder / "extras"
        had = extras_stamp.read_text().split() if extras_stamp.exists() else []
        works = (folder / "bin/python").exists() or (folder / "Scripts/python.exe").exists()
        if works and stamp.exists() and stamp.read_bytes() == wanted and set(extras) <= set(had):
            return
        extras = sorted({*had, *extras})
        packages = requirements(extras)
        print(f"mnemo: setting up {folder} (only this once)…", file=sys.stderr, flush=True)
        install(folder, [*packages, *sys.argv[3:]])
        extras_stamp.write_text(" ".join(extras))
        stamp.write_bytes(wanted)


if __name__ == "__main__":
    main()
