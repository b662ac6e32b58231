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
from games._child import _INHERITED, Child, Deadline

_START_SECONDS = 120.0
_TURN_SECONDS = 60.0
_MAX_OUTPUT = 4 * 2**20  # bytes of protocol in one turn
_MAX_MEMORY = 2**30
_CHECK_SECONDS = 0.25  # how often a silent engine's memory is measured
_EXIT_SECONDS = 5.0


class Engine:
    """One running engine. It works in `folder`, and sees none of the harness's secrets."""

    def __init__(self, command: list[str], folder: Path, home: Path) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"HOME": str(home), "TMPDIR": str(home)}
        self._child = child = Child(command, env=environment, cwd=folder)
        assert child.stdin and child.stdout and child.stderr
        self._stdin, self._stdout = child.stdin.fileno(), child.stdout
        os.set_blocking(self._stdin, False)
        self._outputs = selectors.DefaultSelector()
        self._outputs.register(child.stdout, selectors.EVENT_READ)
        self._outputs.register(child.stderr, selectors.EVENT_READ)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unparsed, self._stderr = "", b""
        self._deadline, self._received = Deadline(_START_SECONDS), 0

    def begin_turn(self) -> None:
        """Renew the allowance of time and output, which all of a turn's messages share."""
        self._deadline, self._received = Deadline(_TURN_SECONDS), 0

    def write(self, event: dict[str, Any]) -> None:
        with suppress(OSError):  # an engine that has gone, or does not listen, shows in `read`
            os.write(self._stdin, json.dumps(event).encode() + b"\n")

    def read(self) -> dict[str, Any] | None:
        """The next message, or None once the engine has closed its output."""
        while (message := self._parse()) is None:
            if self._stdout not in self._outputs.get_map():
                if self._unparsed:
                    raise GameError("the engine stopped in the middle of a message")
                return None
            self._wait_within_limits()
            self._receive()
        return message

    def failure(self) -> str | None:
        """Let an engine that says it is done exit, and say what went wrong if it exits badly."""
        if not (status := self._child.status(wait=_EXIT_SECONDS)):
            return None
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return f"the engine {how}{self.last_words()}"

    def last_words(self) -> str:
        """The last line on the engine's stderr, as the end of a sentence."""
        self._receive()
        lines = self._stderr.decode(errors="replace").strip().splitlines()
        return f": {lines[-1][:200]}" if lines else ""

    def stop(self) -> None:
        """Kill the engine, and whatever it started."""
        self._outputs.close()
        self._child.close()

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

    def _receive(self) -> None:
        for pipe, _ in self._outputs.select(0):
            chunk = os.read(pipe.fd, 2**16)
            self._received += len(chunk)
            if not chunk:
                self._outputs.unregister(pipe.fileobj)
            elif pipe.fileobj is self._stdout:
                self._unparsed += self._decoder.decode(chunk)
            else:
                self._stderr = (self._stderr + chunk)[-2000:]

    def _wait_within_limits(self) -> None:
        if self._deadline.passed():
            raise GameError(f"the engine wanted no input within {self._deadline.seconds:g} seconds")
        if self._received > _MAX_OUTPUT:
            raise GameError(f"the engine printed over {_MAX_OUTPUT // 2**20} MB in one turn")
        # Engines hold their text back until they want input, so most floods show only as memory.
        silent = not self._outputs.select(_CHECK_SECONDS)
        if silent and _memory(self._child) > _MAX_MEMORY:
            raise GameError(f"the engine took over {_MAX_MEMORY // 2**20:,} MB of memory")


def _memory(child: Child) -> int:
    """Resident bytes. A resource limit would be simpler, but macOS does not enforce one."""
    try:
        return sum(one.memory_info().rss for one in psutil.Process(child.keeper).children(True))
    except psutil.Error:  # processes come and go
        return 0
