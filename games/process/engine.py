"""A game in a child process that trades JSON, within limits on time, output and memory."""

import codecs
import json
import os
import selectors
from dataclasses import dataclass
from typing import Any

from games import GameError
from games.process import Child, Deadline

_MEGABYTE = 2**20
_CHECK_SECONDS = 0.25  # how often a silent engine's memory is measured
_EXIT_SECONDS = 5.0
_READ_BYTES = 2**16
_STDERR_BYTES = 2000  # kept from the end of its stderr
MAX_QUOTED = 200  # characters of an engine's own words that go into an error


@dataclass(frozen=True)
class Limits:
    """What an engine may take over one turn. All of that turn's messages share it."""

    seconds: float
    output_mb: int
    memory_mb: int | None = None


class Engine:
    """One running engine. It may stop reading or writing at any byte, so nothing here blocks."""

    def __init__(self, child: Child) -> None:
        assert child.stdin and child.stdout and child.stderr  # a child without a terminal has pipes
        self._child = child
        self._stdin = child.stdin
        self._stdout = child.stdout
        os.set_blocking(child.stdin.fileno(), False)
        self._pipes = selectors.DefaultSelector()  # each open output, and stdin while it has work
        self._pipes.register(child.stdout, selectors.EVENT_READ)
        self._pipes.register(child.stderr, selectors.EVENT_READ)

        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unsent = b""
        self._unparsed = ""  # what has come on stdout since the last whole message
        self._stderr = b""

    def begin_turn(self, limits: Limits) -> None:
        """Renew the allowance of time and output. Call this before the turn's first `read`."""
        self._limits = limits
        self._deadline = Deadline(limits.seconds)
        self._received = 0  # bytes

    def write(self, message: object) -> None:
        """Queue one message, which `read` sends while it waits for the answer."""
        if not self._unsent:
            self._pipes.register(self._stdin, selectors.EVENT_WRITE)
        self._unsent += json.dumps(message).encode() + b"\n"

    def read(self) -> dict[str, Any] | None:
        """The next message, or None once the engine has closed its output."""
        while (message := self._take_message()) is None:
            if self._stdout not in self._pipes.get_map():
                if self._unparsed:
                    raise GameError("the engine stopped in the middle of a message")
                return None
            self._wait_within_limits()
            self._trade()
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
        self._trade()
        lines = self._stderr.decode(errors="replace").strip().splitlines()
        if not lines:
            return ""
        return f": {lines[-1][:MAX_QUOTED]}"

    def stop(self) -> None:
        """Kill the engine, and whatever it started."""
        self._pipes.close()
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

    def _trade(self) -> None:
        """Send what stdin has room for, and take what is on stdout and stderr, without waiting."""
        for pipe, _ in self._pipes.select(0):
            if pipe.fileobj is self._stdin:
                self._send()
                continue
            chunk = os.read(pipe.fd, _READ_BYTES)
            self._received += len(chunk)
            if not chunk:
                self._pipes.unregister(pipe.fileobj)
            elif pipe.fileobj is self._stdout:
                self._unparsed += self._decoder.decode(chunk)
            else:
                self._stderr = (self._stderr + chunk)[-_STDERR_BYTES:]

    def _send(self) -> None:
        try:
            written = os.write(self._stdin.fileno(), self._unsent)
        except BrokenPipeError:  # the engine has gone, as `read` will find
            written = len(self._unsent)
        self._unsent = self._unsent[written:]
        if not self._unsent:
            self._pipes.unregister(self._stdin)

    def _wait_within_limits(self) -> None:
        """Wait a moment for a pipe, and raise GameError if the engine has passed a limit."""
        limits = self._limits
        if self._deadline.passed():
            raise GameError(f"the engine wanted no input within {limits.seconds:g} seconds")
        if self._received > limits.output_mb * _MEGABYTE:
            raise GameError(f"the engine printed over {limits.output_mb} MB in one turn")

        # Engines hold their text back until they want input, so most floods show only as memory.
        is_silent = not self._pipes.select(_CHECK_SECONDS)
        if is_silent and limits.memory_mb and _memory(self._child) > limits.memory_mb * _MEGABYTE:
            raise GameError(f"the engine took over {limits.memory_mb:,} MB of memory")


def _not_json(text: str) -> GameError:
    first_line = text.splitlines()[0]
    return GameError(f"the engine did not answer in JSON: {first_line[:MAX_QUOTED]}")


def _memory(child: Child) -> int:
    """Resident bytes. A resource limit would be simpler, but macOS does not enforce one."""
    import psutil  # here, as Survival has no use for it

    try:
        processes = psutil.Process(child.keeper).children(recursive=True)
        return sum(process.memory_info().rss for process in processes)
    except psutil.Error:  # processes come and go
        return 0
