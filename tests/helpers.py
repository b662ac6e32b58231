"""What several test files share. The fixtures are in conftest.py."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from lab.selftest.fake_api import move

ROOT = Path(__file__).parent.parent
KEY = "sk-test-0123456789"
# On seed 2 these fall into a pit, and turn down the revival.
DEATH = ["no", "enter building", "xyzzy", "west", "no"]
STREAM = {"content-type": "text/event-stream"}
LOGS = ROOT / "tests" / "logs"


def program(name):
    return shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))


def needs(*programs):
    """A mark that skips a test, by name, where a program is missing."""
    missing = [name for name in programs if not program(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


needs_voxam = pytest.mark.skipif(not find_spec("voxam"), reason="needs voxam, on Python 3.12+")


def eventually(condition, seconds=30):
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:
        time.sleep(0.01)
    return condition()


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def read_records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


@dataclass
class Result:
    status: int
    out: str
    err: str
    log: Path | None  # the newest, under the working folder

    @property
    def records(self):
        return read_records(self.log)

    def of(self, kind, **fields):
        return [r for r in self.records if r["type"] == kind and fields.items() <= r.items()]

    @property
    def turns(self):
        return self.of("turn")

    @property
    def end(self):
        return self.records[-1]

    @property
    def transcript(self):
        return self.log.with_name(self.log.stem.replace("turns", "transcript") + ".log")


def turns_in(transcript):
    """The number of each command."""
    return [int(number) for number in re.findall(r"(?m)^(\d+) >", transcript)]


def newest_log(folder):
    return max(folder.rglob("turns-*.jsonl"), key=lambda path: path.name, default=None)


def spawn(folder, *args, **options):
    """The command line as a process of its own, for tests of signals and pipes."""
    command = [Path(sys.executable).with_name("honest-adventure"), *map(str, args)]
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=folder, **piped | options)


def tamper(server, change, method="POST", times=1):
    """Pass the first responses to that method through `change`."""
    handle, left = server.handle, [times]

    def tampered(request):
        response = handle(request)
        if request.method != method or not left[0]:
            return response
        left[0] -= 1
        return change(response)

    server.handle = tampered


def in_turn(*replies):
    """A speaker that gives these replies first, and then answers `no` for ever."""
    queue = list(replies)
    return lambda request: queue.pop(0) if queue else move("no")
