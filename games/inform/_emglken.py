"""Finding npm's emglken package, and installing it. It has Bocfel and Glulxe, for Node.js."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# A log replays only on the engine that wrote it, so the version is pinned.
PACKAGE = "emglken@0.7.2"
_FOLDER_NAME = "~/.cache/honest-adventure/emglken-0.7.2"
INSTALL_COMMAND = f"npm install --prefix {_FOLDER_NAME} {PACKAGE}"

_FOLDER = Path(os.path.expanduser(_FOLDER_NAME))
_BUILD = Path("node_modules", "emglken", "build")
_OLDEST_NODE = 20  # as emglken declares
_NODE_SECONDS = 30
_INSTALL_SECONDS = 120
_IS_CHECKOUT = (Path(__file__).resolve().parents[2] / "adventure.sh").exists()


class Build(NamedTuple):
    version: str  # for the log
    name: str  # of its two files
    arguments: list[str]


BOCFEL = Build("bocfel 2.5.1 (emglken 0.7.2)", "bocfel-noz6", [])  # it takes no options
GLULXE = Build("glulxe 0.6.1 (emglken 0.7.2)", "glulxe", ["--rngseed", "{seed}"])


class Unavailable(Exception):
    """emglken cannot be run here. The message names the cause and the cure."""


def find_node() -> str:
    """The path of Node.js itself. A version manager's wrapper would not run in a bare HOME."""
    cure = f"Install Node.js {_OLDEST_NODE} or newer, with npm."
    node = shutil.which("node")
    if node is None:
        raise Unavailable(f"Node.js is missing. {cure}")

    question = "JSON.stringify([process.execPath, parseInt(process.versions.node)])"
    try:
        path, version = json.loads(_run([node, "--print", question], _NODE_SECONDS))
    except (Unavailable, ValueError) as error:
        raise Unavailable(f"{node} does not run ({error}). {cure}") from None
    if version < _OLDEST_NODE:
        raise Unavailable(f"Node.js {version} is too old. {cure}")
    return str(path)


def is_installed() -> bool:
    return _is_in(_FOLDER)


def find(build: Build) -> Path:
    """The path of that engine's module. A checkout installs emglken when it is first needed."""
    module = _FOLDER / _BUILD / f"{build.name}.js"
    if is_installed():
        return module
    if not _IS_CHECKOUT:  # an installed copy downloads nothing unasked
        raise Unavailable(f"The package emglken is not installed. Run: {INSTALL_COMMAND}")
    try:
        _install(_FOLDER)
    except (Unavailable, OSError) as error:
        raise Unavailable(
            f"Installing emglken failed ({error}). To try by hand, run: {INSTALL_COMMAND}"
        ) from None
    return module


def _is_in(folder: Path) -> bool:
    files = [f"{build.name}.{kind}" for build in (BOCFEL, GLULXE) for kind in ("js", "wasm")]
    return all((folder / _BUILD / file).is_file() for file in files)


def _install(folder: Path) -> None:
    """Install beside the folder and then rename, so that runs may start together with no lock."""
    npm = shutil.which("npm")
    if npm is None:
        raise Unavailable("npm is missing")
    print(f"Installing {PACKAGE} in {_FOLDER_NAME}, once, to play stories.", file=sys.stderr)

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="installing.", dir=folder.parent) as scratch:
        fresh = Path(scratch, "emglken")
        fresh.mkdir()
        options = ["--ignore-scripts", "--no-audit", "--fetch-retries=0", "--loglevel=error"]
        _run([npm, "install", "--prefix", str(fresh), *options, PACKAGE], _INSTALL_SECONDS)
        if not _is_in(fresh):
            raise Unavailable("npm left an engine out")
        with suppress(OSError):  # another run got there first
            fresh.rename(folder)
    if not _is_in(folder):
        raise Unavailable(f"{folder} holds a broken copy, which must be deleted")


def _run(command: list[str], seconds: int) -> str:
    """What the command prints. If it fails, raise Unavailable with its first complaint."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(f"no answer in {seconds} seconds") from None
    except OSError as error:
        raise Unavailable(error.strerror) from None
    if done.returncode != 0:
        first_complaint = done.stderr.strip().partition("\n")[0]
        raise Unavailable(first_complaint or f"exit status {done.returncode}")
    return done.stdout
