"""Does one job for each of many logs, on all the machine's cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

import rich.progress

import tui

_WORTH_MORE_CORES = 16  # logs
_LOGS_AT_A_TIME = 4  # for a worker
_OBJECTS_IN_A_LOG = 100_000

_Job = TypeVar("_Job")
_Outcome = TypeVar("_Outcome")


def do_all(work: Callable[[_Job], _Outcome], jobs: Sequence[_Job], doing: str) -> list[_Outcome]:
    """The outcomes, in order. `doing` is the words beside the progress bar."""
    if len(jobs) < _WORTH_MORE_CORES:
        return list(_with_progress(map(work, jobs), len(jobs), doing))

    workers = ProcessPoolExecutor(initializer=_start_a_worker)
    try:
        outcomes = workers.map(work, jobs, chunksize=_LOGS_AT_A_TIME)
        return list(_with_progress(outcomes, len(jobs), doing))
    finally:
        workers.shutdown(cancel_futures=True)


def _start_a_worker() -> None:
    gc.set_threshold(_OBJECTS_IN_A_LOG)  # or it would search each log for garbage as it is read

    # A worker leaves Ctrl-C to its parent, and does not outlive it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)

    def exit_with_it() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=exit_with_it, daemon=True).start()


def _with_progress(outcomes: Iterator[_Outcome], count: int, doing: str) -> Iterable[_Outcome]:
    if not sys.stderr.isatty():
        return outcomes
    console = tui.console(sys.stderr)
    return rich.progress.track(outcomes, doing, count, console=console, transient=True)
