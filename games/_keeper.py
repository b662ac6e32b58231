"""The process between the harness and a `Child`: `python _keeper.py SOCKET FOLDER PROGRAM...`.

It tells the program's id and then its exit status down the socket. When the socket closes, as it
does however the harness ends, it kills what is left and removes the folder.
"""

import ctypes
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import termios
import threading
from contextlib import suppress
from pathlib import Path

_PARENT_DEATH_SIGNAL, _ADOPT_ORPHANS = 1, 36


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":  # elsewhere, a process that leaves the program's group is missed
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _before_exec() -> None:
    _prctl(_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # undoes nohup
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    if os.isatty(0):
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)


def _tell(line: int, number: int) -> None:
    with suppress(OSError):
        os.write(line, number.to_bytes(4, signed=True))


def _kill_all(group: int) -> None:
    children = Path(f"/proc/self/task/{os.getpid()}/children")
    if not children.exists():
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    while children.exists() and (pids := children.read_text().split()):
        for pid in map(int, pids):  # each one's own children are handed to us as it dies
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _keep(line: int, folder: str, argv: list[str]) -> None:
    _prctl(_ADOPT_ORPHANS, 1)
    try:
        program = subprocess.Popen(argv, start_new_session=True, preexec_fn=_before_exec)
    except OSError as error:
        _tell(line, -(error.errno or 1))
        return
    for stream in (0, 1, 2):  # or the program's pipes would never be seen to close
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    _tell(line, program.pid)
    threading.Thread(target=lambda: _tell(line, program.wait()), daemon=True).start()
    with suppress(OSError):
        os.read(line, 1)
    _kill_all(program.pid)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _keep(int(sys.argv[1]), sys.argv[2], sys.argv[3:])
