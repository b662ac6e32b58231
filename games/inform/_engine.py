"""An engine as a child process that trades JSON, within limits on time, output and memory."""

import codecs
import json
import os
import selectors
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from games import GameError
from games.process import INHERITED, Child, Deadline

_MEGABYTE = 2**20
_START_SECONDS = 120.0
_TURN_SECONDS = 60.0
_MAX_OUTPUT = 4 * _MEGABYTE  # of protocol in one turn
_MAX_MEMORY = 1024 * _MEGABYTE
_CHECK_SECONDS = 0.25  # how often a silent engine's memory is measured
_EXIT_SECONDS = 5.0
_READ_BYTES = 2**16
_STDERR_BYTES = 2000  # kept from the end of its stderr
MAX_QUOTED = 200  # characters of an engine's own words that go into an error


class Engine:
    """One running engine. It works in `folder`, and sees none of the harness's secrets."""

    def __init__(self, command: list[str], folder: Path, home: Path) -> None:
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        environment["HOME"] = str(home)
        environment["TMPDIR"] = str(home)
        child = Child(command, env=environment, cwd=folder)
        assert child.stdin and child.stdout and child.stderr
        self._child = child

        self._stdin = child.stdin.fileno()
        os.set_blocking(self._stdin, False)  # an engine that does not listen must not hang us
        self._stdout = child.stdout
        self._open_outputs = selectors.DefaultSelector()
        self._open_outputs.register(child.stdout, selectors.EVENT_READ)
        self._open_outputs.register(child.stderr, selectors.EVENT_READ)

        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unparsed = ""  # what has come on stdout since the last whole message
        self._stderr = b""
        self._deadline = Deadline(_START_SECONDS)
        self._received = 0  # bytes in this turn

    def begin_turn(self) -> None:
        """Renew the allowance of time and output, which all of a turn's messages share."""
        self._deadline = Deadline(_TURN_SECONDS)
        self._received = 0

    def write(self, event: dict[str, Any]) -> None:
        """Send one event. An engine that has gone, or does not listen, shows in `read`."""
        with suppress(OSError):
            os.write(self._stdin, json.dumps(event).encode() + b"\n")

    def read(self) -> dict[str, Any] | None:
        """The next message, or None once the engine has closed its output."""
        while (message := self._take_message()) is None:
            if self._stdout not in self._open_outputs.get_map():
                if self._unparsed:
                    raise GameError("the engine stopped in the middle of a message")
                return None
            self._wait_within_limits()
            self._receive()
        return message

    def failure(self) -> str | None:
        """Let an engine that says it is done exit, and say what went wrong if it exits badly."""
        status = self._child.status(wait=_EXIT_SECONDS)
        if not status:
            return None
        if status < 0:
            return f"the engine was killed by signal {-status}{self.last_words()}"
        return f"the engine exited with status {status}{self.last_words()}"

    def last_words(self) -> str:
        """The last line on the engine's stderr, as the end of a sentence."""
        self._receive()
        lines = self._stderr.decode(errors="replace").strip().splitlines()
        if not lines:
            return ""
        return f": {lines[-1][:MAX_QUOTED]}"

    def stop(self) -> None:
        """Kill the engine, and whatever it started."""
        self._open_outputs.close()
        self._child.close()

    def _take_message(self) -> dict[str, Any] | None:
        """Remove the first message from what has arrived. None if it is not yet whole."""
        self._unparsed = self._unparsed.lstrip()
        text = self._unparsed
        if not text:
            return None
        if not text.startswith("{"):
            raise _not_json(text)
        try:
            message, end = json.JSONDecoder().raw_decode(text)
        except json.JSONDecodeError as error:
            # No JSON token spans lines, so only a fault on the last line can be mended by more.
            if "\n" in text[error.pos :]:
                raise _not_json(text) from None
            return None
        self._unparsed = text[end:].lstrip()
        return dict(message)

    def _receive(self) -> None:
        """Take what is waiting on stdout and stderr, without waiting for more."""
        for pipe, _ in self._open_outputs.select(0):
            chunk = os.read(pipe.fd, _READ_BYTES)
            self._received += len(chunk)
            if not chunk:
                self._open_outputs.unregister(pipe.fileobj)
            elif pipe.fileobj is self._stdout:
                self._unparsed += self._decoder.decode(chunk)
            else:
                self._stderr = (self._stderr + chunk)[-_STDERR_BYTES:]

    def _wait_within_limits(self) -> None:
        """Wait a moment for output, and raise GameError if the engine has passed a limit."""
        if self._deadline.passed():
            raise GameError(f"the engine wanted no input within {self._deadline.seconds:g} seconds")
        if self._received > _MAX_OUTPUT:
            raise GameError(f"the engine printed over {_MAX_OUTPUT // _MEGABYTE} MB in one turn")

        # Engines hold their text back until they want input, so most floods show only as memory.
        is_silent = not self._open_outputs.select(_CHECK_SECONDS)
        if is_silent and _memory(self._child) > _MAX_MEMORY:
            raise GameError(f"the engine took over {_MAX_MEMORY // _MEGABYTE:,} MB of memory")


def _not_json(text: str) -> GameError:
    first_line = text.splitlines()[0]
    return GameError(f"the engine did not answer in GlkOte's JSON: {first_line[:MAX_QUOTED]}")


def _memory(child: Child) -> int:
    """Resident bytes. A resource limit would be simpler, but macOS does not enforce one."""
    try:
        processes = psutil.Process(child.keeper).children(recursive=True)
        return sum(process.memory_info().rss for process in processes)
    except psutil.Error:  # processes come and go
        return 0
