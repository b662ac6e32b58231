"""The one way to run a game's process.

It gets a bare environment and a scratch folder. When the `Child` is closed or this process dies,
even by `kill -9`, it is killed with all that it started, and the folder is removed.
"""

import os
import select
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

_KEEPER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("_keeper.py"))]
_INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


class Deadline:
    """A time limit that stands still under Ctrl-Z. It must be asked at least once a `step`."""

    def __init__(self, seconds: float, step: float = 1.0) -> None:
        self.seconds = self._left = seconds
        self._step, self._asked = step, time.monotonic()

    def passed(self) -> bool:
        before, self._asked = self._asked, time.monotonic()
        self._left -= min(self._asked - before, self._step)
        return self._left <= 0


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
        if env is None:
            env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._status: int | None = None
        with ExitStack() as cleanup:
            scratch = TemporaryDirectory(prefix="honest-adventure-", ignore_cleanup_errors=True)
            self.folder = Path(cleanup.enter_context(scratch)).resolve()
            if furnish:
                furnish(self.folder)
            self._line, far_end = socket.socketpair()
            stdio = subprocess.PIPE if terminal is None else terminal
            with far_end:
                process = subprocess.Popen(
                    [*_KEEPER, str(far_end.fileno()), str(self.folder), *argv],
                    bufsize=0, stdin=stdio, stdout=stdio, stderr=stdio,
                    env={"HOME": str(self.folder), "TMPDIR": str(self.folder), **env},
                    cwd=cwd or self.folder, pass_fds=[far_end.fileno()], start_new_session=True,
                )  # fmt: skip
            cleanup.enter_context(process)
            cleanup.enter_context(self._line)  # closed first, which is the keeper's signal
            self.stdin, self.stdout, self.stderr = process.stdin, process.stdout, process.stderr
            self.keeper = process.pid  # all that the program starts descends from it
            self.pid = self._hear()  # also its process group
            if self.pid < 0:
                raise OSError(-self.pid, os.strerror(-self.pid), argv[0])
            self._cleanup = cleanup.pop_all()

    def status(self, wait: float = 0) -> int | None:
        """None while the program runs; negative if a signal ended it."""
        if self._status is None and select.select([self._line], [], [], wait)[0]:
            self._status = self._hear()
        return self._status

    def close(self) -> None:
        """Safe to repeat."""
        if self.status() is None:
            self._status = -9
        with suppress(BrokenPipeError):
            self._cleanup.close()

    def _hear(self) -> int:
        number = self._line.recv(4, socket.MSG_WAITALL)
        return int.from_bytes(number, signed=True) if number else -9  # the keeper was killed
