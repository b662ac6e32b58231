"""The process between the harness and a `Child`: `python _keeper.py SOCKET FOLDER PROGRAM...`.

It sends the program's id down the socket, and later its exit status. The socket closes however
the harness ends. The keeper then kills what is left, and removes the folder.

It imports only the standard library, so it runs whether or not the project is installed.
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

_NUMBER_BYTES = 4  # as `Child` reads them
_STDIN = 0
_STDOUT = 1
_STDERR = 2

# Options of Linux's prctl.
_PR_SET_PDEATHSIG = 1  # the signal that this process gets when its parent dies
_PR_SET_CHILD_SUBREAPER = 36  # orphaned descendants become this process's children


def _keep(socket: int, folder: str, argv: list[str]) -> None:
    """Run the program until the socket closes, and then clean up."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    try:
        program = subprocess.Popen(argv, start_new_session=True, preexec_fn=_prepare_program)
    except OSError as error:
        _send(socket, -(error.errno or 1))  # negative, so that it is no process id
        return

    _let_go_of_streams()
    _send(socket, program.pid)
    threading.Thread(target=_send_exit_status, args=(socket, program), daemon=True).start()

    with suppress(OSError):
        os.read(socket, 1)  # nothing is ever sent, so this returns when the socket closes
    _kill_descendants(program.pid)
    shutil.rmtree(folder, ignore_errors=True)


def _prepare_program() -> None:
    """Runs in the program's process, just before the program does."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # undoes nohup
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    if os.isatty(_STDIN):
        fcntl.ioctl(_STDIN, termios.TIOCSCTTY, 0)  # makes it the controlling terminal


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _let_go_of_streams() -> None:
    """While the keeper holds the program's pipes, the harness cannot see them close."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (_STDIN, _STDOUT, _STDERR):
        os.dup2(nothing, stream)


def _send_exit_status(socket: int, program: subprocess.Popen[bytes]) -> None:
    _send(socket, program.wait())


def _send(socket: int, number: int) -> None:
    with suppress(OSError):  # the harness has gone
        os.write(socket, number.to_bytes(_NUMBER_BYTES, signed=True))


def _kill_descendants(group: int) -> None:
    """Kill the program and all that it started. Only Linux finds those that left its group."""
    children = Path(f"/proc/self/task/{os.getpid()}/children")
    if not children.exists():
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
        return

    # As each child dies, its own children become ours.
    while pids := children.read_text().split():
        for pid in map(int, pids):
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


if __name__ == "__main__":
    _keep(socket=int(sys.argv[1]), folder=sys.argv[2], argv=sys.argv[3:])
