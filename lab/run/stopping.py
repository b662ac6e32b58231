"""What stops a run from outside its loop: a signal, a closed pipe, a full disk or a bug of ours."""

import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from games import SetupError
from tui import harmless

BY_SIGNAL = 128  # a shell adds the signal's number to this, to make the exit status
CLOSED_PIPE = BY_SIGNAL + signal.SIGPIPE

_is_holding = False  # while a record is being written, a signal must wait
_waiting: int | None = None  # a signal that has come, and has not stopped the run yet


class Stop(NamedTuple):
    exit_status: int
    reason: str  # the run's ending
    cause: str


def warn(text: str) -> None:
    print(harmless(text), file=sys.stderr)


def explain(error: BaseException) -> Stop:
    """What an exception that reached the top means for the run."""
    if isinstance(error, KeyboardInterrupt):
        number = signal.Signals(error.args[0] if error.args else signal.SIGINT)
        name = "Ctrl-C" if number == signal.SIGINT else number.name
        return Stop(BY_SIGNAL + number, "interrupted", name)

    if isinstance(error, SystemExit | BrokenPipeError):  # rich exits when its pipe is closed
        return Stop(CLOSED_PIPE, "interrupted", "the output was closed")

    if isinstance(error, SetupError):  # a game that is found to be missing only as it starts
        return Stop(2, "game_error", str(error))

    if isinstance(error, OSError):
        return Stop(1, "interrupted", f"could not write or read a file: {error}")

    where = traceback.extract_tb(error.__traceback__)[-1]
    return Stop(1, "harness_error", f"a bug in honest-adventure: {error!r}, in {where.name}")


@contextmanager
def signals_interrupt() -> Iterator[None]:
    """Make Ctrl-C, SIGTERM and a hang-up all raise KeyboardInterrupt, with the signal's number."""
    global _waiting
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)

    handlers_before = {number: signal.signal(number, _on_signal) for number in numbers}
    hook_before = sys.unraisablehook

    def on_lost_exception(lost: "sys.UnraisableHookArgs") -> None:
        if not isinstance(lost.exc_value, KeyboardInterrupt):  # `stop_if_signalled` sees to that
            hook_before(lost)

    sys.unraisablehook = on_lost_exception
    try:
        yield
        stop_if_signalled()
    except Exception:
        stop_if_signalled()  # a library that is being imported may turn a signal into any error
        raise
    finally:
        _waiting = None
        sys.unraisablehook = hook_before
        for number, handler in handlers_before.items():
            signal.signal(number, handler)


def stop_if_signalled() -> None:
    """Raise for a signal that has not stopped the run yet.

    Python drops an exception that is raised while it tidies up an object. The KeyboardInterrupt
    of a signal that comes just then is lost, so each step of a run asks here.
    """
    if _waiting and not _is_holding:
        raise KeyboardInterrupt(_waiting)


@contextmanager
def signals_held() -> Iterator[None]:
    """Put off a signal until the block is done."""
    global _is_holding
    _is_holding = True
    try:
        yield
    finally:
        _is_holding = False
    stop_if_signalled()


@contextmanager
def signals_ignored() -> Iterator[None]:
    """For a run that is ending anyway."""
    global _is_holding, _waiting
    _is_holding = True
    try:
        yield
    finally:
        _waiting = None
        _is_holding = False


def _on_signal(number: int, frame: object) -> None:
    global _waiting
    _waiting = number
    stop_if_signalled()
