"""What stops a run from outside its loop: a signal, a closed pipe, a full disk or a bug of ours."""

import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from tui import harmless

_held: list[int] | None = None  # while signals are held, those that have come


def warn(text: str) -> None:
    print(harmless(text), file=sys.stderr)


def explain(error: BaseException) -> tuple[int, str, str]:
    """The exit status that a shell would give, the ending and the cause."""
    if isinstance(error, KeyboardInterrupt):
        number = signal.Signals(error.args[0] if error.args else signal.SIGINT)
        return 128 + number, "interrupted", "Ctrl-C" if number == signal.SIGINT else number.name
    if isinstance(error, SystemExit | BrokenPipeError):  # rich exits when its pipe is closed
        return 128 + signal.SIGPIPE, "interrupted", "the output was closed"
    if isinstance(error, OSError):
        return 1, "interrupted", f"could not write or read a file: {error}"
    where = traceback.extract_tb(error.__traceback__)[-1]
    return 1, "harness_error", f"a bug in honest-adventure: {error!r}, in {where.name}"


def _interrupt(number: int, frame: object) -> None:
    if _held is None:
        raise KeyboardInterrupt(number)
    _held.append(number)


@contextmanager
def interrupting() -> Iterator[None]:
    """Ctrl-C, SIGTERM and a hang-up all end a run alike."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, _interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def held(drop: bool = False) -> Iterator[None]:
    """Put off a signal until the block is done, or drop it if the run is ending anyway."""
    global _held
    came: list[int] = []
    _held = came
    try:
        yield
    finally:
        _held = None
    if came and not drop:
        raise KeyboardInterrupt(came[0])
