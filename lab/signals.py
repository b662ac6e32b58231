"""Ctrl-C, SIGTERM and a hang-up all end a run alike, and never in the middle of a log record."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_held: list[int] | None = None  # while signals are held, those that have come


def status(stop: KeyboardInterrupt) -> int:
    """The exit status that a shell would give."""
    return 128 + int(stop.args[0] if stop.args else signal.SIGINT)


def _interrupt(number: int, frame: object) -> None:
    if _held is None:
        raise KeyboardInterrupt(number)
    _held.append(number)


@contextmanager
def interrupting() -> Iterator[None]:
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
