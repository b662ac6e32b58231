"""An engine as a child process that trades JSON, within limits on time, output and memory."""

import codecs
import json
import os
import selectors
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from games import GameError

_START_SECONDS = 120.0
_TURN_SECONDS = 60.0
_MAX_OUTPUT = 4 * 2**20  # bytes of protocol in one turn
_MAX_MEMORY = 2**30
_CHECK_SECONDS = 0.25  # how often a slow engine's memory is measured
_EXIT_SECONDS = 5.0
_INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_PROC = Path("/proc")


class Engine:
    """One running engine. It works in `folder`, and sees none of the harness's secrets."""

    def __init__(self, command: list[str], folder: Path, home: Path) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"HOME": str(home), "TMPDIR": str(home)}
        # A story in an endless loop would outlive a harness that is killed outright. The guard
        # leads the engine's process group, and kills it when our end of its pipe closes.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read line; kill -s KILL 0"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={},
            process_group=0,
        )
        try:
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env=environment,
                process_group=self._guard.pid,
            )
        except OSError:
            self._guard.communicate()
            raise
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._stdin = self._process.stdin.fileno()
        os.set_blocking(self._stdin, False)
        self._outputs = selectors.DefaultSelector()
        self._outputs.register(self._process.stdout, selectors.EVENT_READ)
        self._outputs.register(self._process.stderr, selectors.EVENT_READ)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unparsed = ""
        self._stderr = b""
        self._allow(_START_SECONDS)

    def begin_turn(self) -> None:
        """Renew the allowance of time and output, which all of a turn's messages share."""
        self._allow(_TURN_SECONDS)

    def write(self, event: dict[str, Any]) -> None:
        with suppress(OSError):  # an engine that has gone, or does not listen, shows in `read`
            os.write(self._stdin, json.dumps(event).encode() + b"\n")

    def read(self) -> dict[str, Any] | None:
        """The next message, or None once the engine has closed its output."""
        while (message := self._parse()) is None:
            if self._process.stdout not in self._outputs.get_map():
                if self._unparsed:
                    raise GameError("the engine stopped in the middle of a message")
                return None
            self._check_limits()
            self._receive(_CHECK_SECONDS)
        return message

    def failure(self) -> str | None:
        """Let an engine that says it is done exit, and say what went wrong if it exits badly."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        status = self._process.returncode
        if not status:
            return None
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return f"the engine {how}{self.last_words()}"

    def last_words(self) -> str:
        """The last line on the engine's stderr, as the end of a sentence."""
        self._receive(0)
        lines = self._stderr.decode(errors="replace").strip().splitlines()
        return f": {lines[-1][:200]}" if lines else ""

    def stop(self) -> None:
        """Kill the engine, and whatever it started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._guard.pid, signal.SIGKILL)
        self._process.kill()  # in case it left the group
        self._outputs.close()
        with self._guard, self._process:  # closes the pipes and reaps both
            pass

    def _parse(self) -> dict[str, Any] | None:
        text = self._unparsed = self._unparsed.lstrip()
        if not text:
            return None
        if text.startswith("{"):
            try:
                message, end = json.JSONDecoder().raw_decode(text)
            except json.JSONDecodeError as error:
                # No JSON token spans lines, so only a fault on the last line can be mended by more.
                if "\n" not in text[error.pos :]:
                    return None
            else:
                self._unparsed = text[end:].lstrip()
                return dict(message)
        raise GameError(f"the engine did not answer in GlkOte's JSON: {text.splitlines()[0][:200]}")

    def _receive(self, seconds: float) -> None:
        for pipe, _ in self._outputs.select(seconds):
            chunk = os.read(pipe.fd, 2**16)
            self._received += len(chunk)
            if not chunk:
                self._outputs.unregister(pipe.fileobj)
            elif pipe.fileobj is self._process.stdout:
                self._unparsed += self._decoder.decode(chunk)
            else:
                self._stderr = (self._stderr + chunk)[-2000:]

    def _allow(self, seconds: float) -> None:
        self._seconds = seconds
        self._began = self._last_measured = time.monotonic()
        self._received = 0

    def _check_limits(self) -> None:
        now = time.monotonic()
        if now - self._began > self._seconds:
            raise GameError(f"the engine asked for no input within {self._seconds:g} seconds")
        if self._received > _MAX_OUTPUT:
            raise GameError(f"the engine printed over {_MAX_OUTPUT // 2**20} MB in one turn")
        # Engines hold their text back until they want input, so most floods show only as memory.
        if now - self._last_measured >= _CHECK_SECONDS:
            self._last_measured = now
            if _memory_of_group(self._guard.pid) > _MAX_MEMORY:
                raise GameError(f"the engine took over {_MAX_MEMORY // 2**20:,} MB of memory")


def _memory_of_group(group: int) -> int:
    """Resident bytes. A resource limit would be simpler, but macOS does not enforce one."""
    if not (_PROC / "self/stat").exists():
        listing = subprocess.run(["ps", "-A", "-o", "pgid=", "-o", "rss="], capture_output=True)
        rows = map(bytes.split, listing.stdout.splitlines())
        return 1024 * sum(int(kilobytes) for owner, kilobytes in rows if int(owner) == group)
    pages = 0
    for stat in _PROC.glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):  # processes come and go
            fields = stat.read_bytes().rpartition(b")")[2].split()
            pages += int(fields[21]) if int(fields[2]) == group else 0
    return pages * os.sysconf("SC_PAGE_SIZE")
