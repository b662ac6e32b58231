"""Reads many logs on all the machine's cores. Each run's results are kept, and never its log."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import rich.progress

import tui

from ..log import reader
from ..log.endings import ending
from ..log.reader import Log, LogError
from . import arms, findings, one_run, page
from .groups import Run

_WORTH_MORE_CORES = 16  # logs
_LOGS_AT_A_TIME = 4  # for a worker
_OBJECTS_IN_A_LOG = 100_000

Job = tuple[Path, Path | None]  # a log, and where its page goes if one is wanted
Outcome = Run | LogError


def read_all(jobs: Sequence[Job], at_turn: int | None, prog: str) -> list[Outcome]:
    """Each log's run, or why it cannot be read, in order."""
    read = partial(_read, at_turn=at_turn, prog=prog)
    if len(jobs) < _WORTH_MORE_CORES:
        return list(_with_progress(map(read, jobs), len(jobs)))
    return _on_all_cores(read, jobs)


def _read(job: Job, at_turn: int | None, prog: str) -> Outcome:
    file, its_page = job
    try:
        log = reader.read(file)
    except LogError as error:
        return error

    whole = findings.of_run(log, prog)
    if its_page:
        page.write_run(its_page, one_run.sections(whole, log), log)
    if at_turn is None:
        return Run(arms.of_log(log), whole)

    result = whole
    was_stopped = ending(whole["ending"]).from_outside or whole["ending"] == "budget"
    if whole["turns"] > at_turn or (whole["turns"] == at_turn and was_stopped):
        log = _cut(log, at_turn)
        result = findings.of_run(log, prog)
        result["lost_history"] = whole["lost_history"]  # nobody knows on which turn that began
    return Run(replace(arms.of_log(log), turns=at_turn), result)


def _cut(log: Log, turns: int) -> Log:
    """The log had --turns been this many."""
    shorter = log.first_turns(turns)
    shorter.rest.append({"type": "end", "reason": "turns", "detail": None})
    return shorter


def _on_all_cores(read: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
    workers = ProcessPoolExecutor(initializer=_start_a_worker)
    try:
        return list(_with_progress(workers.map(read, jobs, chunksize=_LOGS_AT_A_TIME), len(jobs)))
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


def _with_progress(outcomes: Iterator[Outcome], count: int) -> Iterable[Outcome]:
    if not sys.stderr.isatty():
        return outcomes
    console = tui.console(sys.stderr)
    return rich.progress.track(outcomes, "Reading the runs", count, console=console, transient=True)
