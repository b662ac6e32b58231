"""The one way to run a game's process.

It gets a bare environment and a scratch folder. When the `Child` is closed or this process dies,
even by `kill -9`, it is killed with all that it started, and the folder is removed. That is the
work of a small process in between, _keeper.py. On macOS it misses a process that has left the
program's group.
"""

import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

# Named by its file, and with no site-packages, so that it does not matter how we were installed.
_KEEPER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("_keeper.py"))]
_INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_NUMBER_BYTES = 4  # as the keeper sends them
_KILLED = -int(signal.SIGKILL)  # as an exit status


class Deadline:
    """A time limit that stands still under Ctrl-Z. It must be asked at least once a `step`."""

    def __init__(self, seconds: float, step: float = 1.0) -> None:
        self.seconds = seconds
        self._step = step
        self._seconds_left = seconds
        self._last_asked = time.monotonic()

    def passed(self) -> bool:
        """Whether the time is up. A gap longer than a step was a suspension, and counts as one."""
        now = time.monotonic()
        self._seconds_left -= min(now - self._last_asked, self._step)
        self._last_asked = now
        return self._seconds_left <= 0


class Child:
    """Runs on pipes, or on the pty `terminal`. Raises OSError if the program cannot start."""

    def __init__(
        self,
        argv: Sequence[str],
        *,
        env: Mapping[str, str] | None = None,  # instead of the search paths and the locale
        cwd: Path | str | None = None,  # instead of the scratch folder
        furnish: Callable[[Path], object] | None = None,  # fills that folder first
        terminal: int | None = None,
    ) -> None:
        self._status: int | None = None
        with ExitStack() as cleanup:
            scratch = TemporaryDirectory(prefix="honest-adventure-", ignore_cleanup_errors=True)
            self.folder = Path(cleanup.enter_context(scratch)).resolve()
            if furnish:
                furnish(self.folder)

            self._socket, keepers_socket = socket.socketpair()
            streams = subprocess.PIPE if terminal is None else terminal
            with keepers_socket:
                keeper = subprocess.Popen(
                    [*_KEEPER, str(keepers_socket.fileno()), str(self.folder), *argv],
                    bufsize=0,
                    stdin=streams,
                    stdout=streams,
                    stderr=streams,
                    env=_environment(env, self.folder),
                    cwd=cwd or self.folder,
                    pass_fds=[keepers_socket.fileno()],
                    start_new_session=True,
                )
            cleanup.enter_context(keeper)
            cleanup.enter_context(self._socket)  # closed first, which tells the keeper to clean up

            self.stdin = keeper.stdin
            self.stdout = keeper.stdout
            self.stderr = keeper.stderr
            self.keeper = keeper.pid  # all that the program starts descends from it
            self.pid = self._receive_number()  # also its process group
            if self.pid < 0:
                errno = -self.pid
                raise OSError(errno, os.strerror(errno), argv[0])
            self._cleanup = cleanup.pop_all()

    def status(self, wait: float = 0) -> int | None:
        """None while the program runs; negative if a signal ended it."""
        if self._status is None:
            has_ended, _, _ = select.select([self._socket], [], [], wait)
            if has_ended:
                self._status = self._receive_number()
        return self._status

    def close(self) -> None:
        """Kill the program and all that it started, and remove the folder. Safe to repeat."""
        if self.status() is None:
            self._status = _KILLED
        self._cleanup.close()

    def _receive_number(self) -> int:
        """The keeper's next message: first the program's id, and then its exit status."""
        message = self._socket.recv(_NUMBER_BYTES, socket.MSG_WAITALL)
        if not message:  # the keeper itself was killed
            return _KILLED
        return int.from_bytes(message, signed=True)


def _environment(given: Mapping[str, str] | None, home: Path) -> dict[str, str]:
    """The program's variables. An API key is never among those that it inherits."""
    if given is None:
        given = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return {"HOME": str(home), "TMPDIR": str(home), **given}
