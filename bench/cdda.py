"""How soon the real game's frames come, whether any is stale, and how large they are.

Run with `python -m bench.cdda [EXECUTABLE]`. It takes about three minutes, and fails if a target is
missed. Its times are wall times, so run it on a quiet machine.
"""

import argparse
import os
import platform
import re
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from games.cdda import Cdda

_SEED = 1  # a character with an alarm clock, in both releases
_STALE_SECONDS = 0.5  # after each key, in which the screen must not change
_TARGET_MEDIAN_MS = 50

_MENUS = (
    "i<right><down><down><esc>"  # inventory
    "&<tab><tab><down><right><down><esc>"  # crafting
    "*<down><down><down><esc>"  # construction
    "@<tab><down><tab><esc>"  # character
    "mllj<esc>"  # overmap
    "xjjl<esc>"  # looking around
    "<esc><down><down><esc>"
    "P<esc>"  # messages
)
_STEPS = "ll..hh.."
_WAITS = ("5 minutes", "30 minutes", "5 minutes", "1 hour", "5 minutes")
_MINUTES_WAITED = 105


class _Seat(NamedTuple):
    """What the estimate of cost assumes of a model."""

    input_price: float  # dollars a million tokens
    window: int  # tokens
    written: int  # tokens a turn


_SEATS = {
    "player": _Seat(input_price=3.0, window=1_000_000, written=200),  # Sonnet 4.6
    "friend": _Seat(input_price=1.0, window=200_000, written=40),  # Haiku 4.5
}
# As multiples of the input price.
_CACHE_READ = 0.1
_CACHE_WRITE = 1.25
_OUTPUT = 5.0
_FORGETS_AT = 0.8  # of the window
_TURNS = 200
_CHARACTERS_A_TOKEN = (5, 2.5)  # a range, as frames are mostly blanks and lines


class _Press(NamedTuple):
    seconds: float
    frame: str
    is_stale: bool


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.cdda", description=__doc__)
    parser.add_argument("executable", nargs="?", type=Path, help="default: the installed game")
    executable = parser.parse_args().executable

    load_before = os.getloadavg()[0]
    with closing(Cdda(executable)) as game:
        print(f"{game.about.title} {game.about.version}, {platform.platform()}")
        game.start(_SEED)
        presses = [_press(game, key) for key in _route(game)]
        if game.measure().score != _MINUTES_WAITED:
            sys.exit(f"The route's waits were cut short:\n{presses[-1].frame}")
        load_after = os.getloadavg()[0]
        print(f"{os.cpu_count()} cores, load {load_before:.1f} before and {load_after:.1f} after")
        is_on_target = _report_speed(presses)
        _report_size([press.frame for press in presses])

    if not is_on_target:
        sys.exit(f"Missed the target: no stale frame, at a median of {_TARGET_MEDIAN_MS} ms.")


def _route(game: Cdda) -> Iterator[str]:
    """Each key in turn: through the menus, a few steps and a wait, five times over."""
    for wait in _WAITS:
        yield from re.findall(r"<\w+>|.", _MENUS + _STEPS + "|w")
        screen = game.send("").screen
        entry = re.search(rf"│ (\w) {wait}", screen)
        if not entry:
            sys.exit(f"The route went astray before a wait of {wait}:\n{screen}")
        yield entry[1]


def _press(game: Cdda, key: str) -> _Press:
    """Time one key. Its frame is stale if the screen goes on to change with no further key."""
    began = time.perf_counter()
    reply = game.send(key)
    seconds = time.perf_counter() - began
    if reply.game_over or reply.notice:
        sys.exit(f"The route went astray at {key}:\n{reply.screen}")

    time.sleep(_STALE_SECONDS)
    later = game.send("")
    return _Press(seconds, reply.screen, is_stale=later.screen != reply.screen)


def _report_speed(presses: list[_Press]) -> bool:
    """Print how soon the frames came, and return whether the targets were met."""
    median = statistics.median(press.seconds * 1000 for press in presses)
    stale = sum(press.is_stale for press in presses)
    print(f"{len(presses)} keys: median {median:.0f} ms, {stale} stale frames")
    return stale == 0 and median <= _TARGET_MEDIAN_MS


def _report_size(frames: list[str]) -> None:
    """Print how long the frames are, and what a run of such frames would cost at list prices."""
    mean = statistics.mean(len(frame) for frame in frames)
    print(f"frame: mean {mean:,.0f} characters")
    for characters in _CHARACTERS_A_TOKEN:
        tokens = mean / characters
        costs = [f"{role} ${_cost_of_a_run(seat, tokens):.2f}" for role, seat in _SEATS.items()]
        print(f"{_TURNS} turns at {tokens:,.0f} tokens a frame, estimated: {', '.join(costs)}")


def _cost_of_a_run(seat: _Seat, frame_tokens: float) -> float:
    """Each turn reads the history from the cache, and writes the new frame and reply to it."""
    added = frame_tokens + seat.written
    history = 0.0
    billed = 0.0  # in tokens at the input price
    for _ in range(_TURNS):
        if history > _FORGETS_AT * seat.window:  # the friend forgets half, and caches the rest anew
            history /= 2
            billed += history * _CACHE_WRITE
        billed += history * _CACHE_READ
        billed += added * _CACHE_WRITE
        billed += seat.written * _OUTPUT
        history += added
    return billed * seat.input_price / 1_000_000


if __name__ == "__main__":
    main()
